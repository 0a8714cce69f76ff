"""Turns the branches of a distribution into a row of probabilities for each case."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from ontoprob.arrays import NO_INTS, Bools, Floats, Ints, concatenate, equijoin, ints, offsets, ranges, rows_by, unroll
from ontoprob.grounding.aggregates import probability
from ontoprob.grounding.branches import branches_taken
from ontoprob.grounding.candidates import Distribution
from ontoprob.grounding.cases import limit
from ontoprob.grounding.circuit import CERTAIN, Reading, as_terms
from ontoprob.grounding.evaluation import Evaluator, Flaw, Workspace
from ontoprob.grounding.observations import leftover
from ontoprob.grounding.variables import Block
from ontoprob.theory.checks import SUM_CURE, describe_branch
from ontoprob.theory.expressions import (
    Combination,
    Constant,
    Entries,
    Entry,
    Expression,
    Helper,
    Learn,
    Normal,
    ProbabilityTable,
    Proportional,
    Refusal,
)
from ontoprob.theory.operators import TOLERANCE, constant_value

_STATE_CURE = "Name only its states, or test for this case first."
_OTHERS = -2
"""In place of an entry's state."""
_UNIFORM = Entries(0, (Entry(None, None),))


class Opening(NamedTuple):
    """The cases that take a `learn`. Their rows hold its prior, or are uniform."""

    cases: Ints
    given: list[Ints]
    causes: Floats
    """How many a `noisy_or` has in each."""


class Placement(NamedTuple):
    """A run of the network's tables that was made from these."""

    start: int
    cells: Ints
    is_logarithmic: bool = False
    measurements: Floats | None = None
    """The findings, if the run has their densities."""


def absent_state(name: str, where: Expression) -> Flaw:
    return Flaw("not-a-state", f"{name} has a probability even in worlds where it is no candidate.", _STATE_CURE, where)


def _always(flaw: Flaw) -> Callable[[int], Flaw]:
    return lambda _: flaw


def _fixed(entry: Entry) -> tuple[int, float] | None:
    """Its state and its probability, if they are the same in every case."""
    number = np.nan if entry.probability is None else constant_value(entry.probability)
    state = _OTHERS if entry.state is None else entry.state.term if isinstance(entry.state, Constant) else None
    return None if number is None or state is None else (state, max(number, 0))


def _repeated(written: list[tuple[Ints, list[tuple[int, float]]]]) -> tuple[Ints, Ints, Floats]:
    """From the cases and the fixed entries of some branches: each case with each entry of its branch."""
    starts = offsets(ints([len(entries) for _, entries in written]))
    branches = np.arange(len(written)).repeat([len(cases) for cases, _ in written])
    rows, places = ranges(starts[branches], starts[branches + 1])
    states, numbers = np.array([entry for _, entries in written for entry in entries]).reshape(-1, 2).T
    return concatenate([cases for cases, _ in written])[rows], ints(states)[places], numbers[places]


