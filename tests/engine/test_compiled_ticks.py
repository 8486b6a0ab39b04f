"""A tick runs as machine code, several at a time. It must do what its steps do one by one."""

import os
import signal
import threading

import numpy as np
import pytest
from mites import WORLD, Boom, Booms, Friend, Gene, Meal, Starved, Twins, outcome, recipe

import animalcule as ac
from animalcule import Dead, Phase, Write
from animalcule.engine.ecs.program import Program
from animalcule.engine.ecs.steps import perform
from animalcule.engine.errors import SystemFailure


@pytest.mark.parametrize("ordered", [True, False])
def test_many_ticks_at_once_do_what_plain_steps_do(ordered, monkeypatch):
    quick, plain = (ac.load(recipe(ordered), seed=4) for _ in range(2))
    quick.step(160)
    monkeypatch.setattr(Program, "run", lambda self, sim, _: perform(self._listing.nested, sim))
    plain.step(160)
    assert outcome(quick) == outcome(plain)
    assert len(quick["mites"]) > 3000  # so its buffers grew on the way
    assert quick.total(Twins) > 3
    assert 50 + quick.births("mites") - quick.deaths("mites")["starved"] == len(quick["mites"])


def test_events_that_nothing_listens_for_are_counted_and_can_be_recorded():
    @ac.metric
    def look(sim: ac.Simulation):
        assert sim.total(Meal) == sim.tick
        return 0

    sim = ac.load(WORLD, seed=1, set={"fertility": 0.1}, mods=[look])
    sim.step(35)
    with sim.recorder("events.meal") as recorder:
        sim.step(7)
    assert (sim.total(Meal), len(recorder.to_dict()["tick"])) == (42, 7)


@ac.system(Phase.RECORD, every=7)
def cull(sim: ac.Simulation):
    sim["mites"].kill(slice(5, None))


@ac.system(Phase.RECORD, every=7)
def starve(rows: ac.Rows, starved: Write[Starved]):
    starved[5:] = True


@pytest.mark.parametrize("killer", [cull, starve])
def test_those_killed_in_the_last_phase_go_in_that_tick(killer):
    sim = ac.load(WORLD, seed=1, set={"fertility": 0.5}, mods=[killer])
    sim.step(8)
    assert len(sim["mites"]) == 5


def test_a_system_waits_for_a_field():
    sim = ac.load(WORLD, seed=1, set={"fertility": 0.1})
    sim.step(100)
    assert sim.record(Booms).ticks == [5, 42, 79]


def test_simulations_of_one_recipe_share_no_state():
    starts = [(1, 0.1), (2, 0.14)]
    together = [ac.load(WORLD, seed=seed, set={"fertility": rate}) for seed, rate in starts]
    for _ in range(20):
        for sim in together:
            sim.step(3)
    for sim, (seed, rate) in zip(together, starts, strict=True):
        alone = ac.load(recipe(), seed=seed, set={"fertility": rate})
        alone.step(60)
        assert outcome(alone) == outcome(sim)


@pytest.mark.parametrize(("fault", "cause"), [("spoilt_at", "NaN"), ("lost_at", "a parent")])
def test_a_failure_in_a_run_of_ticks_names_its_tick_and_system(fault, cause):
    sim = ac.load(WORLD, seed=1, set={fault: 17})
    with pytest.raises(SystemFailure, match=cause) as caught:
        sim.step(50)
    assert (caught.value.system, caught.value.tick, sim.tick) == ("live", 17, 17)


@pytest.mark.skipif(os.name == "nt", reason="needs a signal")
def test_ctrl_c_ends_a_run_that_never_needs_python():
    @ac.system(Phase.LIVE)
    def count(boom: Write[Boom]):
        boom[0] += 1

    space = ac.Space(1, 1)
    sim = ac.load(ac.World(name="w", space=space, setup=[], systems=[count], chart_every=10**12))
    sim.step()
    threading.Timer(0.05, os.kill, [os.getpid(), signal.SIGINT]).start()
    with pytest.raises(KeyboardInterrupt):
        sim.step(10**11)
    assert sim[Boom][0] == sim.tick > 1


@pytest.mark.parametrize("ordered", [True, False])
def test_deaths_close_up_the_rows_and_mend_the_links(ordered):
    rng, world = np.random.default_rng(7), recipe(ordered)
    for share in [0.001, 0.01, 0.05, 0.3, 0.9, 1] * 3:
        sim, count = ac.load(world, seed=1), int(rng.integers(100, 5000))
        table = sim["mites"]
        near = np.arange(count) + rng.integers(-9, 9, count)
        friends = np.where(rng.random(count) < 0.2, -1, near.clip(0, count))
        table.spawn(count, friend=friends, gene=rng.integers(999, size=(count, 3)))
        before = {name: table[name].copy() for name in ("id", "gene", "friend")}
        dead, older = rng.random(len(table)) < share, len(table) - int(rng.integers(60))
        with sim.in_control():
            table.head.first_newborn, sim.layout.store.tracker.is_ticking = older, True
            table.column(Dead)[:] = dead
            table.land_deaths()

        kept = np.flatnonzero(~dead)
        if not ordered:
            left, rows = int((~dead[:older]).sum()), np.arange(older)
            rows[:left][dead[:left]] = kept[(kept >= left) & (kept < older)][::-1]
            kept[:left] = rows[:left]
        new_rows = np.full(len(dead) + 1, -1)
        new_rows[kept] = np.arange(len(kept))
        assert np.array_equal(table["id"], before["id"][kept])
        assert np.array_equal(table["gene"], before["gene"][kept])
        assert np.array_equal(table["friend"], new_rows[before["friend"][kept]])
        assert table.head.first_newborn == (~dead[:older]).sum()
        assert (table.columns[Friend][len(table) :] == -1).all()
        assert not table.columns[Gene][len(table) :].any()


STRIDES = np.array([1, 2])
LEAP = 1


def test_each_load_sees_the_globals_as_they_are_now(monkeypatch):
    @ac.system(Phase.LIVE)
    def stride(boom: Write[Boom]):
        boom[0] = STRIDES[0] * LEAP

    world = ac.World(name="w", space=ac.Space(1, 1), setup=[], systems=[stride])
    monkeypatch.setitem(globals(), "STRIDES", STRIDES.copy())

    def stepped(sim):
        sim.step()
        return sim[Boom][0]

    ac.load(world)
    sim = ac.load(world)
    monkeypatch.setitem(globals(), "LEAP", 5)
    assert stepped(sim) == 5
    monkeypatch.setitem(globals(), "LEAP", 1)
    assert [stepped(ac.load(world)) for _ in range(3)] == [1, 1, 1]
    sim.apply("set", values={})  # so that its frames are made again
    assert stepped(sim) == 5
    STRIDES[0] = 3
    assert stepped(ac.load(world)) == 3
