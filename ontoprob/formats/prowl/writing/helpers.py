"""The nodes that bring what a distribution reads to the arguments of its own term."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np

from ontoprob.formats.identifiers import plain_name
from ontoprob.formats.prowl import mebn
from ontoprob.formats.prowl.writing.catalogue import TRUTHS, Catalogue, UnsayableError
from ontoprob.formats.prowl.writing.contexts import Rows, Scope
from ontoprob.formats.prowl.writing.scripts import Parent, Test, assignment, enumerated, script
from ontoprob.formats.prowl.writing.signatures import Signature, Signatures, guard
from ontoprob.graph.vocabulary import FALSE, TRUE
from ontoprob.grounding.slots import call_columns
from ontoprob.theory.expressions import (
    Aggregate,
    Call,
    Condition,
    Constant,
    Expression,
    Variable,
    variables_in,
    walk,
)
from ontoprob.theory.operators import constant_value

FEWEST_COUNTED, MOST_STATES = 5, 200


class Helpers(Scope):
    def __init__(self, catalogue: Catalogue, signatures: Signatures, own: Signature) -> None:
        super().__init__(catalogue, signatures, own)
        self._parents: dict[object, Parent] = {}
        self._grounder, self._resident = catalogue.grounder, own.resident
        self._caps = self._grounder.reader(own.block).caps
        self.overflows: list[Test] = []
        """Where a count is past the last state of its node."""

    def comparison(self, condition: Condition) -> Test:
        is_local = set(variables_in(condition)) <= set(self._resident.arguments)
        if condition.operator == "bound" and isinstance(condition.operands[0], Variable) and is_local:
            return True
        if self.compares_entities(condition):
            if is_local and all(self._is_direct(each) for each in condition.operands if isinstance(each, Call)):
                return self.identity(condition)
            return self._any(condition).has(TRUE)
        return enumerated(self.workspace, condition, self.read)

    def read(self, leaf: Expression) -> Parent:
        if leaf not in self._parents:
            self._parents[leaf] = self._read(leaf)
        return self._parents[leaf]

    def population(self) -> Test:
        """Whether the arguments are among those that the term has a variable for."""
        own, catalogue = self.own, self.catalogue
        rows = zip(*(column.tolist() for column in own.block.population.columns), strict=True)
        name = catalogue.table(
            catalogue.fresh(own.name, "population"), own.types, rows, f"The population of {own.name}."
        )
        catalogue.precomputed.append(name)
        scope, call = Scope(catalogue, self.signatures, own), mebn.Call(name, tuple(map(mebn.Variable, self.arguments)))
        scope.contexts.append(call)
        clauses = [(Parent(call, {}).has(TRUE), _only(TRUE, TRUTHS)), (True, _only(FALSE, TRUTHS))]
        return Parent(self._add(self._name("exists"), scope, TRUTHS, clauses, "Whether it exists"), {}).has(TRUE)

    def candidates(self) -> list[tuple[Test, Sequence[int]]]:
        """Each list of states that some variable has, with the test for that."""
        lists, catalogue = self.own.candidates, self.catalogue
        if not lists:
            return [(True, self.own.states)]
        labels = {each: catalogue.iri(catalogue.word(f"list{n}")) for n, each in enumerate(dict.fromkeys(lists), 1)}
        parent = Parent(self._stated(["candidates"], list(labels.values()), [labels[each] for each in lists]), {})
        return [(parent.has(label), each) for each, label in labels.items()]

    def _read(self, leaf: Expression) -> Parent:
        if isinstance(leaf, Call) and self.is_uncertain(leaf):
            return self.parent(leaf) if self._is_direct(leaf) else self._copy(leaf)
        if isinstance(leaf, Condition):
            return self._any(leaf)
        if isinstance(leaf, Aggregate) and (leaf.kind != "total" or isinstance(leaf.operands[0], Condition)):
            try:
                return self._gathered(leaf)
            except UnsayableError:
                if not self._is_certain(leaf):
                    raise
        return self._precomputed(leaf)

    def _is_direct(self, call: Call) -> bool:
        if not all(isinstance(each, Variable) and each.name in self._resident.arguments for each in call.arguments):
            return False
        if self.signatures[call.term].is_outside(call_columns(call, self.own.block.population.arguments)):
            raise UnsayableError(f"a call of {self.signatures[call.term].name} on an argument outside its population")
        return True

    def _is_certain(self, leaf: Expression) -> bool:
        atoms = (atom for context in self._resident.contexts for atom in context.pattern.top)
        return not any(map(self.is_uncertain, walk(leaf))) and not any(guard(x, self.catalogue) for x in atoms)

    def _copy(self, call: Call) -> Parent:
        """A node that has the state of the one that is called, or no value."""
        called, word = self.signatures[call.term], self.catalogue.word
        name = self._name(called.name, *variables_in(call))
        is_local = set(variables_in(call)) <= set(self._resident.arguments)
        rows = Rows(self, name, variables_in(call), counts=False, has_context=not is_local)
        source = rows.parent(call)
        tests = [rows.test(Condition(0, "=", (call, Constant(0, term)))) for term in called.labels.values()]
        labels = [self.catalogue.iri(word(f"is {mebn.local(x)}")) if x in TRUTHS else x for x in called.labels]
        values = {label: source.values[own] for label, own in zip(labels, called.labels, strict=True)}
        values[none := self.catalogue.iri(word("noValue"))] = math.nan
        states = [*values, mebn.ABSURD]
        clauses = [
            *zip(rows.anchored(tests), (_only(x, states) for x in labels), strict=True),
            (True, _only(none, states)),
        ]
        return Parent(self._add(name, rows, states, clauses, f"The value of {called.name} in the context"), values)

    def _any(self, condition: Condition) -> Parent:
        key = Aggregate(0, "total", (condition,), variables_in(condition), "any", False), 1
        if key not in self._parents:
            try:
                self._parents[key] = self._count(key[0], 1, is_capped=True)
            except UnsayableError:
                if condition.operator != "bound" or not self._is_certain(condition):
                    raise
                self._parents[key] = self._precomputed(condition)
        return self._parents[key]

    def _gathered(self, aggregate: Aggregate) -> Parent:
        """`noisy_or` and `weighted_sum` are functions of a count, if all items weigh the same."""
        if (weight := 1.0 if aggregate.kind == "total" else constant_value(aggregate.operands[1])) is None:
            raise UnsayableError(f"a `{aggregate.kind}` whose items have different weights")
        if cap := self._caps.get(aggregate):
            return self._count(aggregate, int(cap), is_capped=True)
        owners = self._grounder.rows(self.own.block).items(aggregate.variables).owners
        parent = self._count(aggregate, max(int(np.bincount(owners).max(initial=0)), FEWEST_COUNTED), is_capped=False)
        if aggregate.kind == "noisy_or":
            weight = math.log1p(-weight) if weight < 1 else -math.inf
        return replace(parent, values={state: count and count * weight for state, count in parent.values.items()})

    def _count(self, aggregate: Aggregate, most: int, *, is_capped: bool) -> Parent:
        """Its last state stands for `most` or more if it `is_capped`; else a further one stands for too many."""
        if most > MOST_STATES:
            raise UnsayableError(f"a count that goes to {most:,}: a node is given {MOST_STATES} states at most")
        condition, is_any = aggregate.operands[0], is_capped and most == 1
        called = [self.signatures[x.term].name for x in walk(condition) if isinstance(x, Call) and self.is_uncertain(x)]
        name = self._name("any" if is_any else "count", *(called[:1] or aggregate.variables))
        rows = Rows(self, name, aggregate.variables, counts=not is_any)
        [test] = rows.anchored([rows.test(condition)])
        if is_any:
            clauses = [(test, _only(TRUE, TRUTHS)), (True, _only(FALSE, TRUTHS))]
            return Parent(self._add(name, rows, TRUTHS, clauses, "Whether some row meets a test"), {TRUE: 1, FALSE: 0})
        last, count = most + (not is_capped), f"CARDINALITY({'.'.join(rows.types)})"
        labels = [self.catalogue.iri(self.catalogue.word(f"n{number}")) for number in range(last + 1)]
        # Each is 1 if the count is at least 1, 2 and so on.
        reached = ["1", *(f"MIN(1; MAX(0; {count} - {number}))" for number in range(1, last)), "0"]
        steps = dict(zip(labels[1:], map(" - ".join, pairwise(reached)), strict=True))
        shares: dict[str, float | str] = {labels[0]: 0, **steps, mebn.ABSURD: 0}
        states = [*labels, mebn.ABSURD]
        comment = f"How many rows meet a test, where {mebn.local(labels[-1])} stands for that many or more"
        call = self._add(name, rows, states, [(test, assignment(shares)), (True, _only(labels[0], states))], comment)
        parent = Parent(call, {label: number for number, label in enumerate(labels[: most + 1])})
        self.overflows += [parent.has(label) for label in labels[most + 1 :]]
        return parent

    def _precomputed(self, leaf: Expression) -> Parent:
        """A node with a finding for each variable: what the certain data makes of a ?variable, call or aggregate."""
        catalogue, block, text = self.catalogue, self.own.block, self.situation.terms.text
        reading = self._grounder.reader(block).slots([leaf], self._grounder.rows(block))[leaf].value
        if not (self._is_certain(leaf) and reading.is_certain):
            raise UnsayableError("a number or a text that depends on uncertain triples")
        is_term = isinstance(leaf, Variable | Call)
        found = [None if math.isnan(each) else each for each in reading.values.tolist()]
        tests = (x for x in walk(*self._resident.expressions) if isinstance(x, Condition) and leaf in x.operands)
        named = [float(x.term) for test in tests for x in test.operands if isinstance(x, Constant) and is_term]
        hint = [plain_name(text(leaf.term))] if isinstance(leaf, Call) else variables_in(leaf)
        if isinstance(leaf, Condition):
            return Parent(self._stated(hint, [TRUE, FALSE], [TRUE if x else FALSE for x in found]), {TRUE: 1, FALSE: 0})
        labels: dict[float | None, str] = {
            x: catalogue.iri(catalogue.word(f"is {plain_name(text(int(x))) if is_term else f'{x:.6g}'}", (is_term, x)))
            for x in sorted({*named, *(each for each in found if each is not None)})
        }
        labels[None] = catalogue.iri(catalogue.word("noValue"))
        call = self._stated(hint, list(labels.values()), [labels[each] for each in found])
        return Parent(call, {label: math.nan if value is None else value for value, label in labels.items()})

    def _stated(self, hint: Sequence[str], labels: Sequence[str], found: Sequence[str]) -> mebn.Call:
        """A node that has a finding for each variable of the term."""
        if len(labels) > MOST_STATES:
            raise UnsayableError(f"{len(labels):,} different values in the data: a node is given {MOST_STATES} at most")
        catalogue, uniform = self.catalogue, assignment(dict.fromkeys(labels, 1 / len(labels)) | {mebn.ABSURD: 0})
        scope = Scope(catalogue, self.signatures, self.own)
        call = self._add(self._name(*hint), scope, [*labels, mebn.ABSURD], [(True, uniform)], "What the data says")
        rows = zip(*(column.tolist() for column in self.own.block.population.columns), found, strict=True)
        catalogue.findings[call.name] = [(self.own.entities(arguments), label) for *arguments, label in rows]
        catalogue.precomputed.append(call.name)
        return call

    def _name(self, *words: str) -> str:
        return self.catalogue.fresh(self.own.name, *(word for word in words if word not in self._resident.arguments))

    def _add(
        self, name: str, scope: Scope, states: Sequence[str], clauses: Sequence[tuple[Test, str]], comment: str
    ) -> mebn.Call:
        node = self.catalogue.add(name, scope.types, self.arguments, states, f"{comment}, for {self.own.name}.")
        node.script, node.parents = script(list(scope.types), clauses)
        node.fragment.contexts = {str(number): each for number, each in enumerate(dict.fromkeys(scope.contexts))}
        return mebn.Call(name, tuple(map(mebn.Variable, self.arguments)))


def _only(state: str, states: Sequence[str]) -> str:
    return assignment({each: float(each == state) for each in states})
