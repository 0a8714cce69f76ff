"""From `if any|all VARIABLES have (CONDITION)` to a condition, and to the count that CARDINALITY reads."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import product
from math import prod

from ontoprob.errors import did_you_mean
from ontoprob.formats.prowl import numbers
from ontoprob.formats.prowl.contexts import OR_FALSE, Context, Parent
from ontoprob.formats.prowl.mebn import Resident, local
from ontoprob.formats.prowl.numbers import Number
from ontoprob.formats.prowl.report import Report, UntranslatableError
from ontoprob.formats.prowl.script import Atom, Clause, Condition, Side, atoms, uses
from ontoprob.formats.prowl.vocabulary import Vocabulary, variable

MAX_COMBINATIONS = 256

_OR, _AND, _NOT = range(3)


@dataclass(frozen=True)
class Text:
    """A condition, with how tightly it binds and the ?variables that it mentions."""

    text: str
    level: int = _NOT
    variables: frozenset[str] = frozenset()
    needs_rows: bool = False
    """Whether it is false by itself where the contexts fail."""

    def at(self, level: int) -> str:
        return self.text if self.level >= level else f"({self.text})"


Test = Text | bool


def joined(operator: str, tests: Sequence[Test]) -> Test:
    decisive, level = operator == "or", _OR if operator == "or" else _AND
    texts = [test for test in dict.fromkeys(tests) if isinstance(test, Text)]
    if decisive in tests or not texts:
        return decisive if decisive in tests else not decisive
    mentioned = frozenset[str]().union(*(each.variables for each in texts))
    needs_rows = (all if decisive else any)(each.needs_rows for each in texts)
    text = f" {operator} ".join(each.at(level) for each in texts)
    return Text(text, level, mentioned, needs_rows) if texts[1:] else texts[0]


def negation(test: Test) -> Test:
    return not test if isinstance(test, bool) else Text(f"not {test.at(_NOT)}", _NOT, test.variables)


@dataclass(frozen=True)
class _Node:
    """A parent's name in a clause, and the input nodes that it may stand for. With none, its atom is false."""

    name: str
    parents: tuple[Parent, ...]


@dataclass(frozen=True)
class _Ordinary:
    name: str


_Operand = _Node | _Ordinary | str | None
"""A string is a constant. None is a state that the parent never has."""


