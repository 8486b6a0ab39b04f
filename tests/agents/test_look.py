"""What an agent's genes and state, and the ground, look like."""

import numpy as np
import pytest
from agents.scenes import MIDDLE, Puppet, stage

from animalcule import View
from animalcule.engine.render.camera import Camera
from animalcule.engine.render.frame import compose
from animalcule.engine.render.packing import VERTEX
from animalcule.worlds.agents import WORLD, look, map_view
from animalcule.worlds.agents.art import Part
from animalcule.worlds.agents.rules.body import SPIKE_REACH, Cause, State

CLOSE = View(MIDDLE - 100, MIDDLE - 100, 200, 200, 0.25)


def body(sim, view=CLOSE):
    *_, parts = sim.call(look.agents, view)
    return parts


def names(parts):
    return {Part(int(image)).name.lower() for image in parts.image}


@pytest.mark.parametrize(
    ("genes", "shown"),
    [
        ({"plant_stomach": 1, "lungs": 0.1}, {"shell", "muzzle", "eye", "fin", "fluke"}),
        ({"fruit_stomach": 1, "lungs": 0.45}, {"plumage", "beak", "eye", "paddle", "newt_tail"}),
        ({"meat_stomach": 1, "lungs": 0.8}, {"armour", "fang", "slit_eye", "leg", "whip"}),
    ],
)
def test_diet_and_lungs_choose_the_same_parts_in_the_world_and_in_a_portrait(genes, shown):
    sim = stage()
    Puppet(sim, age=4000, **{"plant_stomach": 0, "fruit_stomach": 0, "meat_stomach": 0} | genes)
    *_, portrait = WORLD.creatures.portrait(WORLD.creatures.capture(sim, 0))
    assert names(body(sim)) == names(portrait) == {*shown, "feeler", "spots"}


def test_kin_share_their_markings_and_strangers_do_not():
    sim = stage()
    for x, tag in enumerate((2000, 2020, 3500)):
        Puppet(sim, 40 * x, species=tag)
    parts = body(sim)
    marked = parts.image >= Part.SPOTS
    (own, kin, stranger), colours = parts.image[marked], parts.colour[marked]
    assert own == kin != stranger
    assert abs(colours[1] - colours[0]).max() < 0.05 < 0.2 < abs(colours[2] - colours[0]).max()


def test_eyes_lie_where_they_look_and_a_spike_ends_where_it_wounds():
    sim = stage()
    agent = Puppet(sim, radius=12, age=5000)
    agent["heading"], agent["eyes"][:, 0], agent["body"][State.SPIKE] = 1, np.arange(6) / 3, 0.9
    parts = body(sim, CLOSE._replace(pixel=0.02))
    places = (parts.position - MIDDLE) @ [1, 1j]
    assert np.angle(places[parts.image == Part.EYE]) == pytest.approx(1 + np.arange(6) / 3, 1e-4)
    horn = parts.image == Part.HORN
    assert abs(places[horn]) + parts.radius[horn] == pytest.approx([0.9 * SPIKE_REACH], abs=0.05)


def test_age_and_wounds_show():
    sim = stage()
    agent = Puppet(sim, age=0)
    young = body(sim)
    agent["age"], agent["harm"][Cause.BITE] = 3 * sim.params["day_length"], 0.5
    old = body(sim)
    assert names(old) - names(young) == {"hoar", "gash"}
    assert old.radius[old.image == Part.SHELL] > 1.2 * young.radius[young.image == Part.SHELL]


@pytest.mark.parametrize(("count", "most"), [(0, 50), (40, 50), (40, 30)])
def test_from_afar_every_agent_keeps_its_body_and_a_throng_nothing_else(count, most, monkeypatch):
    monkeypatch.setattr(look, "_MOST_BODIES", most)
    sim = stage(agents=count)
    parts = body(sim, View(0, 0, sim.space.width, sim.space.height, 30))
    assert (parts.image <= Part.ARMOUR).sum() == count
    assert (len(parts.image) > count) == (0 < count < most)


def test_food_lies_in_its_own_cell_with_an_area_that_shows_the_amount():
    sim = stage()
    sim.field("meat")[3, [5, 9]], sim.field("fruit")[7, 2] = (1, 0.25), 1
    sim.field("meat")[20, 20] = 1
    _, food, _ = sim.call(map_view.terrain, View(-100, -100, 600, 600, 1))
    assert food.image.tolist() == [Part.FRUIT, Part.MEAT, Part.MEAT]
    assert (food.position // 50).tolist() == [[2, 7], [5, 3], [9, 3]]
    assert food.radius[1] == pytest.approx(2 * food.radius[2])


def test_the_ring_of_a_selection_clears_the_body():
    sim = stage()
    sim.apply("select", entity=Puppet(sim, radius=30).id)
    ring = compose(sim, Camera(), (64, 64)).items[-1]
    assert ring.vertices.view(VERTEX)["place"][0, 0, 2] > 45
