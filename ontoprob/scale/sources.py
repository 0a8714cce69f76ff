"""Where facts are looked up: a graph in memory here, and a SPARQL store in `stored.py`."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Collection, Iterable, Mapping, Sequence
from functools import cached_property

import numpy as np

from ontoprob.arrays import NO_INTS, Ints, distinct, ints, run_starts
from ontoprob.graph.graph import Graph, Relation
from ontoprob.graph.join import Atom, join
from ontoprob.graph.table import Table
from ontoprob.graph.terms import Terms
from ontoprob.graph.vocabulary import RDF
from ontoprob.scale.claims import REIFIED, Claims

Step = tuple[int, bool]
"""A predicate, and whether it is followed from object to subject."""


class UntraceableError(Exception):
    """There is no telling which individuals bear on which. The argument says why, as a sentence."""


class Source(ABC):
    terms: Terms
    predicates: Collection[int]
    classes: Ints
    """The named classes that have members."""

    @cached_property
    def claims(self) -> Claims:
        return Claims(self)

    def solve(self, atoms: Sequence[Atom], names: Sequence[str], p: Ints | None = None, **start: Ints) -> Table:
        """The values of some variables wherever the atoms match. Rows may repeat.

        `p` are the values that the variable of that name may have, and `start` gives those of one other.
        """
        parts = [Table.of(dict.fromkeys(names, NO_INTS))]
        if not all(map(len, start.values())):
            return parts[0]
        if p is None:
            return self._matches(atoms, names, start)
        # Stores join two lists of values badly, so each predicate has a query of its own.
        for predicate in p.tolist():
            fixed = [(s, predicate if verb == "p" else verb, predicate if o == "p" else o) for s, verb, o in atoms]
            found = self._matches(fixed, [name for name in names if name != "p"], start)
            parts.append(found.extend({"p": np.full(found.size, predicate)}).select(names))
        return Table.stack(parts)

    def triples(self, predicates: Iterable[int], **start: Ints) -> Graph:
        """Those of some predicates, and of the subjects `s` or the objects `o` if these are given."""
        found = self.solve([("s", "p", "o")], "spo", self.present(predicates, start.get("s")), **start)
        return Graph.of(self.terms, found["s"], found["p"], found["o"])

    def present(self, predicates: Iterable[int], subjects: Ints | None = None) -> Ints:
        """Without those that no triple has. Those that none of the subjects has may be left out too."""
        return ints(sorted(each for each in predicates if each in self.predicates))

    @abstractmethod
    def _matches(self, atoms: Sequence[Atom], names: Sequence[str], start: Mapping[str, Ints]) -> Table: ...

    @abstractmethod
    def has_rivals(self, steps: Sequence[Step]) -> bool:
        """Whether the steps may lead from one value to two individuals."""

    @abstractmethod
    def has_literals(self, predicate: int) -> bool: ...


class LocalSource(Source):
    def __init__(self, graph: Graph) -> None:
        self.terms, reifiers = graph.terms, graph[RDF.reifies]
        parts = self.terms.triple_parts(reifiers.objects) if reifiers else (NO_INTS,) * 3
        reified = {
            self.terms[name]: Relation.of(reifiers.subjects[part >= 0], part[part >= 0])
            for name, part in zip(REIFIED, parts, strict=True)
        }
        self._graph = Graph(self.terms, graph.relations | reified)
        self.predicates, classes = self._graph.relations, distinct(graph[RDF.type].objects)
        self.classes = classes[~(self.terms.is_blank(classes) | self.terms.is_literal(classes))]

    def _matches(self, atoms: Sequence[Atom], names: Sequence[str], start: Mapping[str, Ints]) -> Table:
        return join(self._graph, atoms, Table.of(start) if start else None).select(names)

    def has_rivals(self, steps: Sequence[Step]) -> bool:
        pairs = Relation(NO_INTS)
        for predicate, backwards in steps:
            pairs |= self._graph[predicate].inverse if backwards else self._graph[predicate]
        starts = pairs.subjects[~self.terms.is_literal(pairs.objects)]
        return bool(self.terms.is_literal(starts).any() or not run_starts(starts).all())

    def has_literals(self, predicate: int) -> bool:
        return bool(self.terms.is_literal(self._graph[predicate].objects).any())
