"""Reading RDF/XML. Oxigraph reads the RDF; expat knows XML better, and checks it first."""

from __future__ import annotations

import io
import re
from collections import deque
from contextlib import suppress
from dataclasses import replace
from typing import Any
from xml.parsers import expat

import pyoxigraph as ox

from ontoprob.errors import FileError
from ontoprob.graph.flat_xml import split_flat
from ontoprob.graph.parsed import Parsed
from ontoprob.graph.plain_xml import check_limits, is_plain, made_plain
from ontoprob.graph.quads import message_of, parse_quads
from ontoprob.graph.syntaxes import LARGE, Text, unsupported
from ontoprob.graph.vocabulary import RDF
from ontoprob.graph.xml import CURE, parse_xml, without_declaration


def parse_rdfxml(text: Text) -> Parsed:
    if re.match(r"\s*(?:<\?xml[^>]*>\s*)?<(?:!doctype\s+)?html\b", text.content, re.IGNORECASE):
        raise unsupported(text, "HTML", "Download the RDF file itself, not the page that shows it.")
    content = without_declaration(text.content)
    if len(content) > 5 * LARGE and (split := split_flat(content, text.base)):
        with suppress(FileError):  # Only the whole text shows where a fault is.
            others = _parse(text, split[1])
            return replace(Parsed.joined([others, split[0]]), prefixes=others.prefixes, mended=others.mended)
    return _parse(text, content)


def _parse(text: Text, content: str) -> Parsed:
    prefixes = _survey(text, content)
    if is_plain(content):
        with suppress(SyntaxError):
            return replace(_parse_plain(text, content), prefixes=prefixes)
    content = made_plain(text, content)
    try:
        return replace(_parse_plain(text, content), prefixes=prefixes)
    except SyntaxError as error:
        raise FileError(text.fault("syntax", message_of(error), CURE, _failing_line(text, content))) from None


def _parse_plain(text: Text, content: str) -> Parsed:
    check_limits(text, content)
    return parse_quads(content, ox.RdfFormat.RDF_XML, text.base)


def _survey(text: Text, content: str) -> dict[str, str]:
    """Checks that this is whole XML and meant as RDF. Returns its namespaces, the outermost for each prefix."""
    prefixes: dict[str, str] = {}
    parser = expat.ParserCreate(namespace_separator=" ")

    def declare(prefix: str | None, namespace: str | None) -> None:
        if namespace:
            prefixes.setdefault(prefix or "", namespace)

    def check_root(name: str, attributes: Any) -> None:
        parser.StartElementHandler = None
        is_rdf = any(each.startswith(f"{RDF.iri} ") for each in [name, *attributes])
        if not is_rdf:
            kind = f"XML of another kind than RDF (it starts with <{name.rpartition(' ')[2]}>)"
            raise unsupported(text, kind, "Convert it to RDF.")

    parser.StartNamespaceDeclHandler, parser.StartElementHandler = declare, check_root
    parse_xml(parser, text, content)
    return prefixes


class _LineByLine(io.BytesIO):
    def read(self, size: int | None = -1) -> bytes:
        return self.readline(size)


def _failing_line(text: Text, content: str) -> int:
    """Oxigraph does not say where RDF/XML goes wrong, but it stops reading there."""
    source = _LineByLine(content.encode())
    with suppress(SyntaxError):
        deque(ox.parse(source, ox.RdfFormat.RDF_XML, base_iri=text.base, lenient=True), maxlen=0)
    return source.getvalue().count(b"\n", 0, source.tell() - 1) + 1
