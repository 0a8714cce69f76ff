"""Random Boolean equations, by each route into the network, against the least solution in every world."""

import random
from itertools import product

import numpy as np
import pytest

from ontoprob.arrays import ints
from ontoprob.errors import LimitError
from ontoprob.graph.graph import Relation
from ontoprob.grounding import wide
from ontoprob.grounding.cases import Cases
from ontoprob.grounding.circuit import Circuit
from ontoprob.grounding.events import ALWAYS, NEVER, Indicators, pack
from ontoprob.grounding.formulas import compile_formulas
from ontoprob.grounding.independence import awaits_distributions
from ontoprob.grounding.program import Program
from ontoprob.inference import compiling
from ontoprob.inference.diagrams import jobs, unwinding
from ontoprob.inference.exact import marginals
from ontoprob.inference.network import Kind


def program_of(events, clauses):
    pairs = ints([(clause, part) for clause, (_, parts) in enumerate(clauses) for part in parts]).reshape(-1, 2)
    return Program(ints(events), np.full(len(events), -1), ints([head for head, _ in clauses]), Relation.of(*pairs.T))


def add_priors(circuit, nodes, priors):
    for node in nodes:
        circuit.add_factors(Kind.CONDITIONAL, [ints([node])], ints([circuit.tables.add(priors[node])]))


def expectations(circuit, reading):
    found, rows = reading.values.copy(), np.flatnonzero(reading.nodes >= 0)
    posterior = marginals(circuit.network(), reading.nodes[rows])
    for row, start, stop in zip(rows, posterior.starts, posterior.starts[1:], strict=False):
        found[row] = posterior.probabilities[start:stop] @ circuit.domains.array[int(found[row]) :][: stop - start]
    return found


def check(seed):
    rng = random.Random(seed)
    priors = [
        np.array([rng.choice([0, 1, 2, 5]) + (n == 0) for n in range(size)], float)
        for size in rng.choices([2, 2, 2, 3], k=6)
    ]
    priors = [prior / prior.sum() for prior in (*priors, np.arange(1.0, rng.choice([3, 12])))]
    states = [(node, state) for node, prior in enumerate(priors) for state in range(len(prior))]
    leaves, inner = rng.sample(states, 10), range(10, 18)
    events = [pack(*leaf) for leaf in leaves] + rng.choices([NEVER, ALWAYS, pack(*leaves[0])], [20, 1, 4], k=len(inner))
    most = rng.choice([1, 1, 2])
    clauses = [
        (
            rng.choice(inner),
            rng.sample(range(10), rng.choice([0, 1, 1, 1, 2])) + rng.sample(inner, rng.choice([0, 1, 1, most])),
        )
        for _ in range(rng.randint(8, 24))
    ]
    clauses = [(head, parts or [0]) for head, parts in clauses]
    wanted, alone = rng.sample(range(8, 18), rng.choice([0, 0, 1, 3])), rng.sample(range(18), 10)
    late = rng.sample(range(len(priors)), rng.choice([0, 0, 2]))

    circuit = Circuit()
    circuit.add_nodes(ints([len(prior) for prior in priors]))
    add_priors(circuit, set(range(len(priors))) - set(late), priors)
    program, indicators, alone = program_of(events, clauses), Indicators(circuit), ints(alone)
    waits = awaits_distributions(circuit, program)[alone] & (rng.random() < 0.7)
    values = compile_formulas(circuit, indicators, program, ints(wanted), alone[~waits])
    add_priors(circuit, late, priors)
    for node in late[:1]:
        sight = np.arange(1.0, 1 + len(priors[node]))
        circuit.add_factors(Kind.LIKELIHOOD, [ints([node])], ints([circuit.tables.add(sight)]))
        priors[node] = priors[node] * sight
    cases = Cases(circuit, [values.take(ints(wanted))], len(wanted))
    tables = circuit.tables.add(1 + 4 * cases.values(0)) + cases.starts[cases.shapes]
    cases.add_factors(Kind.LIKELIHOOD, np.arange(len(wanted)), tables)

    last = compile_formulas(circuit, indicators, program, ints([]), alone[waits])
    values = values.put(alone[waits], last.take(alone[waits]))

    worlds = ints(list(product(*(range(len(prior)) for prior in priors)))).T
    holding = pack(np.arange(len(priors))[:, None], worlds)
    truth = np.array([(holding == event).any(axis=0) | (event == ALWAYS) for event in events])
    for _, (head, parts) in product(inner, clauses):
        truth[head] |= truth[parts].all(axis=0)
    weights = np.prod(
        [*(prior[own] for prior, own in zip(priors, worlds, strict=True)), *(1 + 4 * truth[wanted])], axis=0
    )
    asked = ints([*wanted, *alone])
    assert expectations(circuit, values.take(asked)) == pytest.approx(truth[asked] @ weights / weights.sum(), abs=1e-12)


