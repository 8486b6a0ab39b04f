"""Brings the grid into line with the table, after set-up, a tool, a mod or Python changes either.

Settling changes nothing that is already in agreement, so it does not matter how often it is done.
"""

import math
from typing import NamedTuple

import numpy as np

from animalcule import Array, Field, Position, Write, kernel

from .bodies import (
    KIND,
    NO_MARGIN,
    BirthRadius,
    Bodies,
    Enrolled,
    Habit,
    Line,
    Pose,
    fits,
    habit_of,
    pose_of,
    put_down,
    radius_of,
    row_with_id,
    span_of,
    square_of,
    try_pose,
)
from .grid import MOD_CELL, Square, is_inside
from .sketches import draw_sketch

_MIDDLE, _FAR_SIDE = np.float32(0.5), np.float32(0.999)


class Roll(Field, dtype=np.int64):
    """A checksum of the living ids, which shows when other code has added or removed rows."""


class Unsettled(Field, dtype=np.bool_, default=True, scratch=True):
    """Whether the grid and the table may disagree in ways that the checksum does not show."""


class Register(NamedTuple):
    enrolled: Write[Enrolled]
    position: Write[Position]
    radius: Write[BirthRadius]
    checksum: Write[Roll]
    unsettled: Write[Unsettled]


@kernel
def id_checksum(ids: Array, dead: Array, population: int) -> int:
    total = 0
    for i in range(population):
        mark = (ids[i] & 0xFFFFF) + 1
        total += 0 if dead[i] else mark * mark
    return total


@kernel(inline=True)
def _nearest_square(bodies: Bodies, x: int, y: int) -> tuple[int, int]:
    rows, columns = bodies.squares.shape
    return min(max(x, 0), columns - 1), min(max(y, 0), rows - 1)


@kernel(inline=True)
def square_under(bodies: Bodies, position: Array, i: int) -> tuple[int, int]:
    return _nearest_square(bodies, math.floor(position[i, 0]), math.floor(position[i, 1]))


@kernel(inline=True)
def is_displaced(bodies: Bodies, position: Array, i: int) -> bool:
    x, y = _nearest_square(bodies, bodies.origin[i, 0], bodies.origin[i, 1])
    across, down = position[i, 0] - np.float32(x), position[i, 1] - np.float32(y)
    return not ((across >= 0) & (across < 1) & (down >= 0) & (down < 1))


@kernel(inline=True)
def centre(bodies: Bodies, position: Array, i: int) -> None:
    x, y = _nearest_square(bodies, bodies.origin[i, 0], bodies.origin[i, 1])
    position[i, 0], position[i, 1] = x + _MIDDLE, y + _MIDDLE


@kernel
def locate(bodies: Bodies, position: Array, first_newborn: int, population: int) -> None:
    """Positions follow origins, and keep their place in the square so that small pushes add up."""
    origins, places = bodies.origin.flat, position.flat
    for k in range(2 * first_newborn):  # x and y alike, so that it vectorises
        part = places[k] - np.float32(np.int32(places[k]))
        places[k] = np.float32(origins[k]) + min(part, _FAR_SIDE)
    right = bottom = np.uint32(0)  # unsigned, so that what is off the top or the left is far off
    for i in range(first_newborn):
        right = max(right, np.uint32(origins[2 * i]))
        bottom = max(bottom, np.uint32(origins[2 * i + 1]))
    are_on_grid = right < bodies.squares.shape[1] and bottom < bodies.squares.shape[0]
    for i in range(first_newborn if are_on_grid else 0, population):
        if i >= first_newborn or is_displaced(bodies, position, i):
            centre(bodies, position, i)


@kernel
def is_settled(bodies: Bodies, register: Register, population: int) -> bool:
    origins, places, differ = bodies.origin.flat, register.position.flat, np.int32(0)
    for k in range(2 * population):
        differ = np.int32(differ | np.int32(places[k]) ^ origins[k])
    for i in range(population if differ else 0):  # an origin may also lie off the grid
        if is_displaced(bodies, register.position, i):
            return False
    checksum = id_checksum(bodies.ids, bodies.dead, population)
    return not register.unsettled[0] and register.checksum[0] == checksum


@kernel
def _stands(bodies: Bodies, i: int, pose: Pose, shown: bool) -> bool:
    """Whether it owns the squares of this pose, and with `shown`, whether they show its cells."""
    start, stop = span_of(bodies, i)
    for k in range(start, stop):
        x, y = square_of(bodies.cells.data, k, pose)
        if not is_inside(bodies.squares, x, y) or bodies.owners[y, x] != bodies.ids[i]:
            return False
        if shown and bodies.squares[y, x] != min(bodies.cells.data[k, KIND], MOD_CELL):
            return False
    return start < stop


@kernel
def _grid_agrees(bodies: Bodies, enrolled: Array, population: int) -> bool:
    cells = 0
    for i in range(population):
        if not bodies.dead[i]:
            if enrolled[i] != bodies.ids[i] or not _stands(bodies, i, pose_of(bodies, i), True):
                return False
            cells += bodies.cells.length(i)
    shown = owned = 0
    for y in range(bodies.squares.shape[0]):
        for x in range(bodies.squares.shape[1]):
            shown += bodies.squares[y, x] >= Square.MOUTH
            owned += bodies.owners[y, x] != -1
    return shown == cells and owned == cells


