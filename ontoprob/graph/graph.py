"""An immutable set of triples, indexed for whole-column lookups."""

from __future__ import annotations

from collections.abc import Mapping
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ontoprob.arrays import NO_INTS, Bools, Ints, concatenate, distinct, ints, locate, ranges, rows_by
from ontoprob.graph.terms import Terms
from ontoprob.graph.vocabulary import RDF

_SHIFT = 32
_LOW = (1 << _SHIFT) - 1
_FEW = 64


class Relation:
    """The (subject, object) pairs of one predicate, each packed into one integer, sorted and distinct."""

    def __init__(self, keys: Ints) -> None:
        self.keys = keys

    @staticmethod
    def of(subjects: Ints, objects: Ints) -> Relation:
        return Relation(distinct(subjects << _SHIFT | objects))

    def __len__(self) -> int:
        return len(self.keys)

    @property
    def subjects(self) -> Ints:
        return self.keys >> _SHIFT

    @property
    def objects(self) -> Ints:
        return self.keys & _LOW

    @cached_property
    def inverse(self) -> Relation:
        return Relation(np.sort(self.objects << _SHIFT | self.subjects))

    def spans(self, subjects: Ints) -> tuple[Ints, Ints]:
        """Where the pairs of each subject start and stop."""
        return self.keys.searchsorted(subjects << _SHIFT), self.keys.searchsorted(subjects + 1 << _SHIFT)

    def follow(self, subjects: Ints) -> tuple[Ints, Ints]:
        """For each pair of one of the subjects: the position of that subject, and the object."""
        rows, positions = ranges(*self.spans(subjects))
        return rows, self.keys[positions] & _LOW

    def objects_of(self, subject: int) -> Ints:
        """`follow` for one subject, at a fifth of its fixed cost."""
        start, stop = self.keys.searchsorted((subject << _SHIFT, subject + 1 << _SHIFT))
        return self.keys[start:stop] & _LOW

    def find(self, subjects: Ints, objects: Ints | int) -> Ints:
        """The position of each pair, or -1."""
        return locate(self.keys, subjects << _SHIFT | objects)

    def holds(self, subjects: Ints, objects: Ints | int) -> Bools:
        return self.find(subjects, objects) >= 0

    def __or__(self, other: Relation) -> Relation:
        if not (self and other):
            return self or other
        return Relation(distinct(np.concatenate([self.keys, other.keys])))

    def __sub__(self, other: Relation) -> Relation:
        return Relation(self.keys[locate(other.keys, self.keys) < 0]) if other else self

    def __and__(self, other: Relation) -> Relation:
        return Relation(self.keys[locate(other.keys, self.keys) >= 0])

    def about(self, subjects: Ints) -> Relation:
        """The pairs of some subjects, which are sorted and distinct."""
        return Relation(self.keys[ranges(*self.spans(subjects))[1]])

    def patched(self, gained: Relation, lost: Relation) -> Relation:
        """With some pairs that it lacks, and without some that it has. Nothing is sorted again, nor is its inverse."""
        if not (gained or lost):
            return self
        patched = Relation(_spliced(self.keys, gained.keys, lost.keys))
        if "inverse" in vars(self):
            patched.inverse = Relation(_spliced(self.inverse.keys, gained.inverse.keys, lost.inverse.keys))
        return patched


def _spliced(keys: Ints, gained: Ints, lost: Ints) -> Ints:
    if len(gained) + len(lost) > _FEW:
        keys = np.delete(keys, np.searchsorted(keys, lost))
        return np.insert(keys, np.searchsorted(keys, gained), gained)
    # Copying the stretches between a few places is several times quicker than a mask.
    changes = sorted([*((key, True) for key in gained.tolist()), *((key, False) for key in lost.tolist())])
    parts, start = [], 0
    for key, is_gained in changes:
        place = int(keys.searchsorted(key))
        parts += [keys[start:place], ints([key] if is_gained else [])]
        start = place + (not is_gained)
    return np.concatenate([*parts, keys[start:]])


_EMPTY = Relation(NO_INTS)


