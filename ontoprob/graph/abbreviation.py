"""Terms as Turtle writes them: prefixed names, and bare numbers and Booleans."""

from __future__ import annotations

import re
from collections.abc import Mapping

import polars as pl

from ontoprob.graph import spelling
from ontoprob.graph.vocabulary import XSD

# The letters of Turtle's names, in a form that both Python and polars read.
LETTER = (
    r"A-Za-z\u00C0-\u00D6\u00D8-\u00F6\u00F8-\u02FF\u0370-\u037D\u037F-\u1FFF"
    r"\u2070-\u218F\u2C00-\u2FEF\u3001-\uD7FF\uF900-\uFDCF\uFDF0-\uFFFD"
)
IN_NAME = rf"\w{LETTER}\u00B7\u0300-\u036F\u200C\u200D\u203F\u2040\U00010000-\U000EFFFF"
"""For a character class of Python's: all that Turtle and SPARQL allow inside a name, but for `-` and `.`."""
_INNER = rf"{LETTER}0-9_\-"
PREFIX = rf"(?:[{LETTER}](?:[{_INNER}.]*[{_INNER}])?)?"
LOCAL_NAME = rf"(?:[{LETTER}0-9_](?:[{_INNER}.]*[{_INNER}])?)?"
BARE_LITERALS = {
    XSD.integer: r"[+-]?[0-9]+",
    XSD.decimal: r"[+-]?[0-9]*\.[0-9]+",
    XSD.double: r"[+-]?(?:[0-9]+(?:\.[0-9]*)?|\.[0-9]+)[eE][+-]?[0-9]+",
    XSD.boolean: "true|false",
}
_BARE = "^(?:" + "|".join(rf'"(?:{form})"\^\^{re.escape(datatype)}' for datatype, form in BARE_LITERALS.items()) + ")$"


class Abbreviator:
    """The longest namespace wins, and of its prefixes the first."""

    def __init__(self, prefixes: Mapping[str, str]) -> None:
        self.prefixes = {
            prefix: spelling.iri(namespace)[1:-1]
            for prefix, namespace in prefixes.items()
            if namespace and ((prefix.isascii() and prefix.isalpha()) or re.fullmatch(PREFIX, prefix))
        }
        """Those that Turtle can write."""
        starts = {f"<{namespace}": f"{prefix}:" for prefix, namespace in reversed(self.prefixes.items())}
        self._starts = sorted(starts.items(), key=lambda pair: -len(pair[0]))

    def one(self, text: str) -> str:
        if text[0] == '"':
            body, _, suffix = text.rpartition('"')
            if re.match(_BARE, text):
                return body[1:]
            return f'{body}"^^{self.one(suffix[2:])}' if suffix[:1] == "^" else text
        for start, prefix in self._starts:
            if text.startswith(start) and re.fullmatch(LOCAL_NAME, local := text[len(start) : -1]):
                return prefix + local
        return text

    def many(self, texts: pl.Series) -> pl.Series:
        """`one` for a column."""
        shorts = self._names(texts)
        typed = (texts.str.starts_with('"') & texts.str.ends_with(">")).arg_true()
        if not len(typed):
            return shorts
        literals = texts.gather(typed)
        body, datatype = literals.str.extract_groups(r'^"(.*)"\^\^(.*)$').struct.unnest()
        written = body.zip_with(literals.str.contains(_BARE), '"' + body + '"^^' + self._names(datatype))
        return shorts.scatter(typed, written)

    def _names(self, texts: pl.Series) -> pl.Series:
        names = texts.clone()
        for start, prefix in self._starts:
            if len(rows := names.str.starts_with(start).arg_true()):
                locals_ = names.gather(rows).str.strip_prefix(start).str.strip_suffix(">")
                fits = locals_.str.contains(f"^{LOCAL_NAME}$")
                names.scatter(rows.filter(fits), prefix + locals_.filter(fits))
        return names
