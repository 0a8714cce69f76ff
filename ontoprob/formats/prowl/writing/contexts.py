"""The MFrag of a helper node: which rows of a context meet a condition.

Certain triple patterns become Boolean context nodes, which hold by findings alone. A guard is tested in the script,
since UnBBayes' own uncertain references ignore the distribution of what they refer by.
"""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from operator import contains

import numpy as np

from ontoprob.formats.prowl import mebn
from ontoprob.formats.prowl.writing.catalogue import Catalogue, UnsayableError
from ontoprob.formats.prowl.writing.scripts import (
    Parent,
    Test,
    enumerated,
    joined,
    negation,
    parents_of,
    parts_of,
    translated,
)
from ontoprob.formats.prowl.writing.signatures import Signature, Signatures, guard, is_uncertain_anyway
from ontoprob.graph.join import Atom
from ontoprob.graph.patterns.algebra import Comparison, Group, Optional, Triples, names_in
from ontoprob.graph.table import Table
from ontoprob.graph.vocabulary import RDF, TRUE
from ontoprob.grounding.slots import call_columns
from ontoprob.theory.expressions import Call, Condition, Constant, Expression, Value, Variable, variables_in, walk
from ontoprob.theory.reach import graph_atom


class Scope:
    """The ordinary variables and parents of one MFrag."""

    def __init__(self, catalogue: Catalogue, signatures: Signatures, own: Signature) -> None:
        self.catalogue, self.signatures, self.own = catalogue, signatures, own
        self.situation, self.workspace = catalogue.situation, catalogue.grounder.workspace
        self.arguments = own.node.arguments
        self.types = dict(own.node.fragment.types)
        self.contexts: list[mebn.Formula] = []

    def is_uncertain(self, expression: Expression) -> bool:
        """Whether it is a call that reads a variable."""
        situation = self.situation
        return isinstance(expression, Call) and not graph_atom(expression, situation.residents, situation.schema)

    def variable(self, slot: str | int, class_: str) -> str:
        """An input node takes no constant, so that is a variable with a context of its own."""
        if isinstance(slot, str):
            self.types.setdefault(name := self.catalogue.word(slot), class_)
            return name
        name = self.catalogue.word(f"the {self.catalogue.name_of(slot)}")
        if name not in self.types:
            self.types[name], entity = class_, mebn.Constant(self.catalogue.entity(slot, self.catalogue.top))
            self.contexts.append(mebn.Operation("equalto", (mebn.Variable(name), entity)))
        return name

    def parent(self, call: Expression) -> Parent:
        if not isinstance(call, Call) or not self.is_uncertain(call):
            raise UnsayableError(
                "an aggregate or a guard that mixes uncertain terms with numbers, texts or plain calls"
            )
        called = self.signatures[call.term]
        slots = [each.term if isinstance(each, Constant) else each.name for each in call.arguments]
        return called.parent(list(map(self.variable, slots, called.types)))

    def compares_entities(self, condition: Condition) -> bool:
        """Whether it says of a ?variable that it is, or is not, some individual."""
        if condition.operator not in ("=", "!=") or not any(isinstance(each, Variable) for each in condition.operands):
            return False
        text, rows = self.situation.terms.text, self.catalogue.grounder.contexts[self.own.resident.term].table

        def is_entity(side: Expression) -> bool:
            if isinstance(side, Variable):
                return not self.situation.terms.is_literal(rows[side.name][rows[side.name] >= 0]).any()
            return text(side.term)[0] == "<" if isinstance(side, Constant) else self.is_uncertain(side)

        return all(map(is_entity, condition.operands))

    def identity(self, condition: Condition) -> Test:
        sides = sorted(condition.operands, key=lambda side: (not isinstance(side, Call), isinstance(side, Constant)))
        class_, has_value = self.catalogue.top, list[Test]()
        if isinstance(sides[0], Call):
            parent, called = self.parent(sides[0]), self.signatures[sides[0].term]
            class_ = called.node.range or self.catalogue.class_of_states(called.name, called.states)
            has_value = [negation(parent.has(mebn.ABSURD))] * called.may_lack

        def side(value: Expression) -> mebn.Formula:
            if isinstance(value, Constant):
                return mebn.Constant(self.catalogue.entity(value.term, self.catalogue.top))
            return mebn.Variable(self.variable(value.name, class_)) if isinstance(value, Variable) else parent.call

        same = self._same(*map(side, sides))
        return same if condition.operator == "=" else joined("and", [negation(same), *has_value])

    def _same(self, left: mebn.Formula, right: mebn.Formula) -> Test:
        """A script that tests a variable runs even where its contexts fail, so that is left to a node without any."""
        if not isinstance(left, mebn.Variable):
            return mebn.Operation("equalto", (left, right))
        arguments = (left, right) if isinstance(right, mebn.Variable) else (left,)
        name = self.catalogue.identity(right.term if isinstance(right, mebn.Constant) else None)
        return left == right or Parent(mebn.Call(name, arguments), {}).has(TRUE)


