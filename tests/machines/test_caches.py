"""Whoever meddles, a run equals one that keeps no forces, joints, seats or vantages."""

from dataclasses import replace

import numpy as np
import pytest
from machines.rig import CALM

import animalcule
from animalcule import Phase, Simulation, system
from animalcule.engine.ecs import snapshot
from animalcule.worlds.machines import WORLD
from animalcule.worlds.machines.rules.softbody.contacts import NOWHERE

SMALL = CALM | {"flake_cells": 16, "flake_packing": "square", "food": 800, "machines": 2}
LARGE = SMALL | {"width": 300, "height": 200, "food": 10_400, "machines": 20}


def drifting(*added, params=SMALL, threads=1):
    world = replace(WORLD, systems=[*WORLD.systems, *added])
    sim = animalcule.load(world, seed=1, set=params, threads=threads)
    cells = sim["cells"]
    drifts = np.random.default_rng(1).normal(0, 0.01, (len(cells) // 16, 2))
    cells["velocity"][:] = drifts.repeat(16, axis=0)
    return sim


def forget(sim):
    sim["cells"]["rebonded"][:], sim["cells"]["vantage"][:] = True, NOWHERE


def step_forgetfully(sim):
    forget(sim)
    sim.field("squares")[:], sim.field("seats")[:] = 0, 0
    sim.step()


def rewire(cells, cell):
    """Drop the cell's first bond, and leave no gap in either list."""
    for near, far in ((cell, other := cells["bonds"][cell, 0]), (other, cell)):
        kept = cells["bonds"][near] != far
        cells["bonds"][near] = [*cells["bonds"][near, kept], -1]
        cells["bond_count"][near] -= 1


def meddle(sim):
    """Every third tick, in turn. Returns whether it did."""
    cells, rng = sim["cells"], np.random.default_rng(sim.tick)
    whole = (cells["bonds"] >= 0).sum(axis=1) == cells["bond_count"]
    cell, *others = rng.choice(np.flatnonzero(whole & (cells["bond_count"] > 1)), 4, replace=False)
    match sim.tick % 27:
        case 0:
            rewire(cells, cell)
        case 3:
            cells["position"][others] = cells["position"][cell] // 1 + rng.random((3, 2))
        case 6:
            cells["bonds"][cells["bonds"] == cell] = cells["bonds"][cell] = -1
        case 9:
            cells["rest_lengths"][cell, 0] = 1.2
        case 12:
            cells["rest_angles"][cell, :2] = 100, 80
        case 15:
            cells["velocity"][others] = rng.normal(0, 0.3, (3, 2))
        case 18:
            cells.spawn(1, position=cells["position"][cell] + 0.5)
        case 21:
            cells.kill([cell])
        case 24 if not sim.is_ticking:
            cells.reorder(rng.permutation(len(cells)))
    return sim.tick % 3 == 0


@pytest.mark.parametrize(
    ("phase", "before"),
    [
        (Phase.PREPARE, None),
        (Phase.STEER, "collide"),
        (Phase.MOVE, None),
        (Phase.LIVE, None),
        (Phase.RECORD, None),
    ],
)
def test_a_mod_need_not_say_what_it_changed(phase, before):
    @system(phase, before=before)
    def silently(sim: Simulation):
        meddle(sim)

    @system(phase, before=before)
    def tidily(sim: Simulation):
        if meddle(sim):
            forget(sim)

    sim, forgetful = drifting(silently), drifting(tidily)
    sim.step(83)
    for _ in range(83):
        step_forgetfully(forgetful)
    assert sim.hash() == forgetful.hash()


def test_a_bond_that_is_rewired_in_mid_step_pulls_on_both_of_its_ends():
    @system(Phase.MOVE, before="strain_bonds")
    def rewiring(sim: Simulation):
        rewire(sim["cells"], 100 + 16 * sim.tick)

    sim = drifting(rewiring)
    sim["cells"]["position"][:] += np.random.default_rng(1).normal(0, 0.05, (len(sim["cells"]), 2))
    sim.step(2)
    np.testing.assert_allclose(sim["cells"]["bond_pull"].sum(axis=0), 0, atol=1e-5)


def play(sim):
    """What a player can do, at a cell that is chosen by the tick."""
    cells = sim["cells"]
    row = int(np.flatnonzero(cells["bond_count"] > 1)[7 * sim.tick])
    entity, (x, y) = int(cells["id"][row]), cells["position"][row].tolist()
    match sim.tick:
        case 4:
            sim.apply("edit", entity=entity, component="position", value=[x + 0.4, y])
        case 7:
            sim.apply("edit", entity=entity, component="rest_lengths", value=1.25, slot=0)
        case 10 | 37:
            sim.apply("tool", name="meteor", x=x, y=y, radius=3)
        case 13:
            sim.apply("tool", name="stamp", x=x, y=y)
        case 16:
            sim.apply("tool", name="erase", x=x, y=y, radius=1.2)
        case 19 | 22:
            name = "drag" if sim.tick == 19 else "bond"
            sim.apply("tool", name=name, x=x, y=y)
            sim.apply("tool", name=name, x=x + 0.8, y=y + 0.6, last=[x, y])
        case 25:
            sim.apply("heat_wave")
        case 28:
            sim.set(damping=0.6, repulsion=0.2)
        case 31:
            sim.field("squares")[:] = 5


@pytest.mark.parametrize("params", [SMALL, LARGE], ids=["small", "large"])
def test_nor_need_a_program_or_a_player_across_saves_copies_and_rewinds(params, tmp_path):
    sim, forgetful = drifting(params=params, threads=2), drifting(params=params)
    for tick in range(56):
        for each in (sim, forgetful):
            meddle(each)
            play(each)
        if tick in (3, 27):
            sim.save(tmp_path / "now.world")
            sim = animalcule.load(tmp_path / "now.world", threads=2)
        elif tick in (6, 31):
            sim = sim.copy()
        elif tick in (9, 37):
            with sim.in_control():
                then = snapshot.take(sim)
            sim.step(5)
            with sim.in_control():
                snapshot.restore(sim, then)
        sim.step()
        step_forgetfully(forgetful)
    assert sim.hash() == forgetful.hash()


def test_cells_that_drift_slowly_seldom_look_for_contacts():
    sim = drifting()
    sim.step(3)
    before = sim["cells"]["vantage"].copy()
    sim.step()
    spared = (sim["cells"]["vantage"] == before).all(axis=1) & (before[:, 0] != NOWHERE)
    assert 0.5 < spared.mean() < 0.9
