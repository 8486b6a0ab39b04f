"""Our own functions: close to the C library's, and the same bits from numpy and from a kernel."""

import math

import numpy as np
import pytest

from animalcule import kernel, maths
from animalcule.engine.jit.elementary import FORMULAS

EDGES = [0.0, -0.0, 1, -1, 2, -2, 3, -3, 0.5, -0.5, 1e-310, 1e-20, 700, -740, 800, -800]
EDGES += [math.inf, -math.inf, math.nan]


def samples(name):
    rng = np.random.default_rng(1)
    spread = rng.uniform(-1, 1, (2, 4000)) * 10 ** rng.uniform(-3, 2.5, (2, 4000))
    return np.c_[spread, np.reshape(np.meshgrid(EDGES, EDGES), (2, -1))][: getattr(np, name).nin]


@pytest.mark.parametrize("name", FORMULAS)
def test_each_is_within_a_few_units_in_the_last_place(name):
    given = samples(name)
    if name == "hypot":  # C makes an infinity outrank NaN
        given = given[:, ~np.isnan(given).any(axis=0)]
    if name == "power":  # as in numpy's `**`, a half is the square root
        given = given[:, (given[1] != 0.5) | (given[0] != -math.inf)]
    with np.errstate(all="ignore"):
        expected = getattr(np, name)(*given)
    np.testing.assert_allclose(getattr(maths, name)(*given), expected, rtol=1e-15, atol=2e-323)


def test_round_answers_are_exact():
    whole = np.arange(23)
    tens = np.array([float(10**k) for k in range(23)])
    assert (maths.power(10, whole) == tens).all()
    assert (maths.log10(tens) == whole).all()
    assert (maths.log2(maths.exp2(40 * whole - 440)) == 40 * whole - 440).all()
    assert (maths.exp(0), maths.cos(0), maths.log(1), maths.hypot(3, 4)) == (1, 1, 0, 5)
    assert maths.angle([1 + 1j, 1j, -1]).tolist() == [math.pi / 4, math.pi / 2, math.pi]
    assert maths.sin(np.ones((2, 0), "f4")).dtype == np.float32


@kernel
def spelt_every_way(x, y, results):
    for k in range(len(x)):
        results[0, k], results[1, k] = math.sin(x[k]), np.cos(x[k])
        results[2, k], results[3, k] = math.exp(x[k]), maths.log(x[k])
        results[4, k], results[5, k] = x[k] ** y[k], math.hypot(x[k], y[k])
        results[6, k], results[7, k] = math.atan2(x[k], y[k]), math.asin(x[k])
    results[8] += np.tanh(x)


@pytest.mark.parametrize("kind", [np.float64, np.float32])
def test_a_kernels_functions_are_ours(kind):
    x, y = samples("hypot").astype(kind)
    spelt_every_way(x, y, results := np.zeros((9, len(x)), kind))
    single = [function(x) for function in (maths.sin, maths.cos, maths.exp, maths.log)]
    double = [function(x, y) for function in (maths.power, maths.hypot, maths.arctan2)]
    ours = np.array([*single, *double, maths.arcsin(x), maths.tanh(x)])
    differ = (results != ours) & ~(np.isnan(results) & np.isnan(ours))
    # For float32 a kernel sums fewer terms, which now and then tips the rounding.
    assert differ.sum() <= (5 if kind is np.float32 else 0)
    np.testing.assert_allclose(results, ours, rtol=2e-7)


@kernel
def converted(values, results):
    for k, x in enumerate(values):
        results[k, 0], results[k, 1], results[k, 2] = int(x), np.int32(x), np.uint8(x)
        results[k, 3], results[k, 4] = np.uint32(x), np.uint64(x)


def test_a_float_that_does_not_fit_becomes_one_integer_everywhere():
    converted(np.array([-1.5, 300, 5e9, 1e19, math.nan]), results := np.zeros((5, 5), np.int64))
    assert results.tolist() == [
        [-1, -1, 255, 2**32 - 1, -1],
        [300, 300, 44, 300, 300],
        [5 * 10**9, -(2**31), 0, 5 * 10**9 - 2**32, 5 * 10**9],
        [-(2**63), -(2**31), 0, 0, 10**19 - 2**64],
        [-(2**63), -(2**31), 0, 0, -(2**63)],
    ]


def test_our_generator_draws_numpys_numbers_without_fusing():
    ours, numpys = maths.generator(3), np.random.default_rng(3)
    assert (ours.uniform(-0.3, [1, 7.7], (99, 2)) == -0.3 + numpys.random((99, 2)) * [1.3, 8]).all()
    drawn, usual = ours.normal(0.1, 3, 20_000), 0.1 + 3 * numpys.standard_normal(20_000)
    assert 0 < np.count_nonzero(drawn != usual) == np.count_nonzero(abs(usual - 0.1) > 3 * 3.65)
    np.testing.assert_allclose(drawn, usual, rtol=1e-11)
    assert type(ours.normal(np.float32(1))) is type(ours.uniform(np.float32(0))) is float
    assert len(set(ours.normal([0, 0, 0]))) == 3
