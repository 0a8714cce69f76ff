"""What visitors are grouped by: columns turned into numbered values."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

import numpy as np
import polars as pl

from ontoprob.arrays import Ints, distinct, ints
from ontoprob.errors import Fault, QueryError, did_you_mean
from ontoprob.formats.tables.keys import key, words
from ontoprob.toolkits.visitors.cobweb import MISSING

if TYPE_CHECKING:
    from ontoprob.toolkits.visitors.museum import Museum

MAX_VALUES = 100
MAX_TOPICS = 40
_FEW_NUMBERS = 12
_UNKNOWN = ["", "?", "na", "n/a", "#n/a", "nan", "null"]
PERSONS = {"visitor", "user", "customer", "person", "tourist", "who"}
"""Headers that surely stand over people. A column "ticket" or "member" may as well hold a kind."""
_PERSONAL = {"id", "name", "surname", "email", "mail", "phone", "address", "iri", "uri", "uuid"}
_YES, _NO = ("true", "yes"), ("false", "no")


@dataclass
class Features:
    """It learns the columns from the first table, and further values from later ones."""

    cuts: dict[str, list[float]]
    """For each column that is used: where its ranges meet, or nothing if each value stands for itself."""
    identifiers: list[str]
    """The columns that would tell who a row is."""
    phrases: list[str] = field(default_factory=lambda: [""])
    """For each value, such as "language: Maltese"."""
    is_denial: list[bool] = field(default_factory=lambda: [False])
    _numbers: dict[tuple[str, str], int] = field(default_factory=dict)

    @classmethod
    def of(cls, table: pl.DataFrame, ignore: Sequence[str]) -> Features:
        ignored, found = {_column(name, table.columns) for name in ignore}, cls({}, [])
        for name in (name for name in table.columns if name not in ignored):
            if table[name].dtype.is_nested():
                raise QueryError(Fault("bad-option", "Its cells are not single values.", "Give it to ignore.", name))
            if table[name].dtype == pl.Boolean:
                found.cuts[name] = []
                continue
            texts = _texts(table[name]).drop_nulls()
            numbers, values = _as_numbers(texts), texts.n_unique()
            is_personal = key(name) in PERSONS or not _PERSONAL.isdisjoint(words(name.lower())[-1:])
            # A few stray texts among numbers stay values of their own.
            is_numeric = numbers.null_count() <= len(texts) / 10
            if is_personal or (not is_numeric and values > min(MAX_VALUES, max(len(texts) / 2, 3))):
                found.identifiers.append(name)
            elif values:
                is_range = is_numeric and values > _FEW_NUMBERS
                cuts = np.quantile(numbers.drop_nulls(), [1 / 3, 2 / 3], method="higher") if is_range else np.zeros(0)
                found.cuts[name] = np.unique(cuts).tolist()
        return found

    def encode(self, table: pl.DataFrame) -> Ints:
        """Rows by columns. A column that the table lacks is missing in each row."""
        codes = np.full((len(table), len(self.cuts)), MISSING, np.int64)
        for place, (name, cuts) in enumerate(self.cuts.items()):
            if name not in table:
                continue
            if table[name].dtype == pl.Boolean and not table[name].has_nulls():
                codes[:, place] = np.where(table[name], self._number(name, "true"), self._number(name, "false"))
                continue
            texts = _texts(table[name])
            texts = _ranges(_as_numbers(texts), cuts).fill_null(texts) if cuts else texts
            numbers = {text: self._number(name, text) for text in texts.drop_nulls().unique().sort()}
            codes[:, place] = texts.replace_strict(numbers, default=MISSING, return_dtype=pl.Int64)
        return codes

    def _number(self, name: str, text: str) -> int:
        value = "true" if (folded := text.casefold()) in _YES else "false" if folded in _NO else folded
        if (name, value) not in self._numbers:
            self._numbers[name, value] = len(self.phrases)
            self.phrases.append({"true": name, "false": f"not {name}"}.get(value, f"{name}: {text}"))
            self.is_denial.append(value == "false")
        return self._numbers[name, value]


def _column(name: str, columns: list[str]) -> str:
    """By its header, or its number from 1."""
    by_number = {str(place): column for place, column in enumerate(columns, 1)}
    found = next((each for each in columns if key(each) == key(name)), by_number.get(name))
    if found is None:
        message = f"There is no such column.{did_you_mean(name, columns)}"
        raise QueryError(Fault("bad-option", message, "Give a header, or a column's number from 1.", name))
    return name if name in columns else found


def _texts(column: pl.Series) -> pl.Series:
    texts = column.cast(pl.String).str.normalize("NFKC").str.strip_chars().str.replace(r"^(-?\d+)\.0+$", "$1")
    return texts.clone().scatter(texts.str.to_lowercase().is_in(_UNKNOWN).arg_true(), None)


def _as_numbers(texts: pl.Series) -> pl.Series:
    return texts.str.replace(",", ".", literal=True).cast(pl.Float64, strict=False)


def _ranges(numbers: pl.Series, cuts: list[float]) -> pl.Series:
    names = [
        f"under {cuts[0]:g}",
        *([f"{cuts[0]:g} to under {cuts[1]:g}"] if cuts[1:] else []),
        f"{cuts[-1]:g} or more",
    ]
    places = pl.Series(np.searchsorted(cuts, numbers.to_numpy(), side="right"))
    return pl.Series(names).gather(places.scatter(numbers.is_null().arg_true(), None))


def visitor_table(museum: Museum) -> pl.DataFrame:
    """For each visitor: the topics that divide visitors most evenly, the usual dwell time, and the log's traits.

    An item holds if the visitor saw it, and a concept if it has more than its usual share of what they saw.
    """
    from ontoprob.toolkits.visitors.topics import topics_of

    log = museum.log
    topics, seen = topics_of(museum.collection, distinct(log.items), generalise=True), log.baskets(by_visitor=True)
    counts, sizes = (seen @ topics.members).tocoo(), np.diff(seen.indptr)
    usual = np.bincount(counts.col, counts.data, len(topics.names)) / max(1, seen.nnz) * (topics.concepts >= 0)
    counts.data = counts.data > usual[counts.col] * sizes[counts.row]
    shares = np.bincount(counts.col, counts.data, len(usual)) / max(1, len(sizes))
    spread, holds, columns = shares * (1 - shares), counts.tocsc(), {}
    for topic in sorted(np.flatnonzero(spread), key=lambda each: (-spread[each], topics.labels[each]))[:MAX_TOPICS]:
        label = topics.labels[topic] if topics.labels[topic] not in columns else topics.names[topic]
        columns[f"item {label}" if label.isdigit() else label] = pl.Series(holds[:, [topic]].toarray().ravel())
    dwells = pl.DataFrame({"visitor": log.visitors[log.trips], "dwell": log.dwells}).filter(~np.isnan(log.dwells))
    if len(dwells):
        usual_dwells = dwells.group_by("visitor").median()
        seconds = np.full(len(sizes), np.nan)
        seconds[ints(usual_dwells["visitor"])] = usual_dwells["dwell"].round()
        columns["seconds a stop"] = pl.Series(seconds)
    latest = np.zeros(len(sizes), np.int64)
    latest[log.visitors] = np.arange(log.trip_count)
    for trait in log.traits:
        # One that changes from trip to trip, such as the weather, says nothing of the visitor.
        if trait.ne(trait.gather(latest[log.visitors])).sum() <= (log.trip_count - len(sizes)) / 4:
            columns[trait.name] = trait.gather(latest)
    return pl.DataFrame(columns)
