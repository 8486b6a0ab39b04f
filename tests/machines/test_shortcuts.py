"""The work that large worlds skip, share or put in another order, against the plain way."""

import numpy as np
import pytest
from machines.rig import CALM

import animalcule
from animalcule.systems.places import offsets
from animalcule.worlds.machines import WORLD
from animalcule.worlds.machines.rules.softbody.flags import flagged
from animalcule.worlds.machines.rules.softbody.squares import (
    SEATS_AROUND,
    find_homes,
    map_cells,
    within_reach,
)

BLOCKS = CALM | {"flake_cells": 16, "flake_packing": "square"}


@pytest.mark.parametrize("dtype", [np.bool_, np.int32])
@pytest.mark.parametrize("count", [0, 5, 64, 1003])
def test_flagged_rows_are_those_that_are_not_zero(dtype, count):
    flags = (np.random.default_rng(count).random(count) < 0.02).astype(dtype)
    flags[-1:] = 1
    assert flagged(flags).tolist() == np.flatnonzero(flags).tolist()


def test_a_large_world_damps_every_bond_from_both_ends_on_any_number_of_threads():
    large = BLOCKS | {"width": 400, "height": 200, "food": 12_000}
    sim, shared = (animalcule.load(WORLD, seed=1, set=large, threads=n) for n in (1, 2))
    for each in (sim, shared):
        each["cells"]["velocity"][:] = np.random.default_rng(1).normal(0, 0.1, (12_000, 2))
        each.step(7)
    assert sim.hash() == shared.hash()

    expected, bonds = sim["cells"]["velocity"] @ [1, 1j], sim["cells"]["bonds"].tolist()
    ends = [(cell, other) for cell, others in enumerate(bonds) for other in others if other >= 0]
    for cell, other in sorted(ends, key=lambda end: end[0] // 8192 != end[1] // 8192):
        change = 0.15 * (expected[other] - expected[cell])
        expected[cell] += change
        expected[other] -= change
    for routine in sim.world.schedule:
        if routine.name.startswith("damp_"):
            sim.call(routine)
    np.testing.assert_allclose(sim["cells"]["velocity"] @ [1, 1j], expected, atol=1e-6)


def test_cells_that_creep_together_touch_in_the_very_tick_that_they_are_near_enough():
    rng, left = np.random.default_rng(1), np.mgrid[1:60:4, 1:63:2].reshape(2, -1).T + 0.2
    sim = animalcule.load(WORLD, seed=1, set=CALM, threads=1)
    right = left + rng.uniform((1.35, 0), (1.5, 0), left.shape)
    speeds = rng.uniform((0.002, 0), (0.012, 0), (2 * len(left), 2))
    speeds[len(left) :] *= -1
    sim["cells"].spawn(len(speeds), position=np.r_[left, right], velocity=speeds)
    sim.step()
    cells, apart = sim["cells"], np.ones(len(left), bool)
    first, second = np.argsort(cells["id"]).reshape(2, -1)
    for _ in range(70):
        gaps = cells["position"][second, 0] - cells["position"][first, 0]
        before = cells["velocity"][first, 0]
        sim.step()
        pushed = cells["velocity"][first, 0] < before * 0.999 - 1e-8
        np.testing.assert_array_equal(pushed[apart], gaps[apart] < np.float32(1.3))
        apart &= ~pushed
    assert not apart.any()


@pytest.mark.parametrize("count", [150, 2000])
def test_a_cell_reaches_the_first_recorded_cells_that_are_near_enough(count):
    sim = animalcule.load(WORLD, seed=1, set=CALM | {"width": 16, "height": 16}, threads=1)
    sim["cells"].spawn(count, position=np.random.default_rng(1).uniform(0, 16, (count, 2)))
    sim.call(find_homes)
    sim.call(map_cells)
    position, homes = sim["cells"]["position"], sim["cells"]["home"].astype(int)
    found = np.empty(SEATS_AROUND, np.int64)
    for cell in range(20):
        around = (homes[cell] + np.mgrid[-2:3, -2:3].T.reshape(-1, 2)) % 16
        seen = [row for home in around for row in np.flatnonzero((homes == home).all(axis=1))[:2]]
        away = np.hypot(*offsets(sim, position[seen], position[cell]).T)
        near = [row for row, far in zip(seen, away, strict=True) if far <= 1.6 and row != cell]
        reached = within_reach(position, sim.space, sim.field("squares"), cell, found)
        assert found[:reached].tolist() == near[:18]
