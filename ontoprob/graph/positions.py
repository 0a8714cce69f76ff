"""Finding a triple again in the text of its file. Parsers keep no lines, and only errors need them."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from itertools import islice

from ontoprob.graph import spelling
from ontoprob.graph.vocabulary import RDF

_REACH = 20_000
"""How many characters after its subject a predicate or object is looked for."""
_MENTIONS = 500
# Between two words of a literal: punctuation, as it is or escaped as in XML, Turtle or JSON.
_GAP = re.compile(r"(?:&#?\w+;|\\u[0-9A-Fa-f]{4}|\\[nrt\\]|[^A-Za-z0-9])*+")
# What comes before the local name of a subject: the end of a statement or a keyword, and then a prefix or namespace.
_OPENING = re.compile(r"""(?:\A\s*|\.\s+|[^;,\s][ \t]*\r?\n\s*|about=["']|"@id"\s*:\s*"|Individual:\s*)[^\s"']*\Z""")
_LONGEST_NAME = 200
_WORD = re.compile("[A-Za-z0-9]+")
_OPENING_WORDS = 4

Span = tuple[int, int]
Mention = Callable[[str, int, int], Iterator[Span]]
"""Finds a term in a text, between two offsets."""


def line_of(content: str, triple: tuple[str, str, str], line_in_literal: int) -> int | None:
    """The line, from 1, where the triple's object stands closest after its subject and predicate.

    A mention that opens a statement is preferred: in `:b :follows :a ; :direction :Left`, `:a` has no direction.
    """
    subject, predicate, object_ = map(_mention, triple)
    if triple[1] == RDF.type:
        predicate = None  # Each syntax has a shorthand for it.
    mentions = [mention for mention in (subject, predicate, object_) if mention]
    spans = []
    for first in islice(mentions[0](content, 0, len(content)), _MENTIONS) if mentions else ():
        found: Span | None = first
        for mention in mentions[1:]:
            found = found and next(mention(content, found[1], first[1] + _REACH + 2 * len(triple[2])), None)
        if found:
            is_subject = _OPENING.search(content, max(first[0] - _LONGEST_NAME, 0), first[0])
            spans.append((not is_subject, found[0] - first[0], *found))
    if not spans:
        return None
    offset, end = min(spans)[2:]
    line = content.count("\n", 0, offset) + 1
    if triple[2][0] != '"' or not object_:
        return line
    lexical = spelling.lexical(triple[2])
    wordy = lexical[_first_word(lexical) : len(lexical) - _first_word(lexical[::-1])]
    before = lexical.count("\n", 0, _first_word(lexical))
    # Line ends may be written as escapes, all on one line of the file.
    is_folded = "\n" not in content[offset:end] and "\n" in wordy
    return line if is_folded else max(1, line + line_in_literal - before)


def _first_word(text: str) -> int:
    return found.start() if (found := _WORD.search(text)) else 0


def _mention(term: str) -> Mention | None:
    """What a term looks like in any syntax, if it shows at all."""
    if term[0] == "_" or term.startswith(spelling.TRIPLE_START):
        return None
    lexical = spelling.lexical(term)
    if term[0] == '"':
        words = _WORD.findall(lexical[:_REACH])[:400]
        return _words(words) if words else None
    local = re.split("[/#:]", lexical.rstrip("/#"))[-1]
    name, end = re.escape(local[:_LONGEST_NAME]), r"(?![\w-])" * (len(local) <= _LONGEST_NAME)
    pattern = re.compile(rf"{name}(?<![\w-]{name}){end}")
    return lambda *window: (found.span() for found in pattern.finditer(*window))


def _words(words: list[str]) -> Mention:
    """Only the first few go into a pattern: compiling one for all would take milliseconds."""
    opening = re.compile(_GAP.pattern.join(words[:_OPENING_WORDS]))

    def spans(content: str, start: int, stop: int) -> Iterator[Span]:
        while found := opening.search(content, start, stop):
            start, end = found.start() + 1, found.end()
            for word in words[_OPENING_WORDS:]:
                if not ((gap := _GAP.match(content, end, stop)) and content.startswith(word, gap.end(), stop)):
                    break
                end = gap.end() + len(word)
            else:
                yield found.start(), (start := end)

    return spans
