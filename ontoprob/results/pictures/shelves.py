"""Packs the boxes of MFrags into rows."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from ontoprob.results.pictures import svg
from ontoprob.results.pictures.svg import Colour, Font, Sketch

PAGE = 1080
_HEADING = Font(13, is_bold=True)
_TITLE, _PAD, _BAND, _GAP = 340, 14, 30, 16


class Frame(NamedTuple):
    title: str
    contexts: Sketch
    nodes: Sketch

    @property
    def width(self) -> float:
        return max(min(_HEADING.width(self.title), _TITLE), self.contexts.width, self.nodes.width) + 2 * _PAD

    @property
    def height(self) -> float:
        return _BAND + 2 * _PAD + self.contexts.height + self.nodes.height

    def sketch(self, width: float, height: float) -> Sketch:
        parts = (
            svg.box(0, 0, width, height, Colour("#fafbfc", svg.FAINT), 8),
            svg.element("path", d=f"M0 {_BAND}H{svg.number(width)}", stroke=svg.FAINT),
            _HEADING.text(_HEADING.cut(self.title, width - 2 * _PAD), _PAD, 7),
            self.contexts.at((width - self.contexts.width) / 2, _BAND + _PAD),
            self.nodes.at((width - self.nodes.width) / 2, _BAND + _PAD + self.contexts.height),
        )
        return Sketch(width, height, svg.titled("mfrag", f"MFrag {self.title}", *parts))


def shelves(frames: Sequence[Frame]) -> Sketch:
    """In reading order, on the narrowest page that takes the fewest rows. A row's boxes are stretched to fill it."""
    widths = [frame.width + _GAP for frame in frames]
    rows = min((_rows(widths, limit) for limit in range(PAGE // 2, PAGE + 1, 20)), key=len)
    full, top, markup = max(sum(widths[each] for each in row) for row in rows), 0.0, ""
    for row in rows:
        height = max(frames[each].height for each in row)
        left, spare = 0.0, (full - sum(widths[each] for each in row)) / len(row)
        for each in row:
            markup += frames[each].sketch(widths[each] + spare - _GAP, height).at(left, top)
            left += widths[each] + spare
        top += height + _GAP
    return Sketch(full - _GAP, top - _GAP, markup)


def _rows(widths: Sequence[float], limit: float) -> list[list[int]]:
    rows, limit, used = [[0]], max(limit, *widths), widths[0]
    for place in range(1, len(widths)):
        if used + widths[place] > limit:
            rows.append([])
            used = 0
        rows[-1].append(place)
        used += widths[place]
    return rows