@dataclass
class _Pattern:
    """The part of a context that binds some ?variables, as far as it is a plain conjunction."""

    atoms: list[tuple[Atom, bool]] = field(default_factory=list)
    """Each with whether it sees findings only."""
    filters: list[Comparison] = field(default_factory=list)
    optional: list[Group] = field(default_factory=list)
    is_plain: bool = True
    early: frozenset[str] = frozenset()
    """The variables that are bound before any OPTIONAL."""

    @property
    def variables(self) -> frozenset[str]:
        return names_in(slot for atom, _ in self.atoms for slot in atom)

    def add(self, group: Group, *, is_settled: bool = False) -> None:
        is_settled |= group.is_settled
        for element in group.elements:
            if isinstance(element, Triples):
                self.atoms += ((atom, is_settled) for atom in element.atoms)
                self.is_plain &= not any(element.variables & each.variables - self.early for each in self.optional)
            elif isinstance(element, Group):
                self.add(element, is_settled=is_settled)
            elif isinstance(element, Optional):
                self.early |= frozenset() if self.optional else self.variables
                self.optional.append(element.group)
            else:
                self.is_plain = False
        self.filters += (each for each in group.filters if isinstance(each, Comparison))
        self.is_plain &= all(isinstance(each, Comparison) and each.operator in ("=", "!=") for each in group.filters)


