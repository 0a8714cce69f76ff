"""Splits a pattern into tokens that know their place, with every IRI and literal spelled in full."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise
from typing import NamedTuple

import pyoxigraph

from ontoprob.errors import did_you_mean
from ontoprob.graph.abbreviation import IN_NAME
from ontoprob.graph.spelling import iri, literal, resolved, unescape
from ontoprob.graph.vocabulary import FALSE, OP, RDF, TRUE, XSD

MAX_DEPTH = 32
MAX_TOKENS = 200_000


class PatternError(Exception):
    """A fault at `offset` in the text of a pattern. The caller knows the file and term, and makes a `Fault` of it."""

    def __init__(self, code: str, message: str, cure: str, offset: int) -> None:
        super().__init__(code, message, cure, offset)
        self.code, self.message, self.cure, self.offset = code, message, cure, offset

    def __str__(self) -> str:
        return self.message


def syntax_error(message: str, offset: int) -> PatternError:
    return PatternError("pattern-syntax", message, "Write what would stand inside a SPARQL WHERE { }.", offset)


class Token(NamedTuple):
    kind: str
    """One of iri, literal, number, variable, blank, word and mark."""
    text: str
    """Valid SPARQL without prefixes. Words are in capitals, and variables start with `?`."""
    offset: int

    @property
    def term(self) -> str:
        """The spelling of an IRI, a literal or a number."""
        if self.kind != "number":
            return self.text
        datatype = "double" if "e" in self.text.lower() else "decimal" if "." in self.text else "integer"
        return literal(self.text, XSD[datatype])


_LOCAL = rf"[{IN_NAME}:\-]|%[0-9A-Fa-f]{{2}}|\\[_~.\-!$&'()*+,;=/?#@%]"
_GAP = r"(?:\s|\#[^\r\n]*+)*+"
_TOKEN = re.compile(
    rf"""{_GAP}(?:
      (?P<iri><(?![^:<>]*&&)[^<>"{{}}|^`\x00-\x20]*>)
    | (?P<long>\"\"\"(?:"{{0,2}}(?:[^"\\]|\\.))*+\"\"\"|'''(?:'{{0,2}}(?:[^'\\]|\\.))*+''')
    | (?P<short>"(?:[^"\\\r\n]|\\.)*+"|'(?:[^'\\\r\n]|\\.)*+')
    | (?P<variable>[?$][{IN_NAME}]+)
    | (?P<blank>_:\w(?:\.*[{IN_NAME}\-])*)
    | (?P<number>[+-]?(?:(?:[0-9]++(?:\.[0-9]*+)?|\.[0-9]+)[eE][+-]?[0-9]+|[0-9]*\.[0-9]+|[0-9]+))
    | (?P<name>(?:[^\W\d_][{IN_NAME}.\-]{{0,200}}+(?<!\.))?:(?:(?![.\-])(?:\.*(?:{_LOCAL}))*)?)
    | (?P<word>[A-Za-z][A-Za-z0-9_]*)
    | (?P<language>@[A-Za-z]+(?:-[A-Za-z0-9]+)*)
    | (?P<mark>\^\^|&&|\|\||[!<>]=|[{{}}()\[\].,;|/^?*+!=<>\-])
    | (?P<stray>.)
    | \Z)""",
    re.VERBOSE,
)
_ESCAPE = re.compile(r"""\\(?:[tbnrf"'\\]|u(?![dD][89a-fA-F])[0-9a-fA-F]{4}|U00(?:0[0-9a-fA-F]|10)[0-9a-fA-F]{4}|())""")
_WORD_TERMS = {"TRUE": TRUE, "FALSE": FALSE}
_CLOSERS = {"{": "}", "(": ")", "[": "]"}


def tokenize(text: str, prefixes: Mapping[str, str], base: str = "") -> list[Token]:
    """The tokens of a pattern. Their brackets pair up, so none of them can reach outside the pattern."""
    tokens: list[Token] = []
    for token in _scan(text, prefixes, base):
        if token.kind == "language" and _is_string(tokens[-1:]):
            tokens[-1] = tokens[-1]._replace(text=tokens[-1].text + token.text.lower())
        elif token.kind == "iri" and _is_string(tokens[-2:-1]) and tokens[-1].text == "^^":
            string = tokens[-2]
            tokens[-2:] = [string if token.text == XSD.string else string._replace(text=f"{string.text}^^{token.text}")]
        elif len(tokens) == MAX_TOKENS:
            raise too_large(f"The pattern has more than {MAX_TOKENS:,} words and signs.", token.offset)
        else:
            tokens.append(token)
    closers(tokens)
    return tokens


def spaced(words: Sequence[str], gap: str = " ") -> list[str]:
    """Each word with a gap after it. Oxigraph allows none between some functions and their `(`, so that moves up."""
    pieces = [word + gap for word in words]
    for place, (word, following) in enumerate(pairwise(words)):
        if following == "(" and word.isalpha():
            pieces[place : place + 2] = f"{word}({gap}", ""
    return pieces


def too_large(message: str, offset: int) -> PatternError:
    cure = "Simplify it: state long lists as data, and derive parts of it with rules."
    return PatternError("pattern-too-large", message, cure, offset)


def other_graph(tokens: list[Token]) -> Token | None:
    """The first GRAPH that is not followed by op:Certain, the one graph that a pattern may name."""
    return next((word for word, name in pairwise(tokens) if word.text == "GRAPH" and name.text != OP.Certain), None)


def closers(tokens: list[Token]) -> dict[int, int]:
    """For the position of each opening bracket, that of the one which closes it."""
    pairs, opened = {}, []
    for position, token in enumerate(tokens):
        if token.text in _CLOSERS:
            opened.append(position)
            if len(opened) > MAX_DEPTH:
                raise too_large(f"The pattern is nested more than {MAX_DEPTH} brackets deep.", token.offset)
        elif token.text in _CLOSERS.values():
            if not opened:
                raise syntax_error(f"This {token.text} closes nothing.", token.offset)
            if token.text != (expected := _CLOSERS[tokens[opened[-1]].text]):
                raise syntax_error(f"A {expected} is missing before this {token.text}.", token.offset)
            pairs[opened.pop()] = position
    if opened:
        raise syntax_error(f"This {tokens[opened[-1]].text} is never closed.", tokens[opened[-1]].offset)
    return pairs


def data_blocks(tokens: list[Token]) -> dict[int, int]:
    """`closers` for the braces around the data of each VALUES."""
    marks = [position for position, token in enumerate(tokens) if token.text in ("VALUES", "{")]
    starts = [after for at, after in pairwise(marks) if (tokens[at].text, tokens[after].text) == ("VALUES", "{")]
    pairs = closers(tokens) if starts else {}
    return {start: pairs[start] for start in starts}


def _is_string(tokens: list[Token]) -> bool:
    return any(token.kind == "literal" and token.text.endswith('"') for token in tokens)


def _scan(text: str, prefixes: Mapping[str, str], base: str) -> Iterator[Token]:
    for found in _TOKEN.finditer(text):
        if (kind := found.lastgroup) is None:
            return
        written, offset = found[kind], found.start(kind)
        if kind == "iri":
            yield _iri(resolved(_unescaped(written[1:-1], offset + 1), base), offset)
        elif kind == "name":
            yield _iri(_expanded(written, prefixes, offset), offset)
        elif kind in ("long", "short"):
            quotes = 3 if kind == "long" else 1
            yield Token("literal", literal(_unescaped(written[quotes:-quotes], offset + quotes)), offset)
        elif kind == "variable":
            yield Token(kind, "?" + written[1:], offset)
        elif kind == "word" and written == "a":
            yield Token("iri", RDF.type, offset)
        elif kind == "word":
            word = written.upper()
            yield Token("literal", _WORD_TERMS[word], offset) if word in _WORD_TERMS else Token(kind, word, offset)
        elif kind == "stray":
            problem = "This string is never closed." if written in "\"'" else f"SPARQL has no {written} here."
            raise syntax_error(problem, offset)
        else:
            yield Token(kind, written, offset)


def _unescaped(body: str, offset: int) -> str:
    for escape in _ESCAPE.finditer(body):
        if escape[1] is not None:
            cure = "Double the backslash; inside a Turtle string, double both again."
            raise PatternError("pattern-syntax", "This backslash starts no escape.", cure, offset + escape.start())
    return unescape(body)


def _expanded(name: str, prefixes: Mapping[str, str], offset: int) -> str:
    prefix, _, local = name.partition(":")
    if prefix not in prefixes:
        nearest = did_you_mean(f"{prefix}:", (f"{known}:" for known in prefixes))
        cure = f'Declare it on the ontology: op:prefix "{prefix}: <IRI>".'
        raise PatternError("unknown-prefix", f"The prefix {prefix}: is not declared.{nearest}", cure, offset)
    return prefixes[prefix] + local.replace("\\", "")


def _iri(text: str, offset: int) -> Token:
    try:
        pyoxigraph.NamedNode(text)
    except ValueError as error:
        cure = "Write a full IRI or a prefixed name. In a comparison, put spaces around < and >."
        raise PatternError("pattern-syntax", f"<{text}> is not a valid IRI: {error}.", cure, offset) from None
    return Token("iri", iri(text), offset)
