"""What each disaster does to the slime, and the surprise that does no harm."""

import numpy as np
import pytest
from scipy import ndimage

import animalcule
from animalcule import Chronicle


@pytest.fixture
def sim():
    small = {"width": 160, "height": 100, "agents": 3000, "layout": "uniform"}
    sim = animalcule.load("physarum/foraging-network", 1, small, threads=1)
    sim.step(100)
    return sim


def from_centre(sim):
    return (sim["agents"]["position"] - (80, 50)) @ (1, 1j)


def test_a_meteor_leaves_a_crater_and_its_aftermath_is_told(sim):
    sim.apply("tool", name="meteor", x=80, y=50)
    assert abs(from_centre(sim)).min() > 36
    assert not sim.field("trail")[0, 30:70, 60:100].any()
    sim.step(730)
    assert sim.record(Chronicle).entries[-1].text.startswith("After the meteor")


def test_a_whirlpool_turns_agents_together_with_their_trails(sim):
    before = from_centre(sim)
    sim.apply("tool", name="whirlpool", x=80, y=50, radius=45)
    after, (x, y) = from_centre(sim), sim["agents"]["position"].astype(int).T
    assert abs(after) == pytest.approx(abs(before), abs=1e-3)
    assert np.median(abs(after - before)[inner := abs(before) < 30]) > 15
    assert sim.field("trail")[0, y, x][inner].mean() > 1.7 * sim.field("trail").mean()


def test_two_rifts_cut_the_torus_in_two(sim):
    for x in (40, 120):
        sim.apply("tool", name="rift", x=x, y=70)
    sides = ndimage.label(~np.tile(sim.field("wall_map"), (2, 1)))[0]
    assert len({sides[70, 5], sides[70, 80], sides[70, 155]}) == 3
    x, y = sim["agents"]["position"].astype(int).T
    assert not sim.field("wall_map")[y, x].any()


def test_a_heat_wave_melts_the_veins_until_it_ends(sim):
    sim.apply("heat_wave")
    sim.step(290)
    melted = sim.metrics()["concentration"]
    sim.step(200)
    assert melted < 0.6 * sim.metrics()["concentration"]


def test_a_blight_spares_the_smaller_colony(sim):
    sim.set(colonies=2)
    sim.restart()
    sim["agents"]["colony"][:] = np.arange(3000) < 500
    sim.apply("blight")
    sim.step(300)
    assert np.bincount(sim["agents"]["colony"]) == pytest.approx([2500 * 0.97**20, 500], rel=0.08)


def test_a_surprise_is_another_look_and_still_has_a_shape(sim):
    before = dict(sim.params)
    sim.apply("surprise_me")
    sim.step(200)
    assert sum(sim.params[name] != value for name, value in before.items()) > 12
    assert sim.metrics()["concentration"] > 0.7