class Rows(Scope):
    """The rows that bind some `items`. With `counts`, each distinct tuple of those must be met exactly once."""

    def __init__(
        self, scope: Scope, name: str, items: Iterable[str], *, counts: bool, has_context: bool = True
    ) -> None:
        super().__init__(scope.catalogue, scope.signatures, scope.own)
        resident, self._name, self._counts = self.own.resident, name, counts
        self._type = self.situation.terms[RDF.type]
        self._contexts = resident.contexts if has_context else ()
        top = [atom for context in self._contexts for atom in context.pattern.top]
        self._guards = {atom: found for atom in top if (found := guard(atom, self.catalogue))}
        if any(is_uncertain_anyway(atom, self.catalogue) for atom in top if atom not in self._guards):
            raise UnsayableError("a context that reads derived uncertain triples")
        self._items = [each for each in items if each not in resident.arguments]
        self._refuse_repeats()
        self._items = [
            x for x in sorted({*self._items, *variables_in(*self._guards.values())}) if x not in resident.arguments
        ]
        table = (
            self.catalogue.grounder.contexts[resident.term].table
            if has_context
            else self.own.block.population.arguments
        )
        table = table.where(np.all([np.ones(table.size, np.bool_), *(table[x] >= 0 for x in self._items)], axis=0))
        self.table: Table = table.distinct([*resident.arguments, *self._items])

    def test(self, condition: Expression) -> Test:
        """Raises `UnsayableError` if a row calls outside a population and would still count: PR-OWL has no such row."""
        for call in dict.fromkeys(part for part in walk(condition) if self.is_uncertain(part)):
            assert isinstance(call, Call)
            called = self.signatures[call.term]
            is_outside = called.is_outside(call_columns(call, self.table))
            if is_outside and translated(condition, partial(self._compared, absent=call)) is not False:
                raise UnsayableError(f"a test that holds where {called.name} has no variable")
        return joined("and", [translated(each, self._compared) for each in (condition, *self._guards.values())])

    def anchored(self, tests: Sequence[Test]) -> list[Test]:
        """Adds the contexts. A clause sees only the rows of its parents, so a context's node may become one too."""
        fixed = {*self.arguments, *(name for each in self.contexts for name in _variables(each))}
        plain = self._plain_contexts(set(_variables(*tests)))
        anchors = None if plain is None else self._anchors(plain, tests, fixed)
        if plain is None or anchors is None:
            plain = anchors = [self._precomputed()]
        self.contexts += plain
        self.types = {
            x: class_ for x, class_ in self.types.items() if x in {*fixed, *_variables(*self.contexts, *tests)}
        }
        held = [mebn.Operation("equalto", (each, mebn.Constant(TRUE))) for each in anchors]
        return [joined("and", [*held, test]) for test in tests]

    def _precomputed(self) -> mebn.Formula:
        """One context node that holds for just these rows."""
        catalogue, names = self.catalogue, [*self.own.resident.arguments, *self._items]
        words = [self.variable(name, catalogue.top) for name in names]
        name, comment = catalogue.fresh(self._name, "rows"), f"Holds for the rows of the context of {self.own.name}."
        catalogue.table(name, [self.types[word] for word in words], [], comment)
        columns = [[catalogue.entity(term, catalogue.top) for term in self.table[each].tolist()] for each in names]
        members = [catalogue.members_of(self.types[word]) for word in words]
        rows = (row for row in zip(*columns, strict=True) if all(map(contains, members, row)))
        catalogue.findings[name] = [(row, TRUE) for row in rows]
        catalogue.precomputed.append(name)
        return mebn.Call(name, tuple(map(mebn.Variable, words)))

    def _refuse_repeats(self) -> None:
        """A count must not meet one item through two values of a guard's variable."""
        known = {*self.own.resident.arguments, *self._items}
        for _ in self._guards:
            for (subject, _, object_), test in self._guards.items():
                if (
                    test.operator == "="
                    and isinstance(object_, str)
                    and (subject in known or not isinstance(subject, str))
                ):
                    known.add(object_)
        if self._counts and not known.issuperset(variables_in(*self._guards.values())):
            raise UnsayableError("a count of items that several uncertain rows may each bring in")

    def _compared(self, condition: Condition, absent: Call | None = None) -> Test:
        if condition.operator == "bound" and isinstance(condition.operands[0], Variable):
            return True
        if absent in condition.operands and all(isinstance(each, Value) for each in condition.operands):
            return False
        if self.compares_entities(condition):
            return self.identity(condition)

        def read(leaf: Expression) -> Parent:
            return replace(self.parent(leaf), values={mebn.ABSURD: math.nan}) if leaf == absent else self.parent(leaf)

        return enumerated(self.workspace, condition, read)

    def _pattern(self) -> _Pattern:
        pattern, resident = _Pattern(early=frozenset(self.own.resident.arguments)), self.own.resident
        for context in self._contexts:
            pattern.add(context.pattern.group)
        required = pattern.variables.union(resident.arguments)
        pattern.is_plain &= all(each.mentioned <= required for each in pattern.filters)
        optional, pattern.optional = pattern.optional, []
        # An OPTIONAL that shares a new variable with another is more than a conjunction.
        fresh = [name for group in optional for name in group.mentioned - required]
        pattern.is_plain &= len(fresh) == len(set(fresh))
        for group in optional:
            if not (group.variables - required).isdisjoint(self._items):
                pattern.add(group)
        pattern.is_plain &= pattern.variables.issuperset(self._items)
        return pattern

    def _plain_contexts(self, tested: set[str]) -> list[mebn.Formula] | None:
        pattern, catalogue, is_literal = self._pattern(), self.catalogue, self.situation.terms.is_literal
        atoms = [(atom, is_settled) for atom, is_settled in pattern.atoms if is_settled or atom not in self._guards]
        calls = [(atom, self._known(atom) if is_settled else None) for atom, is_settled in atoms]
        for (_, predicate, object_), known in calls:
            if isinstance(predicate, str) or (predicate == self._type and isinstance(object_, str)):
                return None
            pattern.is_plain &= bool(known) or not is_literal(self.situation.graph[predicate].objects).any()
        constants = [slot for each in pattern.filters for slot in (each.left, each.right) if not isinstance(slot, str)]
        if not pattern.is_plain or is_literal(np.array(constants, np.int64)).any():
            return None
        found: list[mebn.Formula] = []
        for (subject, predicate, object_), known in sorted(calls, key=lambda each: each[0][1] != self._type):
            if known:
                found.append(known)
                continue
            is_typing = predicate == self._type
            if is_typing and catalogue.is_certain_class(int(object_)) and isinstance(subject, str):
                word = self.variable(subject, class_ := catalogue.class_(int(object_)))
                if self.types[word] == class_ and (word in tested or word in self.arguments):
                    continue
            node = catalogue.theory.residents[catalogue.relation(int(predicate), int(object_) if is_typing else None)]
            words = map(self.variable, (subject, object_), node.types)
            found.append(mebn.Call(node.name, tuple(map(mebn.Variable, words))))
        for test in pattern.filters:
            sides = (mebn.Variable(self.variable(slot, catalogue.top)) for slot in (test.left, test.right))
            same = mebn.Operation("equalto", tuple(sides))
            found.append(same if test.operator == "=" else mebn.Operation("not", (same,)))
        return found

    def _known(self, atom: Atom) -> mebn.Formula | None:
        """The context that a Boolean uncertain term has a finding."""
        if not (test := guard(atom, self.catalogue)):
            return None
        truths: dict[str | int, bool] = {self.situation.schema.true: True, self.situation.schema.false: False}
        if (wanted := test.operator == "holds" or truths.get(atom[2])) is None:
            return None
        call = self.parent(test.operands[0]).call
        return call if wanted else mebn.Operation("not", (call,))

    def _anchors(
        self, contexts: Sequence[mebn.Formula], tests: Sequence[Test], fixed: set[str]
    ) -> list[mebn.Formula] | None:
        """Context nodes such that, with the parents, one node has all the items that any chain of contexts ties."""
        calls, anchors = [each for each in contexts if isinstance(each, mebn.Call)], list[mebn.Formula]()
        ties, live = [set(_variables(each)) - fixed for each in contexts], [each for each in tests if each is not False]
        items = {self.catalogue.word(name) for name in self._items}
        for test in live:
            wanted = items if self._counts else set(_variables(test)) - fixed
            for name in sorted(wanted):
                tied = {name}
                for _ in ties:
                    tied = tied.union(*(each for each in ties if each & tied))
                need, nodes = tied & wanted, [*parents_of(test), *anchors]
                is_free = name in _variables(test) and not any(name in each for each in ties)
                if is_free or any(need <= set(_variables(node)) for node in nodes):
                    continue
                spans = ((call, set(_variables(call)) - fixed) for call in calls)
                if not (
                    call := next((c for c, own in spans if own == need or (own > need and not self._counts)), None)
                ):
                    return None
                anchors.append(call)
        if not anchors and not all(map(parents_of, live)):
            anchors += [each for each in calls if not self._counts or fixed.issuperset(_variables(each))][:1]
            return anchors or None
        return anchors


def _variables(*formulas: Test) -> list[str]:
    return [each.name for each in parts_of(*formulas) if isinstance(each, mebn.Variable)]
