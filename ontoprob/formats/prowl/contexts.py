"""The contexts of an MFrag, as the `op:context` of one of its residents.

They are answered from findings, with one exception: `v = F(x)` that gives `v` its value is an uncertain reference.
"""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from enum import IntEnum
from functools import cached_property
from itertools import count

from ontoprob.formats.closure import reachable
from ontoprob.formats.prowl.formulas import Prover, check_call, conjuncts, free_variables
from ontoprob.formats.prowl.mebn import Call, Constant, Formula, Operation, Resident, Variable, local
from ontoprob.formats.prowl.report import Report, UntranslatableError
from ontoprob.formats.prowl.signatures import Form
from ontoprob.formats.prowl.vocabulary import Vocabulary, variable

OR_FALSE = "_or_false"
_MAX_CONDITIONS = 1000
"""As many as a pattern may have triples."""
_VARIABLE = re.compile(r'<[^>\s]*>|"(?:\\.|[^"\\])*"|(\?\w+)')


class _Place(IntEnum):
    OPEN, SETTLED, OPTIONAL, BIND, FILTER = range(5)


@dataclass(frozen=True)
class _Piece:
    place: _Place
    text: str

    @cached_property
    def variables(self) -> list[str]:
        return list(filter(None, _VARIABLE.findall(self.text)))


@dataclass(frozen=True)
class Parent:
    name: str
    labels: tuple[str, ...]
    """The names that a script knows its arguments by."""
    terms: tuple[str, ...]
    """The ?variables and constants that it is called on."""


