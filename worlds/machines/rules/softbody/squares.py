"""The model's own neighbour search: unit squares that each record at most two cells."""

import numpy as np

from animalcule import (
    Array,
    Component,
    Field,
    Phase,
    Position,
    Read,
    Rows,
    RowsOf,
    Space,
    Write,
    kernel,
    system,
)

from .geometry import offset
from .matter import REACH

MOST_IN_REACH = 18
_ZERO, _u = np.float32(0), np.uint64


def unit_squares(space: Space) -> tuple[int, int]:
    return int(space.height), int(space.width)


class Squares(Field, dtype=np.uint64, shape=unit_squares, scratch=True):
    """The rows, plus one, of the first two cells in each square: 32 bits each, the first low."""


class Home(Component, dtype=np.uint16, shape=2, scratch=True):
    """The square that the cell was in when the tick began."""


@kernel(inline=True)
def _index(coordinate: float, count: int) -> int:
    # Written so that NaN, too, lands inside.
    last, inside = np.float32(count - 1), coordinate if coordinate > _ZERO else _ZERO
    return np.uint16(np.int32(inside if inside < last else last))  # type: ignore[return-value]


@kernel(inline=True)
def square_of(position: Array, row: int, squares: Array) -> tuple[int, int]:
    return _index(position[row, 0], squares.shape[1]), _index(position[row, 1], squares.shape[0])


@kernel(inline=True)
def occupant(squares: Array, x: int, y: int, seat: int) -> int:
    """The row of a square's first or second cell, or -1."""
    return np.int64(np.uint32(squares[y, x] >> _u(32 * seat))) - 1  # type: ignore[return-value]


@kernel
def _find_homes(position: Array, width: int, height: int, homes: Array) -> None:
    """The columns are flat, so that the loop vectorises."""
    for cell in range(len(position) // 2):
        x, y = _u(2 * cell), _u(2 * cell + 1)
        homes[x], homes[y] = _index(position[x], width), _index(position[y], height)


@system(Phase.PREPARE, parallel=True, block=8192)
def find_homes(rows: Rows, position: Read[Position], homes: Write[Home], space: Space) -> None:
    """Note the unit square that each cell is in."""
    places, found = position[rows.start : rows.stop], homes[rows.start : rows.stop]
    _find_homes(places.reshape(-1), int(space.width), int(space.height), found.reshape(-1))


@system(Phase.PREPARE, parallel=True, block=250)
def map_cells(band: RowsOf[Squares], homes: Read[Home], squares: Write[Squares]) -> None:
    """Record which cells are in each unit square."""
    squares[band.start : band.stop].fill(0)
    _seat_cells(homes.reshape(-1), band.start, len(band), squares)


@kernel
def _seat_cells(homes: Array, top: int, lines: int, squares: Array) -> None:
    """Backwards, each cell takes the first seat and moves the others on."""
    for later in range(len(homes) // 2):
        cell = _u(len(homes) // 2 - 1 - later)
        x, y = homes[cell + cell], homes[cell + cell + _u(1)]
        if top <= y < top + lines:
            squares[y, x] = squares[y, x] << _u(32) | cell + _u(1)


@kernel
def within_reach(position: Array, space: Space, squares: Array, cell: int, found: Array) -> int:
    """Fill `found` with the other cells that one can reach, and return how many there are."""
    height, width = squares.shape
    middle_x, middle_y = square_of(position, cell, squares)
    count = 0
    for line in range(int(middle_y) - 2, int(middle_y) + 3):
        y = line - height if line >= height else line
        for column in range(int(middle_x) - 2, int(middle_x) + 3):
            x = column - width if column >= width else column
            for seat in range(2):
                other = occupant(squares, x, y, seat)
                if not 0 <= other < len(position):
                    break
                dx, dy = offset(position, space, cell, other)
                if other != cell and dx * dx + dy * dy <= REACH**2 and count < MOST_IN_REACH:
                    found[count] = other
                    count += 1
    return count
