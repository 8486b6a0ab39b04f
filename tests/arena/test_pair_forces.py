import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from animalcule import Boundary, Population, Position, Space, SystemFailure, World, load
from animalcule.systems.physics import Force
from animalcule.worlds.arena import (
    LastPosition,
    PushBySlot,
    drift_and_jiggle,
    feel_contacts,
    stick_and_repel,
)

RADIUS, REPULSION, ADHESION = 0.5, 0.03, 0.006


def forces_on(position, space, bin_size=2 * RADIUS, **params):
    """In a world of its own, with other units than the arena's."""
    world = World(
        name="contact",
        space=space,
        tables={"motes": Population([Position, PushBySlot, Force], bin_size=bin_size)},
        setup=[],
        systems=[stick_and_repel, feel_contacts],
        defaults={"cell_radius": RADIUS},
    )
    sim = load(world, seed=0, set=params, threads=1)
    sim["motes"].spawn(len(position), position=position)
    sim.step()
    return sim["motes"][Force]


def plain_forces(position, space, stickiness, limit):
    bins = [tuple(spot) for spot in np.floor(position)]
    felt = np.array([bins[:row].count(home) < limit for row, home in enumerate(bins)])
    offset = position[:, None].astype(float) - position[felt]
    if space.boundary == Boundary.TORUS:
        size = np.array([space.width, space.height])
        offset -= size * np.rint(offset / size)
    distance = np.hypot(offset[..., 0], offset[..., 1])
    u = distance / RADIUS
    tent = (1 - np.abs(u - 1.5) / 0.5).clip(0)
    push = np.where(u < 1, REPULSION * (1 - u), -ADHESION * stickiness * tent)
    return (offset * (push / np.where(distance > 0, distance, 1))[..., None]).sum(axis=1)


@given(
    seed=st.integers(0, 1000),
    count=st.integers(1, 300),
    size=st.tuples(st.sampled_from([2, 4, 32]), st.sampled_from([2, 8, 32])),
    boundary=st.sampled_from([Boundary.TORUS, Boundary.WALLS]),
    spread=st.sampled_from([0.3, 2, 50]),
    stickiness=st.floats(0, 1),
    limit=st.sampled_from([1, 5, 16, 256]),
)
def test_the_fast_forces_match_a_plain_twin(seed, count, size, boundary, spread, stickiness, limit):
    rng = np.random.default_rng(seed)
    position = (rng.normal(rng.integers(0, 3, 2), spread, (count, 2)) % size).astype(np.float32)
    position %= np.float32(size)
    space = Space(*size, boundary)
    fast = forces_on(position, space, stickiness=stickiness, neighbour_limit=limit)
    np.testing.assert_allclose(fast, plain_forces(position, space, stickiness, limit), atol=2e-5)


@pytest.mark.parametrize(
    ("radii", "push"),
    [(0.5, 0.015), (1, 0), (1.25, -0.0015), (1.5, -0.003), (1.75, -0.0015), (2.1, 0)],
)
def test_a_pair_follows_the_force_law(radii, push):
    pair = np.array([[4.8, 5.5], [4.8 + radii * RADIUS, 5.5]])
    forces = forces_on(pair, Space(10, 10), stickiness=0.5)
    np.testing.assert_allclose(forces, [[-push, 0], [push, 0]], atol=1e-7)


def test_cells_on_one_spot_push_apart_along_a_line_drawn_by_the_dice():
    spots = np.repeat(np.mgrid[1:30:3, 1:30:3].reshape(2, -1).T + 0.5, 2, axis=0)
    forces = forces_on(spots, Space(32, 32)) @ [1, 1j]
    np.testing.assert_allclose(abs(forces), REPULSION, rtol=1e-5)
    np.testing.assert_array_equal(forces[::2], -forces[1::2])
    assert abs(np.mean((forces / REPULSION) ** 2)) < 0.25, "no axis is favoured"


def test_a_cell_meets_only_the_first_of_a_crowd_however_large():
    def felt_beside(crowd):
        return forces_on(np.array([[5.25, 5.5]] * crowd + [[5.5, 5.5]]), Space(10, 10))[-1, 0]

    assert felt_beside(15) == pytest.approx(15 * REPULSION / 2)
    assert felt_beside(16) == felt_beside(100_000) == pytest.approx(16 * REPULSION / 2)


def test_bins_too_small_for_the_reach_are_refused():
    with pytest.raises(SystemFailure, match="twice cell_radius"):
        forces_on(np.ones((2, 2)), Space(10, 10), bin_size=RADIUS)


def test_a_free_cell_diffuses_as_it_should(still_dish):
    dish = still_dish(jiggle=0.002)
    dish.heap(5000, 0, 0, 0.9)
    start = dish.cells["position"].copy()
    dish.sim.step(30)
    strayed = (dish.cells["position"] - start) / 0.002
    np.testing.assert_allclose(strayed.std(axis=0), 1, atol=0.04)
    np.testing.assert_allclose(strayed.mean(axis=0), 0, atol=0.05)
    assert abs(np.corrcoef(strayed.T)[0, 1]) < 0.05


@pytest.mark.parametrize(
    ("boundary", "lands"), [(Boundary.DISH, 9.5), (Boundary.WALLS, 9.5), (Boundary.TORUS, 0.5)]
)
def test_a_cell_pushed_over_the_edge_is_reflected_or_wraps(boundary, lands):
    tables = {"motes": Population([Position, LastPosition, Force])}
    space = Space(10, 10, boundary)
    world = World(name="edge", space=space, tables=tables, setup=[], systems=[drift_and_jiggle])
    sim = load(world, seed=0, set={"jiggle": 0})
    sim["motes"].spawn(1, position=(9, 5), force=(1.5, 0))
    sim.step(2)
    np.testing.assert_allclose(sim["motes"][Position], [[lands, 5]], atol=1e-5)
