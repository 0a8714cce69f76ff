"""Which branch of a distribution each case takes.

A long run of branches that compare the same values with constants, as `learn` writes them, is a table. It is looked up
with one join, and not by a test of all cases for each branch.
"""

from __future__ import annotations

from collections.abc import Sequence
from itertools import groupby

import numpy as np

from ontoprob.arrays import Bools, Ints, equijoin, group, ints
from ontoprob.grounding.evaluation import Evaluator
from ontoprob.theory.expressions import Branch, Call, Condition, Constant, Expression, Variable

SHORTEST_RUN = 6
"""Fewer branches are tested as quickly."""


def branches_taken(evaluator: Evaluator, branches: Sequence[Branch], reached: Bools) -> Ints:
    """For each case, the position of the first branch whose condition holds; -1 if it is not reached."""
    taken, undecided, first = np.full(len(reached), -1), reached.copy(), 0
    for values, run in groupby((_equalities(branch.condition) for branch in branches), lambda pair: pair[0]):
        keys = [constants for _, constants in run]
        if values and len(keys) >= SHORTEST_RUN and _are_plain(evaluator, table := ints(keys)):
            cases, rows = _look_up(evaluator, values, table, undecided)
            taken[cases], undecided[cases] = first + rows, False
        else:
            for position in range(first, first + len(keys)):
                chosen = undecided & evaluator.test(branches[position].condition, undecided)
                taken[chosen], undecided[chosen] = position, False
                if not undecided.any():
                    return taken
        first += len(keys)
    return taken


def _equalities(condition: Expression) -> tuple[list[Expression], list[int]]:
    """The values and the constants of `a = :x and b = :y`. Any other condition has none."""
    values, constants = list[Expression](), []
    for part in condition.operands if isinstance(condition, Condition) and condition.operator == "and" else [condition]:
        match part:
            case Condition(operator="=", operands=(Call() | Variable() as value, Constant(term=term))):
                values.append(value)
                constants.append(term)
            case _:
                return [], []
    return values, constants


def _are_plain(evaluator: Evaluator, table: Ints) -> bool:
    """A constant with a language tag equals some strings that do not equal each other."""
    return bool((evaluator.workspace.terms.untagged(table.ravel()) == table.ravel()).all())


def _look_up(evaluator: Evaluator, values: Sequence[Expression], table: Ints, reached: Bools) -> tuple[Ints, Ints]:
    """The cases that have a row, and the first such row."""
    cases, firsts = np.flatnonzero(reached), group(list(table.T), len(table))[1]
    columns = [evaluator.workspace.terms.untagged(evaluator.term(value, reached)[cases]) for value in values]
    found, rows = equijoin(columns, list(table[firsts].T))
    return cases[found], firsts[rows]
