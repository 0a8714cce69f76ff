"""Exact propagation from the terms of a query to the units, and the expected utility of returning each.

With W(T, U) the weight of term T in unit U over all paths, S the container of U, and p0 the prior:

    p(u+)     = p0 + (1 − p0) Σ W(T, U), over the terms of the query
    p(u+, s+) = p(u+) p(s+) + w(U, S) p(u+) (1 − p(u+)) + p0 (1 − p0) Σ W(T, U) (W(T, S) − w(U, S) W(T, U))

The last sum is over the other terms. It is kept for all terms, and those of the query are taken off.
"""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np

from ontoprob.arrays import Floats, Ints, ints, run_starts
from ontoprob.inference.compiling import Kernel, helper
from ontoprob.toolkits.retrieval.bounds import MOST_BREADTH, best_basic, block_of, bound_of, bound_videos, slopes_of
from ontoprob.toolkits.retrieval.network import Blocks, Network, Postings, Units

_SECONDS_FOR_A_POSTING = 8e-6
_SLACK = 1e-6
"""Scores this close may tie, so neither may be passed by."""
_CUTS = (0.95, 0.85, 0.7, 0.5, 0.0)
"""Videos are visited in rounds, those with the highest bounds first, so that the score to beat rises early."""


class Candidates(NamedTuple):
    units: Ints
    scores: Floats
    probabilities: Floats
    utilities: Floats
    """[candidate, 2] Expected, of returning it and of leaving it out."""


def survey(units: Units, shares: Floats, postings: Postings) -> tuple[Blocks, Floats]:
    """All that can be known before a query: the blocks, and `Network.common`."""
    videos = units.videos[postings.units]
    is_first = np.append(run_starts(ints(videos)), True)
    is_first[postings.starts] = True
    firsts = np.flatnonzero(is_first)
    starts, count = ints(np.searchsorted(firsts, postings.starts)), len(firsts) - 1
    blocks = Blocks(starts, videos[firsts[:-1]], firsts, np.zeros((count, 3), np.float32), np.zeros(count, np.int64))
    common = np.zeros(len(shares))
    _SURVEY.sized(len(videos) * _SECONDS_FOR_A_POSTING)(
        _arcs(units, shares, postings, blocks),
        _frozen(units.roots, units.stops, blocks.videos),
        (blocks.peaks, blocks.masks, common),
        np.zeros(units.widest),
        np.empty(units.widest, np.int64),
    )
    return blocks, common


class Propagator:
    def __init__(self, network: Network) -> None:
        units, blocks = network.units, network.blocks
        self._network = network
        self._spare: list[tuple[Any, Any, Ints, Floats]] = []
        self._arcs = _arcs(units, network.shares, network.postings, blocks)
        self._tree = _frozen(units.roots, units.stops, units.kinds, network.common, network.idfs)
        self._blocks = _frozen(blocks.starts, blocks.videos, blocks.peaks, blocks.masks)

    def candidates(self, terms: Ints, utilities: Floats, kinds: int, top: int) -> Candidates:
        """All units with a term of the query that may be among the `top` once overlaps are removed, and some more.

        `utilities` are [return or not, cell], for u+s+, u+s−, u−s+ and u−s−. `kinds` has a bit for each that is wanted.
        """
        network, starts = self._network, self._network.postings.starts
        size = sum([starts.item(term + 1) - starts.item(term) for term in terms.tolist()])
        try:
            room = self._spare.pop()
        except IndexError:
            room = _room(network.units)
        count = _SWEEP.sized(size * _SECONDS_FOR_A_POSTING)(
            self._arcs,
            self._tree,
            self._blocks,
            (terms, utilities, kinds, network.prior, network.weighting == "tfidf"),
            np.full(min(top, len(network.units.roots)), -np.inf),
            *room,
        )
        found, figures = room[2][:count].copy(), room[3][:count].copy()
        self._spare.append(room)
        return Candidates(found, figures[:, 0], figures[:, 1], figures[:, 2:])


