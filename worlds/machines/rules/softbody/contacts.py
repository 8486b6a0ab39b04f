"""Finds the few cells that touch another, as if each looked at the nine squares around it.

Most cells hardly move, so one that has looked and found room to spare need not look again until
it strays from that spot by `_LEEWAY`, changes square or changes bonds. No contact is missed. Take
two such cells, and the moment when the later one looked: since then it has moved by less than one
leeway, and the other by less than two, so three leeways are room enough.
"""

from typing import Any

import numpy as np

from animalcule import Array, Component, Phase, Read, Rows, Space, Write, kernel, system

from .flags import flagged
from .geometry import across_seam
from .matter import CLOSEST, CONTACT, MOST_BONDS, Frame, Rebonded
from .squares import Home, Seats, Squares, prefetch_around, seat_at

MOST_PAIRS = 19
NOWHERE = np.float32(-1e6)
_LEEWAY = 0.03
"""Small enough that the diagonals of a square lattice have room to spare."""
_ROOM = 3 * _LEEWAY + 0.002  # and a little for rounding
_BATCH, _FORESIGHT = 256, 12
_f, _u = np.float32, np.uint64
_Word = np.unsignedinteger[Any]


class Touching(Component, dtype=np.bool_, scratch=True):
    """The cell has a contact to deal with."""


class Vantage(Component, shape=2, default=NOWHERE, scratch=True):
    """Where the cell last looked for contacts, if it found room to spare."""


@kernel(inline=True)
def _add_pair(cell: int, other: _Word, pairs: Array, count: int, rows: _Word) -> int:
    """Write the pair down anyway, and keep it if the seat is taken: no branch to mispredict."""
    pairs[_u(count)] = _u(cell) << _u(32) | _u(other)
    return count + bool(_u(other) - _u(1) < rows)


@kernel(inline=True)
def _add_square(cell: int, square: _Word, pairs: Array, count: int, rows: _Word) -> int:
    count = _add_pair(cell, np.uint32(square), pairs, count, rows)
    return _add_pair(cell, square >> _u(32), pairs, count, rows)


@kernel(inline=True)
def unpack(pair: _Word) -> tuple[int, int]:
    return np.uint32(pair >> _u(32)), np.uint32(np.uint32(pair) - np.uint32(1))  # type: ignore[return-value]


@kernel
def list_pairs(cells: Array, homes: Array, squares: Array, all_round: bool, pairs: Array) -> int:
    """Pair each cell with those recorded in the nine squares around it, and count the pairs.

    Cells that see each other need meet only once, so a recorded cell looks only right and down,
    unless `all_round`.
    """
    (height, width), count, rows = squares.shape, 0, _u(len(homes))
    for k, cell in enumerate(cells):
        soon = _u(cells[min(k + _FORESIGHT, len(cells) - 1)])
        prefetch_around(squares, homes[soon, 0], homes[soon, 1], 1)
        x, y = homes[_u(cell), 0], homes[_u(cell), 1]
        left, right = _u((x if x else width) - 1), _u(x + 1 if x + 1 < width else 0)
        below, here = _u(y + 1 if y + 1 < height else 0), squares[y, x]
        ahead = squares[y, right], squares[below, left], squares[below, x], squares[below, right]
        is_first, is_second = np.uint32(here) == cell + 1, np.uint32(here >> _u(32)) == cell + 1
        count = _add_pair(cell, here >> _u(32), pairs, count, rows) - is_second
        count = _add_square(cell, ahead[0], pairs, count, rows)
        count = _add_square(cell, ahead[1], pairs, count, rows)
        count = _add_square(cell, ahead[2], pairs, count, rows)
        count = _add_square(cell, ahead[3], pairs, count, rows)
        if all_round or is_first == is_second:
            above = _u((y if y else height) - 1)
            count = _add_pair(cell, np.uint32(here), pairs, count, rows) - is_first
            count = _add_square(cell, squares[y, left], pairs, count, rows)
            for column in (left, _u(x), right):
                count = _add_square(cell, squares[above, column], pairs, count, rows)
    return count


@kernel
def _find_strays(position: Array, vantage: Array, seats: Array, looks: Array) -> None:
    """The columns are flat, so that the loop vectorises."""
    for cell in range(len(looks)):
        x, y = vantage[_u(2 * cell)], vantage[_u(2 * cell + 1)]
        dx, dy = position[_u(2 * cell)] - x, position[_u(2 * cell + 1)] - y
        looks[cell] |= (dx * dx + dy * dy >= _f(_LEEWAY**2)) | (seats[cell] != seat_at(x, y))


@kernel
def _flag_contacts(
    pairs: Array, position: Array, bonds: Array, space: Space, vantage: Array, touching: Array
) -> None:
    """`position` and `bonds` are flat."""
    for pair in pairs:
        cell, other = unpack(pair)
        at, to = _u(cell) * _u(2), _u(other) * _u(2)
        dx = across_seam(position[to] - position[at], space.width)
        dy = across_seam(position[to + _u(1)] - position[at + _u(1)], space.height)
        squared, free = dx * dx + dy * dy, True
        for slot in range(MOST_BONDS):
            free &= np.uint32(bonds[_u(cell) * _u(MOST_BONDS) + _u(slot)]) != other
        if (squared < _f((CLOSEST + _ROOM) ** 2)) + (free & (squared < _f((CONTACT + _ROOM) ** 2))):
            vantage[cell, 0] = NOWHERE
            if squared < _f(CONTACT**2 if free else CLOSEST**2):
                touching[cell] = touching[other] = True  # threads only set it, so they agree


@system(Phase.SENSE, parallel=True, block=8192)
def find_contacts(
    rows: Rows,
    frame: Frame,
    rebonded: Read[Rebonded],
    homes: Read[Home],
    squares: Read[Squares],
    seats: Read[Seats],
    vantage: Write[Vantage],
    touching: Write[Touching],
) -> None:
    """Find the few cells that touch another."""
    position, bonds = frame.position.reshape(-1), frame.bonds.reshape(-1)
    looks, start = rebonded[rows.start : rows.stop].copy(), rows.start
    _find_strays(position[2 * start :], vantage.reshape(-1)[2 * start :], seats[start:], looks)
    cells, pairs = flagged(looks), np.empty(_BATCH * MOST_PAIRS, np.uint64)
    for k in range(len(cells)):
        cells[k] = cell = start + cells[k]
        x, y = frame.position[cell, 0], frame.position[cell, 1]
        vantage[cell, 0], vantage[cell, 1] = x if seats[cell] == seat_at(x, y) else NOWHERE, y
    for first in range(0, len(cells), _BATCH):
        count = list_pairs(cells[first : first + _BATCH], homes, squares, True, pairs)
        _flag_contacts(pairs[:count], position, bonds, frame.space, vantage, touching)
