import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from animalcule import Boundary, Chronicle, Population, Position, Space, World, load
from animalcule.worlds.arena import Bot, LastToucher, Loose, hatch_piles, scan_piles

THREE_SECONDS = 91
"""The first scan is in the first tick."""


def plain_piles(position):
    counts = np.histogram2d(*position.T[::-1].astype(float), 128, [[-1, 1]] * 2)[0]
    padded, side = np.pad(counts, 1), 2 / 128
    smoothed = sum(padded[y : y + 128, x : x + 128] for y in range(3) for x in range(3)) / 9
    threshold = np.clip(1.8 * len(position) * side**2 / math.pi, 4, 8)
    dense, piles = set(map(tuple, np.argwhere(smoothed > threshold).tolist())), []
    while dense:
        patch = [dense.pop()]
        for y, x in patch:
            beside = dense & {(y - 1, x), (y + 1, x), (y, x - 1), (y, x + 1)}
            dense -= beside
            patch += beside
        weights, spots = counts[*np.array(patch).T], (np.array(patch)[:, ::-1] + 0.5) * side - 1
        if weights.sum():
            centre, area = np.average(spots, 0, weights), len(patch) * side**2
            variance = np.average(((spots - centre) ** 2).sum(1), 0, weights) + side**2 / 6
            radius, compactness = math.sqrt(area / math.pi), area / (math.tau * variance)
            piles.append((weights.sum(), *centre, radius, compactness))
    return piles


@given(seed=st.integers(0, 1000), heaps=st.integers(1, 12), background=st.integers(0, 12_000))
def test_the_scan_matches_a_plain_twin(still_dish, seed, heaps, background):
    dish = still_dish(seed=seed, cells=background)
    for _ in range(heaps):
        spots = dish.rng.normal(
            dish.rng.uniform(-0.4, 0.4, 2), dish.rng.uniform(0, 0.06, 2), (500, 2)
        )
        dish.cells.spawn(500, position=spots)
    # Away from the squares' edges, where float32 and float64 would disagree.
    dish.cells["position"][:] = (np.trunc(dish.cells["position"] * 500) + 0.37) / 512
    dish.sim.step()
    piles = dish.sim.field("piles")
    found = piles[piles["mass"] > 0][["mass", "x", "y", "radius", "compactness"]].tolist()
    found, expected = (
        sorted(rows, key=lambda row: (row[0], row[1] + math.e * row[2]))
        for rows in (found, plain_piles(dish.cells["position"]))
    )
    np.testing.assert_allclose(found, expected, rtol=1e-4, atol=1e-6)
    assert dish.sim.metrics()["largest_pile"] == expected[-1][0]


def test_an_even_disc_has_a_compactness_of_one(still_dish):
    dish = still_dish()
    dish.heap(12_000, 0.1, 0.2, 0.3)
    dish.sim.step()
    pile = dish.sim.field("piles")[0]
    assert pile["compactness"] == pytest.approx(1, abs=0.03)
    assert (pile["x"], pile["y"], pile["radius"]) == pytest.approx((0.1, 0.2, 0.3), abs=0.005)


def test_a_pile_hatches_after_three_seconds_and_uses_up_its_own_cells(still_dish):
    dish = still_dish()
    dish.heap(700, 0.3, 0.3)
    dish.heap(500, -0.3, 0.3)
    dish.sim.step(THREE_SECONDS - 1)
    assert len(dish.bots) == 0
    dish.sim.step()
    np.testing.assert_allclose(dish.bots["position"], [[0.3, 0.3]], atol=0.003)
    assert len(dish.cells) == 500
    assert (dish.cells["position"][:, 0] < 0).all()
    assert dish.bots["generation"][0] == 0
    assert 0.1 <= abs(dish.bots["arc"][0]) <= 0.4
    assert "no bot had touched" in dish.sim.record(Chronicle).entries[-1].text


def test_a_ridge_does_not_hatch(still_dish):
    dish = still_dish()
    dish.cells.spawn(2000, position=dish.rng.uniform((-0.3, 0), (0.3, 0.02), (2000, 2)))
    dish.sim.step(2 * THREE_SECONDS)
    assert dish.sim.metrics()["largest_pile"] > 1900
    assert dish.sim.metrics()["hatches"] == 0


