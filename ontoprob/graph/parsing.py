"""From a file or an rdflib graph to spelled triples."""

from __future__ import annotations

import re
from dataclasses import replace
from typing import TYPE_CHECKING

import polars as pl
from pyoxigraph import RdfFormat

from ontoprob.arrays import ints
from ontoprob.errors import Fault, FileError, LimitError
from ontoprob.graph import spelling
from ontoprob.graph.flat_lines import parse_lines
from ontoprob.graph.flat_turtle import parse_flat
from ontoprob.graph.jsonld import parse_jsonld
from ontoprob.graph.lexical import closed_length, nests_too_deep
from ontoprob.graph.parsed import Parsed
from ontoprob.graph.quads import message_of, parse_quads
from ontoprob.graph.rdfxml import parse_rdfxml
from ontoprob.graph.syntaxes import LARGE, OwlSyntax, Text, syntax_of, too_deep
from ontoprob.graph.vocabulary import WELL_KNOWN_PREFIXES

if TYPE_CHECKING:
    import rdflib

    from ontoprob.graph.web import Web


def parse_text(text: Text, web: Web | None = None) -> Parsed:
    """With `web`, JSON-LD contexts that are in no local file are fetched."""
    try:
        parsed = _parse(text, web)
    except LimitError as error:
        raise LimitError(replace(error.faults[0], file=error.file or text.name)) from None
    return replace(parsed, warnings=(*parsed.warnings, *_warnings(parsed, text)))


def parse_graph(graph: rdflib.Graph) -> Parsed:
    """The triples of a graph, or of all graphs of a dataset. Blank nodes keep their labels."""
    triples = graph.quads((None, None, None, None)) if hasattr(graph, "quads") else graph
    places: dict[rdflib.term.Node, int] = {}
    positions = ints([places.setdefault(term, len(places)) for triple in triples for term in triple[:3]])
    spellings = pl.Series([spelling.spell(term) for term in places], dtype=pl.String)
    return Parsed(spellings, positions.reshape(-1, 3).T, {prefix: str(iri) for prefix, iri in graph.namespaces()})


def _parse(text: Text, web: Web | None) -> Parsed:
    syntax = syntax_of(text)
    if isinstance(syntax, OwlSyntax):
        from ontoprob.graph.owl.reader import parse_owl

        return parse_owl(text, syntax)
    if syntax == RdfFormat.RDF_XML:
        return parse_rdfxml(text)
    return parse_jsonld(text, web) if syntax == RdfFormat.JSON_LD else _parse_turtle(text, syntax)


def _parse_turtle(text: Text, syntax: RdfFormat) -> Parsed:
    """Turtle and its relatives: TriG, N-Triples and N-Quads."""
    content = text.content
    if nests_too_deep(content):
        raise too_deep(text)
    if len(content) > LARGE and (parsed := parse_lines(content, syntax, text.base)):
        return parsed
    if syntax == RdfFormat.TRIG and len(content) > LARGE and (parsed := parse_flat(content, text.base)):
        return parsed
    closed = closed_length(content)
    try:
        parsed = parse_quads(content[: closed + 1], syntax, text.base)
    except SyntaxError as error:
        line, message = error.lineno or 1, message_of(error)
        if closed == len(content) or line <= content.count("\n", 0, closed):
            fault = text.fault("syntax", message, "", line, (error.offset or 1) - 1)
            raise FileError(replace(fault, cure=_cure(fault, text))) from None
    else:
        if closed == len(content):
            return parsed
    if content[closed] == "<":
        raise FileError(text.fault_at("syntax", "This IRI does not end on its line.", "End it with >.", closed))
    cure = 'Close it. A string of several lines stands between three quotes: """...""".'
    raise FileError(text.fault_at("syntax", "This string does not end.", cure, closed))


def _cure(fault: Fault, text: Text) -> str:
    if missing := re.search(r"prefix (\S*): has not been declared", fault.message):
        return f"Declare it above: @prefix {missing[1]}: <{WELL_KNOWN_PREFIXES.get(missing[1], 'NAMESPACE')}> ."
    if re.search("[“”„‘’]", (fault.excerpt or "")[fault.column : fault.column + 1]):
        return 'Use straight quotes (").'
    if re.search(r"\.(csv|tsv|xls)(\.gz)?$", text.name, re.IGNORECASE):
        return "This looks like a table. Turn it into RDF with `ontoprob import`."
    if re.search(r"\.json(ld)?(\.gz)?$", text.name, re.IGNORECASE):
        return "JSON starts with { or [. Remove any comment or other text before that."
    return "Correct the Turtle there. If it looks right, a dot, semicolon or comma may be missing just before it."


def _warnings(parsed: Parsed, text: Text) -> list[Fault]:
    if not parsed.triples.size:
        return [Fault("empty-file", "It holds no triples.", "Check that it is the right file.", file=text.name)]
    if not parsed.mended:
        return []
    (old, new), others = next(iter(parsed.mended.items())), len(parsed.mended) - 1
    message = f"{old!r} is not a valid IRI or language tag, and is read as {new!r}."
    message += f" So are {others} more." if others else ""
    return [text.fault_at("mended-term", message, "Correct it in the file.", text.content.find(old))]
