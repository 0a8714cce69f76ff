"""What rules, groups and interests share as results."""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Iterable
from typing import BinaryIO

import polars as pl

from ontoprob.graph import spelling, turtle
from ontoprob.graph.changing import Spelled
from ontoprob.graph.vocabulary import XSD
from ontoprob.results.tabulated import Titled, WithTriples, flush_right, framed
from ontoprob.toolkits.visitors.vocabulary import BASE, PREFIXES

_PREFIXES = {**PREFIXES, "swrl": "http://www.w3.org/2003/11/swrl#", "group": f"{BASE}group/"}


class Profile(WithTriples, Titled):
    """Its Turtle nests blank nodes and lists, for people to read."""

    _prefixes = _PREFIXES

    @abstractmethod
    def _triples(self) -> Iterable[Spelled]: ...

    def triples(self) -> pl.DataFrame:
        return framed(self._triples())

    def _write(self, out: BinaryIO, format: str) -> None:
        if format == "turtle":
            frame = self.triples()
            used = {name: iri for name, iri in _PREFIXES.items() if any(c.str.contains(iri).any() for c in frame)}
            out.write(turtle.readable(frame.rows(), used).encode())
        else:
            super()._write(out, format)


def aligned(heading: str, numbers: pl.Series, form: str) -> dict[str, list[str]]:
    return flush_right(heading, [format(number, form) for number in numbers])


def number(value: float) -> str:
    return spelling.literal(repr(value), XSD.integer if isinstance(value, int) else XSD.double)
