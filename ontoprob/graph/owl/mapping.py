"""From the structure of an ontology to triples, by the W3C's "Mapping to RDF Graphs" and SWRL's RDF syntax."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import count, pairwise

import polars as pl

from ontoprob.errors import did_you_mean
from ontoprob.graph.owl.structure import CHARACTERISTICS, ENTITIES, Construct, MalformedError, Ontology, Part
from ontoprob.graph.parsed import Parsed
from ontoprob.graph.vocabulary import OWL, RDF, RDFS, TRUE, Namespace

_SWRL = Namespace("http://www.w3.org/2003/11/swrl#")
_FAMILIES = ("Object", "Data")

_PAIRS = {
    "SubClassOf": RDFS.subClassOf,
    "InverseObjectProperties": OWL.inverseOf,
    "DatatypeDefinition": OWL.equivalentClass,
    **{f"Sub{family}PropertyOf": RDFS.subPropertyOf for family in (*_FAMILIES, "Annotation")},
    **{f"{family}PropertyDomain": RDFS.domain for family in (*_FAMILIES, "Annotation")},
    **{f"{family}PropertyRange": RDFS.range for family in (*_FAMILIES, "Annotation")},
}
_CHARACTERISTICS = {
    "FunctionalDataProperty": OWL.FunctionalProperty,
    **{f"{name}ObjectProperty": OWL[f"{name}Property"] for name in CHARACTERISTICS},
}
_EQUALS = {
    "EquivalentClasses": OWL.equivalentClass,
    "SameIndividual": OWL.sameAs,
    **{f"Equivalent{family}Properties": OWL.equivalentProperty for family in _FAMILIES},
}
_UNEQUALS = {
    "DisjointClasses": (OWL.disjointWith, OWL.AllDisjointClasses),
    **{f"Disjoint{family}Properties": (OWL.propertyDisjointWith, OWL.AllDisjointProperties) for family in _FAMILIES},
}
_OWNED_LISTS = {"DisjointUnion": OWL.disjointUnionOf, "HasKey": OWL.hasKey}
_ASSERTIONS = ("ObjectPropertyAssertion", "DataPropertyAssertion", "AnnotationAssertion")
_DENIALS = {"NegativeObjectPropertyAssertion": OWL.targetIndividual, "NegativeDataPropertyAssertion": OWL.targetValue}
_AXIOMS = (*_PAIRS, *_CHARACTERISTICS, *_EQUALS, *_UNEQUALS, *_OWNED_LISTS, *_ASSERTIONS, *_DENIALS)
_AXIOMS += ("Declaration", "ClassAssertion", "DifferentIndividuals", "DLSafeRule", "Import")

_SETS = {"IntersectionOf": OWL.intersectionOf, "UnionOf": OWL.unionOf, "OneOf": OWL.oneOf}
_RESTRICTIONS = {"SomeValuesFrom": OWL.someValuesFrom, "AllValuesFrom": OWL.allValuesFrom, "HasValue": OWL.hasValue}
_CARDINALITIES = {
    "MinCardinality": (OWL.minCardinality, OWL.minQualifiedCardinality),
    "MaxCardinality": (OWL.maxCardinality, OWL.maxQualifiedCardinality),
    "ExactCardinality": (OWL.cardinality, OWL.qualifiedCardinality),
}
_ARGUMENTS = (_SWRL.argument1, _SWRL.argument2)
_ATOMS = {
    "ClassAtom": (_SWRL.ClassAtom, _SWRL.classPredicate, _SWRL.argument1),
    "DataRangeAtom": (_SWRL.DataRangeAtom, _SWRL.dataRange, _SWRL.argument1),
    "ObjectPropertyAtom": (_SWRL.IndividualPropertyAtom, _SWRL.propertyPredicate, *_ARGUMENTS),
    "DataPropertyAtom": (_SWRL.DatavaluedPropertyAtom, _SWRL.propertyPredicate, *_ARGUMENTS),
    "SameIndividualAtom": (_SWRL.SameIndividualAtom, *_ARGUMENTS),
    "DifferentIndividualsAtom": (_SWRL.DifferentIndividualsAtom, *_ARGUMENTS),
}
"""The type of each atom, then the property for each of its parts."""


def to_triples(ontology: Ontology) -> Parsed:
    """Raises `MalformedError` on anything that is not OWL, so that nothing is left out unnoticed."""
    mapper = _Mapper(ontology.whole)
    frame = pl.DataFrame([pl.Series(str(n), mapper.terms[n::3], pl.String) for n in range(3)])
    return replace(Parsed.of(frame), prefixes=ontology.prefixes, mended=ontology.mended)


class _Mapper:
    def __init__(self, whole: Construct) -> None:
        self.terms: list[str] = []
        """Subject, predicate and object of each triple in turn."""
        self._blanks = count()
        self._offset = whole.offset
        names = [part for part in whole.parts[:2] if isinstance(part, str)]
        self._ontology = names[0] if names else self._blank()
        self._add(self._ontology, RDF.type, OWL.Ontology)
        for version in names[1:]:
            self._add(self._ontology, OWL.versionIRI, version)
        self._annotate(self._ontology, whole.annotations)
        for axiom in whole.parts[len(names) :]:
            if isinstance(axiom, str):
                raise self._malformed(f"{axiom} stands outside any axiom.")
            self._offset = axiom.offset
            self._axiom(axiom)

    def _axiom(self, axiom: Construct) -> None:
        kind, annotations = axiom.kind, axiom.annotations
        match axiom.parts:
            case [predicate, subject, object_] if kind in _ASSERTIONS:
                if isinstance(predicate, Construct) and predicate.kind == "ObjectInverseOf":
                    (predicate,), subject, object_ = self._terms(predicate, 1), object_, subject
                self._state(subject, self._term(predicate), object_, annotations)
            case [class_, individual] if kind == "ClassAssertion":
                self._state(individual, RDF.type, class_, annotations)
            case [Construct(entity, [name])] if kind == "Declaration" and entity in ENTITIES:
                self._state(name, RDF.type, ENTITIES[entity], annotations)
            case [Construct("ObjectPropertyChain", links), super_] if kind == "SubObjectPropertyOf":
                self._state(super_, OWL.propertyChainAxiom, self._list(links), annotations)
            case [first, second] if kind in _PAIRS:
                self._state(first, _PAIRS[kind], second, annotations)
            case [predicate] if kind in _CHARACTERISTICS:
                self._state(predicate, RDF.type, _CHARACTERISTICS[kind], annotations)
            case [_, *_] if kind in _EQUALS:
                for first, second in pairwise(axiom.parts):
                    self._state(first, _EQUALS[kind], second, annotations)
            case [_, *_] if kind == "DifferentIndividuals":  # As Protégé saves it in RDF, of two individuals too.
                members = {OWL.distinctMembers: self._list(axiom.parts)}
                self._annotate(self._node(OWL.AllDifferent, members), annotations)
            case [first, second] if kind in _UNEQUALS:
                self._state(first, _UNEQUALS[kind][0], second, annotations)
            case [_, *_] if kind in _UNEQUALS:
                self._annotate(self._node(_UNEQUALS[kind][1], {OWL.members: self._list(axiom.parts)}), annotations)
            case [owner, *owned] if kind in _OWNED_LISTS:
                self._state(owner, _OWNED_LISTS[kind], self._list(owned), annotations)
            case [predicate, subject, object_] if kind in _DENIALS:
                said = {OWL.sourceIndividual: subject, OWL.assertionProperty: predicate, _DENIALS[kind]: object_}
                self._annotate(self._node(OWL.NegativePropertyAssertion, said), annotations)
            case [Construct("Body", body), Construct("Head", head)] if kind == "DLSafeRule":
                lists = {_SWRL.body: self._list(body, _SWRL.AtomList), _SWRL.head: self._list(head, _SWRL.AtomList)}
                self._annotate(self._node(_SWRL.Imp, lists), annotations)
            case [iri] if kind == "Import":
                self._state(self._ontology, OWL.imports, iri, [])
            case _ if kind in _AXIOMS:
                raise self._misshapen(axiom)
            case _:
                raise self._malformed(f"{kind} is not an axiom of OWL 2.{did_you_mean(kind, _AXIOMS)}")

    def _term(self, part: Part) -> str:
        """The node for an expression, whose triples are added."""
        if isinstance(part, str):
            return part
        if part.annotations:
            raise self._malformed(f"{part.kind} cannot be annotated: only an axiom or an annotation can.")
        kind, is_data = part.kind, part.kind.startswith("Data")
        form = kind.removeprefix("Data" if is_data else "Object") if kind.startswith(_FAMILIES) else ""
        type_ = RDFS.Datatype if is_data else OWL.Class
        match part.parts:
            case [_, *_] if form in _SETS:
                return self._node(type_, {_SETS[form]: self._list(part.parts)})
            case [other] if form == "ComplementOf":
                return self._node(type_, {OWL.datatypeComplementOf if is_data else OWL.complementOf: other})
            case [predicate, filler] if form in _RESTRICTIONS:
                return self._node(OWL.Restriction, {OWL.onProperty: predicate, _RESTRICTIONS[form]: filler})
            case [_, _, *_, filler] if form in _RESTRICTIONS and is_data:
                predicates = self._list(part.parts[:-1])
                return self._node(OWL.Restriction, {OWL.onProperties: predicates, _RESTRICTIONS[form]: filler})
            case [predicate] if kind == "ObjectHasSelf":
                return self._node(OWL.Restriction, {OWL.onProperty: predicate, OWL.hasSelf: TRUE})
            case [number, predicate] | [number, predicate, OWL.Thing | RDFS.Literal] if form in _CARDINALITIES:
                return self._node(OWL.Restriction, {OWL.onProperty: predicate, _CARDINALITIES[form][0]: number})
            case [number, predicate, filler] if form in _CARDINALITIES:
                said = {OWL.onProperty: predicate, _CARDINALITIES[form][1]: number}
                return self._node(OWL.Restriction, said | {OWL.onDataRange if is_data else OWL.onClass: filler})
            case [predicate] if kind == "ObjectInverseOf":
                return self._node(None, {OWL.inverseOf: predicate})
            case [datatype, *rest] if kind == "DatatypeRestriction" and not len(rest) % 2:
                facets = [self._node(None, {self._term(rest[n]): rest[n + 1]}) for n in range(0, len(rest), 2)]
                return self._node(type_, {OWL.onDatatype: datatype, OWL.withRestrictions: self._list(facets)})
            case [str(name)] if kind == "Variable":
                self._add(name, RDF.type, _SWRL.Variable)
                return name
            case [name, *arguments] if kind == "BuiltInAtom":
                return self._node(_SWRL.BuiltinAtom, {_SWRL.builtin: name, _SWRL.arguments: self._list(arguments)})
            case parts if kind in _ATOMS and len(parts) == len(_ATOMS[kind]) - 1:
                return self._node(_ATOMS[kind][0], dict(zip(_ATOMS[kind][1:], parts, strict=True)))
        raise self._malformed(f"{kind} with {_counted(part)} is not an expression of OWL 2.")

    def _terms(self, construct: Construct, number: int) -> list[str]:
        if len(construct.parts) != number:
            raise self._misshapen(construct)
        return [*map(self._term, construct.parts)]

    def _state(
        self, subject: Part, predicate: str, object_: Part, annotations: list[Construct], kind: str = OWL.Axiom
    ) -> None:
        subject, object_ = self._term(subject), self._term(object_)
        self._add(subject, predicate, object_)
        if annotations:
            said = {OWL.annotatedSource: subject, OWL.annotatedProperty: predicate, OWL.annotatedTarget: object_}
            self._annotate(self._node(kind, said), annotations)

    def _annotate(self, subject: str, annotations: list[Construct]) -> None:
        for annotation in annotations:
            predicate, value = self._terms(annotation, 2)
            self._state(subject, predicate, value, annotation.annotations, OWL.Annotation)

    def _list(self, members: Sequence[Part], type_: str | None = None) -> str:
        cell = RDF.nil
        for member in reversed(members):
            cell = self._node(type_, {RDF.first: member, RDF.rest: cell})
        return cell

    def _node(self, type_: str | None, said: Mapping[str, Part]) -> str:
        node = self._blank()
        if type_:
            self._add(node, RDF.type, type_)
        for predicate, object_ in said.items():
            self._add(node, predicate, self._term(object_))
        return node

    def _blank(self) -> str:
        """Labelled as Oxigraph labels a node that has no label in its file."""
        return f"_:{next(self._blanks):024x}"

    def _add(self, subject: str, predicate: str, object_: str) -> None:
        if subject[0] == '"' or predicate[0] != "<":
            raise self._malformed("A literal or an expression stands where a name must.")
        self.terms += subject, predicate, object_

    def _misshapen(self, construct: Construct) -> MalformedError:
        return self._malformed(f"{construct.kind} cannot be made of {_counted(construct)} like this.")

    def _malformed(self, message: str) -> MalformedError:
        return MalformedError(message, self._offset)


def _counted(construct: Construct) -> str:
    return f"{len(construct.parts)} part{'s' * (len(construct.parts) != 1)}"
