"""Entities on squares of side 1, on a torus or within walls.

A square is (line, column), that is (y, x), so it indexes a field of `one_per_square`. The `Grid` is
built from the positions each time that it is asked for, so it cannot be stale and is never saved.
These kernels run unchecked, so each tests the rows and squares that it is given.
"""

import enum
from typing import Any, NamedTuple

import numpy as np

from animalcule import (
    Array,
    Boundary,
    Dead,
    InputError,
    Newborn,
    Phase,
    Position,
    Random,
    Rows,
    Simulation,
    Space,
    Write,
    kernel,
    system,
)

from .life import draw_lots

__all__ = [
    "NOWHERE",
    "Grid",
    "Reach",
    "around",
    "distance",
    "empty_around",
    "in_turn",
    "move",
    "neighbours",
    "one_per_square",
    "random_empty",
    "remove",
    "scatter",
    "settle_newborn",
    "square_of",
    "step",
]

Square = tuple[int, int]

NOWHERE = (-1, -1)
"""The square that is given when there is none. Nobody can move to it."""


class Reach(enum.IntEnum):
    """The shape of a neighbourhood: a BOX (Moore's), a DIAMOND (von Neumann's) or a CROSS."""

    BOX = 0
    DIAMOND = 1
    CROSS = 2


class _Index(NamedTuple):
    """Each square's stack of rows, and the empty squares as a list that changes in one step."""

    tops: Array
    """For each square, its first row, or -1. Only this view of the occupants can be written."""
    places: Array
    """For each row, its square as one number, or -1."""
    beneath: Array
    """For each row, the next on its square, or -1."""
    empty: Array
    slots: Array
    """For each empty square, its place in `empty`."""
    counts: Array


_EMPTY, _DRAWS = range(2)


class Grid(NamedTuple):
    """Name it in a signature. `occupants[square]` is a row that stands there, or -1."""

    occupants: Array
    position: Array
    dead: Array
    space: Space
    random: Random
    lookup: _Index

    @staticmethod
    def assemble(
        rows: Rows, position: Write[Position], dead: Write[Dead], space: Space, random: Random
    ) -> "Grid":
        """Beside a `Nursery` the columns reach past `rows`, so a child can move in at once."""
        occupants = np.empty(one_per_square(space), np.int32)
        places, beneath = np.empty((2, len(position)), np.int32)
        empty, slots = np.empty((2, occupants.size), np.int32)
        lookup = _Index(occupants[:], places, beneath, empty, slots, np.zeros(2, np.int64))
        _survey(position[: len(rows)], dead, space.left, space.top, *lookup)
        occupants.setflags(write=False)
        return Grid(occupants, position, dead, space, random, lookup)


def one_per_square(space: Space) -> tuple[int, int]:
    """The `shape` of a field with a value for each square."""
    if space.boundary == Boundary.DISH or space.width % 1 or space.height % 1:
        raise InputError("a grid needs a torus or walls, with a whole width and height.")
    return int(space.height), int(space.width)


@kernel
def _survey(
    position: Array,
    dead: Array,
    left: float,
    top: float,
    occupants: Array,
    places: Array,
    beneath: Array,
    empty: Array,
    slots: Array,
    counts: Array,
) -> None:
    """The index comes in pieces, which numba dispatches on many times faster."""
    (lines, columns), tops = occupants.shape, occupants.reshape(-1)
    tops[:], places[:] = -1, -1
    for row in range(len(position)):
        if not dead[row]:
            line = min(max(int(position[row, 1] - top), 0), lines - 1)
            place = line * columns + min(max(int(position[row, 0] - left), 0), columns - 1)
            places[row], beneath[row], tops[place] = place, tops[place], row
    count = 0
    for place in range(len(tops)):
        empty[count], slots[place] = place, count
        count += tops[place] < 0
    counts[_EMPTY] = count


def scatter(
    sim: Simulation, table: str, count: int, rng: np.random.Generator, **columns: Any
) -> slice:
    """Like `spawn`, with each entity on a random square that its table leaves empty."""
    shape, corner = one_per_square(sim.space), np.array([sim.space.left, sim.space.top])
    x, y = (sim[table][Position][~sim[table][Dead]] - corner).astype(int).T
    taken = np.ravel_multi_index((y, x), shape, mode="clip")
    empty = np.setdiff1d(np.arange(shape[0] * shape[1]), taken)
    if count > len(empty):
        raise InputError(f"{count:,} {table} do not fit on {len(empty):,} empty squares.")
    y, x = np.unravel_index(rng.choice(empty, count, replace=False), shape)
    return sim[table].spawn(count, position=np.c_[x, y] + corner + 0.5, **columns)


@kernel(allocates=True)
def in_turn(grid: Grid) -> Array:
    """The rows that are on the grid now, in a fresh random order."""
    rows, count = np.empty(len(grid.position), np.int32), 0
    for row, place in enumerate(grid.lookup.places):
        rows[count] = row
        count += place >= 0
    draw_lots(rows[:count], _fresh_dice(grid))
    return rows[:count]


@kernel(inline=True)
def square_of(grid: Grid, row: int) -> Square:
    """Where an entity stands, or `NOWHERE` if it is dead."""
    if not 0 <= row < len(grid.position):
        raise IndexError("the grid's table has no such row")
    return _square(grid, grid.lookup.places[row])


