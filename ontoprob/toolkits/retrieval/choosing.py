"""Which units to return: the decisions of the influence diagram, and then no two that overlap."""

from __future__ import annotations

from bisect import bisect, insort
from collections.abc import Sequence
from contextlib import suppress

import numpy as np
from numpy.typing import NDArray

from ontoprob.analysis.decisions import best_options
from ontoprob.arrays import Bools, Floats, Ints
from ontoprob.errors import Fault, QueryError
from ontoprob.toolkits.retrieval.network import Units

UTILITIES = {"context": (1, 1, 0.7, 0), "sid": (1, 1, 0, 0), "cid": (0, 1, 0, 0)}
"""Of returning a unit when it and its container are relevant, when only it is, only the container, and neither."""

_FIRST_TRY = 8
"""Candidates for each result. Mostly that is enough, and the others need no sorting."""
_Span = tuple[float, float]


def utilities_of(given: str | Sequence[float]) -> Floats:
    """[return or not, cell] From a name, or from four numbers and perhaps four more for leaving a unit out."""
    with suppress(ValueError, TypeError):
        words = UTILITIES.get(given.lower()) or given.replace(",", " ").split() if isinstance(given, str) else given
        numbers = [float(word) for word in words]
        if len(numbers) in (4, 8) and all(abs(number) < 1e12 for number in numbers):
            return np.array([numbers[:4], numbers[4:] or [0.0] * 4])
    cure = f"Give one of {', '.join(UTILITIES)}, or four or eight numbers such as 1,1,0.7,0."
    raise QueryError(Fault("bad-option", f"{given!r} are not utilities.", cure))


def is_worth_returning(expected: Floats) -> Bools:
    """Utilities add, so each unit is decided alone. Returning it is the default, which wins a tie."""
    is_worth: Bools = expected[:, 0] >= expected[:, 1]
    if not is_worth.all():
        cells = np.arange(expected.size + 1)
        is_worth = best_options(expected.ravel(), cells[::2], cells[:-1] & 1)[0] == 0
    return is_worth


def best_apart(units: Units, found: Ints, scores: Floats, top: int, *, overlap: bool, larger: bool) -> list[int]:
    """The places in `found` of the best, without any that shares a unit or a moment with a better one.

    A tie between a unit and its part goes to the `larger`, or else to the smaller.
    """
    # Single precision makes a tie of what differs only by rounding.
    ranks, most = -scores.astype(np.float32), _FIRST_TRY * top
    if len(found) > 4 * most:
        best = np.flatnonzero(ranks <= np.partition(ranks, most)[most])
        if len(chosen := _apart(units, found[best], ranks[best], top, overlap, larger)) == top:
            return [int(best[place]) for place in chosen]
    return _apart(units, found, ranks, top, overlap, larger)


def _apart(units: Units, found: Ints, ranks: NDArray[np.float32], top: int, overlap: bool, larger: bool) -> list[int]:
    order = np.lexsort([*([found] if larger else [-found, units.stops[found]]), ranks])
    if overlap:
        return [int(place) for place in order[:top]]
    chosen: list[int] = []
    taken: dict[int, tuple[list[_Span], list[_Span]]] = {}  # the units and the times in each video
    for start in range(0, len(order), 2 * top):
        places = order[start : start + 2 * top]
        own = found[places]
        columns = places, own, units.stops[own], units.videos[own], units.starts[own], units.ends[own]
        for place, unit, stop, video, begins, ends in zip(*[column.tolist() for column in columns], strict=True):
            is_timed = begins < ends
            if video not in taken:
                taken[video] = [(unit, stop)], [(begins, ends)] * is_timed
            else:
                stretches, times = taken[video]
                if not _is_free(stretches, (unit, stop)) or (is_timed and not _is_free(times, (begins, ends))):
                    continue
                insort(stretches, (unit, stop))
                if is_timed:
                    insort(times, (begins, ends))
            chosen.append(place)
            if len(chosen) == top:
                return chosen
    return chosen


def _is_free(taken: list[_Span], span: _Span) -> bool:
    place = bisect(taken, span)
    return (not place or taken[place - 1][1] <= span[0]) and (place == len(taken) or span[1] <= taken[place][0])
