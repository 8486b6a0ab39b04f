"""The canvas, on frames made by hand."""

import math
from types import SimpleNamespace

import numpy as np
import pytest

from animalcule import Discs, Labels, Picture, Space, Sprites, View
from animalcule.engine.film.offscreen import one_ahead, render_frame
from animalcule.engine.render.canvas import Canvas
from animalcule.engine.render.context import offscreen_window
from animalcule.engine.render.frame import Frame
from animalcule.engine.render.packing import pack
from animalcule.engine.render.portraits import portrait

SIZE, VIEW = (64, 60), View(0, 0, 64, 60, 1)


def frame(drawable, tick=0, view=VIEW):
    return Frame(tick, view, "#000000", [pack(drawable, Space(64, 60), view, 1)])


def grey(level, lag=0):
    return Picture(np.full((2, 2, 3), level, np.uint8), lag=lag)


def test_no_row_of_a_lagging_picture_is_older_than_its_lag(opengl):
    canvas = Canvas(offscreen_window().ctx, SIZE, is_software=True)

    def ages(tick, view=VIEW):
        drawn = canvas.pixels_of(frame(grey(tick, lag=24), tick, view), canvas.size)
        return set(tick - drawn[:, 32, 0].astype(int))

    seen = [ages(tick) for tick in range(0, 100, 5)]
    assert seen[-1] == set().union(*seen) == {0, 5, 10, 15, 20}
    assert ages(50) == {0}  # a rewind
    assert ages(55, VIEW._replace(pixel=0.5, width=32, height=30)) == {0}


def test_a_lagging_picture_slides_under_a_panning_camera_and_over_a_seam(opengl):
    canvas, rng = Canvas(offscreen_window().ctx, SIZE, is_software=True), np.random.default_rng(1)
    pixels, corner, ages = rng.integers(0, 256, (60, 64, 3), np.uint8), np.zeros(2), set()
    for tick in range(0, 200, 5):
        corner = (corner + rng.integers(-6, 7, 2)) % SIZE
        left, top = corner + rng.uniform(-0.4, 0.4, 2) * bool(tick)
        view, pixels[..., 2] = View(left, top, 64, 60, 1, SIZE), tick
        drawn = canvas.pixels_of(frame(Picture(pixels, smooth=False, lag=24), tick, view), SIZE)
        assert (drawn[..., :2] == np.roll(pixels, -corner.astype(int), (1, 0))[..., :2]).all()
        ages |= set(tick - np.unique(drawn[..., 2]).astype(int))
    assert ages == {0, 5, 10, 15, 20}


@pytest.mark.parametrize(("heading", "aspect"), [(0, 1), (math.pi / 2, 0.5), (0.7, -0.8)])
def test_a_sprite_is_turned_stretched_and_tinted_alike_on_screen_and_in_a_portrait(
    opengl, heading, aspect
):
    sheet = np.zeros((2, 64, 64, 4), np.uint8)
    sheet[1] = np.kron(
        [[[128, 128, 128, 255], [255] * 4], [[0, 0, 0, 255], [255, 0, 0, 0]]], np.ones((32, 32, 1))
    )
    ground = Picture(np.full((1, 1, 3), 50, np.uint8), rect=(0, -2, 64, 64))
    sprite = Sprites(sheet, (32, 30), 20, 1, "#2080c0", heading, aspect)
    items = [pack(one, Space(64, 60), VIEW, 1) for one in (ground, sprite)]
    drawn = render_frame(Frame(0, VIEW, "#000000", items), SIZE)
    creatures = SimpleNamespace(portrait=lambda *_: [ground, sprite])
    painted = np.asarray(portrait(SimpleNamespace(creatures=creatures), {}, 73))[6:, 4:]
    quarters = {-1 - 1j: (32, 128, 192), 1 - 1j: (255,) * 3, -1 + 1j: (0,) * 3, 1 + 1j: (50,) * 3}
    for quarter, colour in quarters.items():
        at = 32 + 30j + 10 * complex(quarter.real, aspect * quarter.imag) * np.exp(1j * heading)
        for image in drawn, painted:
            assert image[int(at.imag), int(at.real), :3].tolist() == pytest.approx(colour, abs=3)


@pytest.mark.parametrize(
    ("shape", "image", "complaint"),
    [
        ((8, 8, 4), 0, "of shape"),
        ((257, 1, 1, 4), 0, "at most 256"),
        ((2, 8, 8, 4), [0, 2], "0 to 1"),
    ],
)
def test_a_mistake_in_sprites_is_named(shape, image, complaint):
    with pytest.raises(ValueError, match=complaint):
        Sprites(np.zeros(shape, np.uint8), (0, 0), 1, image)


@pytest.mark.parametrize("hollow", [0, 0.7])
@pytest.mark.parametrize("opening", [0, 1.0, 1.6, 2.2, 2.9])
def test_a_wedge_covers_what_its_formula_says(opengl, opening, hollow):
    y, x = np.mgrid[:60, :64] + 0.5
    reach = np.hypot(x - 32, y - 30)
    for heading in (0.3, 2.0, -1.9):
        turn = abs(np.angle((x - 32 + 1j * (y - 30)) * np.exp(-1j * heading)))
        depth = np.minimum(25 - reach, reach - 25 * hollow if hollow else math.inf)
        if opening:
            depth = np.minimum(depth, reach * np.sin((turn - opening).clip(-1.5, 1.5)))
        drawn = render_frame(frame(Discs((32, 30), 25, "#ffffff", heading, opening, hollow)), SIZE)
        assert drawn[depth > 0.6, 0].min() == 255
        assert drawn[depth < -0.6, 0].max() == 0


def test_only_an_array_that_cannot_change_goes_uncopied():
    live, constant = np.zeros((2, 2, 3), np.uint8), np.zeros((2, 2, 3), np.uint8)
    window_on_live = live.view()
    constant.flags.writeable = window_on_live.flags.writeable = False
    assert frame(Picture(constant)).items[0].pixels is constant
    for pixels in (live, window_on_live):
        assert not np.shares_memory(frame(Picture(pixels)).items[0].pixels, live)


def test_a_film_keeps_its_order_and_reports_a_failed_step(opengl):
    def frames():
        yield from (frame(grey(level)) for level in range(5))
        raise KeyError("oops")

    film = (render_frame(one, SIZE) for one in one_ahead(frames()))
    assert [next(film)[0, 0, 0] for _ in range(5)] == [0, 1, 2, 3, 4]
    with pytest.raises(KeyError):
        next(film)


def test_labels_that_repeat_look_as_they_do_alone(opengl):
    places, texts = [(10.3, 10), (40, 29.6), (20, 50)], ["7", "120", "7"]
    together = render_frame(frame(Labels(places, texts, "#f0a050")), SIZE)
    alone = [
        render_frame(frame(Labels([place], [text], "#f0a050")), SIZE)
        for place, text in zip(places, texts, strict=True)
    ]
    assert together[..., 0].max() > 200
    np.testing.assert_allclose(together, np.max(alone, axis=0).astype(int), atol=3)
