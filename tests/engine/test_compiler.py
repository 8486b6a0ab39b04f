"""The compiler's shortcuts change no result, and leave a user's own numba alone."""

import sys
from functools import reduce

import numba
import numpy as np
import pytest
from numba import literal_unroll

from animalcule import kernel
from animalcule.engine.jit.compile import compiled


def afresh(function):
    """Never from the cache, and with no bounds checks of a mod's."""
    made = compiled(function, allocates=True, inline=False)
    made._cache = numba.core.caching.NullCache()
    return made


def mix(grid, flags, i, j, x):
    grid[i, j] = x
    grid[-1, np.uint8(1)] += grid[j, -2]
    flags[j] = x
    return min(i, x), max(x, np.float32(2)), max(np.uint8(j), -1), int(x), int(j), flags[-1]


def test_indexing_and_choosing_agree_with_plain_numba():
    ours, plain = afresh(mix), numba.njit(mix)
    for i, j, x in ((0, 1, 3.75), (-2, 2, -300.5), (1, 0, 0.0)):
        results = []
        for function in (ours, plain):
            grid, flags = np.arange(9, dtype=np.int16).reshape(3, 3), np.zeros(3, bool)
            results.append(
                (function(grid, flags, i, np.int32(j), x), grid.tolist(), flags.tolist())
            )
        assert results[0] == results[1]
    assert ours.nopython_signatures == plain.nopython_signatures


def test_an_argument_is_neither_leaked_nor_freed_under_a_view_of_it():
    tail, total = afresh(lambda values: values[1:]), afresh(lambda values: values[1:][0])
    values = np.arange(4.0)
    before = sys.getrefcount(values)
    assert total(values) == 1
    assert sys.getrefcount(values) == before
    view = tail(values)
    assert sys.getrefcount(values) > before
    del view
    assert sys.getrefcount(values) == before


@kernel(rare=True)
def cube(x):
    return x**3


def test_plain_numba_can_call_a_kernel_and_the_routines_compiled_for_it():
    assert cube(2) == 8
    assert numba.njit(lambda x: cube(x) + x**3)(2) == 16


def test_shortcuts_are_taken_back_after_a_failure():
    usual = numba.core.postproc.PostProcessor.run
    with pytest.raises(numba.TypingError):
        afresh(lambda x: x + "text")(1)
    assert numba.core.postproc.PostProcessor.run is usual
    assert usual.__module__ == "numba.core.postproc"


def unusual(count):
    with numba.objmode(text="int64"):
        text = len(repr(count))
    total = reduce(lambda a, b: a + b, [k * k for k in range(count)], text)
    for part in literal_unroll((1, 2.5)):
        total += int(part)
    return total


def counting(values):
    for k in range(len(values)):
        yield values[k]


@pytest.mark.filterwarnings("ignore:Code running in object mode")
def test_the_rarer_parts_of_python_still_compile():
    assert afresh(unusual)(3) == 1 + 5 + 3
    assert list(afresh(counting)(np.arange(3))) == [0, 1, 2]


def fill(values, value):
    if value < 0:
        raise ValueError("below zero")
    values[0] = value


fill.__module__ = "animalcule.tested"


def test_a_kernel_apart_writes_and_raises_through_its_caller(monkeypatch):
    apart = kernel(apart=True)(fill)
    monkeypatch.setitem(sys.modules, fill.__module__, home := type(sys)(fill.__module__))
    home.fill = apart
    caller, values = afresh(lambda values, value: apart(values, value)), np.zeros(1)
    caller(values, 5)
    assert values[0] == 5
    assert len(apart.overloads) == 1
    with pytest.raises(ValueError, match="below zero"):
        caller(values, -1)
