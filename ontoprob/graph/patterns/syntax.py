"""Has rdflib parse a pattern and Oxigraph check it, and points their complaints back at the user's text."""

from __future__ import annotations

import re
import sys
from bisect import bisect_right
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import accumulate
from typing import Any

import pyoxigraph
from pyparsing import ParseBaseException, ParseResults
from rdflib.plugins.sparql.parser import GroupGraphPattern
from rdflib.plugins.sparql.parserutils import CompValue

from ontoprob.graph.patterns.tokens import PatternError, Token, data_blocks, other_graph, spaced, syntax_error

_FRAMES = 30_000
"""Enough for rdflib's parser, which recurses for each bracket and each triple, within the limits on both."""

_AGGREGATES = ("COUNT", "SUM", "MIN", "MAX", "AVG", "SAMPLE", "GROUP_CONCAT")
_REFUSED = {
    "ServiceGraphPattern": (
        "SERVICE",
        "pattern-service",
        "SERVICE would reach the network, which a pattern never does.",
        "Save the remote data to a file, and give that file as input.",
    ),
    "GraphGraphPattern": (
        "GRAPH",
        "pattern-graph",
        "GRAPH takes only op:Certain: patterns run on one graph that merges all the input.",
        "Remove GRAPH and its name, and keep what is inside.",
    ),
}


def parse(text: str, tokens: list[Token]) -> Any:
    """rdflib's tree of a pattern of checked size. In it, the position of a constant's token stands for that."""
    pieces = list(masked(tokens))
    try:
        with deep_recursion():
            tree = GroupGraphPattern.parse_string("{" + "".join(pieces) + " }", parse_all=True)[0]
    except ParseBaseException as error:
        # rdflib blames the start of the element, where Oxigraph finds the token.
        position = _complaint(tokens)
        raise unexpected(text, tokens, token_at(pieces, error.loc - 1) if position is None else position) from None
    _check(text, tokens, tree)
    return tree


@contextmanager
def deep_recursion() -> Iterator[None]:
    limit = sys.getrecursionlimit()
    sys.setrecursionlimit(limit + _FRAMES)
    try:
        yield
    finally:
        sys.setrecursionlimit(limit)


def nodes(tree: Any, *, into_groups: bool = True) -> Iterator[Any]:
    """The named nodes of one of rdflib's trees, in the order of the text."""
    pending = [tree]
    while pending:
        node = pending.pop()
        if isinstance(node, CompValue):
            yield node
            pending += reversed([child for key, child in node.items() if into_groups or key not in ("graph", "where")])
        elif isinstance(node, list | ParseResults):
            pending += reversed(list(node))


def masked(tokens: list[Token]) -> Iterator[str]:
    """Hides from rdflib what it gets wrong: escapes, lexical forms, the `^` in `!(^p)`, a space before `*`.

    It is slow, so the data of each VALUES gives way to one constant, the position of its opening brace.
    """
    data, data_end = data_blocks(tokens), 0
    for position, token in enumerate(tokens):
        is_inverse = token.text == "^" and position + 1 < len(tokens) and tokens[position + 1].kind == "iri"
        if position in data:
            data_end = data[position]
            yield f" {{ (<{position}>)" if tokens[position - 1].text == ")" else f" {{ <{position}>"
        elif position < data_end or is_inverse:
            yield ""
        elif position > 1 and tokens[position - 2].text == "SEPARATOR":
            yield ' ""'
        elif token.kind in ("iri", "literal"):
            yield f" <{position}>"
        elif token.kind == "number":
            # In `?n -1` the sign is the operator. As `?n +N` it adds the signed number, which comes to the same.
            yield f" +{position}" if token.text[0] in "+-" else f" {position}"
        else:
            yield token.text if token.text in ("*", "+", "?") else f" {token.text}"


