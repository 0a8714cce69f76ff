"""Which facts must be known about each individual, so that all that the model reads of it is entailed.

An individual is *reached* when a needed triple mentions it. If every need is met for all that are reached, their
variables have the same posteriors as in the whole graph. The needs follow from the model and the rules alone, as the
magic sets of a Datalog query do.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from enum import Enum, auto
from typing import NamedTuple

from ontoprob.errors import Fault, QueryError
from ontoprob.graph.graph import Graph
from ontoprob.graph.join import Atom, Slot, join
from ontoprob.graph.patterns.algebra import names_in
from ontoprob.graph.vocabulary import RDF
from ontoprob.rules.axioms import NEGATIVE_ASSERTION
from ontoprob.rules.builtins import among, not_literal
from ontoprob.rules.rule import Rule, constants
from ontoprob.rules.schema import HIERARCHY
from ontoprob.scale.axioms import is_axiom
from ontoprob.scale.sources import Step
from ontoprob.theory.reach import Keys


class Way(Enum):
    FORWARD = auto()
    """The triples whose subject is reached."""
    BACKWARD = auto()
    """Those whose object is reached, which is known to be an individual."""
    BY_VALUE = auto()
    """Those whose object is reached, which may be a literal."""
    ALL = auto()


class Need(NamedTuple):
    predicate: int
    class_: int | None
    """Under `rdf:type`; None for any."""
    way: Way
    unless: int | None = None
    """A property whose finding frees an individual from the need: what is observed ties nothing together."""


class Sign(NamedTuple):
    """Having any triple of a predicate puts an individual in a class. Where it leads does not matter."""

    step: Step
    class_: int
    is_for_all: bool
    """Not only for those that are reached."""


class BeyondFactsError(QueryError):
    """No list of predicates holds all that the answer needs."""

    def __init__(self, *faults: Fault | str) -> None:
        cure = "Name the properties in the model, or export the store's graph and give it as a file."
        super().__init__(*(each if isinstance(each, Fault) else Fault("needs-all", each, cure) for each in faults))


class Needs:
    """`graph` has the entailed axioms, and `uncertain` the sorts of triple that may differ between worlds."""

    def __init__(self, graph: Graph, rules: Sequence[Rule], uncertain: Keys) -> None:
        self._graph, self._terms, self._uncertain = graph, graph.terms, uncertain
        self._type = self._terms[RDF.type]
        self.reasons: dict[Need, str] = {}
        """Each need, with the name of what first asked for it."""
        self.signs: set[Sign] = set()
        self.unless_literal: set[Sign] = set()
        """The signs that hold only where they lead to an individual, as through an inverse."""
        self.constants: set[int] = set()
        """What is reached from the start."""
        self._pending: list[Need] = []
        self._makers: dict[int, dict[int | None, list[tuple[Rule, Atom]]]] = defaultdict(lambda: defaultdict(list))
        self.allow(rule for rule in rules if rule.name != HIERARCHY)

    def allow(self, rules: Iterable[Rule]) -> None:
        """Adds rules, before any need is followed through them."""
        for rule in rules:
            for atom in rule.head:
                self._makers[int(atom[1])][self._uncertain.of(atom)[1]].append((rule, atom))

    def add(self, need: Need, reason: str) -> None:
        if need not in self.reasons:
            self.reasons[need] = reason
            self._pending.append(need)

    def settle(self) -> Iterator[Need]:
        """Follows each new need through the rules, and yields it. More may be added meanwhile."""
        while self._pending:
            need = self._pending.pop()
            if is_axiom(self._terms.text(need.predicate)):
                pairs = self._graph[need.predicate]
                self.constants.update(pairs.subjects.tolist(), pairs.objects.tolist())
            for rule, head in self._rules_for(need.predicate, need.class_):
                self._follow(need, rule, head)
            yield need

    def of_atoms(
        self, atoms: Iterable[Atom], bound: set[str], reason: str, individuals: Iterable[Slot] = ()
    ) -> set[str]:
        """Adds what it takes to match a conjunction from some reached variables, and returns all that are then reached.

        `individuals` are known to be no literals.
        """
        pending, bound = list(atoms), set(bound)
        individuals = {*individuals, *(atom[0] for atom in pending)}
        while pending:
            pending.remove(atom := min(pending, key=lambda each: self.cost(each, bound)))
            self.of_atom(atom, bound, reason, individuals)
            bound |= names_in(atom)
        return bound

    def of_atom(
        self, atom: Atom, bound: set[str], reason: str, individuals: set[Slot], unless: int | None = None
    ) -> None:
        subject, predicate, object_ = atom
        if isinstance(predicate, str):
            raise BeyondFactsError(f"{reason} has a variable or a negated set in the place of a property.")
        self.constants.update(slot for slot in (subject, object_) if not isinstance(slot, str))
        way = Way.ALL
        if subject in bound or not isinstance(subject, str):
            way, unless = Way.FORWARD, None
        elif object_ in bound and predicate != self._type:
            way = Way.BACKWARD if object_ in individuals else Way.BY_VALUE
        self.add(Need(predicate, self._uncertain.of(atom)[1], way, None if way is Way.ALL else unless), reason)

    def cost(self, atom: Atom, bound: set[str]) -> int:
        """Atoms that lead on from what is reached come first. Of the others, those with a constant match fewest."""
        subject, predicate, object_ = atom
        if subject in bound or not isinstance(subject, str):
            return 0
        return 1 if object_ in bound and predicate != self._type else 2 + isinstance(object_, str)

    def of_rule(self, rule: Rule, anchor: Slot | None, reason: str, need: Need | None = None) -> None:
        """Adds what it takes to find the instances in which the anchor is reached; with None, all instances."""
        self.constants.update(constants([rule]).tolist())
        bound = {anchor} if isinstance(anchor, str) else set[str]()
        individuals = {*(atom[0] for atom in rule.body), *(() if need and need.way is Way.BY_VALUE else bound)}
        for atoms in self._bodies(rule):
            if need and need.unless is not None and len(atoms) == 1:
                self.of_atom(atoms[0], bound, reason, individuals, need.unless)
            else:
                self.of_atoms(atoms, bound, reason, individuals)

    def sources_of(self, step: Step, *, with_tests: bool = True) -> tuple[set[Step], set[Step]]:
        """The steps that imply one through hierarchies and inverses; and those of them that other rules also derive."""
        found, derived, pending = {step}, set[Step](), [step]
        while pending:
            predicate, backwards = current = pending.pop()
            for rule, head in self._rules_for(predicate, None):
                if not (_is_plain(rule) and {head[0], head[2]} == names_in(rule.body[0])) or (
                    rule.tests and not with_tests
                ):
                    derived.add(current)
                elif (source := (int(rule.body[0][1]), backwards != (head[0] != rule.body[0][0]))) not in found:
                    found.add(source)
                    pending.append(source)
        return found, derived

    def _rules_for(self, predicate: int, class_: int | None) -> list[tuple[Rule, Atom]]:
        by_class = self._makers.get(predicate, {})
        classes = by_class if class_ is None else (class_, None)
        return [pair for each in classes for pair in by_class.get(each, ())]

    def _follow(self, need: Need, rule: Rule, head: Atom) -> None:
        reason, (subject, predicate, object_) = self.reasons[need], head
        shows_class = predicate == self._type and not isinstance(object_, str) and head not in self._uncertain
        if shows_class and _is_plain(rule) and rule.body[0][1] != self._type and subject in names_in(rule.body[0]):
            steps, derived = self.sources_of(first := (int(rule.body[0][1]), subject != rule.body[0][0]))
            signs = {Sign(step, int(object_), need.way is Way.ALL) for step in steps}
            untested = set[Step]() if rule.tests else self.sources_of(first, with_tests=False)[0]
            self.signs |= signs
            self.unless_literal |= {sign for sign in signs if not (sign.step[1] or sign.step in untested)}
            self.constants.add(int(object_))
            for source, backwards in steps:
                if (source, backwards) in derived or is_axiom(self._terms.text(source)):
                    way = Way.ALL if need.way is Way.ALL else Way.BACKWARD if backwards else Way.FORWARD
                    self.add(Need(source, None, way), reason)
        else:
            anchor = None if need.way is Way.ALL else subject if need.way is Way.FORWARD else object_
            self.of_rule(rule, anchor, reason, need)

    def _bodies(self, rule: Rule) -> Iterator[Sequence[Atom]]:
        """Denials come with their individuals, and a class that is left open is one of a known few."""
        if rule.name == NEGATIVE_ASSERTION:
            yield rule.body[:1]
        elif rule.name == "complement" and len(rule.body) == 3:
            (individual, _, others), denial, membership = rule.body
            derived = set(join(self._graph, [denial])[str(others)].tolist()) & self._makers[self._type].keys()
            yield [membership, *((individual, self._type, class_) for class_ in derived)]
        elif (
            rule.rivals and rule.body[0][1] == self._type and (lists := [t for t in rule.tests if t.function is among])
        ):
            yield [(rule.body[0][0], self._type, class_) for class_ in lists[0].arguments[1:]]
        else:
            yield rule.body


def _is_plain(rule: Rule) -> bool:
    """Whether it fires on every triple of one predicate."""
    tests_only_form = all(test.function is not_literal for test in rule.tests)
    return len(rule.body) == 1 and len(names_in(rule.body[0])) == 2 and tests_only_form