@pytest.fixture
def diagrams(monkeypatch):
    monkeypatch.setattr(wide, "NARROW", 0)
    monkeypatch.setattr(wide, "CELLS_PER_NODE", 1e-9)


@pytest.mark.parametrize("seed", range(20))
def test_gates(monkeypatch, seed):
    monkeypatch.setattr(wide, "NARROW", np.inf)
    check(seed)


@pytest.mark.parametrize("seed", range(60))
def test_diagrams(diagrams, seed):
    check(seed)


@pytest.mark.parametrize("seed", range(20))
@pytest.mark.parametrize("limits", [{"MAX_NODES": 80, "_FEW_NODES": 8}, {"MAX_CELLS": 0}, {"_TINY": 0.01}], ids=str)
def test_what_diagrams_give_up_is_left_to_gates(diagrams, monkeypatch, seed, limits):
    for name, limit in limits.items():
        monkeypatch.setattr(jobs, name, limit)
    check(seed)


def test_compiled_kernels(diagrams, monkeypatch):
    monkeypatch.setattr(compiling, "PATIENCE", -1)
    for seed in range(100, 160):
        check(seed)


def reachability(size, links, memory=None):
    """Each link holds by 0.9, both ways. Formula n says that vertex n is reached from vertex 0."""
    circuit = Circuit()
    nodes = circuit.add_nodes(np.full(len(links), 2))
    circuit.add_factors(Kind.CONDITIONAL, [nodes], np.full(len(links), circuit.tables.add(np.array([0.9, 0.1]))))
    clauses = [(head, [tail, size + n]) for n, link in enumerate(links) for head, tail in (link, link[::-1])]
    program = program_of([ALWAYS, *[NEVER] * (size - 1), *pack(nodes, 0)], clauses)
    return circuit, compile_formulas(circuit, Indicators(circuit), program, ints([]), np.arange(size), memory)


def test_diagrams_stay_within_the_memory_and_leave_the_rest_to_gates(monkeypatch):
    capacities, new_diagrams = [], jobs.new_diagrams
    monkeypatch.setattr(jobs, "_FEW_NODES", 8)
    monkeypatch.setattr(
        jobs, "new_diagrams", lambda size, levels: capacities.append(size) or new_diagrams(size, levels)
    )
    links, found, peaks = [(a, b) for a in range(5) for b in range(a)], [], []
    monkeypatch.setattr("ontoprob.grounding.wide.NARROW", 0)
    monkeypatch.setattr("ontoprob.grounding.wide.CELLS_PER_NODE", 1e-3)
    for memory in (None, 4000):
        capacities.clear()
        circuit, values = reachability(5, links, memory)
        found.append(expectations(circuit, values.take(np.arange(5))))
        peaks.append(44 * max(capacities))
    assert peaks[1] < 4000 < peaks[0]
    assert found[1] == pytest.approx(found[0], rel=1e-12)


def test_a_long_ring_takes_a_few_gates_for_each_link():
    size, ahead = 2000, np.arange(2000)
    circuit, values = reachability(size, [(n, (n + 1) % size) for n in range(size)])
    assert len(circuit.cardinalities) < 10 * size
    expected = 0.9**ahead + 0.9 ** (size - ahead) - 0.9**size
    assert expectations(circuit, values.take(ahead)) == pytest.approx(expected, rel=1e-9, abs=0)


def test_too_many_loops_are_refused(monkeypatch):
    monkeypatch.setattr(unwinding, "MAX_GATES", 100)
    with pytest.raises(LimitError, match="too-recursive"):
        reachability(60, [(a, b) for a in range(60) for b in range(a)])
