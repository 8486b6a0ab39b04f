"""The shortcuts for small bodies change nothing: their plain twin is the turn of a large one."""

from dataclasses import replace

import numpy as np
import pytest
from terrarium import assert_grid_agrees, creature, empty, put, value

import animalcule
from animalcule import Clock, Phase, WritePool, system
from animalcule.worlds.hive import WORLD
from animalcule.worlds.hive.rules.bodies import KIND, NO_MARGIN, Body, Line, Sketch
from animalcule.worlds.hive.rules.grid import Square

BUSY = {"width": 90, "height": 60, "founder_fill": 0.35, "founder_mutability": 60}
BUSY |= {"food_drop": 40, "lifespan_per_cell": 30.5, "symmetry_chance": 20}
CLASSIC = {"controller": "classic"}


@pytest.mark.parametrize(
    "rules",
    [
        {},
        {"head_first": True, "food_blocks": False, "see_through_self": False, "look_range": 3},
        {"one_touch_kill": True, "producer_reach": "around", "food_production": 100},
        {"mouth_reach": "around", "max_organisms": 60, "sighted_food_cost": 1.5},
        CLASSIC | {"see_through_self": False, "spare_kin": True},
        CLASSIC | {"state_machines": True, "food_blocks": False, "look_range": 200},
        CLASSIC | {"killer_reach": "around", "rotation": False},
    ],
    ids=lambda rules: "-".join(rules),
)
def test_a_world_goes_the_same_way_without_them(rules):
    quick, plain = (animalcule.load("hive", 5, BUSY | rules, threads=1) for _ in range(2))
    quick.step(200)
    for _ in range(200):
        plain.step()
        plain["organisms"].columns[Sketch][:, Line.MARGIN] = NO_MARGIN  # unseen, so not redrawn
    assert np.mean(quick["organisms"]["sketch"][:, Line.MARGIN] < NO_MARGIN) > 0.5
    assert quick.metrics()["births"] > 20
    assert quick.hash() == plain.hash()
    assert_grid_agrees(quick)


@system(Phase.PREPARE)
def open_mouth(body: WritePool[Body], clock: Clock):
    if clock.tick == 1:
        body.data[body.start(0) + 3, KIND] = Square.MOUTH


@pytest.mark.parametrize("editor", ["Python", "a mod"])
def test_an_edited_body_is_sketched_again(editor):
    mods = [open_mouth] if editor == "a mod" else []
    sim = empty(world=replace(WORLD, systems=[*WORLD.systems, *mods]), food_production=0)
    plant = put(sim, "AAAA", 10, 10)
    sim.field("squares")[11, 13] = Square.FOOD
    sim.step()
    if not mods:
        sim["organisms"].run("body", 0)[:] = creature("AAAM").cells
    sim.step()
    assert value(sim, plant, "eaten") == 1
