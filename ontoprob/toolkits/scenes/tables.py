"""Tables with a relation in each row, or with a column of bracketed triples as FACTUAL has."""

from __future__ import annotations

from hashlib import sha256
from pathlib import Path

import polars as pl

from ontoprob.errors import Fault, FileError
from ontoprob.formats.tables.grids import TOP, Grid, read_grids
from ontoprob.formats.tables.keys import key, whole_numbers
from ontoprob.formats.tables.sheets import Sheet, quoted
from ontoprob.toolkits.scenes.annotations import BOXES, SYNSETS, Annotations, tidied
from ontoprob.toolkits.scenes.vocabulary import TRIPLE

MAX_COUNT = 10**9
# Where two headers mean one column, the earlier here wins.
_HEADERS = {
    **{key(name): name for name in (*TRIPLE, *SYNSETS, *BOXES, "count", "scene_graph")},
    **dict.fromkeys(("relation", "relationship"), "predicate"),
    **dict.fromkeys(("imageid", "image", "photo", "scene", "file", "filename"), "image"),
}
_BRACKETED = r"^\s*(\([^(),]+(,[^(),]+,[^(),]+)?\)[\s,]*)*$"


def read_table(path: Path, encoding: str | None) -> Annotations:
    sheets = [sheet for grid in read_grids(path, encoding) if (sheet := _sheet(grid))]
    if not sheets:
        message = "No row has the headers subject, predicate and object."
        raise FileError(Fault("bad-scenes", message, "Put those above the three columns.", file=str(path)))
    tables = list(map(_rows, sheets))
    rows = pl.concat((rows for _, rows in tables), how="diagonal")
    return Annotations.of(str(path), pl.concat(images for images, _ in tables), rows)


def _sheet(grid: Grid) -> Sheet | None:
    for place, row in enumerate(grid.cells.head(TOP).rows()):
        found = {key(text): column for column, text in zip(grid.cells.columns, row, strict=True) if text}
        columns = {name: found[header] for header, name in reversed(_HEADERS.items()) if header in found}
        if "scene_graph" in columns or columns.keys() >= set(TRIPLE):
            cells = grid.cells.select(**columns).select(pl.all().str.strip_chars().replace("", None))
            is_header = pl.all_horizontal(pl.col(name).eq_missing(cells[name][place]) for name in columns)
            said = pl.col(name for name in columns if name in ("scene_graph", *TRIPLE))
            is_kept = ~is_header & pl.any_horizontal(said.is_not_null())
            body = cells.with_row_index("row", 1).slice(place + 1).filter(is_kept)
            return Sheet(grid, body.drop("row").to_dict(), body["row"])
    return None


def _rows(sheet: Sheet) -> tuple[pl.Series, pl.DataFrame]:
    """The images and the relations."""
    rows = pl.DataFrame(sheet.cells)
    rows = rows.with_columns(_numbers(sheet, name) for name in rows.columns if name in (*BOXES, "count"))
    if "scene_graph" in rows:
        rows = _unbracketed(sheet, rows)
    # A subject alone is an object that was seen, and no relation.
    is_relation = pl.col("predicate").is_not_null() | pl.col("object").is_not_null()
    if "image" not in rows:
        # The content stands for the images, so that the same table is not counted twice.
        content = rows.filter(is_relation).select(pl.selectors.by_name(*TRIPLE, "count", require_all=False))
        content = pl.DataFrame([tidied(column.cast(pl.String)) for column in content]).sort(pl.all())
        rows = rows.with_columns(image=pl.lit(f"table-{sha256(content.write_csv().encode()).hexdigest()[:16]}"))
    elif (nameless := rows.filter(is_relation & pl.col("image").is_null())).height:
        row = sheet.cells["image"].is_null().arg_max()
        message = f"A relation of {quoted(nameless['subject'][0] or '')} has no image."
        raise FileError(sheet.fault("bad-scenes", message, "Name the image in every row.", "image", row))
    rows = rows.drop_nulls("image")
    rows = rows.with_columns(whole_numbers(rows["image"]))
    return rows["image"], rows.filter(is_relation)


def _numbers(sheet: Sheet, name: str) -> pl.Series:
    text, number = pl.col("text"), pl.col("text").cast(pl.Float64, strict=False)
    is_count = text.str.contains(r"^[0-9]+([.,]0{1,2})?$") & (text.str.extract(r"(\d+)").cast(pl.Float64) <= MAX_COUNT)
    is_valid, wanted = (
        (is_count, f"a whole number up to {MAX_COUNT:,}") if name == "count" else (number.is_finite(), "")
    )
    culprits = sheet.values(name).filter(~is_valid.fill_null(False))
    cure = "Write plain digits, with a point before any decimals."
    sheet.refuse("bad-scenes", name, culprits, lambda cell: (f"{quoted(cell)} is not {wanted or 'a number'}.", cure))
    if name == "count":
        return sheet.cells[name].str.extract(r"(\d+)").cast(pl.Int64).fill_null(1)
    return sheet.cells[name].cast(pl.Float32)


def _unbracketed(sheet: Sheet, rows: pl.DataFrame) -> pl.DataFrame:
    culprits = sheet.values("scene_graph").filter(~pl.col("text").str.contains(_BRACKETED))
    cure = "Write them as ( cup , on , table ) , ( cat )."
    sheet.refuse("bad-scenes", "scene_graph", culprits, lambda cell: (f"{quoted(cell)} is no list of triples.", cure))
    triples = pl.col("scene_graph")
    rows = rows.with_columns(triples.str.extract_all(r"\([^()]*\)")).explode("scene_graph")
    parts = triples.str.strip_chars("()").str.split(",")
    rows = rows.with_columns(
        parts.list.get(place, null_on_oob=True).str.strip_chars().alias(role) for place, role in enumerate(TRIPLE)
    )
    is_attribute = pl.col("predicate").str.to_lowercase() == "is"
    return rows.with_columns(pl.when(~is_attribute).then(pl.col("predicate", "object")).name.keep())
