"""The one spelling that a term has inside: that of canonical N-Triples."""

from __future__ import annotations

import logging
import re
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING
from urllib.parse import urljoin

import polars as pl

from ontoprob.graph.vocabulary import XSD

if TYPE_CHECKING:
    from rdflib.term import Identifier, Node

TRIPLE_START = "<<("
TRIPLE_PARTS = r"^<<\( ([^ ]+) ([^ ]+) (.*) \)>>$"
NOT_IN_IRI = r'\x00-\x20<>"{}|^`\\'
"""For a character class: what Turtle cannot write between angle brackets."""
SCHEME = "[A-Za-z][A-Za-z0-9+.-]*:"
"""How an absolute IRI starts."""
PLAIN_IRI = f"<{SCHEME}[^{NOT_IN_IRI}]*>"
PLAIN_BLANK = "_:[A-Za-z0-9_][A-Za-z0-9_-]*"
PLAIN_STRING = r'"(?:[^"\\\x00-\x1F\x7F\x{FFFE}\x{FFFF}]|\\[nrt"\\])*"'
"""For polars: terms that are spelled just as they are written."""

_ESCAPED = {"b": "\b", "t": "\t", "n": "\n", "f": "\f", "r": "\r", '"': '"', "\\": "\\"}
_ESCAPES = {chr(code): f"\\u{code:04X}" for code in (*range(0x20), 0x7F, 0xFFFE, 0xFFFF)} | {
    character: f"\\{letter}" for letter, character in _ESCAPED.items()
}
_HALVES = range(0xD800, 0xE000)
"""Of characters, as Python reads an argument that is not UTF-8. No file can hold them."""
_TO_ESCAPES = str.maketrans(_ESCAPES) | dict.fromkeys(_HALVES, "\ufffd")
_ESCAPE = re.compile(r"\\(u[0-9A-Fa-f]{4}|U[0-9A-Fa-f]{8}|.?)", re.DOTALL)
_UNWRITABLE = re.compile(rf"[{NOT_IN_IRI}\ud800-\udfff]")


def iri(text: str) -> str:
    """Spaces and the like, which real data has and no IRI may, are percent-encoded."""
    return "<" + _UNWRITABLE.sub(lambda found: f"%{ord(found[0]):02X}", text) + ">"


def resolved(reference: str, base: str) -> str:
    """The absolute IRI that a reference stands for. One that cannot be taken apart stays as it is."""
    if re.match(SCHEME, reference):
        return reference
    try:
        return urljoin(base, reference.removesuffix("#")) + "#" * reference.endswith("#")
    except ValueError:
        return reference


def blank(label: str) -> str:
    """Characters that some syntax would not take in a label are replaced by their numbers."""
    return "_:" + re.sub("^[-0-9]|[^A-Za-z0-9_-]", lambda found: f"_{ord(found[0]):X}_", label)


def literal(lexical: str, datatype: str | None = None, language: str | None = None) -> str:
    """The datatype is spelled too: `<...>`."""
    quoted = f'"{lexical.translate(_TO_ESCAPES)}"'
    if language and (tag := "-".join(re.findall("[a-z0-9]+", language.lower()))):
        return quoted + "@" + re.sub("-(ltr|rtl)$", r"--\1", tag)
    return quoted if datatype in (None, XSD.string) else f"{quoted}^^{datatype}"


def triple(subject: str, predicate: str, object_: str) -> str:
    return f"{TRIPLE_START} {subject} {predicate} {object_} )>>"


def spell(term: Node) -> str:
    """The spelling of an rdflib term."""
    from rdflib import BNode, Literal, URIRef

    if isinstance(term, URIRef):
        return iri(str(term))
    if isinstance(term, Literal):
        return literal(str(term), iri(str(term.datatype)) if term.datatype else None, term.language)
    if isinstance(term, BNode):
        return blank(str(term))
    raise TypeError(f"{term!r} is not an IRI, a blank node or a literal")


def unescape(body: str) -> str:
    """The text that the inside of a Turtle string stands for. Raises `ValueError` on an unknown escape."""
    return _ESCAPE.sub(_unescaped, body) if "\\" in body else body


def _unescaped(escape: re.Match[str]) -> str:
    code = escape[1]
    if code == "'" or code in _ESCAPED:
        return _ESCAPED.get(code, code)
    if len(code) > 1 and (point := int(code[1:], 16)) <= 0x10FFFF and point not in _HALVES:
        return chr(point)
    raise ValueError(f"{escape[0]} is not an escape")


def literal_parts(text: str) -> tuple[str, str | None, str | None]:
    """The arguments of `literal` that give this spelling."""
    body, _, suffix = text[1:].rpartition('"')
    return unescape(body), suffix[2:] if suffix[:1] == "^" else None, suffix[1:] if suffix[:1] == "@" else None


def lexical(text: str) -> str:
    """An IRI without its brackets, or a literal's text. Other terms stay as they are."""
    if text[0] == '"':
        return literal_parts(text)[0]
    return text[1:-1] if text[0] == "<" and text[1] != "<" else text


def lexicals(texts: pl.Series) -> pl.Series:
    """`lexical` for a column."""
    text = pl.first()
    body = text.str.extract(r'^"(.*)"').str.replace_many(list(_ESCAPES.values()), list(_ESCAPES))
    is_iri = text.str.starts_with("<") & ~text.str.starts_with(TRIPLE_START)
    bare = pl.when(is_iri).then(text.str.strip_chars("<>")).otherwise(pl.coalesce(body, text))
    return texts.to_frame().select(bare.alias(texts.name)).to_series()


@contextmanager
def _quietly() -> Iterator[None]:
    """rdflib logs a traceback, or warns, for a literal that breaks its datatype. Reading has said so already."""
    logger = logging.getLogger("rdflib.term")
    was_disabled, logger.disabled = logger.disabled, True
    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    finally:
        logger.disabled = was_disabled


def node(text: str) -> Identifier:
    """The rdflib term, with a literal's lexical form untouched. rdflib has no triple terms: they become strings."""
    from rdflib import BNode, Literal, URIRef

    if text[0] == '"':
        body, datatype, language = literal_parts(text)
        tag = language.partition("--")[0] if language else None
        if not datatype:
            return Literal(body, lang=tag)
        with _quietly():
            return Literal(body, datatype=URIRef(datatype[1:-1]), normalize=False)
    if text[0] == "_":
        return BNode(text[2:])
    return Literal(text) if text.startswith(TRIPLE_START) else URIRef(text[1:-1])
