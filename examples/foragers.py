"""Random brains learn to find seeds. Nothing scores them: those who eat have children."""

from enum import IntEnum
from typing import NamedTuple

import numpy as np

import animalcule as ac
from animalcule import Heading, Neighbours, Phase, Position, Read, Write
from animalcule.systems import brains, chronicle, life, physics, replication, sensing

Sector = IntEnum("Sector", "FAR_LEFT LEFT AHEAD RIGHT FAR_RIGHT", start=0)
SIZE, FORAGERS, SEEDS, SIGHT, REACH = (640, 360), 100, 200, 50, 3


class Seed(ac.Tag):
    """Marks the food."""


class Sight(ac.Component, shape=Sector):
    """How close the nearest seed is, in each sector."""


class Turn(ac.Component):
    """From hard left to hard right."""


class Mind(brains.Brain, inputs=Sight, outputs=Turn, hidden=3):
    """Steers by sight."""


class Vision(replication.Gene, within=(0.3, 6.2)):
    """The angle that its sectors span."""


class Meals(ac.Component):
    """Seeds eaten in its life."""


class Starved(ac.Cause):
    """It ate too little for its age."""


class Body(NamedTuple):
    at: Read[Position]
    heading: Write[Heading]
    meals: Write[Meals]
    births: Write[ac.Births]


def populate(sim: ac.Simulation, rng: np.random.Generator):
    sim["seeds"].spawn(SEEDS, position=rng.random((SEEDS, 2)) * SIZE)
    position, heading = rng.random((FORAGERS, 2)) * SIZE, rng.uniform(-np.pi, np.pi, FORAGERS)
    sim["foragers"].spawn(FORAGERS, position=position, heading=heading)


@ac.system(Phase.SENSE)
def look(body: Body, near: Neighbours[Seed], view: Read[Vision], sight: Write[Sight]):
    """Show each brain the seeds in front of it."""
    buffer = near.buffer()
    for i, at in enumerate(body.at):
        sensing.see(near, at, body.heading[i], SIGHT, view[i], buffer, sight[i])


@ac.system(Phase.INTERACT)
def eat(body: Body, near: Neighbours[Seed], seeds: Write[Position, Seed], random: ac.Random):
    """Each meal makes a child, if there is room, and another seed falls elsewhere."""
    buffer = near.buffer()
    for i, at in enumerate(body.at):
        for j in near.within(at[0], at[1], REACH, buffer):
            seeds[j] = random.uniform(j, 0) * SIZE[0], random.uniform(j, 1) * SIZE[1]
            body.meals[i] += 1
            body.births[i] += 1


@ac.system(Phase.LIVE)
def live(body: Body, turn: Read[Turn], age: Read[life.Age], starved: Write[Starved]):
    """Turn as the brain says. Each meal buys a little less life than the last."""
    body.heading[:] += 0.3 * turn
    starved[:] = age > 200 * np.sqrt(1 + body.meals)


@ac.metric
def harvest(meals: Read[Meals], age: Read[life.Age]):
    """Seeds that a forager gathers in 1,000 ticks."""
    return 1000 * meals.sum() / age.sum() if age.any() else np.nan


@ac.layer
def meadow(sim: ac.Simulation, body: Body, kin: Read[chronicle.Lineage]):
    colours = chronicle.lineage_colours(sim.record(ac.Chronicle), kin)
    yield ac.Discs(sim["seeds"][Position], 1.6, "#e9dc9a")
    yield ac.Discs(body.at, 5, colours, body.heading, opening=0.6, relief=0.5)


FORAGER = [Position, Heading, Mind, Vision, Meals, life.Age, Starved]
WORLD = ac.World(
    name="foragers",
    space=ac.Space(*SIZE),
    tables={"foragers": ac.Population(FORAGER, FORAGERS), "seeds": ac.Population([Seed, Position])},
    setup=[populate],
    systems=[look, physics.walk, eat, live],
    metrics=[harvest],
    layers=[meadow],
)
