"""Reading OWL/XML, whose elements are named as in functional syntax."""

from __future__ import annotations

import re
from xml.parsers import expat

from ontoprob.graph import spelling
from ontoprob.graph.owl.structure import (
    ENTITIES,
    Construct,
    MalformedError,
    Ontology,
    Part,
    Speller,
    cardinality,
)
from ontoprob.graph.syntaxes import MAX_DEPTH, Text, too_deep
from ontoprob.graph.xml import DECLARATION, XML_NAMESPACE, parse_xml, without_declaration

_XML = f"{XML_NAMESPACE} "


def read_owlxml(text: Text) -> Ontology:
    return _Reader(text).read()


class _Reader:
    def __init__(self, text: Text) -> None:
        self._text = text
        self._speller = Speller(text.base)
        self._base = ""
        self._open: list[tuple[Construct, dict[str, str]]] = [(Construct("", []), {})]
        self._characters: list[str] = []
        self._parser = expat.ParserCreate(namespace_separator=" ")
        self._line_starts = [0]
        for line in text.content.split("\n"):
            self._line_starts.append(self._line_starts[-1] + len(line) + 1)
        self._line_starts[0] -= len(DECLARATION)

    def read(self) -> Ontology:
        parser = self._parser
        parser.buffer_text = True
        parser.StartElementHandler, parser.EndElementHandler = self._start, self._end
        parser.CharacterDataHandler, parser.StartNamespaceDeclHandler = self._characters.append, self._declare
        parse_xml(parser, self._text, without_declaration(self._text.content))
        whole = self._open[0][0].parts[0]
        assert isinstance(whole, Construct)
        return Ontology(whole, self._speller.prefixes, self._speller.mended)

    def _declare(self, prefix: str | None, namespace: str | None) -> None:
        if prefix and namespace:  # The default namespace is that of OWL/XML itself.
            self._speller.prefixes.setdefault(prefix, namespace)

    def _start(self, name: str, attributes: dict[str, str]) -> None:
        if len(self._open) > MAX_DEPTH:
            raise too_deep(self._text, what="elements")
        offset = self._line_starts[self._parser.CurrentLineNumber - 1] + self._parser.CurrentColumnNumber
        construct = Construct(name.rpartition(" ")[2], [], offset=offset)
        if len(self._open) == 1:
            self._base = attributes.get(f"{_XML}base", attributes.get("ontologyIRI", ""))
            construct.parts += [
                self._iri(attributes[key]) for key in ("ontologyIRI", "versionIRI") if key in attributes
            ]
        self._open.append((construct, attributes))
        self._characters.clear()

    def _end(self, name: str) -> None:
        construct, attributes = self._open.pop()
        outer = self._open[-1][0]
        if construct.kind == "Annotation":
            outer.annotations.append(construct)
            return
        try:
            outer.parts += self._parts(construct, attributes, outer.kind)
        except KeyError as error:
            raise MalformedError(f"{construct.kind} lacks its attribute {error.args[0]}.", construct.offset) from None

    def _parts(self, construct: Construct, attributes: dict[str, str], outer: str) -> list[Part]:
        """What an element stands for in the one around it."""
        kind, content = construct.kind, "".join(self._characters)
        if construct.parts and (kind in ENTITIES or kind == "Literal"):
            raise MalformedError(f"{kind} holds no elements.", construct.offset, "In text, write < as &lt;.")
        if kind in ENTITIES or kind in ("Variable", "BuiltInAtom"):
            if "abbreviatedIRI" in attributes:
                name = self._speller.name(attributes["abbreviatedIRI"], construct.offset)
            else:
                name = self._iri(attributes["IRI"])
            if kind in ENTITIES and outer != "Declaration":
                return [name]
            construct.parts.insert(0, name)
        elif kind == "Literal":
            datatype = self._iri(attributes["datatypeIRI"]) if "datatypeIRI" in attributes else None
            return [self._speller.literal(content, datatype, attributes.get(f"{_XML}lang"))]
        elif kind == "IRI":
            return [self._iri(content.strip())]
        elif kind == "AbbreviatedIRI":
            return [self._speller.name(content.strip(), construct.offset)]
        elif kind == "AnonymousIndividual":
            return [spelling.blank(attributes["nodeID"].removeprefix("_:"))]
        elif kind == "FacetRestriction":
            return [self._iri(attributes["facet"]), *construct.parts]
        elif kind == "Prefix":
            self._speller.prefixes[attributes["name"].removesuffix(":")] = self._speller.absolute(attributes["IRI"])
            return []
        elif kind == "Import":
            construct.parts.append(self._speller.iri(content.strip()))
        elif kind.endswith("Cardinality"):
            construct.parts.insert(0, cardinality(attributes["cardinality"].strip(), construct.offset))
        return [construct]

    def _iri(self, reference: str) -> str:
        """Protégé shortens an IRI by cutting the base off its front, so `/A` does not start at the host."""
        if re.match(spelling.SCHEME, reference):
            return self._speller.iri(reference)
        return self._speller.iri((self._base.removesuffix("#") if reference[:1] == "#" else self._base) + reference)
