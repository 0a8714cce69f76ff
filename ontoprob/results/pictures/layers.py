"""Places the boxes of a directed graph in rows, so that arcs run downwards and few of them cross.

An arc that skips rows has a narrow slot of its own in each, so no arc runs through a box. The long arcs of one parent
share their slots, like the trunk of a tree.
"""

from __future__ import annotations

import math
import random
from bisect import bisect_right, insort
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from heapq import heappop, heappush
from itertools import accumulate, pairwise

Arc = tuple[int, int]

_GAP, _SLOT_GAP = 18, 13
_EFFORT = 900
"""The search for few crossings starts anew about this often, divided by the number of boxes and slots."""


@dataclass(frozen=True)
class Layers:
    rows: list[list[int]]
    """From left to right. The numbers past those of the boxes are slots."""
    centres: list[float]
    routes: dict[Arc, list[int]]
    """From the upper end of each arc to the lower. That is backwards for an arc that closes a cycle."""
    width: float


def arrange(widths: Sequence[float], arcs: Collection[Arc], widest: float) -> Layers:
    """The boxes of a row are together no wider than `widest`, unless one is by itself. No arc may be a loop."""
    order = downwards(len(widths), arcs)
    rank = {vertex: place for place, vertex in enumerate(order)}
    ends = {arc: arc if rank[arc[0]] < rank[arc[1]] else (arc[1], arc[0]) for arc in arcs}
    depths = _depths(order, _Neighbours(ends.values()), widths, widest)
    slots, routes = dict[tuple[object, int], int](), {}
    for arc, (upper, lower) in ends.items():
        trunk = upper if arc[0] == upper else arc
        skipped = range(depths[upper] + 1, depths[lower])
        routes[arc] = [upper, *(slots.setdefault((trunk, row), len(widths) + len(slots)) for row in skipped), lower]
    depths += [row for _, row in slots]
    rows: list[list[int]] = [[] for _ in range(max(depths, default=-1) + 1)]
    for vertex, depth in enumerate(depths):
        rows[depth].append(vertex)
    near = _Neighbours(step for route in routes.values() for step in pairwise(route))
    sizes = [*widths, *[0.0] * len(slots)]
    rows = _untangled([row for row in rows if row], near, sizes)
    _sort_twins(rows, near, sizes)
    centres = _centres(rows, near, sizes, widest)
    _straighten(rows, near, sizes, centres)
    left = min((centre - size / 2 for centre, size in zip(centres, sizes, strict=True)), default=0)
    right = max((centre + size / 2 for centre, size in zip(centres, sizes, strict=True)), default=0)
    return Layers(rows, [centre - left for centre in centres], routes, right - left)


class _Neighbours:
    def __init__(self, arcs: Iterable[Arc]) -> None:
        self.above, self.below = defaultdict[int, list[int]](list), defaultdict[int, list[int]](list)
        for upper, lower in dict.fromkeys(arcs):
            self.above[lower].append(upper)
            self.below[upper].append(lower)


def downwards(count: int, arcs: Iterable[Arc]) -> list[int]:
    """Parents before children. A cycle is entered where that turns the fewest arcs round."""
    near, order = _Neighbours(arcs), []
    waiting = {vertex: len(near.above[vertex]) for vertex in range(count)}
    queue = sorted((parents, vertex) for vertex, parents in waiting.items())
    while waiting:
        if (first := heappop(queue)[1]) not in waiting:
            continue
        order.append(first)
        del waiting[first]
        for child in near.below[first]:
            if child in waiting:
                waiting[child] -= 1
                heappush(queue, (waiting[child], child))
    return order


def _depths(order: Sequence[int], near: _Neighbours, widths: Sequence[float], widest: float) -> list[int]:
    depths, used = [0] * len(order), defaultdict[int, float](float)

    def put(vertex: int, rows: Iterable[int]) -> None:
        depths[vertex] = next(row for row in rows if not used[row] or used[row] + widths[vertex] <= widest)
        used[depths[vertex]] += widths[vertex] + _GAP

    for vertex in order:
        put(vertex, range(max((depths[parent] + 1 for parent in near.above[vertex]), default=0), 2 * len(order)))
    # Moving down shortens more arcs than it stretches.
    for vertex in reversed(order):
        if len(near.below[vertex]) > len(near.above[vertex]):
            used[depths[vertex]] -= widths[vertex] + _GAP
            lowest = min(depths[child] for child in near.below[vertex]) - 1
            roomy = (row for row in range(lowest, depths[vertex], -1) if used[row] + widths[vertex] <= widest)
            depths[vertex] = next(roomy, depths[vertex])
            used[depths[vertex]] += widths[vertex] + _GAP
    return depths


