"""A network with named nodes and full tables, as other tools want it."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import cache, cached_property
from itertools import pairwise
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from ontoprob.arrays import Floats, Ints
from ontoprob.graph.vocabulary import RDF
from ontoprob.grounding.grounder import Grounder
from ontoprob.grounding.rows import Triples
from ontoprob.inference.network import Kind

if TYPE_CHECKING:
    from pgmpy.models import DiscreteBayesianNetwork

_NO_VALUE = "no value"


class Variable(NamedTuple):
    """A node of the exported network."""

    name: str
    kind: str
    """`variable`, `fact`, `derived`, `evidence` or `helper`."""
    states: list[str]
    values: Sequence[int | None] = ()
    """The term of each state, or None for "no value". Empty where the states stand for nothing."""
    term: int | None = None
    arguments: Sequence[int] = ()


class Family(NamedTuple):
    child: Variable
    parents: list[Variable]
    rows: Floats
    """[state of the parents, state of the child]"""
    observed: int | None


class Export:
    """The part of a network, built with its findings kept as nodes, that is connected with some `wanted` nodes.

    Each of the `triples` gets a node too, if it is more than a fact's own state.
    """

    def __init__(self, grounder: Grounder, wanted: Ints, triples: Triples) -> None:
        network, variables = grounder.circuit.network(), grounder.variables
        self._grounder, self._network, self._variables = grounder, network, variables
        self._situation, self._triples, self._holds = variables.worlds.situation, triples, grounder.lineage.answers[0]
        scopes: list[int] = network.scopes.tolist()
        self._scopes = [scopes[start:stop] for start, stop in pairwise(network.scope_starts.tolist())]
        self._kinds, self._starts = network.kinds.tolist(), network.table_starts.tolist()
        self._findings = {
            node: state
            for block in variables.blocks.values()
            for node, state in zip(block.nodes.tolist(), block.observed.tolist(), strict=True)
            if state >= 0 and node >= 0
        }
        self._variable, self._rows = cache(self._described), cache(self._table)
        self._word, self._states = cache(self._spelled), cache(self._listed)
        self._factors = self._relevant([node for node in (*self._holds.nodes.tolist(), *wanted.tolist()) if node >= 0])

    @property
    def evidence(self) -> dict[str, str]:
        return {child.name: child.states[state] for child, _, _, state in self.families if state is not None}

    def model(self) -> DiscreteBayesianNetwork:
        from pgmpy.factors.discrete import TabularCPD
        from pgmpy.models import DiscreteBayesianNetwork

        model, tables = DiscreteBayesianNetwork(), []
        for child, parents, rows, _ in self.families:
            names, sizes = [parent.name for parent in parents], [len(parent.states) for parent in parents]
            model.add_node(child.name)
            model.add_edges_from((name, child.name) for name in names)
            states = {each.name: each.states for each in (*parents, child)}
            tables.append(TabularCPD(child.name, len(child.states), rows.T, names or None, sizes or None, states))
        model.add_cpds(*tables)
        return model

    @cached_property
    def families(self) -> list[Family]:
        return [*map(self._family, self._factors), *self._derived()]

    def observations(self) -> Iterator[Family]:
        """Those of the `evidence` nodes alone."""
        return map(self._family, filter(self._is_evidence, self._factors))

    def _family(self, factor: int) -> Family:
        members = [*map(self._variable, scope := self._scopes[factor])]
        rows = self._rows(self._kinds[factor], self._starts[factor], *(len(each.states) for each in members))
        if self._is_evidence(factor):
            return Family(self._observation(factor), members, rows, 1)
        return Family(members[-1], members[:-1], rows, self._findings.get(scope[-1]))

    def _table(self, kind: int, start: int, *sizes: int) -> Floats:
        """The families that share a table get one array."""
        table = self._network.tables[start : start + math.prod(sizes[:-1] if kind == Kind.FUNCTION else sizes)]
        if kind >= Kind.LIKELIHOOD:
            table = np.exp(table - table.max()) if kind == Kind.LOG_LIKELIHOOD else table / (table.max() or 1)
            return np.stack([1 - table, table], axis=1)
        rows = np.equal.outer(table, range(sizes[-1])) * 1.0 if kind == Kind.FUNCTION else table
        return rows.reshape(-1, sizes[-1])

    def _derived(self) -> Iterator[Family]:
        circuit, schema = self._grounder.circuit, self._situation.schema
        for row, triple in enumerate(zip(*(column.tolist() for column in self._triples), strict=True)):
            parents = [self._variable(node)] if (node := int(self._holds.nodes[row])) >= 0 else []
            name, term, arguments = self._statement(triple)
            if parents and parents[0].kind == "fact" and parents[0].term == term:
                own = parents[0].arguments
                if own == arguments or ([*own, triple[2]] == arguments and triple[2] in parents[0].values):
                    continue
            states = np.arange(len(parents[0].states) if parents else 1)
            holds = circuit.lookup(self._holds.take(np.full(len(states), row)), states)
            child = Variable(
                f"{name} holds", "derived", ["true", "false"], [schema.true, schema.false], term, arguments
            )
            yield Family(child, parents, np.stack([holds, 1 - holds], axis=1), None)

    def _relevant(self, wanted: list[int]) -> list[int]:
        """The factors of the ancestors of what is wanted or observed, as far as they connect with the wanted."""
        factors = range(len(self._network.kinds))
        own = {self._scopes[factor][-1]: factor for factor in factors if not self._is_evidence(factor)}
        kept = {*(own[node] for node in (*wanted, *self._findings)), *filter(self._is_evidence, factors)}
        kept = _closure(kept, lambda factor: [own[node] for node in self._scopes[factor]])
        touching = defaultdict(list)
        for factor in kept:
            for node in self._scopes[factor]:
                touching[node].append(factor)
        starts = {own[node] for node in wanted}
        return sorted(_closure(starts, lambda f: [near for node in self._scopes[f] for near in touching.pop(node, ())]))

    def _is_evidence(self, factor: int) -> bool:
        return bool(self._kinds[factor] >= Kind.LIKELIHOOD)

    def _observation(self, factor: int) -> Variable:
        owner = int(self._variables.circuit.owners[factor])
        name = f"evidence {factor}" + (f" on {self._grounder.owner_name(owner)}" if owner != -1 else "")
        about = self._meaning(owner)[:2] if owner >= 0 else (None, ())
        return Variable(name, "evidence", ["false", "true"], (), *about)

    def _described(self, node: int) -> Variable:
        count, of_node = self._network.cardinalities[node], self._variables.of_node
        if node >= len(of_node):
            return Variable(f"helper {node - len(of_node) + 1}", "helper", [str(state) for state in range(count)])
        term, arguments, terms = self._meaning(variable := int(of_node[node]))
        values = [*terms, None][:count]
        kind = "variable" if variable < self._variables.count else "fact"
        return Variable(self._variables.name(variable), kind, [*map(self._word, values)], values, term, arguments)

    def _spelled(self, state: int | None) -> str:
        schema = self._situation.schema
        words = {None: _NO_VALUE, schema.true: "true", schema.false: "false"}
        return words[state] if state is None or state in words else self._situation.names.short(state)

    def _listed(self, term: int, number: int) -> list[int]:
        """One of a term's lists of states."""
        found: list[int] = self._variables.blocks[term].population.states.members.objects_of(number).tolist()
        return found

    def _meaning(self, variable: int) -> tuple[int, list[int], list[int]]:
        """A variable's term, arguments and values."""
        if variable >= self._variables.count:
            facts, schema, own = self._situation.facts, self._situation.schema, variable - self._variables.count
            start, stop = facts.variables.searchsorted((own, own + 1))
            _, term, arguments = self._statement([int(column[start]) for column in facts.triples])
            if facts.cardinalities[own] == 2:
                return term, arguments, [schema.true, schema.false]
            # Some may be stated through an inverse.
            subjects, _, objects = (column[start:stop] for column in facts.triples)
            owner = subjects[0] if ((subjects == subjects[0]) | (objects == subjects[0])).all() else objects[0]
            values = dict(zip(facts.states[start:stop], np.where(subjects == owner, objects, subjects), strict=True))
            return term, [int(owner)], [int(values[state]) for state in sorted(values)]
        population = (block := self._variables.block_of(variable)).population
        arguments = [int(column[variable - block.first]) for column in population.columns]
        term = population.resident.term
        return term, arguments, self._states(term, int(population.states.lists[variable - block.first]))

    def _statement(self, triple: Sequence[int]) -> tuple[str, int, list[int]]:
        """A triple's name; and as a call, its term and arguments."""
        (subject, predicate, object_), situation = triple, self._situation
        name = f"`{' '.join(map(situation.names.short, triple))}`"
        if predicate == situation.terms[RDF.type]:
            return name, object_, [subject]
        return name, predicate, [subject, object_]


def _closure(start: set[int], near: Callable[[int], list[int]]) -> set[int]:
    found, pending = set(start), list(start)
    while pending:
        new = set(near(pending.pop())) - found
        found |= new
        pending += new
    return found
