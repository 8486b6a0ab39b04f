import numpy as np
import pytest
from machines.rig import holding, shipped

import animalcule
from animalcule.species import life_of
from animalcule.worlds.machines import WORLD

SMALL = {"width": 64, "height": 36, "food": 150, "machines": 6, "cell_mutation": 0}


def test_a_meteor_melts_what_it_hits_and_throws_the_rest_outwards_across_the_seam():
    sim = holding(shipped("loop"), at=(2, 32))
    sim.apply("tool", name="stamp", x=12, y=32)
    (hit, spared), energy = sim["machines"]["id"].tolist(), sim.metric("energy")
    sim.apply("tool", name="meteor", x=62, y=32, radius=10)
    sim.step(20)
    assert (life_of(sim, hit).cause, sim["machines"]["id"].tolist()) == ("a meteor", [spared])
    assert sim["machines"]["position"][0, 0] > 14
    assert sim.metric("food") >= 8
    assert sim.metric("energy") == pytest.approx(energy, rel=1e-12)


def programs(sim):
    return len(np.unique(sim["cells"]["program"], axis=0))


def slowness(sim):
    return 1 / WORLD.creatures.traits(sim)["speed"].mean()


@pytest.mark.parametrize(
    ("name", "measure"),
    [
        ("solar_flare", programs),
        ("ice_age", slowness),
        ("heat_wave", lambda sim: sim.metric("particles") + 1),
    ],
)
def test_a_disaster_has_its_effect_and_keeps_the_energy(name, measure):
    calm = animalcule.load("machines/evolution", seed=1, set=SMALL, threads=1)
    struck = calm.copy()
    struck.apply(name)
    for sim in (calm, struck):
        sim.step(400)
    assert measure(struck) > 2 * measure(calm)
    assert struck.metric("energy") == pytest.approx(calm.metric("energy"), rel=1e-12)