class Tables:
    """The distributions of some of a block's variables.

    `decided` is the state that rules give each, in the worlds where they do.
    """

    def __init__(
        self, workspace: Workspace, distribution: Distribution, block: Block, variables: Ints, decided: Reading | None
    ) -> None:
        self._workspace, self._resident, self._states = workspace, block.population.resident, block.population.states
        self._variables, self._branches = variables, distribution.branches
        slots, per_state = distribution.slots, distribution.per_state
        extra = [distribution.exists, Reading.full(len(variables), np.nan) if decided is None else decided]
        self._per_state = {key: (reading, self._spread(reading, extra)) for key, reading in per_state.items()}
        kinds = np.arange(len(variables)) if per_state else self._states.lists[variables]
        apart = [kinds, block.cardinalities[variables]]
        self.evaluator = Evaluator(workspace, slots, len(variables), extra, apart)
        self.cases = self.evaluator.cases
        self._row_of = self.cases.examples[self.cases.shape_of]
        self._variable_of = variables[self._row_of]
        widths = block.cardinalities[self._variable_of]
        limit(widths.sum())
        self.starts = offsets(widths)
        """Where the row of each case begins."""
        self._case_of, self._state_of = unroll(widths)
        self.probabilities = np.zeros(len(self._case_of))
        self.small: list[tuple[Ints, Floats]] = []
        """Cells whose probability is too small for a double, and its logarithm."""
        self.state_counts = self._states.sizes[self._variable_of]
        """[case] Past these comes the cell for no value."""
        self.openings: dict[int, Opening] = {}
        """By branch."""
        self.placements: list[Placement] = []
        self._is_state = self._state_of < self._states.sizes[self._variable_of][self._case_of]
        if None in per_state:
            self._is_state &= self._of_states(None) > 0
        self._fill()

    def _fill(self) -> None:
        evaluator, branches = self.evaluator, self._branches
        is_decided = ~np.isnan(evaluator.column(1))
        has_value = (evaluator.column(0) > 0) & (self._sum(self._is_state) > 0) & ~is_decided
        self.normals = np.full((2, len(self.cases)), np.nan)
        """The mean and the standard deviation in each case that has them."""
        self.branch_of = branches_taken(evaluator, branches, has_value)
        """[case] The position of its branch, or -1."""
        entries: list[tuple[Ints, Ints, Floats]] = []
        written: list[tuple[Ints, list[tuple[int, float]]]] = []
        for position, cases in rows_by(self.branch_of).items():
            if position < 0:
                continue
            outcome = branches[position].outcome
            if isinstance(outcome, Entries) and all(fixed := [*map(_fixed, outcome.entries)]):
                written.append((cases, [*filter(None, fixed)]))
                continue
            chosen = self.branch_of == position
            if isinstance(outcome, Entries):
                entries += self._entries(outcome, chosen)
            elif isinstance(outcome, ProbabilityTable):
                entries.append(self._look_up(outcome, chosen))
            elif isinstance(outcome, Combination):
                self._combine(outcome, chosen)
            elif isinstance(outcome, Proportional):
                self._weigh(outcome, chosen)
            elif isinstance(outcome, Normal):
                self._measure(outcome, chosen)
            elif isinstance(outcome, Refusal):
                cure = "Put a distribution in place of `error`, or correct the data that leads there."
                evaluator.blame(chosen, _always(Flaw("stated-error", outcome.message, cure, outcome)))
            else:
                entries += self._open(position, outcome, chosen)
        if entries := entries + ([_repeated(written)] if written else []):
            self._share(*(np.concatenate(column) for column in zip(*entries, strict=True)))
        self.probabilities[self.starts[:-1][is_decided] + as_terms(evaluator.column(1)[is_decided])] = 1
        lacking = np.flatnonzero(~has_value & ~is_decided)
        absent = (
            self._cells(lacking, self._workspace.false) if self._resident.is_boolean else self.starts[lacking + 1] - 1
        )
        self.probabilities[absent] = 1
        # Until a flaw is known to be possible, its case must not rule out any evidence.
        self.probabilities[(evaluator.flaws > 0)[self._case_of]] = 1
        self.probabilities /= self._sum(self.probabilities)[self._case_of]

    def _open(self, position: int, outcome: Learn, chosen: Bools) -> Iterator[tuple[Ints, Ints, Floats]]:
        cases, causes = np.flatnonzero(chosen), np.empty(0)
        if outcome.causes:
            causes = self.evaluator.read(outcome.causes, chosen)[cases]
            self.small.append((NO_INTS, np.empty(0)))  # some may turn out so
        given = [self.evaluator.term(value, chosen)[cases] for value in outcome.given]
        self.openings[position] = Opening(cases, given, causes)
        if outcome.form == "normal":
            self.normals[:, cases], self.probabilities[self.starts[cases]] = [[0], [1]], 1
        else:
            yield from self._entries(outcome.prior or _UNIFORM, chosen)

    def _entries(self, outcome: Entries, chosen: Bools) -> Iterator[tuple[Ints, Ints, Floats]]:
        """Cases, states and probabilities. NaN stands for `rest`."""
        cases, written = np.flatnonzero(chosen), []
        for entry in outcome.entries:
            if fixed := _fixed(entry):
                written.append(fixed)
                continue
            states, numbers = np.full(len(cases), _OTHERS), np.full(len(cases), np.nan)
            if (value := entry.state) is not None:
                terms, cure = self.evaluator.term(value, chosen), "Test for this case first, with `bound`."
                flaw = Flaw("no-value", "The state that this names has no value.", cure, value)
                # With none to draw from, the sum tells whether that matters.
                self.evaluator.blame(chosen & (terms < 0) & (not isinstance(value, Helper)), _always(flaw))
                states = terms[cases]
            if entry.probability is not None:
                numbers = probability(self.evaluator, entry.probability, chosen)[cases]
            yield cases, states, numbers
        yield _repeated([(cases, written)])

    def rows_taken(self, table: ProbabilityTable, chosen: Bools) -> tuple[Ints, Ints]:
        """Those of the chosen cases that have a row in the table, and that row."""
        cases, keys, untagged = np.flatnonzero(chosen), list(table.rows.keys.T), self._workspace.terms.untagged
        columns = [self.evaluator.term(value, chosen)[cases] for value in table.given]
        columns = [np.where(np.isin(own, key), own, untagged(own)) for own, key in zip(columns, keys, strict=True)]
        found, rows = equijoin(columns, keys)
        return cases[found], rows

    def _look_up(self, table: ProbabilityTable, chosen: Bools) -> tuple[Ints, Ints, Floats]:
        cases, rows = self.rows_taken(table, chosen)

        def wording(case: int) -> Flaw:
            terms = (self.evaluator.term(value, ~self.evaluator.everywhere)[case] for value in table.given)
            key = ", ".join(self._workspace.names.short(term) if term >= 0 else "no value" for term in terms)
            cure = "Add the row, or test for this case first, with `if`."
            return Flaw("no-row", f"The table has no row for ({key}).", cure, table)

        self.evaluator.blame(chosen & (np.bincount(cases, minlength=len(chosen)) == 0), wording)
        numbers = table.rows.probabilities[rows]
        places, states = numbers.nonzero()
        return cases[places], ints([state.term for state in table.states])[states], numbers[places, states]

    def _share(self, cases: Ints, states: Ints, numbers: Floats) -> None:
        """Fills the rows of all `{ ... }` outcomes at once."""
        size, cell_count = len(self.cases), len(self._case_of)
        is_rest, numbers = np.isnan(numbers), np.nan_to_num(numbers)
        is_others = states == _OTHERS
        cells = self._cells(cases, states)
        is_named = (cells >= 0) & self._is_state[cells]
        self._blame_strange(cases, states, ~is_others & ~is_named & (numbers > 0))
        unlisted = self._is_state & (np.bincount(cells[is_named], minlength=cell_count) == 0)
        others = np.bincount(cases[is_others], numbers[is_others], size) / np.maximum(self._sum(unlisted), 1)
        given = np.bincount(cells[is_named], numbers[is_named], cell_count) + unlisted * others[self._case_of]
        others_rest = np.bincount(cases[is_others & is_rest], minlength=size)
        shares = np.bincount(cells[is_named & is_rest], minlength=cell_count) + unlisted * others_rest[self._case_of]
        totals, sharers = self._sum(given), self._sum(shares)
        self.probabilities += given + shares * (leftover(totals) / np.maximum(sharers, 1))[self._case_of]

        def wording(case: int) -> Flaw:
            branch = self._branches[self.branch_of[case]]
            message = f"In {describe_branch(branch)}, the probabilities sum to {totals[case]:.10g}, not 1."
            return Flaw("probability-sum", message, SUM_CURE, branch.outcome)

        is_wrong = (totals > 1 + TOLERANCE) | ((totals < 1 - TOLERANCE) & (sharers == 0))
        self.evaluator.blame(is_wrong & (np.bincount(cases, minlength=size) > 0), wording)

    def _blame_strange(self, cases: Ints, states: Ints, is_strange: Bools) -> None:
        strange = np.full(len(self.cases), -1)
        strange[cases[is_strange]] = states[is_strange]

        def wording(case: int) -> Flaw:
            variable, names = self._variable_of[case], self._workspace.names
            outcome = self._branches[self.branch_of[case]].outcome
            if self._cells(ints([case]), strange[case])[0] >= 0:
                return absent_state(names.short(strange[case]), outcome)
            return Flaw("not-a-state", self._states.complaint(variable, strange[case], names), _STATE_CURE, outcome)

        self.evaluator.blame(strange >= 0, wording)

    def _combine(self, outcome: Combination, chosen: Bools) -> None:
        cases = np.flatnonzero(chosen)
        gathered = self.evaluator.read(outcome.causes, chosen)[cases]
        true, false = (self._cells(cases, truth) for truth in (self._workspace.true, self._workspace.false))
        if outcome.causes.kind == "weighted_sum":
            self.probabilities[true], self.probabilities[false] = np.minimum(gathered, 1), leftover(gathered)
            return
        with np.errstate(divide="ignore"):
            logs = gathered + np.log1p(-probability(self.evaluator, outcome.leak, chosen)[cases])
        self.probabilities[true], self.probabilities[false] = -np.expm1(logs), np.exp(logs)
        if (is_small := np.isfinite(logs) & (logs < -700)).any():
            self.small.append((false[is_small], logs[is_small]))

    def _weigh(self, outcome: Proportional, chosen: Bools) -> None:
        self.evaluator.read(outcome, chosen)
        weights = self._of_states(outcome) * (self._is_state & chosen[self._case_of])
        flaw = Flaw("zero-weights", "No candidate has a weight.", "Test for this first, and use `uniform`.", outcome)
        self.evaluator.blame(chosen & (self._sum(weights) == 0), _always(flaw))
        self.probabilities += weights

    def _measure(self, outcome: Normal, chosen: Bools) -> None:
        means, deviations = (self.evaluator.number(part, chosen) for part in outcome.parts)
        is_valid = ~np.isnan(means) & (deviations > 0)

        def wording(case: int) -> Flaw:
            if self._resident.is_utility:
                return Flaw("no-value", "The utility has no value.", "Test for this case first, with `bound`.", outcome)
            given = ", ".join(f"{each[case]:g}".replace("nan", "no value") for each in (means, deviations))
            cure = "Give it a mean, and a standard deviation above 0."
            return Flaw("bad-normal", f"This comes to normal({given}).", cure, outcome)

        self.evaluator.blame(chosen & ~is_valid, wording)
        self.normals[:, chosen] = np.where(is_valid, (means, deviations), [[0], [1]])[:, chosen]
        self.probabilities[self.starts[:-1][chosen]] = 1

    def _spread(self, reading: Reading, extra: list[Reading]) -> Ints:
        """Makes the uncertain values of a reading per state into readings per variable. Returns the place of each."""
        owners, cells = unroll(self._states.sizes[self._variables])[0], np.flatnonzero(reading.nodes != CERTAIN)
        ranks, places = unroll(np.bincount(owners[cells]))[1], np.full(len(reading), -1)
        places[cells] = len(extra) + ranks
        limit(2.0 ** min(ranks.max(initial=0) + 1, 1000))
        for rank in range(ranks.max(initial=-1) + 1):
            chosen = cells[ranks == rank]
            extra.append(Reading.full(len(self._variables), 0).put(owners[chosen], reading.take(chosen)))
        return places

    def _of_states(self, key: Expression | None) -> Floats:
        """A reading per state, in each cell."""
        (reading, places), sizes = self._per_state[key], self._states.sizes[self._variables]
        rows = self._row_of[self._case_of]
        positions = np.where(self._state_of < sizes[rows], offsets(sizes)[rows] + self._state_of, -1)
        values, places = np.append(reading.values, 0)[positions], np.append(places, -1)[positions]
        for place in np.unique(places[places >= 0]):
            values[places == place] = self.evaluator.column(place)[self._case_of[places == place]]
        return values

    def _cells(self, cases: Ints, terms: Ints | int) -> Ints:
        """The cell of a state in the row of each case, or -1."""
        states = self._states.find(self._variable_of[cases], np.broadcast_to(terms, len(cases)), self._workspace.terms)
        return np.where(states < 0, -1, self.starts[cases] + states)

    def _sum(self, cells: Floats | Bools | Ints) -> Floats:
        return np.bincount(self._case_of, cells, len(self.cases)).astype(np.float64, copy=False)
