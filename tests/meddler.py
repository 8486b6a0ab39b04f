"""A mod for any world, which leans on everything that a tick can depend on."""

from typing import Annotated

import numpy as np

import animalcule as ac


class Mood(ac.Field, shape=3, dtype=np.float64):
    """Sums of all that it has seen."""


class Memory(ac.Record):
    def __init__(self):
        self.notes = {"seen": 0}


class Nudged(ac.Event):
    """The player nudged it."""


def main_table(sim):
    return next(iter(sim.tables.values()))


@ac.system(ac.Phase.PREPARE)
def brood(
    sim: ac.Simulation,
    mood: ac.Write[Mood],
    memory: Memory,
    nudges: ac.Happened[Nudged],
    season: Annotated[float, ac.Param(0, 1, "It sets this itself.")] = 0.0,
):
    mood[:] += (sim.selected + sum(sim.held), memory.notes["seen"] + season, sim.total(Nudged))
    memory.notes["seen"] += len(nudges)
    sim.set(season=float(mood.sum() % 1 * 0.5 + 0.3))


@ac.system(ac.Phase.RECORD, every=2)
def breed_and_kill_late(
    births: ac.Write[ac.Births], dead: ac.Write[ac.Dead], rng: np.random.Generator
):
    if len(births) > 5:
        births[rng.integers(len(births))] += 1
        dead[rng.integers(len(dead))] = True


@ac.action()
def nudge(sim: ac.Simulation, rng: np.random.Generator):
    sim.emit(Nudged, value=rng.random())
    if len(table := main_table(sim)) > 5:
        table["births"][rng.integers(len(table))] = 1
        table.kill([rng.integers(len(table))])
