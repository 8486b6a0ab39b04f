import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

BOT, CELL, THROAT = 0.045, 0.005, 0.3
HOOK = [[0.9, 0.4], [0, 1], [-0.9, 0], [0, -1], [0.9, -0.4], [0.1, -0.5], [-0.3, 0], [0.1, 0.5]]


def plain_outline(z, corners):
    """The signed distance from a polygon, negative inside it, and the nearest point on it."""
    a = BOT * (np.array(corners) @ [1, 1j])[:, None]
    b = np.roll(a, -1, axis=0)
    feet = a + ((z - a) / (b - a)).real.clip(0, 1) * (b - a)
    foot = feet[np.abs(z - feet).argmin(axis=0), np.arange(len(z))]
    inside = np.abs(np.angle((b - z) / (a - z)).sum(axis=0)) > math.pi
    return np.where(inside, -1, 1) * np.abs(z - foot), foot


def is_in_pac_man(z, degrees, margin):
    in_wedge = np.abs(np.angle(z - (THROAT * BOT - margin))) < math.radians(degrees)
    return (np.abs(z) < BOT - margin) & ~in_wedge


@given(
    spokes=st.lists(st.floats(0.2, 1), min_size=3, max_size=48),
    heading=st.floats(-3, 3),
    clockwise=st.booleans(),
)
def test_any_outline_pushes_cells_as_a_plain_twin_does(still_dish, spokes, heading, clockwise):
    turns = np.arange(len(spokes)) / len(spokes) * (-1 if clockwise else 1)
    corners = (spokes * np.exp(math.tau * 1j * turns)).view(float).reshape(-1, 2)
    dish = still_dish()
    dish.bot(0.3, -0.2, heading, outline=[corners.take(range(48), 0, mode="clip")])
    dish.heap(400, 0.3, -0.2, 0.06)
    before = dish.seen_from(0)
    dish.sim.step()
    distance, foot = plain_outline(before, corners)
    touching, free = distance < CELL - 1e-6, distance > CELL + 1e-6
    expected = np.where(free, before, foot + CELL * (before - foot) / distance)
    one_push_is_enough = (distance > 0) | (plain_outline(expected, corners)[0] > CELL - 1e-6)
    # A cell midway between two edges may go to either.
    assert np.mean(np.abs(dish.seen_from(0) - expected)[one_push_is_enough] < 1e-4) > 0.98
    assert (dish.cells["last_toucher"][touching] == 0).all()
    assert dish.cells["touched_at"][touching] == pytest.approx(1 / 30)
    assert (dish.cells["last_toucher"][free] == -1).all()


@pytest.mark.parametrize("degrees", [0, 30, 60, 70])
def test_a_mouth_is_a_wedge_that_ends_ahead_of_the_centre(still_dish, degrees):
    dish = still_dish()
    dish.bot(0, 0, 1.0, degrees)
    dish.heap(2000, 0, 0, 0.06)
    before = dish.seen_from(0)
    dish.sim.step()
    touched = dish.cells["last_toucher"] == 0
    assert touched[is_in_pac_man(before, degrees, 0)].all()
    assert not is_in_pac_man(dish.seen_from(0), degrees, CELL).any()
    assert not touched[np.abs(before) > BOT + CELL].any()
    assert touched[np.abs(before - 0.8 * BOT) < CELL].all() == (degrees == 0)


@given(degrees=st.sampled_from([0, 20, 45, 60, 70]), leap=st.floats(0.1, 0.6))
def test_no_burst_throws_a_cell_through_a_bot(still_dish, degrees, leap):
    dish = still_dish()
    dish.bot(0, 0, 0, degrees)
    spots = np.stack([np.full(21, 0.06), np.linspace(-1, 1, 21) * (0.008 if degrees else 0)], 1)
    dish.cells.spawn(21, position=spots, force=(-30 * leap, 0))
    dish.sim.step()
    assert (dish.seen_from(0).real > -CELL).all()
    assert (dish.cells["last_toucher"] == 0).all()


@pytest.mark.parametrize("shape", [{"degrees": 20}, {"degrees": 60}, {"outline": HOOK}])
def test_a_crush_in_the_mouth_never_leaks_out_of_the_back(dish, shape):
    dish = dish(wander=0)
    if "outline" in shape:
        shape = {"outline": [np.take(HOOK, range(48), 0, mode="clip")]}
    dish.bot(-0.5, 0, 0, **shape)
    dish.heap(1500, -0.465, 0, 0.005)
    for _ in range(60):
        in_mouth = np.abs(dish.seen_from(0)) < 0.7 * BOT
        dish.sim.step()
        assert (dish.seen_from(0)[in_mouth].real > -BOT / 2).all()
    assert in_mouth.sum() > 20


def test_a_thin_scoop_with_a_narrow_notch_holds_its_load(dish):
    half = [(0.3, 0), (0.5, 0.1), (0.5, 0.5), (0.7, 0.7), (0.4, 0.7), (0.2, 0.5), (0, 0.1)]
    corners = [*half, *((x, -y) for x, y in half[:0:-1])]
    dish = dish(wander=0)
    dish.bot(-0.5, 0, outline=[np.take(corners, range(48), 0, mode="clip")])
    dish.heap(400, -0.44, 0, 0.015)
    dish.sim.step(120)
    assert np.sum(np.abs(dish.seen_from(0)) < BOT + CELL) > 350


def test_a_mouth_carries_cells_and_a_sphere_parts_them(dish):
    def carried(degrees):
        scene = dish(wander=0)
        scene.bot(-0.5, 0, 0, degrees)
        scene.heap(400, -0.35, 0, 0.03)
        scene.sim.step(150)
        return (np.abs(scene.seen_from(0)) < BOT + 3 * CELL).mean()

    assert carried(60) > 0.8
    assert carried(0) < 0.1


def test_a_bot_swims_an_arc_at_its_speed(dish):
    dish = dish(wander=0)
    dish.bot(0, 0, arc=0.4)
    dish.sim.step(90)
    radius = 0.12 / 0.4
    assert dish.bots["heading"][0] == pytest.approx(1.2, abs=1e-4)
    expected = radius * math.sin(1.2), radius * (1 - math.cos(1.2))
    assert dish.bots["position"][0] == pytest.approx(expected, abs=0.003)


def test_headings_diffuse_at_the_stated_rate(dish):
    dish = dish(swim_speed=0)
    dish.bots.spawn(169, position=np.mgrid[-6:7, -6:7].reshape(2, -1).T / 10)
    turns = []
    for _ in range(10):
        dish.bots["heading"][:] = 0
        dish.sim.step(15)
        turns.append(dish.bots["heading"].copy())
    assert np.var(turns) == pytest.approx(2 * 0.4 * 0.5, rel=0.1)


@pytest.mark.parametrize(("params", "ticks"), [({}, 1), ({"rim_turn": 2}, 33)])
def test_the_rim_reflects_a_heading(dish, params, ticks):
    dish = dish(wander=0, **params)
    dish.bot(1 - BOT, 0, 0.5)
    dish.sim.step(ticks - 1)
    assert dish.bots["heading"][0] < math.pi - 0.505
    dish.sim.step()
    assert dish.bots["heading"][0] == pytest.approx(math.pi - 0.5, abs=0.01)
    assert math.hypot(*dish.bots["position"][0]) <= 1 - BOT + 1e-6


def test_bots_on_one_spot_are_pushed_apart(still_dish):
    dish = still_dish()
    dish.bots.spawn(2, position=(0.1, 0.1))
    dish.sim.step()
    assert math.dist(*dish.bots["position"]) == pytest.approx(2 * BOT)
