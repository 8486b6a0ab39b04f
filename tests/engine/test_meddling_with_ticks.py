"""A compiled tick holds addresses and counts. Whatever is done around it must leave them true."""

import gc
import pickle
import weakref
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np
import pytest
from mites import WORLD, Fat, Meal, live, outcome, recipe
from pond import POND, Ancestry, Bonds

import animalcule as ac
from animalcule import Dead, Phase, Write
from animalcule.engine.errors import SystemFailure
from animalcule.systems.chronicle import Lineage, found_stray_lineages


@pytest.mark.parametrize("act", ["kill", "sink_dead", "land_deaths"])
def test_rows_fill_gaps_alike_after_a_load(act):
    sim = ac.load(recipe(ordered=False), seed=4)
    sim.step(30)
    assert sim["mites"].head.first_newborn < len(sim["mites"])
    for each in (sim, twin := sim.copy()):
        with each.in_control():
            each["mites"].column(Dead)[:3] = True
            each.land_deaths() if act == "kill" else getattr(each["mites"], act)()
    assert sim["mites"]["id"].tolist() == twin["mites"]["id"].tolist()


def test_a_copy_forgets_parents_as_the_original_does():
    sim = ac.load(POND, seed=1)
    sim.step(3)
    assert (sim["cells"]["parent"] >= 0).any()
    for each in (sim, twin := sim.copy()):
        each.step()
    assert sim["cells"]["parent"].tolist() == twin["cells"]["parent"].tolist()


def test_a_failed_tool_leaves_nothing_in_the_rows_that_it_claimed():
    @ac.tool()
    def hatch(fat: Write[Fat], nursery: ac.Nursery):
        fat[nursery.claim(0)] = 77
        raise ac.InputError("not here.")

    sim = ac.load(replace(WORLD, tools=[hatch]), seed=1)
    with pytest.raises(ac.InputError):
        sim.apply("tool", name="hatch", x=1, y=1)
    sim["mites"].spawn(1)
    assert sim["mites"][Fat][-1] == 0


@pytest.mark.parametrize(
    "deed",
    [
        lambda sim: sim.call(live),
        lambda sim: sim.call(found_stray_lineages),
        lambda sim: sim.restart(),
        lambda sim: sim.apply("reseed", seed=9),
        lambda sim: sim.apply("edit", entity=0, component="fat", value=3),
    ],
)
def test_a_tool_whose_deed_stands_is_not_said_to_be_undone(deed):
    @ac.tool()
    def hurry(sim: ac.Simulation):
        deed(sim)
        raise ac.InputError("not here.")

    sim = ac.load(with_lineage(tools=[hurry]), seed=1)
    sim["mites"][Lineage][0] = -1
    with pytest.raises(SystemFailure, match="not here"):
        sim.apply("tool", name="hurry", x=1, y=1)
    with pytest.raises(ac.InputError, match="half way"):
        sim.step()


def with_lineage(**changes):
    mites = WORLD.tables["mites"]
    mites = replace(mites, components=[*mites.components, Lineage])
    return replace(WORLD, tables={**WORLD.tables, "mites": mites}, **changes)


def test_a_replay_is_refused_once_a_program_has_run_a_system_that_changed_something(tmp_path):
    sim = ac.load(with_lineage(), seed=1)
    sim["mites"][Lineage][0] = -1
    sim.save(tmp_path / "a.world")
    sim = ac.load(tmp_path / "a.world", mods=[with_lineage()])
    sim.save(tmp_path / "a.replay")
    sim.call(found_stray_lineages)
    with pytest.raises(ac.InputError, match="changed directly"):
        sim.save(tmp_path / "a.replay")


def test_what_a_tool_writes_after_asking_the_simulation_is_still_checked():
    @ac.tool()
    def spoil(sim: ac.Simulation, fat: Write[Fat]):
        sim.hash()
        fat[0] = np.nan

    sim = ac.load(replace(WORLD, tools=[spoil]), seed=1)
    before = sim.hash()
    with pytest.raises(SystemFailure, match="NaN"):
        sim.apply("tool", name="spoil", x=1, y=1)
    assert sim.hash() == before


