"""The variables of a self-contained model whose posteriors a change of facts can alter.

A variable is *altered* if its own factors may be: it comes or goes, or its rows, what it reads in the graph or its
evidence change. The posteriors that can move are those of the altered variables, of their parents before the change,
and of all that is linked with these after it. A finding cuts a link, as it does for a query.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence

import numpy as np

from ontoprob.arrays import Ints, ints
from ontoprob.graph.graph import Relation
from ontoprob.graph.join import match
from ontoprob.graph.patterns.algebra import Group, Triples
from ontoprob.graph.patterns.changes import Changes
from ontoprob.graph.table import Table
from ontoprob.graph.terms import UNBOUND
from ontoprob.grounding import digraphs
from ontoprob.grounding.dependencies import calls_made
from ontoprob.grounding.findings import Findings
from ontoprob.grounding.neighbourhood import (
    MOST_ROUNDS,
    Frontier,
    UnsearchableError,
    callers,
    possible_callers,
)
from ontoprob.grounding.population import Population, populate
from ontoprob.grounding.situation import Situation
from ontoprob.theory.model import Kind, Resident
from ontoprob.theory.reach import graph_atom
from ontoprob.theory.revising import Revision


def affected(old: Situation, new: Situation, revision: Revision) -> dict[int, Table] | None:
    """By term, the arguments of those variables, some of which may exist only before the change; None for all.

    The new situation is what `changed` made of the old one.
    """
    if not new.is_self_contained:
        return None
    try:
        return _Impact(old, new, revision).run()
    except UnsearchableError:
        return None


class _Impact:
    def __init__(self, old: Situation, new: Situation, revision: Revision) -> None:
        self._old, self._new = old, new
        self._changes = Changes(new.graph, revision.closed)
        self._reached, self._read = Frontier(), Frontier()
        """The variables whose factors are needed; and those whose children are."""
        self._callers = callers(new.residents.values())
        self._rewired: set[int] = set()
        """The terms that may now have a cycle, which is an error even if all on it have findings."""

    def run(self) -> dict[int, Table]:
        old, new = self._old, self._new
        restructured = {term: list(self._restructured(resident)) for term, resident in new.residents.items()}
        if terms := [term for term, seeds in restructured.items() if seeds]:
            self._rewired = self._on_cycles_with(terms)
        for term, seeds in restructured.items():
            for seed in seeds:
                before = populate(old, old.residents[term], old.matcher, _some(seed))
                self._reached.add(term, before.arguments)
                self._visit(before)
                self._reached.add(term, populate(new, new.residents[term], new.matcher, seed).arguments)
        for term, table in self._with_other_findings():
            self._reached.add(term, table)
            self._read.add(term, table)
        for term, columns in new.restated.items():
            self._reached.add(term, _table(new.residents[term], columns))
        for _ in range(MOST_ROUNDS):
            if not (self._reached.waiting or self._read.waiting):
                return {term: self._reached.visited[term] for term in new.residents if term in self._reached.visited}
            for term, table in self._read.advance().items():
                self._visit_children(new.residents[term], table)
            for term, table in self._reached.advance().items():
                self._visit(populate(new, new.residents[term], new.matcher, table))
        raise UnsearchableError

    def _on_cycles_with(self, terms: Sequence[int]) -> set[int]:
        calls = [(each.term, called) for called, own in self._callers.items() for each, _ in own]
        nodes, ends = np.unique(ints(calls).ravel(), return_inverse=True)
        labels = digraphs.components(Relation.of(ends[::2], ends[1::2]), len(nodes), strong=True)
        looped = labels[ends[::2]][labels[ends[::2]] == labels[ends[1::2]]]
        return set(nodes[np.isin(labels, np.intersect1d(looped, labels[np.isin(nodes, terms)]))].tolist())

    def _restructured(self, resident: Resident) -> Iterator[Table]:
        """Some of the arguments of each variable that may have come or gone, or have other rows or readings."""
        changes, arguments, new = self._changes, frozenset(resident.arguments), self._new
        conditions = (*resident.membership, *(() if resident.term in new.states else resident.range))
        for atoms in conditions:
            group = Group((Triples(atoms),))
            yield from changes.bindings(group, arguments & group.certain)
        if resident.population:
            group = resident.population.pattern.group
            yield from changes.bindings(group, arguments & group.certain)
        if resident.contexts:
            groups = [context.pattern.group for context in resident.contexts]
            whole = Group(sum((each.elements for each in groups), ()), sum((each.filters for each in groups), ()))
            yield from changes.bindings(whole, arguments, arguments)
        for call in dict.fromkeys(call for call, _ in resident.calls):
            atom = graph_atom(call, new.residents, new.schema)
            if atom and (read := match(changes.triples, atom, Table())).size:
                columns = [read["subject"], read["object"]][: len(call.arguments)]
                yield from possible_callers(changes.either, resident, call, columns)

    def _with_other_findings(self) -> Iterator[tuple[int, Table]]:
        for term, after in self._new.findings.items():
            if (before := self._old.findings[term]) is not after:
                denied = (before.denied - after.denied) | (after.denied - before.denied)
                if after.resident.kind is Kind.FUNCTION:
                    columns = [self._changes.triples[term].subjects]
                else:
                    columns = [
                        np.append(*pair) for pair in zip(_only(before, after), _only(after, before), strict=True)
                    ]
                columns[0] = np.append(columns[0], denied.subjects)
                yield term, _table(after.resident, columns)

    def _visit(self, population: Population) -> None:
        """Goes on to the parents of some variables, and to the children of those without a finding."""
        situation, resident = population.situation, population.resident
        if not len(population):
            return
        self._read.add(resident.term, population.arguments.where(population.findings == UNBOUND))
        for call, _, columns in calls_made(resident, population.arguments, population.context(situation.matcher).table):
            if graph_atom(call, situation.residents, situation.schema) is None:
                is_needed = (situation.findings[call.term].of(columns) == UNBOUND) | (call.term in self._rewired)
                self._reached.add(call.term, _table(situation.residents[call.term], columns).where(is_needed))

    def _visit_children(self, called: Resident, table: Table) -> None:
        new, columns = self._new, list(table.columns.values())
        for resident, call in self._callers[called.term]:
            if len(call.arguments) != len(columns):
                continue
            for each in [columns, columns[::-1]] if called.is_symmetric else [columns]:
                for seed in possible_callers(new.graph, resident, call, each):
                    if len(seed.columns) < len(resident.arguments):
                        seed = populate(new, resident, new.matcher, _some(seed)).arguments
                    self._reached.add(resident.term, seed.select(resident.arguments))


def _some(seed: Table) -> Table:
    if not seed.columns:
        raise UnsearchableError
    return seed


def _table(resident: Resident, columns: Sequence[Ints]) -> Table:
    return Table.of(dict(zip(resident.arguments, columns, strict=True)))


def _only(findings: Findings, other: Findings) -> list[Ints]:
    """The arguments of the findings that the other lacks."""
    differs = other.of(findings.arguments) != findings.values
    return [column[differs] for column in findings.arguments]
