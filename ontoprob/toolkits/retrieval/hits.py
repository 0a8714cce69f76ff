"""What a search returns."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from pathlib import Path
from typing import TYPE_CHECKING
from urllib.parse import unquote

import polars as pl

from ontoprob.errors import Fault
from ontoprob.graph.writing import refuse_overwrite
from ontoprob.results.tabulated import Tabulated
from ontoprob.results.wording import printable

if TYPE_CHECKING:
    from ontoprob.graph.dataset import Dataset

_COLUMNS = {"unit": str, "score": float, "kind": str, "video": str, "start": float, "end": float, "snippet": str}


@dataclass(frozen=True)
class Hit:
    unit: str
    """Its IRI."""
    score: float
    kind: str
    """"shot", "scene", "video" or "still"."""
    video: str
    """The IRI of the outermost unit."""
    start: float | None
    """In seconds."""
    end: float | None
    snippet: str
    marks: tuple[tuple[int, int], ...]
    """Where the words of the query start and stop in the snippet."""
    title: str
    """Of the video: its own, or else the end of its IRI."""
    locator: str | None
    probability: float | None
    """That the unit is relevant. A query with operators has none."""
    utility: float | None
    """Expected, of returning it."""

    @property
    def times(self) -> str:
        return "–".join(_clock(each) for each in (self.start, self.end) if each is not None)

    @property
    def pieces(self) -> list[str]:
        """The snippet, cut so that every second piece is a word of the query."""
        cuts = [0, *(place for mark in self.marks for place in mark), len(self.snippet)]
        return [self.snippet[start:stop] for start, stop in pairwise(cuts)]


class Hits(Tabulated):
    """The best first. Index it or iterate to get each `Hit`; `print` shows a table."""

    def __init__(
        self,
        units: list[str],
        scores: list[float],
        describe: Callable[[], list[Hit]],
        inputs: Dataset,
        warnings: Sequence[Fault],
    ) -> None:
        super().__init__(inputs, warnings)
        self.units, self.scores, self._describe = units, scores, describe

    def __len__(self) -> int:
        return len(self.units)

    def __getitem__(self, place: int) -> Hit:
        return self._hits[place]

    def __iter__(self) -> Iterator[Hit]:
        return iter(self._hits)

    def table(self, *, colour: bool = False) -> str:
        """Two lines for each, for people to read. `colour` adds a terminal's escape codes."""
        lines, width = [], len(str(len(self)))
        for rank, hit in enumerate(self, 1):
            title = printable(" ".join(hit.title.split()))
            heading = "  ".join(filter(None, [title, f"{hit.kind} {hit.times}".strip(), f"score {hit.score:#.3g}"]))
            pieces = [printable(piece) for piece in hit.pieces]
            pieces[1::2] = [f"\x1b[1m{piece}\x1b[0m" if colour else piece for piece in pieces[1::2]]
            lines += [f"{rank:>{width}}. {heading}", *([" " * (width + 2) + "".join(pieces)] if hit.snippet else [])]
        return "\n".join(lines or ["Nothing matches."]) + "\n"

    def to_polars(self) -> pl.DataFrame:
        """The columns `unit`, `score`, `kind`, `video`, `start`, `end` and `snippet`."""
        return pl.DataFrame({name: [getattr(hit, name) for hit in self] for name in _COLUMNS}, _COLUMNS)

    def reel(self, path: str | os.PathLike[str]) -> float:
        """Cuts the hits into one video, the best first, and returns its length in seconds. It needs ffmpeg."""
        from ontoprob.toolkits.retrieval.reel import Clip, cut_reel

        refuse_overwrite(Path(path), self._dataset)
        return cut_reel([Clip(hit.locator, hit.start, hit.end, hit.unit) for hit in self], Path(path))

    @cached_property
    def _hits(self) -> list[Hit]:
        return self._describe()


def title_of(iri: str) -> str:
    return unquote(iri.rstrip("/#").replace("#", "/").rpartition("/")[2])


def _clock(seconds: float) -> str:
    minutes, tenths = divmod(round(seconds * 10), 600)
    hours = f"{minutes // 60}:{minutes % 60:02}" if minutes >= 60 else minutes
    return f"{hours}:{tenths / 10:04.1f}"