@pytest.mark.parametrize(("upset", "hatches"), [("bot", 0), ("far move", 0), ("near move", 1)])
def test_a_disturbed_pile_starts_again(still_dish, upset, hatches):
    dish = still_dish()
    dish.heap(700, 0, 0)
    dish.sim.step(40)
    if upset == "bot":
        dish.bot(0.105, 0)
    else:
        dish.cells["position"][:, 0] += 0.05 if upset == "far move" else 0.03
    dish.sim.step(15)
    dish.bots.kill(slice(None))
    dish.sim.step(THREE_SECONDS - 55)
    assert dish.sim.metrics()["hatches"] == hatches
    dish.sim.step(60)
    assert dish.sim.metrics()["hatches"] == 1


@pytest.mark.parametrize(("spheres", "degrees"), [(True, 0), (False, 40)])
def test_the_bot_that_touched_most_is_the_parent(still_dish, spheres, degrees):
    dish = still_dish(offspring_are_spheres=spheres)
    rival, builder = dish.bot(-0.5, 0, degrees=60), dish.bot(0.5, 0, degrees=40, generation=2)
    dish.heap(800, 0, 0, last_toucher=np.repeat([rival, builder, -1], [150, 250, 400]))
    dish.heap(400, 0, 0.5, last_toucher=rival)
    dish.sim.step(THREE_SECONDS)
    assert dish.bots["generation"].tolist() == [0, 2, 3]
    assert math.degrees(dish.bots["mouth"][2]) == pytest.approx(degrees)
    metrics = dish.sim.metrics()
    assert (metrics["max_generation"], metrics["generations.3"], metrics["bots"]) == (3, 1, 3)

    chronicle, (_, parent, child) = dish.sim.record(Chronicle), dish.bots["id"].tolist()
    assert chronicle.lineages[child].parent == parent
    assert chronicle.entries[-1].text == (
        f"{chronicle.name_of(child)} hatches from 800 cells piled by "
        f"{chronicle.name_of(parent)}, the first of generation 3."
    )
    assert [kind.name for _, kind, _ in dish.sim.events.splashes] == ["hatched"]


def test_a_pile_waits_while_the_dish_is_full_of_bots(still_dish):
    dish = still_dish()
    dish.bots.head.limit = 1
    dish.bot(0.5, 0)
    dish.heap(700, 0, 0)
    dish.sim.step(THREE_SECONDS + 30)
    assert (len(dish.bots), len(dish.cells)) == (1, 700)
    dish.sim.apply("tool", name="bot", x=0.5, y=0, erase=True)
    dish.sim.step(15)
    assert (len(dish.bots), len(dish.cells)) == (1, 0)


def test_the_chronicle_notices_a_lull(still_dish):
    dish = still_dish(parents=1)
    dish.sim.step(60 * 30 + 16)
    assert [entry.kind for entry in dish.sim.record(Chronicle).entries] == ["genesis", "lull"]
    dish.heap(700, 0.8, 0, 0.045)
    dish.sim.step(60 * 30 + 300)
    ticks = {entry.kind: entry.tick for entry in dish.sim.record(Chronicle).entries}
    assert ticks["lull"] - ticks["hatch"] == 60 * 30


def test_a_load_spilt_at_the_rim_hatches(dish):
    """The whole cycle in small: scoop, rebound, spill, mature."""

    def hatched(degrees):
        scene = dish(wander=0, hatch_size=250)
        scene.bot(0.2, 0, 0, degrees)
        scene.cells.spawn(2500, position=scene.rng.uniform((0.3, -0.04), (0.9, 0.04), (2500, 2)))
        scene.sim.step(390)
        return scene.bots["generation"][1:].tolist()

    assert hatched(60) == [1]
    assert hatched(0) == []


def test_hatching_works_in_another_world_with_other_units():
    world = World(
        name="yard",
        space=Space(200, 200, Boundary.WALLS),
        tables={
            "sand": Population([Loose, Position, LastToucher]),
            "castles": Population([Bot, Position]),
        },
        setup=[],
        systems=[scan_piles, hatch_piles],
        defaults={"bot_radius": 4, "pile_drift": 4, "maturing_time": 30},
    )
    sim = load(world, seed=0)
    sim["sand"].spawn(1000, position=np.random.default_rng(0).normal((50, 120), 2, (1000, 2)))
    sim.step(31)
    np.testing.assert_allclose(sim["castles"][Position], [[50, 120]], atol=0.5)
    assert len(sim["sand"]) < 100
