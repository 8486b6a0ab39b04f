"""Takes in new agents: the world's own young, and whatever a mod or a program has added.

Each is given a lineage, which holds those that are still like its founder in diet and species tag.
One without a `LineageType` is yet to be taken in. What the caller has set stays: only a copy
mutates, and only one that lies on its mother is moved.
"""

import math
from typing import NamedTuple

import numpy as np

from animalcule import (
    Array,
    Component,
    Emit,
    Epithet,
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
    Space,
    Table,
    Write,
    kernel,
    system,
)
from animalcule.systems.chronicle import Founded, Lineage
from animalcule.systems.life import COUNT, Generation
from animalcule.systems.physics import cosine, sine

from .body import Body, Born, Budded, Hybrid, Mated, Spawned, State
from .genes import SEA_LUNGS, TINY_RADIUS, USUAL_RADIUS, Diet, Gene, Genes
from .variation import Genomes, Heredity, vary

_LINEAGE_GAP = 450
"""The mean kin range of founders."""


class LineageType(Component, shape=2, default=(0, -1), within=(-1e6, 1e6)):
    """The species tag and the diet of its lineage's founder. A newcomer's diet is -1."""


class Lineages(NamedTuple):
    ids: Read[Id]
    position: Read[Position]
    genes: Read[Genes]
    lineage: Write[Lineage]
    types: Write[LineageType]
    founded: Emit[Founded]


class Arrived(Event):
    """Some agent has yet to be given its lineage."""


class Father(Component, dtype=np.int32, default=-1, scratch=True):
    """The row of its father, until it is taken in."""


class _Family(NamedTuple):
    mother: Read[Parent]
    father: Read[Father]
    position: Write[Position]
    heading: Write[Heading]
    body: Write[Body]
    generation: Write[Generation]
    hybrid: Write[Hybrid]
    born: Emit[Born]
    budded: Emit[Budded]
    mated: Emit[Mated]


@kernel
def _diet(genes: Array) -> int:
    diet = 0
    for other in range(1, 3):
        if genes[Gene.PLANT_STOMACH + other] > genes[Gene.PLANT_STOMACH + diet]:
            diet = other
    return diet


@kernel
def _epithet(genes: Array) -> int:
    if _diet(genes) == Diet.CARNIVORE:
        return Epithet.HUNTING.value
    if not TINY_RADIUS < genes[Gene.RADIUS] < 2 * USUAL_RADIUS:
        return Epithet.TINY.value if genes[Gene.RADIUS] <= TINY_RADIUS else Epithet.HUGE.value
    return Epithet.SWIMMING.value if genes[Gene.LUNGS] <= SEA_LUNGS else Epithet.GRAZING.value


@kernel
def _set_type(line: Lineages, row: int) -> None:
    line.types[row, 0], line.types[row, 1] = line.genes[row, Gene.SPECIES], _diet(line.genes[row])


@kernel
def found_lineage(line: Lineages, row: int) -> None:
    x, y, who = line.position[row, 0], line.position[row, 1], line.ids[row]
    line.founded.emit(who, x, y, line.lineage[row], _epithet(line.genes[row]))
    line.lineage[row] = who
    _set_type(line, row)


@kernel
def _join_lineage(line: Lineages, row: int, kin: int) -> bool:
    """Join that of another row, if this one is of its type."""
    tag, diet, genes = line.types[kin, 0], line.types[kin, 1], line.genes[row]
    if abs(genes[Gene.SPECIES] - tag) > _LINEAGE_GAP or _diet(genes) != diet:
        return False
    line.types[row, 0], line.types[row, 1] = tag, diet
    line.lineage[row] = line.lineage[kin]
    return True


@kernel
def _are_alike(column: Array, row: int, other: int) -> bool:
    differences = 0
    for k in range(column.shape[1]):
        differences += column[row, k] != column[other, k]
    return differences == 0


@kernel
def colour_in(body: Array, genes: Array) -> None:
    if not (body[State.RED] or body[State.GREEN] or body[State.BLUE]):
        for channel in range(3):
            body[State.RED + channel] = genes[Gene.RED + channel]


@kernel
def _lay(family: _Family, row: int, baby: int, litter: int, radius: float, space: Space) -> None:
    """The young lie in an arc behind their mother."""
    distance, position = radius * (2 + 0.3 * litter), family.position[row]
    facing = family.heading[family.mother[row]] + math.pi * (0.5 + (baby + 0.5) / litter)
    x, y = position[0] + distance * cosine(facing), position[1] + distance * sine(facing)
    position[0], position[1] = space.confine(x, y)


