"""A torus is drawn wrapped, and a moment between ticks is drawn between them."""

import itertools

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import animalcule as ac
from animalcule.draw import in_view
from animalcule.engine.film.offscreen import render_frame
from animalcule.engine.render.camera import Camera
from animalcule.engine.render.canvas import Canvas
from animalcule.engine.render.context import offscreen_window
from animalcule.engine.render.culling import copies_in_view
from animalcule.engine.render.frame import compose
from animalcule.engine.render.motion import Motion

FETCHED = "texelFetch(pixels, ivec2(0), 0)"
SHAPES = {
    "discs": lambda at: ac.Discs(at, 1, "#ffffff"),
    "dots": lambda at: ac.Dots(at, 1, "#ffffff"),
    "lines": lambda at: ac.Lines(at - (1, 0), at + (1, 0), "#ffffff", 1),  # noqa: RUF005
    "picture": lambda at: ac.Picture(np.full((1, 1, 3), 255, np.uint8), rect=(*at[0] - 1, 2, 2)),
}


def world_of(shape, x, boundary=ac.Boundary.TORUS):
    def place(sim: ac.Simulation):
        sim["things"].spawn(1, position=[(x, 5)])

    @ac.system(ac.Phase.MOVE, python=True)
    def drift(at: ac.Write[ac.Position]):
        at[:, 0] = (at[:, 0] + 1) % 10

    @ac.layer
    def things(at: ac.Read[ac.Position], view: ac.View):
        if len(rows := in_view(at, view, 2)):
            return SHAPES[shape](at[rows])

    return ac.World(
        name="seam",
        space=ac.Space(10, 10, boundary),
        tables={"things": ac.Population([ac.Position])},
        setup=[place],
        systems=[drift],
        layers=[things],
        background="#000000",
    )


def drawn(sim, size=(80, 80), camera=None, motion=None):
    frame = compose(sim, camera or Camera(), size, motion=motion)
    return render_frame(frame, size)[..., 0].astype(int)


@pytest.mark.parametrize("shape", SHAPES)
def test_nothing_is_cut_at_a_seam_and_any_frame_is_filled(opengl, shape):
    at_seam, inside = (ac.load(world_of(shape, x)) for x in (0.125, 5.125))
    assert drawn(inside).sum() > 100 * 255
    assert abs(drawn(at_seam) - np.roll(drawn(inside), 40, axis=1)).max() <= 2
    assert abs(drawn(at_seam, (80, 240)) - np.tile(drawn(at_seam), (3, 1))).max() <= 2
    across, along = drawn(at_seam, camera=Camera(0.95, 0.5, 3)), Camera(0.45, 0.5, 3)
    assert abs(across - drawn(inside, camera=along)).max() <= 2


def test_a_walled_world_is_not_repeated(opengl):
    assert not drawn(ac.load(world_of("discs", 0.125, ac.Boundary.WALLS)))[:, 40:].any()


@given(st.integers(0, 99), st.floats(0.3, 5), st.floats(0, 8))
def test_the_copies_in_view_are_those_that_a_plain_search_finds(seed, zoom, margin):
    rng = np.random.default_rng(seed)
    view = Camera(*rng.random(2), zoom).view(ac.Space(10, 6), (90, 160))
    at = rng.random((5, 2)) * (10, 6)
    plain = {
        (row, 10 * i, 6 * j)
        for (row, (x, y)), i, j in itertools.product(enumerate(at), range(-4, 5), range(-8, 9))
        if view.left - margin < x + 10 * i < view.left + view.width + margin
        and view.top - margin < y + 6 * j < view.top + view.height + margin
    }
    rows, shifts = copies_in_view(at, at, view, margin)
    assert sorted(zip(rows, *shifts.T, strict=True)) == sorted(plain)
    assert set(in_view(at, view, margin)) == {row for row, *_ in plain}


def test_a_disc_glides_across_a_seam_and_the_state_is_untouched(opengl):
    sim, motion = ac.load(world_of("discs", 9.5)), Motion()
    motion.note(sim)
    sim.step()
    true = sim.hash()
    with motion.at(sim, 0.75):
        between = drawn(sim, motion=motion)
    assert abs(between - drawn(ac.load(world_of("discs", 0.25)))).max() <= 2
    assert sim.hash() == true


def pictured(layer, boundary=ac.Boundary.TORUS, background="#000000"):
    space, layers = ac.Space(10, 10, boundary), [ac.layer(layer)]
    return ac.load(
        ac.World(
            name="map", space=space, setup=[], systems=[], layers=layers, background=background
        )
    )


@pytest.mark.parametrize(
    ("shader", "is_software"),
    [(None, False), (None, True), ("texture(pixels, uv)", True), (FETCHED, False)],
)
def test_a_picture_of_a_field_dissolves(opengl, shader, is_software):
    def level(clock: ac.Clock):
        pixels = np.full((1, 1, 4), (200 * clock.tick, 0, 0, 128), np.uint8)
        return ac.Picture(pixels, shader=shader and f"vec4 shade(vec2 uv) {{ return {shader}; }}")

    sim, motion, levels = pictured(level, background="#640000"), Motion(), []
    canvas = Canvas(offscreen_window().ctx, (16, 16), is_software)
    for share in (1, 0.25, 0.5, 1):
        if share == 0.25:
            motion.note(sim)
            sim.step()
        with motion.at(sim, share):
            frame = compose(sim, Camera(), (16, 16), motion=motion)
        levels.append(canvas.pixels_of(frame, (16, 16))[..., 0].mean())
    assert levels == pytest.approx([50, 75, 100, 150], abs=1.5)


@pytest.mark.parametrize(("boundary", "x"), [(ac.Boundary.TORUS, 0.3), (ac.Boundary.WALLS, 5)])
def test_a_cubic_pictures_contour_is_round_even_across_a_seam(opengl, boundary, x):
    def bowl():
        across, down = (np.arange(10) + 5.5 - x) % 10 - 5, np.arange(10) - 4.5
        shader = "vec4 shade(vec2 uv) { return vec4(texture(pixels, uv).r < 2.0); }"
        return ac.Picture(across**2 + down[:, None] ** 2, shader=shader, cubic=True)

    inside = drawn(pictured(bowl, boundary), (200, 200), Camera(x / 10, 0.5, 2.5)) > 0
    reach = np.hypot(*np.indices((200, 200)) - 99.5) - 50 * 2**0.5
    assert abs(reach[inside != (reach < 0)]).max(initial=0) < 0.3  # linearly, it is 6 pixels out


@pytest.mark.parametrize("seed", range(6))
def test_skipping_the_clear_squares_changes_no_pixel(opengl, seed):
    rng = np.random.default_rng(seed)
    level = np.zeros((50, 50), np.float32)
    level[*rng.integers(50, size=(2, 8 * seed))] = 1
    shader = "vec4 shade(vec2 uv) { return vec4(texture(pixels, uv).r > 0.55); }"
    camera = Camera(*rng.random(2), 0.7 + seed / 2)

    def frame(where):
        sim = pictured(lambda: ac.Picture(level, shader=shader, cubic=True, where=where))
        return drawn(sim, (180, 130), camera)

    assert (frame(level > 0) != frame(None)).sum() <= 2  # on the threshold, by rounding
    assert frame(level > 0).any() == (seed > 0)