@kernel
def _follow_pose(bodies: Bodies, position: Array, i: int) -> None:
    """If its origin or rotation was written, find it on the grid and move it from there."""
    wanted = pose_of(bodies, i)
    for guess in range(8):
        x, y = (wanted.x, wanted.y) if guess < 4 else square_under(bodies, position, i)
        old = Pose(x, y, (wanted.rotation + guess) & 3)
        if _stands(bodies, i, old, True) or (guess & 3 == 0 and _stands(bodies, i, old, False)):
            if guess:
                bodies.origin[i, 0], bodies.origin[i, 1], bodies.rotation[i] = old
                try_pose(bodies, i, wanted, False)
            if guess >= 4:
                centre(bodies, position, i)
            return


@kernel
def _has_room(bodies: Bodies, i: int) -> bool:
    """A wall on its own square counts against it."""
    span, pose = span_of(bodies, i), pose_of(bodies, i)
    if not fits(bodies, bodies.cells.data, span, pose, bodies.ids[i], False):
        return False
    for k in range(span[0], span[1]):
        x, y = square_of(bodies.cells.data, k, pose)
        if bodies.squares[y, x] == Square.WALL:
            return False
    return span[0] < span[1]


@kernel
def _lift_all(bodies: Bodies, population: int) -> None:
    """Take the living off the grid, and turn every other cell on it into food."""
    squares, owners = bodies.squares, bodies.owners
    for y in range(squares.shape[0]):
        for x in range(squares.shape[1]):
            if squares[y, x] >= Square.MOUTH:
                owner = row_with_id(bodies.ids, population, owners[y, x])
                lives = owner >= 0 and not bodies.dead[owner]
                squares[y, x] = Square.EMPTY.value if lives else Square.FOOD.value
            owners[y, x] = -1


@kernel(rare=True)
def _redraw(bodies: Bodies, register: Register, brain_spans: Array, population: int) -> None:
    """Those on the grid come before founders. Whoever has no room dies."""
    cells, enrolled, position = bodies.cells.data, register.enrolled, register.position
    for i in range(population):
        if enrolled[i] < 0 and _stands(bodies, i, pose_of(bodies, i), False):
            enrolled[i] = bodies.ids[i]  # a save of the first format has no such column
        if enrolled[i] == bodies.ids[i] and not bodies.dead[i]:
            _follow_pose(bodies, position, i)
            bodies.dead[i] = not _has_room(bodies, i)
            if bodies.habit[i] != Habit.ROOTED or not _stands(bodies, i, pose_of(bodies, i), True):
                bodies.habit[i] = habit_of(cells, span_of(bodies, i), brain_spans[i, 1] > 0)
    _lift_all(bodies, population)
    for turn in range(2 * population):
        i, founding = turn % population, turn >= population
        span = span_of(bodies, i)
        due = enrolled[i] < 0 and span[0] < span[1] if founding else enrolled[i] == bodies.ids[i]
        if bodies.dead[i] or not due:
            continue
        if founding:
            if (position[i, 0] or position[i, 1]) and is_displaced(bodies, position, i):
                bodies.origin[i, 0], bodies.origin[i, 1] = square_under(bodies, position, i)
            centre(bodies, position, i)
            enrolled[i] = bodies.ids[i]
            bodies.habit[i] = habit_of(cells, span, brain_spans[i, 1] > 0)
            register.radius[i] = max(register.radius[i], radius_of(cells, span))
        if _has_room(bodies, i):
            put_down(bodies, i, pose_of(bodies, i))
        else:
            bodies.dead[i] = True


@kernel(rare=True)
def _await_birth(bodies: Bodies, register: Register, i: int, population: int) -> None:
    """Keep whichever of its origin and position it was given, and did not merely inherit."""
    position, parent = register.position, row_with_id(bodies.ids, population, register.enrolled[i])
    if parent < 0:
        register.enrolled[i] = -1
        given = position[i, 0] != 0 or position[i, 1] != 0
    else:
        given = bodies.origin[i, 0] == bodies.origin[parent, 0]
        given = given and bodies.origin[i, 1] == bodies.origin[parent, 1]
    if given and is_displaced(bodies, position, i):
        bodies.origin[i, 0], bodies.origin[i, 1] = square_under(bodies, position, i)
    centre(bodies, position, i)


@kernel(apart=True)
def settle(bodies: Bodies, register: Register, brain_spans: Array, population: int) -> None:
    """The dead become food, founders are put down, and whatever was moved moves if it has room.

    Children, and founders with no body, are left off the grid for `deliver`.
    """
    enrolled, position = register.enrolled, register.position
    for i in range(population):
        if enrolled[i] >= 0 and enrolled[i] != bodies.ids[i]:
            _await_birth(bodies, register, i, population)
    if not _grid_agrees(bodies, enrolled, population):
        _redraw(bodies, register, brain_spans, population)
    register.unsettled[0] = False
    for i in range(population):
        if bodies.dead[i]:
            continue
        draw_sketch(bodies, i)
        if enrolled[i] != bodies.ids[i]:
            bodies.sketch[i, Line.MARGIN.value] = NO_MARGIN
            _await_birth(bodies, register, i, population)
            register.unsettled[0] = True
        elif is_displaced(bodies, position, i):
            x, y = square_under(bodies, position, i)
            try_pose(bodies, i, Pose(x, y, bodies.rotation[i] & 3), False)
            if is_displaced(bodies, position, i):
                centre(bodies, position, i)
    register.checksum[0] = id_checksum(bodies.ids, bodies.dead, population)
