"""Cells that touch without being bonded push each other apart, and may fuse or be crushed."""

import math
from typing import Annotated, Any, NamedTuple

import numpy as np

from animalcule import (
    Array,
    Component,
    Dead,
    Field,
    Id,
    Param,
    Phase,
    Position,
    Random,
    Read,
    Rows,
    Space,
    Write,
    kernel,
    system,
)
from animalcule.systems.physics import parting

from .bonds import are_bonded
from .flags import flagged
from .geometry import across_seam, offset, settle
from .matter import CLOSEST, MOST_BONDS, Barrier, Frame, MaxBonds, MaxCells, Snapped, Velocity
from .squares import Home, Squares, occupant, square_of

CONTACT = 1.3
_CONTACT_SQUARED, _CLOSEST_SQUARED = np.float32(CONTACT**2), np.float32(CLOSEST**2)
_SAME_SPOT = np.float32(1e-12)
"""Squared. Nearer than this, a push is too faint to move anything."""
_PARTED = 0.5
_FAST = 0.5
_CRUSH_CHANCE = 0.2
_BATCH = 128
_MOST_PAIRS = 19
_u = np.uint64
_Word = np.unsignedinteger[Any]


class Touching(Component, dtype=np.bool_, scratch=True):
    """The cell has a contact to deal with."""


class Partner(Component, dtype=np.int32, scratch=True):
    """The row, plus one, that the cell fuses with at the end of this tick."""


def _one_vector_a_cell(max_cells: MaxCells) -> tuple[int, int]:
    return max_cells, 2


class Impulses(Field, shape=_one_vector_a_cell, scratch=True):
    """By row, the sum of a cell's collisions while they are being added up."""


class Collisions(NamedTuple):
    repulsion: Annotated[float, Param(0, 0.5, "how hard touching cells push apart")] = 0.08
    fusion_speed: Annotated[float, Param(0, 5, "cells that meet this fast may bond")] = 0.4
    crushing_impulse: Annotated[float, Param(0, 10, "a harder blow may destroy a cell")] = 0.8


class _Colliding(NamedTuple):
    position: Write[Position]
    velocity: Write[Velocity]
    max_bonds: Read[MaxBonds]
    snapped: Write[Snapped]
    partner: Write[Partner]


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
def _unpack(pair: _Word) -> tuple[int, int]:
    return np.uint32(pair >> _u(32)), np.uint32(np.uint32(pair) - np.uint32(1))  # type: ignore[return-value]


@kernel
def _list_pairs(cells: Array, homes: Array, squares: Array, pairs: Array) -> int:
    """Pair each cell with those recorded in the nine squares around it, and count the pairs.

    Cells that see each other need meet only once, so a recorded cell looks only right and down.
    """
    (height, width), count, rows = squares.shape, 0, _u(len(homes))
    for cell in cells:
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
        if is_first == is_second:
            above = _u((y if y else height) - 1)
            count = _add_pair(cell, np.uint32(here), pairs, count, rows)
            count = _add_square(cell, squares[y, left], pairs, count, rows)
            for column in (left, _u(x), right):
                count = _add_square(cell, squares[above, column], pairs, count, rows)
    return count


@kernel
def _flag_contacts(
    pairs: Array, position: Array, bonds: Array, space: Space, touching: Array
) -> None:
    """`position` and `bonds` are flat."""
    for pair in pairs:
        cell, other = _unpack(pair)
        at, to = _u(cell) * _u(2), _u(other) * _u(2)
        dx = across_seam(position[to] - position[at], space.width)
        dy = across_seam(position[to + _u(1)] - position[at + _u(1)], space.height)
        squared, free = dx * dx + dy * dy, True
        for slot in range(MOST_BONDS):
            free &= np.uint32(bonds[_u(cell) * _u(MOST_BONDS) + _u(slot)]) != other
        if (squared < _CLOSEST_SQUARED) + (free & (squared < _CONTACT_SQUARED)):
            touching[cell] = True


@system(Phase.SENSE, parallel=True, block=8192)
def find_contacts(
    rows: Rows, frame: Frame, homes: Read[Home], squares: Read[Squares], touching: Write[Touching]
) -> None:
    """Find the few cells that touch another."""
    pairs, cells = np.empty(_BATCH * _MOST_PAIRS, np.uint64), np.arange(rows.start, rows.stop)
    position, bonds = frame.position.reshape(-1), frame.bonds.reshape(-1)
    for first in range(0, len(cells), _BATCH):
        count = _list_pairs(cells[first : first + _BATCH], homes, squares, pairs)
        _flag_contacts(pairs[:count], position, bonds, frame.space, touching)


