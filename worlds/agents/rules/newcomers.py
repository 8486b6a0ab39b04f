"""Agents that a mod or a program has added, by `Births`, a `Nursery` or `spawn`.

The world's own rules give every agent a `LineageType`, so one without is yet to be registered.
"""

import math
from collections import Counter

import numpy as np

from animalcule import (
    Array,
    Emit,
    Event,
    Heading,
    Id,
    Newborn,
    Parent,
    Phase,
    Position,
    Random,
    Read,
    Simulation,
    Table,
    maths,
    system,
)
from animalcule.systems.chronicle import Lineage
from animalcule.systems.life import Generation

from .births import (
    Heredity,
    LineageType,
    birth_position,
    emit_at,
    join_lineage,
    mutate_genome,
    register_birth,
)
from .body import Body, Budded, Spawned, State
from .genes import Gene, Genes, diet_of
from .genome import Genome

_UNKNOWN_TYPE = np.array(LineageType.default, np.float32)


class Arrived(Event):
    """Some agent has yet to be given its lineage."""


@system(Phase.PREPARE)
def find_latecomers(
    types: Read[LineageType], lineage: Read[Lineage], arrived: Emit[Arrived]
) -> None:
    """Spare the usual tick, in which nobody has been added, the cost of looking in Python."""
    for i in range(len(types)):
        if types[i, 1] < 0 or lineage[i] < 0:
            arrived.emit(-1, 0.0, 0.0, -1, 0.0)
            return


@system(Phase.BIRTH, when=Newborn)
def take_in_newborn(
    sim: Simulation,
    newborn: Newborn,
    parent: Read[Parent],
    types: Read[LineageType],
    random: Random,
    rules: Heredity,
) -> None:
    """Give the children that a mod has asked for in this tick the birth that others get."""
    if mothers := {row: int(parent[row]) for row in newborn if types[row, 1] < 0}:
        _register(sim, mothers, maths.generator(random), rules)


@system(Phase.PREPARE, when=Arrived)
def take_in_latecomers(
    sim: Simulation, types: Read[LineageType], random: Random, rules: Heredity
) -> None:
    """Do the same for the agents that were added after the last tick's births."""
    if rows := np.flatnonzero(types[:, 1] < 0).tolist():
        agents = sim["agents"]
        mothers = {row: _mother_beneath(agents, row) for row in rows}
        _register(sim, mothers, maths.generator(random), rules)


def _mother_beneath(agents: Table, row: int) -> int:
    """`Parent` lasts for one tick and is not saved, but a child still lies where its mother is."""
    if not agents[Generation][row]:
        return -1
    candidates = np.flatnonzero(agents[Generation] == agents[Generation][row] - 1)
    beneath = candidates[(agents[Position][candidates] == agents[Position][row]).all(axis=1)]
    return int(beneath[0]) if len(beneath) else -1


def _register(
    sim: Simulation, mothers: dict[int, int], rng: np.random.Generator, rules: Heredity
) -> None:
    """What the caller has set stays: only a copy mutates, and only one on its mother is moved."""
    agents, litters, placed = sim["agents"], Counter(mothers.values()), Counter[int]()
    for row, mother in mothers.items():
        if mother >= 0:
            if (agents[Position][row] == agents[Position][mother]).all():
                agents[Position][row] = birth_position(sim, mother, placed[mother], litters[mother])
                agents[Heading][row] = rng.uniform(-math.pi, math.pi)
                placed[mother] += 1
            if (agents[Genes][row] == agents[Genes][mother]).all():
                genome = Genome.of(sim, row)
                mutate_genome(sim, genome, rng, rules)
                genome.give_to(agents, row)
            register_birth(sim, row, agents[Id][mother], agents[LineageType][mother])
        elif agents[Generation][row] and agents[Lineage][row] not in (-1, agents[Id][row]):
            register_birth(sim, row, -1, _lineage_type(agents, agents[Lineage][row]))
        else:
            emit_at(sim, Spawned, row)
            if agents[Lineage][row] < 0:
                join_lineage(sim, row)
            else:
                genes = agents[Genes][row]
                agents[LineageType][row] = genes[Gene.SPECIES], diet_of(genes)
        colour = agents[Body][row, State.RED : State.BLUE + 1]
        if not colour.any():
            colour[:] = agents[Genes][row, Gene.RED : Gene.BLUE + 1]
    for mother, litter in litters.items():
        if mother >= 0:
            emit_at(sim, Budded, mother, value=litter)


def _lineage_type(agents: Table, lineage: int) -> Array:
    types = agents[LineageType][(agents[Lineage] == lineage) & (agents[LineageType][:, 1] >= 0)]
    return np.asarray(types[0] if len(types) else _UNKNOWN_TYPE)
