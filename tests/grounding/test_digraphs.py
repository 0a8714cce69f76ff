import numpy as np
import pytest
from scipy.sparse import csr_array
from scipy.sparse.csgraph import connected_components

from ontoprob.graph.graph import Relation
from ontoprob.grounding import digraphs
from ontoprob.grounding.digraphs import components


@pytest.mark.parametrize("seed", range(30))
def test_small_graphs_have_the_components_that_scipy_finds(seed):
    random = np.random.default_rng(seed)
    starts, ends = random.integers(0, 40, (2, 10 + 2 * seed))
    count, expected = connected_components(
        csr_array((np.ones(len(ends)), (starts, ends)), (40, 40)), connection="strong"
    )
    found = components(Relation.of(starts, ends), 40, strong=True)
    assert ((found[:, None] == found) == (expected[:, None] == expected)).all()
    assert sorted(set(found)) == list(range(count))
    assert (found[starts] >= found[ends]).all()
    weak = connected_components(csr_array((np.ones(len(ends)), (starts, ends)), (40, 40)), connection="weak")[1]
    assert (components(Relation.of(starts, ends), 40, strong=False) == weak).all()


@pytest.mark.parametrize("seed", range(10))
@pytest.mark.parametrize("steps", [2, 5000])
def test_what_is_reached_is_what_powers_of_the_matrix_reach(monkeypatch, seed, steps):
    monkeypatch.setattr(digraphs, "_FEW", steps)
    starts, ends = np.random.default_rng(seed).integers(0, 30, (2, 40))
    matrix, edges, sources = np.eye(30), Relation.of(starts, ends), np.arange(3)
    matrix[starts, ends] = 1
    expected = np.linalg.matrix_power(matrix, 30)[sources] > 0
    assert (digraphs.reachable(edges, sources, 30) == expected.any(axis=0)).all()
    pairs = digraphs.spread(Relation.of(sources, sources), edges)
    assert np.array_equal([pairs.subjects, pairs.objects], expected.nonzero())
