"""The cells of a CSV file or a workbook, as text."""

from __future__ import annotations

import csv
import re
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass
from io import StringIO
from itertools import islice, zip_longest
from pathlib import Path

import polars as pl

from ontoprob.errors import Fault, FileError
from ontoprob.formats.files import decode, read_whole
from ontoprob.formats.tables import workbooks
from ontoprob.formats.tables.limits import MAX_BYTES, check_extent

EXTENSIONS = (".csv", ".tsv", ".tab", ".txt", ".xlsx", ".xlsm", ".xls", ".ods")
TOP = 50
"""The header is among this many first rows."""

_SAMPLE = 1 << 17
"""How many first characters tell the separator."""


@dataclass(frozen=True)
class Grid:
    path: Path
    sheet: str | None
    cells: pl.DataFrame
    """A row for each row of the file, the empty ones too."""
    separator: str | None = None
    widths: tuple[int, ...] = ()
    """In a CSV file, how many fields each of the top rows has."""
    remark: str = ""


def read_grids(path: Path, encoding: str | None) -> list[Grid]:
    data = read_whole(path, MAX_BYTES)
    if not data.startswith(workbooks.STARTS):
        return [_delimited(path, data, encoding)]
    sheets = workbooks.read_sheets(path, data)
    return [Grid(path, name, cells, remark="hidden" * is_hidden) for name, cells, is_hidden in sheets]


def _delimited(path: Path, data: bytes, encoding: str | None) -> Grid:
    text, used = decode(path, data, encoding)
    tops = {mark: _top(text, mark) for mark in "\t;,|"}
    stated = re.match(r'"?sep=([\t;,|])', text)
    separator = stated[1] if stated else max(tops, key=lambda mark: _regularity(tops[mark]))
    cells = _fields(path, text, separator, max(tops[separator], default=0))
    remark = "" if used.startswith("utf") else f"read as {used}"
    return Grid(path, None, cells, separator, tops[separator], remark)


def _top(text: str, separator: str) -> tuple[int, ...]:
    rows = csv.reader(StringIO(text[:_SAMPLE]), delimiter=separator, skipinitialspace=True)
    return tuple(map(len, islice(rows, TOP)))


def _regularity(widths: tuple[int, ...]) -> tuple[int, int]:
    """The true separator cuts the most rows into equally many fields."""
    return max(((count, width) for width, count in Counter(widths).items() if width > 1), default=(0, 0))


def _fields(path: Path, text: str, separator: str, width: int) -> pl.DataFrame:
    check_extent(path, text.count("\n"), width)
    # polars reads strict CSV only. People also type 12" disc, or a space before a quoted field.
    strict = rf'^(?:(?:"(?:[^"]|"")*"|[^"{separator}\n]*)[{separator}\n])*$'
    if '"' not in text or pl.Series([text]).str.contains(strict).item():
        with suppress(pl.exceptions.PolarsError):
            # A full first line tells polars the width, which a title would not.
            first = separator.join(map(str, range(width + 1)))
            return pl.read_csv(f"{first}\n{text}".encode(), separator=separator, infer_schema=False)
    rows: list[list[str]] = []
    usual = csv.field_size_limit(MAX_BYTES)
    try:
        rows.extend(csv.reader(StringIO(text), delimiter=separator, skipinitialspace=True, strict=True))
    except csv.Error:
        message = "A quoted cell is not closed, or goes on after its closing quote."
        cure = 'Put the whole cell in quotes, and double those inside it: "a ""fast"" reel".'
        raise FileError(Fault("bad-table", message, cure, f"row {len(rows) + 1}", str(path))) from None
    finally:
        csv.field_size_limit(usual)
    check_extent(path, len(rows), max(map(len, rows)))
    return pl.DataFrame([pl.Series(str(n), column, pl.String) for n, column in enumerate(zip_longest(*rows))])
