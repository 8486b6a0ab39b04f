import numpy as np
import pytest
from terrarium import always, creature, empty, put, value

from animalcule.worlds.hive.rules.grid import Square
from animalcule.worlds.hive.rules.recurrent_brain import Move


def test_a_mouth_eats_its_four_sides_and_not_its_corners():
    sim = empty()
    grazer = put(sim, "M AAAAAAAAAA", 5, 5)
    squares = sim.field("squares")
    squares[4:7, 4:7][squares[4:7, 4:7] == Square.EMPTY] = Square.FOOD
    sim.step()
    assert value(sim, grazer, "stored") == sim.metrics()["food"] == 4
    sim.set(mouth_reach="around")
    sim.step()
    assert value(sim, grazer, "eaten") == 8


def test_a_mouth_in_the_corner_does_not_eat_across_the_edge():
    sim = empty()
    grazer = put(sim, "M AA", 0, 0)
    sim.field("squares")[[0, -1, 1], [-1, 0, 0]] = Square.FOOD
    sim.step()
    assert value(sim, grazer, "eaten") == 1


def test_it_lives_for_its_cells_times_the_lifespan_and_becomes_food():
    sim = empty(lifespan_per_cell=2.5)
    put(sim, "AAAA", 5, 5)
    sim.step(10)
    assert len(sim["organisms"]) == 1
    sim.step()
    assert (len(sim["organisms"]), sim.metrics()["food"]) == (0, 4)


@pytest.mark.parametrize(("partner", "rate"), [("A", 0.2), ("^", 0.05)])
def test_sight_slows_a_producer(partner, rate):
    sim = empty(food_production=20, sighted_production=0.25, lifespan_per_cell=1e6)
    for x, y in np.ndindex(7, 9):
        put(sim, creature(f"P {partner}", network=always(Move.HALT)), 1 + 5 * x, 1 + 3 * y)
    grown, squares = 0, sim.field("squares")
    for _ in range(200):
        sim.step()
        grown += np.count_nonzero(squares == Square.FOOD)
        squares[squares == Square.FOOD] = Square.EMPTY
    assert grown / (63 * 200) == pytest.approx(rate, rel=0.12)


def test_a_killer_wounds_until_damage_equals_size_but_not_through_armor():
    sim = empty()
    put(sim, "K", 5, 5)
    soft, armoured = put(sim, "MMM", 6, 5), put(sim, "AM", 5, 6)
    sim.step(2)
    assert (value(sim, soft, "damage"), value(sim, armoured, "damage")) == (2, 0)
    sim.step()
    assert sim.find(soft) is None
    assert sim.metrics()["kills"] == 1


def test_with_one_touch_kill_two_killers_both_die():
    sim = empty(one_touch_kill=True)
    put(sim, "MMK", 5, 5)
    put(sim, "KMM", 8, 5)
    sim.step()
    assert (len(sim["organisms"]), sim.metrics()["food"]) == (0, 6)


def test_the_older_of_two_wins_contested_food():
    sim = empty()
    older, younger = put(sim, "MA", 8, 5), put(sim, "AM", 5, 5)
    sim.field("squares")[5, 7] = Square.FOOD
    sim.step()
    assert (value(sim, older, "eaten"), value(sim, younger, "eaten")) == (1, 0)


def test_food_falls_at_the_stated_rate_and_only_on_empty_squares():
    sim = empty(500, 200, food_drop=5)
    sim.field("squares")[:100] = Square.WALL
    sim.step(100)
    assert sim.metrics()["walls"] == 50_000
    assert sim.metrics()["food"] == pytest.approx(500, rel=0.12)