class Context:
    """Every name that it takes or gives is a ?variable, but for those of ordinary variables, called `name`."""

    def __init__(self, resident: Resident, vocabulary: Vocabulary, report: Report, *, applies: bool = True) -> None:
        self._resident, self._vocabulary, self._report = resident, vocabulary, report
        self._types = dict(resident.fragment.types)
        self._taken = {variable(name) for name in self._types}
        self._prover = Prover(vocabulary, self._types, self._fresh)
        self._pieces: list[_Piece] = []
        self._copies: dict[object, dict[str, str]] = {}
        self.arguments = [f"?{name}" for name in vocabulary.signatures[resident.name].arguments]
        self.single = set(self.arguments)
        """Those with one value at most in each world."""
        self.optional: set[str] = set()
        self.selectors: list[str] = []
        """Conditions that each row must meet: the references that no triple stands for."""
        self.may_fail = False
        self.parents: list[Parent] = []
        if applies:
            self._read()

    def text(self) -> str:
        lines = {place: [p.text for p in dict.fromkeys(self._pieces) if p.place is place] for place in _Place}
        if settled := lines[_Place.SETTLED]:
            wrapped = ["GRAPH op:Certain {", *(f"    {line}" for line in settled), "}"]
            lines[_Place.SETTLED] = wrapped if settled[1:] else [" ".join(map(str.strip, wrapped))]
        return "\n".join(line for place in _Place for line in lines[place])

    def anyone(self, name: str) -> str:
        """A variable that ranges over the whole class of an ordinary one."""
        if name not in self._copies:
            if variable(name) in self.single or self._component(variable(name))[1:]:
                message = f"A clause tests {name} with no parent that has it, so the contexts do not narrow it."
                self._report.doubt(message, "Test a parent that has it in the same clause.")
            self._copies[name] = {name: variable(self._fresh(name))}
            self._range_over(name, self._copies[name][name])
        return self._copies[name][name]

    def or_false(self, term: str) -> str:
        """Where an optional variable has no value, this one has `false`, for which no parent has a value."""
        self._add(_Place.BIND, f"BIND(COALESCE({term}, false) AS {term}{OR_FALSE})")
        return term + OR_FALSE

    def apart(self, parents: Iterable[Parent]) -> dict[str, str]:
        """Other names for some variables, so that the rows hold every combination of the parents' instances.

        A clause combines instances that agree on their shared variables, even if no one row has them together.
        """
        sets = {frozenset(term for term in each.terms if term[0] == "?") - self.single for each in parents}
        names: dict[str, str] = {}
        for component in dict.fromkeys(tuple(self._component(term)) for term in sorted(frozenset().union(*sets))):
            linked = frozenset(term for piece in component for term in piece.variables) - self.single
            parts = {each & linked for each in sets}
            widest = sorted(sorted(each) for each in parts if not any(each < other for other in parts))
            names |= {term: term for term in widest[0]}
            for part in widest[1:]:
                renamed = self._copy(component, part, {term: names[term] for term in part if term in names})
                names |= {term: renamed[term] for term in part}
        return names

    def _read(self) -> None:
        resident = self._resident
        if resident.fragment.flaw:
            raise resident.fragment.flaw
        pending = [each for formula in resident.fragment.contexts.values() for each in conjuncts(formula)]
        if len(pending) > _MAX_CONDITIONS:
            raise UntranslatableError(f"Its MFrag has more than {_MAX_CONDITIONS:,} contexts.", "Split the MFrag.")
        mentioned = {name for formula, _ in pending for name in free_variables(formula)}
        self.parents = list(dict.fromkeys(self._parent(call, mentioned, pending) for call in resident.parents))
        needed = [term for parent in self.parents for term in parent.terms if term[0] == "?"]
        references, tests = self._sorted(pending)
        # A reference always has a value, so one whose value is of no use asks nothing.
        used = {*needed, *(variable(name) for formula, _ in tests for name in free_variables(formula))}
        for value, call in reversed(references.copy()):
            if value in used:
                used.update(map(variable, free_variables(call)))
            else:
                references.remove((value, call))
        self._find_single([*references, *filter(None, (self._equation(*test) for test in tests))])
        bound = {*self.arguments, *self.optional, *(value for value, _ in references)}
        for value, call in references:
            self._refer(value, call)
        bound |= self._test(tests)
        for name in self._types.copy():
            if variable(name) in used and variable(name) not in bound:
                is_free = not any(variable(name) in piece.variables for piece in self._pieces)
                self._range_over(name, variable(name), may_be_absent=is_free)

    def _parent(self, call: Call, mentioned: Collection[str], pending: list[tuple[Formula, bool]]) -> Parent:
        check_call(call, self._vocabulary)
        labels = tuple(each.name if isinstance(each, Variable) else "" for each in call.arguments)
        ordered = [name for name in self._resident.arguments if self._types[name] in self._vocabulary.theory.orders]
        if call.name == self._resident.name and ordered:
            return Parent(call.name, labels, self._step_back(ordered, labels, mentioned))
        terms = []
        for argument in call.arguments:
            if isinstance(argument, Call):
                pending.append((Operation("equalto", (value := Variable(self._fresh("found")), argument)), True))
                argument = value
            terms.append(self._prover.term(argument, []))
        is_loose = any(name and name not in (*mentioned, *self._resident.arguments) for name in labels)
        if call.name == self._resident.name and (is_loose or terms == self.arguments):
            message = "It is its own parent, and neither an ordered class nor a context says on which arguments."
            raise UntranslatableError(message, "Import the .ubf file, which holds the order of the entities.")
        for name in filter(None, labels):
            if name not in (*mentioned, *self._resident.arguments) and any(
                self._types[name] == self._types[each] for each in ordered
            ):
                message = f"In its parent {call.name}, {name} is every {local(self._types[name])}, not the previous."
                self._report.doubt(message, "Only a node's own input node steps back. Tie others by a context.")
        return Parent(call.name, labels, tuple(terms))

    def _step_back(self, ordered: list[str], labels: Sequence[str], mentioned: Collection[str]) -> tuple[str, ...]:
        resident, now = self._resident, variable(ordered[0])
        if ordered[1:]:
            raise UntranslatableError("It is its own parent, and has two ordered arguments.", "Keep one ordered.")
        name = labels[resident.arguments.index(ordered[0])]
        others = {each for call in resident.parents if call.name != resident.name for each in free_variables(call)}
        if not name or name in (*mentioned, *others, *resident.arguments):
            name = self._fresh("previous")
        before = next(iter(self.optional), variable(name))
        step = self._vocabulary.pattern([(now, self._vocabulary.previous(self._types[ordered[0]]), before)])
        self._add(_Place.OPTIONAL, f"OPTIONAL {{ {step.removesuffix(' .')} }}")
        self.optional.add(before)
        self.single.add(before)
        return tuple(before if each == now else each for each in self.arguments)

    def _sorted(self, pending: list[tuple[Formula, bool]]) -> tuple[list[tuple[str, Call]], list[tuple[Formula, bool]]]:
        """The references and the tests. UnBBayes takes first the context with the fewest variables yet unbound."""
        bound, single = set(self.arguments), set(self.arguments)
        references, tests = list[tuple[str, Call]](), list[tuple[Formula, bool]]()
        # The step before is never guessed: among the guesses would be the step itself.
        steps = {term for parent in self.parents if parent.name == self._resident.name for term in parent.terms}

        def reference(conjunct: tuple[Formula, bool]) -> tuple[str, Call] | None:
            if not (found := self._equation(*conjunct)) or found[0] in bound or found[0] in steps:
                return None
            call, signature = found[1], self._vocabulary.signatures[found[1].name]
            given = bound if signature.form is Form.FUNCTION else single
            is_plain = all(isinstance(each, Variable | Constant) for each in call.arguments)
            return found if signature.range and is_plain and given >= {*map(variable, free_variables(call))} else None

        def rank(place: int) -> tuple[bool, int, bool]:
            unbound = needs[place] - bound
            return not pending[place][1] and bool(unbound), len(unbound), not (unbound and reference(pending[place]))

        needs = {place: {*map(variable, free_variables(formula))} for place, (formula, _) in enumerate(pending)}
        waiting = sorted(needs, key=rank)
        while waiting:
            conjunct, before = pending[waiting.pop(0)], (len(bound), len(single))
            if found := reference(conjunct):
                references.append(found)
            else:
                tests.append(conjunct)
            if (found := self._equation(*conjunct)) and single >= {*map(variable, free_variables(found[1]))}:
                single.add(found[0])
            bound.update(map(variable, free_variables(conjunct[0])))
            if (len(bound), len(single)) != before:
                waiting = sorted(sorted(waiting), key=rank)
        return references, tests

    def _equation(self, formula: Formula, wanted: bool) -> tuple[str, Call] | None:
        if wanted and isinstance(formula, Operation) and formula.operator == "equalto":
            for value, call in (formula.arguments, formula.arguments[::-1]):
                if isinstance(value, Variable) and isinstance(call, Call):
                    check_call(call, self._vocabulary)
                    return variable(value.name), call
        return None

    def _find_single(self, equations: Sequence[tuple[str, Call]]) -> None:
        for _ in equations:
            self.single |= {v for v, call in equations if self.single >= {*map(variable, free_variables(call))}}

    def _refer(self, value: str, call: Call) -> None:
        vocabulary = self._vocabulary
        signature, terms = vocabulary.signatures[call.name], [self._prover.term(each, []) for each in call.arguments]
        if signature.form is Form.FUNCTION:
            self._add(
                _Place.OPEN, vocabulary.pattern(signature.finding(vocabulary.padded(call.name, terms), value, ""))
            )
        else:
            self._add(_Place.OPEN, f"{value} a {vocabulary.short(signature.range or '')} .")
            self.selectors.append(f"{vocabulary.call(call.name, terms)} = {value}")
        self._narrow(Operation("equalto", (self._named(value), call)))

    def _test(self, tests: Sequence[tuple[Formula, bool]]) -> set[str]:
        """Returns the variables that the tests bind."""
        bound, filtered = set[str](), list[str]()
        for formula, wanted in tests:
            text, self.may_fail = self._prover.proof(formula, wanted), True
            if text.startswith("FILTER") and "{" not in text:
                self._add(_Place.FILTER, text)
            elif text:
                self._add(_Place.SETTLED, text)
                bound.update(_Piece(_Place.SETTLED, text.partition("FILTER")[0]).variables)
                filtered += free_variables(formula)
                self._narrow(formula)
        for name in dict.fromkeys(name for name in filtered if variable(name) not in bound):
            self._add(_Place.SETTLED, self._prover.membership(name))
            bound.add(variable(name))
        return bound

    def _narrow(self, formula: Formula) -> None:
        """Asks for the class of each variable that stands where the members of another class may."""
        if isinstance(formula, Variable | Constant):
            return
        expected: list[tuple[Formula, str | None]] = []
        if isinstance(formula, Call):
            expected += zip(formula.arguments, self._vocabulary.theory.residents[formula.name].types, strict=True)
        elif formula.operator not in ("equalto", "not"):
            return
        elif found := self._equation(formula, True):
            expected.append((self._named(found[0]), self._vocabulary.theory.residents[found[1].name].range))
        for term, class_ in expected:
            is_free = (
                isinstance(term, Variable) and term.name in self._types and variable(term.name) not in self.arguments
            )
            if isinstance(term, Variable) and is_free and class_ not in (None, self._types[term.name]):
                self._add(_Place.OPEN, self._prover.membership(term.name))
                self.may_fail = True
        for each in formula.arguments:
            self._narrow(each)

    def _named(self, term: str) -> Variable:
        return Variable(next((name for name in self._types if variable(name) == term), term[1:]))

    def _range_over(self, name: str, term: str, *, may_be_absent: bool = True) -> None:
        member, class_ = self._prover.membership(name, term), self._types[name]
        has_members = class_ in self._resident.types or class_ in self._vocabulary.theory.inhabited
        if has_members or not may_be_absent:
            self._add(_Place.OPEN, member)
        else:
            self._add(_Place.OPTIONAL, f"OPTIONAL {{ {member.removesuffix(' .')} }}")
            self.optional.add(term)

    def _component(self, term: str) -> list[_Piece]:
        """The pieces that tie a variable to others that have several values."""
        originals = [piece for piece in dict.fromkeys(self._pieces) if not self._is_added(piece)]
        ties: dict[str, set[str]] = defaultdict(set)
        for piece in originals:
            for each in piece.variables:
                ties[each].update(piece.variables)
        linked = set(reachable([term], lambda each: ties[each] - self.single))
        return [piece for piece in originals if linked & {*piece.variables}]

    def _is_added(self, piece: _Piece) -> bool:
        copied = {new for names in self._copies.values() for old, new in names.items() if new != old}
        return piece.place is _Place.BIND or not copied.isdisjoint(piece.variables)

    def _copy(self, component: Sequence[_Piece], part: Sequence[str], shared: dict[str, str]) -> dict[str, str]:
        linked = {term for piece in component for term in piece.variables} - self.single
        key = tuple(part), tuple(sorted(shared.items()))
        used = self._copies.get(key)
        if used is None:
            used = self._copies[key] = {
                term: shared.get(term) or variable(self._fresh(term[1:])) for term in sorted(linked)
            }
            for piece in component:
                self._add(piece.place, _VARIABLE.sub(lambda found: used.get(found[0], found[0]), piece.text))
        return used

    def _add(self, place: _Place, text: str) -> None:
        self._pieces.append(_Piece(place, text))

    def _fresh(self, hint: str) -> str:
        name = next(each for n in count(1) if variable(each := f"{hint}{n if n > 1 else ''}") not in self._taken)
        self._taken.add(variable(name))
        return name
