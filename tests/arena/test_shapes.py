"""Bots as creatures: outlines, their files, and what is said of them."""

import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import animalcule
from animalcule import InputError
from animalcule.species import capture
from animalcule.worlds.arena.creatures import Bots, shape_in
from animalcule.worlds.arena.shapes import SPOKES, simplified

BOTS = Bots()
SPHERE, PAC_MAN = {"mouth": 0.0}, {"mouth": 60.0}
CUP = {
    "outline": [
        [0.7, 0.7],
        [-0.7, 0.7],
        [-0.7, -0.7],
        [0.7, -0.7],
        [0.7, -0.4],
        [-0.2, -0.4],
        [-0.2, 0.4],
        [0.7, 0.4],
    ]
}


def test_a_cup_is_measured_as_a_ruler_would():
    traits = shape_in(CUP).traits
    expected = [(1.4**2 - 0.9 * 0.8) / math.pi, 1.4, 1.4, 0.8, 0.9, 0]
    assert list(traits.values()) == pytest.approx(expected, abs=0.03)
    assert "scoop 40% as wide as a sphere and 45% as deep" in BOTS.describe(CUP)
    assert BOTS.changes(SPHERE, CUP)[:2] == ["has a deeper scoop", "has a wider scoop"]
    assert BOTS.changes(PAC_MAN, SPHERE) == ["rounded up into a sphere"]


@pytest.mark.parametrize("genome", [SPHERE, PAC_MAN, CUP])
def test_a_tried_shape_is_every_parent_and_survives_a_save(genome, tmp_path):
    sim = animalcule.load("arena", seed=1, set={"cells": 200, "parents": 3})
    sim.apply("try_bot", genome=genome, label={"name": "Mine"})
    sim.step(2)
    sim.save(tmp_path / "tried.world")
    loaded = animalcule.load(tmp_path / "tried.world")
    bots = [capture(loaded, row) for row in range(len(loaded["bots"]))]
    assert [(bot.name, bot.genome) for bot in bots] == [("Mine", genome)] * 3


@pytest.mark.parametrize(("spheres", "expected"), [(True, SPHERE), (False, CUP)])
def test_an_outline_is_inherited_unless_offspring_are_spheres(still_dish, spheres, expected):
    dish = still_dish(offspring_are_spheres=spheres, maturing_time=0)
    dish.sim.apply("take_up", genome=CUP)
    dish.sim.apply("tool", name="place", x=0.5, y=0)
    dish.heap(700, 0, 0, last_toucher=0)
    dish.sim.step()
    assert capture(dish.sim, 1).genome == expected


def test_a_bot_is_described_as_a_whole(still_dish):
    dish = still_dish()
    dish.bot(0, 0, degrees=60, generation=2)
    dish.heap(300, 0.035, 0, 0.005)
    dish.heap(300, 0.5, 0)
    assert BOTS.condition(dish.sim, 0) == {"Generation": "2", "Pushing": "300 cells"}


@pytest.mark.parametrize(
    ("genome", "cause"),
    [
        ({}, "either an outline or a mouth"),
        (CUP | PAC_MAN, "either an outline or a mouth"),
        ({"mouth": 120}, "mouth"),
        ({"outline": [[1, 0], [0, 1]]}, "3 to 48 corners"),
        ({"outline": [[1, 0], [0, 1], [0, "1"]]}, "two numbers"),
        ({"outline": [[1, 0], [0, 1], [math.nan, 0]]}, "further than 1"),
        ({"outline": [[1, 0], [0, 1], [-0.9, -0.9]]}, "further than 1"),
        ({"outline": [[1, 0], [0, 0], [-1, 0]]}, "next to nothing"),
    ],
)
def test_a_bad_genome_is_refused_with_its_cause(genome, cause):
    with pytest.raises(InputError, match=cause):
        BOTS.check(genome)


@given(st.lists(st.floats(0.05, 1), min_size=SPOKES, max_size=SPOKES))
def test_every_form_is_a_sound_mirrored_bot(numbers):
    assert shape_in(BOTS.check(BOTS.from_form(numbers))).traits["lopsidedness"] < 0.02


def test_a_search_starts_from_a_disc():
    assert shape_in(BOTS.from_form(BOTS.form)).traits == shape_in(SPHERE).traits


def test_a_long_stroke_keeps_its_corners():
    corners = np.array(CUP["outline"]) @ [1, 1j]
    stroke = np.linspace(corners, np.roll(corners, -1), 30, endpoint=False).T.ravel()
    np.testing.assert_allclose(simplified(stroke), corners)
