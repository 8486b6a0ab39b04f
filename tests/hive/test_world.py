from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from terrarium import always, assert_grid_agrees, creature, empty, put

import animalcule
from animalcule import Chronicle, InputError, Phase, Simulation, system
from animalcule.worlds.hive import WORLD
from animalcule.worlds.hive.organism import Organism
from animalcule.worlds.hive.organism_files import write_organism
from animalcule.worlds.hive.rules.grid import Square
from animalcule.worlds.hive.rules.recurrent_brain import Move

SMALL = {"width": 64, "height": 48}
STROKES = st.fixed_dictionaries(
    {
        "name": st.sampled_from(["food", "wall", "kill", "drop"]),
        "x": st.floats(-9, 70),
        "y": st.floats(-9, 55),
        "last": st.none() | st.tuples(st.floats(-9, 70), st.floats(-9, 55)),
        "radius": st.floats(0, 4),
        "erase": st.booleans(),
    }
)
RULES = st.fixed_dictionaries(
    {
        "controller": st.sampled_from(["neural", "classic"]),
        "terrain": st.sampled_from(["open", "islands", "reefs"]),
        "founder_mutability": st.sampled_from([100, 15]),
        "founder_fill": st.sampled_from([0.25, 0.75]),
        "food_drop": st.sampled_from([200, 3]),
        "lifespan_per_cell": st.sampled_from([100, 8]),
        "killer_reach": st.sampled_from(["sides", "corners", "around"]),
        "food_blocks": st.booleans(),
        "one_touch_kill": st.booleans(),
        "rotation": st.booleans(),
    }
)


def story(sim):
    return [entry.kind for entry in sim.record(Chronicle).entries]


@settings(max_examples=25)
@given(st.integers(0, 999), RULES, st.lists(STROKES, min_size=3, max_size=5))
def test_the_grid_and_the_bodies_always_agree(seed, rules, strokes):
    sim = animalcule.load("hive", seed, SMALL | rules, threads=1)
    for stroke in strokes:
        sim.step(40)
        assert_grid_agrees(sim)
        sim.apply("select", entity=int(sim["organisms"]["id"].max(initial=-1)))
        sim.apply("tool", **stroke)
        assert_grid_agrees(sim)


def test_the_grid_mends_itself_after_a_mod_kills_or_spawns():
    @system(Phase.LIVE, every=5)
    def meddle(sim: Simulation):
        sim["organisms"].kill([0, 3])
        sim["organisms"].spawn(2, parents=[1, -1])

    sim = animalcule.load(replace(WORLD, systems=[*WORLD.systems, meddle]), 1, SMALL)
    for _ in range(4):
        sim.step(2)
        assert_grid_agrees(sim)
        sim.step(3)


@pytest.mark.parametrize("preset", ["diverse-crowd", "no-hive", "islands", "bench"])
def test_hashes_agree_across_threads_and_across_save_and_load(preset, tmp_path):
    one, two = (animalcule.load(f"hive/{preset}", 5, SMALL, threads=n) for n in (1, 3))
    one.step(300)
    two.step(150)
    two.save(tmp_path / "half.world")
    two = animalcule.load(tmp_path / "half.world", threads=3)
    two.step(150)
    assert (one.hash(), one.metrics()) == (two.hash(), two.metrics())
    assert one.metrics()["births"]


@pytest.mark.parametrize("name", [n for n, p in WORLD.parameters.items() if p.kind in (int, float)])
def test_both_limits_of_a_parameter_are_safe(name):
    spec = WORLD.parameters[name].spec
    for limit in (spec.low, spec.high):
        start = {"width": 30, "height": 24, "terrain": "islands", "max_founders": 40}
        sim = animalcule.load("hive", 1, start | {name: limit}, threads=1)
        sim.step(12)
        assert_grid_agrees(sim)
        assert not np.isinf(list(sim.metrics().values())).any()


