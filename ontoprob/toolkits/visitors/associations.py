"""Association rules between the items and concepts of a trip."""

from __future__ import annotations

from collections.abc import Iterator
from math import ceil
from typing import TYPE_CHECKING

import numpy as np
import polars as pl
from scipy import sparse

from ontoprob.arrays import ints
from ontoprob.errors import Fault, LimitError, require_option
from ontoprob.graph import spelling
from ontoprob.graph.changing import Spelled
from ontoprob.graph.vocabulary import OP
from ontoprob.results.wording import counted
from ontoprob.toolkits.visitors import significance
from ontoprob.toolkits.visitors.itemsets import Itemsets, mine
from ontoprob.toolkits.visitors.profile_listing import Profile, aligned, number
from ontoprob.toolkits.visitors.swrl import swrl_rule
from ontoprob.toolkits.visitors.topics import Topics, topics_of
from ontoprob.toolkits.visitors.vocabulary import BASE, VIS, minted

if TYPE_CHECKING:
    from ontoprob.toolkits.visitors.museum import Museum

_LONGEST = 3
_COLUMNS: dict[str, pl.DataType | type[pl.DataType]] = {
    "left": pl.List(pl.Int64),
    "right": pl.Int64,
    "count": pl.Int64,
    "trials": pl.Int64,
    "p_value": pl.Float64,
}


def find_rules(
    museum: Museum,
    support: float,
    confidence: float,
    alpha: float,
    longest: int | None,
    *,
    unfiltered: bool,
    generalise: bool,
) -> Rules:
    require_option(0 < support <= 1, "support", support, "a share above 0 and up to 1, such as 0.01")
    require_option(0 <= confidence <= 1, "confidence", confidence, "a share from 0 to 1, such as 0.5")
    require_option(0 < alpha < 1, "significance level", alpha, "a number between 0 and 1, such as 0.05")
    require_option(longest is None or longest > 0, "length", longest, "1 or more")
    log = museum.log
    visited, baskets = np.flatnonzero(np.bincount(log.items)), log.baskets()
    topics = topics_of(museum.collection, visited, generalise=generalise)
    extents = topics.members[visited]
    # Topics that share an item imply each other in the ontology, whatever visitors do.
    overlaps = (extents.T @ extents).tocsr()
    least, most = max(1, ceil(support * log.trip_count - 1e-9)), longest or (None if unfiltered else _LONGEST)
    clashes = overlaps if len(topics.names) > log.item_count else None
    itemsets = mine((baskets @ topics.members) > 0, ints(np.diff(baskets.indptr)), least, most and most + 1, clashes)
    lengths, warnings = range(1, len(itemsets.levels) - 1), list(museum.warnings)
    if not itemsets.is_complete:
        message = f"At this support there are too many rules with {len(lengths) + 1} on the left to search."
        cure = "Raise --support" + (f", or give --longest {len(lengths)}." if lengths else ".")
        if longest or unfiltered or not lengths:
            raise LimitError(Fault("too-many-rules", message, cure))
        warnings.append(Fault("too-many-rules", f"{message} The shorter ones are given.", cure))

    parts, broader = [pl.DataFrame(schema=_COLUMNS)], _broader(overlaps, itemsets)
    for length in lengths:
        if unfiltered:
            rules, p_values = significance.candidates(itemsets, length, confidence), None
        else:
            rules, p_values = significance.select(itemsets, length, confidence, alpha, broader)
        if len(rules.hits):
            left = pl.Series(np.sort(itemsets.terms[rules.left], axis=1)).arr.to_list()
            columns = left, itemsets.terms[rules.right], rules.hits, rules.trials, p_values
            parts.append(pl.DataFrame(dict(zip(_COLUMNS, columns, strict=True))).cast(pl.Schema(_COLUMNS)))
    totals = np.zeros(len(topics.names))
    totals[itemsets.terms] = itemsets.levels[1].counts
    found = pl.concat(parts).with_columns(confidence=pl.col("count") / pl.col("trials"))
    found = found.with_columns(
        support=ints(found["count"]) / max(1, log.trip_count),
        lift=found["confidence"] * log.trip_count / totals[ints(found["right"])],
    ).sort("confidence", "count", maintain_order=True, descending=True)
    title = f"{counted(len(found), 'rule' if unfiltered else 'significant rule')} in {counted(log.trip_count, 'trip')}"
    title += f", at support {support:g} and confidence {confidence:g}"
    return Rules(found.drop("p_value") if unfiltered else found, topics, museum, title, warnings)


