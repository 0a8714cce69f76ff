"""Builds the diagrams of some signals, and reads off what a network needs of them.

A job has *joint* signals, whose combinations of values are its *outcomes*, and *lone* ones. If its leaves have known,
independent chances, the answer is the probability of each outcome, and of each lone signal with each. Otherwise it is
a *chain*: an automaton that reads the leaves in turn and ends in the outcome.

The exclusive leaves of a variable are adjacent levels. Each is asked only if none before it holds.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from ontoprob.arrays import Bools, Floats, Ints
from ontoprob.inference.compiling import Kernel, helper
from ontoprob.inference.diagrams.netlist import FALSE, TRUE, Netlist
from ontoprob.inference.diagrams.nodes import (
    CONSTANTS,
    HIGH,
    LEVEL,
    LOW,
    PAIR,
    TERMINAL,
    Diagrams,
    branch,
    combine,
    new_diagrams,
    restart,
)
from ontoprob.inference.diagrams.store import COUNT, IS_FULL, Shorts, intern
from ontoprob.inference.memory import default_budget

MAX_NODES = 1 << 24
"""Of one job. A node takes 44 bytes."""
MAX_CELLS = 1 << 24
"""Of the answers that have more than one outcome."""
_FEW_NODES = 1 << 12
_BYTES_PER_NODE, _BYTES_PER_CELL = 128, 32
"""Of the memory allowed. Nodes with their cache take up to half of it, and cells with their copy the other half."""
_TINY = 1e-250
_JOB, _LEVELS, _CELLS, _STEPS, _CEILING = range(5)


class Jobs(NamedTuple):
    starts: Ints
    """[3 × job + 1] Into `signals`, for each job: hints, whose leaves get the first levels; joint ones; lone ones."""
    signals: Ints
    is_chain: Bools
    budgets: Ints
    """The most nodes that each is worth."""


class Solved(NamedTuple):
    outcomes: Ints
    """[job] How many it has; 0 if it was given up."""
    priors: Ints
    """[job] Where in `cells` the probabilities of its outcomes begin."""
    places: Ints
    """[as `Jobs.signals`] Where a joint signal's value in each outcome begins, or a lone one's chances of 0 and 1."""
    steps: Ints
    """[step] Of the chains: the job, the leaf, how many states follow, and where the pairs of next states begin."""
    cells: Floats


class _Signals(NamedTuple):
    operators: Ints
    lefts: Ints
    rights: Ints
    leaders: Ints
    chances: Floats
    rests: Floats
    marks: Ints
    """[signal] One more than the job for which it has a node, in `nodes`."""
    nodes: Ints
    pending: Ints
    leaf_of: Ints
    """[level]"""
    weights: Floats
    """[level] The chances of false and true."""


class _Walk(NamedTuple):
    """Scratch for each node. Outside a walk, `numbers` are 0."""

    order: Shorts
    others: Shorts
    numbers: Shorts
    masses: Floats


def solve(netlist: Netlist, chances: Floats, rests: Floats, jobs: Jobs, memory: int | None = None) -> Solved:
    """For each leaf, `chances` has its probability, and `rests` that of none of its variable's leaves."""
    count, size, levels = len(jobs.budgets), len(netlist), netlist.first_gate
    outcomes, priors, places = np.zeros(count, np.int64), np.zeros(count, np.int64), np.zeros_like(jobs.signals)
    memory = default_budget() if memory is None else memory
    most = min(MAX_NODES, max(_FEW_NODES, memory // _BYTES_PER_NODE))
    cells = np.empty(min(MAX_CELLS, max(_FEW_NODES, memory // _BYTES_PER_CELL)) + count + 2 * len(places))
    solved = Solved(outcomes, priors, places, np.empty((levels, 4), np.int64), cells)
    progress, capacity = np.array([0, 0, 0, 0, most]), _FEW_NODES
    gates = netlist.operators, netlist.lefts, netlist.rights, netlist.leaders, chances, rests
    guesses = np.add.reduceat(np.exp2(np.minimum(netlist.sizes[jobs.signals], 24)), jobs.starts[:-1:3])
    guesses[jobs.starts[2::3] > jobs.starts[1::3]] *= 16  # joint signals multiply their nodes
    while progress[_JOB] < count:
        marks, nodes, pending = np.zeros((3, size), np.int64)
        signals = _Signals(*gates, marks, nodes, pending, np.zeros(levels, np.int64), np.zeros((levels, 2)))
        order, others, numbers = np.zeros((3, capacity), np.int32)
        walk, diagrams = _Walk(order, others, numbers, np.zeros(capacity)), new_diagrams(capacity, levels)
        _run.sized(4e-5 * np.minimum(guesses, capacity).sum())(jobs, signals, diagrams, walk, solved, progress)
        capacity = min(8 * capacity, most)
    return solved._replace(steps=solved.steps[: progress[_STEPS]], cells=cells[: progress[_CELLS]])


@Kernel
def _run(jobs: Jobs, signals: _Signals, diagrams: Diagrams, walk: _Walk, solved: Solved, progress: Ints) -> None:
    """Stops at a job that needs a larger store."""
    for job in range(progress[_JOB], len(jobs.budgets)):
        budget, cells, steps = min(jobs.budgets[job], progress[_CEILING]), progress[_CELLS], progress[_STEPS]
        restart(diagrams, min(budget, len(walk.order)))
        progress[_LEVELS] = 0
        outcomes = _answer(jobs, job, signals, diagrams, walk, solved, progress)
        if diagrams.nodes.state[IS_FULL] or not outcomes:
            progress[_CELLS], progress[_STEPS], outcomes = cells, steps, 0
            if diagrams.nodes.state[IS_FULL] and budget > len(walk.order):
                return
            # So that a thousand hopeless jobs take little longer than two.
            progress[_CEILING] = max(progress[_CEILING] - budget // 2, min(_FEW_NODES, progress[_CEILING]))
        solved.outcomes[job], progress[_JOB] = outcomes, job + 1


@helper
def _answer(
    jobs: Jobs, job: int, signals: _Signals, diagrams: Diagrams, walk: _Walk, solved: Solved, progress: Ints
) -> int:
    rows, cells, joint = diagrams.nodes.rows, solved.cells, FALSE
    first_joint, first_lone, stop = jobs.starts[3 * job + 1], jobs.starts[3 * job + 2], jobs.starts[3 * job + 3]
    for place in range(jobs.starts[3 * job], stop):
        node = _build(signals, diagrams, progress, jobs.signals[place], job + 1)
        if first_joint <= place < first_lone:
            joint = combine(diagrams, PAIR, joint, node)
        if diagrams.nodes.state[IS_FULL]:
            return 0
    if jobs.is_chain[job]:
        count = _chain(rows, joint, job, signals.leaf_of, walk, solved, progress)
    else:
        count = _spread(rows, joint, signals.weights, walk)
    start = progress[_CELLS]
    progress[_CELLS] += count * (1 + first_lone - first_joint + 2 * (stop - first_lone))
    if not count or progress[_CELLS] > len(cells):
        return 0
    solved.priors[job], cell = start, start + count
    for place in range(first_joint, stop):
        solved.places[place] = cell
        cell += count if place < first_lone else 2 * count
    for outcome in range(count):
        terminal = walk.others[outcome] = walk.order[outcome]
        cells[start + outcome] = walk.masses[terminal]
        for place in range(first_lone - 1, first_joint - 1, -1):
            cells[solved.places[place] + outcome], terminal = rows[terminal, HIGH], rows[terminal, LOW]
    if first_joint == first_lone:
        _weigh(rows, diagrams.nodes.state[COUNT], signals.weights, walk.masses)
    for place in range(first_lone, stop):
        node, cell = signals.nodes[jobs.signals[place]], solved.places[place]
        if first_joint == first_lone:
            cells[cell], cells[cell + 1] = max(1 - walk.masses[node], 0.0), walk.masses[node]
        elif not _split(diagrams, joint, node, count, signals.weights, walk, cells[cell : cell + 2 * count]):
            return 0
    return count


@helper
def _build(signals: _Signals, diagrams: Diagrams, progress: Ints, root: int, mark: int) -> int:
    marks, nodes = signals.marks, signals.nodes
    signals.pending[0], depth = root, 1
    while depth:
        signal = signals.pending[depth - 1]
        left, right = signals.lefts[signal], signals.rights[signal]
        if marks[signal] == mark:
            depth -= 1
        elif signal < len(signals.leaders):
            _add_variable(signals, diagrams, progress, signals.leaders[signal], mark)
        elif marks[left] != mark or marks[right] != mark:
            signals.pending[depth], depth = right if marks[left] == mark else left, depth + 1
        else:
            nodes[signal], marks[signal] = combine(diagrams, signals.operators[signal], nodes[left], nodes[right]), mark
    return int(nodes[root])


@helper
def _add_variable(signals: _Signals, diagrams: Diagrams, progress: Ints, leader: int, mark: int) -> None:
    stop, top, rest = leader + 1, progress[_LEVELS], signals.rests[leader]
    while stop < len(signals.leaders) and signals.leaders[stop] == leader:
        stop += 1
    progress[_LEVELS] += stop - leader
    for leaf in range(stop - 1, leader - 1, -1):
        level, total = top + leaf - leader, rest + signals.chances[leaf]
        signals.leaf_of[level] = leaf
        signals.weights[level, 0] = rest / total if total else 1.0
        signals.weights[level, 1] = signals.chances[leaf] / total if total else 0.0
        node, rest = intern(diagrams.nodes, level, FALSE, TRUE), total
        for above in range(level - 1, top - 1, -1):
            if not node:
                break
            node = intern(diagrams.nodes, above, node, FALSE)
        signals.nodes[leaf], signals.marks[leaf] = node, mark


@helper
def _weigh(rows: Shorts, count: int, weights: Floats, masses: Floats) -> None:
    """The probability of every node, in one pass."""
    masses[FALSE], masses[TRUE] = 0.0, 1.0
    for node in range(CONSTANTS, count):
        level = rows[node, LEVEL]
        masses[node] = weights[level, 0] * masses[rows[node, LOW]] + weights[level, 1] * masses[rows[node, HIGH]]


@helper
def _spread(rows: Shorts, root: int, weights: Floats, walk: _Walk) -> int:
    """Lists the terminals in `order`, with their probabilities in `masses`. Returns how many, or 0 on underflow."""
    order, waiting, masses, size, place = walk.order, walk.numbers, walk.masses, 1, 0
    order[0], masses[root] = root, 1.0
    while place < size:
        node, place = order[place], place + 1
        for side in range(LOW, LOW if rows[node, LEVEL] == TERMINAL else HIGH + 1):
            child = rows[node, side]
            if not waiting[child]:
                order[size], masses[child], size = child, 0.0, size + 1
            waiting[child] += 1
    reached, size, count, is_exact = size, 1, 0, True
    for place in range(reached):
        node = order[place]
        is_exact &= not 0 < masses[node] < _TINY
        if rows[node, LEVEL] == TERMINAL:
            order[count], count = node, count + 1
            continue
        for side in range(LOW, HIGH + 1):
            child = rows[node, side]
            masses[child] += masses[node] * weights[rows[node, LEVEL], side - LOW]
            waiting[child] -= 1
            if not waiting[child]:
                order[size], size = child, size + 1
    return count if is_exact else 0


@helper
def _split(diagrams: Diagrams, joint: int, lone: int, count: int, weights: Floats, walk: _Walk, table: Floats) -> bool:
    """The chances of a lone signal in each of the outcomes, which are in `others`."""
    rows, both = diagrams.nodes.rows, combine(diagrams, PAIR, joint, lone)
    found = 0 if diagrams.nodes.state[IS_FULL] else _spread(rows, both, weights, walk)
    for outcome in range(count):
        walk.numbers[walk.others[outcome]], table[2 * outcome], table[2 * outcome + 1] = outcome, 0.0, 0.0
    for terminal in walk.order[:found]:
        table[2 * walk.numbers[rows[terminal, LOW]] + rows[terminal, HIGH]] = walk.masses[terminal]
    for outcome in range(count):
        walk.numbers[walk.others[outcome]], total = 0, table[2 * outcome] + table[2 * outcome + 1]
        table[2 * outcome] = table[2 * outcome] / total if total else 1.0
        table[2 * outcome + 1] = table[2 * outcome + 1] / total if total else 0.0
    return found > 0


@helper
def _chain(rows: Shorts, root: int, job: int, leaf_of: Ints, walk: _Walk, solved: Solved, progress: Ints) -> int:
    """A state is a node. Lists the last states in `order`, and returns how many; 0 if there is no room."""
    walk.order[0], count, level = root, 1, rows[root, LEVEL]
    while level != TERMINAL:
        start, step, found, below = progress[_CELLS], progress[_STEPS], 0, TERMINAL
        if start + 2 * count > len(solved.cells):
            return 0
        for cell in range(2 * count):
            child = branch(rows, int(walk.order[cell >> 1]), level, LOW + (cell & 1))
            if not walk.numbers[child]:
                walk.others[found], walk.numbers[child], found = child, found + 1, found + 1
                below = min(below, rows[child, LEVEL])
            solved.cells[start + cell] = walk.numbers[child] - 1
        for state in range(found):
            walk.order[state], walk.numbers[walk.others[state]] = walk.others[state], 0
        solved.steps[step, 0], solved.steps[step, 1] = job, leaf_of[level]
        solved.steps[step, 2], solved.steps[step, 3] = found, start
        progress[_CELLS], progress[_STEPS], count, level = start + 2 * count, step + 1, found, below
    return count
