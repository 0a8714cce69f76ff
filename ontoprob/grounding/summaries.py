"""Puts what decision diagrams found into the network, in place of gates.

Each job has a node for its outcome. Over independent leaves that node has a prior, and stands in for them. Over others
it ends a chain of functions of the leaves. Joint signals are read off it, and lone ones are its children.
"""

from __future__ import annotations

import numpy as np

from ontoprob.arrays import Ints, offsets, run_starts, unroll
from ontoprob.grounding.circuit import CERTAIN, Circuit, Reading
from ontoprob.grounding.events import Indicators
from ontoprob.grounding.independence import Chances
from ontoprob.inference.diagrams.jobs import Jobs, Solved, solve
from ontoprob.inference.diagrams.netlist import Netlist
from ontoprob.inference.network import Kind


def summarise(
    circuit: Circuit,
    indicators: Indicators,
    netlist: Netlist,
    events: Ints,
    chances: Chances,
    jobs: Jobs,
    memory: int | None,
) -> tuple[Ints, Reading]:
    """The signals of the jobs that were not given up, and their readings. `events` has that of each leaf."""
    solved = solve(netlist, chances.own, chances.rests, jobs, memory)
    cells, outcomes = circuit.tables.add(solved.cells), np.full(len(solved.outcomes), CERTAIN)
    drawn = np.flatnonzero((solved.outcomes > 1) & ~jobs.is_chain)
    outcomes[drawn] = circuit.add_nodes(solved.outcomes[drawn])
    circuit.add_factors(Kind.CONDITIONAL, [outcomes[drawn]], cells + solved.priors[drawn])
    # Of the steps of a job, the last is assigned last.
    outcomes[solved.steps[:, 0]] = _chains(circuit, indicators.read(events[solved.steps[:, 1]]), solved)
    owners, sections = np.divmod(unroll(np.diff(jobs.starts))[0], 3)
    joint, lone = (np.flatnonzero((sections == section) & (solved.outcomes[owners] > 0)) for section in (1, 2))

    nodes, counts = outcomes[owners[joint]], solved.outcomes[owners[joint]]
    rows, states = unroll(counts)
    starts = circuit.domains.add(solved.cells[solved.places[joint][rows] + states]) + offsets(counts)[:-1]
    read = Reading(nodes, np.where(nodes == CERTAIN, solved.cells[solved.places[joint]], starts))
    children = circuit.add_nodes(np.full(len(lone), 2))
    circuit.add_factors(Kind.CONDITIONAL, [outcomes[owners[lone]], children], cells + solved.places[lone])
    bits = np.full(len(lone), float(circuit.domains.add(np.arange(2))))
    return jobs.signals[np.concatenate([joint, lone])], Reading.stack([read, Reading(children, bits)])


def _chains(circuit: Circuit, leaves: Reading, solved: Solved) -> Ints:
    """A node for the state after each step."""
    jobs, _, widths, starts = solved.steps.T
    nodes, is_first, sizes = circuit.add_nodes(widths), run_starts(jobs), circuit.sizes(leaves)
    counts = np.where(is_first, 1, np.roll(widths, 1)) * sizes
    steps, positions = unroll(counts)
    before, states = np.divmod(positions, sizes[steps])
    table = solved.cells[starts[steps] + 2 * before + circuit.lookup(leaves.take(steps), states).astype(np.int64)]
    scopes = [np.where(is_first, CERTAIN, np.roll(nodes, 1)), leaves.nodes, nodes]
    circuit.add_factors(Kind.FUNCTION, scopes, circuit.tables.add(table) + offsets(counts)[:-1])
    return nodes
