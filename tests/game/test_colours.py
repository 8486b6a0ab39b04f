"""Legends can be read with protanopia, deuteranopia and tritanopia, as ColorAide simulates them."""

import functools
import itertools

import pytest
from coloraide import Color

import animalcule
from animalcule.engine.files.catalogue import Catalogue
from animalcule.engine.render.spotlight import legend_of
from animalcule.worlds.hive.culture_view import CULTURE_COLOURS, UNNAMED
from animalcule.worlds.physarum.look import RIVALS

LEAST_DIFFERENCE = 10
"""In CIEDE2000, where about 2 is just noticeable side by side."""


@functools.cache
def seen(code, sight):
    colour = Color(code[:7])
    return (colour if sight == "usual" else colour.filter(sight).convert("srgb").clip()).convert(
        "lab-d65"
    )


def confused(legend):
    return [
        (first, second, sight, round(difference, 1))
        for first, second in itertools.combinations(legend, 2)
        for sight in ("usual", "protan", "deutan", "tritan")
        for difference in [
            seen(legend[first], sight).delta_e(seen(legend[second], sight), method="2000")
        ]
        if difference < LEAST_DIFFERENCE
    ]


def test_the_measure_finds_a_red_and_a_green_that_are_confused():
    assert [row[2] for row in confused({"red": "#d04030", "green": "#609020"})] == ["deutan"]


@pytest.mark.parametrize("name", list(Catalogue()))
def test_every_overlays_classes_can_be_told_apart(name):
    """Species are left out: there is no end to them, and kin are meant to look alike."""
    sim, faults = animalcule.load(name, seed=1, threads=1), {}
    sim.step()
    species = {branch.name for branch in sim.record(animalcule.Chronicle).lineages.values()}
    for overlay in sim.world.overlays:
        legend = {
            text: code for text, code in legend_of(sim, overlay).items() if text not in species
        }
        faults |= {overlay.name: pairs} if (pairs := confused(legend)) else {}
    assert faults == {}


@pytest.mark.parametrize(
    "colours", [animalcule.PALETTE, animalcule.HEAT, (*CULTURE_COLOURS, UNNAMED), RIVALS]
)
def test_so_can_the_colours_that_legends_take_up_as_a_game_goes_on(colours):
    assert confused({code: code for code in colours}) == []
