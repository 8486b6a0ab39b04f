import math

import numpy as np
import pytest

import animalcule
from animalcule import InputError


def busy_dish(threads):
    """It fills two blocks of rows, and has heaps for its bots to scatter or to leave to hatch."""
    params = {"cells": 8000, "parents": 12, "handful": 800, "maturing_time": 2}
    sim = animalcule.load("arena", seed=4, set=params, threads=threads)
    for angle in range(6):
        sim.apply("tool", name="cells", x=0.8 * math.cos(angle), y=0.8 * math.sin(angle))
    return sim


def test_cells_are_conserved_apart_from_hatching_and_stay_in_the_dish():
    sim = busy_dish(threads=1)
    for _ in range(300):
        sim.step()
        used = sum(events["value"].sum() for _, _, events in sim.events.splashes)
        assert len(sim["cells"]) + used == 8000 + 6 * 800
        assert np.hypot(*sim["cells"]["position"].T).max() <= 1 + 1e-6
    assert len(sim["bots"]) - 12 == sim.metrics()["hatches"] > 0


def test_hashes_agree_across_threads_and_a_save_made_while_piles_ripen(tmp_path):
    one, three = busy_dish(threads=1), busy_dish(threads=3)
    one.step(37)
    one.save(tmp_path / "ripening.world")
    loaded = animalcule.load(tmp_path / "ripening.world")
    assert loaded.metrics()["hatches"] == 0
    for sim in (one, three, loaded):
        sim.step(100 - sim.tick)
    assert loaded.metrics()["hatches"] > 0
    assert one.hash() == three.hash() == loaded.hash()


def test_every_parameter_is_safe_at_both_ends():
    parameters = animalcule.load("arena", set={"cells": 0}).world.parameters.values()
    for parameter in (p for p in parameters if p.kind in (int, float) and p.name != "cells"):
        for end in (parameter.spec.low, parameter.spec.high):
            sim = animalcule.load("arena", seed=1, set={"cells": 600, parameter.name: end})
            sim.apply("tool", name="cells", x=0.9, y=0.3)
            sim.step(16)
            for table in sim.tables.values():
                assert (np.hypot(*table["position"].T) <= 1 + 1e-6).all(), parameter.name


def test_a_click_drops_a_handful_inside_the_dish_and_a_right_click_takes_it(dish):
    dish = dish(handful=100)
    dish.sim.apply("tool", name="cells", x=0.2, y=0.3)
    assert len(dish.cells) == 100
    assert np.hypot(*(dish.cells["position"] - (0.2, 0.3)).T).max() <= 0.05
    dish.sim.apply("tool", name="cells", x=1.0, y=0.0)
    dish.sim.apply("tool", name="cells", x=1.0, y=1.0)
    dish.sim.apply("tool", name="cells", x=0.2, y=0.3, erase=True)
    assert 30 < len(dish.cells) < 70
    assert np.hypot(*dish.cells["position"].T).max() < 1


def test_clicking_one_spot_a_thousand_times_fills_the_dish_and_says_so(dish):
    dish = dish(parents=6, handful=200)
    for _ in range(1000):
        dish.sim.apply("tool", name="cells", x=0, y=0, radius=0)
    with pytest.raises(InputError, match="full at 200,000 cells"):
        dish.sim.apply("tool", name="cells", x=0, y=0)
    dish.sim.step(2)
    assert dish.sim.metrics()["largest_pile"] > 190_000


def test_a_dropped_bot_lands_inside_and_a_removed_one_loses_its_stamps(still_dish):
    dish = still_dish(dropped_mouth=30)
    dish.heap(100, 0.95, 0)
    dish.sim.apply("tool", name="bot", x=3, y=0)
    dish.sim.step()
    assert dish.bots["position"][0] == pytest.approx((0.955, 0))
    assert math.degrees(dish.bots["mouth"][0]) == pytest.approx(30)
    assert (dish.cells["last_toucher"] == 0).any()
    dish.sim.apply("tool", name="bot", x=0.95, y=0, erase=True)
    assert len(dish.bots) == 0
    assert (dish.cells["last_toucher"] == -1).all()


def test_a_steered_bot_goes_to_the_pointer_and_then_swims_free(dish):
    dish = dish()
    dish.sim.apply("tool", name="steer", x=0, y=0)
    dish.bot(-0.6, -0.6)
    led = dish.bot(0, 0, heading=math.pi)
    dish.sim.apply("tool", name="steer", x=0.01, y=0)
    dish.sim.apply("tool", name="steer", x=0.4, y=0.2, last=(0.01, 0))
    assert dish.sim.selected == dish.bots["id"][led]
    while dish.bots["steered"][led]:
        dish.sim.step()
        assert dish.sim.tick < 150
    assert math.dist(dish.bots["position"][led], (0.4, 0.2)) < 0.08


def test_backing_away_by_hand_leaves_a_load_to_hatch(dish):
    dish = dish(wander=0)
    dish.bot(-0.3, 0, degrees=60)
    dish.heap(900, -0.15, 0, 0.03)
    dish.sim.apply("select", entity=dish.bots["id"][0])
    dish.sim.step(60)
    dish.sim.apply("hold", forward=-1)
    dish.sim.step(165)
    assert dish.bots["generation"].tolist() == [0, 1]


def test_the_mouth_slider_reshapes_the_parents_alone(dish):
    dish = dish(parents=2)
    dish.bot(0, 0, degrees=0)
    dish.sim.apply("edit", entity=dish.bots["id"][0], component="mouth", value=math.radians(10))
    dish.sim.step()
    assert np.degrees(dish.bots["mouth"]) == pytest.approx([10, 60, 0])
    dish.sim.set(mouth=25)
    dish.sim.step()
    assert np.degrees(dish.bots["mouth"]) == pytest.approx([25, 25, 0])


def test_a_mod_steers_bots_by_the_shared_components(tmp_path):
    mod = tmp_path / "north.py"
    mod.write_text(
        "from animalcule import Heading, Phase, Position, Read, Write, system\n"
        "@system(Phase.STEER, python=True)\n"
        "def north(position: Read[Position], heading: Write[Heading]):\n"
        "    heading[:] = -1.5708\n"
    )
    sim = animalcule.load("arena", seed=1, set={"cells": 0, "parents": 1}, mods=[mod])
    start = sim["bots"]["position"][0].copy()
    sim.step(30)
    assert sim["bots"]["position"][0] - start == pytest.approx((0, -0.12), abs=1e-3)


def test_the_status_line(still_dish):
    dish = still_dish()
    dish.bot(0.5, 0)
    dish.heap(1200, 0, 0)
    dish.sim.step(dish.sim.world.step_ticks)
    assert dish.sim.call(dish.sim.world.status) == (
        "0.5 s · 1,200 loose cells · 1 bot · generation 0 · largest pile 1,200 / 600"
    )
