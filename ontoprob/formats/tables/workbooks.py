"""The sheets of a workbook, with each cell as text."""

from __future__ import annotations

import os
import pickle
import subprocess
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path

import polars as pl

from ontoprob.errors import Fault, FileError, OntoprobError
from ontoprob.formats.files import ZIP, ZIP_ERRORS, unzipped
from ontoprob.formats.tables.limits import MAX_BYTES, check_extent

STARTS = ZIP, b"\xd0\xcf\x11\xe0"
_FILLED_CELL = r"""<(?:\w+:)?c\s(?:[^<>]*\s)?r\s*=\s*["'][A-Za-z]+[0-9]+["'](?:[^<>]*[^<>/])?>"""
_ADDRESS = r"""\sr\s*=\s*["'](?<column>[A-Za-z]+)(?<row>[0-9]+)"""

_Sheet = tuple[str, pl.DataFrame, bool]
"""Its name, its cells, and whether it is hidden."""


def read_sheets(path: Path, data: bytes) -> list[_Sheet]:
    if data.startswith(ZIP):
        return list(_sheets(path, data))
    # A damaged .xls can make the reader ask for terabytes, which aborts the process that it runs in.
    command = [sys.executable, "-P", "-c", f"from {__name__} import answer_parent; answer_parent()"]
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)}
    child = subprocess.run(command, input=pickle.dumps((path, data)), capture_output=True, env=environment, check=False)
    answer: list[_Sheet] | OntoprobError = _damaged(path) if child.returncode else pickle.loads(child.stdout)
    if isinstance(answer, OntoprobError):
        raise answer
    return answer


def answer_parent() -> None:
    """What the process that `read_sheets` starts does."""
    try:
        pickle.dump(list(_sheets(*pickle.load(sys.stdin.buffer))), sys.stdout.buffer)
    except OntoprobError as error:
        pickle.dump(error, sys.stdout.buffer)


def _sheets(path: Path, data: bytes) -> Iterator[_Sheet]:
    import fastexcel

    try:
        for blocks in unzipped(path, data, MAX_BYTES) if data.startswith(ZIP) else ():
            _check_filled(path, blocks)
        book = fastexcel.read_excel(data)
        if not book.sheet_names:
            raise _damaged(path)
        for name in book.sheet_names:
            sheet = book.load_sheet(name, header_row=None, skip_rows=0, dtypes="string")
            check_extent(path, sheet.height, sheet.width)
            texts, is_hidden = sheet.to_polars(), sheet.visible != "visible"
            del sheet  # It takes twice the memory of its texts.
            numbers = book.load_sheet(name, header_row=None, skip_rows=0, dtypes="float").to_polars()
            yield name, pl.DataFrame(list(map(_as_typed, texts, numbers))), is_hidden
    except BaseException as error:
        # The reader panics on some damage, with a class that cannot be imported.
        if not isinstance(error, (fastexcel.FastExcelError, *ZIP_ERRORS)) and type(error).__name__ != "PanicException":
            raise
        raise _damaged(path) from None


def _damaged(path: Path) -> FileError:
    cure = "Open it in a spreadsheet program, and save it as .xlsx without a password."
    return FileError(Fault("bad-table", "It is not a workbook that can be read.", cure, file=str(path)))


def _check_filled(path: Path, blocks: Iterable[bytes]) -> None:
    """The reader allocates the whole rectangle, so one stray cell in a far corner would abort the process."""
    height, width, rest = 0, 0, b""
    for block in blocks:
        text = pl.Series([(rest + block).decode(errors="replace")])
        rest = block[-1000:]
        cells = text.str.extract_all(_FILLED_CELL).explode().drop_nulls().str.extract_groups(_ADDRESS).struct.unnest()
        if len(cells):
            height = max(height, *map(int, cells["row"].unique().str.strip_chars_start("0").str.zfill(1).str.head(12)))
            width = max(width, *map(_column_number, cells["column"].unique().str.head(8)))
            check_extent(path, height, width)


def _column_number(letters: str) -> int:
    return sum((ord(letter) - ord("@")) * 26**place for place, letter in enumerate(reversed(letters.upper())))


def _as_typed(texts: pl.Series, numbers: pl.Series) -> pl.Series:
    """As text, the reader rounds a number to nine places, and gives each date a time and each time a date."""
    if not texts.count():
        return texts
    loss = (texts.cast(pl.Float64, strict=False) / numbers - 1).abs().fill_nan(0)
    was_rounded = texts.str.contains(r"^-?\d+(\.\d+)?$") & (loss > 1e-14)  # A spreadsheet shows 15 digits.
    exact = numbers.cast(pl.String).zip_with(was_rounded.fill_null(False), texts)
    return exact.str.replace(r"^1899-12-3[01] (\d\d:)|^(\d{4}-\d\d-\d\d) 00:00:00$", "$1$2").alias(texts.name)
