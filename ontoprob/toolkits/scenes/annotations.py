"""What one file says of its images, whatever its format."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass

import polars as pl

from ontoprob.errors import Fault
from ontoprob.results.wording import counted
from ontoprob.toolkits.scenes.vocabulary import TRIPLE

SYNSETS = tuple(f"{role}_synset" for role in TRIPLE)
BOXES = tuple(f"{role}_{side}" for role in ("subject", "object") for side in "xywh")
"""The left, top, width and height of each end."""
_SCHEMA = {**dict.fromkeys(("image", *TRIPLE, *SYNSETS), pl.String), **dict.fromkeys(BOXES, pl.Float32)}


@dataclass(frozen=True)
class Annotations:
    file: str
    images: pl.Series
    """The distinct ids, also of images that have no relation."""
    relations: pl.DataFrame
    """`image`, `count`, the names of `TRIPLE`, and `SYNSETS` and `BOXES`, which may be null."""
    warnings: tuple[Fault, ...] = ()

    @staticmethod
    def of(file: str, images: Iterable[str], rows: pl.DataFrame) -> Annotations:
        """Adds the columns that `rows` lacks, tidies its names, and leaves out what is not a whole relation."""
        missing = {name: pl.lit(None, kind) for name, kind in _SCHEMA.items()} | {"count": pl.lit(1, pl.Int64)}
        rows = rows.with_columns(**{name: value for name, value in missing.items() if name not in rows})
        rows = rows.select(*_SCHEMA, "count").cast(pl.Schema(_SCHEMA))
        whole = rows.with_columns(tidied(rows[name]) for name in (*TRIPLE, *SYNSETS)).drop_nulls(TRIPLE)
        warnings = []
        if len(whole) < len(rows):
            image = rows.filter(pl.any_horizontal(tidied(rows[name]).is_null() for name in TRIPLE))["image"][0]
            message = f"Left out: {counted(len(rows) - len(whole), 'relation')} with no subject, predicate or object."
            cure = "Name all three, and list each object that a relation refers to."
            warnings.append(Fault("relation-left-out", message, cure, f"first in image {image}", file))
        ids = pl.Series("image", images if isinstance(images, pl.Series) else list(images), pl.String)
        return Annotations(file, ids.unique(maintain_order=True), whole, tuple(warnings))


def tidied(names: pl.Series) -> pl.Series:
    """In lower case, with single spaces, and no full stop, padding or colour codes. An empty one is null."""
    distinct = names.drop_nulls().unique()
    tidy = distinct.str.normalize("NFKC").str.to_lowercase().str.replace_all(r"\x1b\[[0-9;]*m|\x00", "")
    tidy = tidy.str.replace_all(r"\s+", " ").str.strip_chars().str.replace(r"(\w)\.$", "$1")
    is_changed = (tidy != distinct) | (tidy == "")
    return names.replace(distinct.filter(is_changed), tidy.filter(is_changed).replace("", None))
