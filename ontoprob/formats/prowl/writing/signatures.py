"""The resident node of an uncertain term: the classes of its arguments, its states and its findings."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence

import numpy as np

from ontoprob.arrays import Ints
from ontoprob.formats.prowl import mebn
from ontoprob.formats.prowl.writing.catalogue import TRUTHS, Catalogue, UnsayableError
from ontoprob.formats.prowl.writing.scripts import Parent
from ontoprob.graph.join import Atom
from ontoprob.graph.patterns.algebra import Triples
from ontoprob.graph.vocabulary import FALSE, RDF, TRUE
from ontoprob.grounding.rows import OWNER
from ontoprob.grounding.variables import Block
from ontoprob.theory.expressions import Call, Condition, Constant, Expression, Proportional, Variable, walk
from ontoprob.theory.model import Kind


class Signature:
    def __init__(self, catalogue: Catalogue, block: Block) -> None:
        self._catalogue, self.block, self.resident = catalogue, block, block.population.resident
        self._situation, resident = catalogue.situation, self.resident
        self._type = self._situation.terms[RDF.type]
        self._refuse_others()
        self.name = catalogue.name_of(resident.term)
        pattern = resident.population and resident.population.pattern
        atoms = list(dict.fromkeys([*(pattern.top if pattern else ()), *resident.membership[0]]))
        self.guards = self._guards(atoms)
        """Where these fail, a variable is false or has no value."""
        self.candidates: list[tuple[int, ...]] = []
        """The states of each variable, if they differ."""
        self.states, range_ = self._states(atoms)
        certain = [each for each in atoms if self._class_of(each, resident.arguments)]
        is_plain = not pattern or (
            not pattern.group.filters and all(isinstance(x, Triples) for x in pattern.group.elements)
        )
        others = len(atoms) - len(certain) - len(self.guards) - resident.has_candidates
        is_exact = is_plain and not (others or resident.membership[1:])
        self.is_product = len(resident.arguments) == 1 or is_exact
        """Whether there is a variable for every tuple of its classes."""
        self.types = [self._class(place, certain, is_exact) for place in range(len(resident.arguments))]
        self.may_lack = not self.is_product or bool(self.guards and not resident.is_boolean) or () in self.candidates
        self.labels = {catalogue.state(term): term for term in self.states}
        is_boolean = {TRUE, FALSE} <= self.labels.keys()
        if (TRUE in self.labels or FALSE in self.labels) and not (is_boolean and self.labels.keys() <= set(TRUTHS)):
            raise UnsayableError("true or false among other states")
        if self.may_lack and mebn.ABSURD in self.labels:
            raise UnsayableError("a state called absurd beside having no value")
        names = [catalogue.word(name) for name in resident.arguments]
        states = TRUTHS if is_boolean else list(dict.fromkeys([*self.labels, mebn.ABSURD]))
        comment = f"The uncertain term {self._situation.terms.lexical(resident.term)}"
        self.node = catalogue.add(self.name, dict(zip(names, self.types, strict=True)), names, states, comment)
        named = {part.term for part in walk(*resident.expressions) if isinstance(part, Constant)}
        is_open = named.isdisjoint(self.states) and not (self.may_lack or self.candidates or mebn.ABSURD in self.labels)
        if range_ is not None and is_open and catalogue.members(range_) == self.states:
            self.node.states, self.node.range = [], catalogue.class_(range_)
        self._add_findings()

    def parent(self, variables: Sequence[str]) -> Parent:
        if self._has_plain_facts:
            raise UnsayableError(f"a finding of {self.resident.name} outside its population, which something reads")
        values = {label: float(term) for label, term in self.labels.items()}
        lacking = {mebn.ABSURD: math.nan} if self.may_lack else {}
        return Parent(mebn.Call(self.name, tuple(map(mebn.Variable, variables))), values | lacking)

    def is_outside(self, columns: Sequence[Ints]) -> bool:
        """Whether some of the tuples have a member that is not of its argument's class."""
        pairs = zip(columns, self.block.population.columns, strict=True)
        return not all(np.isin(used, own).all() for used, own in pairs)

    def entities(self, arguments: Sequence[int]) -> tuple[str, ...]:
        return tuple(map(self._catalogue.entity, arguments, self.types))

    def _refuse_others(self) -> None:
        resident = self.resident
        reasons = {
            "a continuous variable (`normal`)": resident.is_continuous,
            "a decision": resident.default is not None,
            "op:weight": resident.weight != 1,
            "that a relation has one variable for both directions": resident.is_symmetric,
            "`proportional`": any(isinstance(each, Proportional) for each in resident.expressions),
            "that rules decide it in some worlds": self._catalogue.grounder.lineage.decided(self.block) is not None,
        }
        for reason in filter(reasons.__getitem__, reasons):
            raise UnsayableError(reason)

    def _class_of(self, atom: Atom, names: Sequence[str]) -> bool:
        """Whether it puts one of the ?variables in a certain class."""
        subject, predicate, object_ = atom
        is_typing = subject in names and predicate == self._type and not isinstance(object_, str)
        return is_typing and self._catalogue.is_certain_class(int(object_))

    def _guards(self, atoms: Sequence[Atom]) -> list[Condition]:
        population, found = self.block.population, list(filter(None, (guard(x, self._catalogue) for x in atoms)))
        is_local = all(part.name in self.resident.arguments for part in walk(*found) if isinstance(part, Variable))
        is_certain = self._catalogue.grounder.worlds.is_certain(population.members).all()
        is_derived = any(
            is_uncertain_anyway(atom, self._catalogue) for atom in atoms if not guard(atom, self._catalogue)
        )
        if not is_local or is_derived or (self.resident.membership[1:] and not is_certain):
            raise UnsayableError("a population that depends on uncertain triples about others, or on derived ones")
        return found

    def _states(self, atoms: Sequence[Atom]) -> tuple[list[int], int | None]:
        """And the class that they are the members of, if there is one."""
        resident, name = self.resident, self.resident.candidate
        own = [each for each in atoms if name in each] if resident.has_candidates else list(resident.range[0])
        is_ranged = len(own) == 1 and self._class_of(own[0], [name]) and not resident.range[1:]
        range_ = int(own[0][2]) if is_ranged and resident.states is None else None
        if resident.term in self._situation.states:
            return self._situation.states[resident.term].tolist(), range_
        population, worlds = self.block.population, self._catalogue.grounder.worlds
        owners, _, terms = population.states.cells(np.arange(len(population)))
        offered = population.candidates
        if offered and not worlds.is_certain(offered).all():
            sure = offered.table.where(worlds.is_certain(offered))
            if sure.distinct([OWNER, name]).size < len(terms):
                raise UnsayableError("a state that exists only in some worlds")
        lists = [tuple(each.tolist()) for each in np.split(terms, owners.searchsorted(range(1, len(population))))]
        if not len(population):
            return sorted(set(self._catalogue.members(range_ or -1)) | set(resident.states or ())), range_
        self.candidates = lists if len(set(lists)) > 1 or not lists[0] else []
        return sorted(set(terms.tolist())), range_

    def _class(self, place: int, atoms: Sequence[Atom], is_exact: bool) -> str:
        catalogue, name = self._catalogue, self.resident.arguments[place]
        classes = [int(class_) for subject, _, class_ in atoms if subject == name]
        members = sorted(set(self.block.population.columns[place].tolist()))
        if is_exact and len(classes) == 1 and (not members or members == catalogue.members(classes[0])):
            return catalogue.class_(classes[0])
        above = catalogue.class_(classes[0]) if classes and not self.resident.membership[1:] else None
        return catalogue.new_class(f"{self.name} {name}", members, above)

    def _add_findings(self) -> None:
        findings, population = self._situation.findings[self.resident.term], self.block.population
        self._has_plain_facts = bool((population.find(findings.arguments) < 0).any())
        observed, states = self.block.observed, population.states
        values = np.append(states.members.objects, -1)[
            np.where(observed < 0, -1, states.starts[states.lists] + observed)
        ]
        rows = zip(*(column.tolist() for column in population.columns), values.tolist(), strict=True)
        self._catalogue.findings[self.name] = [
            (self.entities(arguments), self._catalogue.state(value)) for *arguments, value in rows if value >= 0
        ]


