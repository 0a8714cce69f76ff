"""What `most_probable` returns."""

from __future__ import annotations

import math
from collections.abc import Iterable
from functools import cached_property

import polars as pl

from ontoprob.results import layout
from ontoprob.results.posteriors import Posteriors
from ontoprob.results.rows import Rows
from ontoprob.results.run import from_logarithm


class Assignment(Posteriors):
    """The triples that are true in the likeliest joint assignment. Each row has the probability of the whole."""

    noun = "triple"
    _nothing = "No triple is true in the likeliest assignment."

    @property
    def log_probability(self) -> float:
        """The natural logarithm, which stays right where `probability` is too small for a double."""
        assert self.run.log_probability is not None
        return self.run.log_probability

    @property
    def probability(self) -> float:
        """Given the evidence."""
        return math.exp(self.log_probability)

    @property
    def notice(self) -> str:
        return f"The likeliest joint assignment has probability {from_logarithm(self.log_probability)}."

    @cached_property
    def _rows(self) -> Rows:
        rows = Rows.of(self.answers, self.terms)
        rows.measures.insert_column(1, pl.repeat(self.log_probability, len(self), eager=True).alias("log_probability"))
        return rows

    def _slices(self) -> Iterable[Rows]:
        """All choices together name the run."""
        return [self._rows]

    def _arranged(self, limit: int | None) -> pl.DataFrame:
        return layout.without_figures(super()._arranged(limit))

    def _notes(self, limit: int | None) -> list[str]:
        return [self.notice, *super()._notes(limit)]