def test_a_tool_that_refuses_leaves_a_record_as_it_was():
    class Purse(ac.Record):
        def __init__(self):
            self.coins = 1

    @ac.tool()
    def buy(purse: Purse):
        purse.coins -= 1
        if purse.coins < 0:
            raise ac.InputError("no money")

    sim = ac.load(replace(WORLD, tools=[buy]), seed=1)
    sim.apply("tool", name="buy", x=1, y=1)
    for _ in range(2):
        with pytest.raises(ac.InputError, match="no money"):
            sim.apply("tool", name="buy", x=1, y=1)
    assert sim.record(Purse).coins == 0


def test_a_recorder_that_closes_sees_the_last_deaths():
    sim = ac.load(WORLD, seed=1)
    with sim.recorder("lives") as recorder:
        sim["mites"][Dead][:3] = True
    assert recorder.to_dict()["alive"].sum() == len(sim["mites"]) == 47


def test_a_function_that_a_system_calls_hears_events():
    def meals(heard: ac.Happened[Meal]):
        return len(heard)

    @ac.system(Phase.RECORD, every=4)
    def look(sim: ac.Simulation):
        counts.append(sim.call(meals))

    counts = []
    ac.load(WORLD, seed=1, mods=[look]).step(9)
    assert counts == [1, 1, 1]


def test_a_save_does_not_depend_on_how_the_ticks_were_taken(tmp_path):
    class Late(ac.Event):
        pass

    @ac.system(Phase.PREPARE)
    def toll(late: ac.Emit[Late], clock: ac.Clock):
        if clock.tick == 3:
            late.emit(-1, 0, 0, -1, 0)

    world, saves = replace(WORLD, systems=[toll, *WORLD.systems]), set()
    for strides in ([5], [1] * 5):
        sim = ac.load(world, seed=1)
        for ticks in strides:
            sim.step(ticks)
        sim.save(tmp_path / "a.world")
        saves.add((tmp_path / "a.world").read_bytes())
    assert len(saves) == 1


def test_a_table_from_before_a_restart_cannot_touch_the_new_one():
    sim = ac.load(POND, seed=1)
    stale = sim["cells"]
    sim.restart()
    sim.step(2)
    bonds = sim["cells"][Bonds].copy()
    stale.reorder(np.arange(len(stale))[::-1])
    assert np.array_equal(sim["cells"][Bonds], bonds)


def test_all_who_ask_at_once_get_one_thing_derived_from_a_recipe():
    def make(world):
        if not begun:
            begun.append(True)
            others.append(world.derived(make))  # as another thread might
        return object()

    world, begun, others = recipe(), [], []
    assert world.derived(make) is others[0]


@ac.system(Phase.INTERACT, every=5, after="bond")
def upheave(sim: ac.Simulation, rng: np.random.Generator):
    cells, count = sim["cells"], len(sim["cells"])
    match sim.tick // 5 % 6:
        case 0:
            cells.spawn(900, rng.integers(count, size=900), position=rng.uniform(0, 40, (900, 2)))
        case 1:
            cells.kill(rng.random(count) < 0.7)
        case 2:
            sim.set(bud_chance=rng.uniform(0, 0.05))
        case 3:
            cells.set_run(Ancestry, 0, np.arange(40_000))
        case 4:
            sim.threads = 3 - sim.threads
            sim.apply("select", entity=int(cells["id"][0]))
        case 5 if sim.tick == 25:
            sim.restart()


def test_python_may_change_anything_in_mid_tick_and_on_any_thread():
    world = replace(POND, systems=[*POND.systems, upheave])
    quick, twin, copied = (ac.load(world, seed=2, threads=threads) for threads in (1, 2, 1))
    with ThreadPoolExecutor() as pool:
        list(pool.map(lambda sim: sim.step(56), (quick, twin)))
    for tick in range(56):
        copied = copied.copy() if tick % 9 else pickle.loads(pickle.dumps(copied))
        copied.step()
    assert outcome(quick) == outcome(twin) == outcome(copied)
    assert quick.started == 26

    gc.disable()
    try:
        column = weakref.ref(quick["cells"].columns[Bonds])
        del quick
        assert column() is None
    finally:
        gc.enable()
