"""The answers for all terms as one set of columns, in an order that depends only on their text."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl

from ontoprob.arrays import Ints, concatenate, distinct, group, ints, offsets
from ontoprob.graph.terms import UNBOUND, Terms
from ontoprob.grounding.answers import Answers


@dataclass(frozen=True)
class Rows:
    """A row for each posterior. Text is made once for each of `used`, and the columns of terms are positions in it."""

    used: Ints
    """The terms that the rows mention, sorted by their text, after `UNBOUND` at position 0."""
    lexicals: pl.Series
    """The text of each of `used`; null for the first."""
    arguments: tuple[pl.Series, ...]
    """As many columns as the longest row needs, one at least. Shorter rows end in position 0."""
    frame: pl.DataFrame
    """The positions `term`, `predicate` and `object`, and the flags `is_random_variable` and `is_measurement`."""
    measures: pl.DataFrame
    """The numbers about each row, `probability` first, then `error` if some are approximate.

    CSV, JSON and data frames show whichever columns it has.
    """

    @staticmethod
    def in_slices(answers: Sequence[Answers], terms: Terms, size: int) -> Iterator[Rows]:
        """The same rows as `of` gives, about `size` at a time. Those of one subject stay together."""
        counts = np.bincount(concatenate([part.arguments[0] for part in answers]))
        subjects = _by_text([np.flatnonzero(counts)], terms)[0][1:]
        slices = np.zeros(len(terms), np.int32)
        slices[subjects] = (np.cumsum(counts[subjects]) - 1) // size
        own, has_errors = [slices[part.arguments[0]] for part in answers], any(part.errors.any() for part in answers)
        for place in np.unique(slices[subjects]):
            yield Rows.of([part.take(at == place) for part, at in zip(answers, own, strict=True)], terms, has_errors)

    @staticmethod
    def of(answers: Sequence[Answers], terms: Terms, has_errors: bool = False) -> Rows:
        sizes = ints([len(part.objects) for part in answers])
        width = max((len(part.arguments) for part in answers), default=1)
        columns = [
            *(concatenate([_argument(part, position) for part in answers]) for position in range(width)),
            concatenate([part.objects for part in answers]),
            ints([part.predicate for part in answers]),
            ints([part.term for part in answers]),
        ]
        used, lexicals, (*arguments, objects, predicates, residents) = _by_text(columns, terms)
        parts = np.repeat(np.arange(len(answers)), sizes)
        order = np.argsort(group([*arguments, predicates[parts], objects], len(parts))[0], kind="stable")
        parts = parts[order]
        frame = {
            "term": residents[parts],
            "predicate": predicates[parts],
            "object": objects[order],
            "is_random_variable": np.array([part.is_random_variable for part in answers], np.bool_)[parts],
            "is_measurement": np.array([part.is_measurement for part in answers], np.bool_)[parts],
        }
        measures = {"probability": np.concatenate([np.empty(0), *(part.probabilities for part in answers)])[order]}
        if has_errors or any(part.errors.any() for part in answers):
            measures["error"] = np.concatenate([part.errors for part in answers])[order]
        sorted_arguments = tuple(pl.Series(column[order]) for column in arguments)
        return Rows(used, lexicals, sorted_arguments, pl.DataFrame(frame), pl.DataFrame(measures))

    @property
    def errors(self) -> pl.Series:
        return self.measures.get_column("error", default=pl.zeros(len(self.frame), eager=True))

    def take(self, chosen: pl.Series) -> Rows:
        """The chosen rows in the order given, with only the terms that they mention."""
        arguments, frame = [column.gather(chosen) for column in self.arguments], self.frame[chosen]
        named = frame.select("term", "predicate", "object").get_columns()
        kept = distinct(np.concatenate([[0], *(column.to_numpy() for column in [*arguments, *named])]))

        def moved(column: pl.Series) -> pl.Series:
            return pl.Series(column.name, np.searchsorted(kept, column.to_numpy()))

        return Rows(
            self.used[kept],
            self.lexicals.gather(kept),
            tuple(map(moved, arguments)),
            frame.with_columns(map(moved, named)),
            self.measures[chosen],
        )

    def describe(self, text_of: Callable[[Ints], pl.Series]) -> pl.Series:
        """A text for each of `used`; null for the first."""
        return pl.concat([pl.Series([None], dtype=pl.String), text_of(self.used[1:]).alias("")])

    def subjects(self, texts: pl.Series, separator: str) -> pl.Series:
        """Each row's arguments as one text, given a text for each of `used`."""
        columns = [texts.gather(column) for column in self.arguments]
        if len(columns) == 1:
            return columns[0]
        return pl.select(pl.concat_str(columns, separator=separator, ignore_nulls=True)).to_series()

    def listing(self, texts: pl.Series) -> pl.DataFrame:
        """The columns `subject`, `predicate` and `object`, given a text for each of `used`, and then the measures."""
        triples = {
            "subject": self.subjects(texts, " "),
            "predicate": texts.gather(self.frame["predicate"]),
            "object": texts.gather(self.frame["object"]),
        }
        return pl.DataFrame(triples).hstack(self.measures)


def _argument(answers: Answers, position: int) -> Ints:
    return answers.arguments[position] if position < len(answers.arguments) else np.full(len(answers.objects), UNBOUND)


def _by_text(columns: Sequence[Ints], terms: Terms) -> tuple[Ints, pl.Series, list[Ints]]:
    """The distinct terms of the columns in the order of their text, that text, and the columns as positions."""
    numbers = np.concatenate([[UNBOUND], *columns])
    ranks, firsts = group([numbers], len(numbers))
    used = numbers[firsts]
    # Two terms can have one lexical form: "1" and 1. Their spellings settle the order.
    texts = pl.DataFrame({"lexical": terms.lexicals(used), "spelling": terms.texts(used)})
    texts = texts.with_row_index().sort("lexical", "spelling")
    order = texts["index"].to_numpy()
    positions = np.empty(len(used), np.int64)
    positions[order] = np.arange(len(used))
    ends = offsets(ints([len(column) for column in columns]))[1:-1]
    return used[order], texts["lexical"], np.split(positions[ranks[1:]], ends)