class Clauses:
    def __init__(self, resident: Resident, context: Context, vocabulary: Vocabulary, report: Report) -> None:
        self._resident, self._context, self._vocabulary, self._report = resident, context, vocabulary, report
        self._parents = {call.name.lower(): call.name for call in resident.parents}
        self._inputs: dict[str, list[Parent]] = defaultdict(list)
        for parent in context.parents:
            self._inputs[parent.name].append(parent)
        self._ordinary = {name.lower(): name for name in resident.fragment.types}
        self._selected = joined("and", [Text(each) for each in context.selectors])

    def tests_variables(self, clause: Clause) -> bool:
        names = [(atom.left.name.lower(), atom.right.name.lower()) for atom in atoms(clause.condition)]
        return any(
            self._parents.keys().isdisjoint(pair) and not self._ordinary.keys().isdisjoint(pair) for pair in names
        )

    def holds(self) -> Test:
        """Whether the MFrag's contexts hold."""
        rows = Text(f"bound({self._context.arguments[0]})")
        return Text(f"any({self._written(rows if self._selected is True else self._selected, [])})")

    def has_parents(self) -> Test:
        """Given that the contexts hold."""
        return joined("or", [joined("and", [self._present(term) for term in p.terms]) for p in self._context.parents])

    def parent_count(self) -> Number:
        parents = self._context.parents
        if len({parent.name for parent in parents}) < len(parents):
            message = "Its script has CARDINALITY() of all parents, and two input nodes may stand for the same one."
            raise UntranslatableError(message, "Count the parents of one clause, by its variables.")
        return numbers.total([self._count(True, [term for term in p.terms if term[0] == "?"]) for p in parents])

    def test(self, clause: Clause) -> Test:
        tests = [self._quantified(clause.quantifier, *each) for each in self._combinations(clause)]
        return joined("or" if clause.quantifier == "any" else "and", tests)

    def count(self, clause: Clause) -> Number:
        """Where the clause holds."""
        combinations = self._combinations(clause)
        if len(combinations) == 1 and self._context.single.issuperset(combinations[0][1]):
            return Number.of(1)
        return numbers.total([self._count(*each) for each in combinations])

    def _present(self, term: str) -> Test:
        if term not in self._context.optional:
            return True
        return Text(f"bound({term})" if term in self._context.single else f"any(bound({term}))")

    def _is_plain(self, terms: Sequence[str]) -> bool:
        return self._selected is True and self._context.single.issuperset(terms)

    def _quantified(self, quantifier: str, test: Test, terms: Sequence[str]) -> Test:
        if isinstance(test, bool) or self._is_plain(terms):
            return test
        if quantifier == "any":
            return Text(f"any({self._written(joined('and', [self._selected, test]), [])})", needs_rows=True)
        return Text(f"all({self._written(joined('or', [negation(self._selected), test]), [])})")

    def _count(self, test: Test, terms: Sequence[str]) -> Number:
        if test is False or (test is True and self._is_plain(terms) and self._context.optional.isdisjoint(terms)):
            return Number.of(int(test))
        free = [term for term in terms if term not in self._context.arguments]
        return Number.unknown(f"count({self._written(joined('and', [self._selected, test]), free)})")

    def _written(self, test: Test, terms: Sequence[str]) -> str:
        test = test if isinstance(test, Text) else Text("1 = 1")
        # One that may hold `false` is a literal, and a count of literals must name them.
        missing = [term for term in dict.fromkeys(terms) if term not in test.variables or term.endswith(OR_FALSE)]
        return test.text + (f" per {' '.join(missing)}" if missing else "")

    def _combinations(self, clause: Clause) -> list[tuple[Test, list[str]]]:
        """For each choice of an input node for every atom: the condition, and the ?variables that it ranges over."""
        resolved = {atom: self._resolved(atom, clause) for atom in atoms(clause.condition)}
        places = [(atom, side) for atom, pair in resolved.items() for side in (0, 1) if isinstance(pair[side], _Node)]
        options = [node.parents or [None] for atom, side in places if isinstance(node := resolved[atom][side], _Node)]
        if prod(map(len, options)) > MAX_COMBINATIONS:
            message = f"A clause has more than {MAX_COMBINATIONS} combinations of input nodes."
            raise UntranslatableError(message, "Say which input node each atom means, as in Parent(x,y) = state.")
        return [self._combination(clause, resolved, dict(zip(places, each, strict=True))) for each in product(*options)]

    def _combination(
        self,
        clause: Clause,
        resolved: Mapping[Atom, tuple[_Operand, _Operand]],
        chosen: Mapping[tuple[Atom, int], Parent | None],
    ) -> tuple[Test, list[str]]:
        context, vocabulary = self._context, self._vocabulary
        parents = list(filter(None, chosen.values()))
        renamed = context.apart(parents)
        terms = {term: renamed.get(term, term) for parent in parents for term in parent.terms if term[0] == "?"}
        named = {name: variable(name) for name in self._resident.arguments}
        for parent in parents:
            named = {
                label: terms.get(term, term) for label, term in zip(parent.labels, parent.terms, strict=True)
            } | named
        for operand in (each for pair in resolved.values() for each in pair):
            if isinstance(operand, _Ordinary) and operand.name not in named:
                named[operand.name] = terms[operand.name] = context.anyone(operand.name)
        # An aggregate skips the rows that lack a variable, but a clause goes on without a parent that is absent.
        final = {term: term for term in (*terms.values(), *named.values())}
        if not self._is_plain(list(terms.values())) and (
            clause.quantifier == "all" or uses(clause.condition, "or", "not")
        ):
            final |= {term: context.or_false(term) for term in terms.values() if term in context.optional}

        def value(atom: Atom, side: int) -> Text | None:
            operand = resolved[atom][side]
            if isinstance(operand, _Ordinary):
                return Text(term := final[named[operand.name]], variables=frozenset([term]))
            if isinstance(operand, str):
                return Text(vocabulary.short(operand))
            if not (parent := chosen.get((atom, side))):
                return None
            arguments = [final[terms[term]] if term in terms else term for term in parent.terms]
            return Text(vocabulary.call(parent.name, arguments), variables=frozenset(arguments))

        def test(condition: Condition) -> Test:
            if not isinstance(condition, Atom):
                tests = [test(each) for each in condition.operands]
                return negation(tests[0]) if condition.operator == "not" else joined(condition.operator, tests)
            left, right = value(condition, 0), value(condition, 1)
            if not (left and right):
                return False
            mentioned = left.variables | right.variables
            is_free = any(term[0] == "?" and term not in context.arguments for term in mentioned)
            return Text(f"{left.text} = {right.text}", _NOT, mentioned, is_free)

        return test(clause.condition), [final[term] for term in terms.values()]

    def _resolved(self, atom: Atom, clause: Clause) -> tuple[_Operand, _Operand]:
        left, right = atom.left, atom.right
        if left.name.lower() not in self._parents and (
            right.name.lower() in self._parents or (left.name.lower() not in self._ordinary and self._is_known(right))
        ):
            left, right = right, left
        if not self._is_known(left):
            hint = did_you_mean(left.name, [*self._parents.values(), *self._ordinary.values()])
            message = f"Its script tests {left.name}, which is neither a parent nor a variable of its MFrag.{hint}"
            raise UntranslatableError(message, "Correct the name, or add the arc.")
        first = self._operand(left, clause)
        parent = self._vocabulary.theory.residents[first.name] if isinstance(first, _Node) else None
        states = self._vocabulary.states[parent.name] if parent else {}
        if self._is_known(right) and (right.arguments or right.name not in states):
            return first, self._operand(right, clause)
        if not parent or parent.range:
            return first, self._vocabulary.entity(right.name)
        state = states.get(right.name) or next((states[n] for n in states if n.lower() == right.name.lower()), None)
        if not state:
            message = f"Its script tests {parent.name} for {right.name}, which is not one of that node's states."
            raise UntranslatableError(message + did_you_mean(right.name, states), "Correct the name.")
        if right.name not in states:
            self._report.doubt(f"Its script has {right.name} for the state {local(state)}.", "Match the letter case.")
        term = self._vocabulary.state(parent, state)
        return first, term if term in self._vocabulary.signatures[parent.name].state_set else None

    def _is_known(self, side: Side) -> bool:
        return side.name.lower() in self._parents or side.name.lower() in self._ordinary

    def _operand(self, side: Side, clause: Clause) -> _Node | _Ordinary:
        if (name := self._parents.get(side.name.lower())) is None or (
            side.name in self._resident.fragment.types and side.name != name
        ):
            return _Ordinary(
                side.name if side.name in self._resident.fragment.types else self._ordinary[side.name.lower()]
            )
        parents = self._inputs[name]
        if side.arguments and parents:
            parents = [parent for parent in parents if _lowered(parent.labels) == _lowered(side.arguments)]
            if not parents:
                message = f"Its script tests {name}({', '.join(side.arguments)}), and no parent has those arguments."
                raise UntranslatableError(message, "Write the arguments as its input node has them.")
        wanted = set(_lowered(clause.varset))
        if parents and all(parent.labels and wanted.isdisjoint(_lowered(parent.labels)) for parent in parents):
            message = f"`if {clause.quantifier} {'.'.join(clause.varset)}` names no argument of {name}"
            self._report.doubt(f"{message}, so its tests of that parent are false.", "Name one of its arguments.")
            parents = []
        return _Node(name, tuple(parents))


def _lowered(names: Sequence[str]) -> list[str]:
    return [name.lower() for name in names]
