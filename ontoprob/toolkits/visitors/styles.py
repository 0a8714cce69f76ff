"""The type and the context of each trip, by the naive Bayes models of `ontologies/styles.ttl`."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import polars as pl

from ontoprob.analysis.model_file import LearnedModel
from ontoprob.errors import Fault
from ontoprob.graph.parsed import Parsed
from ontoprob.graph.spelling import lexical
from ontoprob.knowledge_base import KnowledgeBase, load
from ontoprob.results.tabulated import Framed
from ontoprob.results.wording import printable
from ontoprob.toolkits.visitors.trips import TERMS, Trips

if TYPE_CHECKING:
    from ontoprob.toolkits.visitors.museum import Museum

_MOST_LABELLED = 10_000
_MOST_UNLABELLED = 500
"""Trips to learn from. More would outweigh the priors, and draw states from their names."""


class Types(Framed):
    """The `share` of trips in each `state` of each `term`; or with `each`, the `probability` for each trip."""

    def __init__(self, museum: Museum, *, each: bool) -> None:
        trips = Trips(museum)
        rows, warnings = trips.to_polars(), list(museum.warnings)
        is_labelled = pl.any_horizontal(pl.col(*TERMS).is_not_null())
        parts = (rows.filter(is_labelled), _MOST_LABELLED), (rows.filter(~is_labelled), _MOST_UNLABELLED)
        sample = pl.concat(part.gather_every(len(part) // most + 1) for part, most in parts)
        self.model: LearnedModel = _knowledge(trips.preamble(), trips.findings(sample)).learn(tolerance=1e-3)
        """An ordinary model, which `save` writes."""
        if unlabelled := [term for term in TERMS if not rows[term].count()]:
            message = f"No trip has a known {' or '.join(unlabelled)}, so the model's priors alone name the clusters."
            warnings.append(Fault("no-labels", message, f"Give some trips a column {unlabelled[0]}."))

        kinds = rows.with_row_index("row").group_by(rows.columns, maintain_order=True).agg("row")
        found = self._posteriors(trips, kinds).join(kinds.select("row").with_row_index("kind", 1), "kind")
        if each:
            log = museum.log
            owners = pl.DataFrame({"visitor": log.visitor_names.gather(log.visitors)})
            owners = owners.with_columns(trip=pl.int_range(1, pl.len() + 1).over("visitor"))
            found = found.explode("row").join(owners[trips.order].with_row_index("row"), "row")
            frame = found.select("visitor", "trip", "term", "state", "probability")
            frame = frame.sort(
                "visitor", "trip", "term", "probability", "state", descending=[False, False, True, True, False]
            )
        else:
            share = (pl.col("probability") * pl.col("row").list.len()).sum() / len(rows)
            frame = found.group_by("term", "state").agg(share=share)
            frame = frame.sort("term", "share", "state", descending=[True, True, False])
        super().__init__(frame, museum.inputs, warnings)

    def table(self, *, colour: bool = False) -> str:
        texts = [[*(str(cell or "") for cell in row[:-1]), f"{row[-1]:6.1%}"] for row in self._rows.rows()]
        widths = [min(36, max(map(len, column))) for column in zip(*texts, strict=True)]
        lines = ("  ".join(map(str.ljust, row, widths)).replace("\n", " ") for row in texts)
        return printable("\n".join(lines)) + "\n"

    def _posteriors(self, trips: Trips, kinds: pl.DataFrame) -> pl.DataFrame:
        """`kind`, `term`, `state` and `probability`, for trips of each distinct kind. A stated label is certain."""
        graph, parts = self.model.graph, []
        model = pl.DataFrame(
            dict(zip(("subject", "predicate", "object"), map(graph.terms.texts, graph.columns()), strict=True))
        )
        kb = _knowledge(model, trips.findings(kinds.drop("row")))
        for term, iri in TERMS.items():
            stated = kinds.with_row_index("kind", 1).select("kind", term=pl.lit(term), state=term, probability=1.0)
            parts.append(stated.drop_nulls())
            if kinds[term].has_nulls():
                names = {lexical(state): name for name, state in trips.states[term].items()}
                kind = pl.col("subject").str.extract(r"(\d+)$").cast(pl.UInt32).alias("kind")
                state = pl.col("object").replace(names).alias("state")
                parts.append(kb.infer(iri).to_polars().select(kind, pl.lit(term).alias("term"), state, "probability"))
        return pl.concat(parts)


def _knowledge(*triples: pl.DataFrame) -> KnowledgeBase:
    parsed: Any = Parsed.of(pl.concat(triples))
    return load(parsed)
