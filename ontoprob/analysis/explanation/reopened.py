"""A network in which each piece of evidence is one factor, so that leaving it out is dropping that factor.

Inference writes a finding into the tables of its children. Here it keeps a node, and a factor pins that to its value.
"""

from __future__ import annotations

from collections.abc import Collection, Sequence
from copy import copy
from dataclasses import dataclass, replace
from enum import IntEnum
from functools import cached_property

import numpy as np

from ontoprob.arrays import NO_INTS, Bools, Ints, concatenate, group, ints, offsets, unroll
from ontoprob.graph.graph import Relation
from ontoprob.graph.join import Atom
from ontoprob.graph.terms import UNBOUND
from ontoprob.graph.vocabulary import RDF
from ontoprob.grounding import evidence
from ontoprob.grounding.grounder import Grounder
from ontoprob.grounding.neighbourhood import select
from ontoprob.grounding.outcomes import Tables
from ontoprob.grounding.population import Population
from ontoprob.grounding.reports import TripleReport
from ontoprob.grounding.situation import Situation
from ontoprob.grounding.tuples import TupleIndex
from ontoprob.grounding.variables import Block
from ontoprob.grounding.worlds import Worlds, all_worlds, chosen_worlds
from ontoprob.inference.network import Kind, Network
from ontoprob.theory.model import Resident
from ontoprob.theory.reach import Keys, own_keys, read_atoms


class Sort(IntEnum):
    FINDING = 0
    DENIAL = 1
    """The negative findings about one variable of many states."""
    OBSERVATION = 2
    """What one source says of one variable, with confidences."""
    FACT = 3
    """The same, for a term that has no distribution."""


@dataclass(frozen=True)
class Piece:
    """One piece of evidence. A fact has no resident, and its one argument is its number among the facts' variables."""

    sort: Sort
    resident: Resident | None
    arguments: tuple[int, ...]
    source: int = -1
    value: int | None = None
    """Only where a variable has rival findings."""


@dataclass(frozen=True)
class Pieces:
    """Pieces of evidence, as columns."""

    factors: Ints
    variables: Ints
    sorts: Ints
    sources: Ints


def read_as_triples(situation: Situation, asked: Sequence[Atom]) -> set[int]:
    """The terms whose findings a pattern or rule may meet. A factor cannot take back what follows from those."""
    reach, residents = situation.reach, situation.residents
    reads_findings = any(each.pattern.settled for resident in residents.values() for each in resident.constraints)
    if situation.is_self_contained and not (asked or reads_findings):
        return set()
    # What an op:finding reads is a piece of evidence of its own, and stays when the finding that it read goes.
    readers = (replace(each, finding=None) for each in residents.values())
    atoms = [*asked, *(atom for each in readers for atom in read_atoms(each, residents, situation.schema))]
    atoms += (atom for rule in (*reach.rules(asked), *reach.constraints) for atom in (*rule.body, *rule.head))
    read = Keys(situation.terms[RDF.type])
    read.add(read.of(atom) for atom in atoms if atom in reach.uncertain)
    return {
        term
        for term, resident in residents.items()
        if any(
            p is not None and ("x", p, "y" if class_ is None else class_) in read for p, class_ in own_keys(resident)
        )
    }


class _Unobserved(Population):
    @cached_property
    def findings(self) -> Ints:
        return np.full(len(self), UNBOUND)


def _unobserved(population: Population, situation: Situation) -> Population:
    own = population.arguments, population.index, population.members, population.states, population.candidates
    return _Unobserved(situation, population.resident, *own)


