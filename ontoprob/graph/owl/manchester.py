"""Reading Manchester syntax, with the rules and general class axioms that Protégé adds to it."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from itertools import pairwise
from typing import TypeVar

from ontoprob.graph import spelling
from ontoprob.graph.owl.structure import (
    CHARACTERISTICS,
    STANDARD_PREFIXES,
    SWRLB,
    Construct,
    Ontology,
    Part,
    cardinality,
)
from ontoprob.graph.owl.tokens import Tokens
from ontoprob.graph.syntaxes import Text
from ontoprob.graph.vocabulary import OWL, RDF, RDFS, XSD

_T = TypeVar("_T")
_STANDARD = tuple(f"<{namespace}" for namespace in STANDARD_PREFIXES.values())
_DATATYPES = {RDFS.Literal, RDF.PlainLiteral, RDF.langString, RDF.XMLLiteral, OWL.real, OWL.rational}
_BARE_DATATYPES = ("integer", "decimal", "float", "string")
_NUMBERS = {
    XSD.integer: re.compile(r"([+-]?\d+)"),
    XSD.decimal: re.compile(r"([+-]?\d*\.\d+)"),
    XSD.float: re.compile(r"([+-]?(?:\d+(?:\.\d*)?|\.\d+)(?:[eE][+-]?\d+)?)[fF]"),
    XSD.double: re.compile(r"([+-]?(?:\d+(?:\.\d*)?|\.\d+)[eE][+-]?\d+)"),
    XSD.boolean: re.compile("(true|false)"),
}
_FACETS = {
    "<=": XSD.maxInclusive,
    "<": XSD.maxExclusive,
    ">=": XSD.minInclusive,
    ">": XSD.minExclusive,
    "langRange": RDF.langRange,
    **{name: XSD[name] for name in ("length", "minLength", "maxLength", "pattern", "totalDigits", "fractionDigits")},
}
_QUANTIFIERS = {"some": "SomeValuesFrom", "only": "AllValuesFrom"}
_CARDINALITIES = {"min": "MinCardinality", "max": "MaxCardinality", "exactly": "ExactCardinality"}
_RESTRICTIONS = {*_QUANTIFIERS, *_CARDINALITIES, "value", "Self"}

_PROPERTY_SECTIONS = {
    "Domain:": "{}PropertyDomain",
    "Range:": "{}PropertyRange",
    "SubPropertyOf:": "Sub{}PropertyOf",
    "EquivalentTo:": "Equivalent{}Properties",
    "DisjointWith:": "Disjoint{}Properties",
    "Characteristics:": "",
}
_FRAMES = {
    "Class:": {
        "SubClassOf:": "SubClassOf",
        "EquivalentTo:": "EquivalentClasses",
        "DisjointWith:": "DisjointClasses",
        "DisjointUnionOf:": "DisjointUnion",
        "HasKey:": "HasKey",
    },
    "ObjectProperty:": {**_PROPERTY_SECTIONS, "InverseOf:": "InverseObjectProperties", "SubPropertyChain:": ""},
    "DataProperty:": _PROPERTY_SECTIONS,
    "AnnotationProperty:": {key: _PROPERTY_SECTIONS[key] for key in ("Domain:", "Range:", "SubPropertyOf:")},
    "Datatype:": {"EquivalentTo:": "DatatypeDefinition"},
    "Individual:": {"Types:": "", "Facts:": "", "SameAs:": "SameIndividual", "DifferentFrom:": "DifferentIndividuals"},
}
"""The sections of each frame, and the axiom that an item in one makes with the frame's subject, where that is all."""
_LISTS = {
    "EquivalentClasses:": "EquivalentClasses",
    "DisjointClasses:": "DisjointClasses",
    "EquivalentProperties:": "EquivalentObjectProperties",
    "DisjointProperties:": "DisjointObjectProperties",
    "SameIndividual:": "SameIndividual",
    "DifferentIndividuals:": "DifferentIndividuals",
}
"""Object and data properties have the same triples here."""
_SYMMETRIC = re.compile("Equivalent|Disjoint(?!Union)|InverseObject|Same|Different")
_KEYWORDS = {*_FRAMES, *_LISTS, *(key for each in _FRAMES.values() for key in each), "Annotations:", "Import:", "Rule:"}
_KEYWORDS |= {"Prefix:", "Ontology:"}


def read_manchester(text: Text) -> Ontology:
    return _Reader(text).read()


