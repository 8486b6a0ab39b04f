"""Steps and turns. A body is lifted off the grid, tries some poses, and is put down in the last."""

from typing import NamedTuple

import numpy as np

from animalcule import Array, kernel

from .bodies import NOBODY, SKETCHED, Bodies, Line, Pose, fits, put_down, span_of, take_up
from .grid import STEP_X, STEP_Y, Square
from .organs import Life
from .recurrent_brain import Move
from .sketches import offset_of, read

_QUARTERS = np.array([0, 1, 2, 3, 0, 0, 0, 3, 1])
"""How far clockwise each `Move` turns a body that goes head first."""
_FEW = 4
"""A sketch repeats its last cell, so bodies of up to so many all go round a loop as often."""


class Lifted(NamedTuple):
    bodies: Bodies
    row: int
    is_sketched: bool
    sketch: Array
    offsets: Array
    food_blocks: bool


@kernel(inline=True)
def _square(body: Lifted, pose: Pose, k: int) -> int:
    origin: int = pose.y * body.bodies.squares.shape[1] + pose.x
    return origin + offset_of(body.sketch, body.offsets, pose.rotation, k)


@kernel(inline=True)
def lift(body: Lifted, pose: Pose) -> None:
    if not body.is_sketched:
        take_up(body.bodies, body.row, pose, Square.EMPTY)
        return
    for k in range(SKETCHED):
        if k == _FEW and read(body.sketch, Line.SIZE) <= _FEW:
            break
        square = _square(body, pose, k)
        body.bodies.squares.flat[square], body.bodies.owners.flat[square] = Square.EMPTY.value, -1


@kernel(inline=True)
def lower(body: Lifted, pose: Pose) -> None:
    bodies, i = body.bodies, body.row
    if not body.is_sketched:
        put_down(bodies, i, pose)
        return
    own = bodies.ids[i]
    for k in range(SKETCHED):
        if k == _FEW and read(body.sketch, Line.SIZE) <= _FEW:
            break
        square, kind = _square(body, pose, k), read(body.sketch, Line.KINDS, k)
        bodies.squares.flat[square], bodies.owners.flat[square] = kind, own
    bodies.origin[i, 0], bodies.origin[i, 1], bodies.rotation[i] = pose


@kernel(inline=True)
def _has_room(body: Lifted, pose: Pose) -> bool:
    bodies, under = body.bodies, 0
    if not body.is_sketched:
        span = span_of(bodies, body.row)
        return fits(bodies, bodies.cells.data, span, pose, NOBODY, body.food_blocks)
    for k in range(SKETCHED):
        if k == _FEW and read(body.sketch, Line.SIZE) <= _FEW:
            break
        under |= bodies.squares.flat[_square(body, pose, k)]
    return under <= (Square.EMPTY.value if body.food_blocks else Square.FOOD.value)


@kernel(inline=True)
def _try_pose(body: Lifted, pose: Pose, wanted: Pose) -> tuple[bool, Pose]:
    """Whether it moved, and its pose now."""
    if not _has_room(body, wanted):
        return False, pose
    if not body.food_blocks:  # it crushes the food there, even if it moves on within this turn
        take_up(body.bodies, body.row, wanted, Square.EMPTY)
    return True, wanted


@kernel(inline=True)
def try_step(body: Lifted, pose: Pose, direction: int) -> tuple[bool, Pose]:
    ahead = Pose(pose.x + STEP_X[direction & 3], pose.y + STEP_Y[direction & 3], pose.rotation)
    return _try_pose(body, pose, ahead)


@kernel(inline=True)
def try_turn(body: Lifted, pose: Pose, rotation: int) -> tuple[bool, Pose]:
    return _try_pose(body, pose, Pose(pose.x, pose.y, rotation & 3))


@kernel(inline=True)
def perform(body: Lifted, pose: Pose, move: int, life: Life) -> Pose:
    """A thinker's `Move`. A blocked step does nothing, and a blocked turn becomes a step."""
    if move == Move.HALT:
        return pose
    course, i, quarters = body.bodies.course, body.row, _QUARTERS[move]
    if quarters and life.rotation and (life.head_first or move >= Move.TURN_LEFT):
        turned, pose = try_turn(body, pose, pose.rotation + quarters)
        if turned and move >= Move.TURN_LEFT:
            return pose
    if life.head_first:
        course[i] = pose.rotation
    elif move <= Move.LEFT:
        course[i] = move
    return try_step(body, pose, course[i] + 2 * (move == Move.REVERSE))[1]