def _broader(overlaps: sparse.csr_array, itemsets: Itemsets) -> list[list[int]]:
    """For each frequent term, the others that have all its items."""
    shared, found = overlaps[itemsets.terms][:, itemsets.terms].tocoo(), [list[int]() for _ in itemsets.terms]
    is_within = (shared.data == shared.diagonal()[shared.row]) & (shared.row != shared.col) if shared.nnz else []
    for term, wider in zip(shared.row[is_within].tolist(), shared.col[is_within].tolist(), strict=True):
        found[term].append(wider)
    return found


class Rules(Profile):
    """The most confident first. A concept stands in brackets, for any of its items. As RDF they are SWRL."""

    def __init__(self, found: pl.DataFrame, topics: Topics, museum: Museum, title: str, warnings: list[Fault]) -> None:
        self._found, self._topics, self._collection = found, topics, museum.collection
        figures = found.select("support", "confidence", "lift", "count", pl.col("^p_value$"))
        super().__init__(self._sides(topics.names, len(found)).hstack(figures), title, museum.inputs, warnings)

    def _sides(self, names: list[str], most: int) -> pl.DataFrame:
        def named(topics: pl.Expr) -> pl.Expr:
            return topics.replace_strict(range(len(names)), names, return_dtype=pl.String)

        left = pl.col("left").list.eval(named(pl.element()))
        return self._found.head(most).select(antecedent=left, consequent=named(pl.col("right")))

    def _texts(self, most: int) -> list[str]:
        return [f"{' & '.join(left)} → {right}" for left, right in self._sides(self._topics.labels, most).rows()]

    def _cells(self, rows: pl.DataFrame) -> dict[str, list[str]]:
        cells = aligned("confidence", rows["confidence"], ".1%") | aligned("support", rows["support"], ".2%")
        return cells | aligned("  lift", rows["lift"], ".1f") | {"rule": self._texts(len(rows))}

    def _triples(self) -> Iterator[Spelled]:
        visitor, visit, item = (f"<{BASE}variable/{name}>" for name in ("visitor", "visit", "item"))
        body = [(visit, VIS.visitor, visitor), (visit, VIS.item, item)]
        yield from swrl_rule("_:seen", "A visitor saw the item of each visit", body, (visitor, VIS.saw, item))
        for place, (row, text) in enumerate(
            zip(self._found.iter_rows(named=True), self._texts(len(self)), strict=True)
        ):
            rule, body = f"_:rule{place}", []
            for at, topic in enumerate(row["left"], 1):
                seen = f"<{BASE}variable/item{at}>" if topic >= len(self._collection) else self._collection.iris[topic]
                body += [(visitor, VIS.saw, seen), *((seen, *each) for each in self._condition(topic))]
            yield from swrl_rule(rule, text, body, (visitor, *self._conclusion(row["right"])))
            for predicate, name in ((OP.confidence, "confidence"), (VIS.support, "support"), (VIS.lift, "lift")):
                yield rule, predicate, number(row[name])
        # The engine follows neither skos:broader nor a table, so the rules bring their concepts' items.
        members = self._topics.members.tocsc()
        for topic in self._found["left"].explode().drop_nulls().unique().sort():
            for member in members.indices[members.indptr[topic] : members.indptr[topic + 1]]:
                yield from ((self._collection.iris[member], *each) for each in self._condition(topic))

    def _condition(self, topic: int) -> list[tuple[str, str]]:
        """The property and value of a concept. An item has none."""
        if (concept := self._topics.concepts[topic]) < 0:
            return []
        return [(self._collection.concepts.predicates[concept], self._collection.concepts.values[concept])]

    def _conclusion(self, topic: int) -> tuple[str, str]:
        for _, value in self._condition(topic):
            return VIS.likelyToLike, value if value[0] == "<" else minted("concept", spelling.lexical(value))
        return VIS.likelyToSee, self._collection.iris[topic]
