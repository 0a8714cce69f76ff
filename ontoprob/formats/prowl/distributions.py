"""From the script of a resident to its `op:distribution` and `op:context`.

Nested chains become one flat chain. What cannot be translated becomes an `error`, so that, as in UnBBayes, only the
queries that come to it fail.
"""

from __future__ import annotations

from collections.abc import Iterator
from functools import cache, partial

from ontoprob.formats.prowl.blocks import Blocks, Scope
from ontoprob.formats.prowl.clauses import Clauses, Test, Text, joined, negation
from ontoprob.formats.prowl.contexts import Context
from ontoprob.formats.prowl.mebn import ABSURD, Resident
from ontoprob.formats.prowl.numbers import Number
from ontoprob.formats.prowl.report import Report, UntranslatableError
from ontoprob.formats.prowl.script import Block, parse_script, uses
from ontoprob.formats.prowl.vocabulary import Vocabulary
from ontoprob.graph import spelling

_WIDTH = 110

_Branch = tuple[Test, str]


def translate(resident: Resident, vocabulary: Vocabulary, report: Report) -> tuple[str, str]:
    """The distribution, and the context, which may be empty."""
    try:
        if resident.flaw:
            raise resident.flaw
        if resident.script:
            return _Translation(resident, vocabulary, report).texts()
    except UntranslatableError as error:
        return _refusal(error, report), ""
    if resident.parents or ABSURD in resident.states:
        beside = "whatever its parents are" if resident.parents else "absurd among them"
        report.doubt(f"It has no script, so its states are equally likely, {beside}.", "Give it a script.")
    return "uniform", ""


def _refusal(error: UntranslatableError, report: Report) -> str:
    report.defer(error)
    return f"error({spelling.literal(error.message)})"


class _Translation:
    def __init__(self, resident: Resident, vocabulary: Vocabulary, report: Report) -> None:
        self._resident, self._vocabulary, self._report = resident, vocabulary, report
        self._script = parse_script(resident.script)
        self._blocks = Blocks(resident, self._script, report, vocabulary.entity, vocabulary.entities)

    def texts(self) -> tuple[str, str]:
        resident, script, vocabulary, report = self._resident, self._script, self._vocabulary, self._report
        context = Context(resident, vocabulary, report, applies=bool(resident.parents))
        clauses = Clauses(resident, context, vocabulary, report)
        tests_variables = any(map(clauses.tests_variables, script.all_clauses()))
        branches = list(self._branches(script, Scope(clauses.parent_count), clauses, True))
        if not (resident.parents or tests_variables):
            branches = list(self._default())
        lonely: Test = negation(clauses.holds()) if context.may_fail else False
        if tests_variables and context.may_fail:
            branches = [*self._without_parents(lonely), *branches]
        elif not tests_variables:
            [(_, default)] = self._default()
            if all(test.needs_rows if isinstance(test, Text) else not test or own == default for test, own in branches):
                lonely = False
            if any(uses(clause.condition, "not") for clause in script.all_clauses()):
                lonely = joined("or", [lonely, negation(clauses.has_parents())])
            branches = [(lonely, default), *branches]
        text = _written(branches)
        return text, context.text() if "?" in text else ""

    def _default(self) -> Iterator[_Branch]:
        """The last `else` of the last `else`, which applies to a node with no parents."""
        return self._branches(self._script, Scope(partial(Number.of, 0)), None, True)

    def _without_parents(self, condition: Test) -> Iterator[_Branch]:
        """A script that tests ordinary variables is evaluated even then."""
        context = Context(self._resident, self._vocabulary, self._report, applies=False)
        clauses = Clauses(self._resident, context, self._vocabulary, self._report)
        branches = list(self._branches(self._script, Scope(clauses.parent_count), clauses, condition))
        if context.text():
            message = "Where the contexts of its MFrag fail, its script tests a variable that is not its argument."
            branches = [(condition, _refusal(UntranslatableError(message, "Test a parent instead."), self._report))]
        yield from branches

    def _branches(self, block: Block, scope: Scope, clauses: Clauses | None, around: Test) -> Iterator[_Branch]:
        """The last one has the condition `around`, so those that follow need not deny it."""
        try:
            if not block.otherwise:
                yield around, self._outcome(block, scope)
                return
            scope = self._blocks.opened(block, scope)
            for clause in block.clauses if clauses else ():
                assert clauses
                inside = scope.within(clause, cache(partial(clauses.count, clause)))
                yield from self._branches(clause.block, inside, clauses, joined("and", [around, clauses.test(clause)]))
            yield from self._branches(block.otherwise, scope, clauses, around)
        except UntranslatableError as error:
            yield around, _refusal(error, self._report)

    def _outcome(self, block: Block, scope: Scope) -> str:
        shares, vocabulary = self._blocks.shares(block, scope), self._vocabulary
        states = vocabulary.signatures[self._resident.name].state_set
        entries = [
            f"{vocabulary.short(term)} = {number.text}"
            for state, number in shares.given.items()
            if (term := vocabulary.state(self._resident, state)) in states or self._resident.range
        ]
        entries += ["others = rest"] * shares.has_rest
        separator = ", " if sum(map(len, entries)) < _WIDTH - 2 * len(entries) else ",\n      "
        return f"{{ {separator.join(entries)} }}"


def _written(branches: list[_Branch]) -> str:
    lines, seen = list[str](), set[Test]([False])
    for test, outcome in branches:
        if test is True:
            return "\nelse ".join([*lines, outcome])
        if test not in seen and isinstance(test, Text):
            gap = " " if len(test.text) + len(outcome) < _WIDTH else "\n    "
            lines.append(f"if {test.text}{gap}{outcome}")
            seen.add(test)
    raise AssertionError("every chain ends in `else`")
