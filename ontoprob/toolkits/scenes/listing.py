"""What the commands return: rows of names, counts and degrees, and for some a graph too."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path

import polars as pl

from ontoprob.errors import Fault
from ontoprob.graph.inputs import with_files
from ontoprob.results.tabulated import Titled, WithTriples, flush_right
from ontoprob.toolkits.scenes.vocabulary import PREFIXES


class Listing(Titled):
    def __init__(self, rows: pl.DataFrame, title: str, paths: Sequence[Path], warnings: Sequence[Fault]) -> None:
        super().__init__(rows, title, with_files(paths), warnings)
        self.paths = tuple(paths)

    def _shown(self, rows: pl.DataFrame) -> pl.DataFrame:
        """The columns of the table for people."""
        return rows

    def _cells(self, rows: pl.DataFrame) -> dict[str, list[str] | pl.Series]:
        cells: dict[str, list[str] | pl.Series] = {}
        for column in self._shown(rows):
            heading = column.name.replace("_", " ")
            if column.dtype.is_numeric():
                shown = figure if column.dtype.is_float() else "{:,}".format
                cells |= flush_right(heading, ["" if value is None else shown(value) for value in column])
            else:
                cells[heading] = column
        return cells


class RdfListing(WithTriples, Listing):
    _prefixes = PREFIXES


def figure(degree: float) -> str:
    """A degree that is not quite 0 or 1 is not rounded to it."""
    text = f"{degree:.3f}"
    return {"0.000": "<.001", "1.000": ">.999"}.get(text, text) if 0 < degree < 1 else text
