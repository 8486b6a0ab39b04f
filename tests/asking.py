"""Ways for an outsider to ask a world for a birth or a death."""

from dataclasses import replace

import animalcule
from animalcule import Births, Dead, Phase, Simulation, Write, system
from animalcule.engine.files.catalogue import Catalogue

PHASES = [Phase.PREPARE, Phase.LIVE, Phase.BIRTH, Phase.RECORD]


def with_system(name, added, **params):
    world = Catalogue()[name]
    world = replace(world, systems=[*world.systems, added])
    return animalcule.load(world, seed=1, set=params, threads=1)


def killing(table, rows, phase, tick=1):
    @system(phase, on=table)
    def smite(sim: Simulation, dead: Write[Dead]):
        if sim.tick == tick:
            dead[rows] = True

    return smite


def bearing(table, rows, phase, children=1, tick=1):
    @system(phase, on=table)
    def bless(sim: Simulation, births: Write[Births]):
        if sim.tick == tick:
            births[rows] = children

    return bless


def alike_after_a_save(sim, path, ticks=3):
    sim.save(path / "now.world")
    loaded = animalcule.load(path / "now.world", threads=1)
    sim.step(ticks)
    loaded.step(ticks)
    return loaded.hash() == sim.hash() and loaded.events.totals == sim.events.totals
