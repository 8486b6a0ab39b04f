"""The grid: what is on each square, and whose it is. Its edges are hard."""

import enum

import numpy as np

from animalcule import Array, Field, Space, kernel


class Square(enum.IntEnum):
    """What a square holds. Those from MOUTH on are the cells of a body."""

    EMPTY = 0
    FOOD = 1
    WALL = 2
    MOUTH = 3
    PRODUCER = 4
    KILLER = 5
    ARMOR = 6
    EYE = 7
    MOVER = 8
    """Only classic bodies grow it."""


MOD_CELL = len(Square)
"""What a square holds under any of the mods' cells, whose own kinds are this or more."""


class Direction(enum.IntEnum):
    UP = 0
    RIGHT = 1
    DOWN = 2
    LEFT = 3


class Neighbourhood(enum.IntEnum):
    """The squares that a cell reaches."""

    SIDES = 0
    CORNERS = 1
    AROUND = 2


STEP_X = np.array([0, 1, 0, -1, 1, 1, -1, -1])
STEP_Y = np.array([-1, 0, 1, 0, -1, 1, 1, -1])
"""One step in each `Direction`, and then to the four corners."""


def _one_per_square(space: Space) -> tuple[int, int]:
    return int(space.height), int(space.width)


class Squares(Field, dtype=np.uint8, shape=_one_per_square, within=(0, MOD_CELL)):
    """What is on each square: a `Square`, or 9 for a cell from a mod."""


# Ids and not links: a link would cost a pass over the whole grid whenever anything dies.
class Owners(Field, dtype=np.int64, shape=_one_per_square, default=-1):
    """The id of the organism on each square, or -1."""


@kernel(inline=True)
def is_inside(grid: Array, x: int, y: int) -> bool:
    signs: int = x | y | (grid.shape[1] - 1 - x) | (grid.shape[0] - 1 - y)
    return signs >= 0  # one branch, not four


@kernel(inline=True)
def steps_of(neighbourhood: int) -> tuple[int, int]:
    """The first of its places in STEP_X and STEP_Y, and how many it has."""
    first = 4 if neighbourhood == Neighbourhood.CORNERS else 0
    return first, 8 if neighbourhood == Neighbourhood.AROUND else 4
