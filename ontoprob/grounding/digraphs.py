"""Searches in directed graphs whose vertices are numbered from 0, and whose edges are a `Relation`."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from ontoprob.arrays import Bools, Ints, distinct, ints
from ontoprob.errors import Fault, LimitError
from ontoprob.graph.graph import Relation
from ontoprob.rules.runs import grown, merged, without

MAX_PAIRS = 20_000_000
_FEW = 5_000
"""Up to this many edges, plain Python takes a hundredth of the time that SciPy needs to load."""


def components(edges: Relation, size: int, *, strong: bool) -> Ints:
    """A label for each vertex. If `strong`, two have the same one when each reaches the other."""
    if not edges:
        return np.arange(size)
    if strong and len(edges) <= _FEW:
        return _strong_components(edges, size)
    if 2 * len(edges) <= _FEW:
        _, firsts, labels = np.unique(_strong_components(edges | edges.inverse, size), True, True)
        return ints(np.argsort(np.argsort(firsts))[labels])  # in the order of their first vertices, as SciPy has them
    from scipy.sparse.csgraph import connected_components

    return ints(connected_components(_matrix(edges, size), connection="strong" if strong else "weak")[1])


def _strong_components(edges: Relation, size: int) -> Ints:
    """Gabow's path-based search. A component is numbered after all that it leads to."""
    successors: dict[int, list[int]] = {}
    for start, end in zip(edges.subjects.tolist(), edges.objects.tolist(), strict=True):
        successors.setdefault(start, []).append(end)
    places, labels, count = dict[int, int](), dict[int, int](), 0
    open_, boundaries, path = list[int](), list[int](), [(-1, iter(successors))]
    while path:
        vertex, rest = path[-1]
        for end in rest:
            if end not in places:
                places[end] = len(open_)
                boundaries.append(len(open_))
                open_.append(end)
                path.append((end, iter(successors.get(end, ()))))
                break
            while end not in labels and boundaries[-1] > places[end]:
                boundaries.pop()
        else:
            path.pop()
            if path and boundaries[-1] == places[vertex]:
                while len(open_) > boundaries[-1]:
                    labels[open_.pop()] = count
                boundaries.pop()
                count += 1
    found = np.full(size, -1)
    found[list(labels)] = list(labels.values())
    found[found < 0] = np.arange(count, count + size - len(labels))
    return found


def reachable(edges: Relation, starts: Ints, size: int) -> Bools:
    is_reached, fresh = np.zeros(size, np.bool_), distinct(starts)
    for _ in range(_FEW):
        if not len(fresh):
            return is_reached
        is_reached[fresh] = True
        ends = edges.follow(fresh)[1]
        fresh = distinct(ends[~is_reached[ends]])
    from scipy.sparse.csgraph import breadth_first_order

    # Down a long chain, a step at a time would cost more than loading SciPy. One more vertex leads to where it stopped.
    rest = _matrix(edges | Relation.of(np.full(len(fresh), size), fresh), size + 1)
    is_reached[breadth_first_order(rest, size, return_predecessors=False)[1:]] = True
    return is_reached


def along(pairs: Relation, edges: Relation) -> Relation:
    """Moves the second of each pair one edge on."""
    rows, ends = edges.follow(pairs.objects)
    return Relation.of(pairs.subjects[rows], ends)


def spread(pairs: Relation, edges: Relation, keep: Callable[[Relation], Relation] = lambda pairs: pairs) -> Relation:
    """The pairs, and all those in which the second has moved on, for as long as `keep` lets it."""
    fresh, found = pairs, grown((), pairs)
    while fresh := without(keep(along(fresh, edges)), found):
        found = grown(found, fresh)
        if sum(map(len, found)) > MAX_PAIRS:
            message = f"Variables and the triples that they help derive meet in over {MAX_PAIRS:,} ways."
            cure = "Let the rules conclude a property of their own, which has no distribution and no context reads."
            raise LimitError(Fault("too-entangled", message, cure))
    return merged(found)


def levels(edges: Relation, size: int) -> Iterator[Ints]:
    """The vertices in batches, each after all that its edges lead to. Those that reach a cycle never come."""
    waiting = np.bincount(edges.subjects, minlength=size)
    ready = np.flatnonzero(waiting == 0)
    while len(ready):
        yield ready
        freed = edges.inverse.follow(ready)[1]
        np.subtract.at(waiting, freed, 1)
        ready = distinct(freed[waiting[freed] == 0])


def shortest_cycle(edges: Relation, start: int, size: int) -> list[int]:
    """The vertices of a cycle through one that is on some."""
    from scipy.sparse.csgraph import breadth_first_order

    order, before = breadth_first_order(_matrix(edges, size), start)
    path = [int(order[edges.holds(ints(order), start)][0])]
    while path[-1] != start:
        path.append(int(before[path[-1]]))
    return path[::-1]


def _matrix(edges: Relation, size: int) -> Any:
    from scipy.sparse import csr_array

    return csr_array((np.ones(len(edges), np.bool_), (edges.subjects, edges.objects)), (size, size))
