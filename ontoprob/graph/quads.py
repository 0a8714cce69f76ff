"""Running Oxigraph's parsers, and taking what they give as columns."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice
from operator import attrgetter
from typing import Any

import polars as pl
import pyoxigraph as ox

from ontoprob.errors import Fault, LimitError
from ontoprob.graph import spelling
from ontoprob.graph.parsed import Parsed

_BATCH = 50_000
_IRI = f"<[^{spelling.NOT_IN_IRI}]*>"
_NODE = rf"(?:{_IRI}|_:[A-Za-z0-9_-]+)"
_LITERAL = rf'"(?:[^"\\]|\\.)*"(?:\^\^{_IRI}|@[a-z]+(?:--?[a-z0-9]+)*)?'
_SOUND_LINE = rf"^{_NODE} {_IRI} (?:<<\( {_NODE} {_IRI} )*(?:{_NODE}|{_LITERAL})(?: \)>>)*$"


def parse_quads(content: str, syntax: ox.RdfFormat, base: str) -> Parsed:
    """The triples of all graphs together. Raises `SyntaxError` or `LimitError`.

    The parser is lenient, because museum data is full of slightly invalid IRIs and language tags. Those that could
    not be written again are mended.
    """
    parser = ox.parse(content, syntax, base_iri=base, lenient=True)
    triples = map(attrgetter("triple"), parser)
    parts: list[Parsed] = []
    mended: dict[str, str] = {}
    while batch := _batch(triples):
        written = (ox.serialize(batch, format=ox.RdfFormat.N_TRIPLES) or b"").decode()
        lines = pl.Series([written]).str.split(" .\n").explode()[:-1]
        if len(lines) != len(batch):  # Some IRI holds a line end.
            lines = pl.Series([""] * len(batch))
        if len(unsound := (~lines.str.contains(_SOUND_LINE)).arg_true()):
            lines.scatter(unsound, [" ".join(spell_mended(term, mended) for term in batch[row]) for row in unsound])
        parts.append(Parsed.of(lines.str.splitn(" ", 3).struct.unnest()))
    return replace(Parsed.joined(parts), prefixes=parser.prefixes, mended=mended)


def _batch(triples: Iterator[ox.Triple]) -> list[ox.Triple]:
    try:
        return list(islice(triples, _BATCH))
    except MemoryError as error:
        if "buffer" not in str(error):
            raise
        message, cure = "It has a literal, an IRI or a comment of more than 16 MB.", "Keep that in a file of its own."
        raise LimitError(Fault("file-too-large", message, cure)) from None


def spell_mended(term: Any, mended: dict[str, str]) -> str:
    if isinstance(term, ox.Triple):
        return spelling.triple(*(spell_mended(part, mended) for part in term))
    if isinstance(term, ox.BlankNode):
        return spelling.blank(term.value)
    if isinstance(term, ox.NamedNode):
        text = spelling.iri(term.value)
        if text[1:-1] != term.value:
            mended[term.value] = text[1:-1]
        return text
    if term.language is None:
        return spelling.literal(term.value, spell_mended(term.datatype, mended))
    tag = str(term).rpartition('"@')[2]
    text = spelling.literal(term.value, language=tag)
    if tag and (new := spelling.literal_parts(text)[2] or "") != tag.lower():
        mended[tag] = new
    return text


def message_of(error: SyntaxError) -> str:
    """What went wrong, without where."""
    message = re.sub(r"^Parser error (?:at|between) line [^:]*: ", "", error.msg).rstrip(".").replace("\n", " ")
    return f"{message[:1].upper()}{message[1:200]}."