@kernel(allocates=True)
def around(grid: Grid, row: int, radius: int = 1, reach: int = Reach.BOX) -> list[Square]:
    """The other squares within `radius` of an entity's, each once, line by line."""
    (line, column), (lines, columns) = square_of(grid, row), grid.occupants.shape
    up, down = _span(grid, line, lines, radius)
    left, right = _span(grid, column, columns, radius)
    squares = []
    for dy in range(up, down + 1 if line >= 0 else up):
        for dx in range(left, right + 1):
            beyond = reach == Reach.DIAMOND and abs(dx) + abs(dy) > radius
            if (dx or dy) and not beyond and not (reach == Reach.CROSS and dx and dy):
                squares.append((_lap(line + dy, lines), _lap(column + dx, columns)))
    return squares


@kernel(allocates=True)
def neighbours(grid: Grid, row: int, radius: int = 1, reach: int = Reach.BOX) -> list[int]:
    """The rows on the squares `around` an entity."""
    found = []
    for square in around(grid, row, radius, reach):
        other = grid.occupants[square]
        while other >= 0:
            found.append(other)
            other = grid.lookup.beneath[other]
    return found


@kernel(allocates=True)
def empty_around(grid: Grid, row: int, radius: int = 1, reach: int = Reach.BOX) -> list[Square]:
    """The empty squares `around` an entity, in a random order, so that a tie favours no side."""
    dice, squares = _fresh_dice(grid), [NOWHERE for _ in range(0)]
    for square in around(grid, row, radius, reach):
        if grid.occupants[square] < 0:
            squares.append(square)
            drawn = dice.below(len(squares), len(squares), 0)
            squares[-1], squares[drawn] = squares[drawn], square
    return squares


@kernel
def distance(grid: Grid, one: Square, other: Square) -> int:
    """The fewest steps along lines and columns from one square to another."""
    dx, dy = grid.space.shortest(float(one[1] - other[1]), float(one[0] - other[0]))
    return round(abs(dx) + abs(dy))


@kernel
def random_empty(grid: Grid) -> Square:
    """Any empty square, or `NOWHERE`. It takes one draw, however full the grid is."""
    count = grid.lookup.counts[_EMPTY]
    return _square(grid, grid.lookup.empty[_fresh_dice(grid).below(count, 0, 0)] if count else -1)


@kernel
def move(grid: Grid, row: int, square: Square, share: bool = False) -> bool:
    """Go to a square and return True, unless it is off the grid, or taken and not to `share`."""
    (line, column), (lines, columns), lookup = square, grid.occupants.shape, grid.lookup
    start = square_of(grid, row)
    if grid.dead[row] or not (0 <= line < lines and 0 <= column < columns):
        return False
    if grid.occupants[line, column] >= 0 and not share and start != square:
        return False
    _leave(grid, row)
    place = line * columns + column
    if grid.occupants[line, column] < 0:
        lookup.counts[_EMPTY] -= 1
        last, slot = lookup.empty[lookup.counts[_EMPTY]], lookup.slots[place]
        lookup.empty[slot], lookup.slots[last] = last, slot
    lookup.places[row], lookup.beneath[row] = place, grid.occupants[line, column]
    lookup.tops[line, column] = row
    grid.position[row, 0] = grid.space.left + column + 0.5
    grid.position[row, 1] = grid.space.top + line + 0.5
    return True


@kernel
def step(grid: Grid, row: int, dx: int, dy: int, share: bool = False) -> bool:
    """`move` by so many squares, across the seam of a torus but not through a wall."""
    (line, column), (lines, columns) = square_of(grid, row), grid.occupants.shape
    square = line + dy, column + dx
    if grid.space.boundary == Boundary.TORUS:
        square = square[0] % lines, square[1] % columns
    return line >= 0 and move(grid, row, square, share)


@kernel
def remove(grid: Grid, row: int) -> None:
    """Kill an entity, and free its square at once."""
    _leave(grid, row)
    grid.dead[row] = True


@system(Phase.BIRTH)
def settle_newborn(newborn: Newborn, grid: Grid) -> None:
    """Move each child that shares a square to an empty one beside it. Without one, it dies."""
    if not len(newborn):
        return
    for row in in_turn(grid):
        square = square_of(grid, row)
        if row >= newborn.start and grid.lookup.beneath[grid.occupants[square]] >= 0:
            room = empty_around(grid, row)
            if not (room and move(grid, row, room[0])):
                remove(grid, row)


@kernel
def _leave(grid: Grid, row: int) -> None:
    square, lookup = square_of(grid, row), grid.lookup
    if square == NOWHERE:
        return
    above, place = grid.occupants[square], lookup.places[row]
    if above == row:
        lookup.tops[square] = lookup.beneath[row]
    else:
        while lookup.beneath[above] != row:
            above = lookup.beneath[above]
        lookup.beneath[above] = lookup.beneath[row]
    if grid.occupants[square] < 0:
        lookup.empty[lookup.counts[_EMPTY]], lookup.slots[place] = place, lookup.counts[_EMPTY]
        lookup.counts[_EMPTY] += 1
    lookup.places[row] = -1


@kernel(inline=True)
def _square(grid: Grid, place: int) -> Square:
    return divmod(int(place), grid.occupants.shape[1]) if place >= 0 else NOWHERE


@kernel(inline=True)
def _span(grid: Grid, at: int, count: int, radius: int) -> tuple[int, int]:
    """The first and last offset along one axis: up to a wall, or at most once round a torus."""
    if grid.space.boundary == Boundary.TORUS:
        return -min(radius, (count - 1) // 2), min(radius, count // 2)
    return -min(radius, at), min(radius, count - 1 - at)


@kernel(inline=True)
def _lap(at: int, count: int) -> int:
    return at + count * (at < 0) - count * (at >= count)


@kernel(inline=True)
def _fresh_dice(grid: Grid) -> Random:
    """A grid's system runs on one thread, so its draws can simply be counted."""
    grid.lookup.counts[_DRAWS] += 1
    return grid.random.fork(grid.lookup.counts[_DRAWS], -2)
