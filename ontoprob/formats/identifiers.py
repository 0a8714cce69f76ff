"""Names that every tool reads: a letter, then letters, digits and underscores."""

from __future__ import annotations

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable
from urllib.parse import unquote

from ontoprob.graph.spelling import lexical

_LONGEST = 80
_SIGNS = {"<=": " le ", ">=": " ge ", "<": " lt ", ">": " gt ", "+": " plus "}


def plain_name(spelled: str) -> str:
    """The local name of an IRI, or the text of a literal."""
    if spelled[0] != "<":
        return lexical(spelled)
    iri = lexical(spelled).rstrip("/#")
    return unquote(iri.rpartition("#")[2] if "#" in iri else re.split("[/:]", iri)[-1])


class Identifiers:
    """Hands out names that differ from each other and from the `reserved` ones, even without their case."""

    def __init__(self, reserved: Iterable[str] = (), initial: str = "x") -> None:
        self._uses, self._initial = Counter(map(str.lower, reserved)), initial

    def new(self, *words: str) -> str:
        signed = (re.sub("[<>]=?|[+]", lambda sign: _SIGNS[sign[0]], re.sub(r"^-(?=\d)", "minus ", x)) for x in words)
        if not (letters := " ".join(signed)).isascii():
            letters = "".join(map(_latin, unicodedata.normalize("NFKD", letters)))
        name = stem = "_".join(re.findall("[A-Za-z0-9_]+", letters))[:_LONGEST]
        if not stem[:1].isalpha():
            name = stem = self._initial + stem
        while self._uses[name.lower()]:
            self._uses[stem.lower()] += 1
            name = f"{stem}_{self._uses[stem.lower()]}"
        self._uses[name.lower()] += 1
        return name


def _latin(character: str) -> str:
    """A Greek or Cyrillic letter becomes the first letter of its name, which is near its sound."""
    if character.isascii():
        return character
    if unicodedata.combining(character):
        return ""
    found = re.search(
        r"(CAPITAL|SMALL) LETTER (?:FINAL |SHORT |DOTLESS |SHARP )?(?:E(?=[FLMNRS]$))?(\w)",
        unicodedata.name(character, ""),
    )
    return " " if not found else found[2] if found[1] == "CAPITAL" else found[2].lower()