def _room(units: Units) -> tuple[Any, Any, Ints, Floats]:
    """What a sweep works in. One that runs to its end leaves it fit for the next."""
    videos, widest, count = len(units.roots) - 1, units.widest, len(units.kinds)
    listed, due = np.empty((2, videos + 1), np.uint32)
    visits = np.zeros((videos, 3)), np.zeros(videos, np.int64), listed, np.empty(videos), due
    scratch = np.zeros(widest), np.zeros((widest, 4)), np.empty(widest + 1, np.int64), np.empty(widest, np.int64)
    return visits, scratch, np.empty(count, np.int64), np.empty((count, 4))


def _arcs(units: Units, shares: Floats, postings: Postings, blocks: Blocks) -> tuple[Any, ...]:
    return _frozen(blocks.postings, postings.units, postings.weights, units.parents, shares)


def _frozen(*arrays: Any) -> tuple[Any, ...]:
    """Read-only, as those from a file are, so that one compiled form serves both."""
    views = tuple(array.view() for array in arrays)
    for view in views:
        view.flags.writeable = False
    return views


@helper
def _spread(arcs: Any, block: int, root: int, reach: Floats, reached: Ints) -> int:
    """Sets W(T, U) in `reach`, counted from the root, for the term and the video of a block. Lists those units."""
    starts, units, weights, parents, shares = arcs
    count = 0
    for posting in range(starts[block], starts[block + 1]):
        unit, weight = units[posting], weights[posting]
        while weight > 0:  # a root has no share
            if reach[unit - root] == 0:
                reached[count] = unit
                count += 1
            reach[unit - root] += weight
            weight *= shares[unit]
            unit = parents[unit]
    return count


@helper
def _in_common(arcs: Any, unit: int, root: int, reach: Floats) -> Any:
    _, _, _, parents, shares = arcs
    own = reach[unit - root]
    return 0.0 if unit == root else own * (reach[parents[unit] - root] - shares[unit] * own)


def _survey(arcs: Any, tree: Any, results: Any, reach: Floats, reached: Ints) -> None:
    _, _, _, parents, _ = arcs
    roots, stops, videos = tree
    peaks, masks, common = results
    for block in range(len(videos)):
        root = roots[videos[block]]
        count = _spread(arcs, block, root, reach, reached)
        for unit in reached[:count]:
            common[unit] += _in_common(arcs, unit, root, reach)
            if stops[unit] == unit + 1:
                peaks[block, 0] = max(peaks[block, 0], reach[unit - root])
                masks[block] |= 1 << unit % 63
            else:
                peaks[block, 1] = max(peaks[block, 1], reach[unit - root])
                if unit != root:
                    peaks[block, 2] = max(peaks[block, 2], reach[parents[unit] - root])
        for unit in reached[:count]:
            reach[unit - root] = 0


@helper
def _expected(utilities: Floats, option: int, own: float, container: float, both: float) -> Any:
    relevant = utilities[option, 0] * both + utilities[option, 1] * (own - both)
    return relevant + utilities[option, 2] * (container - both) + utilities[option, 3] * (1 - own - container + both)


@helper
def _joint(own: float, container: float, share: float, prior: float, common: float) -> float:
    return own * container + share * own * (1 - own) + prior * (1 - prior) * common


@helper
def _replace_least(heap: Floats, value: float) -> None:
    place, child = 0, 1
    while child < len(heap):
        if child + 1 < len(heap) and heap[child + 1] < heap[child]:
            child += 1
        if heap[child] >= value:
            break
        heap[place] = heap[child]
        place, child = child, 2 * child + 1
    heap[place] = value


