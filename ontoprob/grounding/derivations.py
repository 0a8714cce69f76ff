"""The ways in which rules derive some uncertain triples, found backwards from those."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import count

import numpy as np

from ontoprob.arrays import Bools, Ints, concatenate, distinct, group, ints, locate, offsets, rows_by
from ontoprob.graph.graph import Graph, Relation
from ontoprob.graph.join import Atom, column, join
from ontoprob.graph.table import Table
from ontoprob.graph.vocabulary import RDF
from ontoprob.grounding.paths import Paths
from ontoprob.grounding.rows import Triples
from ontoprob.grounding.worlds import Worlds
from ontoprob.rules.rule import Rule, apply

_HEAD = "#head"
_MOST_ROUNDS = 50
"""Down a longer chain, taking all uncertain triples at once is faster than a step at a time."""


class TripleNumbers:
    """Numbers the triples of a graph."""

    def __init__(self, graph: Graph) -> None:
        self._graph, self._predicates = graph, ints(sorted(graph.relations))
        self._starts = offsets(ints([len(graph[predicate]) for predicate in self._predicates]))

    def __len__(self) -> int:
        return int(self._starts[-1])

    def of(self, subjects: Ints, predicates: Ints, objects: Ints) -> Ints:
        """-1 for a triple that is not in the graph."""
        numbers = np.full(len(subjects), -1)
        for predicate, rows in rows_by(predicates).items():
            places = self._graph[predicate].find(subjects[rows], objects[rows])
            numbers[rows] = np.where(
                places < 0, -1, places + self._starts[np.searchsorted(self._predicates, predicate)]
            )
        return numbers

    def triples(self, numbers: Ints) -> Triples:
        """Of ascending numbers."""
        bounds = np.searchsorted(numbers, self._starts)
        parts = [
            self._graph[self._predicates[place]].keys[numbers[bounds[place] : bounds[place + 1]] - self._starts[place]]
            for place in np.flatnonzero(np.diff(bounds))
        ]
        pairs = Relation(concatenate(parts))
        return pairs.subjects, np.repeat(self._predicates, np.diff(bounds)), pairs.objects


@dataclass(frozen=True)
class Derivations:
    """Clauses over some triples, which are numbered in their order here. Certain triples are left out of bodies.

    A certain triple has clauses too, where uncertain ones would derive it anyway: so a rule explains a finding.
    """

    triples: Triples
    """A step of a transitive property stands under that property."""
    is_certain: Bools
    is_stated: Bools
    """Whether a claim on the triple counts here, and not for its step."""
    heads: Ints
    parts: Relation
    premises: tuple[Ints, Triples]
    """Clauses, each with a certain triple of its body that a finding could have to do with."""
    numbers: TripleNumbers
    found: Ints

    def find(self, triples: Triples) -> Ints:
        return locate(self.found, self.numbers.of(*triples))


def derive(worlds: Worlds, roots: Sequence[Triples]) -> Derivations:
    rules, steps, certain_steps, names = Paths(worlds.situation, worlds.rules).linearised(worlds.matcher.graph)
    graph = worlds.matcher.graph | steps
    numbers, uncertain = TripleNumbers(graph), worlds.uncertain | (steps - certain_steps)
    is_certain = np.ones(len(numbers), np.bool_)
    is_certain[numbers.of(*uncertain.columns())] = False
    search = _Search(worlds, graph, rules, numbers, is_certain)
    fresh = distinct(concatenate([numbers.of(*triples) for triples in roots]))
    is_found, fresh = np.zeros(len(numbers), np.bool_), fresh[fresh >= 0]
    for round_ in count():
        if round_ == _MOST_ROUNDS:
            fresh = distinct(np.concatenate([fresh, np.flatnonzero(~is_certain & ~is_found)]))
        if not len(fresh):
            break
        is_found[fresh] = True
        fresh = distinct(search.expand(fresh))
        fresh = fresh[~is_found[fresh]]
    found, places = np.flatnonzero(is_found), np.cumsum(is_found) - 1
    subjects, predicates, objects = numbers.triples(found)
    is_stated = ~np.isin(predicates, list(names.values()))
    for step, property_ in names.items():
        predicates[predicates == step] = property_
    parts = Relation.of(concatenate(search.clauses), places[concatenate(search.parts)])
    heads = places[concatenate(search.heads)]
    given = concatenate(search.premises)
    order = np.argsort(given)
    premises = concatenate(search.premise_clauses)[order], numbers.triples(given[order])
    triples = subjects, predicates, objects
    return Derivations(triples, is_certain[found], is_stated, heads, parts, premises, numbers, found)


class _Search:
    def __init__(
        self, worlds: Worlds, graph: Graph, rules: Sequence[Rule], numbers: TripleNumbers, is_certain: Bools
    ) -> None:
        self._graph, self._numbers, self._is_certain = graph, numbers, is_certain
        self._type, self._derived = graph.terms[RDF.type], worlds.situation.reach.derived
        self._rules: dict[tuple[int | str, int], list[tuple[Rule, Atom]]] = defaultdict(list)
        for rule in rules:
            for atom in rule.head:
                _, predicate, object_ = atom
                class_ = object_ if predicate == self._type and not isinstance(object_, str) else -1
                self._rules[predicate, class_].append((rule, atom))
        self.heads, self.clauses, self.parts = list[Ints](), list[Ints](), list[Ints]()
        self.premise_clauses, self.premises = list[Ints](), list[Ints]()
        self._count, self._uncertain = 0, worlds.situation.reach.uncertain

    def expand(self, numbers: Ints) -> Ints:
        """Records the clauses of some triples, and returns their parts."""
        first = len(self.parts)
        for rule, table in self._instances(numbers):
            heads, columns = table[_HEAD], ([column(slot, table) for slot in atom] for atom in rule.body)
            body = np.array([self._numbers.of(*triples) for triples in columns]).reshape(len(rule.body), table.size)
            is_part = ~self._is_certain[body]
            if len(rule.body) == 1 and rule.body[0] in self._derived:
                # The finding itself may be what made the body certain, as with an equivalent class.
                is_part[:] = True
            rows = np.flatnonzero(is_part.any(axis=0) & (body != heads).all(axis=0))
            self.heads.append(heads[rows])
            self.clauses.append(self._count + np.nonzero(is_part[:, rows])[1])
            self.parts.append(body[:, rows][is_part[:, rows]])
            for place in (place for place, atom in enumerate(rule.body) if atom in self._uncertain):
                given = np.flatnonzero(~is_part[place, rows])
                self.premise_clauses.append(self._count + given)
                self.premises.append(body[place, rows[given]])
            self._count += len(rows)
        return concatenate(self.parts[first:])

    def _instances(self, numbers: Ints) -> Iterator[tuple[Rule, Table]]:
        subjects, predicates, objects = self._numbers.triples(numbers)
        classes = np.where(predicates == self._type, objects, -1)
        for rows in rows_by(group([predicates, classes], len(numbers))[0]).values():
            keys = dict.fromkeys((int(predicates[rows[0]]), class_) for class_ in (int(classes[rows[0]]), -1))
            for rule, (subject, _, object_) in (pair for key in keys for pair in self._rules.get(key, ())):
                bindings, fits = {_HEAD: numbers[rows]}, np.ones(len(rows), np.bool_)
                for slot, values in ((subject, subjects[rows]), (object_, objects[rows])):
                    fits &= values == (bindings.setdefault(slot, values) if isinstance(slot, str) else slot)
                table = join(self._graph, rule.body, Table.of(bindings).where(fits))
                yield rule, apply(rule.tests, self._graph.terms, table)
