"""The work that large worlds skip, share or put in another order, against the plain way."""

from dataclasses import replace

import numpy as np
import pytest
from machines.rig import CALM

import animalcule
from animalcule import Phase, Simulation, system
from animalcule.worlds.machines import WORLD
from animalcule.worlds.machines.rules.softbody.contacts import NOWHERE
from animalcule.worlds.machines.rules.softbody.flags import flagged

BLOCKS = CALM | {"flake_cells": 16, "flake_packing": "square"}


@pytest.mark.parametrize("dtype", [np.bool_, np.int32])
@pytest.mark.parametrize("count", [0, 5, 64, 1003])
def test_flagged_rows_are_those_that_are_not_zero(dtype, count):
    flags = (np.random.default_rng(count).random(count) < 0.02).astype(dtype)
    flags[-1:] = 1
    assert flagged(flags).tolist() == np.flatnonzero(flags).tolist()


def jostled(seed, phase):
    """Flakes drift into each other, while cells are heaped, cut loose, killed and reordered."""

    @system(phase)
    def meddle(sim: Simulation, rng: np.random.Generator):
        cells = sim["cells"]
        first, *heap = rng.choice(len(cells), 4, replace=False)
        if sim.tick % 40 == 31:
            cells["position"][heap] = cells["position"][first] // 1 + rng.random((3, 2))
        elif sim.tick % 20 == 13:
            cells["bonds"][cells["bonds"] == first] = cells["bonds"][first] = -1
        elif sim.tick % 20 == 5:
            cells.kill([first])
        elif sim.tick % 40 == 7 and phase is Phase.PREPARE:
            cells.reorder(rng.permutation(len(cells)))

    world = replace(WORLD, systems=[*WORLD.systems, meddle])
    sim = animalcule.load(world, seed=seed, set=BLOCKS | {"food": 800}, threads=1)
    drifts = np.random.default_rng(seed).normal(0, 0.01, (len(sim["cells"]) // 16, 2))
    sim["cells"]["velocity"][:] = drifts.repeat(16, axis=0)
    return sim


@pytest.mark.parametrize("phase", [Phase.PREPARE, Phase.STEER, Phase.LIVE])
def test_remembering_seats_and_vantages_changes_nothing(phase):
    sim, forgetful = (jostled(int(phase), phase) for _ in range(2))
    sim.step(150)
    for _ in range(150):
        forgetful["cells"]["vantage"][:] = NOWHERE
        forgetful.field("squares")[:], forgetful.field("seats")[:] = 0, 0
        forgetful.step()
    assert sim.hash() == forgetful.hash()


def test_cells_that_drift_slowly_seldom_look_for_contacts():
    sim = jostled(1, Phase.LIVE)
    sim.step(3)
    before = sim["cells"]["vantage"].copy()
    sim.step()
    spared = (sim["cells"]["vantage"] == before).all(axis=1) & (before[:, 0] != NOWHERE)
    assert 0.5 < spared.mean() < 0.9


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
