"""How a probability follows the numbers that are written in the distributions."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import suppress
from copy import copy
from dataclasses import dataclass, fields, replace
from itertools import compress
from typing import Any

import numpy as np

from ontoprob.analysis.explanation.question import log_odds
from ontoprob.analysis.explanation.reopened import Reopened
from ontoprob.analysis.explanation.slopes import Slopes
from ontoprob.arrays import Floats, Ints, concatenate, distinct, locate, ranges, rows_by
from ontoprob.errors import OntoprobError
from ontoprob.grounding.outcomes import Tables
from ontoprob.grounding.situation import Situation
from ontoprob.grounding.variables import Block
from ontoprob.inference.network import Kind
from ontoprob.results.explanation import Sensitivity
from ontoprob.theory.expressions import (
    Branch,
    Combination,
    Condition,
    Constant,
    Entries,
    Entry,
    Expression,
    Normal,
    Numeral,
    ProbabilityTable,
    walk,
)
from ontoprob.theory.model import Resident
from ontoprob.theory.operators import constant_value
from ontoprob.theory.table_rows import written_key

_STEP = 1e-5
"""Of a difference quotient, as a share of the number."""
_OTHERS = -2


@dataclass(frozen=True)
class Number:
    """A number as it is written in one branch, for all individuals."""

    resident: Resident
    branch: Branch
    expression: Expression
    value: float
    entry: Entry | None = None
    """If the number is the whole probability of one."""
    state: str = ""
    """In a `table`, the heading of its column."""

    def sensitivity(self, derivative: float, slope: float, situation: Situation) -> Sensitivity:
        source, outcome, offset = self.resident.source, self.branch.outcome, self.expression.offset
        written = self.expression.text if isinstance(self.expression, Numeral) else f"{self.value:.6g}"
        if self.entry is None:
            words = f"{written} in {' '.join(self.branch.outcome_text.split())}"
            if isinstance(outcome, Normal | Combination):
                roles = ("mean", "standard deviation") if isinstance(outcome, Normal) else ("strength", "leak")
                parts = outcome.parts if isinstance(outcome, Normal) else (outcome.causes.operands[1], outcome.leak)
                named = (role for role, part in zip(roles, parts, strict=True) if part is self.expression)
                words = next((f"{role} = {written}" for role in named), words)
        elif self.state:
            words = f"{self.state} = {written}"
        elif self.entry.state is None:
            words = f"others = {written}"
        else:
            words = f"{source.text[self.entry.state.offset : offset].rpartition('=')[0].strip()} = {written}"
        condition = " ".join(self.branch.condition_text.split())
        branch = f"if {condition}" if condition else "else" if self.resident.branches[1:] else ""
        place = situation.dataset.position(*source.triple, source.text.count("\n", 0, offset))
        return Sensitivity(self.resident.name, branch, words, self.value, derivative, slope, *place)


def tabled(reopened: Reopened, slopes: Slopes) -> Iterator[tuple[list[Number], Floats]]:
    """For each term: the probabilities that are written out, and the derivative of the log odds by each."""
    by_cell = slopes.by_cell()
    for term, tables in reopened.tables.items():
        block = reopened.variables.blocks[term]
        resident = block.population.resident
        has_table = not resident.is_continuous and resident.default is None  # A decision is chosen, and has no numbers.
        if has_table and (gradient := _gradient(reopened, block, slopes, by_cell)).any():
            yield _along_entries(resident, tables, gradient)


def _gradient(reopened: Reopened, block: Block, slopes: Slopes, by_cell: Floats) -> Floats:
    """The derivative by each cell of a term's shared tables."""
    resident = block.population.resident
    tables, factors, variables = reopened.tables[resident.term], *reopened.factors_of(block)
    observed, is_conditional = block.observed[variables], reopened.network.kinds[factors] == Kind.CONDITIONAL
    places = locate(slopes.factors, factors)
    kept = np.flatnonzero((places >= 0) & (is_conditional | (observed >= 0)))
    rows, cells = ranges(slopes.starts[places[kept]], slopes.starts[places[kept] + 1])
    positions, rows = cells - slopes.starts[places[kept]][rows], kept[rows]
    cases = tables.cases.starts[tables.cases.shapes[variables[rows]]]
    # A finding with no node has only its own column of the table.
    strides = np.where(is_conditional, 1, block.cardinalities[variables])[rows]
    shared = tables.starts[cases] + positions * strides + np.maximum(observed[rows], 0)
    found = by_cell[cells]
    if resident.weight != 1:
        is_weighed = (reopened.original.findings[resident.term].of(block.population.columns) >= 0)[variables[rows]]
        written, used = tables.probabilities[shared], slopes.counts[0, cells] - slopes.counts[1, cells]
        found = np.where(is_weighed, resident.weight * used / np.where(written > 0, written, np.inf), found)
    return np.bincount(shared, found, len(tables.probabilities)).astype(np.float64)


