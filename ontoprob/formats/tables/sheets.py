"""The table within a grid: its header and its rows, without titles, totals and notes."""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import polars as pl

from ontoprob.errors import Fault, FileError
from ontoprob.formats.files import bare_name
from ontoprob.formats.tables.grids import TOP, Grid
from ontoprob.results.wording import counted

MAX_FAULTS = 5
"""Of one kind in one column."""

_LONGEST_HEADER = 1000
_UNNAMED = r"(?i)(sheet|tabelle|feuil|feuille|hoja|foglio|blad|φύλλο) ?\d+$"
_UNIT = r"(?i)^(\(.*\)|\[.*\]|units?|-|%|[cmk]?[mg]|s|min|bpm)$"
_TOTAL = r"(?i)^(grand )?(totals?|sum|summe|gesamt|totale|σύνολο):?$"


@dataclass(frozen=True)
class Sheet:
    grid: Grid
    cells: dict[str, pl.Series]
    """By header. An empty cell is null."""
    rows: pl.Series
    """The number of each row, as a spreadsheet shows it."""
    left_out: tuple[str, ...] = ()

    @property
    def names(self) -> list[str]:
        """What the table is called: by its sheet and by its file, the more telling first."""
        file, sheet = bare_name(self.grid.path), self.grid.sheet
        return [file] if not sheet else [file, sheet] if re.match(_UNNAMED, sheet) else [sheet, file]

    @property
    def title(self) -> str:
        return f"{self.grid.path}, sheet {self.grid.sheet}" if self.grid.sheet else str(self.grid.path)

    def fault(self, code: str, message: str, cure: str, header: str | None = None, row: int | None = None) -> Fault:
        """`row` counts the table's own rows, from 0."""
        sheet, number = self.grid.sheet, None if row is None else self.rows[row]
        place = [sheet and f"sheet {sheet}", number and f"row {number}", header and f"column {quoted(header)}"]
        return Fault(code, message, cure, ", ".join(filter(None, place)) or None, str(self.grid.path))

    def refuse(self, code: str, header: str, culprits: pl.DataFrame, explain: Callable[[str], tuple[str, str]]) -> None:
        """Raises for the first few of the `text`s, each at its first `row`. `explain` gives message and cure."""
        if culprits.is_empty():
            return
        distinct = culprits.sort("row").unique("text", keep="first", maintain_order=True).select("row", "text")
        faults = []
        for place, (row, text) in enumerate(distinct.head(MAX_FAULTS).rows(), 1):
            message, cure = explain(text)
            if place == MAX_FAULTS < len(distinct):
                message += f" The column has {len(distinct) - place:,} more like it."
            faults.append(self.fault(code, message, cure, header, row))
        raise FileError(*faults)

    def values(self, header: str) -> pl.DataFrame:
        """The `row` and `text` of each cell that is not empty."""
        return self.cells[header].alias("text").to_frame().with_row_index("row").drop_nulls()


def quoted(text: str) -> str:
    return f'"{text[:60]}…"' if len(text) > 60 else f'"{text}"'


def find_table(
    grid: Grid, is_known: Callable[[str], bool], is_value: Callable[[str, str], bool] = lambda header, cell: False
) -> Sheet:
    """The header is the top row with the most known names, or else the fullest.

    `is_value` tells whether a cell is a known value under a header. A row of those is data, whatever it looks like.
    """
    filled_columns = [column.name for column in grid.cells if column.count()]
    text = pl.col(filled_columns).str.normalize("NFC").str.replace_all("[\u00a0\u202f]", " ").str.strip_chars()
    cells = grid.cells.with_columns(text.replace("", None))
    top = [{cell for cell in row if cell} for row in cells.head(TOP).rows()]
    if not any(top):
        return Sheet(grid, {}, pl.Series(dtype=pl.UInt32))
    known = {cell for cell in set().union(*top) if len(cell) <= _LONGEST_HEADER and is_known(cell)}
    at = max(range(len(top)), key=lambda row: (len(known & top[row]), len(top[row])))
    headers = dict(zip(cells.columns, cells.row(at), strict=True))
    left_out = [f"{counted(above, 'row')} above the header"] if (above := sum(map(bool, top[:at]))) else []

    def is_data(row: Mapping[str, Any]) -> bool:
        return all(is_value(header, row[name]) for name, header in headers.items() if header and row[name])

    filled = pl.sum_horizontal(pl.col(cells.columns).is_not_null())
    repeats_header = pl.all_horizontal(pl.col(name).eq_missing(header) for name, header in headers.items() if header)
    body = cells.with_row_index("row", 1).slice(at + 1).with_columns(filled=filled)
    body = body.filter(pl.col("filled") > 0)
    if body.select(repeats_header.any()).item() and not is_data(headers):
        body = body.filter(~repeats_header)
    body = body.filter(pl.col(cells.columns[0]).ne_missing("```"))  # The end of a table copied from Markdown.
    first = body.select(cells.columns).row(0, named=True) if len(body) > 1 else {}
    if first and all(re.match(_UNIT, cell) for cell in first.values() if cell) and not is_data(first):
        left_out.append(f"row {body['row'][0]}, which holds units")
        body = body.slice(1)
    if footer := _footer(body, headers, len(top[at]), is_value):
        left_out.append(f"{counted(footer, 'row')} of totals or notes, from row {body['row'][-footer]}")
        body = body.head(-footer)

    named: dict[str, pl.Series] = {}
    sheet = Sheet(grid, named, body["row"])
    for place, (name, header) in enumerate(headers.items()):
        if header:
            header = " ".join(header.split())
            # Forms repeat a header for further values. The number is read as a remark, as a unit is.
            named[f"{header} ({place + 1})" if header in named else header] = body[name]
        elif body[name].count() and grid.widths and place >= grid.widths[at]:
            message = f"It has more cells than the header's {grid.widths[at]}."
            cure = f"Put quotes round a cell that holds {grid.separator!r}, or give the column a header."
            raise FileError(sheet.fault("bad-table", message, cure, row=body[name].is_not_null().arg_max()))
        elif body[name].count():
            left_out.append(f"column {place + 1}, which has no header")
    return Sheet(grid, named, body["row"], tuple(left_out))


def _footer(body: pl.DataFrame, headers: Mapping[str, str], width: int, is_value: Callable[[str, str], bool]) -> int:
    """How many last rows are totals, or lone sentences under a gap."""
    last, size = body.tail(TOP), 0
    firsts = last.select(pl.coalesce(*headers)).to_series()
    is_total = firsts.str.contains(_TOTAL)
    is_note = (last["filled"] == 1) & firsts.str.contains(r"\s.*\s|: ") & (width > 2)
    for row in range(len(last) - 1, 0, -1):
        if not (is_total[row] or is_note[row]):
            break
        if is_value(next(headers[name] or "" for name in headers if last[name][row]), firsts[row]):
            break
        if is_total[row] or last["row"][row] > last["row"][row - 1] + 1:
            size = len(last) - row
    return size
