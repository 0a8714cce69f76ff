"""From the assignments of one block of a script to the probability of each state."""

from __future__ import annotations

from collections.abc import Callable, Container, Mapping
from dataclasses import dataclass, field, replace
from fractions import Fraction

from ontoprob.errors import did_you_mean
from ontoprob.formats.prowl import numbers
from ontoprob.formats.prowl.mebn import ABSURD, Resident, local
from ontoprob.formats.prowl.numbers import Number
from ontoprob.formats.prowl.report import Report, UntranslatableError
from ontoprob.formats.prowl.script import Arithmetic, Block, Cardinality, Clause, Expression, parse_script

_LEAST_TOTAL = Fraction("0.99995")
"""UnBBayes takes anything from here up for a total of 1."""

Count = Callable[[], Number]


@dataclass(frozen=True)
class Scope:
    """What the blocks and clauses around a block give it. Names are in lower case."""

    parents: Count
    helpers: dict[str, Number] = field(default_factory=dict)
    counts: Mapping[str, Count] = field(default_factory=dict)

    def within(self, clause: Clause, count: Count) -> Scope:
        return replace(self, counts={**self.counts, _key(clause.varset): count})


@dataclass(frozen=True)
class Shares:
    given: dict[str, Number]
    has_rest: bool
    """Whether the states that are left out may get something."""


class Blocks:
    """`entity` gives the term for the name of an entity, and `known` has those of the model, in lower case."""

    def __init__(
        self, resident: Resident, script: Block, report: Report, entity: Callable[[str], str], known: Container[str]
    ) -> None:
        self._resident, self._entity, self._known, self._report = resident, entity, known, report
        self._states = {local(state).lower(): state for state in resident.states}
        self._read = set(_names_read(script))

    def opened(self, block: Block, scope: Scope) -> Scope:
        """With the helpers that a block defines before its chain."""
        scope = replace(scope, helpers=dict(scope.helpers))
        for name, expression in block.assignments:
            if name.lower() in self._states:
                message = f"Its script sets the state {name} before a nested `if`."
                raise UntranslatableError(message, "Set it inside each of the nested blocks.")
            scope.helpers[name.lower()] = self._number(expression, scope)
        return scope

    def shares(self, block: Block, scope: Scope) -> Shares:
        given: dict[str, Number] = {}
        scope = replace(scope, helpers=dict(scope.helpers))
        for name, expression in block.assignments:
            number, state = self._number(expression, scope), self._state(name)
            if state in given:
                self._report.doubt(f"A block sets {name} twice. The first value counts.", "Remove one.")
                continue
            if state:
                if number.value is not None and number.value < 0:
                    raise UntranslatableError(f"Its script gives {name} a probability of {number.text}.", "Correct it.")
                given[state] = number
            elif name.lower() not in self._read and (name.lower() != ABSURD or number.value != 0):
                hint = did_you_mean(name, map(local, self._resident.states))
                message = f"Its script sets {name}, which is not one of its states and is never used.{hint}"
                self._report.doubt(message, "Correct the name, or remove it.")
            scope.helpers[name.lower()] = number
        return self._scaled(given)

    def _state(self, name: str) -> str | None:
        if self._resident.range and (
            name.lower() in self._known or (name.lower() != ABSURD and name.lower() not in self._read)
        ):
            return self._entity(name)
        return self._states.get(name.lower())

    def _scaled(self, given: dict[str, Number]) -> Shares:
        total = numbers.total(list(given.values()))
        is_partial = bool(self._resident.range) or len(given) < len(self._resident.states)
        if total.value is None:
            if is_partial and total.bounds[1] <= 1 + 1e-9:
                return Shares(given, has_rest=True)
            message = "The total of a block depends on a count, and may not be 1. Above 1 it is rescaled."
            self._report.doubt(message, "Write one state as 1 minus the others, and bound the count with MIN.")
            divisor = numbers.apply("max", [total, Number.of(1 if is_partial else _LEAST_TOTAL)])
        elif total.value < _LEAST_TOTAL:
            if not is_partial:
                raise UntranslatableError(f"A block of its script adds up to {total.text}.", "Make it add up to 1.")
            if ABSURD in self._resident.states and ABSURD not in given:
                message = f"A block adds up to {total.text}, and absurd takes a share of what is left."
                self._report.doubt(message, "Write absurd = 0, or give the other states all of 1.")
            return Shares(given, has_rest=True)
        else:
            if total.value > 1 + 1e-6:
                self._report.doubt(f"A block adds up to {total.text}, and is rescaled.", "Make it add up to 1.")
            divisor = total
        if divisor.value != 1:
            given |= {state: numbers.apply("/", [each, divisor]) for state, each in given.items() if each.value != 0}
        return Shares(given, has_rest=is_partial and total.value is None)

    def _number(self, expression: Expression, scope: Scope) -> Number:
        if isinstance(expression, Fraction):
            return Number.of(expression)
        if isinstance(expression, Arithmetic):
            return numbers.apply(expression.operator, [self._number(each, scope) for each in expression.operands])
        if isinstance(expression, str):
            if expression.lower() not in scope.helpers:
                message = f"Its script uses `{expression}` as a number, and has not set it."
                raise UntranslatableError(message, "Write a number there, or set it earlier in the block.")
            return scope.helpers[expression.lower()]
        if not expression.varset:
            return scope.parents()
        if count := scope.counts.get(_key(expression.varset)):
            return count()
        message = f"CARDINALITY({'.'.join(expression.varset)}) is in no clause on those variables, so it is 0."
        self._report.doubt(message, "Spell the variables as in the `if` around it.")
        return Number.of(0)


def may_be_absurd(resident: Resident) -> bool:
    """Whether some block can give `absurd` a probability."""
    if ABSURD not in resident.states or not resident.script:
        return ABSURD in resident.states
    found, unheard = list[bool](), Report("")

    def visit(block: Block, scope: Scope) -> None:
        with unheard.at(""):
            if not block.otherwise:
                shares = blocks.shares(block, scope)
                found.append(shares.given[ABSURD].value != 0 if ABSURD in shares.given else shares.has_rest)
                return
            scope = blocks.opened(block, scope)
            for clause in block.clauses:
                visit(clause.block, scope.within(clause, _unknown(str(id(clause)))))
            visit(block.otherwise, scope)

    with unheard.at(""):
        blocks = Blocks(resident, script := parse_script(resident.script), unheard, str, ())
        visit(script, Scope(_unknown("parents")))
    return any(found)


def _unknown(name: str) -> Count:
    return lambda: Number.unknown(name)


def _key(varset: tuple[str, ...]) -> str:
    return ".".join(varset).lower()


def _names_read(block: Block) -> list[str]:
    names, pending = [], [expression for _, expression in block.assignments]
    for expression in pending:
        if isinstance(expression, str):
            names.append(expression.lower())
        elif not isinstance(expression, Fraction | Cardinality):
            pending += expression.operands
    inner = [*(clause.block for clause in block.clauses), *filter(None, [block.otherwise])]
    return names + [name for each in inner for name in _names_read(each)]
