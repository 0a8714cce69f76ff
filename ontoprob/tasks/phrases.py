"""Reads what users type to name a variable or to state what-if evidence."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, TypeAlias

from ontoprob.errors import Fault, QueryError

if TYPE_CHECKING:
    from rdflib.term import Node

Phrase: TypeAlias = "str | tuple[str | Node | float, ...]"
Resolve: TypeAlias = "Callable[[str | Node], int]"

_QUOTED = r""""(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'"""
_WORD = re.compile(rf"(?:{_QUOTED})(?:@[\w-]+|\^\^(?:<[^>]*>|[^\s,]+))?|<[^>]*>|(?:\\.|[^\s,])+")
_CALL = re.compile(r"(<[^>]*>|[^\s(<]+)\s*\((.*)\)", re.S)
_ANNOTATION = re.compile(r"\{\|\s*op:confidence\s+(\S+?)\s*\|\}$")


@dataclass(frozen=True)
class Supposition:
    triple: tuple[int, int, int]
    is_denied: bool
    confidence: float


def read_variable(phrase: Phrase, resolve: Resolve) -> list[int]:
    """The terms of `s p o` or of `argument... term`, which may also be written `term(argument, ...)`."""
    if len(words := words_of(phrase)) < 2:
        cure = "Name a variable, as in ':tempo(:ball)', or a triple, as in ':ball :tempo :Slow'. Keep the quotes."
        raise QueryError(Fault("bad-joint", "It is neither a variable nor a triple.", cure, str(phrase)))
    return _resolved(words, resolve)


def read_supposition(phrase: Phrase, resolve: Resolve) -> Supposition:
    """From `s p o`, `not s p o` or `s p o confidence`."""

    def refusal(message: str) -> QueryError:
        cure = "Write one triple in quotes: ':ball :tempo :Slow', 'not :ball :tempo :Slow' or ':ball :tempo :Slow 0.8'."
        return QueryError(Fault("bad-given", message, cure, str(phrase)))

    words = _words(phrase)
    is_denied = len(words) > 3 and type(words[0]) is str and words[0].lower() == "not"
    words = words[is_denied:]
    if len(words) not in (3, 4) or str(words[0]).lower() == "not":
        raise refusal("It is not a subject, a predicate and an object.")
    text = str(words[3]) if words[3:] else "1"
    try:
        confidence = float(text[:-1]) / 100 if text.endswith("%") else float(text)
    except ValueError:
        confidence = -1
    if not 0 <= confidence <= 1:
        raise refusal(f"What follows the triple is its confidence, but {text} is not a number from 0 to 1.")
    if is_denied and confidence < 1:
        raise refusal(f"A denial has no confidence. Give the triple itself a low one, such as {1 - confidence:.6g}.")
    subject, predicate, object_ = _resolved(words[:3], resolve)
    return Supposition((subject, predicate, object_), is_denied, confidence)


def words_of(phrase: Phrase) -> Sequence[Any]:
    """Those of a variable or a triple. The term of a variable comes last."""
    if type(phrase) is str and (call := _CALL.fullmatch(phrase.strip())):
        return *_WORD.findall(call[2]), call[1]
    return _words(phrase)


def _words(phrase: Phrase) -> Sequence[str | Node | float]:
    if isinstance(phrase, str):
        return _WORD.findall(_ANNOTATION.sub(r" \1", phrase.strip().removesuffix(".").rstrip()))
    return phrase if isinstance(phrase, tuple) else [phrase]


def _resolved(words: Sequence[str | Node | float], resolve: Resolve) -> list[int]:
    """A Python number or Boolean stands for its literal."""
    return [resolve(str(word).lower() if isinstance(word, int | float) else word) for word in words]
