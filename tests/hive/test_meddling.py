"""Whoever asks for a birth, a death or a move, the hive's own rules carry it out."""

import contextlib
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from terrarium import assert_grid_agrees, creature, empty, put, value

import animalcule
from animalcule import Births, Chronicle, Dead, InputError, Nursery, Phase, Position, Write, system
from animalcule.engine.ecs.validation import validate
from animalcule.worlds.hive import WORLD
from animalcule.worlds.hive.rules.grid import Square


def meddled(*systems, **params):
    return empty(world=replace(WORLD, systems=[*WORLD.systems, *systems]), **params)


@system(Phase.LIVE, python=True, every=1000)
def breed(births: Write[Births]):
    births[:] = 2


def test_a_mods_births_are_the_worlds_own():
    sim = meddled(breed, change_chance=100)
    plain, mutant = (
        put(sim, "MA", 10, 15, rotation=1),
        put(sim, creature("MA", mutability=100), 30, 15),
    )
    sim.step()
    table, tree = sim["organisms"], sim.record(Chronicle).lineages
    assert [sim.metrics()[name] for name in ("organisms", "births", "max_generation")] == [6, 4, 1]
    assert table["generation"].tolist() == [0, 0, 1, 1, 1, 1]
    assert table["lineage"][2:4].tolist() == [plain, plain]
    assert [tree[lineage].parent for lineage in table["lineage"][4:]] == [mutant, mutant]
    away = np.abs(table["origin"][2:] - np.repeat(table["origin"][:2], 2, axis=0))
    assert not away.min(axis=1).any()
    assert set(away.max(axis=1)) <= {4, 5, 6}
    assert (table["position"] == table["origin"] + 0.5).all()
    assert_grid_agrees(sim)


@pytest.mark.parametrize(
    ("phase", "order", "ticks"),
    [
        (Phase.SENSE, {}, 1),
        (Phase.LIVE, {}, 1),
        (Phase.BIRTH, {"before": "settle_births"}, 1),
        (Phase.BIRTH, {}, 2),
    ],
)
def test_rows_claimed_from_the_nursery_are_born_at_the_next_settling(phase, order, ticks):
    @system(phase, python=True, every=1000, on="organisms", **order)
    def bud(nursery: Nursery):
        for parent in (0, 1):
            nursery.claim(parent)

    sim = meddled(bud, change_chance=100)
    plain, mutant = put(sim, "MA", 10, 15), put(sim, creature("MA", mutability=100), 30, 15)
    sim.step(ticks)
    table, tree = sim["organisms"], sim.record(Chronicle).lineages
    assert (sim.metrics()["births"], table["generation"].tolist()) == (2, [0, 0, 1, 1])
    assert (table["lineage"][2], tree[table["lineage"][3]].parent) == (plain, mutant)
    assert set(np.abs(table["origin"][2:] - table["origin"][:2]).sum(axis=1)) <= {4, 5, 6}
    assert_grid_agrees(sim)


def test_claimed_rows_take_the_places_that_they_are_given():
    @system(Phase.BIRTH, python=True, every=1000, before="settle_births")
    def sow(nursery: Nursery, position: Write[Position]):
        position[nursery.claim(0)] = 30.5, 5.5
        position[nursery.claim(-1)] = 30.5, 20.5

    sim = meddled(sow)
    put(sim, "MA", 10, 15)
    sim.step()
    table = sim["organisms"]
    assert table["origin"].tolist() == [[10, 15], [30, 5], [30, 20]]
    assert (table["generation"].tolist(), table["body"][:, 1].tolist()) == ([0, 1, 0], [2, 2, 3])
    assert_grid_agrees(sim)


def test_a_child_with_no_room_is_never_born():
    sim = meddled(breed, width=4, height=4)
    put(sim, "A", 1, 1)
    sim.step()
    assert [sim.metrics()[name] for name in ("organisms", "births", "food")] == [1, 0, 0]


@pytest.mark.parametrize("asker", ["themselves", "a mod"])
def test_a_cap_favours_nobody(asker):
    mods = [breed] if asker == "a mod" else []
    sim = meddled(*mods, width=320, height=160, max_organisms=300)
    for x, y in np.ndindex(20, 10):
        put(sim, "A", 8 + 16 * x, 8 + 16 * y, stored=0 if mods else 1)
    sim.step()
    table = sim["organisms"]
    assert (len(table), sim.metrics()["births"], table["stored"].any()) == (300, 100, False)
    assert np.mean(table["origin"][200:, 0] < 160) == pytest.approx(0.5, abs=0.12)


@pytest.mark.parametrize("phase", [Phase.PREPARE, Phase.LIVE, Phase.BIRTH, Phase.RECORD])
def test_a_mods_dead_become_food_at_once(phase):
    @system(phase, python=True)
    def smite(dead: Write[Dead]):
        dead[0] = True

    sim = meddled(smite)
    put(sim, "AAA", 5, 5)
    put(sim, "A", 20, 5)
    sim.step()
    assert [sim.metrics()[name] for name in ("organisms", "food", "kills")] == [1, 3, 0]
    assert_grid_agrees(sim)


