"""Soft evidence and negative findings, as likelihoods on nodes."""

from __future__ import annotations

import numpy as np

from ontoprob.arrays import Floats, Ints, distinct, offsets
from ontoprob.errors import EvidenceError, Fault
from ontoprob.graph.table import Table
from ontoprob.graph.terms import UNBOUND
from ontoprob.grounding.circuit import Circuit
from ontoprob.grounding.findings import evidence_fault
from ontoprob.grounding.observations import likelihoods
from ontoprob.grounding.population import Population
from ontoprob.grounding.variables import Block
from ontoprob.inference.network import Kind
from ontoprob.theory.claims import MAX_FAULTS


def tempered(likelihoods: Floats, weight: float, kind: Kind) -> Floats:
    """Raises them to the power of an `op:weight`. What is impossible stays so, even at weight 0."""
    if weight == 1:
        return likelihoods
    if kind is Kind.LOG_LIKELIHOOD:
        return np.multiply(likelihoods, weight, out=likelihoods.copy(), where=np.isfinite(likelihoods))
    return np.where(likelihoods > 0, likelihoods**weight, 0)


def count_overruled(population: Population, among: Table | None = None) -> int:
    """How many soft statements are about a variable with a finding. Raises `EvidenceError` if one has no variable.

    With `among`, only the statements about some arguments count.
    """
    situation, resident = population.situation, population.resident
    stated = situation.observations[resident.term]
    rows = np.arange(len(stated.values)) if among is None else distinct(stated.about(list(among.columns.values()))[1])
    variables = population.find([column[rows] for column in stated.arguments])
    if len(homeless := rows[variables < 0][:MAX_FAULTS]):
        message = "A statement gives it a confidence, but it is outside the population, so there is nothing to weigh."
        cure = "Add the facts that the population asks for, or remove the statement."
        places = ((resident, stated.arguments, row, stated.values[row], situation.names) for row in homeless)
        raise EvidenceError(*(evidence_fault("no-variable", message, cure, *place) for place in places))
    return int((population.findings[variables] != UNBOUND).sum())


def add_observations(circuit: Circuit, block: Block, possible: Ints) -> None:
    """`possible` counts the states of each variable, "no value" among them if it can have none."""
    population, situation = block.population, block.population.situation
    stated = situation.observations[population.resident.term]
    if not len(stated.values):
        return
    unobserved = np.flatnonzero(population.findings == UNBOUND)
    positions, rows = stated.about([column[unobserved] for column in population.columns])
    variables, values = unobserved[positions], stated.values[rows]

    def fault(code: str, message: str, cure: str, at: int) -> Fault:
        where = population.resident, population.columns, variables[at], values[at], situation.names
        return evidence_fault(code, message, cure, *where)

    states = population.states.find(variables, values, situation.terms)
    if len(strange := np.flatnonzero(states < 0)[:MAX_FAULTS]):
        complaints = ((at, *population.complaint(variables[at], values[at])) for at in strange)
        raise EvidenceError(*(fault("not-a-state", message, cure, at) for at, message, cure in complaints))
    statements = variables, states, stated.confidences[rows], stated.sources[rows]
    subjects, starts, tables = likelihoods(*statements, block.cardinalities, possible, fault)
    starts = starts + circuit.tables.add(tempered(tables, population.resident.weight, Kind.LIKELIHOOD))
    circuit.add_factors(Kind.LIKELIHOOD, [block.nodes[subjects]], starts, block.first + subjects)


def add_denials(circuit: Circuit, block: Block) -> None:
    population, situation = block.population, block.population.situation
    if not (denied := situation.findings[population.resident.term].denied):
        return
    variables, values = denied.follow(population.columns[0])
    states = population.states.find(variables, values, situation.terms)
    is_news = (states >= 0) & (population.findings[variables] == UNBOUND)
    subjects = distinct(variables[is_news])
    starts = offsets(block.cardinalities[subjects])
    tables = np.ones(starts[-1])
    tables[starts[np.searchsorted(subjects, variables[is_news])] + states[is_news]] = 0
    starts = starts[:-1] + circuit.tables.add(tables)
    circuit.add_factors(Kind.LIKELIHOOD, [block.nodes[subjects]], starts, block.first + subjects)