Signatures = Mapping[int, Signature]


def guard(atom: Atom, catalogue: Catalogue) -> Condition | None:
    """A triple pattern on an uncertain term, as the condition that it holds."""
    subject, object_ = (Variable(0, x) if isinstance(x, str) else Constant(0, x) for x in (atom[0], atom[2]))
    for resident in catalogue.residents_by_predicate.get(atom[1], ()):
        call: Expression = Call(0, resident.term, (subject, object_)[: len(resident.arguments)])
        if resident.kind is Kind.RELATION or (resident.kind is Kind.CLASS and atom[2] == resident.term):
            return Condition(0, "holds", (call,))
        if resident.kind is Kind.FUNCTION or (resident.kind is Kind.PARTITION and atom[2] in (resident.states or ())):
            return Condition(0, "=", (call, object_))
    return None


def is_uncertain_anyway(atom: Atom, catalogue: Catalogue) -> bool:
    """Whether a pattern that is on no uncertain term may match a triple that holds only in some worlds."""
    uncertain, (_, predicate, object_) = catalogue.grounder.worlds.uncertain, atom
    if isinstance(predicate, str):
        return bool(uncertain)
    return bool(len(uncertain[predicate]) if isinstance(object_, str) else len(uncertain.subjects(predicate, object_)))
