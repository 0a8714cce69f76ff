"""Faults in what users give us: what is wrong, where, and the cure. `docs/errors.md` has a row for each code."""

from __future__ import annotations

import re
from collections.abc import Iterable
from dataclasses import dataclass
from difflib import get_close_matches

_LONGEST_WORD = 500
"""A longer name is cut short in a message, and compared with no others."""


@dataclass(frozen=True)
class Fault:
    """One thing that is wrong. As a warning, it is reported and the run goes on."""

    code: str
    message: str
    cure: str
    term: str | None = None
    file: str | None = None
    line: int | None = None
    excerpt: str | None = None
    """The offending line of text."""
    column: int = 0
    """Where in `excerpt` the caret points, from 0."""

    def __str__(self) -> str:
        line = None if self.line is None else f"line {self.line}"
        place = ", ".join(part for part in (self.file, line, self.term) if part)
        lines = [f"[{self.code}] {place + ': ' if place else ''}{self.message}"]
        if self.excerpt is not None:
            start = max(0, self.column - 70)
            lines += [f"    {self.excerpt[start : start + 110].expandtabs(1)}", f"    {' ' * (self.column - start)}^"]
        return re.sub(rf"(?<!\S)(\S{{{_LONGEST_WORD}}})\S+", r"\1…", "\n".join([*lines, f"  Cure: {self.cure}"]))


class OntoprobError(Exception):
    """One or more faults in the input. The attributes describe the first; `faults` has them all."""

    def __init__(self, *faults: Fault) -> None:
        super().__init__(*faults)
        self.faults = faults
        first = faults[0]
        self.code, self.cure, self.term = first.code, first.cure, first.term
        self.file, self.line = first.file, first.line

    def __str__(self) -> str:
        return "\n".join(map(str, self.faults))


class FileError(OntoprobError):
    """A file cannot be read or written, or an import does not resolve."""


class ModelError(OntoprobError):
    """The annotations or rules do not make a valid model for this data."""


class EvidenceError(OntoprobError):
    """The findings are malformed, contradict each other or have probability zero."""


class QueryError(OntoprobError):
    """The question names something unknown, or cannot be answered as asked."""


class LimitError(OntoprobError):
    """The job is past a stated limit of size, nesting or memory."""


def did_you_mean(name: str, known: Iterable[str]) -> str:
    """A sentence, with a leading space, that offers the nearest of `known`; empty if none is near."""
    nearest = get_close_matches(name, list(known), n=1) if len(name) <= _LONGEST_WORD else []
    return f" Did you mean {nearest[0]}?" if nearest else ""


def require_option(holds: bool, name: str, value: object, allowed: str) -> None:
    if not holds:
        raise QueryError(Fault("bad-option", f"The {name} cannot be {value}.", f"Give {allowed}."))
