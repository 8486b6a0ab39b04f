"""A world that says nothing of its creatures. Vigour is inherited, and the east is fertile."""

from typing import Annotated

import numpy as np

import animalcule as ac
from animalcule.systems.chronicle import Founded, Lineage


class Vigour(ac.Component, default=0.1, within=(0, 1), inherit=True):
    """The chance of a seedling in each tick."""


def plant(sim: ac.Simulation, rng: np.random.Generator):
    sim["trees"].spawn(5, position=rng.uniform(0, 40, (5, 2)))


@ac.system(ac.Phase.LIVE, python=True)
def seed_and_fall(
    position: ac.Read[ac.Position],
    vigour: ac.Read[Vigour],
    births: ac.Write[ac.Births],
    dead: ac.Write[ac.Dead],
    rng: np.random.Generator,
    room: Annotated[int, ac.Param(1, 1000, "trees that the grove feeds")] = 200,
):
    births[:] = rng.random(len(dead)) < vigour * np.where(position[:, 0] > 20, 1.2, 1)
    dead[:] = rng.random(len(dead)) < 0.1 * len(dead) / room


@ac.system(ac.Phase.BIRTH, python=True)
def speciate(sim: ac.Simulation, rows: ac.Newborn, ids: ac.Read[ac.Id], lineage: ac.Write[Lineage]):
    for i in rows:
        if ids[i] % 10 == 0:
            sim.emit(Founded, ids[i], 0, 0, lineage[i])
            lineage[i] = ids[i]


@ac.layer
def trees(position: ac.Read[ac.Position]):
    yield ac.Discs(position, 0.3, "#5fbf77")


GROVE = ac.World(
    name="grove",
    space=ac.Space(40, 40),
    tables={"trees": ac.Population([ac.Position, Vigour, Lineage], limit=1000)},
    setup=[plant],
    systems=[seed_and_fall, speciate],
    layers=[trees],
)
