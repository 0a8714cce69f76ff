"""Splits a SPARQL update into its operations. Oxigraph checks each, and reads the triples in them."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import NamedTuple

import pyoxigraph as ox

from ontoprob.errors import Fault, LimitError, QueryError
from ontoprob.graph.syntaxes import Text
from ontoprob.server.writing.quads import is_iri

MAX_OPERATIONS = 10_000
MAX_DEPTH = 64

_LETTER = r"\w\u00b7\u0300-\u036f\u203f\u2040"
_TOKEN = re.compile(
    rf"""(?P<comment>\#[^\r\n]*)
    | (?P<iri><(?:[^<>"{{}}|^`\\\x00-\x20]|\\[uU])*+>)
    | (?P<string>\"\"\"(?:"{{0,2}}(?:[^"\\]|\\.))*+\"\"\"|'''(?:'{{0,2}}(?:[^'\\]|\\.))*+'''
        |"(?:[^"\\\r\n]|\\.)*+"|'(?:[^'\\\r\n]|\\.)*+')(?:@[A-Za-z][A-Za-z0-9-]*)?
    | (?P<variable>[?$][{_LETTER}]+)
    | (?P<blank>_:\w(?:\.*[{_LETTER}\-])*+)
    | (?P<name>(?:[^\W\d_](?:\.*[{_LETTER}\-])*+)?:(?:(?!\.)(?:\.*(?:[{_LETTER}:%\-]|\\.))*+)?)
    | (?P<word>[A-Za-z][A-Za-z0-9_]*)
    | (?P<open>\{{\||[{{(\[]|<<)
    | (?P<close>\|\}}|[}})\]]|>>)
    | (?P<mark>\S)""",
    re.VERBOSE,
)
_FAILING = "DROP GRAPH <urn:ontoprob:absent> ;\n"
"""Oxigraph parses a whole update before it runs any of it, so after this it checks the rest and runs nothing."""


class Token(NamedTuple):
    kind: str
    """A group of `_TOKEN`, or "block" for all from a brace to the one that closes it."""
    text: str
    offset: int


def scan(text: str) -> Iterator[Token]:
    for found in _TOKEN.finditer(text):
        if found.lastgroup != "comment":
            yield Token(found.lastgroup or "", found[0], found.start())


@dataclass(frozen=True)
class Prologue:
    prefixes: dict[str, str]
    base: str | None

    def triples(self, template: str) -> list[ox.Triple]:
        """The triples of a template without variables, with their literals as they are written."""
        found = ox.Store().query(f"CONSTRUCT {{ {template}\n}} {{}}", prefixes=self.prefixes, base_iri=self.base)
        assert isinstance(found, ox.QueryTriples)
        return list(found)

    def resolve(self, name: str) -> str:
        """The spelling of an IRI or a prefixed name."""
        return str(self.triples(f"{name} {name} {name}")[0].subject)


@dataclass(frozen=True)
class Operation:
    tokens: list[Token]
    prologue: Prologue
    request: Text

    def error(self, message: str, offset: int | None = None) -> QueryError:
        return _syntax_error(self.request, message, self.tokens[0].offset if offset is None else offset)

    def check(self) -> None:
        """Raises `QueryError` unless it is SPARQL."""
        first, last = self.tokens[0], self.tokens[-1]
        if first.text.upper() == "LOAD":
            message, cure = "LOAD is refused: the server fetches nothing.", "Send the document itself to /store."
            raise QueryError(self.request.fault_at("update-refused", message, cure, first.offset))
        if first.text.upper() in ("SELECT", "ASK", "CONSTRUCT", "DESCRIBE"):
            raise self.error("This is a query, sent as an update.")
        text = self.request.content[first.offset : last.offset + len(last.text)]
        try:
            with suppress(RuntimeError):
                ox.Store().update(_FAILING + text, prefixes=self.prologue.prefixes, base_iri=self.prologue.base)
        except SyntaxError as error:
            raise self._explained(str(error), text) from None

    def _explained(self, report: str, text: str) -> QueryError:
        start = self.tokens[0].offset
        for token in scan(text):
            if token.kind == "name" and (prefix := token.text.partition(":")[0]) not in self.prologue.prefixes:
                return self.error(f"The prefix {prefix}: is not declared.", start + token.offset)
        if not (place := re.match(r"error at (\d+):(\d+)", report)):
            return self.error(f"{report[:200]}.")
        offset = sum(len(line) + 1 for line in text.split("\n")[: max(int(place[1]) - 2, 0)]) + int(place[2]) - 1
        message = "It is not SPARQL Update at or just before the caret."
        if re.match(r"(?i)(INSERT|DELETE)\s+DATA", text) and any(token.kind == "variable" for token in scan(text)):
            message = "DATA takes no variables. Use a WHERE clause."
        elif re.match(r"(?i)DELETE", text) and "{|" in text.partition("}")[0]:
            message += " DELETE takes no {| |}: match that node, as in ?r rdf:reifies <<( S P O )>> ; ?p ?o."
        elif re.match(r"(?i)DELETE", text) and re.search(r"_:|\[", text.partition("}")[0]):
            message += " DELETE takes no blank nodes: match them with variables."
        return self.error(message, start + offset)


def operations(text: str, prefixes: Mapping[str, str], base: str | None) -> tuple[list[Operation], dict[str, str]]:
    """The checked operations, and the prefixes that the request declares. Raises `QueryError` or `LimitError`."""
    request = Text("the update", None, re.sub("\r\n?", "\n", text))  # As in files, so that long strings match.
    found, declared, prologue = list[Operation](), dict[str, str](), Prologue(dict(prefixes), base)
    for tokens in _parts(request):
        start = 0
        while start < len(tokens) and (word := tokens[start].text.upper()) in ("PREFIX", "BASE", "VERSION"):
            if not start:  # The operations before keep theirs.
                prologue = Prologue(dict(prologue.prefixes), prologue.base)
            declaration = tokens[start : start + (3 if word == "PREFIX" else 2)]
            start += len(declaration)
            kinds = [token.kind for token in declaration[1:]]
            if word == "PREFIX" and kinds == ["name", "iri"] and declaration[1].text.endswith(":"):
                prefix = declaration[1].text[:-1]
                declared[prefix] = prologue.prefixes[prefix] = _absolute(declaration[2], prologue, request)
            elif word == "BASE" and kinds == ["iri"]:
                prologue = Prologue(prologue.prefixes, _absolute(declaration[1], prologue, request))
            elif word != "VERSION" or kinds != ["string"]:
                raise _syntax_error(request, "Write PREFIX name: <IRI> or BASE <IRI>.", declaration[0].offset)
        if start < len(tokens):
            found.append(Operation(tokens[start:], prologue, request))
            found[-1].check()
    return found, declared


def _parts(request: Text) -> list[list[Token]]:
    """The tokens between the semicolons."""
    parts: list[list[Token]] = [[]]
    depth = start = nesting = 0
    for token in scan(request.content):
        # Only braces are sure to pair up here: in `(?a<f(?b>1))`, a bracket seems to be part of an IRI.
        nesting = max(0, nesting + (token.kind == "open") - (token.kind == "close")) if depth else 0
        if nesting >= MAX_DEPTH:
            raise too_large(f"It is nested more than {MAX_DEPTH} brackets deep.")
        if token.text in ("{", "{|"):
            depth, start = depth + 1, start if depth else token.offset
        elif token.text in ("}", "|}") and depth:
            depth -= 1
            if not depth:
                parts[-1].append(Token("block", request.content[start : token.offset + len(token.text)], start))
        elif not depth and token.text == ";":
            parts += [[]] if parts[-1] else []
        elif not depth:
            if len(parts) > MAX_OPERATIONS:
                raise too_large(f"It has more than {MAX_OPERATIONS:,} operations.")
            parts[-1].append(token)
    if depth:
        raise _syntax_error(request, "This brace, or one inside it, is never closed.", start)
    return parts


def _absolute(token: Token, prologue: Prologue, request: Text) -> str:
    if is_iri(token.text[1:-1]):
        return token.text[1:-1]
    try:
        return prologue.resolve(token.text)[1:-1]
    except SyntaxError:
        raise _syntax_error(request, f"{token.text} is not a valid IRI.", token.offset) from None


def _syntax_error(request: Text, message: str, offset: int) -> QueryError:
    return QueryError(request.fault_at("update-syntax", message, "Correct it there.", offset))


def too_large(message: str) -> LimitError:
    return LimitError(Fault("update-too-large", message, "Split it into several requests.", file="the update"))
