"""Close up, the trail has sharp edges and the agents are seen."""

import numpy as np
import pytest

import animalcule
from animalcule.draw import in_view
from animalcule.engine.film.offscreen import render_frame
from animalcule.engine.render.camera import Camera
from animalcule.engine.render.frame import compose
from animalcule.worlds.physarum.look import _rows_in_view


@pytest.mark.parametrize("zoom", [4, 64])
def test_a_veins_edge_is_a_few_pixels_wide_at_any_zoom(opengl, zoom):
    sim = animalcule.load("physarum/foraging-network", seed=1, threads=1, set={"agents": 0})
    sim.field("trail")[:] = 10 * np.exp(-(((np.arange(sim.space.width) - 0.5) / 3) ** 2))
    across = 0.5 + 4 * (zoom > 4)  # at the seam, and then on the vein's flank
    frame = compose(sim, Camera(across / sim.space.width, 0.5, zoom), (640, 40))
    red = render_frame(frame, (640, 40))[20, :, 0].astype(int)
    assert abs(red[2:] - red[:-2]).max() > 100


@pytest.mark.parametrize("seed", range(3))
def test_the_agents_that_are_drawn_are_those_in_view(seed):
    rng, space = np.random.default_rng(seed), animalcule.Space(np.float32(90), np.float32(50))
    at = (rng.random((300, 2)) * (90, 50)).astype(np.float32)
    view = Camera(*rng.random(2), 2).view(space, (160, 90))
    box = view.left + view.width / 2, view.top + view.height / 2, view.width / 2, view.height / 2
    assert _rows_in_view(at, space, box).tolist() == in_view(at, view).tolist()
