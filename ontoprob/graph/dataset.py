"""Everything that was read, and which file said what."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from ontoprob.errors import Fault, OntoprobError
from ontoprob.graph.graph import Graph
from ontoprob.graph.positions import line_of
from ontoprob.graph.syntaxes import decoded, read_bytes

_MOST_SEARCHED = 256 << 20
"""Bytes. A fault in a larger file gets no line, which would take several times its size to find."""


@dataclass(frozen=True)
class Document:
    name: str
    """For messages: the path as the user gave it, or a word for an object in memory."""
    path: Path | None
    prefixes: Mapping[str, str]
    graph: Graph
    imported: bool = False
    """Reached through `owl:imports`, and not named by the user."""

    @cached_property
    def content(self) -> str:
        """The text of the file, read again for a message; empty if that cannot be done."""
        try:
            data = read_bytes(self.path, self.name, _MOST_SEARCHED + 1) if self.path and self.path.is_file() else b""
            return decoded(data, self.name) if len(data) <= _MOST_SEARCHED else ""
        except OntoprobError:
            return ""


@dataclass(frozen=True)
class Dataset:
    documents: tuple[Document, ...]
    graph: Graph
    """The union of the documents' graphs."""
    warnings: tuple[Fault, ...] = ()

    def holders(self, subject: int, predicate: int, object_: int) -> list[Document]:
        return [document for document in self.documents if (subject, predicate, object_) in document.graph]

    def position(
        self, subject: int, predicate: int, object_: int, line_in_literal: int = 0
    ) -> tuple[str | None, int | None]:
        """For messages: the file that holds a triple and, if it can be found, the line.

        Where the object is a literal, that is the line of the file for the given line of the literal, counted from 0.
        """
        text = self.graph.terms.text
        for document in self.holders(subject, predicate, object_):
            triple = text(subject), text(predicate), text(object_)
            return document.name, line_of(document.content, triple, line_in_literal)
        return None, None
