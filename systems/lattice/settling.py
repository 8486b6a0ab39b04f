"""Brings the grid into line with the table, after set-up, a tool or a mod adds or kills rows."""

import numpy as np

from ...engine.public import Array, Field, kernel
from .bodies import Bodies, fits, habit_of, pose_of, put_down, row_with_id, span_of
from .grid import Square


class Roll(Field, dtype=np.int64):
    """A checksum of the ids on the grid, which shows when the table has changed behind its back."""


@kernel
def call_roll(ids: Array, dead: Array, population: int) -> int:
    roll = 0
    for i in range(population):
        mark = (ids[i] & 0xFFFFF) + 1
        roll += 0 if dead[i] else mark * mark
    return roll


@kernel
def settle(bodies: Bodies, brain_spans: Array, population: int) -> None:
    """Turn what the dead left into food, and put newcomers down. Those that do not fit die."""
    squares, owners, cells = bodies.squares, bodies.owners, bodies.cells.data
    for y in range(squares.shape[0]):
        for x in range(squares.shape[1]):
            if squares[y, x] >= Square.MOUTH:
                owner = row_with_id(bodies.ids, population, owners[y, x])
                if owner < 0 or bodies.dead[owner]:
                    squares[y, x], owners[y, x] = Square.FOOD, -1
    for i in range(population):
        span, pose = span_of(bodies, i), pose_of(bodies, i)
        room = span[0] < span[1] and fits(bodies, cells, span, pose, bodies.ids[i], False)
        if room and not bodies.dead[i]:
            put_down(bodies, i, pose)
            bodies.habit[i] = habit_of(cells, span, brain_spans[i, 1] > 0)
        else:
            bodies.dead[i] = True


@kernel
def locate(origin: Array, squares: Array, position: Array, population: int) -> None:
    """Give each organism the position of its origin, for the camera and for mods to read."""
    for i in range(population):
        position[i, 0] = min(max(origin[i, 0], 0), squares.shape[1] - 1) + 0.5
        position[i, 1] = min(max(origin[i, 1], 0), squares.shape[0] - 1) + 0.5
