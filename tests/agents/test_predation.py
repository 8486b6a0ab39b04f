"""The parameters that open a path to hunting, and the hunters that evolved with them."""

import runpy
from pathlib import Path

import numpy as np
import pytest
from agents.scenes import Puppet, stage

import animalcule
from animalcule.worlds.agents.rules import body
from animalcule.worlds.agents.rules.brain_state import HIDDEN, Input, Output
from animalcule.worlds.agents.rules.genes import Gene

CARNIVORE = {"plant_stomach": 0, "meat_stomach": 1}


def one_bite(biter, victim, **params):
    """The health that it costs, which is 0.6 in the published model, and the meal that it gives."""
    sim = stage(blood_value=2, **params)
    biter, victim = Puppet(sim, **biter), Puppet(sim, 25, **victim)
    sim.step(2)
    biter.hold(jaw=0.2)
    sim.step(10)
    return 1 - victim["health"], biter["intake"][body.Food.MEAT]


@pytest.mark.parametrize(
    ("biter", "victim", "params", "wound", "meal"),
    [
        (CARNIVORE, {}, {}, 0.6, 1.2),
        ({}, {}, {}, 0.6, 0),
        (CARNIVORE, CARNIVORE, {}, 0.6, 0),
        ({}, {}, {"teeth": 1}, 0, 0),
        (CARNIVORE | {"meat_stomach": 0.5}, {}, {"teeth": 1}, 0.3, 0.3),
        (CARNIVORE, {}, {"mercy": 0.75}, 0.15, 0.3),
        (CARNIVORE, {"species": 1000}, {"mercy": 0.75}, 0.6, 1.2),
    ],
)
def test_diet_and_kinship_decide_what_a_bite_costs_and_gives(biter, victim, params, wound, meal):
    assert one_bite(biter, victim, **params) == pytest.approx((wound, meal), abs=0.01)


@pytest.mark.parametrize(("gnawing", "bites"), [(0, 1), (0.3, 3)])
def test_a_jaw_that_is_held_bites_again_only_by_gnawing(gnawing, bites):
    sim = stage(gnawing=gnawing, bite_damage=0.01)
    Puppet(sim).hold(jaw=1), Puppet(sim, 25)
    sim.step(130)
    assert sim.total(body.Bit) == bites


def test_agility_scales_a_turn():
    turns = []
    for agility in 1, 0.25:
        agent = Puppet(sim := stage(agility=agility)).hold(left_forward=0.2)
        sim.step(10)
        turns.append(agent["heading"])
    assert turns[0] == pytest.approx(4 * turns[1]) == pytest.approx(1, abs=0.01)


def test_without_glare_an_empty_view_is_black_and_a_corpse_can_go_at_once():
    sim = stage(glare=0, corpse_ticks=16, carrion=0)
    watcher, _ = Puppet(sim), Puppet(sim, 100, health=0, red=1)
    sim.step(4)
    assert watcher.senses("eye_1_red") > 0.5
    sim.step(32)
    assert not watcher["inputs"][: Input.RANDOM].any()


def test_founders_can_have_meat_stomachs_eyes_in_front_and_reflexes():
    sim = stage(closed=False, least_agents=20, meat_eaters=1, eye_spread=60, reflexes=1)
    sim.step(2)
    agents = sim["agents"]
    assert (agents["genes"][:, Gene.MEAT_STOMACH] >= 0.75).all()
    assert 0.49 < np.cos(agents["eyes"][..., 0]).min() < 0.6
    wiring = agents.run("wiring", 0)
    assert set(wiring["signal"]) == set(range(Input.RANDOM))
    assert set(wiring["target"] - HIDDEN) == set(range(Output.BOOST))


def test_evolved_hunters_steer_to_their_prey():
    script = runpy.run_path(Path(__file__).parents[2] / "experiments/agents/arms_race.py")
    sim = animalcule.load("agents/predators", seed=1)
    hunters = script["is_carnivore"](sim)
    found = script["assay"](sim, hunters, ~hunters, side=14)
    assert found["caught"].mean() > 1.5 * max(found["numb hunter"].mean(), found["decoy"].mean())