@pytest.mark.parametrize("damage", ["origin", "kind", "brain"])
def test_a_damaging_write_is_refused_and_undone(damage, tmp_path):
    sim = animalcule.load("hive", 1, SMALL)
    table, sound = sim["organisms"], sim.hash()
    if damage == "origin":
        table["origin"][0] = 500
    elif damage == "kind":
        table.run("body", 0)[0, 2] = 99
    else:
        table["weights"][0, 1] = 7
    with pytest.raises(InputError, match=r"a body has|needs 608 weights"):
        sim.save(tmp_path / "bad.world")
    assert sim.hash() == sound


def test_thinkers_evolve_from_the_blind_ancestor_and_the_chronicle_tells_of_it():
    sim = animalcule.load("hive/ancestor", 1, {"width": 200, "height": 120}, threads=1)
    assert (sim.metrics()["body_cells"], sim.metrics()["thinkers"]) == (3, 0)
    while sim.metrics()["thinkers"] < 20 and sim.tick < 8000:
        sim.step(240)
    sim.step(120)
    assert sim.tick < 8000
    assert {"genesis", "first", "mind"} <= set(story(sim))
    assert not any("grow food" in entry.text for entry in sim.record(Chronicle).entries)


def test_the_default_preset_is_soon_full_of_moving_life_and_of_cultures():
    sim = animalcule.load("hive", 7, threads=1)
    sim.step(750)
    table = sim["organisms"]
    before = dict(zip(table["id"].tolist(), table["origin"].tolist(), strict=True))
    sim.step(10)
    now = zip(table["id"].tolist(), table["origin"].tolist(), strict=True)
    assert sum(before.get(entity, place) != place for entity, place in now) > 20
    assert sim.metrics()["cultures"] > 2
    assert sim.metrics()["named_cultures"] > 2
    assert "culture" in story(sim)


def test_the_chronicle_tells_of_predators_and_of_the_last_mind():
    sim = empty(lifespan_per_cell=100)
    put(sim, "AAAAA", 5, 5)
    sim.step()
    for y in (10, 15, 20):
        put(sim, creature("^K", network=always(Move.RIGHT)), 5, y)
    put(sim, "M", 15, 10)
    sim.step(250)
    news = [kind for kind in story(sim) if kind in ("predator", "mind", "darkness")]
    assert news == ["predator", "mind", "darkness"]


@pytest.mark.parametrize("keep", [True, False])
def test_extinction_begins_a_new_epoch(keep):
    sim = animalcule.load("hive/ancestor", 1, SMALL | {"keep_walls": keep})
    sim.apply("tool", name="wall", x=5, y=5)
    sim.step(50)
    sim.apply("tool", name="kill", x=32, y=24, radius=60)
    sim.step()
    after = sim.metrics()
    assert (after["epoch"], after["organisms"], after["food"]) == (2, 1, 0)
    assert (after["walls"], sim.tick) == (9 * keep, 51)
    assert story(sim)[-2:] == ["extinction", "genesis"]


def test_totals_outlast_an_extinction_and_a_save_but_not_a_restart(tmp_path):
    def totals(sim):
        return [sim.metrics()[name] for name in ("births", "kills", "max_generation")]

    sim = animalcule.load("hive", 1, SMALL)
    sim.step(600)
    before = totals(sim)
    assert all(before)
    sim.apply("tool", name="kill", x=32, y=24, radius=60)
    sim.step()
    sim.save(tmp_path / "second.world")
    sim = animalcule.load(tmp_path / "second.world")
    assert (sim.metrics()["epoch"], totals(sim)) == (2, before)
    sim.restart()
    assert totals(sim) == [0, 0, 0]


def test_islands_are_sealed_from_one_another():
    land = animalcule.load("hive/islands", 1).field("squares") != Square.WALL
    labels = np.where(land, np.arange(land.size).reshape(land.shape) + 1, 0)
    for _ in range(200):
        edged = np.pad(labels, 1)
        sides = [edged[1:-1, 2:], edged[1:-1, :-2], edged[2:, 1:-1], edged[:-2, 1:-1], labels]
        labels = np.maximum.reduce(sides) * land
    assert (np.unique(labels[land], return_counts=True)[1] > 2000).sum() == 6


