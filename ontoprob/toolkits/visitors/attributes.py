"""A plain table of attributes, with a row for each visitor or thing: CSV, a workbook, ARFF or a UCI data file."""

from __future__ import annotations

import re
from pathlib import Path

import polars as pl

from ontoprob.errors import Fault, FileError
from ontoprob.formats.files import read_foreign
from ontoprob.formats.tables.grids import EXTENSIONS, TOP, Grid, read_grids
from ontoprob.formats.tables.keys import key, stem
from ontoprob.formats.tables.sheets import find_table
from ontoprob.toolkits.visitors.group_features import PERSONS
from ontoprob.toolkits.visitors.vocabulary import ROLES, assign

_QUOTED = r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*\""""
_ATTRIBUTE = re.compile(rf"(?im)^\s*@attribute\s+({_QUOTED}|[^\s{{]+)")
_VALUE = rf"(?:\s*(?:{_QUOTED})\s*|[^,]*),"


def read_attributes(path: Path, encoding: str | None, *, is_certain: bool) -> pl.DataFrame | None:
    """None for what looks like a log, baskets or a graph, unless it `is_certain` to be such a table."""
    name = path.name.lower().removesuffix(".gz")
    if name.endswith(".arff"):
        return _arff(path)
    is_certain |= name.endswith(".data")
    if not is_certain and not name.endswith(EXTENSIONS):
        return None
    for grid in read_grids(path, encoding):
        cells = grid.cells.select(pl.all().str.strip_chars().replace("", None))
        cells = cells.select(column for column in cells if column.count())
        if grid.remark != "hidden" and cells.width:
            return _table(grid, cells.filter(pl.any_horizontal(pl.all().is_not_null())), is_certain)
    return pl.DataFrame() if is_certain else None


def _table(grid: Grid, cells: pl.DataFrame, is_certain: bool) -> pl.DataFrame | None:
    top = [[cell for cell in row if cell] for row in cells.head(TOP).rows()]
    roles = [assign(row, ROLES).keys() for row in top[:10]]
    is_log = any("item" in each and each & {"visitor", "trip"} for each in roles)
    start = next(at for at, row in enumerate(top) if 2 * len(row) > max(map(len, top)))
    following = top[start + 1] if len(top) > start + 1 else []
    if len(top[start]) < len(following) == cells.width and _is_header(cells, start + 1):
        start += 1  # The row above heads groups of columns.
    has_header = _is_header(cells, start)
    # Baskets fill their rows from the left, to differing lengths, and with the same items in any column.
    ends, others = set(cells[start + 1 :, -1].drop_nulls()), cells[start + 1 :, 0].head(10_000)
    is_ragged = 2 * cells[:, -1].count() <= len(cells) and (not has_header or bool(ends & set(others)))
    is_numbered = any(re.fullmatch(r"(?i)(item|object|exhibit|product)[ _]?2", cell) for cell in top[start])
    is_uneven = not has_header and len({len(row) for row in top[start:]}) > 1 and cells[:, -1].has_nulls()
    if not is_certain and (is_log or is_ragged or is_numbered or is_uneven or cells.width < 2):
        return None
    if has_header:
        table = pl.DataFrame(find_table(grid, set(top[start]).__contains__).cells)
        # People or items that recur make it a log, whose reader asks for the header that it does not know.
        named = (column.drop_nulls() for column in table if key(stem(column.name)) in {*PERSONS, "item", "exhibit"})
        return table if is_certain or all(column.n_unique() >= 0.9 * len(column) for column in named) else None
    return cells.slice(start).rename({name: f"column {n}" for n, name in enumerate(cells.columns, 1)})


def _is_header(cells: pl.DataFrame, row: int) -> bool:
    """Whether it has different texts over all columns but perhaps one, none of which recurs below."""
    texts, below = [cell for cell in cells.row(row) if cell], cells.slice(row + 1, TOP)
    recurs = any(cell in column for cell, column in zip(cells.row(row), below, strict=True) if cell)
    is_text = pl.Series(texts).cast(pl.Float64, strict=False).has_nulls()
    return is_text and not recurs and len(set(texts)) == len(texts) >= cells.width - 1


def _arff(path: Path) -> pl.DataFrame:
    head, *body = re.split(r"(?im)^\s*@data\b.*$", read_foreign(path), maxsplit=1)
    names = _unquoted(pl.Series(_ATTRIBUTE.findall(head), dtype=pl.String)).to_list()
    if not body or not names or len(set(names)) < len(names):
        cure = "Give each column an @attribute line with a name of its own, and then a line with @data."
        raise FileError(Fault("bad-table", "It has no ARFF header.", cure, file=str(path)))
    lines = pl.Series(body[0].splitlines(), dtype=pl.String).str.strip_chars()
    lines = lines.filter((lines != "") & ~lines.str.starts_with("%"))
    values = (lines + ",").str.extract_all(_VALUE)
    if (is_wrong := (values.list.len() != len(names)) | lines.str.starts_with("{")).any():
        message, row = f"It does not have the header's {len(names)} values.", f"row {is_wrong.arg_true()[0] + 1}"
        raise FileError(Fault("bad-table", message, "Write every value, with commas between.", row, str(path)))
    return pl.DataFrame({name: _unquoted(values.list.get(at).str.head(-1)) for at, name in enumerate(names)})


def _unquoted(texts: pl.Series) -> pl.Series:
    return texts.str.strip_chars().str.replace(r"""^['"](.*)['"]$""", "$1").str.replace_all(r"\\(.)", "$1")
