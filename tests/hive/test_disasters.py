"""What each of the hive's disasters does."""

import numpy as np
import pytest
from scipy import ndimage
from terrarium import assert_grid_agrees, creature, empty, put

from animalcule.worlds.hive.rules.grid import Square


def test_a_meteor_leaves_a_bare_crater_that_life_can_enter():
    sim = empty(80, 60)
    put(sim, "MP", 40, 30)
    spared = put(sim, "MP", 70, 30)
    sim.apply("tool", name="food", x=35, y=30)
    sim.apply("tool", name="meteor", x=40, y=30)
    assert sim["organisms"]["id"].tolist() == [spared]
    assert (sim.deaths("organisms")["a meteor"], sim.metric("food")) == (1, 0)
    assert sim.metric("walls") > 50
    assert ndimage.label(sim.field("squares") != Square.WALL)[1] == 1
    assert_grid_agrees(sim)


@pytest.mark.parametrize("seed", range(4))
def test_a_ridge_passes_through_the_click_and_parts_east_from_west(seed):
    sim = empty(80, 90, seed)
    put(sim, "MP", 40, 20)
    sim.apply("tool", name="ridge", x=40.5, y=20.5)
    assert sim.deaths("organisms")["a ridge"] == 1
    assert ndimage.label(sim.field("squares") != Square.WALL, np.ones((3, 3)))[1] == 2


def test_a_plague_thins_a_crowd_of_kin_and_spares_one_of_strangers():
    sim = empty(60, 30, lifespan_per_cell=1000)
    for x, y in np.ndindex(6, 6):
        put(sim, creature("A", name="Kin"), 5 + 2 * x, 5 + 2 * y)
    strangers = [put(sim, "A", 40 + 2 * x, 5 + 2 * y) for x, y in np.ndindex(6, 6)]
    sim.apply("plague")
    sim.step(400)
    assert np.isin(strangers, sim["organisms"]["id"]).all()
    assert 20 < sim.deaths("organisms")["plague"] < 36


def test_an_ice_age_starves_and_a_flare_mutates_until_they_end():
    sim = empty(food_production=10, food_drop=5)
    before = dict(sim.params)
    sim.apply("ice_age")
    sim.apply("solar_flare")
    changed = {name: value for name, value in sim.params.items() if value != before[name]}
    rates = {"use_global_mutability": True, "global_mutability": 100}
    assert changed == {"food_production": 4, "food_drop": 2} | rates
    sim.step(1010)
    assert dict(sim.params) == before
