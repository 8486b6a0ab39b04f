"""The compiler drops only the checks that cannot fail, and changes no result."""

import itertools
from typing import Annotated, NamedTuple

import numba
import numpy as np
import pytest

import animalcule as ac
from animalcule.engine.errors import SystemFailure
from animalcule.engine.jit.tails import with_tails_joined
from animalcule.engine.mods.blame import explain


class Push(ac.Component, shape=2):
    """Two values."""


class Fat(ac.Component):
    """One value."""


class Few(ac.Tag):
    """Marks the shorter table."""


class Herd(NamedTuple):
    push: ac.Write[Push]
    fat: ac.Write[Fat]


def stock(sim: ac.Simulation):
    sim["many"].spawn(100, fat=np.arange(100))
    sim["few"].spawn(99)


def load(system, **settings):
    tables = {"many": ac.Population([Push, Fat]), "few": ac.Population([Few, Fat])}
    world = ac.World(name="w", space=ac.Space(9, 9), tables=tables, setup=[stock], systems=[system])
    return ac.load(world, 1, settings, threads=1)


@ac.system(ac.Phase.MOVE)
def stray(
    rows: ac.Rows,
    herd: Herd,
    others: ac.Write[Fat, Few],
    way: Annotated[int, ac.Param(0, 8, "Which mistake to make.")] = 0,
):
    push, fat = herd
    for i in rows:
        if way == 1:
            fat[i + 1] = 1
        elif way == 2:
            fat[i - 101] = 1
        elif way == 3:
            push[i, 2] = 1
        elif way == 4:
            others[i] = 1
        elif way == 5:
            push[i + 1][0] = 1
        elif way == 6:
            push.flat[2 * i + 2] = 1
        elif way == 7:
            fat[i] = push.flat[i - 1]
        elif way == 8:
            fat[np.uint64(i - 1)] = 1
        else:
            push[i, -1] = fat[i - 100] + fat.flat[i]


@pytest.mark.parametrize("way", range(1, 9))
def test_an_index_out_of_range_names_its_line(way):
    sim = load(stray, way=way)
    with pytest.raises(SystemFailure, match="index is out of bounds") as failure:
        sim.step()
    line = stray.function.__code__.co_firstlineno + 8 + 2 * way
    assert f"line {line}," in str(explain(failure.value, sim._mods))


def test_a_negative_index_counts_from_the_end():
    sim = load(stray)
    sim.step()
    assert sim["many"][Push].tolist() == [[0, 2 * i] for i in range(100)]


@ac.system(ac.Phase.MOVE)
def keep_to_rows(rows: ac.Newborn, herd: Herd, ids: ac.Read[ac.Id]):
    for i in rows:
        if herd.fat[i] > 50:
            herd.push[i, 1] += herd.fat[i]
    for i in range(len(ids)):
        herd.push[i, 0] = herd.fat[i] + ids[i]


def test_a_loop_over_rows_is_left_with_no_checks():
    twin = keep_to_rows.kernel.by_entry
    twin._cache = numba.core.caching.NullCache()
    sim = load(keep_to_rows)
    sim.step()
    assert sim["many"][Push][:, 0].tolist() == list(range(0, 200, 2))
    (code,) = twin.inspect_llvm().values()
    assert "do not fit their table" in code
    assert "out of bounds" not in code


@ac.kernel
def listed(start, stop, step):
    return [i for i in range(start, stop, step)]  # noqa: C416 - the loop is what is tested


@pytest.mark.parametrize("kind", [np.int32, np.int64])
def test_ranges_count_as_in_python(kind):
    top = np.iinfo(kind).max
    spans = [*itertools.product((-3, 0, 1, 4), repeat=2), (top - 2, top)]
    for (start, stop), step in itertools.product(spans, (1, 2, -1, -3)):
        assert listed(*map(kind, (start, stop, step))) == list(range(start, stop, step))


def chosen(single, double, other, way):
    return (single if way else double) - other


def wrapped(single, double, other, way):
    return -abs((single if way else double) - other)


def assigned(single, double, other, way):
    if way == 1:
        value = single
    elif way == 2:
        value = other if double else single
    else:
        value = double
    return value - other


@pytest.mark.parametrize("function", [chosen, wrapped, assigned])
def test_what_follows_a_float32_and_a_float64_branch_is_in_float64(function):
    single, double, other = np.float32(1e-9), 0.25, np.float32(1)
    joined = type(function)(with_tails_joined(function.__code__), globals())
    for way in range(3):
        exact = function(float(single), double, float(other), way)
        assert joined(float(single), double, float(other), way) == exact
        assert ac.kernel(function)(single, double, other, way) == exact
