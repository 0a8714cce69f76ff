"""Where the strings, IRIs and triple terms of Turtle end, found without parsing it."""

from __future__ import annotations

import re

import numpy as np
import polars as pl

from ontoprob.arrays import ints
from ontoprob.graph.syntaxes import MAX_DEPTH

IRI = r"<[^<>\n]*>"
STRING = "|".join(
    [rf"{quote * 3}(?:{quote}{{0,2}}(?:[^{quote}\\]|\\.))*{quote * 3}" for quote in "\"'"]
    + [rf"{quote}(?:[^{quote}\\\n]|\\.)+{quote}" for quote in "\"'"]
)
"""For polars: any string but the empty ones, which look like the start of a long string that does not end."""

# Python would keep a place to go back to for each character of a string, unless told not to.
_ANY_STRING = "|".join(
    rf"{quote * 3}(?:[^{quote}\\]++|\\.|{quote}(?!{quote * 2})|(?!))*+{quote * 3}"
    rf"|{quote}(?!{quote * 2})(?:[^{quote}\\\n]++|\\.|(?!))*+{quote}"
    for quote in "\"'"
)
_CLOSED = re.compile(rf"""(?:[^"'<#\\]++|{IRI}|{_ANY_STRING}|#[^\n]*+|<<|\\.|(?!))*+""")


def closed_length(content: str) -> int:
    """How much comes before a string or an IRI that lacks its end. A lenient parser lets that swallow what follows."""
    return found.end() if (found := _CLOSED.match(content)) else 0


def nests_too_deep(content: str) -> bool:
    """Whether triple terms do. Oxigraph would overflow its stack."""
    if content.count("<<") <= MAX_DEPTH:
        return False
    tokens = pl.Series([content]).str.extract_all(rf"""<<|>>|{IRI}|{STRING}|""|''|#[^\n]*|\\.""").explode()
    return bool(np.cumsum(ints(tokens.eq_missing("<<")) - ints(tokens.eq_missing(">>"))).max() > MAX_DEPTH)