def _untangled(rows: list[list[int]], near: _Neighbours, sizes: Sequence[float]) -> list[list[int]]:
    """Sweeps that sort each row by the mean place of its neighbours, from the given order and from random ones.

    Of the orders with the fewest crossings, that with the shortest arcs is kept.
    """

    def cost(rows: list[list[int]]) -> tuple[int, int]:
        packed = _packed(rows, sizes)
        length = sum(abs(packed[upper] - packed[lower]) for upper in packed for lower in near.below[upper])
        return _crossings(rows, near), round(length)

    if all(len(row) == 1 for row in rows):
        return rows
    best, least, chance = rows, cost(rows), random.Random(0)
    orders = math.prod(math.factorial(min(len(row), 5)) for row in rows)
    for attempt in range(1 + min(_EFFORT // (20 + len(sizes)), 4 * orders)):
        tried = [sorted(row, key=lambda _: chance.random()) if attempt else list(row) for row in rows]
        for sweep in range(4):
            side, step = (near.below, -1) if sweep % 2 else (near.above, 1)
            for fixed, row in pairwise(tried[::step]):
                places = {vertex: place for place, vertex in enumerate(fixed)}
                means = {v: sum(places[each] for each in side[v]) / len(side[v]) for v in row if side[v]}
                moved = iter(sorted(means, key=means.__getitem__))
                row[:] = [next(moved) if vertex in means else vertex for vertex in row]
            _swap_neighbours(tried, near)
            if (found := cost(tried)) < least:
                best, least = [list(row) for row in tried], found
    return best


def _swap_neighbours(rows: list[list[int]], near: _Neighbours) -> None:
    places = {vertex: place for row in rows for place, vertex in enumerate(row)}
    for row in rows:
        for place in range(len(row) - 1):
            left, right = row[place : place + 2]
            gaps = [places[a] - places[b] for side in (near.above, near.below) for a in side[left] for b in side[right]]
            if sum((gap > 0) - (gap < 0) for gap in gaps) > 0:
                row[place : place + 2], places[left], places[right] = (right, left), place + 1, place


def _sort_twins(rows: list[list[int]], near: _Neighbours, sizes: Sequence[float]) -> None:
    """Boxes with the same neighbours go back to the order in which they were given."""
    for row in rows:
        twins = defaultdict[object, list[int]](list)
        for place, vertex in enumerate(row):
            twins[frozenset(near.above[vertex]), frozenset(near.below[vertex]), not sizes[vertex]].append(place)
        for places in twins.values():
            for place, vertex in zip(places, sorted(row[each] for each in places), strict=True):
                row[place] = vertex


def _crossings(rows: Sequence[Sequence[int]], near: _Neighbours) -> int:
    count = 0
    for upper, lower in pairwise(rows):
        places, seen = {vertex: place for place, vertex in enumerate(lower)}, list[int]()
        for end in (end for vertex in upper for end in sorted(places[each] for each in near.below[vertex])):
            count += len(seen) - bisect_right(seen, end)
            insort(seen, end)
    return count


def _packed(rows: Sequence[Sequence[int]], sizes: Sequence[float]) -> dict[int, float]:
    """The centres, if each row is tight and in the middle."""
    centres: dict[int, float] = {}
    for row in rows:
        steps = ((sizes[a] + sizes[b]) / 2 + (_GAP if sizes[a] and sizes[b] else _SLOT_GAP) for a, b in pairwise(row))
        places = list(accumulate(steps, initial=sizes[row[0]] / 2))
        middle = (places[-1] + sizes[row[-1]] / 2) / 2
        centres |= {vertex: place - middle for vertex, place in zip(row, places, strict=True)}
    return centres


def _centres(rows: Sequence[Sequence[int]], near: _Neighbours, sizes: Sequence[float], widest: float) -> list[float]:
    """Each row in turn moves as near its neighbours as its order and the page allow.

    Slots pull hardest, to straighten arcs.
    """
    packed = _packed(rows, sizes)
    edge = max([widest / 2, *(centre + sizes[vertex] / 2 for vertex, centre in packed.items())])
    centres = [packed[vertex] for vertex in range(len(sizes))]
    for row in [*rows, *reversed(rows)] * 20 * (len(rows) < len(sizes)):
        # Pooling adjacent violators: each run is a total pull, its weighted shift from `packed`, and its vertices.
        runs: list[tuple[float, float, list[int]]] = []
        for vertex in row:
            others = [*near.above[vertex], *near.below[vertex]]
            pulls = [(1.0 if sizes[vertex] or sizes[other] else 12.0, centres[other]) for other in others]
            pulls += [(0.05, 0)]  # towards the middle, which keeps the picture narrow
            weight, total = sum(pull for pull, _ in pulls), sum(pull * (to - packed[vertex]) for pull, to in pulls)
            members = [vertex]
            while runs and runs[-1][1] / runs[-1][0] > total / weight:
                before = runs.pop()
                weight, total, members = weight + before[0], total + before[1], before[2] + members
            runs.append((weight, total, members))
        room = edge - packed[row[-1]] - sizes[row[-1]] / 2
        for weight, total, members in runs:
            for vertex in members:
                centres[vertex] = packed[vertex] + min(max(total / weight, -room), room)
    return centres


def _straighten(rows: Sequence[Sequence[int]], near: _Neighbours, sizes: Sequence[float], centres: list[float]) -> None:
    """Puts the slots of a trunk on one line, for as long as their rows leave one free."""
    lefts = {right: left for row in rows for left, right in pairwise(row)}
    rights = {left: right for right, left in lefts.items()}
    for slot in (vertex for row in rows for vertex in row if not sizes[vertex] and sizes[near.above[vertex][0]]):
        run, low, high, pending = list[int](), -math.inf, math.inf, [slot]
        while pending:
            slot = pending.pop()
            pending += [below for below in near.below[slot] if not sizes[below]]
            left, right = lefts.get(slot), rights.get(slot)
            least = -math.inf if left is None else centres[left] + sizes[left] / 2 + _SLOT_GAP - 0.01
            most = math.inf if right is None else centres[right] - sizes[right] / 2 - _SLOT_GAP + 0.01
            run, low, high = [*run, slot], max(low, least), min(high, most)
            if low > high:
                run, low, high = [slot], least, most
            line = min(max(centres[run[0]], low), high)
            for each in run:
                centres[each] = line
