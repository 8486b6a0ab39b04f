"""Each operation on lanes, compiled, against its numpy twin."""

import numpy as np
import pytest

from animalcule import kernel
from animalcule.engine.jit.simd import (
    LANES,
    add_lanes,
    at_most,
    count_bits,
    lanes_of,
    larger,
    load_lanes,
    multiply_add,
    nonzero_bits,
    pack_lanes,
    smaller,
    square_root,
    store_lanes,
    sum_lanes,
)
from animalcule.vectors import transpose_items


def exercise(values, rows, count, results, kept):
    first, second = load_lanes(values, 0, count), load_lanes(values, LANES, LANES)
    bits = nonzero_bits(at_most(first, second))
    store_lanes(results, 0, count, square_root(abs(first * second - lanes_of(0.5))))
    store_lanes(
        results, LANES, LANES, add_lanes(values, 3, count, 2, smaller(first, second) + first)
    )
    results[0] += sum_lanes(multiply_add(first, second, larger(first, second)) / second)
    results[1] = multiply_add(values[0], values[1], results[1])
    store_lanes(kept, 0, count_bits(bits), pack_lanes(load_lanes(rows, 0, LANES), bits))


compiled = kernel(exercise)


@pytest.mark.parametrize("count", [0, 1, 5, 8, 11])
def test_compiled_lanes_agree_with_numpy(count):
    rng = np.random.default_rng(count)
    for _ in range(100):
        values, rows = (
            rng.normal(size=2 * LANES).astype("f4"),
            rng.integers(0, 1 << 31, LANES, "i4"),
        )
        results, kept = np.full((2, 2 * LANES), 7, "f4"), np.full((2, LANES), -1, "i4")
        exercise(values, rows, count, results[0], kept[0])
        compiled(values, rows, count, results[1], kept[1])
        assert results[1].tolist() == results[0].tolist()
        assert kept[1].tolist() == kept[0].tolist()


def test_multiply_add_rounds_once():
    """The product lies a hair over a tie, and a sum in double precision would lose the hair."""
    a, b = 1 + 2**-10, (1 - 2**-10 + 2**-20) * 2**-24
    assert np.float32(a * b + 1) == 1
    assert multiply_add(a, b, 1) == kernel(lambda a, b: multiply_add(a, b, 1))(a, b) == 1 + 2**-23
    assert multiply_add(-a, b, -1) == -1 - 2**-23


def test_bounds_checks_cover_every_lane():
    with pytest.raises(IndexError):
        compiled(np.zeros(2 * LANES - 1, "f4"), np.zeros(LANES, "i4"), 8, *np.zeros((2, 16), "f4"))


@pytest.mark.parametrize("dtype", [np.float32, np.uint8])
def test_items_are_transposed(dtype):
    def turn(source, target):
        transpose_items(target, 1, 10, source, 2, 6)

    source = np.arange(48).astype(dtype).reshape(8, 6)
    for run in (turn, kernel(turn)):
        run(source, target := np.zeros((4, 10), dtype))
        np.testing.assert_array_equal(target, np.pad(source[:, 2:].T, ((0, 0), (1, 1))))