def _along_entries(resident: Resident, tables: Tables, gradient: Floats) -> tuple[list[Number], Floats]:
    """A row is its entry's share, and the rest. As the share grows, the rest shrinks in proportion."""
    numbers, cases, states, owners = list[Number](), [], [], []
    for position, own in rows_by(tables.branch_of).items():
        if position < 0:
            continue
        branch, grounded = resident.branches[position], tables._branches[position]
        if isinstance(table := branch.outcome, ProbabilityTable):
            own, rows = tables.rows_taken(table, tables.branch_of == position)
            used, width = distinct(rows), len(table.states)
            values = table.rows.probabilities[used].ravel()
            is_kept = ((values > 0) & (values < 1)) | (resident.weight >= 1)
            places = np.where(is_kept, len(numbers) + np.cumsum(is_kept) - 1, -1).reshape(-1, width)
            cases.append(own.repeat(width))
            states.append(np.tile([state.term for state in table.states], len(own)))
            owners.append(places[used.searchsorted(rows)].ravel())
            numbers += compress(_cells(resident, branch, table, used), is_kept)
        if not (isinstance(branch.outcome, Entries) and isinstance(grounded.outcome, Entries)):
            continue
        for entry, key in zip(branch.outcome.entries, (each.state for each in grounded.outcome.entries), strict=True):
            value = None if entry.probability is None else constant_value(entry.probability)
            # Under a power below 1, the derivative at 0 is infinite.
            is_listed = value is not None and (0 < value < 1 or resident.weight >= 1)
            cases.append(own)
            owners.append(np.full(len(own), len(numbers) if is_listed else -1))
            if key is None or isinstance(key, Constant):
                states.append(np.full(len(own), key.term if key else _OTHERS))
            else:
                states.append(tables.evaluator.term(key, tables.branch_of == position)[own])
            if is_listed and entry.probability is not None and value is not None:
                numbers.append(Number(resident, branch, entry.probability, value, entry))
    case, state, owner = map(concatenate, (cases, states, owners))
    cell, is_state = tables._cells(case, state), tables._is_state
    is_unlisted = is_state & (np.bincount(cell[cell >= 0], minlength=len(gradient)) == 0)
    case, state, owner, cell = (column[owner >= 0] for column in (case, state, owner, cell))
    is_others, values = state == _OTHERS, np.array([number.value for number in numbers])[owner]
    sizes = np.where(is_others, tables._sum(is_unlisted)[case], 1)
    totals = np.where(is_others, tables._sum(gradient * is_unlisted)[case], gradient[cell])
    own_slope = totals / np.maximum(sizes, 1)
    scaled = (own_slope - tables._sum(gradient * tables.probabilities)[case]) / np.where(values < 1, 1 - values, 1)
    # Beside a 1 there is nothing to scale, so the other states share equally.
    shared = own_slope - (tables._sum(gradient * is_state)[case] - totals) / (tables._sum(is_state)[case] - sizes).clip(
        1
    )
    is_there = (is_others | (cell >= 0)) & (sizes > 0) & (sizes < tables._sum(is_state)[case])
    found = np.bincount(owner, np.where(values < 1, scaled, shared) * is_there, len(numbers))
    return numbers, found.astype(np.float64)


def _cells(resident: Resident, branch: Branch, table: ProbabilityTable, rows: Ints) -> Iterator[Number]:
    """Each row is described as the branch that it stands for."""
    text, given = resident.source.text, table.spellings[len(table.states) :]
    for at, values in zip(table.rows.offsets[rows].tolist(), table.rows.probabilities[rows].tolist(), strict=True):
        tests = map(" = ".join, zip(given, written_key(text, at), strict=True))
        row = replace(branch, condition_text=" and ".join(filter(None, [branch.condition_text, *tests])))
        for state, heading, value in zip(table.states, table.spellings, values, strict=False):
            numeral = Numeral(at, value, f"{value:.12g}")
            yield Number(resident, row, numeral, value, Entry(state, numeral), heading)


def computed(resident: Resident) -> Iterator[Number]:
    """The numerals from which probabilities are worked out: in formulas, combining rules and `normal`."""
    for branch in resident.branches:
        parts: list[Expression] = [branch.outcome]
        if isinstance(branch.outcome, Entries):
            written = (entry.probability for entry in branch.outcome.entries)
            parts = [each for each in written if each is not None and constant_value(each) is None]
        for part in walk(*parts, skip=(Condition,)):
            if isinstance(part, Numeral) and part.text:
                yield Number(resident, branch, part, part.value)


def nudged(
    number: Number, situation: Situation, chances: Floats, infer: Callable[[Situation], Floats]
) -> tuple[float, float] | None:
    """The derivatives of the probability and of its log odds. None if the model allows no other value."""
    points, step = [], _STEP * max(abs(number.value), 0.01)
    for shift in (-step, step):
        resident, other = number.resident, copy(situation)
        numeral = Numeral(number.expression.offset, number.value + shift)
        branches = tuple(
            replace(each, outcome=_substituted(each.outcome, number.expression, numeral)) for each in resident.branches
        )
        other.residents = {**situation.residents, resident.term: replace(resident, branches=branches)}
        with suppress(OntoprobError):
            if _is_in_range(number, numeral.value):
                points.append((shift, infer(other)))
    if not points:
        return None
    (low, first), (high, second) = [*points, (0.0, chances)][:2]
    side = int(chances[0] > chances[1])  # the smaller has more digits
    derivative = float(second[side] - first[side]) / (high - low) * (1 - 2 * side)
    with np.errstate(invalid="ignore"):
        return derivative, float(log_odds(second) - log_odds(first)) / (high - low)


def _is_in_range(number: Number, value: float) -> bool:
    """A probability that is just outside would be rounded into its range, and not refused."""
    outcome = number.branch.outcome
    chances = (outcome.causes.operands[1], outcome.leak) if isinstance(outcome, Combination) else ()
    return 0 <= value <= 1 or not any(each is number.expression for each in chances)


def _substituted(whole: Any, old: Expression, new: Expression) -> Any:
    """By identity, since numerals of one value are equal."""
    if whole is old:
        return new
    if isinstance(whole, tuple):
        return tuple(_substituted(each, old, new) for each in whole)
    if isinstance(whole, Expression | Entry):
        return replace(
            whole, **{each.name: _substituted(getattr(whole, each.name), old, new) for each in fields(whole)}
        )
    return whole
