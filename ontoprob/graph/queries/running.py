"""Answers queries from a store that is filled only with what they can touch."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import pairwise
from typing import TypeVar

import numpy as np
import polars as pl
from pyoxigraph import NamedNode

from ontoprob.arrays import Ints, concatenate, distinct, ints
from ontoprob.errors import QueryError
from ontoprob.graph.graph import Graph, Relation
from ontoprob.graph.patterns.oxigraph import Bridge, as_frame
from ontoprob.graph.queries.parsing import Query, Read
from ontoprob.graph.queries.probability import Spelled
from ontoprob.graph.queries.published import ASSERTED, ENTAILED, POSTERIORS, Result, UndecidedError, add_graphs, run
from ontoprob.graph.queries.spelled import spelled

MAX_JOINED = 200
"""The time that Oxigraph takes to order patterns grows with the fourth power of their number."""

Source = Callable[[Iterable[int] | None], Graph]
"""The triples of some predicates, or of all."""
Weigh = Callable[[Sequence[Spelled]], Mapping[Spelled, float]]
"""The probability of each triple."""
Answer = TypeVar("Answer")


class Runner:
    """Results are columns of spelled terms. The store is kept for the next query."""

    def __init__(self, source: Source, asserted: Graph, posteriors: Graph | None = None) -> None:
        """What the `source` has beside `asserted` and `posteriors` is entailed."""
        self._terms, self._source, self._asserted = asserted.terms, source, asserted
        self.loaded = Graph(self._terms, {})
        self._posteriors = posteriors or self.loaded
        self._bridge, self._done = Bridge(self.loaded), set[Read]()
        add_graphs(self._bridge.store)

    def add_posteriors(self, triples: pl.DataFrame) -> None:
        """Triples beside those of the source, which DESCRIBE does not see. See `Bridge.add_spelled`."""
        self._bridge.add_spelled(triples, POSTERIORS)

    def ask(self, query: Query, weigh: Weigh) -> bool:
        return self._run(query, weigh, bool)

    def select(self, query: Query, weigh: Weigh) -> pl.DataFrame:
        found = self._run(query, weigh, as_frame)
        computed = {after.text for before, after in pairwise(query.tokens) if before.text == "AS"}
        matched = [name for name in found.columns if f"?{name}" not in computed | {*query.hidden}]
        found = found.with_columns(self._as_written(found, name, query) for name in matched)
        if any(token.text == "*" for token in query.tokens[1:3]):  # Oxigraph sorts them by name.
            order = [token.text for token in query.tokens]
            found = (
                found.select(sorted(found.columns, key=lambda name: order.index(f"?{name}"))) if found.width else found
            )
        return found.drop(name[1:] for name in query.hidden)

    def construct(self, query: Query, weigh: Weigh) -> pl.DataFrame:
        """The sorted columns `s`, `p` and `o`."""
        if query.form == "DESCRIBE":
            return spelled(self._describe(query, weigh))
        found = self.select(query, weigh).with_row_index("#")
        blanks = list(dict.fromkeys(term for triple in query.template for term in triple if term[0] == "_"))

        def filled(term: str) -> pl.Expr:
            if term[0] == "_":
                return pl.format(f"_:new{blanks.index(term)}_{{}}", "#")
            return pl.col(term[1:]) if term[0] == "?" else pl.lit(term)

        names = ("#s", "#p", "#o")
        parts = [
            found.with_columns(**dict(zip(names, map(filled, triple), strict=True))).select(s="#s", p="#p", o="#o")
            for triple in query.template
        ]
        triples = pl.concat([pl.DataFrame(schema=dict.fromkeys("spo", pl.String)), *parts]).drop_nulls()
        is_legal = pl.col("s").str.contains("^(_|<[^<])") & pl.col("p").str.contains("^<[^<]")
        return triples.filter(is_legal).unique().sort("s", "p", "o")

    def _describe(self, query: Query, weigh: Weigh) -> Graph:
        """What is said of each resource, and of the blank nodes that this leads to."""
        terms, layers = self._terms, self._layers(self._source(None))
        graph = Graph(terms, {})
        for name, layer in layers.items():
            if not query.dataset or ("FROM", str(name)) in query.dataset:
                graph |= layer
        parts = [ints([terms[term] for term in query.described if term[0] == "<"])]
        if any(term[0] != "<" for term in query.described):
            parts += [terms.intern(column.drop_nulls()) for column in self.select(query, weigh)]
        described = frontier = distinct(concatenate(parts))
        while len(frontier):
            objects = concatenate([relation.follow(frontier)[1] for relation in graph.relations.values()])
            frontier = np.setdiff1d(objects[terms.is_blank(objects)], described)
            described = np.append(described, frontier)
        return Graph(terms, {predicate: _of(relation, described) for predicate, relation in graph.relations.items()})

    def _run(self, query: Query, weigh: Weigh, read: Callable[[Result], Answer]) -> Answer:
        if query.joined > MAX_JOINED:
            message = f"The query joins {query.joined} triple patterns, which is more than {MAX_JOINED}."
            raise QueryError(query.fault("query-too-large", message, "Put some of them in a subquery.", 0))
        self._load(query)
        weighed: dict[Spelled, float] = {}
        while True:
            try:
                with run(self._bridge.store, query.sparql, {}, weighed=weighed, is_whole=False) as result:
                    return read(result)
            except UndecidedError as error:
                weighed |= weigh(error.triples)

    def _layers(self, triples: Graph) -> dict[NamedNode, Graph]:
        unasserted = triples - self._asserted
        entailed = unasserted - self._posteriors
        return {ASSERTED: triples - unasserted, ENTAILED: entailed, POSTERIORS: unasserted - entailed}

    def _load(self, query: Query) -> None:
        terms, wanted = self._terms, Graph(self._terms, {})
        for read in query.reads - self._done:
            relations = self._source(None if read.predicate is None else [terms[read.predicate]]).relations
            if read.subject:
                relations = {p: _of(each, ints([terms[read.subject]])) for p, each in relations.items()}
            if read.object:
                relations = {p: Relation(r.keys[r.objects == terms[read.object]]) for p, r in relations.items()}
            wanted |= Graph(terms, relations)
        for name, layer in self._layers(wanted - self.loaded).items():
            self._bridge.add(layer, name)
        self.loaded |= wanted
        self._done |= query.reads

    def _as_written(self, found: pl.DataFrame, name: str, query: Query) -> pl.Series:
        """Undoes Oxigraph's rewriting of literals. Of several spellings, a row gets that of the triple it matched."""
        values, originals = found[name], self._bridge.originals
        if not values.is_in(originals["rewritten"].implode()).any():
            return values
        terms, restored = self._terms, values.clear(len(values))
        spellings = terms.intern(pl.concat([originals["original"], originals["rewritten"].unique()]))
        is_ambiguous = np.zeros(len(terms), np.bool_)
        is_ambiguous[spellings] = True
        held = {p: Relation(each.keys[is_ambiguous[each.objects]]) for p, each in self.loaded.relations.items()}
        value = pl.col("o").replace(originals["original"], originals["rewritten"])
        triples = spelled(Graph(terms, held)).with_columns(value=value)
        triples = triples.sort(pl.col("o") != pl.col("value"), maintain_order=True)
        # Where no pattern tells, as at the end of a path, any spelling in the data will do; Oxigraph's comes first.
        patterns = [pattern[:2] for pattern in query.patterns if pattern[2] == f"?{name}"]
        for pattern in [*patterns, *(("_", predicate) for _, predicate in patterns), ("_", "_")]:
            keys, candidates = {"value": values}, triples
            for key, term in zip("sp", pattern, strict=True):
                if term[0] == "<":
                    candidates = candidates.filter(pl.col(key) == term)
                elif term[0] == "?" and term[1:] in found.columns:
                    keys[key] = found[term[1:]]
            candidates = candidates.unique(list(keys), keep="first")
            restored = restored.fill_null(
                pl.DataFrame(keys).join(candidates, list(keys), "left", maintain_order="left")["o"]
            )
            if restored.null_count() == (~values.is_in(triples["value"].implode())).fill_null(True).sum():
                break
        return restored.fill_null(values).alias(name)


def _of(relation: Relation, subjects: Ints) -> Relation:
    rows, objects = relation.follow(subjects)
    return Relation.of(subjects[rows], objects)
