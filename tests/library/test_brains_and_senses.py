"""Each kernel beside a plain twin."""

import numpy as np
import pytest

import animalcule as ac
from animalcule.engine.space.extent import as_float32
from animalcule.systems.brains import Brain
from animalcule.systems.sensing import nearest, see, slope_at, value_at

BOUNDARIES = [ac.Boundary.TORUS, ac.Boundary.WALLS]


class Eyes(ac.Component, shape=5):
    pass


class Legs(ac.Component, shape=2):
    pass


def jar(*components, boundary=ac.Boundary.TORUS, threads=1):
    space, tables = ac.Space(40, 30, boundary, -5, 2), {"bugs": ac.Population(components)}
    world = ac.World(name="jar", space=space, tables=tables, setup=[], systems=[])
    return ac.load(world, 1, threads=threads)


@pytest.mark.parametrize("hidden", [0, 7])
def test_a_brain_thinks_as_its_matrices_say_on_any_threads(hidden):
    class Mind(Brain, inputs=Eyes, outputs=Legs, hidden=hidden):
        pass

    eyes = np.random.default_rng(1).uniform(-1, 1, (1000, 5))
    sim, twin = jar(Mind), jar(Mind, threads=2)
    for one in (sim, twin):
        one["bugs"].spawn(1000, eyes=eyes)
        one.step()
    weights = sim["bugs"]["mind"].copy()
    assert weights.std(axis=0) == pytest.approx(0.5, rel=0.15)
    first, second = np.split(weights, [6 * hidden], axis=1)
    heard = np.c_[np.ones(1000), eyes]
    heard = np.c_[heard, np.tanh(np.einsum("nij,nj->ni", first.reshape(1000, hidden, 6), heard))]
    legs = np.tanh(np.einsum("nij,nj->ni", second.reshape(1000, 2, -1), heard))
    np.testing.assert_allclose(sim["bugs"]["legs"], legs, atol=1e-5)
    assert sim.hash() == twin.hash()
    sim.step()
    assert (sim["bugs"]["mind"] == weights).all()


@pytest.mark.parametrize("boundary", BOUNDARIES)
def test_neighbours_are_found_and_seen_as_by_looking_at_all(boundary):
    rng, sim = np.random.default_rng(2), jar(ac.Position, boundary=boundary)
    sim["bugs"].spawn(60, position=rng.random((60, 2)) * (40, 30) + (-5, 2))
    position, near = sim["bugs"]["position"].copy(), sim.neighbours("bugs")
    buffer, sectors = near.buffer(), np.ones(4, np.float32)
    for row, at in enumerate(position):
        offset, heading = position - at, rng.uniform(-7, 7)
        if boundary == ac.Boundary.TORUS:
            offset = (offset + np.array([20, 15])) % (40, 30) - (20, 15)
        distance = np.where(np.arange(60) == row, np.inf, np.hypot(*offset.T))
        assert nearest(near, at, 3.0, buffer, row) == (
            distance.argmin() if distance.min() < 3 else -1
        )
        angle = (np.arctan2(offset[:, 1], offset[:, 0]) - heading + np.pi) % (2 * np.pi) - np.pi
        closeness = [(1 - distance / 9)[angle // 1 == k].max(initial=0) for k in range(-2, 2)]
        see(near, at, heading, 9.0, 4.0, buffer, sectors)
        assert sectors == pytest.approx(closeness, abs=1e-4)


@pytest.mark.parametrize("boundary", BOUNDARIES)
def test_a_field_is_read_between_its_squares(boundary):
    rng, space = np.random.default_rng(3), as_float32(ac.Space(40, 30, boundary, -5, 2))
    field = rng.random((6, 10)).astype(np.float32)
    xs, ys = -5 + 4 * (np.arange(10) + 0.5), 2 + 5 * (np.arange(6) + 0.5)
    wraps = boundary == ac.Boundary.TORUS
    for x, y in rng.uniform(-50, 80, (200, 2)):
        column = [np.interp(x, xs, line, period=40 if wraps else None) for line in field]
        value = np.interp(y, ys, column, period=30 if wraps else None)
        assert value_at(field, space, x, y) == pytest.approx(value, abs=1e-5)
    plane = (2 * xs - 3 * ys[:, None]).astype(np.float32)
    for x, y in [(10.3, 17.1)] if wraps else [(10.3, 17.1), (-5.0, 2.0), (34.9, 31.9)]:
        assert slope_at(plane, space, x, y) == pytest.approx((2, -3), abs=1e-4)
    if wraps:
        assert slope_at(plane, space, -5.0, 17.0) == pytest.approx((-18, -3), abs=1e-4)
    with pytest.raises(ValueError, match="finite point"):
        value_at(field, space, np.nan, 0.0)
