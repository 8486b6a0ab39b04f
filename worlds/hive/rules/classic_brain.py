"""The Life Engine's controller: a random walk, overruled by what to do about the nearest thing.

The older brain is one table of reactions. The newer is a state machine, with a table for each eye
and state, which also names the next state.
"""

import enum
from typing import NamedTuple

import numpy as np

from animalcule import Component, Pool, Write, WritePool, kernel

from .bodies import Bodies, Pose, count_kind
from .grid import MOD_CELL, Square
from .moves import Lifted, try_step, try_turn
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


COLUMNS = (Reactions, MoveRange, Steps, Dazed, Decisions, BrainStates, BrainState, IndependentEyes)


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
    body: Lifted, pose: Pose, walkers: Walkers, nearest: Sighting, eye: int, bits: int, turns: bool
) -> Pose:
    """The cell `eye` saw `nearest`, which is off the grid if none saw anything."""
    bodies, i, seen, reaction = body.bodies, body.row, -1, Reaction.IGNORE.value
    if nearest.square >= 0:
        seen = bodies.squares.flat[nearest.square] + 0
        seen = Square.ARMOR.value if seen == MOD_CELL else seen
        reaction = walkers.reactions[i, seen] + 0
    if walkers.decisions.length(i) or reaction > Reaction.CHASE:
        reaction = _decide(bodies, walkers, i, eye, seen, reaction)
        return _obey(body, pose, walkers, reaction, nearest.direction, bits, turns)
    course, steps, steered = bodies.course[i] + 0, walkers.steps[i] + 1, False
    if walkers.dazed[i] > 0:
        walkers.dazed[i] -= 1
    elif reaction != Reaction.IGNORE:
        course, steps, steered = (nearest.direction + _VEER[reaction]) & 3, 0, True
    moved, pose = try_step(body, pose, course)
    if not moved or (steps > walkers.move_range[i] and not steered):
        course, steps = (bits >> 28) & 3, 0
        if turns:
            turned, pose = try_turn(body, pose, bits >> 30)
            if steered and not turned:
                walkers.dazed[i] = walkers.move_range[i] + 1
    bodies.course[i], walkers.steps[i] = course, steps
    return pose


@kernel
def _decide(
    bodies: Bodies, walkers: Walkers, i: int, cell: int, seen: int, first_reaction: int
) -> int:
    """Step the state machine. Seeing nothing at all puts it back in its first state."""
    states, tables = walkers.states[i] + 0, walkers.decisions.length(i)
    if seen < 0 or not tables:
        walkers.state[i] = 0
        return first_reaction
    start, table = bodies.cells.start(i), min(walkers.state[i], states - 1)
    if walkers.independent_eyes[i]:
        eye = count_kind(bodies.cells.data, (start, start + cell), Square.EYE)
        table += eye * states if (eye + 1) * states <= tables else 0
    at = walkers.decisions.start(i) + table
    walkers.state[i] = walkers.decisions.data[at, seen, NEXT_STATE]
    return walkers.decisions.data[at, seen, REACTION] + 0 if table else first_reaction


@kernel
def _obey(
    body: Lifted, pose: Pose, walkers: Walkers, reaction: int, gaze: int, bits: int, turns: bool
) -> Pose:
    """The newer walk. A turn takes the tick, and ends on a random course."""
    course, i = body.bodies.course, body.row
    if reaction == Reaction.STOP:
        return pose
    if reaction >= Reaction.TURN_LEFT:
        rotation = pose.rotation + (3 if reaction == Reaction.TURN_LEFT else 1)
        turned, pose = try_turn(body, pose, rotation) if turns else (True, pose)
        if turned:
            course[i], walkers.steps[i] = bits & 3, 0
        return pose
    if reaction != Reaction.IGNORE:
        course[i], walkers.steps[i] = (gaze + _VEER[reaction]) & 3, 0
    elif walkers.steps[i] > walkers.move_range[i]:
        pose = _swerve(body, pose, walkers, bits, turns)
    moved, pose = try_step(body, pose, course[i])
    if not moved:
        return _swerve(body, pose, walkers, bits >> 4, turns)
    walkers.steps[i] += 1
    return pose


@kernel
def _swerve(body: Lifted, pose: Pose, walkers: Walkers, bits: int, turns: bool) -> Pose:
    body.bodies.course[body.row], walkers.steps[body.row] = bits & 3, 0
    return try_turn(body, pose, bits >> 2)[1] if turns else pose
