"""The items, and what the graph says of them."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
import polars as pl

from ontoprob.arrays import NO_INTS, Floats, Ints, concatenate, distinct, ints, locate
from ontoprob.errors import Fault, QueryError, did_you_mean
from ontoprob.formats.identifiers import plain_name
from ontoprob.formats.tables.keys import key
from ontoprob.graph import spelling
from ontoprob.graph.graph import Relation
from ontoprob.graph.vocabulary import OP, OWL, RDF, RDFS, SKOS
from ontoprob.toolkits.visitors.naming import Directory
from ontoprob.toolkits.visitors.vocabulary import BASE, DESCRIPTIONS, VIS, minted

if TYPE_CHECKING:
    from scipy.sparse import csr_array

    from ontoprob.knowledge_base import KnowledgeBase

_BUILT_IN = tuple(f"<{each.iri}" for each in (RDF, RDFS, OWL, OP, VIS, SKOS))
_TEXTS = f"{DESCRIPTIONS['label']} {DESCRIPTIONS['text']} altlabel p3hasnote".split()
_POSITIONS = [word for role in ("latitude", "longitude", "x", "y") for word in DESCRIPTIONS[role].split()]
_KM_A_DEGREE = 111.2
_FARTHEST = 1e15
"""A greater coordinate stands for an unknown one."""


@dataclass(frozen=True)
class Concepts:
    """A concept is a class, or a property with a value. Terms are spelled as in N-Triples."""

    predicates: list[str]
    """`rdf:type` for a class."""
    values: list[str]
    labels: list[str]
    """Such as "Painting", or "creator: Vermeer"."""
    members: csr_array
    """Items by concepts: 1 where the item has the concept, or a narrower one."""
    above: csr_array
    """Concepts by concepts: 1 where the column is broader than the row, at any distance."""

    def __len__(self) -> int:
        return len(self.labels)


class Collection:
    """Those that the log names come first, and then those that nobody has visited."""

    def __init__(self, kb: KnowledgeBase, directory: Directory, nodes: Ints, given: Sequence[str]) -> None:
        """`nodes` has each item's term, or -1 where the graph lacks it and it has only its `given` name."""
        self._kb, self._directory, self.nodes = kb, directory, nodes
        self._graph, terms = kb.certainty.closure.graph, kb.dataset.graph.terms
        texts, labels = terms.texts(nodes).to_list(), kb.names.labels(nodes.clip(min=0)) if (nodes >= 0).any() else None
        self.iris: list[str] = [text or _iri(name) for text, name in zip(texts, given, strict=True)]
        """Spelled. An item that only a table names has one made for it."""
        self.names: list[str] = [plain_name(i) if i.startswith(f"<{BASE}") else spelling.lexical(i) for i in self.iris]
        """For the column `item` of a result: the IRI, or else the name in the table."""
        self.labels: list[str] = list(self.names)
        """For people to read."""
        if labels is not None:
            is_own = pl.Series(nodes >= 0) & labels.ne_missing(terms.texts(nodes).str.extract(f"^<{BASE}item/(.*)>$"))
            self.labels = labels.zip_with(is_own, pl.Series(self.names)).to_list()

    def __len__(self) -> int:
        return len(self.nodes)

    def find(self, names: Sequence[str]) -> Ints:
        """The items that a user names by IRI, prefixed name, identifier or label. Raises `QueryError`."""
        found = [self._places.get(name, -1) for name in names]
        for at, name in enumerate(names):
            if found[at] < 0:
                node = int(self._directory.find(pl.Series([name.strip()]))[0])
                places = np.flatnonzero(self.nodes == node) if node >= 0 else NO_INTS
                found[at] = int(places[0]) if len(places) else self._folded.get(name.strip().casefold(), -1)
            if found[at] < 0:
                message = "It is no item of the log or the collection."
                message += did_you_mean(name[:200], [*self.names[:20_000], *self.labels[:20_000]])
                raise QueryError(Fault("unknown-name", message, "Give its IRI, identifier or label.", name[:200]))
        return ints(found)

    @cached_property
    def concepts(self) -> Concepts:
        from scipy.sparse import csr_array

        graph, terms, type_ = self._graph, self._graph.terms, self._graph.terms[RDF.type]
        broader = _transitive(graph[RDFS.subClassOf] | graph[SKOS.broader] | graph[SKOS.narrower].inverse)
        private = np.append(
            self._kb.certainty.closure.canonical(self._directory.excluded), graph.subjects(type_, VIS.Visitor)
        )
        items, keys = [], []
        for predicate, relation in graph.relations.items():
            text = terms.text(predicate)
            if predicate != type_ and (text.startswith(_BUILT_IN) or key(plain_name(text)) in _TEXTS + _POSITIONS):
                continue
            rows, values = relation.follow(self.nodes)
            inner, wider = broader.follow(values)
            held = Relation.of(np.append(rows, rows[inner]), np.append(values, wider))
            # A literal that one item has is a measurement or a number, and no concept.
            values, counts = np.unique(held.objects, return_counts=True)
            is_built_in = terms.texts(values).str.contains_any(list(_BUILT_IN)).to_numpy() & ~terms.is_literal(values)
            is_concept = ~(terms.is_blank(values) | is_built_in | (terms.is_literal(values) & (counts < 2)))
            kept = (is_concept & ~np.isin(values, private))[values.searchsorted(held.objects)]
            items.append(held.subjects[kept])
            keys.append(predicate << 32 | held.objects[kept])
        concepts = Relation(distinct(concatenate(keys)))
        rows, wider = broader.follow(concepts.objects)
        places = concepts.find(concepts.subjects[rows], wider)
        is_above = (places >= 0) & (places != rows)

        def matrix(rows: Ints, columns: Ints, height: int) -> csr_array:
            return csr_array((np.ones(len(rows), np.int32), (rows, columns)), (height, len(concepts)))

        properties, captions = (self._kb.names.labels(each) for each in (concepts.subjects, concepts.objects))
        labels = zip(concepts.subjects.tolist(), properties, captions, strict=True)
        return Concepts(
            terms.texts(concepts.subjects).to_list(),
            terms.texts(concepts.objects).to_list(),
            [value if p == type_ else f"{plain_name(f'<{name}>')}: {value}" for p, name, value in labels],
            matrix(concatenate(items), locate(concepts.keys, concatenate(keys)), len(self)),
            matrix(rows[is_above], places[is_above], len(concepts)),
        )

    @cached_property
    def texts(self) -> list[str]:
        """Each item's labels and descriptions; for one that is not in the graph, its name."""
        found: list[list[str]] = [[] for _ in self.names]
        rows, values = self._values(_TEXTS)
        for row, text in zip(rows.tolist(), self._graph.terms.lexicals(values), strict=True):
            found[row].append(text)
        return ["\n".join(texts) or label for texts, label in zip(found, self.labels, strict=True)]

    @cached_property
    def positions(self) -> Floats:
        """Items by two coordinates, NaN where unknown: in kilometres, or else in the units of `x` and `y`."""
        found = np.full((4, len(self)), np.nan)
        for axis, role in zip(found, ("longitude", "latitude", "x", "y"), strict=True):
            rows, values = self._values(DESCRIPTIONS[role].split())
            axis[rows] = self._graph.terms.lexicals(values).cast(pl.Float64, strict=False).to_numpy()
        found[np.abs(found) > _FARTHEST] = np.nan
        if np.isnan(found[1]).all():
            return found[2:].T
        found[0] *= np.cos(np.radians(np.nanmean(found[1])))
        return np.asarray(found[:2].T * _KM_A_DEGREE)

    def _values(self, names: Sequence[str]) -> tuple[Ints, Ints]:
        """Items and their literals, for the properties with these local names."""
        graph = self._graph
        found = [graph[p].follow(self.nodes) for p in graph.relations if key(plain_name(graph.terms.text(p))) in names]
        rows, values = (concatenate([each[side] for each in found]) for side in (0, 1))
        is_literal = graph.terms.is_literal(values)
        return rows[is_literal], values[is_literal]

    @cached_property
    def _places(self) -> dict[str, int]:
        return {name: place for place, name in enumerate(self.names)}

    @cached_property
    def _folded(self) -> dict[str, int]:
        return {name.casefold(): place for place, name in enumerate(self.names)}


