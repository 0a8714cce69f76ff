"""The MTheory while it is being built, and what PR-OWL calls each term."""

from __future__ import annotations

import re
from collections.abc import Container, Iterable, Sequence
from itertools import chain

from ontoprob.formats.identifiers import Identifiers, plain_name
from ontoprob.formats.prowl import mebn
from ontoprob.graph.patterns.algebra import all_atoms
from ontoprob.graph.vocabulary import FALSE, RDF, RDFS, TRUE
from ontoprob.grounding.grounder import Grounder
from ontoprob.theory.model import Kind, Resident

TRUTHS = [TRUE, FALSE, mebn.ABSURD]
_KEYWORDS = ("if", "any", "all", "have", "else", "cardinality", "min", "max", "true", "false", "absurd")

Finding = tuple[tuple[str, ...], str]
"""Arguments and a value."""


class UnsayableError(Exception):
    """Its text completes "The export to PR-OWL cannot say"."""


class Catalogue:
    """UnBBayes knows a thing by its local name, in any letter case, so all terms move to one namespace."""

    def __init__(self, grounder: Grounder, name: str) -> None:
        self.grounder, self.situation = grounder, grounder.worlds.situation
        self._text, self._type = self.situation.terms.text, self.situation.terms[RDF.type]
        # UnBBayes would take a state for the class of its name.
        states = (plain_name(self._text(term)) for each in self.situation.states.values() for term in each.tolist())
        self._identifiers, self._class_identifiers = Identifiers(_KEYWORDS), Identifiers(states)
        terms = self._terms()
        namespaces = {re.sub("[^#]*$", "", text[1:]) for text in map(self._text, terms) if text[0] == "<"}
        namespace = namespaces.pop() if len(namespaces) == 1 else ""
        self.name = Identifiers().new(name)
        self.theory = mebn.Theory("", namespace or f"http://example.org/{self.name}#")
        self.residents_by_predicate: dict[int | str | None, list[Resident]] = {}
        for resident in self.situation.residents.values():
            if resident.kind is not Kind.RANDOM_VARIABLE:
                self.residents_by_predicate.setdefault(resident.predicate, []).append(resident)
        self.findings: dict[str, list[Finding]] = {}
        self.origins: dict[str, str] = {}
        """The term that each name stands for."""
        self.precomputed: list[str] = []
        """The nodes whose findings were worked out from the data, and that new data would need too."""
        self._names, self._words, self._classes = dict[int, str](), dict[object, str](), dict[int, str]()
        self._relations: dict[tuple[int, int | None], str] = {}
        self._state_classes: dict[str, str] = {}
        self.top = self.iri(self._class_identifiers.new("Entity"))
        self.theory.classes[self.top] = []
        for term in terms:  # The user's terms choose first.
            self._names[term] = self.fresh(plain_name(self._text(term)))

    def iri(self, name: str) -> str:
        return f"<{self.theory.namespace}{name}>"

    def fresh(self, *words: str) -> str:
        return self._identifiers.new(*words)

    def word(self, hint: str, meaning: object = None) -> str:
        """The name of an ordinary variable or of a helper's state, the same wherever it is used."""
        if (hint, meaning) not in self._words:
            self._words[hint, meaning] = self.fresh(hint)
        return self._words[hint, meaning]

    def name_of(self, term: int) -> str:
        if term not in self._names:
            self._names[term] = self.fresh(plain_name(self._text(term)))
        self.origins[self._names[term]] = self._text(term)
        return self._names[term]

    def state(self, term: int) -> str:
        if (text := self._text(term)) in (TRUE, FALSE):
            return text
        return mebn.ABSURD if plain_name(text) == mebn.ABSURD else self.iri(self.name_of(term))

    def entity(self, term: int, class_: str) -> str:
        if self._text(term)[0] == '"':
            raise UnsayableError(f"a literal, {self.situation.names.short(term)}, where an individual belongs")
        classes = self.theory.entities.setdefault(iri := self.iri(self.name_of(term)), [])
        classes += [class_] * (class_ not in classes)
        return iri

    def members(self, class_: int) -> list[int]:
        found: list[int] = self.situation.graph.subjects(self._type, class_).tolist()
        return found

    def class_(self, term: int) -> str:
        if term not in self._classes:
            self._classes[term] = self.new_class(plain_name(self._text(term)), self.members(term))
            above = self.situation.schema.above
            for other, iri in self._classes.items():
                if (other in above(term)) != (term in above(other)) and other != term:
                    low, high = (self._classes[term], iri) if other in above(term) else (iri, self._classes[term])
                    self.theory.classes[low].append(high)
        return self._classes[term]

    def new_class(self, name: str, members: Iterable[int], above: str | None = None) -> str:
        iri = self.iri(self._class_identifiers.new(name))
        self.theory.classes[iri] = [above or self.top]
        for member in members:
            self.entity(member, iri)
        return iri

    def class_of_states(self, name: str, states: Iterable[int]) -> str:
        if name not in self._state_classes:
            self._state_classes[name] = self.new_class(f"{name} state", states)
        return self._state_classes[name]

    def members_of(self, class_: str) -> Container[str]:
        entities = self.theory.entities
        return entities if class_ == self.top else {each for each in entities if class_ in entities[each]}

    def add(
        self, name: str, types: dict[str, str], arguments: Sequence[str], states: Sequence[str], comment: str
    ) -> mebn.Resident:
        """A resident node, in an MFrag of its own."""
        fragment = mebn.Fragment(f"{name}_MFrag", types)
        self.theory.residents[name] = mebn.Resident(name, fragment, tuple(arguments), list(states), comment=comment)
        self.findings[name] = []
        return self.theory.residents[name]

    def table(self, name: str, types: Sequence[str | None], rows: Iterable[Sequence[int]], comment: str) -> str:
        """A Boolean node for contexts, with a finding for each tuple that it holds for."""
        classes = {self.word(f"x{place + 1}"): class_ or self.top for place, class_ in enumerate(types)}
        findings = [(tuple(map(self.entity, row, classes.values())), TRUE) for row in rows]
        self.add(name, classes, list(classes), TRUTHS, comment).script = "[ true = 0.5, false = 0.5, absurd = 0 ]"
        self.findings[name] = findings
        return name

    def relation(self, predicate: int, class_: int | None = None) -> str:
        """The node for the certain triples of a property, or for the members of a class."""
        if (predicate, class_) not in self._relations:
            situation, term = self.situation, predicate if class_ is None else class_
            comment = f"Holds where {situation.names.short(term)} is known to. It serves contexts only."
            if class_ is not None:
                name = self.fresh("is", plain_name(self._text(class_)))
                self.table(name, [None], [[each] for each in self.members(class_)], comment)
            else:
                own, pairs = self.name_of(term), situation.graph[predicate]
                name = self.fresh("known", own) if term in situation.residents else own
                ends = [self._end(predicate, end) for end in (RDFS.domain, RDFS.range)]
                self.table(name, ends, zip(pairs.subjects.tolist(), pairs.objects.tolist(), strict=True), comment)
            self._relations[predicate, class_] = name
        return self._relations[predicate, class_]

    def identity(self, entity: str | None) -> str:
        """The node that is true of one entity alone; with None, of two that are the same."""
        name = self.word(f"is {mebn.local(entity)}" if entity else "isSame", "node")
        if name not in self.theory.residents:
            variables = [self.word("x1"), self.word("x2")][: 1 if entity else 2]
            node = self.add(name, dict.fromkeys(variables, self.top), variables, TRUTHS, "A test of identity.")
            test = f"if any {'.'.join(variables)} have ( {variables[0]} = {mebn.local(entity or variables[1])} )"
            node.script = f"{test} [ true = 1, false = 0, absurd = 0 ] else [ true = 0, false = 1, absurd = 0 ]"
        return name

    def is_certain_class(self, term: int) -> bool:
        return self.situation.schema.is_named(term) and term not in self.situation.certainty.uncertain

    def _end(self, predicate: int, end: str) -> str | None:
        classes = [each for each in self.situation.graph.objects(predicate, end) if self.is_certain_class(each)]
        if len(stated := set(classes) & set(self.situation.dataset.graph.objects(predicate, end))) != 1:
            return None
        pairs = self.situation.graph[predicate]
        used = (pairs.subjects if end == RDFS.domain else pairs.objects).tolist()
        return self.class_(class_) if set(used) <= set(self.members(class_ := stated.pop())) else None

    def _terms(self) -> list[int]:
        situation, populations = self.situation, self.grounder.worlds.populations.values()
        groups = [context.pattern.group for each in situation.residents.values() for context in each.contexts]
        predicates = [p for group in groups for _, p, _ in all_atoms(group) if isinstance(p, int) and p != self._type]
        tables = [*(each.arguments for each in populations), *(each.table for each in self.grounder.contexts.values())]
        columns = (column for table in tables for name, column in table.columns.items() if name[0] not in "#_")
        named = [term for term in dict.fromkeys(chain.from_iterable(each.tolist() for each in columns)) if term >= 0]
        states = [term for each in situation.states.values() for term in each.tolist()]
        terms = dict.fromkeys([*situation.residents, *states, *predicates, *named])
        return [term for term in terms if self._text(term)[0] == "<" and plain_name(self._text(term)) != mebn.ABSURD]
