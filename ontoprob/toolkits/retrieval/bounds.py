"""Scores that no unit of a video exceeds, by which a query passes most videos by. Kernels call these."""

from __future__ import annotations

from typing import Any

import numpy as np

from ontoprob.arrays import Ints
from ontoprob.inference.compiling import helper

MOST_BREADTH = 2.0
"""What a container's score is multiplied by at most, for matching in many places."""


@helper
def block_of(videos: Ints, start: int, stop: int, video: int, total: int) -> int:
    """Or -1. It looks first where the block would be if the term were spread evenly, which spares the cache."""
    low = high = start + (stop - start) * video // total
    step = 8
    while low > start and videos[low] > video:
        low, step = max(start, low - step), 2 * step
    while high < stop and videos[high] < video:
        high, step = min(stop, high + step), 2 * step
    while low < high:
        middle = (low + high) >> 1
        if videos[middle] < video:
            low = middle + 1
        else:
            high = middle
    return low if low < stop and videos[low] == video else -1


@helper
def slopes_of(query: Any) -> tuple[float, float, float]:
    """A unit scores at most the first, plus the second times its ΣW, plus the third times its container's.

    Utility is linear in p(u+), p(s+) and p(u+, s+), and the last rises by no more than the other two together.
    """
    _, utilities, _, prior, is_classic = query
    both, own_only, container_only, neither = utilities[0, 0], utilities[0, 1], utilities[0, 2], utilities[0, 3]
    joint = max(both - own_only - container_only + neither, 0.0)
    own, container = max(own_only - neither, 0.0) + joint, max(container_only - neither, 0.0) + joint
    base = max(neither, 0.0) + (own + container) * prior if is_classic else 0.0
    return base, (1 - prior) * own, (1 - prior) * container


@helper
def bound_videos(blocks: Any, query: Any, visits: Any) -> tuple[int, float]:
    """Lists the videos that have a term, each with a score that none of its units exceeds.

    Which videos have a term is as good as random, so the loops count where they might branch.
    """
    starts, videos, peaks, masks = blocks
    sums, seen, listed, bounds, _ = visits
    terms, _, _, _, _ = query
    count, highest = 0, 0.0
    for term in terms:
        for block in range(starts[term], starts[term + 1]):
            video, mask = np.uint32(videos[block]), masks[block]
            listed[count], before = video, seen[video]
            count += (before == 0) & (mask != 0)  # without a mask, the term has no weight
            seen[video] = before | mask
            # The weights of two terms add up only where some basic unit may have both.
            sums[video, 0] = max(sums[video, 0], peaks[block, 0] + sums[video, 0] * (before & mask != 0))
            sums[video, 1] += peaks[block, 1]
            sums[video, 2] += peaks[block, 2]
    slopes = slopes_of(query)
    for place in range(count):
        video = listed[place]
        bounds[place] = bound_of(slopes, sums[video, 0], sums[video, 1], sums[video, 2])
        highest, seen[video] = max(highest, bounds[place]), 0
    return count, highest


@helper
def bound_of(slopes: Any, basic: float, wider: float, widest: float) -> Any:
    """Of a video's scores, from the most ΣW of a basic unit, a container and a container of containers."""
    base, own, container = slopes
    return base + max(own * basic + container * wider, MOST_BREADTH * (own * wider + container * widest))


@helper
def best_basic(arcs: Any, blocks: Any, terms: Ints, video: int, roots: Ints, scratch: Any) -> float:
    """The most ΣW of a basic unit in the video. It reads only postings, a fraction of what scoring does."""
    firsts, units, weights, _, _ = arcs
    starts, videos, _, _ = blocks
    reach, _, reached, _ = scratch
    root, count, best = roots[video], 0, 0.0
    for term in terms:
        block = block_of(videos, starts[term], starts[term + 1], video, len(roots) - 1)
        if block < 0:
            continue
        for posting in range(firsts[block], firsts[block + 1]):
            place = units[posting] - root
            reached[count] = place
            count += (reach[place] == 0) & (weights[posting] > 0)
            reach[place] += weights[posting]
            best = max(best, reach[place])
    for place in reached[:count]:
        reach[place] = 0
    return best
