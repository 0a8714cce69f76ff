"""A place among the tokens of a distribution, and the fault where a token is not the one that may come."""

from __future__ import annotations

from collections.abc import Callable
from typing import TypeVar

from ontoprob.errors import did_you_mean
from ontoprob.theory.tokens import DistributionError, Token, tokenize

MAX_NESTING = 60

FUNCTIONS = ("min", "max", "abs", "exp", "log")
AGGREGATES = ("any", "all", "count", "fraction", "sum", "mean")
OUTCOMES = ("uniform", "table", "proportional", "noisy_or", "weighted_sum", "normal", "learn", "error")
_KEYWORDS = (*FUNCTIONS, *AGGREGATES, *OUTCOMES, "if", "else", "and", "or", "not", "in", "bound", "per", "given")
_WORDS = (*_KEYWORDS, "prior", "strength", "rest", "others", "true", "false")
_SYNTAX_CURE = "Write `if CONDITION OUTCOME else ...`, and end on an outcome such as `{ :A = 0.6, :B = rest }`."

Item = TypeVar("Item")


class Cursor:
    def __init__(self, text: str) -> None:
        self._text, self._tokens = text, tokenize(text)
        self._position = self._depth = 0

    def _separated(self, item: Callable[[], Item], separator: str = ",") -> tuple[Item, ...]:
        items = [item()]
        while self._accept(separator):
            items.append(item())
        return tuple(items)

    def _listed(self, item: Callable[[], Item]) -> tuple[Item, ...]:
        self._expect("(")
        items = self._separated(item)
        self._expect(")", "`,` or `)`")
        return items

    def _with_text(self, item: Callable[[], Item]) -> tuple[Item, str]:
        start, found = self._next.offset, item()
        last = self._tokens[self._position - 1]
        return found, self._text[start : last.offset + len(last.text)]

    def _nested(self, item: Callable[[], Item]) -> Item:
        self._deepen()
        found = item()
        self._depth -= 1
        return found

    def _deepen(self) -> None:
        self._depth += 1
        if self._depth > MAX_NESTING:
            message = f"The expression nests more than {MAX_NESTING} deep."
            raise DistributionError("distribution-too-deep", message, "Split it over several terms.", self._next.offset)

    @property
    def _next(self) -> Token:
        return self._tokens[self._position]

    def _take(self) -> Token:
        self._position += 1
        return self._tokens[self._position - 1]

    def _accept(self, kind: str) -> bool:
        found = self._tokens[self._position].kind == kind
        self._position += found
        return found

    def _expect(self, kind: str, description: str = "") -> Token:
        if self._next.kind != kind:
            raise self._unexpected(description or f"`{kind}`")
        return self._take()

    def _unexpected(self, expected: str) -> DistributionError:
        kind, text, at = self._next
        message, cure = (
            f"Expected {expected}, but " + (f"found `{text[:40]}`." if text else "the text ends."),
            _SYNTAX_CURE,
        )
        before = self._tokens[self._position - 1].kind
        if kind.isidentifier() and kind not in _WORDS:
            message += did_you_mean(kind, _WORDS)
            cure = f"Write a name with its prefix, as :{text}, and a text in quotes."
        elif before == "<numeral>" and text == "%":
            cure = "Write a probability as a fraction of 1, such as 0.6."
        elif [token.kind for token in self._tokens[: self._position][-3:]] == ["<numeral>", ",", "<numeral>"]:
            cure = "Write decimals with a point, as in 0.6."
        return DistributionError("distribution-syntax", message, cure, at if text else len(self._text.rstrip()))
