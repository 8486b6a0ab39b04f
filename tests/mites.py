"""A toy world whose ticks seldom need Python, so that many of them run at once."""

from typing import Annotated

import numpy as np

import animalcule as ac
from animalcule import Phase, Read, Write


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