class Reopened(Grounder):
    """Gives nodes to the findings of the `opened` terms, and to those that `original` has and `situation` lacks."""

    def __init__(
        self,
        situation: Situation,
        original: Situation,
        terms: Sequence[int],
        about: Ints | None,
        asked: Sequence[Atom],
        opened: Collection[int],
        memory: int | None,
    ) -> None:
        worlds = _worlds(situation, terms, about, asked, opened)
        populations = {
            term: _unobserved(each, situation) if term in opened else each for term, each in worlds.populations.items()
        }
        worlds = replace(worlds, populations=populations)
        self.original, self.opened, self.tables = original, opened, dict[int, Tables]()
        self.triples = TripleReport.of(worlds, asked, about)
        super().__init__(worlds, [self.triples.question(is_marginal=not situation.residents)], memory=memory)
        self.ground()
        self.pinned = np.full(len(self.circuit.cardinalities), -1)
        """[node] The state of its finding, or -1."""
        blocks = [block for block in self.variables.blocks.values() if len(block.population)]
        pins = [self._add_evidence(block) for block in blocks]
        self.network: Network = self.circuit.network()
        self._factors = self.variables.by_term(self.circuit.owners)
        parts = [*map(self._pieces, blocks, pins)]
        self.pieces = Pieces(*(concatenate([part[place] for part in parts]) for place in range(4)))

    def piece(self, row: int) -> Piece:
        block = self.variables.block_of(variable := int(self.pieces.variables[row]))
        arguments = tuple(int(column[variable - block.first]) for column in block.population.columns)
        resident = self.original.residents[block.population.resident.term]
        return Piece(Sort(self.pieces.sorts[row]), resident, arguments, int(self.pieces.sources[row]))

    def is_of(self, terms: Collection[int]) -> Bools:
        """For each piece, whether it is about one of some terms."""
        blocks = self.variables.blocks
        sizes = ints([len(block.population) for block in blocks.values()])
        return np.repeat(np.isin(list(blocks), list(terms)), sizes)[self.pieces.variables]

    def factors_of(self, block: Block) -> tuple[Ints, Ints]:
        """Those about its variables, in the order of their making; and the position of each one's variable."""
        factors = self._factors.get(block.population.resident.term, NO_INTS)
        return factors, self.circuit.owners[factors] - block.first

    def _add_distributions(self, block: Block, tables: Tables) -> None:
        self.tables[block.population.resident.term] = tables
        super()._add_distributions(block, tables)

    def _add_evidence(self, block: Block) -> int:
        """What only the original has. Returns the first factor that pins a finding."""
        population, term = block.population, block.population.resident.term
        if len(self.original.findings[term].denied) and not len(population.situation.findings[term].denied):
            evidence.add_denials(self.circuit, replace(block, population=_unobserved(population, self.original)))
        before = len(self.circuit.owners)
        self._pin(block)
        return before

    def _pieces(self, block: Block, first_pin: int) -> tuple[Ints, Ints, Ints, Ints]:
        population, term = block.population, block.population.resident.term
        factors, variables = self.factors_of(block)
        is_evidence = self.network.kinds[factors] >= Kind.LIKELIHOOD
        factors, variables = factors[is_evidence], variables[is_evidence]
        sorts = np.where((block.observed[variables] >= 0) | (factors >= first_pin), Sort.FINDING, Sort.DENIAL)
        # Observations come before denials, in the order of their variables and sources.
        stated, unobserved = population.situation.observations[term], np.flatnonzero(block.observed < 0)
        positions, rows = stated.about([column[unobserved] for column in population.columns])
        firsts = group([positions, stated.sources[rows]], len(rows))[1]
        soft, sources = np.flatnonzero(sorts == Sort.DENIAL)[: len(firsts)], np.full(len(factors), -1)
        sorts[soft], sources[soft] = Sort.OBSERVATION, stated.sources[rows[firsts]]
        return factors, block.first + variables, sorts, sources

    def _pin(self, block: Block) -> None:
        population, resident = block.population, block.population.resident
        known = self.original.findings[resident.term].of(population.columns)
        rows = np.flatnonzero((known != UNBOUND) & (block.observed < 0))
        states = population.states.find(rows, known[rows], self.original.terms)
        rows, states = rows[states >= 0], states[states >= 0]
        if not len(rows):
            return
        sizes, nodes, owners = block.cardinalities[rows], block.nodes[rows], block.first + rows
        self.pinned[nodes] = states
        if resident.weight == 1:
            pins, positions = unroll(sizes)
            starts = self.circuit.tables.add(positions == states[pins]) + offsets(sizes)[:-1]
            self.circuit.add_factors(Kind.LIKELIHOOD, [nodes], starts, owners)
            return
        # The node has its likelihood once already, so the pin holds the rest of the op:weight.
        tables = self.tables[resident.term]
        shapes = tables.cases.shapes[rows]
        kinds, firsts = group([shapes, states], len(rows))
        lengths = tables.cases.counts[shapes[firsts]] * sizes[firsts]
        pins, positions = unroll(lengths)
        cells = tables.probabilities[tables.starts[tables.cases.starts[shapes[firsts]]][pins] + positions]
        is_kept = (positions % sizes[firsts][pins] == states[firsts][pins]) & (cells > 0)
        logs = np.where(is_kept, (resident.weight - 1) * np.log(np.where(is_kept, cells, 1)), -np.inf)
        starts = self.circuit.tables.add(logs) + offsets(lengths)[kinds]
        tables.cases.add_factors(Kind.LOG_LIKELIHOOD, rows, starts, nodes, owners)


def _worlds(
    situation: Situation, terms: Sequence[int], about: Ints | None, asked: Sequence[Atom], opened: Collection[int]
) -> Worlds:
    if asked or not situation.is_self_contained:
        return all_worlds(situation, asked, about)
    # The search stops at a finding. It takes a negative one for evidence too, and goes on.
    porous = copy(situation)
    porous.findings = dict(situation.findings)
    for each in opened:
        found = situation.findings[each]
        nothing = [NO_INTS] * len(found.arguments)
        denied = found.denied | Relation.of(found.arguments[0], found.values)
        porous.findings[each] = replace(
            found, arguments=nothing, values=NO_INTS, index=TupleIndex(nothing), denied=denied
        )
    return chosen_worlds(situation, select(porous, terms, about))
