"""The Life Engine's controller: a random walk, overruled by what to do about the nearest thing.

The older brain is one table of reactions. The newer is a state machine, with a table for each eye
and state, which also names the next state.
"""

import enum
from typing import NamedTuple

import numpy as np

from animalcule import Component, Pool, Write, WritePool, kernel

from .bodies import Bodies, count_eyes, try_step, try_turn
from .grid import MOD_CELL, Square, is_inside
from .sight import Sighting


class Reaction(enum.IntEnum):
    """The older brain knows the first three. Left and right are those of the eye's line."""

    IGNORE = 0
    FLEE = 1
    CHASE = 2
    GO_LEFT = 3
    GO_RIGHT = 4
    STOP = 5
    TURN_LEFT = 6
    TURN_RIGHT = 7


_INNATE = {Square.FOOD: Reaction.CHASE, Square.KILLER: Reaction.FLEE}
INSTINCTS = tuple(int(_INNATE.get(square, Reaction.IGNORE)) for square in Square)
MOST_STEPS = 1 << 30
MOST_STATES = 255
REACTION, NEXT_STATE = range(2)
"""The numbers of one decision."""
_VEER = np.array([0, 2, 0, 3, 1])
"""For each `Reaction` that sets a course: quarter turns from the way that the eye looks."""


class Reactions(
    Component, dtype=np.uint8, shape=Square, default=INSTINCTS, within=Reaction, inherit=True
):
    """What a classic organism does about the nearest thing: its first eye's, in its first state."""


class Decisions(Pool, dtype=np.uint8, shape=(len(Square), 2), inherit=True):
    """A state machine's tables, by eye and then state. `Reactions` overrules the first of them."""


class BrainStates(Component, dtype=np.uint8, default=1, within=(1, MOST_STATES), inherit=True):
    """How many states its state machine has."""


class BrainState(Component, dtype=np.uint8, within=(0, MOST_STATES - 1)):
    """The state that it is in."""


class IndependentEyes(Component, dtype=np.bool_, inherit=True):
    """Whether each eye has tables of its own. If not, all use the first eye's."""


class MoveRange(Component, dtype=np.int32, default=4, within=(-1, MOST_STEPS), inherit=True):
    """Steps that a classic organism takes before it picks a new course."""


class Steps(Component, dtype=np.int32, within=(0, MOST_STEPS + 1)):
    """Steps on its present course."""


class Dazed(Component, dtype=np.int32, within=(0, MOST_STEPS + 1)):
    """Ticks for which the older brain ignores its eyes, after they led it into a corner."""


class Walkers(NamedTuple):
    reactions: Write[Reactions]
    decisions: WritePool[Decisions]
    states: Write[BrainStates]
    state: Write[BrainState]
    independent_eyes: Write[IndependentEyes]
    move_range: Write[MoveRange]
    steps: Write[Steps]
    dazed: Write[Dazed]


@kernel(inline=True)
def walk(
    bodies: Bodies,
    walkers: Walkers,
    i: int,
    nearest: Sighting,
    eye: int,
    bits: int,
    rotation: bool,
    food_blocks: bool,
) -> None:
    """The cell `eye` saw `nearest`, which is off the grid if none saw anything."""
    seen, reaction = -1, Reaction.IGNORE.value
    if is_inside(bodies.squares, nearest.x, nearest.y):
        seen = bodies.squares[nearest.y, nearest.x] + 0
        seen = Square.ARMOR.value if seen == MOD_CELL else seen
        reaction = walkers.reactions[i, seen] + 0
    if walkers.decisions.length(i) or reaction > Reaction.CHASE:
        reaction = _decide(bodies, walkers, i, eye, seen, reaction)
        _obey(bodies, walkers, i, reaction, nearest.direction, bits, rotation, food_blocks)
        return
    walkers.steps[i] += 1
    steered = False
    if walkers.dazed[i] > 0:
        walkers.dazed[i] -= 1
    elif reaction != Reaction.IGNORE:
        steered = True
        bodies.course[i], walkers.steps[i] = (nearest.direction + _VEER[reaction]) & 3, 0
    moved = try_step(bodies, i, bodies.course[i] & 3, food_blocks)
    if not moved or (walkers.steps[i] > walkers.move_range[i] and not steered):
        bodies.course[i], walkers.steps[i] = (bits >> 28) & 3, 0
        if rotation and not try_turn(bodies, i, bits >> 30, food_blocks) and steered:
            walkers.dazed[i] = walkers.move_range[i] + 1


@kernel
def _decide(
    bodies: Bodies, walkers: Walkers, i: int, cell: int, seen: int, first_reaction: int
) -> int:
    """Step the state machine. Seeing nothing at all puts it back in its first state."""
    states, tables = walkers.states[i] + 0, walkers.decisions.length(i)
    if seen < 0 or not tables:
        walkers.state[i] = 0
        return first_reaction
    eye = (
        count_eyes(bodies.cells.data, (bodies.cells.start(i), cell))
        if walkers.independent_eyes[i]
        else 0
    )
    table = (eye * states if (eye + 1) * states <= tables else 0) + min(
        walkers.state[i], states - 1
    )
    at = walkers.decisions.start(i) + table
    walkers.state[i] = walkers.decisions.data[at, seen, NEXT_STATE]
    return walkers.decisions.data[at, seen, REACTION] + 0 if table else first_reaction


@kernel
def _obey(
    bodies: Bodies,
    walkers: Walkers,
    i: int,
    reaction: int,
    gaze: int,
    bits: int,
    rotation: bool,
    food_blocks: bool,
) -> None:
    """The newer walk. A turn takes the tick, and ends on a random course."""
    if reaction == Reaction.STOP:
        return
    if reaction >= Reaction.TURN_LEFT:
        turned = bodies.rotation[i] + (3 if reaction == Reaction.TURN_LEFT else 1)
        if not rotation or try_turn(bodies, i, turned, food_blocks):
            bodies.course[i], walkers.steps[i] = bits & 3, 0
        return
    if reaction != Reaction.IGNORE:
        bodies.course[i], walkers.steps[i] = (gaze + _VEER[reaction]) & 3, 0
    elif walkers.steps[i] > walkers.move_range[i]:
        _swerve(bodies, walkers, i, bits, rotation, food_blocks)
    if try_step(bodies, i, bodies.course[i] & 3, food_blocks):
        walkers.steps[i] += 1
    else:
        _swerve(bodies, walkers, i, bits >> 4, rotation, food_blocks)


@kernel
def _swerve(
    bodies: Bodies, walkers: Walkers, i: int, bits: int, rotation: bool, food_blocks: bool
) -> None:
    bodies.course[i], walkers.steps[i] = bits & 3, 0
    if rotation:
        try_turn(bodies, i, bits >> 2, food_blocks)
