"""XML in the few forms that Oxigraph reads rightly.

It expands entities without bound and takes the last of two declarations, ignores an attribute's default, keeps line
ends in attributes, leaves `xml:base` relative, and loses or refuses text beside a comment or CDATA.
"""

from __future__ import annotations

import re
from xml.parsers import expat

import numpy as np
import polars as pl

from ontoprob.arrays import ints
from ontoprob.errors import Fault, LimitError
from ontoprob.graph.spelling import resolved
from ontoprob.graph.syntaxes import MAX_XML_DEPTH, Text, too_deep
from ontoprob.graph.xml import parse_xml

MAX_ATTRIBUTES = 5000
"""Of one element. Oxigraph compares each with all before it."""

_COMMENT = r"<!--(?s:.*?)-->"
_ENTITY = r'<!ENTITY\s++([\w.-]++)\s++"[^"&<>%\n\t]*+"\s*+>'
_PROLOG = re.compile(rf"(?:\s|{_COMMENT}|<!DOCTYPE\s++[\w:.-]++\s*+\[(?P<dtd>(?:\s|{_ENTITY}|(?!))*+)\]\s*+>|(?!))*+")
_DOUBTFUL = (
    r"<\?|<![^-]|[^>\s]\s*<!--|-->\s*[^<\s]"
    r"""|=\s*(?:"[^"<]*[\n\t>]|'[^'<]*[\n\t>])"""
    r"""|xml:base\s*=\s*["'](?:[^A-Za-z]|[A-Za-z0-9+.-]*[^A-Za-z0-9+.:-])"""
)
_IN_TEXT = str.maketrans({"&": "&amp;", "<": "&lt;", ">": "&gt;", "\r": "&#13;"})
_IN_VALUE = _IN_TEXT | str.maketrans({'"': "&quot;", "\n": "&#10;", "\t": "&#9;"})


def is_plain(content: str) -> bool:
    """Most XML is, and is spared the time of `made_plain`."""
    prolog = _PROLOG.match(content)
    assert prolog
    names = re.findall(_ENTITY, prolog[0])
    return len(set(names)) == len(names) and not pl.Series([content[prolog.end() :]]).str.contains(_DOUBTFUL).item()


def check_limits(text: Text, content: str) -> None:
    """Of XML that is plain and well-formed. Raises `LimitError`."""
    codes = np.frombuffer(re.sub(_COMMENT, "", content).encode(), np.uint8)
    starts, ends = np.flatnonzero(codes == ord("<")), np.flatnonzero(codes == ord(">"))
    ends = ends[np.searchsorted(ends, starts)]
    seconds, is_empty = codes[starts + 1], codes[ends - 1] == ord("/")
    is_opening = ~(np.isin(seconds, list(b"/!?")) | is_empty)
    if np.cumsum(ints(is_opening) - (seconds == ord("/"))).max() > MAX_XML_DEPTH:
        raise too_deep(text, MAX_XML_DEPTH, "elements")
    for tag in np.flatnonzero(ends - starts > MAX_ATTRIBUTES):
        if len(re.findall(rb"""=\s*["']""", codes[starts[tag] : ends[tag]].tobytes())) > MAX_ATTRIBUTES:
            message = f"An element has more than {MAX_ATTRIBUTES:,} attributes."
            raise LimitError(Fault("file-too-large", message, "Write its properties as elements.", file=text.name))


def made_plain(text: Text, content: str) -> str:
    """The same elements and text, on the same lines."""
    parser, pieces, bases, line = expat.ParserCreate(), list[str](), [text.base], 1

    def start(name: str, attributes: dict[str, str]) -> None:
        nonlocal line
        if "xml:base" in attributes:
            attributes["xml:base"] = resolved(attributes["xml:base"], bases[-1])
        bases.append(attributes.get("xml:base", bases[-1]))
        gap = "\n" * (parser.CurrentLineNumber - line)
        line += len(gap)
        said = "".join(f' {key}="{value.translate(_IN_VALUE)}"' for key, value in attributes.items())
        pieces.append(f"<{name}{gap}{said}>")

    def end(name: str) -> None:
        bases.pop()
        pieces.append(f"</{name}>")

    def characters(data: str) -> None:
        nonlocal line
        line += data.count("\n")
        pieces.append(data.translate(_IN_TEXT))

    parser.buffer_text = True
    parser.StartElementHandler, parser.EndElementHandler, parser.CharacterDataHandler = start, end, characters
    parse_xml(parser, text, content)
    return "".join(pieces)
