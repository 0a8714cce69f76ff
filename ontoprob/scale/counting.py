"""The E step of EM on workers. Each keeps a share of the network's components, and counts with every new table."""

from __future__ import annotations

import operator
from functools import partial
from itertools import pairwise

import numpy as np

from ontoprob.arrays import Floats, distinct
from ontoprob.inference.components import decompose
from ontoprob.inference.counts import Counter
from ontoprob.inference.exact import uniform
from ontoprob.inference.failures import TooWideError
from ontoprob.inference.network import Network
from ontoprob.inference.parts import Part, factors_of, part
from ontoprob.scale.cluster import Cluster, worker_budget


class SharedCounter:
    """As `Counter`. Variables that share a hidden parent are in one component, and so stay together."""

    def __init__(self, cluster: Cluster, network: Network, *, memory: int | None = None) -> None:
        components = decompose(uniform(network), np.full(len(network.cardinalities), -1))[0]
        starts = components.factor_starts
        cuts = distinct(np.searchsorted(starts, np.linspace(0, starts[-1], cluster.threads + 1)))
        shares = (np.sort(factors_of(components, np.arange(first, last))[1]) for first, last in pairwise(cuts))
        self._cluster = cluster
        self._shares = [
            cluster.submit(operator.call, partial(_Share, part(network, factors), memory), worker=place)
            for place, factors in enumerate(shares)
        ]

    def __len__(self) -> int:
        return len(self._shares)

    def __call__(self, tables: Floats) -> tuple[Floats, float]:
        tasks = [self._cluster.submit(operator.call, share, tables) for share in self._shares]
        counts, logarithms = zip(*map(self._cluster.result, tasks), strict=True)
        return np.sum(counts, axis=0), sum(logarithms)


class _Share:
    def __init__(self, own: Part, memory: int | None) -> None:
        self._part, self._counter = own, Counter(own.network, memory=worker_budget(memory))

    def __sizeof__(self) -> int:
        """Dask moves what seems small from worker to worker."""
        return 4 * self._part.network.scopes.nbytes

    def __call__(self, tables: Floats) -> tuple[Floats, float]:
        try:
            with self._part.renumbering():
                return self._counter(tables)
        except TooWideError as error:
            raise TooWideError(self._part.variables[error.variables], error.needed) from None
