"""An ontology as the OWL 2 structural specification has it, whatever its syntax."""

from __future__ import annotations

import re
from dataclasses import dataclass, field
from typing import TypeAlias

from ontoprob.graph import spelling
from ontoprob.graph.vocabulary import OWL, RDF, RDFS, XSD

SWRLB = "http://www.w3.org/2003/11/swrlb#"
STANDARD_PREFIXES = {"rdf": RDF.iri, "rdfs": RDFS.iri, "owl": OWL.iri, "xsd": XSD.iri, "swrlb": SWRLB}
"""These need no declaration."""
ENTITIES = {
    "Class": OWL.Class,
    "Datatype": RDFS.Datatype,
    "ObjectProperty": OWL.ObjectProperty,
    "DataProperty": OWL.DatatypeProperty,
    "AnnotationProperty": OWL.AnnotationProperty,
    "NamedIndividual": OWL.NamedIndividual,
}
CHARACTERISTICS = (
    "Functional",
    "InverseFunctional",
    "Reflexive",
    "Irreflexive",
    "Symmetric",
    "Asymmetric",
    "Transitive",
)

Part: TypeAlias = "Construct | str"
"""A string is a spelled term."""


@dataclass(slots=True)
class Construct:
    """An axiom, expression or annotation, named and ordered as in functional syntax."""

    kind: str
    parts: list[Part]
    annotations: list[Construct] = field(default_factory=list)
    offset: int = -1
    """Where it starts in the text."""


@dataclass
class Ontology:
    whole: Construct
    """Its parts are its IRI and version IRI, if it has them, then its imports and axioms."""
    prefixes: dict[str, str]
    mended: dict[str, str]


class MalformedError(Exception):
    def __init__(self, message: str, offset: int, cure: str = "") -> None:
        super().__init__(message)
        self.message, self.offset, self.cure = message, offset, cure


class Speller:
    """Spells the terms of one file, and notes those that had to be mended."""

    def __init__(self, base: str) -> None:
        self.base = base
        self.prefixes: dict[str, str] = {}
        self.mended: dict[str, str] = {}

    def absolute(self, reference: str) -> str:
        return spelling.resolved(reference, self.base)

    def iri(self, reference: str) -> str:
        whole = self.absolute(reference)
        text = spelling.iri(whole)
        if text[1:-1] != whole:
            self.mended[whole] = text[1:-1]
        return text

    def name(self, name: str, offset: int) -> str:
        """A prefixed name. One without a colon has the empty prefix."""
        prefix, colon, local = name.partition(":")
        prefix, local = (prefix, local) if colon else ("", name)
        if prefix == "_":
            return spelling.blank(local)
        namespace = self.prefixes.get(prefix, STANDARD_PREFIXES.get(prefix))
        if namespace is None:
            raise MalformedError(f"The prefix {prefix}: has not been declared.", offset, "Declare it at the top.")
        return self.iri(namespace + re.sub(r"\\(.)", r"\1", local))

    def literal(self, lexical: str, datatype: str | None = None, language: str | None = None) -> str:
        text = spelling.literal(lexical, None if datatype in (RDF.PlainLiteral, RDF.langString) else datatype, language)
        if language and (tag := spelling.literal_parts(text)[2] or "") != language.lower():
            self.mended[language] = tag
        return text


def cardinality(digits: str, offset: int) -> str:
    if not re.fullmatch("[0-9]+", digits):
        raise MalformedError("A cardinality is a whole number, such as 1.", offset)
    return spelling.literal(digits, XSD.nonNegativeInteger)
