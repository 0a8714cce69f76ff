"""Who saw what, in which order."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
import polars as pl

from ontoprob.arrays import Bools, Floats, Ints, ints, offsets, ranges, run_starts
from ontoprob.toolkits.visitors.naming import folded

if TYPE_CHECKING:
    from scipy.sparse import csr_array

GAP = 6 * 3600
"""Where the log names no trips, a pause of more seconds than this starts one."""

COLUMNS = {
    "item": pl.String,
    "visitor": pl.String,
    "trip": pl.String,
    "step": pl.Float64,
    "time": pl.Float64,
    "dwell": pl.Float64,
    "rating": pl.Float64,
}
TRAIT = "trait:"
"""What the name of each further column starts with."""


@dataclass(frozen=True)
class Visits:
    """The rows of one source, in any order. Of the `COLUMNS` it has `item`, and `visitor` or `trip`."""

    rows: pl.DataFrame
    is_ordered: bool


@dataclass(frozen=True)
class Log:
    """A *visit* is a stop at one item, and a *trip* one visitor's visits on one occasion, or a basket.

    The visits of a trip are together and in order. A missing number is NaN.
    """

    item_count: int
    items: Ints
    """For each visit, its place in the collection."""
    times: Floats
    """For each visit, in seconds from 1970."""
    dwells: Floats
    """For each visit, in seconds."""
    ratings: Floats
    """For each visit, on the log's own scale."""
    starts: Ints
    """Where each trip starts, then where the last ends."""
    is_ordered: Bools
    """For each trip. A basket has no order."""
    visitors: Ints
    """For each trip. One whose visitor is not known has a visitor of its own."""
    visitor_names: pl.Series
    """For each visitor; null where the log gives none."""
    traits: pl.DataFrame
    """For each trip, the further columns that are the same throughout every trip, as text. It may have no column."""

    def __len__(self) -> int:
        return len(self.items)

    @property
    def trip_count(self) -> int:
        return len(self.starts) - 1

    @cached_property
    def trips(self) -> Ints:
        """For each visit."""
        return np.arange(self.trip_count).repeat(np.diff(self.starts))

    def baskets(self, *, by_visitor: bool = False) -> csr_array:
        """Trips, or visitors, by items: 1 where it was seen."""
        from scipy.sparse import csr_array

        rows = self.visitors[self.trips] if by_visitor else self.trips
        height, width = len(self.visitor_names) if by_visitor else self.trip_count, self.item_count
        return csr_array((np.ones(len(rows), np.bool_), (rows, self.items)), (height, width)).astype(np.int32)

    def find_visitor(self, spellings: Sequence[str]) -> int | None:
        """The number of one who has any of these names. Letter case counts only where it does in the log."""
        names = self.visitor_names
        if not len(found := names.is_in(spellings).arg_true()):
            found = (_are_words(names) & folded(names).is_in(folded(pl.Series(spellings)).implode())).arg_true()
        return int(found[0]) if len(found) else None

    def take(self, trips: Ints) -> Log:
        """Some trips. Items and visitors keep their numbers."""
        visits = ranges(self.starts[trips], self.starts[trips + 1])[1]
        return replace(
            self,
            items=self.items[visits],
            times=self.times[visits],
            dwells=self.dwells[visits],
            ratings=self.ratings[visits],
            starts=offsets(np.diff(self.starts)[trips]),
            is_ordered=self.is_ordered[trips],
            visitors=self.visitors[trips],
            traits=self.traits[trips] if self.traits.width else self.traits,
        )


def stacked(parts: Sequence[Visits]) -> pl.DataFrame:
    """All `COLUMNS`, with the `source` of each row and whether it `is_ordered`."""
    frames = [part.rows.with_columns(source=n, is_ordered=part.is_ordered) for n, part in enumerate(parts)]
    empty = pl.DataFrame(schema={**COLUMNS, "source": pl.Int32, "is_ordered": pl.Boolean})
    return pl.concat([empty, *frames], how="diagonal_relaxed")


