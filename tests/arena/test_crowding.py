"""Cells take up room."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

SIDE, PITCH = 206, 208


def spots_of(dish):
    return dish.cells["position"] @ [1, 1j]


def fullest_bin(dish):
    return np.histogram2d(*dish.cells["position"].T, 200, [[-1, 1]] * 2)[0].max()


def around(grid):
    return sum(np.roll(grid, step, axis) for step in (1, -1) for axis in (0, 1))


@settings(max_examples=10)
@given(seed=st.integers(0, 1000), packing=st.floats(2, 30), stiffness=st.floats(0.01, 1))
def test_the_toppling_matches_a_plain_twin(still_dish, seed, packing, stiffness):
    dish = still_dish(seed=seed, packing=packing, stiffness=stiffness)
    dish.heap(1500, *dish.rng.uniform(-0.5, 0.5, 2), 0.03)
    dish.heap(1000, 0, 0.97, 0.029)
    before = dish.cells["position"].copy()
    dish.sim.step()
    centre = dish.sim.field("crowd_centre")
    counts = np.histogram2d(*(before * np.float32(100) + centre).T[::-1], np.arange(SIDE + 1))[0]
    x, y = np.arange(SIDE) + 0.5 - centre[:, None]
    room = ((np.hypot(x, y[:, None]) < 100) | (counts > 0)).astype(float)
    excess, sent = np.minimum(counts - packing, stiffness * (counts - packing)), 0 * counts
    for _ in range(3):
        sent = room * (excess + around(sent)).clip(0) / around(room).clip(1)
    expected = [counts]
    for axis in (1, 0):
        back, on = np.roll(room, 1, axis), np.roll(room, -1, axis)
        near, far = (np.roll(sent, 1, axis) - sent) * back, (sent - np.roll(sent, -1, axis)) * on
        near += far * (1 - back)
        expected += [near, far + near * (1 - on) - near]
    flows = dish.sim.field("crowd_flows")
    flows = flows[: flows[:, 0].argmin()]
    listed, stirring = np.divmod(flows[:, 0].astype(int), PITCH), sent + around(sent)
    np.testing.assert_allclose(flows[:, 1:], np.stack(expected, -1)[listed], atol=2e-3)
    assert len(np.unique(flows[:, 0])) == len(flows)
    stirring[listed] = 0
    assert stirring.max() < 1e-3


@pytest.mark.parametrize("packing", [7, 14])
def test_a_crush_spreads_into_a_round_heap_that_shows_no_grid(dish, packing):
    dish = dish(packing=packing, maturing_time=600)
    dish.heap(3000, 0.2, 0.1, 0.005)
    dish.sim.step(150)
    z = spots_of(dish) - (0.2 + 0.1j)
    radius = np.sqrt(2 * np.mean(abs(z) ** 2))
    assert packing < 3000 / (np.pi * (100 * radius) ** 2) < 2 * packing
    assert fullest_bin(dish) < 3 * packing
    assert abs(z.mean()) < 0.02
    assert abs(np.mean(z**4)) < 0.1 * np.mean(abs(z) ** 4), "it is neither square nor diamond"
    assert abs(np.exp(200j * np.pi * z.real).mean()) < 0.1, "cells do not line up with squares"


def test_without_room_the_same_crush_stays_a_speck(dish):
    dish = dish(packing=1e6)
    dish.heap(3000, 0.2, 0.1, 0.005)
    dish.sim.step(30)
    assert fullest_bin(dish) > 64


def test_stickiness_holds_a_heap_together(dish):
    def strays(stickiness):
        scene = dish(stickiness=stickiness, maturing_time=600)
        scene.heap(600, 0, 0, 0.037)
        scene.sim.step(300)
        return np.mean(abs(spots_of(scene)) > 0.05)

    assert strays(0) > 0.2
    assert strays(1) < 0.02


def test_a_stiff_crush_overflows_a_mouth(dish):
    def load(stiffness):
        scene = dish(wander=0, stiffness=stiffness)
        scene.bot(-0.6, 0, degrees=60)
        scene.heap(1500, -0.56, 0, 0.01)
        scene.sim.step(90)
        return np.sum(abs(scene.seen_from(0)) < 0.06)

    assert load(1) < 750 < 1400 < load(0)


@pytest.mark.parametrize("threads", [2, 3, 7, 16])
def test_a_spill_crosses_from_one_threads_band_into_the_next(dish, threads):
    whole, banded = dishes = [dish(packing=2, stiffness=1) for _ in range(2)]
    banded.sim.threads = threads
    for each in dishes:
        for cut in (-0.51, 0.01, 0.53):
            each.bot(0.05, cut + 0.07)
            for lines in range(-6, 7):
                each.heap(350, lines / 10, cut + lines / 100, 0.004)
        each.sim.step(4)
    assert banded.sim.hash() == whole.sim.hash()