@kernel
def _announce(family: _Family, ids: Array, mother: int, father: int, litter: int) -> None:
    position = family.position
    if father < 0:
        family.budded.emit(ids[mother], position[mother, 0], position[mother, 1], -1, litter)
        return
    for one, other in ((mother, father), (father, mother)):
        family.mated.emit(ids[one], position[one, 0], position[one, 1], ids[other], litter)


@system(Phase.BIRTH, when=Newborn)
def take_in_newborn(
    family: _Family, genomes: Genomes, line: Lineages, space: Space, random: Random, rules: Heredity
) -> None:
    """Lay each child behind its mother, cross and mutate it, and give it a lineage."""
    ids, genes, generation = line.ids, genomes.genes, family.generation
    litters, laid = np.zeros(len(ids), np.int32), np.zeros(len(ids), np.int32)
    for row in range(len(ids)):
        if family.mother[row] >= 0 and line.types[row, 1] < 0:
            litters[family.mother[row]] += 1
    for row in range(len(ids)):
        mother, father = np.int64(family.mother[row]), np.int64(family.father[row])
        if mother < 0 or line.types[row, 1] >= 0:
            continue
        if _are_alike(family.position, row, mother):  # type: ignore[arg-type]
            _lay(family, row, laid[mother], litters[mother], genes[mother, Gene.RADIUS], space)
            family.heading[row] = math.tau * random.uniform(ids[row], 0) - math.pi
        if _are_alike(genes, row, mother):  # type: ignore[arg-type]
            vary(genomes, row, father, random.fork(ids[row], 1), rules)  # type: ignore[arg-type]
            family.body[row, State.DISCOMFORT] = family.body[mother, State.DISCOMFORT]
        if father >= 0:
            generation[row] = max(generation[row], min(generation[father] + 1, COUNT[1]))
            family.hybrid[row] = True
        colour_in(family.body[row], genes[row])
        x, y = family.position[row, 0], family.position[row, 1]
        family.born.emit(ids[row], x, y, ids[mother], generation[row])
        if not _join_lineage(line, row, mother):  # type: ignore[arg-type]
            found_lineage(line, row)
        laid[mother] += 1
        if laid[mother] == litters[mother]:
            _announce(family, ids, mother, father, litters[mother])  # type: ignore[arg-type]


@kernel
def _find_kin(line: Lineages, row: int) -> None:
    """Join the lineage of its kind, or found one. An orphan can only stay in its own."""
    own = line.lineage[row]
    for kin in range(len(line.ids)):
        if (own < 0 or own == line.lineage[kin]) and _join_lineage(line, row, kin):
            return
    found_lineage(line, row)


@system(Phase.BIRTH, when=Newborn)
def take_in_strays(
    line: Lineages,
    body: Write[Body],
    generation: Read[Generation],
    born: Emit[Born],
    spawned: Emit[Spawned],
) -> None:
    """Count each new agent that has no mother, and give it a lineage."""
    for row in range(len(line.ids)):
        if line.types[row, 1] < 0:
            who, lineage = line.ids[row], line.lineage[row]
            x, y = line.position[row, 0], line.position[row, 1]
            is_orphan = generation[row] > 0 and lineage >= 0 and lineage != who
            if is_orphan:
                born.emit(who, x, y, -1, generation[row])
            else:
                spawned.emit(who, x, y, -1, 0.0)
            if is_orphan or lineage < 0:
                _find_kin(line, row)
            else:
                _set_type(line, row)
            colour_in(body[row], line.genes[row])


@system(Phase.PREPARE)
def find_latecomers(
    types: Read[LineageType], lineage: Read[Lineage], arrived: Emit[Arrived]
) -> None:
    """Spare the usual tick, in which nobody has been added, the cost of looking in Python."""
    waiting = 0
    for i in range(len(types)):
        waiting += (types[i, 1] < 0) | (lineage[i] < 0)
    if waiting:
        arrived.emit(-1, 0.0, 0.0, -1, 0.0)


@system(Phase.PREPARE, when=Arrived)
def take_in_latecomers(sim: Simulation, types: Read[LineageType], mother: Write[Parent]) -> None:
    """Take in the agents that were added after the last tick's births."""
    known = mother.copy()
    for row in np.flatnonzero(types[:, 1] < 0).tolist():
        mother[row] = _mother_beneath(sim["agents"], row)
    if (mother >= 0).any():
        sim.call(take_in_newborn)
    mother[:] = known
    sim.call(take_in_strays)


def _mother_beneath(agents: Table, row: int) -> int:
    """`Parent` lasts for one tick and is not saved, but a child still lies where its mother is."""
    if not agents[Generation][row]:
        return -1
    candidates = np.flatnonzero(agents[Generation] == agents[Generation][row] - 1)
    beneath = candidates[(agents[Position][candidates] == agents[Position][row]).all(axis=1)]
    return int(beneath[0]) if len(beneath) else -1
