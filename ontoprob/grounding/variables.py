"""The random variables as nodes of the network, and what calls and guards read of them."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ontoprob.arrays import Ints, concatenate, ints, matches, offsets, rows_by
from ontoprob.errors import EvidenceError, ModelError
from ontoprob.graph.graph import Relation
from ontoprob.graph.terms import UNBOUND
from ontoprob.graph.vocabulary import RDF
from ontoprob.grounding import digraphs, gates
from ontoprob.grounding.circuit import CERTAIN, Circuit, Reading
from ontoprob.grounding.events import NEVER, pack
from ontoprob.grounding.findings import evidence_fault
from ontoprob.grounding.population import Population
from ontoprob.grounding.rows import OWNER, Triples
from ontoprob.grounding.worlds import Worlds
from ontoprob.inference.network import Kind as FactorKind
from ontoprob.theory.claims import MAX_FAULTS
from ontoprob.theory.model import Kind
from ontoprob.theory.reach import own_keys

_SHOWN = 8


@dataclass(frozen=True)
class Block:
    """The variables of one term."""

    population: Population
    first: int
    """The number of its first variable among those of all terms."""
    cardinalities: Ints
    """The states, and after them "no value" where that may happen."""
    observed: Ints
    """The state that a finding fixes, or -1."""
    nodes: Ints
    values: Reading


class Variables:
    """A variable with a finding gets no node, unless `keep_findings` asks for the network as people draw it."""

    def __init__(self, worlds: Worlds, circuit: Circuit, keep_findings: bool) -> None:
        self.worlds, self.circuit, self._keep_findings = worlds, circuit, keep_findings
        self._situation = worlds.situation
        self.blocks: dict[int, Block] = {}
        self.count = 0
        for term, population in worlds.populations.items():
            self.blocks[term] = self._allocate(population)
            self.count += len(population)
        self._in_order = list(self.blocks.values())
        self._starts = offsets(ints([len(block.population) for block in self._in_order]))
        facts = self._situation.facts
        self.total = self.count + len(facts.cardinalities)
        """The facts that have a confidence and no distribution come last."""
        self.fact_nodes = circuit.add_nodes(facts.cardinalities)
        priors = circuit.tables.add(facts.priors) + offsets(facts.cardinalities)[:-1]
        circuit.add_factors(FactorKind.CONDITIONAL, [self.fact_nodes], priors, np.arange(self.count, self.total))
        with_nodes = (block.first + np.flatnonzero(block.nodes >= 0) for block in self.blocks.values())
        self.of_node = concatenate([*with_nodes, np.arange(self.count, self.total)])

    def name(self, variable: int) -> str:
        if variable >= self.count:
            return self._situation.facts.name(variable - self.count, self._situation.names)
        block = self.block_of(variable)
        return block.population.name(variable - block.first)

    def block_of(self, variable: int) -> Block:
        return self._in_order[int(self._starts[:-1].searchsorted(variable, "right")) - 1]

    def by_term(self, variables: Ints) -> dict[int, Ints]:
        """For each term, the rows that hold one of its variables."""
        places = rows_by(self._starts.searchsorted(variables, "right") - 1).items()
        blocks = self._in_order
        return {blocks[place].population.resident.term: rows for place, rows in places if 0 <= place < len(blocks)}

    def find(self, term: int, columns: Sequence[Ints]) -> Ints:
        """The number of each variable, or -1."""
        if (block := self.blocks.get(term)) is None:
            return np.full(len(columns[0]), -1)
        found = block.population.find(columns)
        return np.where(found < 0, -1, block.first + found)

    def read(self, term: int, columns: Sequence[Ints]) -> Reading:
        """The value of a term for some arguments: a variable's, else a finding's, else none."""
        found = self.find(term, columns)
        inside, outside = np.flatnonzero(found >= 0), np.flatnonzero(found < 0)
        known = self._situation.findings[term].of([column[outside] for column in columns])
        reading = Reading.full(len(found), np.nan).put(outside, Reading.of_terms(known))
        if len(inside):
            reading = reading.put(inside, self.blocks[term].values.take(found[inside] - self.blocks[term].first))
        return reading

    def owners(self, triples: Triples) -> tuple[Ints, Ints]:
        """The variable that each triple is a state of, and that state; or -1."""
        subjects, predicates, objects = triples
        owners, states = np.full(len(subjects), -1), np.full(len(subjects), -1)
        keys, places = self._keys
        candidates, positions = matches(keys, self._key(predicates, objects))
        for place, chosen in rows_by(places[positions]).items():
            block, rows = self._in_order[place], candidates[chosen]
            population, resident = block.population, block.population.resident
            found = population.find([subjects[rows], objects[rows]][: len(resident.arguments)])
            rows, found = rows[found >= 0], found[found >= 0]
            values = np.full(len(rows), self._situation.schema.true) if resident.is_boolean else objects[rows]
            own = population.states.find(found, values, self._situation.terms) * (not resident.is_continuous)
            owners[rows[own >= 0]], states[rows[own >= 0]] = block.first + found[own >= 0], own[own >= 0]
        return owners, states

    def events(self, triples: Triples, owners: Ints, states: Ints) -> Ints:
        """For uncertain triples and their `owners`: the event that the variable has that state."""
        events = np.full(len(owners), NEVER)
        for term, rows in self.by_term(owners).items():
            block = self.blocks[term]
            rows = rows[block.observed[owners[rows] - block.first] < 0]
            rows = rows[~self._situation.findings[term].denied.holds(triples[0][rows], triples[2][rows])]
            events[rows] = pack(block.nodes[owners[rows] - block.first], states[rows])
        return events

    def has_value(self, subjects: Ints, predicates: Ints) -> Reading:
        """Whether each subject has a value of a functional uncertain property, by its variable or a finding."""
        values = Reading.full(len(subjects), np.nan)
        for term, rows in rows_by(predicates).items():
            if term in self.blocks and self.blocks[term].population.resident.kind is Kind.FUNCTION:
                own = self.read(term, [subjects[rows]])
                values.nodes[rows], values.values[rows] = own.nodes, own.values
        return gates.apply(self.circuit, lambda value: ~np.isnan(value), values)

    def refuse_cycles(self, edges: Relation, size: int) -> Ints:
        """Returns a label for each vertex. Those past the variables may have cycles of their own."""
        labels = digraphs.components(edges, size, strong=True)
        everyone = np.arange(self.count)
        on_cycle = (np.bincount(labels)[labels[: self.count]] > 1) | edges.holds(everyone, everyone)
        for start in np.flatnonzero(on_cycle)[:1].tolist():
            cycle = [vertex for vertex in digraphs.shortest_cycle(edges, start, size) if vertex < self.count]
            shown = [*map(self.name, cycle[:_SHOWN]), *([f"{len(cycle) - _SHOWN:,} more"] if cycle[_SHOWN:] else [])]
            message = f"There is a cycle, in which each depends on the next: {' → '.join([*shown, shown[0]])}."
            cure = (
                "Correct the data that closes the loop, or narrow the context or rule so that influence runs one way."
            )
            raise ModelError(self.block_of(start).population.resident.source.fault("cycle", message, cure))
        return labels

    @cached_property
    def _keys(self) -> tuple[Ints, Ints]:
        """The sorts of triples that variables stand for, in order, and the place of each one's block."""
        sorts = [
            (predicate, class_ or 0, place)
            for place, block in enumerate(self._in_order)
            for predicate, class_ in own_keys(block.population.resident)
        ]
        predicates, classes, places = ints(sorts).reshape(-1, 3).T
        order = np.argsort(keys := self._key(predicates, classes), kind="stable")
        return keys[order], places[order]

    def _key(self, predicates: Ints, objects: Ints) -> Ints:
        return ints(predicates << 32 | np.where(predicates == self._situation.terms[RDF.type], objects, 0))

    def _allocate(self, population: Population) -> Block:
        states, size = population.states, len(population)
        may_lack = states.sizes == 0
        for reasons in () if population.resident.is_boolean else (population.members, population.candidates):
            if reasons is not None and reasons.guards:
                may_lack |= np.bincount(reasons.table[OWNER][self.worlds.is_certain(reasons)], minlength=size) == 0
        cardinalities, observed = states.sizes + may_lack, self._observed(population)
        resident = population.resident
        is_plain = not resident.is_continuous and resident.weight == 1 and resident.default is None
        has_node = (observed < 0) | (self._keep_findings and is_plain)
        nodes = np.full(size, CERTAIN)
        nodes[has_node] = self.circuit.add_nodes(cardinalities[has_node])
        # Each list of states is followed by "no value".
        domains = np.insert(states.members.objects.astype(np.float64), states.starts[1:], np.nan)
        starts = states.starts[states.lists] + states.lists
        values = np.where(has_node, self.circuit.domains.add(domains) + starts, domains[starts + observed])
        if population.resident.is_continuous:
            values = np.where(has_node, values, population.findings)
        return Block(population, self.count, cardinalities, observed, nodes, Reading(nodes, values))

    def _observed(self, population: Population) -> Ints:
        findings, names = population.findings, self._situation.names
        observed = population.states.find(np.arange(len(population)), findings, self._situation.terms)
        if population.resident.is_continuous:
            observed = np.where(np.isfinite(self._situation.terms.numbers(findings)), 0, -1)
        faults = []
        for row in np.flatnonzero((findings != UNBOUND) & (observed < 0))[:MAX_FAULTS]:
            message, cure = population.complaint(row, findings[row])
            where = population.resident, population.columns, row, findings[row], names
            faults.append(evidence_fault("not-a-state", message, cure, *where))
        if faults:
            raise EvidenceError(*faults)
        return observed
