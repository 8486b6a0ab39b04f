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
    Space,
    Write,
    kernel,
    system,
)
from animalcule.vectors import prefetch

from .flags import flagged
from .geometry import offset
from .matter import REACH, most_cells

SEATS_AROUND, _MOST_IN_REACH = 2 * 5 * 5, 18
_ZERO, _u = np.float32(0), np.uint64
_CROWDED_OUT = np.uint32(1 << 31)


def unit_squares(space: Space) -> tuple[int, int]:
    return int(space.height), int(space.width)


class Squares(Field, dtype=np.uint64, shape=unit_squares, scratch=True):
    """The rows, plus one, of the first two cells in each square: 32 bits each, the first low."""


class Seats(Field, dtype=np.uint32, shape=most_cells, scratch=True, reset_by=[Squares]):
    """By row, where `squares` has it. The top bit says that two earlier rows fill that square."""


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


@kernel(inline=True)
def prefetch_around(squares: Array, x: int, y: int, reach: int) -> None:
    """Start fetching some squares. In a large world, they are seldom in the cache."""
    for line in range(-reach, reach + 1):
        for column in (-reach, reach):
            prefetch(squares, (np.int64(y) + line) * squares.shape[1] + x + column)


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


@kernel(inline=True)
def seat_at(x: float, y: float) -> np.uint32:
    """What `Seats` holds for a row that is recorded at this point. It is never 0."""
    return np.uint32(np.int32(x) + (np.int32(y) << 16) + 1)


@kernel
def _leave(row: int, seats: Array, squares: Array) -> None:
    place, own = np.uint32(seats[row] - 1), _u(row + 1)
    x, y, seats[row] = place & 0xFFFF, place >> 16, 0
    if x < squares.shape[1] and y < squares.shape[0]:
        first, second = _u(np.uint32(squares[y, x])), squares[y, x] >> _u(32)
        squares[y, x] = second if first == own else first if second == own else squares[y, x]


@kernel
def _sit(row: int, x: int, y: int, seats: Array, squares: Array) -> None:
    # An empty seat reads as the highest row of all.
    first, second = np.uint32(occupant(squares, x, y, 0)), np.uint32(occupant(squares, x, y, 1))
    first, later = min(first, np.uint32(row)), max(first, np.uint32(row))
    second, third = min(second, later), max(second, later)
    squares[y, x] = _u(np.uint32(second + 1)) << _u(32) | _u(first + 1)
    seats[row] = seat_at(x, y)
    if third < len(seats):
        seats[third] |= _CROWDED_OUT


@system(Phase.PREPARE)
def map_cells(homes: Read[Home], squares: Write[Squares], seats: Write[Seats]) -> None:
    """Record which cells are in each unit square."""
    if len(homes) and not seats[0]:  # they have been reset, so the squares may hold anything
        every = squares.reshape(-1)
        for square in range(len(every)):
            if every[square]:  # memory that is never written costs nothing
                every[square] = 0
    flat, stale = homes.reshape(-1), np.empty(len(homes), np.bool_)
    for row in range(len(homes)):
        stale[row] = seats[row] != seat_at(flat[_u(2 * row)], flat[_u(2 * row + 1)])
    movers, gone = flagged(stale), len(homes)
    while gone < len(seats) and seats[gone]:
        _leave(gone, seats, squares)
        gone += 1
    for row in movers:
        _leave(row, seats, squares)
    for row in movers:
        _sit(row, homes[row, 0], homes[row, 1], seats, squares)


@kernel
def within_reach(position: Array, space: Space, squares: Array, cell: int, found: Array) -> int:
    """Begin `found` with the other cells that one can reach, and return how many there are.

    It has room for `SEATS_AROUND`. Each is written down before it is judged, which needs no branch.
    """
    height, width = squares.shape
    middle_x, middle_y = square_of(position, cell, squares)
    seated = count = 0
    for line in range(int(middle_y) - 2, int(middle_y) + 3):
        y = line - height if line >= height else line
        for column in range(int(middle_x) - 2, int(middle_x) + 3):
            x = column - width if column >= width else column
            for seat in range(2):
                found[_u(seated)] = other = occupant(squares, x, y, seat)
                seated += _u(other) < _u(len(position))  # type: ignore[assignment]
    for other in found[:seated]:
        dx, dy = offset(position, space, cell, other)
        found[_u(count)] = other
        count += (other != cell) & (dx * dx + dy * dy <= REACH**2)
    return min(count, _MOST_IN_REACH)
