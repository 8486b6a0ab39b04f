import numpy as np


def test_a_meteor_leaves_a_crater_and_loses_no_cell(dish):
    dish = dish(cells=3000)
    dish.bot(0.8, 0), dish.bot(-0.5, 0)
    dish.sim.apply("tool", name="meteor", x=0.7, y=0)
    spots = dish.cells["position"] @ [1, 1j]
    assert (len(dish.bots), len(spots)) == (1, 3000)
    assert abs(spots - 0.7).min() > 0.249
    assert abs(spots).max() < 1.0001


def test_a_quake_shakes_a_ripening_pile_apart_and_ends(dish):
    dish = dish()
    dish.heap(700, 0, 0)
    dish.sim.apply("quake")
    dish.sim.step(170)
    assert (dish.sim.metrics()["hatches"], dish.sim.params["jiggle"]) == (0, 0.002)
    assert np.hypot(*dish.cells["position"].T).mean() > 0.1


def test_a_downpour_stops_when_the_dish_is_full(dish):
    dish = dish()
    dish.cells.head.limit = 2000
    dish.sim.apply("downpour")
    assert 800 < len(dish.cells) <= 900
    dish.sim.step(40)
    assert len(dish.cells) == 2000


def test_a_plague_turns_half_of_the_bots_into_cells(dish):
    dish = dish(parents=5)
    dish.sim.apply("plague")
    assert (len(dish.bots), len(dish.cells)) == (2, 1200)
