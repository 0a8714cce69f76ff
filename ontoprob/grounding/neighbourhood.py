"""The variables of a self-contained model that bear on a query, found without looking at the others.

They are the ancestors of what is asked, the evidence below any of those, its ancestors, and so on. A finding stops the
search, because nothing behind it can change what it says.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import chain
from weakref import WeakKeyDictionary, WeakSet

import numpy as np

from ontoprob.arrays import Bools, Ints
from ontoprob.graph.graph import Graph
from ontoprob.graph.join import join
from ontoprob.graph.patterns.algebra import required_atoms
from ontoprob.graph.patterns.changes import connected
from ontoprob.graph.table import Table
from ontoprob.graph.terms import UNBOUND
from ontoprob.grounding.dependencies import calls_made
from ontoprob.grounding.evidence import count_overruled
from ontoprob.grounding.population import Population, populate
from ontoprob.grounding.situation import Situation
from ontoprob.grounding.tuples import TupleIndex
from ontoprob.theory.expressions import Call, Constant
from ontoprob.theory.model import Resident

MOST_ROUNDS = 100
"""Along a long chain, grounding everything at once is faster than a step at a time."""

_CHECKED: WeakSet[Situation] = WeakSet()
_SEARCHABLE: WeakKeyDictionary[Situation, bool] = WeakKeyDictionary()

Selection = dict[int, Table | None]
"""For each term, the arguments of some of its variables, or None for all of them."""


class UnsearchableError(Exception):
    """The search cannot go on, or is not worth it."""


def is_searchable(situation: Situation) -> bool:
    """Whether the model is self-contained, or would be but for uncertain references that findings all settle."""
    if situation.is_self_contained:
        return True
    if situation not in _SEARCHABLE:
        references = situation.reach.references
        _SEARCHABLE[situation] = references is not None and all(
            (populate(situation, each, situation.matcher).findings != UNBOUND).all() for each in references
        )
    return _SEARCHABLE[situation]


def select(situation: Situation, targets: Iterable[int], about: Ints | None) -> Selection:
    terms = ancestors(situation, [*targets, *(t for t, r in situation.residents.items() if situation.has_evidence(r))])
    if about is not None:
        _refuse_homeless_evidence(situation)
        try:
            return _Search(situation).run(targets, about)
        except UnsearchableError:
            pass
    return dict.fromkeys(term for term in situation.residents if term in terms)


def bearing_terms(situation: Situation, targets: Iterable[int]) -> list[int] | None:
    """Of a model with guards: the terms that the targets or the evidence depend on. None for all."""
    residents = situation.residents
    found, pending = set[int](), [*targets, *(t for t, each in residents.items() if situation.has_evidence(each))]
    while fresh := ancestors(situation, pending) - found:
        found, pending = found | fresh, []
        for term in fresh:
            if (guards := situation.reach.guards_of(residents[term])) is None:
                return None
            pending += guards
    return [term for term in residents if term in found]


def _refuse_homeless_evidence(situation: Situation) -> None:
    """A search could not find a soft statement that has no variable, so all are checked, once."""
    if situation not in _CHECKED:
        for term, stated in situation.observations.items():
            if len(stated.values):
                resident = situation.residents[term]
                seed = Table.of(dict(zip(resident.arguments, stated.arguments, strict=True)))
                count_overruled(populate(situation, resident, situation.matcher, seed))
        _CHECKED.add(situation)


def ancestors(situation: Situation, terms: Iterable[int]) -> set[int]:
    found, pending = set[int](), list(terms)
    while pending:
        if (term := pending.pop()) in situation.residents and term not in found:
            found.add(term)
            pending += [call.term for call, _ in situation.residents[term].calls]
    return found


def callers(residents: Iterable[Resident]) -> dict[int, list[tuple[Resident, Call]]]:
    """For each term, the distinct calls that some residents make of it."""
    found = defaultdict(list)
    for resident in residents:
        for call in dict.fromkeys(call for call, _ in resident.calls):
            found[call.term].append((resident, call))
    return found


class Frontier:
    """Tuples of arguments that wait to be visited, and those that have been."""

    def __init__(self) -> None:
        self.waiting: dict[int, list[Table]] = defaultdict(list)
        self.visited: dict[int, Table] = {}

    def add(self, term: int, table: Table) -> None:
        if table.size:
            self.waiting[term].append(table)

    def advance(self) -> dict[int, Table]:
        waiting, self.waiting, fresh = self.waiting, defaultdict(list), {}
        for term, tables in waiting.items():
            old = self.visited.get(term, Table(0))
            table = Table.stack([*([old] if old.size else []), *tables])
            firsts = TupleIndex(list(table.columns.values())).firsts
            self.visited[term] = table.take(firsts)
            if (firsts >= old.size).any():
                fresh[term] = table.take(firsts[firsts >= old.size])
        return fresh


class _Search:
    def __init__(self, situation: Situation) -> None:
        self._situation = situation
        self._up, self._down = Frontier(), Frontier()
        with_evidence = [term for term, resident in situation.residents.items() if situation.has_evidence(resident)]
        self._callers = callers(situation.residents[term] for term in sorted(ancestors(situation, with_evidence)))

    def run(self, targets: Iterable[int], about: Ints) -> Selection:
        for term in targets:
            resident = self._situation.residents[term]
            self._up.add(term, self._populate(resident, Table.of({resident.arguments[0]: about})).arguments)
        for _ in range(MOST_ROUNDS):
            if not (self._up.waiting or self._down.waiting):
                return {term: self._up.visited[term] for term in self._situation.residents if term in self._up.visited}
            for term, table in self._up.advance().items():
                self._visit_parents(self._populate(self._situation.residents[term], table))
            for term, table in self._down.advance().items():
                self._visit_children(term, table)
        raise UnsearchableError

    def _visit_parents(self, population: Population) -> None:
        situation, resident = self._situation, population.resident
        self._down.add(resident.term, population.arguments.where(population.findings == UNBOUND))
        for call, _, columns in calls_made(resident, population.arguments, population.context(situation.matcher).table):
            if called := situation.residents.get(call.term):
                table = Table.of(dict(zip(called.arguments, columns, strict=True)))
                self._up.add(call.term, table.where(situation.findings[call.term].of(columns) == UNBOUND))

    def _visit_children(self, term: int, table: Table) -> None:
        columns = list(table.columns.values())
        directions = [columns, columns[::-1]] if self._situation.residents[term].is_symmetric else [columns]
        for resident, call in self._callers[term]:
            seeds = (possible_callers(self._situation.graph, resident, call, each) for each in directions)
            for seed in chain.from_iterable(seeds):
                population = self._populate(resident, seed)
                has_evidence = self._has_evidence(population)
                self._up.add(resident.term, population.arguments.where(has_evidence))
                self._down.add(resident.term, population.arguments.where(~has_evidence))

    def _has_evidence(self, population: Population) -> Bools:
        term = population.resident.term
        found: Bools = population.findings != UNBOUND
        found[self._situation.observations[term].about(population.columns)[0]] = True
        found[self._situation.findings[term].denied.follow(population.columns[0])[0]] = True
        return found

    def _populate(self, resident: Resident, seed: Table) -> Population:
        return populate(self._situation, resident, self._situation.matcher, seed if seed.columns else None)


def possible_callers(graph: Graph, resident: Resident, call: Call, columns: Sequence[Ints]) -> list[Table]:
    """Arguments, or some of them, of every variable that may make one of these calls."""
    bindings: dict[str, Ints] = {}
    fits = np.ones(len(columns[0]), np.bool_)
    for argument, column in zip(call.arguments, columns, strict=True):
        fits &= column == (
            argument.term if isinstance(argument, Constant) else bindings.setdefault(argument.name, column)
        )
    free = [name for name in bindings if name not in resident.arguments]
    # Two ?variables may take their values from different rows, so only one is followed.
    seed = Table(len(fits), bindings).without(free[1:]).where(fits)
    tables = [seed]
    if free and seed.size:
        patterns = [context.pattern for context in resident.contexts]
        top, tables = [atom for pattern in patterns for atom in required_atoms(pattern.group)], []
        for pattern in (pattern for pattern in patterns if free[0] in pattern.variables):
            if (supports := pattern.supports(free[0])) is None:
                raise UnsearchableError
            tables += [join(graph, connected([*atoms, *top], seed.columns), seed) for atoms in supports]
    return [table.distinct([a for a in resident.arguments if a in table.columns]) for table in tables if table.size]
