"""What a hatchling takes from its parent: a place in the family, and perhaps a shape."""

import math
from typing import Annotated

import numpy as np

from animalcule import (
    Component,
    Emit,
    Epithet,
    Field,
    Happened,
    Heading,
    Id,
    Newborn,
    Param,
    Parent,
    Phase,
    Position,
    Random,
    Read,
    Rows,
    Write,
    system,
)
from animalcule.systems.chronicle import Founded, Lineage
from animalcule.systems.life import Generation

from .components import Hatched, Mouth, Outline
from .swimming import Arc, random_course

WIDEST_MOUTH = 70.0
MouthDegrees = Annotated[
    float, Param(0, WIDEST_MOUTH, "half the parents' opening, in degrees; 0 is a sphere", 60.0)
]


class Sculpted(Component, dtype=np.bool_, inherit=True):
    """Whether it has the parents' shape, and so follows the mouth parameter."""


class CarvedMouth(Field, within=(0, WIDEST_MOUTH)):
    """The mouth parameter as it was last applied."""


@system(Phase.PREPARE)
def carve_mouths(
    rows: Rows,
    mouths: Write[Mouth],
    sculpted: Read[Sculpted],
    carved: Write[CarvedMouth],
    mouth: MouthDegrees,
) -> None:
    """Reshape the parents when the mouth parameter changes. Until then an edited mouth stays."""
    if carved[0] != mouth:
        carved[0] = mouth
        for i in rows:
            if sculpted[i]:
                mouths[i] = math.radians(mouth)


@system(Phase.BIRTH, when=Newborn)
def round_up(
    rows: Newborn,
    mouths: Write[Mouth],
    outlines: Write[Outline],
    sculpted: Write[Sculpted],
    offspring_are_spheres: Annotated[
        bool, Param(help="as in the lab; switched off, a hatchling has its parent's shape")
    ] = True,
) -> None:
    """A pile rounds up into a sphere, whatever the shape of its builder."""
    if offspring_are_spheres:
        for i in rows:
            mouths[i], outlines[i], sculpted[i] = 0, 0, False


@system(Phase.BIRTH, when=Newborn)
def count_generations(
    rows: Newborn,
    ids: Read[Id],
    parent: Read[Parent],
    position: Read[Position],
    from_piles: Happened[Hatched],
    hatched: Emit[Hatched],
) -> None:
    """Count a child that a mod asked for as a hatch."""
    for i in rows:
        counted = parent[i] < 0
        for k in range(len(from_piles)):
            counted |= from_piles[k]["subject"] == ids[i]
        if not counted:
            hatched.emit(ids[i], position[i, 0], position[i, 1], ids[parent[i]], 0.0)


@system(Phase.PREPARE)
def take_in_latecomers(
    ids: Read[Id],
    position: Read[Position],
    heading: Write[Heading],
    arc: Write[Arc],
    generation: Read[Generation],
    lineage: Write[Lineage],
    hatched: Emit[Hatched],
    founded: Emit[Founded],
    random: Random,
) -> None:
    """A child added after the last tick's births has no arc yet, and still its parent's name."""
    for i in range(len(ids)):
        if arc[i] == 0 and generation[i] > 0 and 0 <= lineage[i] != ids[i]:
            heading[i], arc[i] = random_course(random, ids[i])
            hatched.emit(ids[i], position[i, 0], position[i, 1], lineage[i], 0.0)
            founded.emit(ids[i], position[i, 0], position[i, 1], lineage[i], Epithet.PLAIN)
            lineage[i] = ids[i]


@system(Phase.BIRTH, when=Newborn)
def join_family(
    rows: Newborn,
    ids: Read[Id],
    position: Read[Position],
    mouths: Read[Mouth],
    outlines: Read[Outline],
    lineage: Write[Lineage],
    founded: Emit[Founded],
) -> None:
    """Bots are few, so each has a name and a branch of the family tree to itself."""
    for i in rows:
        epithet = Epithet.BUILDING if mouths[i] > 0 or outlines[i].any() else Epithet.ROUND
        founded.emit(ids[i], position[i, 0], position[i, 1], lineage[i], epithet)
        lineage[i] = ids[i]
