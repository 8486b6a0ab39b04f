"""The model's own neighbour search: unit squares that each record at most two cells."""

import numpy as np

from ...engine.public import Array, Field, Phase, Position, Read, Space, Write, kernel, system
from .geometry import offset
from .matter import REACH, Cell

MOST_IN_REACH = 18
_ZERO = np.float32(0)


def _two_seats_a_square(space: Space) -> tuple[int, int, int]:
    return int(space.height), int(space.width), 2


class Squares(Field, dtype=np.uint32, shape=_two_seats_a_square, scratch=True):
    """The rows, plus one, of the first two cells in each unit square when the tick began."""


@kernel(inline=True)
def _index(coordinate: float, count: int) -> int:
    # Written so that NaN, too, lands inside.
    return min(int(min(coordinate if coordinate > _ZERO else _ZERO, np.float32(count))), count - 1)


@kernel(inline=True)
def square_of(position: Array, row: int, squares: Array) -> tuple[int, int]:
    x, y = _index(position[row, 0], squares.shape[1]), _index(position[row, 1], squares.shape[0])
    return max(x, 0), max(y, 0)  # tells the compiler that no index counts from the end


@system(Phase.PREPARE)
def map_cells(position: Read[Position, Cell], squares: Write[Squares]) -> None:
    """Record which cells are in each unit square."""
    squares.reshape(-1)[:] = 0
    for cell in range(len(position)):
        x, y = square_of(position, cell, squares)
        seat = min(squares[y, x, 0], 1)
        if not squares[y, x, seat]:
            squares[y, x, seat] = cell + 1


@kernel
def within_reach(position: Array, space: Space, squares: Array, cell: int, found: Array) -> int:
    """Fill `found` with the other cells that one can reach, and return how many there are."""
    height, width = squares.shape[:2]
    middle_x, middle_y = square_of(position, cell, squares)
    count = 0
    for line in range(middle_y - 2, middle_y + 3):
        y = line - height if line >= height else line
        for column in range(middle_x - 2, middle_x + 3):
            x = column - width if column >= width else column
            for seat in range(2):
                other = np.int64(squares[y, x, seat]) - 1
                if other < 0:
                    break
                dx, dy = offset(position, space, cell, int(other))
                if other != cell and dx * dx + dy * dy <= REACH**2 and count < MOST_IN_REACH:
                    found[count] = other
                    count += 1
    return count