class _Reader:
    def __init__(self, text: Text) -> None:
        self._tokens = tokens = Tokens(text)
        while tokens.accept("Prefix:"):
            tokens.declare_prefix()
        self._symmetric: set[object] = set()
        # `p some C` does not show whether it is about data, and the frames that say so may come later.
        self._data_names = set(_DATATYPES)
        for frame, word in pairwise(Tokens(text)):
            if frame in ("DataProperty:", "Datatype:") and word[0] == "<":
                self._data_names.add(tokens.speller.iri(word[1:-1]))
            elif frame in ("DataProperty:", "Datatype:") and word.rpartition(":")[0] in tokens.speller.prefixes:
                self._data_names.add(tokens.speller.name(word, -1))

    def read(self) -> Ontology:
        tokens, whole = self._tokens, Construct("Ontology", [])
        if tokens.accept("Ontology:"):
            while tokens.at_full_iri and len(whole.parts) < 2:
                whole.parts.append(tokens.name())
        while word := tokens.next:
            offset = tokens.offset
            if word == "Annotations:":
                whole.annotations += self._annotations()
                continue
            for axiom in filter(self._is_new, self._axioms(word)):
                axiom.offset = offset
                whole.parts.append(axiom)
        return Ontology(whole, tokens.speller.prefixes, tokens.speller.mended)

    def _is_new(self, axiom: Construct) -> bool:
        """A symmetric axiom is written in the frame of each side. Read twice, its confidence would count twice."""
        if not _SYMMETRIC.match(axiom.kind):
            return True
        key = axiom.kind, frozenset(map(repr, axiom.parts)), frozenset(map(repr, axiom.annotations))
        is_new = key not in self._symmetric
        self._symmetric.add(key)
        return is_new

    def _axioms(self, word: str) -> Iterator[Construct]:
        tokens = self._tokens
        if word not in (*_FRAMES, *_LISTS, "Import:", "Rule:"):
            raise tokens.expected("a comma, a section of this frame, or a new frame such as Class:")
        tokens.take()
        if word == "Import:":
            yield Construct("Import", [self._name()])
            return
        annotations = self._annotations()
        if word == "Rule:":
            body = Construct("Body", [] if tokens.next == "->" else self._listed(self._atom))
            tokens.expect("->")
            yield Construct(
                "DLSafeRule", [body, Construct("Head", self._listed(self._atom) if self._at_item else [])], annotations
            )
        elif word in _LISTS:
            yield Construct(_LISTS[word], self._listed(self._expression), annotations)
        else:
            yield from self._frame(word, annotations)

    def _frame(self, frame: str, annotations: list[Construct]) -> Iterator[Construct]:
        tokens, sections = self._tokens, _FRAMES[frame]
        subject = self._expression() if frame in ("Class:", "ObjectProperty:") else self._name()
        # Protégé writes a frame for every term that it uses, rdfs:label and xsd:string too.
        if isinstance(subject, str) and not subject.startswith((*_STANDARD, "_")):
            entity = Construct("NamedIndividual" if frame == "Individual:" else frame[:-1], [subject])
            yield Construct("Declaration", [entity], annotations)
        while (section := tokens.next) in sections or section == "Annotations:":
            tokens.take()
            while self._at_item or tokens.next == "Annotations:":
                annotations = self._annotations()
                axiom = self._item(frame, section, subject)
                axiom.annotations = annotations
                yield axiom
                if not tokens.accept(","):
                    break

    def _item(self, frame: str, section: str, subject: Part) -> Construct:
        tokens, family = self._tokens, frame.removesuffix("Property:")
        match section:
            case "Annotations:":
                return Construct("AnnotationAssertion", [self._name(), subject, self._value()])
            case "Types:":
                return Construct("ClassAssertion", [self._expression(), subject])
            case "Facts:":
                sign = "Negative" if tokens.accept("not") else ""
                predicate = self._property()
                family = "Data" if self._at_literal else "Object"
                return Construct(f"{sign}{family}PropertyAssertion", [predicate, subject, self._value()])
            case "Characteristics:":
                if tokens.next not in (allowed := CHARACTERISTICS[: 1 if family == "Data" else None]):
                    raise tokens.expected(" or ".join(allowed))
                return Construct(f"{tokens.take()}{family}Property", [subject])
            case "SubPropertyChain:":
                chain = Construct("ObjectPropertyChain", self._listed(self._property, "o"))
                return Construct("SubObjectPropertyOf", [chain, subject])
            case "DisjointUnionOf:":
                return Construct("DisjointUnion", [subject, *self._listed(self._expression)])
            case "HasKey:":
                key = Construct("HasKey", [subject])
                while self._at_item:
                    key.parts.append(self._property())
                    tokens.accept(",")
                return key
        is_data = frame == "Datatype:" or (frame, section) == ("DataProperty:", "Range:")
        return Construct(_FRAMES[frame][section].format(family), [subject, self._expression(is_data)])

    def _annotations(self) -> list[Construct]:
        def annotation() -> Construct:
            self._tokens.descend(1)
            own = self._annotations()
            self._tokens.descend(-1)
            return Construct("Annotation", [self._name(), self._value()], own)

        return self._listed(annotation) if self._tokens.accept("Annotations:") else []

    def _expression(self, is_data: bool = False) -> Part:
        """A class expression or a data range. A lone name, or an inverse property, passes for one."""
        family = "Data" if is_data else "Object"

        def conjunction() -> Part:
            parts = self._listed(lambda: self._primary(is_data), "and", "that")
            return Construct(f"{family}IntersectionOf", parts) if len(parts) > 1 else parts[0]

        parts = self._listed(conjunction, "or")
        return Construct(f"{family}UnionOf", parts) if len(parts) > 1 else parts[0]

    def _primary(self, is_data: bool) -> Part:
        tokens, family = self._tokens, "Data" if is_data else "Object"
        tokens.descend(1)
        part: Part
        if tokens.accept("not"):
            part = Construct(f"{family}ComplementOf", [self._primary(is_data)])
        elif tokens.accept("("):
            part = self._expression(is_data)
            tokens.expect(")")
        elif tokens.accept("{"):
            part = Construct("DataOneOf" if self._at_literal else "ObjectOneOf", self._listed(self._value))
            tokens.expect("}")
        else:
            part = XSD[tokens.take()] if is_data and tokens.next in _BARE_DATATYPES else self._property()
        if tokens.accept("["):
            part = Construct(
                "DatatypeRestriction", [part, *(each for pair in self._listed(self._facet) for each in pair)]
            )
            tokens.expect("]")
        elif tokens.next in _RESTRICTIONS:
            part = self._restriction(part)
        tokens.descend(-1)
        return part

    def _restriction(self, predicate: Part) -> Construct:
        tokens = self._tokens
        word, parts = tokens.take(), [predicate]
        if word == "Self" or (word == "some" and tokens.accept("Self")):
            return Construct("ObjectHasSelf", parts)
        if word == "value":
            return Construct("DataHasValue" if self._at_literal else "ObjectHasValue", [predicate, self._value()])
        if word in _CARDINALITIES:
            parts.insert(0, cardinality(tokens.next, tokens.offset))
            tokens.take()
        is_data = self._is_data(predicate)
        if word in _QUANTIFIERS or (self._at_item and tokens.next not in ("and", "or", "that")):
            parts.append(self._primary(is_data))
            is_data = is_data or self._is_data(parts[-1])
        return Construct(("Data" if is_data else "Object") + (_QUANTIFIERS | _CARDINALITIES)[word], parts)

    def _facet(self) -> tuple[str, str]:
        tokens = self._tokens
        return _FACETS[tokens.take()] if tokens.next in _FACETS else self._name(), self._value()

    def _atom(self) -> Part:
        tokens = self._tokens
        named = {"SameAs": "SameIndividualAtom", "DifferentFrom": "DifferentIndividualsAtom"}
        kind = named.get(tokens.next[:1].upper() + tokens.next[1:])
        predicate = tokens.take() if kind else self._primary(is_data=False)
        tokens.expect("(")
        arguments = self._listed(self._argument)
        tokens.expect(")")
        if kind:
            return Construct(kind, arguments)
        if len(arguments) > 2 or (isinstance(predicate, str) and predicate.startswith(f"<{SWRLB}")):
            kind = "BuiltInAtom"
        elif len(arguments) == 1:
            kind = "DataRangeAtom" if self._is_data(predicate) else "ClassAtom"
        else:
            is_data = self._is_data(predicate) or str(arguments[1])[0] == '"'
            kind = "DataPropertyAtom" if is_data else "ObjectPropertyAtom"
        return Construct(kind, [predicate, *arguments])

    def _argument(self) -> Part:
        tokens = self._tokens
        if tokens.next[:1] != "?":
            return self._value()
        name = tokens.take()[1:]
        if not name:
            return Construct("Variable", [self._name()])
        iri = tokens.speller.name(name, tokens.offset) if ":" in name else spelling.iri(f"urn:swrl:var#{name}")
        return Construct("Variable", [iri])

    def _property(self) -> Part:
        tokens = self._tokens
        if not tokens.accept("inverse"):
            return self._name()
        is_enclosed = tokens.accept("(")
        inverse = Construct("ObjectInverseOf", [self._name()])
        if is_enclosed:
            tokens.expect(")")
        return inverse

    def _value(self) -> str:
        tokens = self._tokens
        if tokens.at_string:
            return tokens.string()
        if bare := self._bare_literal():
            tokens.take()
        return bare or self._name()

    def _bare_literal(self) -> str | None:
        for datatype, form in _NUMBERS.items():
            if found := form.fullmatch(self._tokens.next):
                return spelling.literal(found[1], datatype)
        return None

    def _name(self) -> str:
        if self._tokens.next in _KEYWORDS:
            raise self._tokens.expected("a name")
        return self._tokens.name()

    def _listed(self, item: Callable[[], _T], *separators: str) -> list[_T]:
        items = [item()]
        while any(map(self._tokens.accept, separators or ",")):
            items.append(item())
        return items

    def _is_data(self, part: Part) -> bool:
        if isinstance(part, Construct):
            return part.kind in ("DatatypeRestriction", "DataOneOf")
        return part in self._data_names or part.startswith(f"<{XSD.iri}")

    @property
    def _at_literal(self) -> bool:
        return self._tokens.at_string or bool(self._bare_literal())

    @property
    def _at_item(self) -> bool:
        return self._tokens.next not in _KEYWORDS and self._tokens.next not in ("", ",", ")")