@helper
def _gather(arcs: Any, tree: Any, blocks: Any, terms: Ints, video: int, scratch: Any) -> int:
    """Lists the video's units that have a term. Sums for each W, what it has in common, idf, and basic units."""
    _, _, _, parents, _ = arcs
    roots, stops, _, _, idfs = tree
    starts, videos, _, _ = blocks
    reach, sums, reached, touched = scratch
    root, count = roots[video], 0
    for term in terms:
        block = block_of(videos, starts[term], starts[term + 1], video, len(roots) - 1)
        if block < 0:
            continue
        size = _spread(arcs, block, root, reach, reached)
        for unit in reached[:size]:
            if sums[unit - root, 0] == 0:
                touched[count] = unit
                count += 1
                above = unit if stops[unit] == unit + 1 else -1
                while above >= 0:
                    sums[above - root, 3] += 1
                    above = parents[above]
            sums[unit - root, 0] += reach[unit - root]
            sums[unit - root, 1] += _in_common(arcs, unit, root, reach)
            sums[unit - root, 2] += idfs[term]
        for unit in reached[:size]:
            reach[unit - root] = 0
    return count


def _sweep(
    arcs: Any, tree: Any, blocks: Any, query: Any, heap: Floats, visits: Any, scratch: Any, found: Ints, figures: Floats
) -> int:
    """Each video yields at least its best unit, so the least of the `heap` of those is the score to beat."""
    _, _, _, parents, shares = arcs
    roots, _, kinds, common, idfs = tree
    terms, utilities, wanted, prior, is_classic = query
    peaks, _, listed, bounds, due = visits
    base, own_slope, container_slope = slopes = slopes_of(query)
    _, sums, _, touched = scratch
    videos, highest = bound_videos(blocks, query, visits)
    count, all_idfs, to_beat = 0, 0.0, -np.inf
    for term in terms:
        all_idfs += idfs[term]
    for cut in _CUTS:
        least, waiting = max(cut * highest, to_beat), 0
        for place in range(videos):
            due[waiting] = place
            waiting += bounds[place] >= least
        for place in due[:waiting]:
            bound, bounds[place] = bounds[place], np.nan
            if bound < to_beat:
                continue
            video = int(listed[place])
            if len(terms) > 1 and to_beat > 0:
                basic = best_basic(arcs, blocks, terms, video, roots, scratch)
                if bound_of(slopes, basic, peaks[video, 1], peaks[video, 2]) < to_beat:
                    continue
            root, best = roots[video], -np.inf
            size = _gather(arcs, tree, blocks, terms, video, scratch)
            for unit in touched[:size]:
                above = sums[parents[unit] - root, 0] if unit != root else 0.0
                breadth = min(MOST_BREADTH, np.sqrt(sums[unit - root, 3]))
                rise = breadth * (own_slope * sums[unit - root, 0] + container_slope * above)
                if base + rise < to_beat or not wanted >> kinds[unit] & 1:
                    continue
                own, container, both = prior + (1 - prior) * sums[unit - root, 0], 0.0, 0.0
                container_before, both_before = 0.0, 0.0
                if unit != root:  # the container of a root counts as irrelevant
                    container, container_before = prior + (1 - prior) * above, prior
                    both = _joint(own, container, shares[unit], prior, common[unit] - sums[unit - root, 1])
                    both_before = _joint(prior, prior, shares[unit], prior, common[unit])
                returned = _expected(utilities, 0, own, container, both)
                if is_classic:
                    score = returned * sums[unit - root, 2] / all_idfs
                else:
                    score = returned - _expected(utilities, 0, prior, container_before, both_before)
                    score *= breadth
                if score >= to_beat:
                    left_out = _expected(utilities, 1, own, container, both)
                    found[count] = unit
                    figures[count, 0], figures[count, 1] = score, own
                    figures[count, 2], figures[count, 3] = returned, left_out
                    count += 1
                    best = max(best, score) if returned >= left_out else best
            for unit in touched[:size]:
                sums[unit - root, 0] = sums[unit - root, 1] = sums[unit - root, 2] = sums[unit - root, 3] = 0.0
            if best > heap[0]:
                _replace_least(heap, best)
                to_beat = heap[0] - _SLACK * abs(heap[0])
        if least <= to_beat:
            break
    for video in listed[:videos]:
        peaks[video, 0] = peaks[video, 1] = peaks[video, 2] = 0.0
    return count


_SURVEY, _SWEEP = Kernel(_survey), Kernel(_sweep)
