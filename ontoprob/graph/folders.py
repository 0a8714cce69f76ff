"""Which ontologies the files of a folder are, as far as their starts tell."""

from __future__ import annotations

import json
from contextlib import suppress
from pathlib import Path

import pyoxigraph as ox

from ontoprob.errors import OntoprobError
from ontoprob.graph import spelling
from ontoprob.graph.lexical import closed_length, nests_too_deep
from ontoprob.graph.parsed import Parsed
from ontoprob.graph.parsing import parse_text
from ontoprob.graph.plain_xml import is_plain
from ontoprob.graph.syntaxes import EXTENSIONS, OwlSyntax, Text, is_file, read_bytes, read_text, syntax_of
from ontoprob.graph.vocabulary import OWL, RDF
from ontoprob.graph.xml import without_declaration

_HEAD = 1 << 16
"""An ontology names itself within this many bytes of the start of its file."""


def rdf_files(folder: Path) -> list[Path]:
    return [path for path in sorted(folder.glob("*")) if unpacked(path).suffix.lower() in EXTENSIONS and is_file(path)]


def unpacked(path: Path) -> Path:
    return path.with_suffix("") if path.suffix == ".gz" else path


def ontology_iris(parsed: Parsed) -> list[str]:
    """The IRIs and version IRIs of the ontologies among some triples."""
    named = parsed.subjects(parsed.having(RDF.type, OWL.Ontology)) + parsed.objects(parsed.having(OWL.versionIRI))
    return [spelling.lexical(text) for text in named if text[0] == "<"]


def own_iris(path: Path) -> list[str]:
    """What a file calls itself. One that cannot be read has no name."""
    iris = []
    with suppress(OntoprobError, SyntaxError):
        data = read_bytes(path, path.name, _HEAD)
        head = Text(path.name, path, data.decode(json.detect_encoding(data), "replace"))
        if "Ontology" not in head.content:
            return []
        syntax, content = syntax_of(head), without_declaration(head.content)
        is_xml = syntax == ox.RdfFormat.RDF_XML
        if syntax == ox.RdfFormat.JSON_LD or isinstance(syntax, OwlSyntax) or (is_xml and not is_plain(content)):
            return ontology_iris(parse_text(read_text(path, path.name)))  # Half of it says nothing.
        if not is_xml and nests_too_deep(content := content[: closed_length(content)]):
            return []
        for quad in ox.parse(content, syntax, base_iri=head.base, lenient=True):
            if (str(quad.predicate), str(quad.object)) == (RDF.type, OWL.Ontology):
                iris.append(str(quad.subject))
            elif str(quad.predicate) == OWL.versionIRI:
                iris.append(str(quad.object))
    return [spelling.lexical(text) for text in iris if text[0] == "<"]
