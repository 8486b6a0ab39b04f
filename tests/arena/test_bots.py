import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

BOT, CELL = 0.045, 0.005


def outline_distance(z, degrees):
    """max(disc, -wedge): negative inside the body."""
    disc, angle = np.abs(z) - BOT, math.radians(degrees)
    wedge = np.abs(z.imag) * math.cos(angle) - z.real * math.sin(angle)
    return np.maximum(disc, -wedge) if degrees else disc


@given(degrees=st.sampled_from([0, 3, 10, 30, 45, 50, 60, 70]), heading=st.floats(-3, 3))
def test_exactly_the_cells_that_touch_a_bot_are_pushed_clear_and_stamped(
    still_dish, degrees, heading
):
    dish = still_dish()
    dish.bot(0.3, -0.2, heading, degrees)
    dish.heap(800, 0.3, -0.2, 0.08)
    before = dish.seen_from(0)
    dish.sim.step()
    after, depth = dish.seen_from(0), CELL - outline_distance(before, degrees)
    touching, free = depth > 1e-6, depth < -1e-6
    assert outline_distance(after, degrees).min() > CELL - 1e-6
    assert (dish.cells["last_toucher"][touching] == 0).all()
    assert dish.cells["touched_at"][touching] == pytest.approx(1 / 30)
    assert (dish.cells["last_toucher"][free] == -1).all()
    np.testing.assert_allclose(after[free], before[free], atol=1e-6)


@pytest.mark.parametrize("degrees", [0, 30, 60])
def test_a_push_follows_the_gradient_of_a_plain_distance_function(still_dish, degrees):
    dish = still_dish()
    dish.bot(0, 0, 1.0, degrees)
    dish.heap(2000, 0, 0, 0.05)
    z, h = dish.seen_from(0), 1e-8
    here = outline_distance(z, degrees)
    slope = sum(d * (outline_distance(z + d * h, degrees) - here) / h for d in (1, 1j))
    expected = z + (CELL - here).clip(0) * slope
    one_push_is_enough = outline_distance(expected, degrees) > CELL - 1e-7
    dish.sim.step()
    assert one_push_is_enough.mean() > 0.7
    assert np.abs(dish.seen_from(0) - expected)[one_push_is_enough].max() < 1e-5


@given(degrees=st.sampled_from([0, 20, 45, 60, 70]), leap=st.floats(0.1, 0.6))
def test_no_burst_throws_a_cell_through_a_bot(still_dish, degrees, leap):
    dish = still_dish()
    dish.bot(0, 0, 0, degrees)
    spots = np.stack([np.full(21, 0.06), np.linspace(-1, 1, 21) * (0.012 if degrees else 0)], 1)
    dish.cells.spawn(21, position=spots, force=(-30 * leap, 0))
    dish.sim.step()
    assert (dish.seen_from(0).real > -CELL).all()
    assert (dish.cells["last_toucher"] == 0).all()


@pytest.mark.parametrize(("degrees", "limit"), [(20, 16), (60, 16), (60, 64)])
def test_a_crush_in_the_mouth_never_leaks_out_of_the_back(dish, degrees, limit):
    dish = dish(neighbour_limit=limit)
    dish.bot(-0.5, 0, 0, degrees)
    dish.heap(1500, -0.465, 0, 0.005)
    dish.sim.set(wander=0)
    for _ in range(60):
        before = dish.seen_from(0)
        dish.sim.step()
        after = dish.seen_from(0)
        in_mouth = np.abs(before) < BOT / 2
        assert (after[in_mouth].real > -BOT / 2).all()
        assert outline_distance(after, degrees).min() > 0
    assert in_mouth.sum() > 100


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


@pytest.mark.parametrize(("rim_turn", "ticks"), [(100, 1), (2, 33)])
def test_the_rim_reflects_a_heading(dish, rim_turn, ticks):
    dish = dish(wander=0, rim_turn=rim_turn)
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
