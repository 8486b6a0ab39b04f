"""The canvas, on frames made by hand."""

import math

import numpy as np
import pytest

from animalcule import Discs, Picture, Space, View
from animalcule.engine.film.offscreen import one_ahead, render_frame
from animalcule.engine.render.canvas import Canvas
from animalcule.engine.render.context import offscreen_window
from animalcule.engine.render.frame import Frame
from animalcule.engine.render.packing import pack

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
    assert ages(55, VIEW._replace(left=1)) == {0}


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
