"""Refuses a pattern or query that the parsers would take too long over, or overflow their stacks on."""

from __future__ import annotations

from collections.abc import Iterator

from ontoprob.graph.patterns.tokens import PatternError, Token, closers, data_blocks, too_large

MAX_PARTS = 1000
_MAX_PARSED_TWICE = 16

_PART_STARTS = frozenset([*".,;{/|+-*!", "&&", "||", "BIND", "FILTER"])
_TERMS = frozenset(["iri", "literal", "number", "variable", "blank"])
_PARSED_TWICE = frozenset(["REPLACE", "SUBSTR", "REGEX"])
"""Oxigraph parses the arguments of these twice, so each level of nesting doubles its time. So does a faulty `!`."""


def check_size(tokens: list[Token]) -> None:
    for count, token in enumerate(_parts(tokens)):
        if count == MAX_PARTS:
            raise too_large(f"The pattern has more than {MAX_PARTS:,} triples and operators.", token.offset)
    ends: list[int] = []
    for opening, closing in sorted(closers(tokens).items()):
        if _is_parsed_twice(tokens[max(0, opening - 3) : opening]):
            ends = [end for end in ends if end > opening] + [closing]
            if len(ends) > _MAX_PARSED_TWICE:
                message = f"REPLACE, SUBSTR, REGEX and ! are nested more than {_MAX_PARSED_TWICE} deep."
                cure = "Split the expression with BIND."
                raise PatternError("pattern-too-large", message, cure, tokens[opening - 1].offset)


def _parts(tokens: list[Token]) -> Iterator[Token]:
    """A token for each triple, operator and member of a list. The data of VALUES may be longer."""
    position, terms, data = 0, 0, data_blocks(tokens)
    while position < len(tokens):
        token, before = tokens[position], tokens[position - 1].text if position else ""
        # The members of a collection, an ORDER BY or a sum of signed numbers have no mark between them.
        terms = terms + 1 if token.kind in _TERMS else 0
        is_member = terms > 3 or (before in (")", "]") and (token.kind != "mark" or token.text in "(["))
        if token.text in _PART_STARTS or is_member:
            yield token
        position = data.get(position, position) + 1


def _is_parsed_twice(before: list[Token]) -> bool:
    """Whether that holds for the bracket after these tokens."""
    if before and before[-1].text in _PARSED_TWICE:
        return True
    return next((token.text for token in reversed(before) if token.kind not in ("word", "iri")), "") == "!"
