"""What a hatchling takes from its parent: a generation, a place in the family, perhaps a mouth."""

import math
from typing import Annotated

import numpy as np

from ...engine.public import (
    Component,
    Emit,
    Epithet,
    Field,
    Id,
    Newborn,
    Param,
    Parent,
    Phase,
    Position,
    Read,
    Rows,
    Write,
    system,
)
from ..chronicle import Founded, Lineage
from ..life import Generation, TopGeneration
from .components import Mouth

WIDEST_MOUTH = 70.0
MouthDegrees = Annotated[
    float, Param(0, WIDEST_MOUTH, "half the parents' opening, in degrees; 0 is a sphere", 60.0)
]


class Sculpted(Component, dtype=np.bool_, inherit=True):
    """Whether it has the parents' shape, and so follows the mouth parameter."""


class CarvedMouth(Field):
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


@system(Phase.BIRTH)
def round_up(
    rows: Newborn,
    mouths: Write[Mouth],
    sculpted: Write[Sculpted],
    offspring_are_spheres: Annotated[
        bool, Param(help="as in the lab; switched off, a hatchling has its parent's mouth")
    ] = True,
) -> None:
    """A pile rounds up into a sphere, whatever the shape of its builder."""
    if offspring_are_spheres:
        for i in rows:
            mouths[i], sculpted[i] = 0, False


@system(Phase.BIRTH)
def count_generations(
    rows: Newborn, parent: Read[Parent], generation: Write[Generation], top: Write[TopGeneration]
) -> None:
    """A hatchling is one generation on from its parent."""
    for i in rows:
        generation[i] = generation[parent[i]] + 1 if parent[i] >= 0 else 0
        top[0] = max(top[0], generation[i])


@system(Phase.BIRTH)
def join_family(
    rows: Newborn,
    ids: Read[Id],
    position: Read[Position],
    mouths: Read[Mouth],
    lineage: Write[Lineage],
    founded: Emit[Founded],
) -> None:
    """Bots are few, so each has a name and a branch of the family tree to itself."""
    for i in rows:
        epithet = Epithet.BUILDING if mouths[i] > 0 else Epithet.ROUND
        founded.emit(ids[i], position[i, 0], position[i, 1], lineage[i], epithet)
        lineage[i] = ids[i]