def test_a_kill_from_python_leaves_food_at_once():
    sim = empty()
    put(sim, "AAA", 5, 5)
    sim["organisms"].kill([0])
    assert [sim.metrics()[name] for name in ("organisms", "food")] == [0, 3]


def test_python_spawns_children_and_founders(tmp_path):
    sim = empty(food_production=0)
    parent, table = put(sim, "MA", 10, 10, generation=4), sim["organisms"]
    table.spawn(1, parents=[0])
    table.spawn(1, parents=[0], position=(30.5, 5.5), body=[creature("KA").cells])
    table.spawn(1, position=(30.5, 20.5))
    table.spawn(1, origin=(5, 25), body=[creature("AAA").cells])
    sim.save(tmp_path / "pending.world")
    twin = animalcule.load(tmp_path / "pending.world")
    sim.step(2)
    twin.step(2)
    assert twin.hash() == sim.hash()
    assert table["origin"][2:].tolist() == [[30, 5], [30, 20], [5, 25]]
    assert table["generation"].tolist() == [4, 5, 5, 0, 0]
    assert table["body"][:, 1].tolist() == [2, 2, 2, 3, 3]
    tree = sim.record(Chronicle).lineages
    assert [tree[lineage].parent for lineage in table["lineage"][2:]] == [parent, -1, -1]
    assert (table["lineage"][1], sim.metrics()["births"]) == (parent, 2)
    assert_grid_agrees(sim)


def test_small_pushes_add_up_until_a_wall_refuses_them():
    @system(Phase.MOVE, python=True)
    def blow(position: Write[Position]):
        position[:, 0] += 0.25

    sim = meddled(blow)
    sim.field("squares")[5, 20] = Square.WALL
    blown = put(sim, "AA", 5, 5)
    sim.step(8)
    assert (value(sim, blown, "origin"), value(sim, blown, "position")) == ([7, 5], [7.5, 5.5])
    sim.step(80)
    assert value(sim, blown, "origin") == [18, 5]
    assert int(value(sim, blown, "position")[0]) == 18
    assert_grid_agrees(sim)


@pytest.mark.parametrize(
    ("column", "written", "pose"),
    [
        ("position", (30.5, 20.5), [30, 20, 0]),
        ("position", (5.5, 7.5), [5, 5, 0]),
        ("position", (39.5, 5.5), [5, 5, 0]),
        ("origin", (30, 20), [30, 20, 0]),
        ("origin", (5, 7), [5, 5, 0]),
        ("origin", (-1, 5), [5, 5, 0]),
        ("rotation", 3, [5, 5, 3]),
        ("rotation", 1, [5, 5, 0]),
    ],
)
def test_a_written_pose_is_a_move_if_there_is_room(column, written, pose):
    sim = empty()
    mover, _ = put(sim, "MAA", 5, 5), put(sim, "A", 5, 7)
    sim["organisms"][column][0] = written
    sim.step()
    assert [*value(sim, mover, "origin"), value(sim, mover, "rotation")] == pose
    assert value(sim, mover, "position") == [pose[0] + 0.5, pose[1] + 0.5]
    assert (len(sim["organisms"]), sim.metrics()["food"]) == (2, 0)
    assert_grid_agrees(sim)


def test_the_grid_follows_an_edited_body_and_a_written_wall_kills():
    sim = empty()
    edited, _ = put(sim, "AAA", 5, 5), put(sim, "AAA", 5, 20)
    sim["organisms"].set_run("body", 0, creature("A^").cells)
    sim.field("squares")[20, 6] = Square.WALL
    sim.step()
    assert [sim.metrics()[name] for name in ("organisms", "food", "walls")] == [1, 2, 1]
    assert value(sim, edited, "lifestyle") == 1
    assert_grid_agrees(sim)


@given(st.data())
def test_any_write_is_refused_or_does_no_harm(data):
    """The tests' bounds checks turn a stray index, which would crash a player, into a failure."""
    rules = {"width": 40, "height": 30, "founder_mutability": 100, "food_drop": 500}
    rules |= data.draw(st.sampled_from([{}, {"controller": "classic", "state_machines": True}]))
    sim = animalcule.load("hive", 1, rules, threads=1)
    sim.step(10)
    table, rng = sim["organisms"], np.random.default_rng(data.draw(st.integers(0, 999)))
    arrays = [table[name] for name in table] + [table.run(pool, 0) for pool in table.pools]
    for values in [*arrays, *(sim[kind] for kind in sim.layout.store.fields)]:
        if values.size and values.dtype.kind in "iub":
            place = tuple(rng.integers(values.shape))
            values[place] = np.array(rng.choice([0, 1, 2, 3, 8, 30, 255, -1, 10**9])).astype(
                values.dtype
            )
            with contextlib.suppress(InputError):
                sim.hash()
    sim.step(30)
    validate(sim)
    assert_grid_agrees(sim)
