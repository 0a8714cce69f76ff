import numpy as np
import pytest

from ontoprob.arrays import (
    NO_INTS,
    concatenate,
    distinct,
    equijoin,
    group,
    ints,
    locate,
    matches,
    offsets,
    ranges,
    rows_by,
)


def test_ranges_and_offsets():
    assert offsets(ints([2, 0, 3])).tolist() == [0, 2, 2, 5]
    runs, numbers = ranges(ints([5, 9, 1]), ints([7, 9, 2]))
    assert (runs.tolist(), numbers.tolist()) == ([0, 0, 2], [5, 6, 1])


def test_searching():
    assert distinct(ints([3, -1, 3, 0])).tolist() == [-1, 0, 3]
    assert locate(ints([2, 4]), ints([4, 5, 1, 2])).tolist() == [1, -1, -1, 0]
    assert [side.tolist() for side in matches(ints([2, 2, 4]), ints([4, 3, 2]))] == [[0, 2, 2], [2, 0, 1]]


def test_rows_by_lists_keys_and_rows_in_order():
    assert [(key, rows.tolist()) for key, rows in rows_by(ints([7, -1, 7])).items()] == [(-1, [1]), (7, [0, 2])]
    assert rows_by(NO_INTS) == {}


def test_nothing_in_gives_nothing_out():
    assert locate(NO_INTS, ints([1])).tolist() == [-1]
    results = concatenate([]), distinct(NO_INTS), *group([NO_INTS], 0), *equijoin([NO_INTS] * 2, [NO_INTS] * 2)
    assert [len(result) for result in results] == [0] * 6


@pytest.mark.parametrize("scale", [1, 1000, 1 << 40])
@pytest.mark.parametrize("width", range(4))
def test_group_numbers_rows_in_sorted_order(scale, width):
    matrix = np.random.default_rng(width).integers(-2, 3, (60, width)) * scale
    rows = list(map(tuple, matrix.tolist()))
    ordered = sorted(set(rows))
    numbers, firsts = group(list(matrix.T), len(rows))
    assert numbers.tolist() == list(map(ordered.index, rows))
    assert firsts.tolist() == list(map(rows.index, ordered))


@pytest.mark.parametrize("seed", range(40))
def test_group_orders_floats_as_numpy_does(seed):
    random = np.random.default_rng(seed)
    values = random.choice([np.nan, np.nan, -3, 0, -0.0, 1, 7, 0.5, 2.0**60, np.inf, -np.inf], 1 + seed % 4)
    column = random.choice(values, 20)
    _, firsts, numbers = np.unique(column, return_index=True, return_inverse=True)
    assert [each.tolist() for each in group([column], 20)] == [numbers.tolist(), firsts.tolist()]


def test_group_takes_nan_as_one_value():
    assert group([np.array([np.nan, 0.5, np.nan])], 3)[0].tolist() == [1, 0, 1]


@pytest.mark.parametrize("width", [1, 2, 3])
def test_equijoin_agrees_with_nested_loops(width):
    left, right = np.random.default_rng(width).integers(-1, 3, (2, 30, width))
    expected = [(i, j) for i in range(30) for j in range(30) if (left[i] == right[j]).all()]
    assert list(zip(*equijoin(list(left.T), list(right.T)), strict=True)) == expected