def _check(text: str, tokens: list[Token], tree: Any) -> None:
    everything = list(nodes(tree))
    for node in everything:
        if node.name in _REFUSED:
            keyword, code, message, cure = _REFUSED[node.name]
            first = next(token for token in tokens if token.text == keyword)
            if culprit := other_graph(tokens) if keyword == "GRAPH" else first:
                raise PatternError(code, message, cure, culprit.offset)
    for node in everything:
        if node.name == "Function":
            check_function(text, tokens, int(node.iri), len(node.expr or ()))
    _check_aggregates(tokens, everything)
    if (position := _complaint(tokens)) is not None:
        before = {token.text for token in tokens[:position]}
        if not before & {"BIND", "SELECT"}:
            raise unexpected(text, tokens, position)
        cure = "Give AS a variable that is not yet in use. Beside an aggregate, select only what GROUP BY lists."
        offset = tokens[min(position, len(tokens) - 1)].offset
        raise PatternError("pattern-syntax", "SPARQL does not allow what ends here.", cure, offset)


def _check_aggregates(tokens: list[Token], everything: list[Any]) -> None:
    expressions = [node for node in everything if node.name in ("Filter", "Bind")]
    misplaced = {id(node) for node in nodes(expressions, into_groups=False)}
    aggregates = (node for node in everything if node.name.startswith("Aggregate_"))
    for node, token in zip(aggregates, (token for token in tokens if token.text in _AGGREGATES), strict=True):
        if id(node) in misplaced:
            cure = f"Compute it in a subquery: {{ SELECT ?this ({token.text}(?x) AS ?n) {{ ... }} GROUP BY ?this }}."
            raise PatternError("pattern-syntax", f"{token.text} cannot stand in FILTER or BIND.", cure, token.offset)


def check_function(text: str, tokens: list[Token], position: int, arity: int) -> None:
    token = tokens[position]
    try:
        pyoxigraph.Store().query(f"ASK {{ ?s ?p ?o FILTER({token.text}({', '.join(['?o'] * arity)})) }}")
    except (RuntimeError, SyntaxError):
        message = f"{_written(text, token)} is not a known function of {arity} argument{'s' * (arity != 1)}."
        cure = "Use SPARQL's own functions, or a cast such as xsd:integer, xsd:double, xsd:string or xsd:date."
        raise PatternError("unknown-function", message, cure, token.offset) from None


def _complaint(tokens: list[Token]) -> int | None:
    position = complaint(["ASK", "{", *(token.text for token in tokens), "}"])[0]
    return None if position is None else min(max(position - 2, 0), len(tokens))


def complaint(words: list[str]) -> tuple[int | None, str]:
    """The position of the word of a query at which Oxigraph's parser gives up, if it does, and its message."""
    # A stray `!` keeps it from planning the query, which may take long. After VALUES, only the end may come.
    depths = accumulate((word == "{") - (word == "}") for word in words)
    has_values = any(word == "VALUES" and not depth for word, depth in zip(words, depths, strict=True))
    # On a fault it parses once more, and then takes each label of a blank node for one that was used before.
    words = ["?blank\u203f" if word.startswith("_:") else word for word in words]
    # It reports a place up to a keyword's length too far, hence the gaps.
    pieces, message = spaced([*words, *([] if has_values else ["VALUES", "() {}"]), "!"], gap=" " * 24), ""
    try:
        pyoxigraph.Store().query("".join(pieces))
    except SyntaxError as error:
        message = str(error)
    place = re.match(r"error at 1:(\d+)", message)
    position = token_at(pieces, int(place[1]) - 1) if place else 0
    return None if position >= len(words) and "EOF" in message else position, message


def token_at(pieces: list[str], offset: int) -> int:
    return bisect_right(list(accumulate(map(len, pieces))), offset)


def _written(text: str, token: Token) -> str:
    return re.split(r"(?<=.)[\s(){}]", text[token.offset : token.offset + 80], maxsplit=1)[0]


def unexpected(text: str, tokens: list[Token], position: int) -> PatternError:
    if position >= len(tokens):
        return syntax_error("The pattern ends too soon.", len(text.rstrip()))
    token = tokens[position]
    if token.text in ("PREFIX", "BASE", "@prefix"):
        cure = 'Declare prefixes on the ontology: op:prefix "name: <IRI>".'
        return PatternError("pattern-syntax", "A pattern cannot declare a prefix or a base.", cure, token.offset)
    return syntax_error(f"SPARQL does not allow {_written(text, token)} here.", token.offset)
