"""Many strings in one array of bytes, which a file can hold as it is."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import count

import numpy as np
import polars as pl
from numpy.typing import NDArray

from ontoprob.arrays import Ints, ints, offsets

_ENTRIES_FOR_A_SEARCH = 50


@dataclass(frozen=True)
class Strings:
    content: NDArray[np.uint8]
    starts: Ints

    @staticmethod
    def of(texts: pl.Series) -> Strings:
        content = texts.str.join("").cast(pl.Binary).item()
        return Strings(np.frombuffer(content, np.uint8), offsets(ints(texts.str.len_bytes())))

    def __len__(self) -> int:
        return len(self.starts) - 1

    def __getitem__(self, place: int) -> str:
        content, starts = self._views
        return str(content[starts[place] : starts[place + 1]], "utf-8")

    def find(self, text: str) -> int:
        """The place of a text among sorted ones, or -1. Once searching has cost as much as a table, it makes one."""
        if next(self._searches) * _ENTRIES_FOR_A_SEARCH > len(self):
            return self._places.get(text, -1)
        place = bisect_left(self, text)
        return place if place < len(self) and self[place] == text else -1

    @cached_property
    def _searches(self) -> Iterator[int]:
        return count()

    @cached_property
    def _places(self) -> dict[str, int]:
        return {self[place]: place for place in range(len(self))}

    @cached_property
    def _views(self) -> tuple[memoryview, memoryview]:
        return self.content.data, self.starts.data
