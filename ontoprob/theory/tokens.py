"""Splits a distribution into tokens. IRIs, literals and comments are spelled as in Turtle."""

from __future__ import annotations

import re
from typing import NamedTuple

from ontoprob.graph.abbreviation import IN_NAME

_LOCAL = rf"(?:[{IN_NAME}:-]|%[0-9A-Fa-f]{{2}}|\\[_~.!$&'()*+,;=/?#@%-])"
_IRI = r'<[A-Za-z][A-Za-z0-9+.-]*:[^\x00-\x20<>"{}|^`]*>'
_STRING = "|".join(
    rf"{quote * 3}(?:[^{quote}\\]++|\\.|{quote}(?!{quote * 2})|(?!))*+{quote * 3}"
    rf"|{quote}(?:[^{quote}\\\n]++|\\.|(?!))*+{quote}"
    for quote in "\"'"
)
QUOTED = rf"{_IRI}|{_STRING}|\\."
"""The parts of a value in which brackets, commas and `#` mean nothing."""
COMMENT = r"\#[^\r\n]*"
_TOKEN = re.compile(
    rf"""(?:\s+|{COMMENT})*+(?:
      (?P<numeral>(?:[0-9]+(?:\.[0-9]*)?|\.[0-9]+)(?:[eE][+-]?[0-9]+)?)
    | (?P<iri>{_IRI})
    | (?P<symbol>\^\^|<=|>=|!=|[-+*/^(){{}},=<>])
    | (?P<name>(?:[^\W\d_][{IN_NAME}.-]{{0,200}}+)?:(?:\.*{_LOCAL})*)
    | (?P<variable>[?$]\w+)
    | (?P<word>[A-Za-z_]\w*)
    | (?P<string>{_STRING})
    | (?P<rows>\[(?:[^\]<"'\\\#]++|{QUOTED}|{COMMENT}|[<"'])*+\])
    | (?P<language>@[A-Za-z]+(?:-[A-Za-z0-9]+)*)
    | (?P<end>\Z)
    | (?P<stray>.)
    )""",
    re.VERBOSE | re.DOTALL,
)


class DistributionError(Exception):
    def __init__(self, code: str, message: str, cure: str, offset: int) -> None:
        super().__init__(message)
        self.code, self.message, self.cure, self.offset = code, message, cure, offset


class Token(NamedTuple):
    kind: str
    """A symbol or a lower-case word is its own kind. The other kinds are in angle brackets: `<iri>`, `<end>`."""
    text: str
    offset: int


def tokenize(text: str) -> list[Token]:
    tokens = []
    for match in _TOKEN.finditer(text):
        group = str(match.lastgroup)
        found = match[group]
        tokens.append(Token(found.lower() if group in ("symbol", "word") else f"<{group}>", found, match.start(group)))
        if group == "stray" and found in "[\"'":  # It lacks its end. Each later one would search for that again.
            return [*tokens, Token("<end>", "", len(text))]
    return tokens
