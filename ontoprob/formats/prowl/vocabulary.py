"""The terms of the converted model, and how its strings spell them."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import groupby

from ontoprob.formats.prowl.blocks import may_be_absurd
from ontoprob.formats.prowl.mebn import ABSURD, Resident, Theory, local
from ontoprob.formats.prowl.report import Report, UntranslatableError
from ontoprob.formats.prowl.signatures import SITUATION, Form, Signature, situation_of
from ontoprob.formats.statements import Triple
from ontoprob.graph import spelling
from ontoprob.graph.abbreviation import Abbreviator
from ontoprob.graph.vocabulary import FALSE, OWL, RDF, TRUE, WELL_KNOWN_PREFIXES


class Vocabulary:
    """What is in the namespace of the MTheory moves to `base`. Other terms stay where they are."""

    def __init__(self, theory: Theory, base: str) -> None:
        self.theory, self.base = theory, base
        self.prefixes = {**{name: WELL_KNOWN_PREFIXES[name] for name in ("op", "owl", "rdf", "rdfs", "xsd")}, "": base}
        self._abbreviator = Abbreviator(self.prefixes)
        self.used_classes: set[str] = set()
        self.entities = {local(each).lower(): self.moved(each) for each in theory.entities}
        self.awaited: dict[str, str] = {}
        """Entities that only scripts name. Findings may give them a class."""
        self.signatures = {name: self._signature(resident) for name, resident in theory.residents.items()}
        self.moved_classes = set(map(self.moved, theory.classes))
        uses = Counter(self.moved(each.linked) for each in theory.residents.values() if each.linked)
        terms = {each.term for each in self.signatures.values()}
        self.aliases = {linked for linked, count in uses.items() if count == 1 and linked not in terms}
        """The properties that can be another name for one resident's term."""
        self.states = {name: {local(x): x for x in resident.states} for name, resident in theory.residents.items()}
        """Those of each resident, by their names in a script."""

    def refuse_clashes(self, report: Report) -> None:
        """The properties that the conversion makes up must differ from the residents, and from each other."""
        made = [self.previous(class_) for class_ in self.theory.orders]
        for signature in self.signatures.values():
            links = (*signature.arguments, "value") if signature.form is Form.TUPLE else ()
            made += [signature.term, *map(signature.link, links)]
        for term in (each for each, count in Counter(made).items() if count > 1):
            with report.at(local(term)):
                message = "The converted model needs this name twice: it also writes findings or an order with it."
                raise UntranslatableError(message, "Rename the resident node.")

    def new(self, name: str) -> str:
        return spelling.iri(self.base + name)

    def moved(self, term: str) -> str:
        old = f"<{self.theory.namespace}"
        return f"<{self.base}{term.removeprefix(old)}" if term.startswith(old) else term

    def class_(self, term: str) -> str:
        """`owl:Thing` lists no members, so it gets a name of the model's own. A resident keeps its name first."""
        moved = self.new("Thing") if term == OWL.Thing else self.moved(term)
        if local(moved) in self.theory.residents and moved == self.new(local(moved)):
            moved = self.new(f"class/{local(moved)}")
        self.used_classes.add(moved)
        return moved

    def previous(self, class_: str) -> str:
        return self.new(f"previous_{local(class_)}")

    def entity(self, name: str) -> str:
        return self.entities.get(name.lower()) or self.awaited.setdefault(name.lower(), self.new(name))

    def state(self, resident: Resident, term: str) -> str:
        if term == ABSURD:  # Beside true and false it is a literal, as one property cannot have both sorts.
            return spelling.literal(ABSURD) if resident.is_boolean else self.new(ABSURD)
        return self.moved(term)

    def short(self, term: str) -> str:
        return {TRUE: "true", FALSE: "false"}.get(term) or (term if term[0] == "?" else self._abbreviator.one(term))

    def padded(self, name: str, arguments: Sequence[str]) -> Sequence[str]:
        return arguments or [situation_of(self.signatures[name].types[0])]

    def call(self, name: str, arguments: Sequence[str]) -> str:
        return f"{self.short(self.signatures[name].term)}({', '.join(map(self.short, self.padded(name, arguments)))})"

    def pattern(self, triples: Iterable[Triple]) -> str:
        def said(predicate: str, object_: str) -> str:
            return f"{'a' if predicate == RDF.type else self.short(predicate)} {self.short(object_)}"

        runs = groupby(triples, key=lambda triple: triple[0])
        return " ".join(f"{self.short(s)} {' ; '.join(said(p, o) for _, p, o in run)} ." for s, run in runs)

    def _signature(self, resident: Resident) -> Signature:
        listed = resident.states if resident.states or resident.range else [TRUE, FALSE]
        kept = [each for each in listed if each != ABSURD or may_be_absurd(resident)]
        states = tuple(self.state(resident, each) for each in kept)
        form = Form.FUNCTION if len(resident.arguments) < 2 else Form.TUPLE
        if len(resident.arguments) == 2 and set(states) == {TRUE, FALSE}:
            form = Form.RELATION
        types = tuple(map(self.class_, resident.types or [self.new(SITUATION)]))
        arguments = tuple(variable(name)[1:] for name in resident.arguments or ["this"])
        range_ = resident.range and self.class_(resident.range)
        return Signature(self.new(resident.name), form, arguments, types, states, range_)


def variable(name: str) -> str:
    """An ordinary variable as a ?variable. Two names mean something already."""
    name = "".join(letter if letter.isalnum() else "_" for letter in name)
    return f"?{name}_" if name in ("that", "value") else f"?{name}"
