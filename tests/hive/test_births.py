from collections import Counter

import numpy as np
import pytest
from terrarium import always, brood, creature, empty, put, value

from animalcule import Chronicle
from animalcule.worlds.hive.rules.grid import Square
from animalcule.worlds.hive.rules.recurrent_brain import Move, unpack


def test_children_land_in_line_with_the_parent_and_face_any_way():
    sim, children = brood(creature("MAA"), 200)
    table = sim["organisms"]
    offsets = {tuple(place) for place in (table["origin"][children] % 24 - 12).tolist()}
    ways = ((0, 1), (1, 0), (0, -1), (-1, 0))
    assert offsets == {(x * far, y * far) for x, y in ways for far in (6, 7, 8)}
    assert set(table["rotation"][children]) == {0, 1, 2, 3}
    assert not table["age"][children].any()
    assert not table["stored"].any()
    assert set(table["mutability"][children]) == {1}
    assert sim.metrics()["births"] == 200


@pytest.mark.parametrize("obstacle", ["wall in the way", "food on the spot", "cap"])
def test_a_failed_birth_wastes_the_food(obstacle):
    sim = empty(max_organisms=1 if obstacle == "cap" else -1)
    squares = sim.field("squares")
    if obstacle != "cap":
        squares[13:18, 18:23] = Square.WALL if "wall" in obstacle else Square.EMPTY
        squares[14:17, 19:22] = Square.EMPTY
    if "food" in obstacle:
        squares[...] = Square.FOOD
    parent = put(sim, "A", 20, 15, stored=10)
    sim.step(10)
    assert (len(sim["organisms"]), value(sim, parent, "stored")) == (1, 0)


def test_sight_can_raise_the_price_of_a_child():
    sim = empty(sighted_food_cost=3)
    put(sim, creature("^", network=always(Move.HALT)), 10, 15, stored=3)
    put(sim, "A", 30, 15, stored=1)
    sim.step()
    assert sim["organisms"]["stored"].tolist() == [3, 0, 0]


@pytest.mark.parametrize(
    ("roll", "size", "share"), [("add", 4, 5 / 6), ("change", 3, 1), ("remove", 2, 2 / 3)]
)
def test_each_change_to_a_body_founds_a_species(roll, size, share):
    odds = {f"{name}_chance": 100 * (name == roll) for name in ("add", "change", "remove")}
    sim, children = brood(creature("MAA", mutability=100), 200, **odds)
    table, tree = sim["organisms"], sim.record(Chronicle).lineages
    founders = [row for row in children if table["lineage"][row] == table["id"][row]]
    assert len(founders) / 200 == pytest.approx(share, abs=0.09)
    assert {len(table.run("body", row)) for row in founders} == {size}
    assert all(tree[table["id"][row]].parent >= 0 for row in founders)
    for row in children:
        cells = table.run("body", row)
        assert (cells[:, :2] == 0).all(axis=1).sum() == 1
        assert Square.MOVER not in cells[:, 2]
        assert table["lifestyle"][row] == (Square.EYE in cells[:, 2])


def test_a_mutation_disturbs_a_tenth_of_the_brain_by_the_inherited_noise():
    sim, children = brood(creature("MA", mutability=40, coupling=0.5, network=always(0)))
    table = sim["organisms"]
    changes = np.array([table.run("weights", row) - table.run("weights", 0) for row in children])
    mutants = changes[changes.any(axis=1)]
    assert len(mutants) / 400 == pytest.approx(0.4, abs=0.07)
    touched = np.mean([list(map(np.count_nonzero, unpack(one, 16))) for one in mutants], axis=0)
    assert touched == pytest.approx([24.8, 18.1, 1, 13.4], abs=0.5)  # drawn with replacement
    assert mutants[mutants != 0].std() == pytest.approx(0.016 * 40 * 0.5, rel=0.1)
    assert Counter(table["mutability"][children]).keys() == {39, 41}
    assert 0 < np.count_nonzero(table["gain"][children] != 1) < 35


def test_a_global_rate_of_zero_breeds_true():
    body = creature("MA", mutability=100, network=always(0))
    sim, children = brood(body, 40, use_global_mutability=True, global_mutability=0)
    table = sim["organisms"]
    assert len(children) == 40
    assert all((table.run("weights", row) == table.run("weights", 0)).all() for row in children)
    assert set(table["mutability"]) == {100}


def test_one_mutation_in_ten_changes_a_walkers_habits_instead_of_its_body():
    body = creature("V^", neural=False, mutability=100, move_range=10)
    sim, children = brood(body, change_chance=100)
    table = sim["organisms"]
    same_body = np.array([table["lineage"][row] != table["id"][row] for row in children])
    assert same_body.mean() == pytest.approx(0.1, abs=0.04)
    assert set(table["move_range"][children][same_body]) == {8, 9, 10, 11}
    assert set(table["move_range"][children][~same_body]) == {10}
