"""The Life Engine's controller: a random walk, overruled by a table of what to chase or flee."""

import enum
from typing import NamedTuple

import numpy as np

from ...engine.public import Component, Random, Write, kernel
from ..lattice.bodies import Bodies, try_step, try_turn
from ..lattice.grid import Square, is_inside
from ..sensing.grid_sight import Sighting


class Reaction(enum.IntEnum):
    IGNORE = 0
    FLEE = 1
    CHASE = 2


_INNATE = {Square.FOOD: Reaction.CHASE, Square.KILLER: Reaction.FLEE}
INSTINCTS = tuple(int(_INNATE.get(square, Reaction.IGNORE)) for square in Square)
MOST_STEPS = 1 << 30
_KINDS = len(Square)


class Reactions(
    Component, dtype=np.uint8, shape=Square, default=INSTINCTS, within=Reaction, inherit=True
):
    """What a classic organism does about the nearest thing that it sees."""


class MoveRange(Component, dtype=np.int32, default=4, within=(-1, MOST_STEPS), inherit=True):
    """Steps that a classic organism takes before it picks a new course."""


class Steps(Component, dtype=np.int32, within=(0, MOST_STEPS + 1)):
    """Steps on its present course."""


class Dazed(Component, dtype=np.int32, within=(0, MOST_STEPS + 1)):
    """Ticks for which it ignores its eyes, after they led it into a corner."""


class Walkers(NamedTuple):
    reactions: Write[Reactions]
    move_range: Write[MoveRange]
    steps: Write[Steps]
    dazed: Write[Dazed]


@kernel(inline=True)
def walk(
    bodies: Bodies,
    walkers: Walkers,
    i: int,
    nearest: Sighting,
    roll: int,
    rotation: bool,
    food_blocks: bool,
) -> None:
    """`nearest` is off the grid if it saw nothing. `roll` is a random number."""
    walkers.steps[i] += 1
    steered = False
    if walkers.dazed[i] > 0:
        walkers.dazed[i] -= 1
    elif is_inside(bodies.squares, nearest.x, nearest.y):
        reaction = walkers.reactions[i, bodies.squares[nearest.y, nearest.x]]
        steered = reaction != Reaction.IGNORE
        if steered:
            bodies.course[i] = (nearest.direction + 2 * (reaction == Reaction.FLEE)) & 3
            walkers.steps[i] = 0
    moved = try_step(bodies, i, bodies.course[i] & 3, food_blocks)
    if not moved or (walkers.steps[i] > walkers.move_range[i] and not steered):
        bodies.course[i], walkers.steps[i] = roll & 3, 0
        if rotation and not try_turn(bodies, i, roll >> 2, food_blocks) and steered:
            walkers.dazed[i] = walkers.move_range[i] + 1


@kernel
def mutate_habits(walkers: Walkers, i: int, sighted: bool, dice: Random) -> None:
    if sighted:
        walkers.reactions[i, dice.below(_KINDS, 0, 0)] = dice.below(3, 0, 1)
        walkers.reactions[i, Square.EMPTY.value] = Reaction.IGNORE
    walkers.move_range[i] = min(max(walkers.move_range[i] + dice.below(4, 0, 2) - 2, 1), MOST_STEPS)


@kernel
def open_first_eye(walkers: Walkers, i: int, dice: Random) -> None:
    """A line that gains sight has a random view of every cell but the killer."""
    for kind in range(Square.MOUTH.value, _KINDS):
        if kind != Square.KILLER:
            walkers.reactions[i, kind] = dice.below(3, 1, kind)