def test_a_wall_kills_what_it_covers_and_food_goes_round_it():
    sim = empty()
    put(sim, "MMMM", 10, 10)
    sim.apply("tool", name="wall", x=10.5, y=20.5, last=(10.5, 0.5), radius=0)
    assert [sim.metrics()[name] for name in ("organisms", "walls", "food")] == [0, 21, 3]
    sim.apply("tool", name="food", x=10.5, y=5.5, radius=1)
    assert [sim.metrics()[name] for name in ("walls", "food")] == [21, 5]
    sim.apply("clear_walls")
    assert sim.metrics()["walls"] == 0


def test_drop_copies_the_selected_organism_brain_and_all_where_it_fits():
    sim = empty()
    original = put(sim, "M^K", 5, 5)
    sim.apply("select", entity=original)
    for x in (20, 21, 39, 30):
        sim.apply("tool", name="drop", x=x, y=10)
    table = sim["organisms"]
    assert table["origin"][:, 0].tolist() == [5, 20, 30]
    assert set(table["lineage"]) == {original}
    assert (table.run("weights", 2) == table.run("weights", 0)).all()


def test_a_design_keeps_its_name_and_can_found_a_world():
    sim, design = animalcule.load("hive", 1, SMALL), creature("MP").painted(0, 1, Square.EYE)
    design = replace(design.painted(0, 1, Square.EYE).without(1, 0).without(0, 0), name="Ada")
    sim.apply("found_world", organism=write_organism(design))
    table = sim["organisms"]
    assert Organism.of(table, 0).cells.tolist() == [[0, 0, Square.MOUTH, 0], [0, 1, Square.EYE, 1]]
    assert sim.record(Chronicle).name_of(table["lineage"][0]) == "Ada"
    assert (len(table), sim.metrics()["food"]) == (1, 0)
    with pytest.raises(InputError, match="needs a width and height"):
        sim.apply("found_world", organism=write_organism(creature("M" * 30)))
    assert len(table) == 1


def test_a_named_founder_keeps_its_name_and_has_no_obituary():
    sim, ada = animalcule.load("hive", 1, SMALL), write_organism(creature("M", name="Ada"))
    chronicle = sim.record(Chronicle)
    for cells in ("MP", "MPP"):
        sim.step(130)
        told = chronicle.told
        ada["anatomy"] = write_organism(creature(cells))["anatomy"]
        sim.apply("found_world", organism=ada)
        sim.step(115)
        assert [kind for kind in story(sim)[told:] if kind != "darkness"] == ["restart", "genesis"]
        assert chronicle.entries[told + 1].text == "Life begins again with a single founder, Ada."
        assert {chronicle.name_of(one) for one in sim["organisms"]["lineage"]} == {"Ada"}


def test_a_named_design_joins_its_living_namesakes_only_if_it_is_like_them():
    sim = empty()
    for y, cells in ((5, "MA"), (10, "MA"), (15, "MK")):
        sim.apply("carry", organism=write_organism(creature(cells, name="Ada")))
        sim.apply("tool", name="drop", x=5, y=y)
    names = list(map(sim.record(Chronicle).name_of, sim["organisms"]["lineage"]))
    assert names == ["Ada", "Ada", f"Ada ({sim['organisms']['id'][2]})"]


def test_a_walled_in_hive_waits_says_why_and_begins_when_it_has_room():
    sim = animalcule.load("hive", 1, SMALL)
    sim.apply("tool", name="wall", x=32, y=24, radius=60)
    sim.step(50)
    assert (sim.metrics()["epoch"], len(sim["organisms"])) == (2, 0)
    assert story(sim)[-2:] == ["extinction", "waiting"]
    assert "no founder has room" in sim.call(WORLD.status)
    sim.apply("tool", name="wall", x=3, y=3, radius=5, erase=True)
    sim.step()
    assert sim.metrics()["epoch"] == 2
    assert len(sim["organisms"])
    assert "room" not in sim.call(WORLD.status)
    assert_grid_agrees(sim)


def test_a_world_too_small_for_its_ancestor_waits_too():
    sim = animalcule.load("hive/ancestor", 1, {"width": 2, "height": 2})
    sim.step(5)
    assert (sim.metrics()["epoch"], story(sim)) == (1, ["waiting"])