def unvisited(kb: KnowledgeBase, visited: Ints, excluded: Ints) -> Ints:
    """The other items of the graph: each `vis:Exhibit`, or if there is none, what is of a kind with the `visited`."""
    graph, terms = kb.certainty.closure.graph, kb.dataset.graph.terms
    found = graph.subjects(RDF.type, VIS.Exhibit)
    if not len(found) and len(visited):
        rows, classes = graph[RDF.type].follow(visited)
        is_own = ~terms.texts(classes).str.contains_any(list(_BUILT_IN)).to_numpy() & ~terms.is_blank(classes)
        classes, counts = np.unique(classes[is_own], return_counts=True)
        shared = classes[counts == len(distinct(rows[is_own]))]
        wider = graph[RDFS.subClassOf]
        kinds = np.intersect1d(classes, kb.dataset.graph[RDF.type].follow(visited)[1])
        kinds = np.union1d(kinds, np.setdiff1d(shared, wider.follow(shared)[1]))
        found = graph[RDF.type].inverse.follow(kinds)[1]
        if not len(kinds):
            used = [
                r for p, r in graph.relations.items() if not terms.text(p).startswith(_BUILT_IN) and r.about(visited)
            ]
            found = np.setdiff1d(concatenate([r.subjects for r in used]), concatenate([r.objects for r in used]))
    found = np.setdiff1d(kb.certainty.closure.canonical(found), np.append(visited, excluded))
    return found[~terms.is_blank(found)]


def _iri(name: str) -> str:
    return spelling.iri(name) if name.startswith(("http://", "https://", "urn:")) else minted("item", name)


def _transitive(relation: Relation) -> Relation:
    while True:
        rows, further = relation.follow(relation.objects)
        if not (more := Relation.of(relation.subjects[rows], further) - relation):
            return relation
        relation |= more
