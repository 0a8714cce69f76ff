"""How far uncertainty can spread through the rules, judged from the axioms alone.

Most models keep it inside their own variables. They then need no reasoning over uncertain triples at all, and a
query can be answered from its neighbourhood.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property

import numpy as np

from ontoprob.arrays import Ints, distinct
from ontoprob.graph.graph import Graph
from ontoprob.graph.join import Atom
from ontoprob.graph.vocabulary import OWL, RDF
from ontoprob.rules.rule import ON_INDIVIDUALS, Rule
from ontoprob.theory.expressions import Call
from ontoprob.theory.model import Kind, Resident
from ontoprob.theory.plain_rules import PlainRules
from ontoprob.theory.schema import Schema

Key = tuple[int | None, int | None]
"""A sort of triple: a predicate and, under `rdf:type`, a class. None stands for any."""

DENIALS = ("disjoint classes", "complement", "negative assertion")
"""The constraints that make negative findings."""


class Keys:
    """A set of sorts of triples."""

    def __init__(self, type_: int, keys: Iterable[Key] = ()) -> None:
        self._type = type_
        self._classes: dict[int | None, set[int | None]] = defaultdict(set)
        self.add(keys)

    @staticmethod
    def of_triples(triples: Graph) -> Keys:
        type_ = triples.terms[RDF.type]
        classes = [(type_, class_) for class_ in distinct(triples[type_].objects).tolist()]
        return Keys(type_, [*((predicate, None) for predicate in triples.relations if predicate != type_), *classes])

    def __bool__(self) -> bool:
        return bool(self._classes)

    def __contains__(self, atom: Atom) -> bool:
        """Whether the atom may match a triple of one of the sorts."""
        predicate, class_ = self.of(atom)
        if predicate is None or None in self._classes:
            return bool(self)
        classes = self._classes.get(predicate, ())
        return bool(classes) and (class_ is None or class_ in classes or None in classes)

    def of(self, atom: Atom) -> Key:
        _, predicate, object_ = atom
        if isinstance(predicate, str):
            return None, None
        return predicate, object_ if predicate == self._type and not isinstance(object_, str) else None

    def has_class_among(self, classes: Ints) -> bool:
        known = self._classes.get(self._type, set())
        return None in known or bool(np.isin(classes, [class_ for class_ in known if class_ is not None]).any())

    def add(self, keys: Iterable[Key]) -> None:
        for predicate, class_ in keys:
            self._classes[predicate].add(class_)


def own_keys(resident: Resident) -> list[Key]:
    """The sorts of the triples that its variables stand for."""
    if resident.kind is Kind.PARTITION:
        return [(resident.predicate, state) for state in resident.states or ()]
    if resident.kind is Kind.RANDOM_VARIABLE:
        return []
    return [(resident.predicate, resident.term if resident.kind is Kind.CLASS else None)]


def graph_atom(call: Call, residents: Mapping[int, Resident], schema: Schema) -> Atom | None:
    """The triple pattern that a call looks up in the world's graph; None if it reads a variable."""
    called = residents.get(call.term)
    if called and len(called.arguments) == len(call.arguments):
        return None
    if len(call.arguments) == 1 and not schema.is_property(call.term):
        return "subject", schema.terms[RDF.type], call.term
    return "subject", call.term, "object"


