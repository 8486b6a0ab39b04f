"""Legends against looks, the highlighting of a class, and what a fitted view shows."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import animalcule
import animalcule as ac
from animalcule.engine.film.offscreen import render_frame
from animalcule.engine.render.camera import Camera
from animalcule.engine.render.frame import compose, find_overlay
from animalcule.engine.render.spotlight import Spotlight, classes_of, legend_of

SIZE = (160, 90)
COLOURS = {"red": "#ff4040", "green": "#40ff40"}
PLACES = np.array([(4.0, 4.5), (12.0, 4.5)])
BOTH = ac.rgba(list(COLOURS.values()))
HALVES = "vec4 shade(vec2 uv) { return uv.x < 0.5 ? vec4(1, .25, .25, 1) : vec4(.25, 1, .25, 1); }"
OPAQUE = "vec4 shade(vec2 uv) { return vec4(texture(pixels, uv).rgb, 1.0); }"
DRAWINGS = {
    "discs": ac.Discs(PLACES, 2, BOTH),
    "one colour each": [ac.Discs(at, 2, c) for at, c in zip(PLACES, COLOURS.values(), strict=True)],
    "dots": ac.Dots(PLACES, 0.5, BOTH / 255),
    "lines": ac.Lines(PLACES - 1, PLACES + 1, BOTH, width=1),
    "picture": ac.Picture(BOTH[None], smooth=False),
    "shaded picture": ac.Picture(BOTH[None], smooth=False, shader=OPAQUE),
    "shader alone": ac.Picture(np.zeros((1, 1), np.float32), shader=HALVES),
}


def flat_world(overlay, *layers):
    empty = {"tables": {"dots": ac.Population([ac.Position])}, "setup": [], "systems": []}
    look = {"layers": layers, "overlays": [overlay]}
    return ac.load(ac.World(name="flat", space=ac.Space(16, 9), **empty, **look))


def seen(sim, overlay, meaning=None):
    spotlight = meaning and Spotlight(overlay, meaning)
    frame = compose(sim, Camera(), SIZE, [overlay], spotlight=spotlight)
    return render_frame(frame, SIZE)[..., :3].astype(int)


@pytest.mark.parametrize("drawing", DRAWINGS)
@pytest.mark.parametrize("ramp", [False, True])
def test_a_class_stays_bright_and_the_rest_is_dimmed(drawing, ramp, opengl):
    both = ac.overlay(name="both", legend=COLOURS, ramp=ramp)(lambda: DRAWINGS[drawing])
    sim = flat_world(both)
    for meaning, bright in (("red", [True, False]), ("green", [False, True]), ("gone", [True] * 2)):
        assert (seen(sim, "both", meaning)[45, [40, 120]].max(axis=1) > 200).tolist() == bright


def test_a_highlighted_ground_leaves_what_stands_on_it(opengl):
    floor = ac.layer(lambda: ()).using(name="floor")
    both = ac.overlay(name="both", replaces="floor", legend=COLOURS)(lambda: DRAWINGS["picture"])
    sim = flat_world(both, floor, ac.layer(lambda: ac.Discs(PLACES, 1, "#0000ff")))
    assert seen(sim, "both", "red")[45, [10, 40]].tolist() == [[255, 64, 64], [0, 0, 255]]


@given(st.floats(0, 1))
def test_a_value_on_a_ramp_belongs_to_the_nearest_stop(value):
    found = classes_of(ac.ramp(value), dict(zip("abcde", ac.HEAT, strict=True)), is_ramp=True)
    assert abs(found - 4 * value) < 0.55


@pytest.mark.parametrize("look", ["tubes", "network", "ink", "tips"])
@pytest.mark.parametrize("colonies", [1, 3])
def test_physarums_legend_has_the_colours_on_screen(look, colonies, opengl):
    sim = ac.load("physarum", 1, {"colonies": colonies, "agents": 900, "width": 96, "height": 54})
    sim.step(20)
    legend = legend_of(sim, find_overlay(sim.world, look))
    assert len(legend) == colonies
    swatches = ac.rgba(list(legend.values()))[:, :3].astype(float)
    swatches -= swatches.mean(axis=1, keepdims=True)
    for number, meaning in enumerate(legend):
        pixels = seen(sim, look, meaning).reshape(-1, 3)
        tints = pixels - pixels.mean(axis=1, keepdims=True)
        tint = tints[np.linalg.norm(tints, axis=1).argsort()[-100:]].mean(axis=0)
        likeness = swatches @ tint / np.linalg.norm(swatches, axis=1) / np.linalg.norm(tint)
        assert (likeness.argmax(), likeness.max() > 0.85) == (number, True)


def test_an_afterimage_does_not_outlast_its_look(opengl):
    sim = ac.load("physarum", 1, {"agents": 200, "width": 96, "height": 54, "afterimage": 0.95})
    assert seen(sim, "ink").mean() > 200
    assert seen(sim, "network").mean() < 50


@pytest.mark.parametrize("size", [(300, 200), (200, 300)])
def test_fit_shows_the_whole_rim_of_the_dish(size, opengl):
    picture = np.asarray(ac.load("arena", 1, {"cells": 0, "parents": 0}).image(size))
    edges = np.concatenate([picture[0], picture[-1], picture[:, 0], picture[:, -1]])
    assert (edges == edges[0]).all()
    assert (picture[size[1] // 2] != edges[0]).any(axis=1).sum() > 180


def test_a_ramp_takes_the_name_of_a_colour_map():
    ends = animalcule.ramp([-5, 10, 20], 10, 20, "viridis")[:, :3].tolist()
    assert ends == [[68, 1, 84], [68, 1, 84], [253, 231, 36]]
    with pytest.raises(animalcule.InputError, match="Did you mean 'viridis'"):
        animalcule.ramp([0], stops="virdis")
