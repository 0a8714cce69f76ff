"""Whole-column operations that NumPy lacks. They keep Python out of the work per triple, row and variable."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

Ints = NDArray[np.int64]
Floats = NDArray[np.float64]
Bools = NDArray[np.bool_]

NO_INTS: Ints = np.empty(0, np.int64)


def ints(values: Any) -> Ints:
    return np.asarray(values, dtype=np.int64)


def concatenate(parts: Sequence[Ints]) -> Ints:
    return np.concatenate(parts) if parts else NO_INTS


def offsets(sizes: Ints) -> Ints:
    """Where each of consecutive runs starts, then where the last one ends."""
    starts = np.zeros(len(sizes) + 1, np.int64)
    np.add.accumulate(sizes, out=starts[1:], dtype=np.int64)
    return starts


def unroll(sizes: Ints) -> tuple[Ints, Ints]:
    """For each element of consecutive runs: its run, and its position in that run."""
    runs = np.arange(len(sizes)).repeat(sizes)
    return runs, np.arange(len(runs)) - offsets(sizes)[runs]


def ranges(starts: Ints, stops: Ints) -> tuple[Ints, Ints]:
    """For each number in the given ranges: which range it is in, and the number."""
    sizes = stops - starts
    runs = np.arange(len(sizes)).repeat(sizes)
    return runs, np.arange(len(runs)) + (stops - sizes.cumsum())[runs]


def distinct(values: Ints) -> Ints:
    """The sorted distinct values. Sorting beats the hashing of `np.unique` on integers."""
    ordered = np.sort(values)
    return ordered[run_starts(ordered)]


def run_starts(values: Ints) -> Bools:
    """True where a value differs from the one before it."""
    starts = np.empty(len(values), np.bool_)
    starts[:1] = True
    np.not_equal(values[1:], values[:-1], out=starts[1:])
    return starts


def locate(ordered: Ints, values: Ints) -> Ints:
    """The position of each value in a sorted array, or -1."""
    if not len(ordered):
        return np.full(len(values), -1)
    positions = np.minimum(ordered.searchsorted(values), len(ordered) - 1)
    return np.where(ordered[positions] == values, positions, -1)


def matches(ordered: Ints, values: Ints) -> tuple[Ints, Ints]:
    """All pairs of positions, in `values` and in a sorted array, that hold the same number."""
    return ranges(np.searchsorted(ordered, values), np.searchsorted(ordered, values, "right"))


def group(columns: Sequence[NDArray[Any]], size: int) -> tuple[Ints, Ints]:
    """Numbers the distinct rows of `size`-long columns, in sorted order.

    Returns each row's number, and the first row that has each number. NaN equals NaN.
    """
    keys, span = np.zeros(size, np.int64), 1
    if not size:
        return keys, keys
    for column in columns:
        low, high = column.min(), column.max()
        if low == high:
            continue
        if column.dtype.kind == "f":
            column = _coded(column)
            low, high = column.min(), column.max()
        codes, low, width = ints(column), int(low), int(high) - int(low) + 1
        if span * width >= 1 << 62:
            (keys, span), (codes, width), low = _ranks(keys, span), _ranks(codes - low, width), 0
        keys, span = keys * width + (codes - low), span * width
    numbers, count = _ranks(keys, span)
    firsts = np.empty(count, np.int64)
    firsts[numbers[::-1]] = np.arange(size - 1, -1, -1)
    return numbers, firsts


def _coded(column: Floats) -> Ints:
    """Whole numbers in the same order, with NaN last. Most columns hold whole numbers already, and need no sorting."""
    low, high = np.fmin.reduce(column), np.fmax.reduce(column)
    if np.isnan(low):
        return np.zeros(len(column), np.int64)
    if low > -(1 << 40) and high < 1 << 40:
        filled = np.fmin(column, high + 1)
        if ((whole := filled.astype(np.int64)) == filled).all():
            return ints(whole)
    return ints(np.unique(column, return_inverse=True)[1])


def rows_by(keys: Ints) -> dict[int, Ints]:
    """For each distinct key, in ascending order, the rows that have it."""
    order = np.argsort(keys, kind="stable")
    starts = np.flatnonzero(run_starts(keys[order]))
    bounds = pairwise([*starts.tolist(), len(keys)])
    return {key: order[start:stop] for key, (start, stop) in zip(keys[order[starts]].tolist(), bounds, strict=True)}


def _ranks(keys: Ints, span: int) -> tuple[Ints, int]:
    """Dense ranks of keys in `range(span)`, and how many there are."""
    if span <= 8 * len(keys):
        seen = np.zeros(span, np.bool_)
        seen[keys] = True
        ranks = np.cumsum(seen)
        return ranks[keys] - 1, int(ranks[-1])
    found, inverse = np.unique(keys, return_inverse=True)
    return inverse, len(found)


def equijoin(left: Sequence[Ints], right: Sequence[Ints]) -> tuple[Ints, Ints]:
    """All pairs of a left and a right row that agree in every column (one at least), in left order."""
    count = len(left[0])
    if len(left) == 1:
        left_keys, right_keys = left[0], right[0]
    else:
        keys, _ = group([np.concatenate(pair) for pair in zip(left, right, strict=True)], count + len(right[0]))
        left_keys, right_keys = keys[:count], keys[count:]
    order = np.argsort(right_keys, kind="stable")
    left_rows, positions = matches(right_keys[order], left_keys)
    return left_rows, order[positions]