class Reach:
    """`soft` are the sorts of the facts that have a confidence and no distribution."""

    def __init__(
        self, residents: Mapping[int, Resident], rules: Sequence[Rule], schema: Schema, soft: Iterable[Key]
    ) -> None:
        self._schema, self._type, self._same_as = schema, schema.terms[RDF.type], schema.terms[OWL.sameAs]
        self._owners = {key: resident for resident in residents.values() for key in own_keys(resident)}
        self._soft = set(soft)
        self.uncertain = Keys(self._type, [*self._owners, *self._soft])
        self.derived = Keys(self._type)
        """What rules may derive with the help of uncertain triples."""
        self.plain = PlainRules(rules if self.uncertain else (), self._type)
        self._touched = self._spread(rules) if self.uncertain else []
        self.constraints = tuple(
            rule for rule in self._touched if not rule.head or any(atom[1] == self._same_as for atom in rule.head)
        )
        self._reads = {term: list(_open_atoms(each, residents, schema)) for term, each in residents.items()}
        self._read = [atom for atoms in self._reads.values() for atom in atoms]
        self._read += (atom for rule in schema.closure.late for atom in schema.canonical_atoms(rule.reads))

    def rules(self, asked: Sequence[Atom] = ()) -> tuple[Rule, ...]:
        """The rules over uncertain triples that bear on a variable, a constraint or what is asked."""
        atoms = [*self._read, *asked, *(atom for rule in self.constraints for atom in self._uncertain_atoms(rule))]
        needed = Keys(self._type, [*self._owners, *self._soft, *map(self.uncertain.of, atoms)])
        pending, chosen = [rule for rule in self._touched if not self._is_constraint(rule)], list[Rule]()
        while found := [rule for rule in pending if any(atom in needed for atom in rule.head)]:
            needed.add(needed.of(atom) for rule in found for atom in rule.body)
            chosen += found
            taken = set(found)
            pending = [rule for rule in pending if rule not in taken]
        return tuple(chosen)

    @property
    def is_self_contained(self) -> bool:
        """Whether variables bear on each other through calls alone."""
        return not any(atom in self.uncertain for atom in self._read) and self._has_no_consequences

    @property
    def references(self) -> set[Resident] | None:
        """The terms such that, if all their variables have findings, the model is as good as self-contained.

        They are functional properties that patterns match and that depend on nothing. None if more is in the way.
        """
        found = {self._owners.get(self.uncertain.of(atom)) for atom in self._read if atom in self.uncertain}
        roots = {each for each in found if each and each.kind is Kind.FUNCTION and not (each.calls or each.constraints)}
        is_plain = roots == found and not any(self.has_guards(each) or each.is_continuous for each in roots)
        return roots if is_plain and self._has_no_consequences else None

    def guards_of(self, resident: Resident) -> set[int] | None:
        """The terms whose triples it may read. None if there is no telling, or if rules tie terms together."""
        found = {self._owners.get(self.uncertain.of(a)) for a in self._reads[resident.term] if a in self.uncertain}
        return {each.term for each in found if each} if None not in found and self._has_no_consequences else None

    @cached_property
    def _has_no_consequences(self) -> bool:
        return not (self._soft or self.rules()) and all(map(self._only_denies, self.constraints))

    def has_guards(self, resident: Resident) -> bool:
        return bool(self.guards(resident))

    def guards(self, resident: Resident) -> list[Atom]:
        """The uncertain triples on which its population or its states may depend."""
        pattern = (*resident.population.pattern.top, *resident.population.pattern.inner) if resident.population else ()
        atoms = (atom for atoms in (pattern, *resident.membership, *resident.range) for atom in atoms)
        return [atom for atom in atoms if atom in self.uncertain]

    def _spread(self, rules: Sequence[Rule]) -> list[Rule]:
        """The rules that can fire on an uncertain triple, and tell something new."""
        plain, touched = self.plain, dict[Rule, None]()
        for key, resident in self._owners.items():
            for rule, atom in plain.news(resident, key[1], self._schema):
                touched[rule] = None
                self._derive([atom])
        # Of these there is no telling what else is known, so every plain rule counts.
        unforeseen = Keys(self._type, self._soft)
        pending = list(rules)
        while found := [r for r in pending if (r.body[0] in unforeseen if r in plain else self._uncertain_atoms(r))]:
            touched |= (taken := dict.fromkeys(found))
            pending = [rule for rule in pending if rule not in taken]
            heads = [atom for rule in found if not self._is_constraint(rule) for atom in rule.head]
            unforeseen.add(map(unforeseen.of, heads))
            self._derive(heads)
        return list(touched)

    def _derive(self, atoms: Sequence[Atom]) -> None:
        for keys in (self.uncertain, self.derived):
            keys.add(map(keys.of, atoms))

    def _is_constraint(self, rule: Rule) -> bool:
        """Uncertain triples never make two individuals one: a rule that would is a constraint."""
        return all(atom[1] == self._same_as for atom in rule.head)

    def _uncertain_atoms(self, rule: Rule) -> list[Atom]:
        found = [atom for atom in rule.body if atom in self.uncertain]
        constructor = {"complement": OWL.complementOf, ON_INDIVIDUALS: OWL.onProperty}.get(rule.name)
        # The class that such a rule leaves open is not any class, but an anonymous one of its sort.
        if found and constructor and not self.uncertain.has_class_among(self._schema.graph[constructor].subjects):
            return [atom for atom in found if atom[1] != self._type or not isinstance(atom[2], str)]
        return found

    def _only_denies(self, rule: Rule) -> bool:
        """Whether negative findings, or a variable's having one state, already say all that a constraint does."""
        owners = {self._owners.get(self.uncertain.of(atom)) for atom in self._uncertain_atoms(rule)}
        return rule.name in DENIALS and len(owners) == 1 and None not in owners


def read_atoms(resident: Resident, residents: Mapping[int, Resident], schema: Schema) -> Iterator[Atom]:
    yield from _open_atoms(resident, residents, schema)
    yield from (atom for constraint in resident.constraints for atom in constraint.pattern.settled)


def _open_atoms(resident: Resident, residents: Mapping[int, Resident], schema: Schema) -> Iterator[Atom]:
    """What it reads in each world anew."""
    for constraint in resident.constraints:
        yield from (*constraint.pattern.top, *constraint.pattern.inner)
    for atoms in (*resident.membership, *resident.range):
        yield from atoms
    yield from filter(None, (graph_atom(call, residents, schema) for call, _ in resident.calls))
