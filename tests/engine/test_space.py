import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import animalcule
from animalcule import Boundary, Population, Position, Space, World, kernel
from animalcule.engine.space.extent import as_float32


@kernel(allocates=True)
def within(neighbours, x, y, radius):
    return neighbours.within(x, y, radius, neighbours.buffer()).copy()


@kernel
def confine(space, x, y):
    return space.confine(x, y)


@given(
    seed=st.integers(0, 1000),
    count=st.integers(0, 300),
    boundary=st.sampled_from(Boundary),
    bin_size=st.sampled_from([None, 0.7, 6.0, 100.0]),
    radius=st.floats(0, 45),
)
def test_neighbours_match_all_pairs(seed, count, boundary, bin_size, radius):
    rng, corner, size = np.random.default_rng(seed), np.array([-7, 3]), np.array([30, 20])
    space, dots = Space(30, 20, boundary, -7, 3), Population([Position], bin_size=bin_size)
    sim = animalcule.load(
        World(name="dots", space=space, tables={"dots": dots}, setup=[], systems=[])
    )
    sim["dots"].spawn(count, position=corner + rng.random((count, 2)) * size)
    near = sim.neighbours("dots")  # first, since it brings the dots into the dish
    for x, y in corner + rng.random((5, 2)) * size:
        offsets = sim["dots"][Position] - (x, y)
        if boundary is Boundary.TORUS:
            offsets = (offsets + size / 2) % size - size / 2
        distance = np.hypot(*offsets.T)
        found = within(near, x, y, radius).tolist()
        assert len(found) == len(set(found))
        surely, perhaps = (
            set(np.flatnonzero(distance <= radius + slack)) for slack in (-1e-4, 1e-4)
        )
        assert surely <= set(found) <= perhaps


@pytest.mark.parametrize("threads", [1, 2, 5])
@pytest.mark.parametrize("bin_size", [1, 32])
def test_any_number_of_threads_make_the_stable_sort(threads, bin_size):
    tables = {"dots": Population([Position], bin_size=bin_size)}
    world = World(
        name="w", space=Space(64, 32, Boundary.WALLS), tables=tables, setup=[], systems=[]
    )
    sim, rng = animalcule.load(world, threads=threads), np.random.default_rng(threads)
    scattered = rng.uniform(-1, (65, 33), (21_000, 2)).astype(np.float32)
    by_height, heaped = scattered[scattered[:, 1].argsort()], scattered[:20_481] / 100
    for points in (scattered, by_height, heaped, scattered[:0]):
        x, y = (points.clip(0, (63, 31)) // bin_size).astype(int).T
        index = y * (64 // bin_size) + x
        order = index.argsort(kind="stable")
        with sim.in_control():  # so that points may lie outside
            sim["dots"].refill(np.arange(len(points)))
            sim["dots"][Position][:] = points
        near = sim.neighbours("dots")
        assert np.array_equal(near.order, order)
        assert np.array_equal(near.slots, order.argsort())
        assert np.array_equal(np.c_[near.xs, near.ys], points[order])
        assert np.array_equal(near.starts, index[order].searchsorted(range(len(near.starts))))
        assert len(near.starts) == 64 * 32 // bin_size**2 + 1
        sim.sort_by_place("dots")
        assert np.array_equal(sim["dots"].column(animalcule.Id), order)


@given(x=st.floats(-1e6, 1e6), y=st.floats(-1e6, 1e6), boundary=st.sampled_from(Boundary))
def test_confine_brings_any_point_inside(x, y, boundary):
    inside = np.array(confine(as_float32(Space(30, 30, boundary)), x, y))
    assert ((inside >= 0) & (inside < 30)).all()
    if boundary is Boundary.DISH:
        assert np.hypot(*(inside - 15)) <= 15.001
    elif boundary is Boundary.WALLS:
        assert np.allclose(inside, np.clip([x, y], 0, 30), atol=1e-4)
    else:
        assert np.abs((inside - (x, y) + 15) % 30 - 15).max() < 0.2