class Graph:
    """A relation for each predicate. Wherever one term is asked for, its spelling may stand for its number."""

    def __init__(self, terms: Terms, relations: Mapping[int, Relation]) -> None:
        self.terms = terms
        self.relations = {predicate: relation for predicate, relation in relations.items() if relation}

    @staticmethod
    def of(terms: Terms, subjects: Ints, predicates: Ints, objects: Ints) -> Graph:
        parts = rows_by(predicates).items()
        return Graph(terms, {predicate: Relation.of(subjects[rows], objects[rows]) for predicate, rows in parts})

    def __bool__(self) -> bool:
        return bool(self.relations)

    def __len__(self) -> int:
        return sum(map(len, self.relations.values()))

    def __getitem__(self, predicate: int | str) -> Relation:
        return self.relations.get(self._number(predicate), _EMPTY)

    def __contains__(self, triple: tuple[int | str, int | str, int | str]) -> bool:
        subject, predicate, object_ = map(self._number, triple)
        return bool(self[predicate].holds(ints([subject]), object_)[0])

    def __or__(self, other: Graph) -> Graph:
        return Graph(self.terms, {p: self[p] | other[p] for p in sorted({*self.relations, *other.relations})})

    def __sub__(self, other: Graph) -> Graph:
        return Graph(self.terms, {p: relation - other[p] for p, relation in self.relations.items()})

    def __and__(self, other: Graph) -> Graph:
        return Graph(self.terms, {p: relation & other[p] for p, relation in self.relations.items()})

    def under(self, terms: Terms) -> Graph:
        """The same triples, with a fork of their dictionary."""
        return Graph(terms, self.relations)

    def about(self, subjects: Ints) -> Graph:
        """The triples of some subjects, which are sorted and distinct."""
        return Graph(self.terms, {p: relation.about(subjects) for p, relation in self.relations.items()})

    def patched(self, delta: Delta) -> Graph:
        """The other relations are shared with this graph."""
        changed = {p: self[p].patched(delta.gained[p], delta.lost[p]) for p in delta.predicates}
        return Graph(self.terms, self.relations | changed)

    def holds(self, subjects: Ints, predicates: Ints, objects: Ints) -> Bools:
        """Whether each triple is in the graph."""
        found = np.zeros(len(subjects), np.bool_)
        for predicate, rows in rows_by(predicates).items():
            found[rows] = self[predicate].holds(subjects[rows], objects[rows])
        return found

    def columns(self) -> tuple[Ints, Ints, Ints]:
        """All subjects, predicates and objects."""
        relations = self.relations.values()
        return (
            concatenate([relation.subjects for relation in relations]),
            np.repeat(ints(list(self.relations)), ints([len(relation) for relation in relations])),
            concatenate([relation.objects for relation in relations]),
        )

    def objects(self, subject: int | str, predicate: int | str) -> list[int]:
        relation, subject = self[predicate], self._number(subject)
        found: list[int] = [] if relation is _EMPTY else relation.objects_of(subject).tolist()
        return found

    def subjects(self, predicate: int | str, object_: int | str) -> Ints:
        return self[predicate].inverse.objects_of(self._number(object_))

    def items(self, head: int) -> list[int]:
        """The members of an RDF list, up to where it ends, breaks off or loops."""
        members: dict[int, int] = {}
        while head not in members and (first := self.objects(head, RDF.first)):
            members[head] = first[0]
            head = next(iter(self.objects(head, RDF.rest)), head)
        return list(members.values())

    def _number(self, term: int | str) -> int:
        return self.terms[term] if isinstance(term, str) else int(term)


class Delta(NamedTuple):
    """How a graph changes: the triples that it lacked and now has, and the reverse."""

    gained: Graph
    lost: Graph

    @staticmethod
    def between(old: Graph, new: Graph) -> Delta:
        return Delta(new - old, (old - new).under(new.terms))

    @property
    def predicates(self) -> list[int]:
        return sorted({*self.gained.relations, *self.lost.relations})

    @property
    def both(self) -> Graph:
        return self.gained | self.lost

    def then(self, later: Delta) -> Delta:
        return Delta(
            (self.gained - later.lost) | (later.gained - self.lost),
            (self.lost - later.gained) | (later.lost - self.gained),
        )
