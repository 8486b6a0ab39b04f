"""Sheep eat grass, wolves eat sheep, and both boom and crash. After Uri Wilensky (1997)."""

from typing import Annotated, NamedTuple

import numpy as np

import animalcule as ac
from animalcule import Births, Dead, Id, Neighbours, Param, Phase, Position, Random, Read, Write

SIDE, GRASS_MEAL, SHEEP_MEAL = 100, 5, 13
STEPS = np.array([(x, y) for x in (-1, 0, 1) for y in (-1, 0, 1) if x or y], np.float32)
Count = Annotated[int, Param(0, 100_000, "How many there are at the start.")]
Regrowth = Annotated[int, Param(1, 100, "Ticks until eaten grass is back.", default=10)]
Chance = Annotated[float, Param(0, 1, "The chance of breeding in a tick.", default=0.4)]


class Sheep(ac.Tag):
    """Marks the flock."""


class Energy(ac.Component, inherit=True):
    """A step costs 1, and an animal that runs out dies."""


class Bare(ac.Field, dtype=np.int32, shape=(SIDE, SIDE)):
    """Ticks until each square's grass is grown."""


class Animals(NamedTuple):
    ids: Read[Id]
    at: Write[Position]
    energy: Write[Energy]


def stock(sim: ac.Simulation, rng: np.random.Generator, sheep: Count = 1000, wolves: Count = 500):
    for name, count, meal in ("sheep", sheep, GRASS_MEAL), ("wolves", wolves, SHEEP_MEAL):
        position = rng.integers(SIDE, size=(count, 2)) + 0.5
        sim[name].spawn(count, position=position, energy=rng.integers(2 * meal, size=count) + 1)
    wait = rng.integers(int(sim.params["regrowth"]), size=(SIDE, SIDE)) + 1
    sim[Bare][:] = wait * (rng.random((SIDE, SIDE)) < 0.5)


@ac.system(Phase.MOVE)
def roam(herd: Animals, random: Random):
    """Step to one of the eight squares around. Both tables fit, so both roam."""
    for i in range(len(herd.ids)):
        dx, dy = STEPS[random.below(8, herd.ids[i], 0)]
        herd.at[i] = herd.at[i, 0] + dx, herd.at[i, 1] + dy
        herd.energy[i] -= 1


@ac.system(Phase.INTERACT, on="sheep")
def graze(at: Read[Position], energy: Write[Energy], bare: Write[Bare], regrowth: Regrowth):
    """Eat the grass underfoot, and let all grass grow."""
    for i, (x, y) in enumerate(at):
        if bare[int(y), int(x)] == 0:
            energy[i] += GRASS_MEAL
            bare[int(y), int(x)] = regrowth
    bare -= bare > 0


@ac.system(Phase.INTERACT, on="wolves")
def hunt(pack: Animals, flock: Neighbours[Sheep], eaten: Write[Dead, Sheep]):
    """Eat one sheep on the same square."""
    buffer = flock.buffer()
    for i, (x, y) in enumerate(pack.at):
        for j in flock.within(x, y, 0.1, buffer):
            if not eaten[j]:
                eaten[j], pack.energy[i] = True, pack.energy[i] + SHEEP_MEAL
                break


@ac.system(Phase.LIVE, on="sheep")
def live(herd: Animals, dead: Write[Dead], births: Write[Births], random: Random, lambing: Chance):
    """Starve, or by chance share energy with a child."""
    for i in range(len(herd.ids)):
        dead[i] |= herd.energy[i] < 0
        if not dead[i] and random.uniform(herd.ids[i], 0) < lambing:
            births[i], herd.energy[i] = 1, herd.energy[i] / 2


@ac.metric
def animals(sim: ac.Simulation):
    """How many are alive."""
    return {name: len(table) for name, table in sim.tables.items()}


@ac.layer
def pasture(sim: ac.Simulation, bare: Read[Bare], regrowth: Regrowth):
    yield ac.Picture(ac.ramp(bare, 0, regrowth, ["#24603c", "#33442a", "#2b2419"]), smooth=False)
    yield ac.Discs(sim["sheep"][Position], 0.4, "#f4f1e8")
    yield ac.Discs(sim["wolves"][Position], 0.4, "#f0703c")


wolves_live = live.using(on="wolves", name="wolves_live", renamed={"lambing": "cubbing"})
ANIMAL = [Position, Energy]
WORLD = ac.World(
    name="wolf_sheep",
    space=ac.Space(SIDE, SIDE),
    tables={"sheep": ac.Population([Sheep, *ANIMAL]), "wolves": ac.Population(ANIMAL)},
    setup=[stock],
    systems=[roam, graze, hunt, live, wolves_live],
    defaults={"cubbing": 0.2},
    metrics=[animals],
    chart_every=2,
    layers=[pasture],
    pace=15,
)
