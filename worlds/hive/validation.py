"""Whether state that was loaded, edited or written by a mod makes sense."""

import numpy as np

from animalcule import Array, Id, Read, ReadPool, Runs, Simulation, Write, kernel

from .mod_cells import mod_names
from .rules.bodies import (
    FACING,
    KIND,
    MOST_OFFSET,
    Body,
    Habit,
    Lifestyle,
    Origin,
    Pose,
    Rotation,
    X,
    Y,
    square_of,
)
from .rules.classic_brain import NEXT_STATE, REACTION, BrainState, BrainStates, Decisions, Reaction
from .rules.grid import Square, Squares
from .rules.recurrent_brain import Thought, Weights, weight_count
from .rules.settling import Unsettled

_KINDS = len(Square)


@kernel
def _cells_are_known(body: Runs, mod_kinds: Array) -> bool:
    known, cells = True, body.data
    for i in range(len(body.spans)):
        for k in range(body.start(i), body.start(i) + body.length(i)):
            listed = Square.MOUTH <= cells[k, KIND] < _KINDS
            for kind in mod_kinds:
                listed |= kind == cells[k, KIND]
            known &= listed and 0 <= cells[k, FACING] < 4
            known &= max(abs(cells[k, X] + 0), abs(cells[k, Y] + 0)) <= MOST_OFFSET
    return known


@kernel
def _are_near(body: Runs, origin: Array, rotation: Array, rows: int, columns: int) -> bool:
    """A move that only goes over the edge is no error: it is blocked, as by a wall."""
    near = True
    for i in range(len(origin)):
        if body.length(i):
            pose = Pose(origin[i, 0] + 0, origin[i, 1] + 0, rotation[i] & 3)
            x, y = square_of(body.data, body.start(i), pose)
            reach = abs(x - pose.x) + abs(y - pose.y)
            near &= -columns - reach <= x < 2 * columns + reach
            near &= -rows - reach <= y < 2 * rows + reach
    return near


@kernel
def _machines_are_whole(decisions: Runs, states: Array, state: Array) -> bool:
    whole = True
    for i in range(len(states)):
        if decisions.length(i):
            whole &= state[i] < states[i] and decisions.length(i) % states[i] == 0
        for k in range(decisions.start(i), decisions.start(i) + decisions.length(i)):
            for kind in range(_KINDS):
                whole &= decisions.data[k, kind, REACTION] <= Reaction.TURN_RIGHT.value
                whole &= decisions.data[k, kind, NEXT_STATE] < states[i]
    return whole


def _overlap(spans: Array) -> bool:
    start, length = spans[:, 0], spans[:, 1]
    if (start[1:] - start[:-1] >= length[:-1]).all():  # runs are nearly always in order
        return False
    start, length = start[length > 0], length[length > 0]
    order = start.argsort()
    return bool((start[order[1:]] - start[order[:-1]] < length[order[:-1]]).any())


def check(
    sim: Simulation,
    ids: Read[Id],
    body: ReadPool[Body],
    origin: Read[Origin],
    rotation: Read[Rotation],
    habit: Read[Lifestyle],
    weights: ReadPool[Weights],
    thought: Read[Thought],
    decisions: ReadPool[Decisions],
    states: Read[BrainStates],
    state: Read[BrainState],
    squares: Read[Squares],
    unsettled: Write[Unsettled],
) -> None:
    """The grid need not agree with the bodies yet: whatever was written is settled before use."""
    unsettled[0] = True
    if (ids[1:] <= ids[:-1]).any():
        raise ValueError("organisms act in order of birth, so their rows cannot be reordered")
    if not _cells_are_known(body, np.fromiter(mod_names(sim), np.int64)) or _overlap(body.spans):
        raise ValueError("a body has a cell that is unknown, too far out, or in another body too")
    if not _are_near(body, origin, rotation, squares.shape[0], squares.shape[1]):
        raise ValueError("a body has an origin far off the grid")
    sizes, whole = weights.spans[:, 1], weight_count(thought.shape[1])
    if ((sizes != whole) & ((sizes != 0) | (habit == Habit.THINKER.value))).any():
        raise ValueError(f"a neural brain needs {whole} weights")
    if not _machines_are_whole(decisions, states, state):
        raise ValueError(
            "decisions needs a table for each of brain_states, with reactions from 0 to 7, and "
            "neither they nor brain_state may name a state that it lacks"
        )
