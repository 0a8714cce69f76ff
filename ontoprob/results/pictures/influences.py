"""The SSBN as people think of it: what bears on a question, what depends on what, and which of that is known."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from enum import IntEnum

import numpy as np

from ontoprob.arrays import Bools, Ints, concatenate, distinct
from ontoprob.graph.graph import Relation
from ontoprob.graph.terms import UNBOUND
from ontoprob.graph.vocabulary import RDF
from ontoprob.grounding import digraphs
from ontoprob.grounding.circuit import CERTAIN
from ontoprob.grounding.dependencies import calls_made
from ontoprob.grounding.findings import key_columns
from ontoprob.grounding.rows import Triples
from ontoprob.grounding.ssbn import SSBN
from ontoprob.grounding.variables import Block
from ontoprob.inference.network import Kind
from ontoprob.theory.reach import graph_atom


class Role(IntEnum):
    OPEN = 0
    SOFT = 1
    """It has soft evidence, or a negative finding on some states."""
    FINDING = 2
    FACT = 3
    DERIVED = 4
    CONSTRAINT = 5


@dataclass(frozen=True)
class Part:
    """Consecutive vertices."""

    first: int
    roles: Ints
    terms: Ints
    arguments: Sequence[Ints]
    """`UNBOUND` where a vertex has fewer."""
    values: Ints
    """Of the findings."""


class Influences:
    """The vertices are the variables and facts under their own numbers, the triples that were asked about, the
    constraints, and the findings that are read but need no variable. The helpers come after all `count` of those.
    """

    def __init__(self, ssbn: SSBN) -> None:
        self.ssbn, self._grounder, self._variables = ssbn, ssbn.grounder, ssbn.grounder.variables
        self.situation = self._variables.worlds.situation
        self.parts: list[Part] = []
        self.count = 0
        for block in self._variables.blocks.values():
            self._add_block(block)
        self._add_facts()
        self.first_triple = self._add_triples(Role.DERIVED, ssbn.triples.triples)
        owners = self._grounder.circuit.owners
        self.constraints = distinct(owners[owners < CERTAIN])
        self.first_constraint = self._add(Role.CONSTRAINT, np.full(len(self.constraints), UNBOUND), [])
        arcs = self._grounder.parents | self._add_outer_findings()
        self.roles, self.terms, self.values = (
            concatenate([getattr(part, column) for part in self.parts]) for column in ("roles", "terms", "values")
        )
        of_node = self._variables.of_node
        helpers = self.count + np.arange(len(ssbn.network.cardinalities) - len(of_node))
        self._of_node, self.size = np.concatenate([of_node, helpers]), self.count + len(helpers)
        self.is_asked = np.zeros(self.size, np.bool_)
        self.is_asked[concatenate([block.first + variables for block, variables in ssbn.asked()])] = True
        arcs |= self._ask_triples() | self._factor_arcs()
        arcs = Relation(arcs.keys[arcs.subjects != arcs.objects])
        is_kept = self._relevant(arcs)
        self.parents = Relation(arcs.keys[is_kept[arcs.subjects] & is_kept[arcs.objects]])
        self.shown = np.flatnonzero(is_kept[: self.count])

    def arguments(self, vertex: int) -> list[int]:
        part = next(part for part in reversed(self.parts) if part.first <= vertex)
        return [term for column in part.arguments if (term := int(column[vertex - part.first])) != UNBOUND]

    def _add(self, roles: Ints | Role, terms: Ints, arguments: Sequence[Ints], values: Ints | int = UNBOUND) -> int:
        first, size = self.count, len(terms)
        self.parts.append(Part(first, np.full(size, roles), terms, arguments, np.full(size, values)))
        self.count += size
        return first

    def _add_block(self, block: Block) -> None:
        population, term = block.population, block.population.resident.term
        roles = np.full(len(population), Role.OPEN)
        roles[self.situation.observations[term].about(population.columns)[0]] = Role.SOFT
        roles[self.situation.findings[term].denied.follow(population.columns[0])[0]] = Role.SOFT
        roles[block.observed >= 0] = Role.FINDING
        self._add(roles, np.full(len(population), term), population.columns, population.findings)

    def _add_facts(self) -> None:
        """One with several values is named by the individual that they are values of."""
        facts = self.situation.facts
        rows = np.searchsorted(facts.variables, np.arange(len(facts.cardinalities)))
        subjects, predicates, objects = (column[rows] for column in facts.triples)
        has_several, is_forward = facts.cardinalities > 2, self.is_forward(predicates)
        subjects[has_several & ~is_forward], objects[has_several & is_forward] = UNBOUND, UNBOUND
        self._add_triples(Role.FACT, (subjects, predicates, objects))

    def is_forward(self, predicates: Ints) -> Bools:
        """Whether the object is the value of a functional property, rather than the subject that of its inverse."""
        return np.isin(predicates, [*filter(self.situation.schema.is_functional, distinct(predicates).tolist())])

    def _add_triples(self, role: Role, triples: Triples) -> int:
        subjects, predicates, objects = triples
        is_class = predicates == self.situation.terms[RDF.type]
        return self._add(
            role, np.where(is_class, objects, predicates), [subjects, np.where(is_class, UNBOUND, objects)]
        )

    def _add_outer_findings(self) -> Relation:
        """Returns the arcs from them."""
        situation, calls = self.situation, dict[int, Relation]()
        for term, block in self._variables.blocks.items():
            population, rows = block.population, self._grounder.contexts[term].table
            for call, owners, columns in calls_made(population.resident, population.arguments, rows):
                if graph_atom(call, situation.residents, situation.schema) is None:
                    found = situation.findings[call.term].index.find(
                        key_columns(situation.residents[call.term], columns)
                    )
                    is_outer = (found >= 0) & (self._variables.find(call.term, columns) < 0)
                    pairs = Relation.of(block.first + owners[is_outer], found[is_outer])
                    calls[call.term] = calls.get(call.term, pairs) | pairs
        arcs = []
        for term, pairs in calls.items():
            findings, read = situation.findings[term], distinct(pairs.objects)
            arguments = [column[read] for column in findings.arguments]
            first = self._add(Role.FINDING, np.full(len(read), term), arguments, findings.values[read])
            arcs.append(Relation.of(pairs.subjects, first + np.searchsorted(read, pairs.objects)).keys)
        return Relation(distinct(concatenate(arcs)))

    def _ask_triples(self) -> Relation:
        """A triple that only its own statement makes true is shown as that fact. Returns the arcs to the others."""
        reading = self._grounder.lineage.answers[0]
        vertices, sources = self.first_triple + np.arange(len(reading)), np.append(self._of_node, -1)[reading.nodes]
        is_own = self.ssbn.triples.is_fact & (sources >= self._variables.count) & (sources < self._variables.total)
        self.is_asked[np.where(is_own, sources, vertices)[~reading.equals(0)]] = True
        is_derived = ~is_own & (sources >= 0)
        return Relation.of(vertices[is_derived], sources[is_derived])

    def _factor_arcs(self) -> Relation:
        """From the nodes of each factor to what it defines, or is evidence of."""
        network, owners = self.ssbn.network, self._grounder.circuit.owners
        constraints = self.first_constraint + np.searchsorted(self.constraints, owners)
        children = np.where(owners < CERTAIN, constraints, owners)
        defining = np.flatnonzero(network.kinds <= Kind.FUNCTION)
        children[defining] = self._of_node[network.scopes[network.scope_starts[defining + 1] - 1]]
        children = np.repeat(children, np.diff(network.scope_starts))
        return Relation.of(children[children >= 0], self._of_node[network.scopes[children >= 0]])

    def _relevant(self, parents: Relation) -> Bools:
        """The ancestors of the question and of the evidence that reaches it. Nothing passes on through a finding."""
        roles = np.concatenate([self.roles, np.full(self.size - self.count, Role.OPEN)])
        is_start = self.is_asked | np.isin(roles, [Role.SOFT, Role.FINDING, Role.CONSTRAINT])
        open_ = Relation(parents.keys[roles[parents.objects] != Role.FINDING])
        is_ancestor = digraphs.reachable(open_, np.flatnonzero(is_start), self.size)
        labels = digraphs.components(Relation(open_.keys[is_ancestor[open_.subjects]]), self.size, strong=False)
        is_kept = np.isin(labels, labels[self.is_asked])
        is_kept[parents.objects[is_kept[parents.subjects]]] = True
        return is_kept
