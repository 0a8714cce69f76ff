"""A table that has a basket on each line, and no columns."""

from __future__ import annotations

import re

import polars as pl

from ontoprob.errors import Fault
from ontoprob.formats.tables.grids import Grid
from ontoprob.formats.tables.keys import words
from ontoprob.formats.tables.sheets import quoted
from ontoprob.results.wording import counted
from ontoprob.toolkits.visitors.log import Visits

_NUMBERED = r"(?i)(item|object|exhibit|product)[ _]?\d+"
_HEADING = re.compile(r"(item|object|exhibit|product|basket|transaction|value|col|column|unnamed)s?\d*|v\d+")
_MOST_TITLES = 5
_UNLIKELY = 1e-3


def is_numbered(row: list[str]) -> bool:
    """Whether it is a header such as `basket, item 1, item 2`."""
    return len(row) > 1 and all(re.fullmatch(_NUMBERED, cell) for cell in row[1:])


def read_baskets(grid: Grid, first: list[str]) -> tuple[Visits, list[Fault]]:
    """`first` is the first line that has anything."""
    rows = _items(grid, first).filter(~pl.col("item").str.contains(r"^(```|sep=.?$)"))
    warnings = []
    if titles := _titles(rows):
        message = f"{counted(len(titles), 'line')} at the top, from {quoted(rows['item'][0])}, looked like a title."
        cure = "If that is a basket, move it down. It is left out."
        warnings.append(Fault("visits-left-out", message, cure, file=str(grid.path)))
    rows = rows.filter(~pl.col("trip").is_in(titles))
    return Visits(rows.with_columns(pl.col("trip").cast(pl.String)), False), warnings


def _titles(rows: pl.DataFrame) -> list[int]:
    """The lines at the top that are a title or a header. No other line has any of their cells.

    Such a line starts with #, stands alone over a gap, or has only headings such as "Items" or 0, 1, 2. Or else the
    log has so few items that occur once that a basket of nothing else would be a chance in a thousand.
    """
    lines, count = rows["trip"].unique(maintain_order=True).head(_MOST_TITLES + 1).to_list(), 0
    for place, line in enumerate(lines[:-1]):
        cells, below = (rows["item"].filter(each) for each in (rows["trip"] == line, rows["trip"] > line))
        if cells.is_in(below.implode()).any():
            break
        is_title = len(cells) == 1 and (cells[0].startswith("#") or lines[place + 1] > line + 1)
        is_header = all(any(map(_HEADING.fullmatch, words(cell))) for cell in cells)
        is_header |= len(cells) > 1 and cells.to_list() == [*map(str, range(len(cells)))]
        rarity = ((below.unique_counts() == 1).sum() + 1) / (len(below) + 1)
        if is_title or (is_header and rarity <= 0.5) or rarity ** len(cells) < _UNLIKELY:
            count = place + 1
    return lines[:count]


def _items(grid: Grid, first: list[str]) -> pl.DataFrame:
    """Each `item` with its line as its `trip`."""
    rows = grid.cells.select(pl.concat_list(pl.all()).list.drop_nulls().alias("item"))
    if is_numbered(first):
        columns = grid.cells.columns[not re.fullmatch(_NUMBERED, first[0]) :]
        body = grid.cells.filter(pl.any_horizontal(pl.all().is_not_null())).slice(1)
        rows = body.select(pl.concat_list(columns).list.drop_nulls().alias("item"))
    elif rows.select(pl.col("item").list.join(",").str.contains(r"^[0-9 ]*$").all()).item():
        rows = rows.select(pl.col("item").list.join(" ").str.split(" "))  # The FIMI format.
    rows = rows.with_row_index("trip").explode("item")
    item = pl.col("item").str.normalize("NFC").str.replace_all("[\u00a0\u202f]", " ").str.strip_chars()
    return rows.select(item, "trip").filter(pl.col("item") != "")
