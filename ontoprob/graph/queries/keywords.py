"""Whether a request uses a keyword, as Oxigraph's own parser sees it.

No tokenizer of ours can tell that soundly: Oxigraph needs no space between words, and reads `<` by its place in the
grammar. So the word is misspelled wherever its letters stand. That turns a name, an IRI, a string or a comment into
another of its kind, but a keyword into a syntax error. What still parses did not use the keyword.
"""

from __future__ import annotations

import re
from collections.abc import Mapping
from contextlib import suppress

from pyoxigraph import Store


def _letter(letter: str) -> str:
    return rf"(?:{letter}|\\u(?:0000)?00(?:{ord(letter.upper()):x}|{ord(letter.lower()):x}))"


class Keyword:
    """`spoiled` is the place of a letter to replace. It must be no hexadecimal digit, nor part of another keyword."""

    def __init__(self, word: str, spoiled: int) -> None:
        self._word = word.lower()
        letters = [*map(_letter, word)]
        letters[spoiled] = f"({letters[spoiled]})"
        self._letters = re.compile("".join(letters), re.IGNORECASE | re.ASCII)

    def may_be_in(self, text: str) -> bool:
        lower = text.lower()
        return self._word in lower or ("\\u" in lower and bool(self._letters.search(text)))

    def misspelled(self, text: str) -> str:
        return self._letters.sub(_misspell, text)


def _misspell(found: re.Match[str]) -> str:
    start, end = (place - found.start() for place in found.span(1))
    letter = found[1]
    other = letter[:-2] + "71" if len(letter) > 1 else "Q" if letter.isupper() else "q"
    return found[0][:start] + other + found[0][end:]


SERVICE, FROM = Keyword("SERVICE", 3), Keyword("FROM", 2)


def complaint_without(keyword: Keyword, text: str, prefixes: Mapping[str, str], base: str | None) -> SyntaxError | None:
    """None if the query is sure not to use the keyword. Else it does, or is not SPARQL, as the error says.

    An empty store does the parsing, so SERVICE must be ruled out before any other keyword.
    """
    if not keyword.may_be_in(text):
        return None
    prefixes = {keyword.misspelled(name): namespace for name, namespace in prefixes.items()}
    try:
        with suppress(RuntimeError):  # That comes of running it, after it was parsed.
            Store().query(keyword.misspelled(text), prefixes=prefixes, base_iri=base)
    except SyntaxError as error:
        return error
    return None
