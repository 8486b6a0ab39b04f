"""A tick runs as machine code, several at a time. It must do what its steps do one by one."""

import os
import signal
import threading
from typing import Annotated

import numpy as np
import pytest

import animalcule as ac
from animalcule import Dead, Phase, Read, Write
from animalcule.engine.ecs.program import Program
from animalcule.engine.ecs.steps import perform
from animalcule.engine.errors import SystemFailure


class Fat(ac.Component, dtype=np.float64, within=(0, 1e6)):
    pass


class Gene(ac.Component, dtype=np.int16, shape=3, inherit=True):
    pass


class Friend(ac.Component, link=True):
    pass


class Starved(ac.Cause):
    pass


class Boom(ac.Field, dtype=np.int32, shape=1):
    pass


class Twins(ac.Event):
    pass


class Meal(ac.Event):
    pass


class Booms(ac.Record):
    def __init__(self):
        self.ticks = []

    def to_data(self):
        return self.ticks

    def from_data(self, data):
        self.ticks = list(data)


def stock(sim: ac.Simulation, rng: np.random.Generator):
    sim["mites"].spawn(50, fat=rng.uniform(1, 9, 50), gene=rng.integers(99, size=(50, 3)))


@ac.system(Phase.LIVE)
def live(
    rows: ac.Rows,
    ids: Read[ac.Id],
    fat: Write[Fat],
    friend: Write[Friend],
    starved: Write[Starved],
    nursery: ac.Nursery,
    boom: Write[Boom],
    twins: ac.Emit[Twins],
    meals: ac.Emit[Meal],
    random: ac.Random,
    clock: ac.Clock,
    fertility: Annotated[float, ac.Param(0, 1)] = 0.16,
    spoilt_at: Annotated[int, ac.Param(-1, 999)] = -1,
    lost_at: Annotated[int, ac.Param(-1, 999)] = -1,
):
    for i in rows:
        fat[i] = max(fat[i] - random.uniform(ids[i], 0), 0)
        starved[i] = fat[i] == 0
        if random.uniform(ids[i], 1) < fertility:
            child = nursery.claim(i + 10**6 * (clock.tick == lost_at))
            if child >= 0:
                fat[child], friend[child] = 4, i
        if random.uniform(ids[i], 2) < 1e-4:
            twins.emit(ids[i], 0, 0, -1, 0)
    meals.emit(-1, 0, 0, -1, 0)
    boom[0] = clock.tick % 37 == 5
    if clock.tick == spoilt_at:
        fat[0] = np.nan


@ac.system(Phase.BIRTH, every=3)
def rejoice(rows: ac.Newborn, gene: Write[Gene], twins: ac.Happened[Twins]):
    for i in rows:
        gene[i, 0] += 1 + 10 * len(twins)


@ac.system(Phase.RECORD, when=Boom)
def note_boom(booms: Booms, clock: ac.Clock):
    booms.ticks.append(clock.tick)


@ac.metric
def mites(sim: ac.Simulation):
    return len(sim["mites"])


def recipe(ordered=True):
    table = ac.Population([Fat, Gene, Friend, Starved], limit=6000, ordered=ordered)
    return ac.World(
        name="mites",
        space=ac.Space(9, 9),
        tables={"mites": table},
        setup=[stock],
        systems=[live, rejoice, note_boom],
        metrics=[mites],
        chart_every=25,
    )


WORLD = recipe()


def outcome(sim):
    records = {name: record.to_data() for name, record in sim.records.items()}
    return sim.hash(), sim.entity_ticks, sim.events.totals, records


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
    @ac.system(Phase.RECORD, every=10)
    def look(sim: ac.Simulation):
        assert sim.total(Meal) == sim.tick + 1

    sim = ac.load(WORLD, seed=1, set={"fertility": 0.1}, mods=[look])
    sim.step(35)
    with sim.recorder("events.meal") as recorder:
        sim.step(7)
    assert (sim.total(Meal), len(recorder.to_dict()["tick"])) == (42, 7)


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
            table.head.first_newborn = older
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