@kernel(inline=True)
def _meet(
    frame: Frame, cells: _Colliding, rules: Collisions, impulse: Array, cell: int, other: int
) -> bool:
    """Deal with a pair from the first cell's side, unless they are on one spot: then say so."""
    rx, ry = offset(frame.position, frame.space, other, cell)
    squared = rx * rx + ry * ry
    if squared < _CLOSEST_SQUARED:
        if squared < _SAME_SPOT:
            return True
        cells.snapped[cell] |= frame.counts[cell] > 1
    if squared >= _CONTACT_SQUARED or are_bonded(frame.bonds, cell, other):
        return False
    vx, vy = cells.velocity[cell, 0], cells.velocity[cell, 1]
    wx, wy = vx - cells.velocity[other, 0], vy - cells.velocity[other, 1]
    closing = -(wx * rx + wy * ry)
    if closing > 0 and vx * vx + vy * vy > _FAST**2:
        push = closing / (2 * (squared + 0.25))
    else:
        apart = math.sqrt(squared)
        push = rules.repulsion * (CONTACT - apart) / max(apart, 1e-6)
    impulse[cell, 0] += push * rx
    impulse[cell, 1] += push * ry
    impulse[other, 0] -= push * rx
    impulse[other, 1] -= push * ry
    if (
        closing > 0
        and wx * wx + wy * wy >= rules.fusion_speed**2
        and frame.counts[cell] < cells.max_bonds[cell]
        and frame.counts[other] < cells.max_bonds[other]
        and not cells.partner[cell]
    ):
        cells.partner[cell] = other + 1
    return False


@kernel
def _sum_impulses(
    pairs: Array, frame: Frame, cells: _Colliding, rules: Collisions, squares: Array, impulse: Array
) -> bool:
    """Return whether any two cells are on one spot."""
    coincident = False
    for pair in pairs:
        cell, other = _unpack(pair)
        x, y = square_of(frame.position, cell, squares)
        is_seen = occupant(squares, x, y, 0) == cell or occupant(squares, x, y, 1) == cell
        for _ in range(1 + is_seen):
            coincident |= _meet(frame, cells, rules, impulse, cell, other)
            cell, other = other, cell
    return coincident


@kernel
def _set_apart(
    pairs: Array, frame: Frame, position: Array, ids: Array, barrier: Array, random: Random
) -> None:
    """Of two cells on one spot, the freer or else the younger steps aside, beyond `CLOSEST`."""
    for pair in pairs:
        cell, other = _unpack(pair)
        dx, dy = offset(frame.position, frame.space, cell, other)
        own = barrier[cell], frame.counts[cell], -ids[cell]
        if own > (barrier[other], frame.counts[other], -ids[other]):
            cell, other = other, cell
        if dx * dx + dy * dy < _SAME_SPOT and not barrier[cell]:
            dx, dy = parting(random, ids[other], ids[cell], _PARTED)
            settle(position, frame.space, cell, position[cell, 0] + dx, position[cell, 1] + dy)


@system(Phase.STEER)
def collide(
    frame: Frame,
    cells: _Colliding,
    homes: Read[Home],
    squares: Read[Squares],
    touching: Write[Touching],
    impulse: Write[Impulses],
    ids: Read[Id],
    barrier: Read[Barrier],
    dead: Write[Dead],
    random: Random,
    rules: Collisions,
) -> None:
    """Add the impulses of collisions to velocities. A hard blow may destroy a cell."""
    touched = flagged(touching)
    pairs = np.empty(len(touched) * _MOST_PAIRS, np.uint64)
    pairs = pairs[: _list_pairs(touched, homes, squares, pairs)]
    if _sum_impulses(pairs, frame, cells, rules, squares, impulse):
        _set_apart(pairs, frame, cells.position, ids, barrier, random)
    for pair in pairs:
        for cell in _unpack(pair):
            x, y = impulse[cell, 0], impulse[cell, 1]
            impulse[cell, 0] = impulse[cell, 1] = touching[cell] = 0
            cells.velocity[cell, 0] += x
            cells.velocity[cell, 1] += y
            if x * x + y * y > rules.crushing_impulse**2 and not barrier[cell]:
                dead[cell] |= random.uniform(ids[cell], 0) < _CRUSH_CHANCE
