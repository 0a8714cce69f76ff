"""What the ontology says of a term: its sort, its domain and range, its other names and what lies above it."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from itertools import count, product, takewhile
from math import prod

from ontoprob.arrays import ints
from ontoprob.errors import Fault, LimitError
from ontoprob.graph.graph import Graph
from ontoprob.graph.join import Atom
from ontoprob.graph.syntaxes import MAX_DEPTH
from ontoprob.graph.vocabulary import FALSE, OWL, RDF, RDFS, TRUE
from ontoprob.rules.closure import Closure
from ontoprob.theory.claims import SWRL
from ontoprob.theory.model import Alternatives

MAX_ALTERNATIVES = 100_000
"""Of the unions in a domain or range, multiplied out."""
MAX_EXPRESSIONS = 10_000
"""Unions and intersections in one domain or range, each counted as often as it is used."""

_PROPERTY_TYPES = (
    RDF.Property,
    *(OWL[f"{sort}Property"] for sort in ("Object", "Datatype", "Annotation", "Functional", "InverseFunctional")),
    *(OWL[f"{sort}Property"] for sort in ("Symmetric", "Asymmetric", "Transitive", "Reflexive", "Irreflexive")),
)


def conjoin(parts: Iterable[Alternatives]) -> Alternatives:
    if prod(map(len, parts := list(parts))) > MAX_ALTERNATIVES:
        raise _too_large(f"has more than {MAX_ALTERNATIVES:,} combinations of alternatives")
    return tuple(sum(conjunctions, ()) for conjunctions in product(*parts))


def _entered(class_: int, within: frozenset[int], visits: Iterator[int]) -> frozenset[int]:
    """The classes that a walk through a class expression is in, after one more step down."""
    if len(within) == MAX_DEPTH or next(visits) == MAX_EXPRESSIONS:
        raise _too_large(f"nests more than {MAX_DEPTH} deep, or has more than {MAX_EXPRESSIONS:,} parts")
    return within | {class_}


def _too_large(problem: str) -> LimitError:
    cure = "Use a named class in its place, and state what is in that with rdfs:subClassOf."
    return LimitError(Fault("pattern-too-large", f"A domain or range {problem}.", cure))


class Schema:
    def __init__(self, asserted: Graph, closure: Closure, claimed: Graph) -> None:
        self.graph = closure.graph
        self.terms = closure.graph.terms
        self.asserted, self.closure, self.claimed = asserted, closure, claimed
        self._usages = self.graph, claimed
        """A term that only doubtful statements use is a class or a property all the same."""
        self._synonyms: dict[int, frozenset[tuple[int, bool]]] = {}
        self.false, self.true = self.canonical([self.terms[FALSE], self.terms[TRUE]])

    def canonical(self, terms: Iterable[int]) -> list[int]:
        found: list[int] = self.closure.canonical(ints(list(terms))).tolist()
        return list(dict.fromkeys(found))

    def canonical_atoms(self, atoms: Iterable[Atom]) -> Iterator[Atom]:
        for atom in atoms:
            subject, predicate, object_ = (s if isinstance(s, str) else self.canonical([s])[0] for s in atom)
            yield subject, predicate, object_

    def is_a(self, term: int, *types: str) -> bool:
        return not {self.terms[name] for name in types}.isdisjoint(self.graph.objects(term, RDF.type))

    def is_class(self, term: int) -> bool:
        related = self._mentions(term, RDFS.subClassOf, OWL.equivalentClass, OWL.disjointWith)
        uses = RDFS.domain, RDFS.range, RDF.type, SWRL.classPredicate, OWL.someValuesFrom, OWL.complementOf
        return self.is_a(term, OWL.Class, RDFS.Class) or related or self._is_object(term, *uses)

    def is_property(self, term: int) -> bool:
        related = self._mentions(term, RDFS.subPropertyOf, OWL.equivalentProperty, OWL.inverseOf)
        described = any(
            graph[term]
            or any(graph.objects(term, predicate) for predicate in (RDFS.domain, RDFS.range, OWL.propertyChainAxiom))
            or any((term, RDF.type, type_) in graph for type_ in _PROPERTY_TYPES)
            for graph in self._usages
        )
        return described or related or self._is_object(term, SWRL.propertyPredicate, OWL.onProperty)

    def is_functional(self, term: int) -> bool:
        return any(
            self.is_a(name, OWL.InverseFunctionalProperty if inverse else OWL.FunctionalProperty)
            for name, inverse in self.synonyms(term)
        )

    def is_symmetric(self, term: int) -> bool:
        synonyms = self.synonyms(term)
        return (term, True) in synonyms or any(self.is_a(name, OWL.SymmetricProperty) for name, _ in synonyms)

    def is_datatype(self, term: int) -> bool:
        text = self.terms.text(term)
        is_built_in = "/2001/XMLSchema#" in text or text in (RDFS.Literal, RDF.langString, RDF.PlainLiteral, OWL.real)
        return is_built_in or self.is_a(term, RDFS.Datatype)

    def synonyms(self, term: int) -> set[tuple[int, bool]]:
        """The term and all that are equivalent or inverse to it, each with whether it is the inverse."""
        if term in self._synonyms:
            return set(self._synonyms[term])
        found, pending = {(term, False)}, [(term, False)]
        while pending:
            name, inverse = pending.pop()
            same = self._linked(name, OWL.equivalentProperty) | self._linked(name, OWL.equivalentClass)
            same |= {above for above in self.above(name) if name in self.above(above)}
            near = {(other, inverse) for other in same} | {(o, not inverse) for o in self._linked(name, OWL.inverseOf)}
            pending += near - found
            found |= near
        self._synonyms[term] = frozenset(found)
        return found

    def above(self, term: int) -> set[int]:
        """All superclasses or super-properties."""
        return {*self.graph.objects(term, RDFS.subClassOf), *self.graph.objects(term, RDFS.subPropertyOf)} - {term}

    def properties_above(self, term: int) -> set[tuple[int, bool]]:
        """The properties that each statement with this one implies, each with whether it is turned round."""
        found = self.synonyms(term)
        pending = list(found)
        while pending:
            name, inverse = pending.pop()
            near = {(other, inverse != turned) for above in self.above(name) for other, turned in self.synonyms(above)}
            pending += near - found
            found |= near
        return found

    def named_superclasses(self, term: int) -> list[int]:
        """As asserted with certainty."""
        same = {name for name, _ in self.synonyms(term)}
        found = self.canonical(self.closure.asserted.objects(term, RDFS.subClassOf))
        return [above for above in self._informative(found) if self.is_named(above) and above not in same]

    def ends(self, term: int, *, objects: bool) -> list[int]:
        """The domains or ranges: its own; failing that its synonyms'; failing that its super-properties'."""

        def of(properties: Iterable[tuple[int, bool]]) -> list[int]:
            found = (
                end
                for name, inverse in sorted(properties)
                for end in self.closure.asserted.objects(name, RDFS.range if objects != inverse else RDFS.domain)
            )
            return self._informative(self.canonical(found))

        return of([(term, False)]) or of(self.synonyms(term)) or of(self.properties_above(term))

    def membership(self, variable: str, class_: int) -> Alternatives:
        """Triple patterns that say that a variable is in a class."""
        visits = count()

        def of(class_: int, within: frozenset[int]) -> Alternatives:
            if not self.is_named(class_) and class_ not in within:
                if united := self._operands(class_, OWL.unionOf):
                    within = _entered(class_, within, visits)
                    return tuple(atoms for part in united for atoms in of(part, within))
                if intersected := self._operands(class_, OWL.intersectionOf):
                    within = _entered(class_, within, visits)
                    return conjoin(of(part, within) for part in intersected)
            return (((variable, self.terms[RDF.type], class_),),)

        return of(class_, frozenset())

    def enumeration(self, class_: int) -> set[int] | None:
        """The members of a class or datatype that is closed by `owl:oneOf`."""
        visits = count()

        def of(class_: int, within: frozenset[int]) -> set[int] | None:
            for name, _ in () if class_ in within else sorted(self.synonyms(class_)):
                if members := self._operands(name, OWL.oneOf):
                    return set(members)
                if united := self._operands(name, OWL.unionOf):
                    inside = _entered(class_, within, visits)
                    parts = list(takewhile(bool, (of(part, inside) for part in united)))
                    if len(parts) == len(united):
                        return {member for part in parts for member in part or ()}
            return None

        return of(class_, frozenset())

    def with_plain_twins(self, terms: Iterable[int]) -> frozenset[int]:
        """The terms, and the plain strings that a distribution may write for those with a language tag."""
        found = ints(list(terms))
        return frozenset([*found.tolist(), *self.terms.untagged(found).tolist()])

    def is_named(self, term: int) -> bool:
        return self.terms.text(term).startswith("<")

    def _operands(self, term: int, constructor: str) -> list[int]:
        return [item for head in self.graph.objects(term, constructor) for item in self.graph.items(head)]

    def _informative(self, classes: list[int]) -> list[int]:
        return [class_ for class_ in classes if self.terms.text(class_) not in (OWL.Thing, RDFS.Resource)]

    def _linked(self, term: int, predicate: str) -> set[int]:
        return {*self.graph.objects(term, predicate), *self.graph.subjects(predicate, term).tolist()}

    def _mentions(self, term: int, *predicates: str) -> bool:
        is_subject = any(graph.objects(term, predicate) for graph in self._usages for predicate in predicates)
        return is_subject or self._is_object(term, *predicates)

    def _is_object(self, term: int, *predicates: str) -> bool:
        return any(len(graph.subjects(predicate, term)) for graph in self._usages for predicate in predicates)