def arrange(rows: pl.DataFrame, items: Ints, item_count: int) -> Log:
    """The log of `stacked` rows, whose items have these numbers."""
    (visitors, names), (trips, _) = _codes(rows["visitor"]), _codes(rows["trip"])
    # Files that name no visitors number their baskets each from the start.
    sources = np.where(visitors < 0, ints(rows["source"]) + 1, 0)
    owners = np.where(visitors < 0, -sources, visitors)
    owners -= owners.min(initial=0)
    units = owners * (int(trips.max(initial=0)) + 2) + trips + 1
    order = _order(units, rows)

    times = _numbers(rows["time"])[order]
    is_first = run_starts(units[order])
    is_first[1:] |= (np.diff(times) > GAP) & (trips[order][1:] < 0)
    firsts = order[is_first]
    starts = np.append(np.flatnonzero(is_first), len(order))

    visitors = visitors[firsts]
    nameless = np.flatnonzero(visitors < 0)
    visitors[nameless] = len(names) + np.arange(len(nameless))
    return Log(
        item_count,
        items[order],
        times,
        _numbers(rows["dwell"])[order],
        _numbers(rows["rating"])[order],
        starts,
        rows["is_ordered"].to_numpy()[firsts],
        visitors,
        names.extend_constant(None, len(nameless)),
        _traits(rows.select(pl.col(f"^{TRAIT}.*$")), order, is_first),
    )


def _order(units: Ints, rows: pl.DataFrame) -> Ints:
    """By unit, step, time and row. Most logs already have each unit's rows in order, which one sort then shows."""
    order = np.argsort(units, kind="stable")
    is_same = ~run_starts(units[order])[1:]
    keys = [_numbers(rows[name]) for name in ("step", "time") if rows[name].count()]
    if any((is_same & (np.diff(each[order]) < 0)).any() or np.isnan(each).any() for each in keys):
        frame = pl.DataFrame([units, *keys], orient="col")
        return ints(frame.select(pl.arg_sort_by(frame.columns, maintain_order=True)).to_series())
    return order


def _codes(names: pl.Series) -> tuple[Ints, pl.Series]:
    """Numbers the names in order of appearance, with -1 for null; and the commonest spelling of each.

    "ANNA" is "Anna". With a digit or a slash, a name is a code or an IRI, in which case matters.
    """
    runs = names.rle().struct.unnest()  # Rows of one name mostly follow each other.
    values = runs["value"]
    is_word = _are_words(values)
    runs = runs.with_row_index().with_columns(
        key=values.clone().scatter(is_word.arg_true(), folded(values.filter(is_word)))
    )
    first_rows = runs.select(pl.col("index").first().over("key")).to_series().to_numpy()
    is_named = values.is_not_null().to_numpy()
    is_first = (first_rows == np.arange(len(values))) & is_named
    numbers, spellings = (np.cumsum(is_first) - 1)[first_rows], values.filter(is_first)
    if is_word.any():
        uses = runs.with_columns(number=numbers).filter(is_word).group_by("number", "value").agg(pl.sum("len"))
        best = uses.sort("len", "value").unique("number", keep="last")
        spellings.scatter(best["number"], best["value"])
    return np.where(is_named, numbers, -1).repeat(runs["len"].to_numpy()), spellings


def _are_words(names: pl.Series) -> pl.Series:
    return ~names.str.contains("[0-9/]").fill_null(True)


def _numbers(column: pl.Series) -> Floats:
    return column.to_numpy() if column.count() else np.full(len(column), np.nan)


def _traits(columns: pl.DataFrame, order: Ints, is_first: Bools) -> pl.DataFrame:
    trips, kept = np.cumsum(is_first) - 1, []
    for column in columns:
        stated = np.flatnonzero(column.is_not_null().to_numpy()[order])
        is_new, values = run_starts(trips[stated]), column.gather(order[stated])
        if len(stated) and (is_new | values.eq_missing(values.shift()).to_numpy()).all():
            trait = pl.Series(column.name.removeprefix(TRAIT), dtype=pl.String).extend_constant(None, trips[-1] + 1)
            kept.append(trait.scatter(trips[stated][is_new], values.filter(is_new)))
    return pl.DataFrame(kept)
