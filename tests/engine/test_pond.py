"""The core carries two tables, bonds, neighbours, pools and constant births and deaths."""

import numpy as np
import pond
import pytest
from pond import POND, Ancestry, BondIds, Bonds, Budded, Diary, Prey, PreyId, Trait, Traits

import animalcule
from animalcule import Id
from animalcule.engine.ecs.validation import validate


def assert_links_follow_ids(links, remembered, target):
    alive = np.isin(remembered, target[Id])
    assert np.array_equal(links >= 0, alive)
    assert np.array_equal(target[Id][links[alive]], remembered[alive])


@pytest.mark.parametrize("seed", [1, 2, 3])
def test_links_survive_sorting_births_and_deaths(seed):
    sim = animalcule.load(POND, seed=seed)
    cells, grazers = sim["cells"], sim["grazers"]
    for _ in range(150):
        sim.step()
        assert_links_follow_ids(cells[Bonds], cells[BondIds], cells)
        assert_links_follow_ids(grazers[Prey], grazers[PreyId], cells)
    validate(sim)
    assert (cells[Bonds] >= 0).mean() > 0.5
    assert (cells[Id] >= 310).mean() > 0.9


def test_an_id_is_never_reused():
    sim = animalcule.load(POND, seed=4)
    gone, before = set(), set()
    for _ in range(100):
        sim.step()
        now = [entity for table in sim.tables.values() for entity in table[Id].tolist()]
        assert len(set(now)) == len(now)
        assert not gone.intersection(now)
        gone |= before - set(now)
        before = set(now)
    assert len(gone) > 500


def test_children_inherit_columns_and_pools_through_packing():
    sim = animalcule.load(POND, seed=5, set={"cells": 2000})
    sim.step(250)
    for table in sim.tables.values():
        lines = [table.run(Ancestry, row) for row in range(len(table))]
        assert [line[-1] for line in lines] == table[Id].tolist()
        assert all((np.diff(line) > 0).all() for line in lines)
        assert table[Traits][:, Trait.APPETITE].tolist() == [len(line) for line in lines]
        assert max(map(len, lines)) > 5
    cells = sim["cells"]
    assert len(cells.pools[Ancestry].used) <= 2 * cells[Ancestry][:, 1].sum()


def test_queued_births_land_in_order_of_parent_id():
    sim = animalcule.load(POND, seed=6, set={"bud_chance": 0.5, "death_chance": 0})
    sim.step()
    parents = [sim["cells"].run(Ancestry, row)[0] for row in range(300, len(sim["cells"]))]
    assert parents == sorted(parents) == sim.record(Diary).buds
    assert len(parents) == sim.total(Budded) > 100


def test_a_boom_stops_at_the_limit():
    sim = animalcule.load(POND, seed=7, set={"bud_chance": 1, "death_chance": 0})
    sim.step(8)
    assert len(sim["cells"]) == 5000


def test_threads_change_neither_state_nor_events():
    one, three = (animalcule.load(POND, seed=8, threads=threads) for threads in (1, 3))
    one.step(120)
    three.step(120)
    assert one.hash() == three.hash()
    assert one.record(Diary).buds == three.record(Diary).buds


def test_a_save_continues_exactly(tmp_path):
    sim = animalcule.load(POND, seed=9)
    sim.step(60)
    sim.save(tmp_path / "pond.world")
    loaded = animalcule.load(tmp_path / "pond.world", mods=[pond.__file__])
    assert loaded.hash() == sim.hash()
    for each in (sim, loaded):
        each.step(60)
    assert loaded.hash() == sim.hash()
    assert {k: r.to_data() for k, r in loaded.records.items()} == {
        k: r.to_data() for k, r in sim.records.items()
    }


def test_the_log_replays_a_game():
    played = animalcule.load(POND, seed=10)
    for _ in range(3):
        played.step(9)
        played.apply("tool", name="sprinkle", x=5, y=6)
        played.apply("tool", name="sprinkle", x=5, y=6)
        assert not np.array_equal(*np.split(played["cells"]["position"][-10:], 2))
        played.set(bud_chance=0.1, cells=50)
    played.restart()
    assert (played.tick, played.age, len(played["cells"])) == (27, 0, 50)
    replayed = animalcule.load(POND, seed=10)
    for command in played.log:
        replayed.step(command.tick - replayed.tick)
        replayed.apply(command.name, **command.arguments)
    assert replayed.hash() == played.hash()
