"""Frequent itemsets, a size at a time. SciPy's sparse product counts every extension of every itemset at once."""

from __future__ import annotations

from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np
from scipy import sparse

from ontoprob.arrays import NO_INTS, Bools, Ints, ints, locate, offsets, unroll

MAX_ITEMSETS = 2_000_000
MAX_STEPS = 2_000_000_000
"""Of counting, for one size."""
MAX_OCCURRENCES = 30_000_000
_BATCH = 4_000_000


@dataclass(frozen=True)
class Level:
    """The frequent itemsets of one size, in the order of their members."""

    members: Ints
    """A row of ascending terms for each."""
    keys: Ints
    """The place of all members but the last in the level before, times the number of terms, plus the last."""
    counts: Ints
    """How many baskets hold it."""
    volumes: Ints
    """The sum of those baskets' sizes. The last level has none."""


@dataclass(frozen=True)
class Itemsets:
    levels: list[Level]
    """By size, from the empty set."""
    terms: Ints
    """The column of the baskets that each term stands for."""
    is_complete: bool
    """False if the next size was past a limit."""

    def find(self, members: Ints) -> Ints:
        """The place of each row, a frequent itemset, in its level."""
        places = np.zeros(len(members), np.int64)
        for level, column in zip(self.levels[1:], members.T, strict=False):
            places = np.searchsorted(level.keys, places * len(self.terms) + column)
        return places


def mine(
    baskets: sparse.csr_array, sizes: Ints, least: int, largest: int | None, clashes: sparse.csr_array | None = None
) -> Itemsets:
    """The sets of at most `largest` columns that at least `least` rows hold, without a pair that `clashes`."""
    totals = np.bincount(baskets.indices, minlength=baskets.shape[1])
    # With the rarest first, an itemset is found among the fewest baskets.
    terms = np.argsort(totals, kind="stable")[np.count_nonzero(totals < least) :]
    baskets = baskets[:, terms].astype(np.int32)
    order = _alike_together(baskets)
    holders, sizes = baskets[order].T.tocsr(), sizes[order]
    baskets = holders.T.tocsr()  # which sorts each row
    width, lengths = len(terms), ints(np.diff(baskets.indptr))
    barred = NO_INTS if clashes is None else _pairs(clashes[terms][:, terms])
    singles = np.arange(width)
    levels = [
        Level(np.zeros((1, 0), np.int64), ints([0]), ints([len(sizes)]), ints([sizes.sum()])),
        Level(singles[:, None], singles, totals[terms], holders @ sizes),
    ]
    while len(levels) - 1 != largest and len((level := levels[-1]).keys):
        if len(levels) > 2:
            parents, lasts = np.divmod(level.keys, width)
            if level.counts.sum() > MAX_OCCURRENCES or levels[-2].counts[parents].sum() > 10 * MAX_OCCURRENCES:
                return Itemsets(levels, terms, is_complete=False)
            holders = _holders(holders, baskets, parents, lasts, level.counts)
            levels[-1] = replace(level, volumes=holders @ sizes)
        room = MAX_ITEMSETS - sum(len(each.keys) for each in levels)
        if (found := _extensions(level, holders, baskets, lengths, least, barred, room)) is None:
            return Itemsets(levels, terms, is_complete=False)
        parents, lasts, counts = found
        levels.append(Level(np.column_stack([level.members[parents], lasts]), parents * width + lasts, counts, NO_INTS))
    return Itemsets(levels, terms, is_complete=True)


def _alike_together(baskets: sparse.csr_array) -> Ints:
    """An order in which the baskets of an itemset lie close, so that those of a long log still come from the cache."""
    rarity = np.arange(baskets.shape[1])[::-1]
    return np.argsort(baskets @ np.exp2(-rarity.astype(float)))


def _pairs(matrix: sparse.csr_array) -> Ints:
    rows, columns = matrix.nonzero()
    return np.sort(ints(rows) * matrix.shape[1] + columns)


def _batches(costs: Ints) -> list[slice]:
    """Consecutive runs whose work fits in memory."""
    starts = np.flatnonzero(np.diff(offsets(costs)[:-1] // _BATCH, prepend=-1))
    return [slice(*ends) for ends in pairwise([*starts.tolist(), len(costs)])]


def _extensions(
    level: Level,
    holders: sparse.csr_array,
    baskets: sparse.csr_array,
    lengths: Ints,
    least: int,
    barred: Ints,
    room: int,
) -> tuple[Ints, Ints, Ints] | None:
    """Each itemset with each later term that leaves it frequent, and their count. None if that is past a limit."""
    steps = holders @ lengths
    if steps.sum() > MAX_STEPS:
        return None
    found = []
    for batch in _batches(np.minimum(steps, baskets.shape[1])):
        product = holders[batch] @ baskets
        parents, lasts = unroll(ints(np.diff(product.indptr)))[0] + batch.start, product.indices
        kept = np.flatnonzero((product.data >= least) & (lasts > level.members[parents, -1]))
        for column in level.members.T if len(barred) else ():
            kept = kept[locate(barred, column[parents[kept]] * baskets.shape[1] + lasts[kept]) < 0]
        kept = kept[np.lexsort((lasts[kept], parents[kept]))]
        found.append(ints([parents[kept], lasts[kept], product.data[kept]]))
        if (room := room - len(kept)) < 0:
            return None
    parents, lasts, counts = np.hstack(found)
    return parents, lasts, counts


def _holders(
    holders: sparse.csr_array, baskets: sparse.csr_array, parents: Ints, lasts: Ints, counts: Ints
) -> sparse.csr_array:
    """The baskets of each new itemset: those of its parent that hold its last term."""
    found, tried = [np.zeros(0, np.int32)], ints(np.diff(holders.indptr))[parents]
    for batch in _batches(tried):
        candidates = holders[parents[batch]].indices
        holds: Bools = baskets[candidates, np.repeat(lasts[batch].astype(np.int32), tried[batch])] > 0
        found.append(candidates[holds])
    indices, starts = np.concatenate(found), offsets(counts).astype(np.int32)
    return sparse.csr_array((np.ones(len(indices), np.int32), indices, starts), (len(counts), baskets.shape[0]))
