"""The terms of a whole column of texts."""

from __future__ import annotations

import numpy as np
import polars as pl

from ontoprob.arrays import Ints, concatenate, ints, offsets, ranges
from ontoprob.words import terms_of


def tokenize(texts: pl.Series, languages: pl.Series) -> tuple[Ints, Ints, list[str]]:
    """For each occurrence of a term: its row, and its place in the list of terms that comes third.

    Python sees each distinct stretch between spaces only once.
    """
    numbers: dict[str, int] = {}
    all_rows, all_terms = [], []
    frame = pl.DataFrame({"language": languages, "piece": texts}).with_row_index()
    for (language,), part in frame.group_by("language", maintain_order=True):
        pieces = part.select("index", pl.col("piece").str.split(" ")).explode("piece").drop_nulls()
        different = pieces["piece"].unique().sort()
        found = [terms_of(piece, str(language)) for piece in different.to_list()]
        starts = offsets(ints([*map(len, found)]))
        terms = ints([numbers.setdefault(term, len(numbers)) for own in found for term in own])
        places = pieces["piece"].cast(pl.Enum(different)).to_physical().to_numpy()
        occurrences, positions = ranges(starts[:-1][places], starts[1:][places])
        all_rows.append(pieces["index"].to_numpy()[occurrences].astype(np.int64))
        all_terms.append(terms[positions])
    return concatenate(all_rows), concatenate(all_terms), list(numbers)
