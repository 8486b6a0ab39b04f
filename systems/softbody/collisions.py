"""Cells that touch without being bonded push each other apart, and may fuse or be crushed."""

import math
from typing import Annotated, NamedTuple

import numpy as np

from ...engine.public import (
    Array,
    Component,
    Dead,
    Id,
    Param,
    Phase,
    Random,
    Read,
    Rows,
    Write,
    kernel,
    system,
)
from .bonds import are_bonded
from .geometry import offset
from .matter import CLOSEST, Barrier, Frame, MaxBonds, Snapped, Velocity
from .squares import Squares, square_of

CONTACT = 1.3
_CONTACT_SQUARED, _CLOSEST_SQUARED = np.float32(CONTACT**2), np.float32(CLOSEST**2)
_FAST = 0.5
_CRUSH_CHANCE = 0.2
_MOST_CANDIDATES = 19


class Touching(Component, dtype=np.bool_, scratch=True):
    """The cell has a contact to deal with."""


class Partner(Component, dtype=np.int32, default=-1, scratch=True):
    """The row that the cell fuses with at the end of this tick."""


class Collisions(NamedTuple):
    repulsion: Annotated[float, Param(0, 0.5, "how hard touching cells push apart")] = 0.08
    fusion_speed: Annotated[float, Param(0, 5, "cells that meet this fast may bond")] = 0.4
    crushing_impulse: Annotated[float, Param(0, 10, "a harder blow may destroy a cell")] = 0.8


class _Colliding(NamedTuple):
    velocity: Write[Velocity]
    max_bonds: Read[MaxBonds]
    snapped: Write[Snapped]
    partner: Write[Partner]


@kernel(inline=True)
def _add_square(squares: Array, x: int, y: int, found: Array, count: int) -> int:
    for seat in range(2):
        occupant = squares[np.uint32(y), np.uint32(x), seat]
        found[np.uint32(count)] = occupant - 1
        count += occupant != 0
    return count


@kernel(inline=True)
def _candidates(position: Array, squares: Array, cell: int, found: Array) -> tuple[int, bool]:
    """Count the cells to test, and say whether they see this one too.

    Cells that see each other need meet only once, so a recorded cell looks only right and down.
    """
    height, width = squares.shape[:2]
    x, y = square_of(position, cell, squares)
    left, right = (x if x else width) - 1, x + 1 if x + 1 < width else 0
    above, below = (y if y else height) - 1, y + 1 if y + 1 < height else 0
    first, second = squares[y, x, 0], squares[y, x, 1]
    found[0] = second - 1
    count = int(first == cell + 1 and second != 0)
    count = _add_square(squares, right, y, found, count)
    count = _add_square(squares, left, below, found, count)
    count = _add_square(squares, x, below, found, count)
    count = _add_square(squares, right, below, found, count)
    recorded = first == cell + 1 or second == cell + 1
    if not recorded:
        for at_x, at_y in ((left, above), (x, above), (right, above), (left, y), (x, y)):
            count = _add_square(squares, at_x, at_y, found, count)
    return count, recorded


@kernel
def _flag_contacts(rows: Rows, frame: Frame, squares: Array, touching: Array, found: Array) -> None:
    for cell in rows:
        count, _ = _candidates(frame.position, squares, cell, found)
        touches = False
        for k in range(count):
            dx, dy = offset(frame.position, frame.space, cell, found[k])
            free = not are_bonded(frame.bonds, cell, np.int32(found[k]))  # type: ignore[arg-type]
            touches |= dx * dx + dy * dy < (_CONTACT_SQUARED if free else _CLOSEST_SQUARED)
        touching[cell] = touches


@system(Phase.SENSE, parallel=True, block=8192)
def find_contacts(
    rows: Rows, frame: Frame, squares: Read[Squares], touching: Write[Touching]
) -> None:
    """Find the few cells that touch another."""
    _flag_contacts(rows, frame, squares, touching, np.empty(_MOST_CANDIDATES, np.uint32))


@kernel(inline=True)
def _meet(
    frame: Frame, cells: _Colliding, rules: Collisions, impulse: Array, cell: int, other: int
) -> None:
    """Deal with a pair from the first cell's side."""
    rx, ry = offset(frame.position, frame.space, other, cell)
    squared = rx * rx + ry * ry
    if squared < _CLOSEST_SQUARED and frame.counts[cell] > 1:
        cells.snapped[cell] = True
    if squared >= _CONTACT_SQUARED or are_bonded(frame.bonds, cell, other):
        return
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
        and cells.partner[cell] < 0
    ):
        cells.partner[cell] = other


@kernel
def _sum_impulses(
    frame: Frame,
    cells: _Colliding,
    rules: Collisions,
    squares: Array,
    touching: Array,
    impulse: Array,
    found: Array,
) -> None:
    for cell in touching:
        count, mutual = _candidates(frame.position, squares, cell, found)
        for k in range(count):
            first, second = cell, np.int64(found[k])
            for _ in range(1 + mutual):
                _meet(frame, cells, rules, impulse, first, second)  # type: ignore[arg-type]
                first, second = second, first


@system(Phase.STEER)
def collide(
    frame: Frame,
    cells: _Colliding,
    squares: Read[Squares],
    touching: Read[Touching],
    ids: Read[Id],
    barrier: Read[Barrier],
    dead: Write[Dead],
    random: Random,
    rules: Collisions,
) -> None:
    """Add the impulses of collisions to velocities. A hard blow may destroy a cell."""
    impulse = np.zeros((len(ids), 2), np.float32)
    found = np.empty(_MOST_CANDIDATES, np.uint32)
    _sum_impulses(frame, cells, rules, squares, np.nonzero(touching)[0], impulse, found)
    for cell in range(len(ids)):
        x, y = impulse[cell, 0], impulse[cell, 1]
        if (x != 0 or y != 0) and not barrier[cell]:
            cells.velocity[cell, 0] += x
            cells.velocity[cell, 1] += y
            if x * x + y * y > rules.crushing_impulse**2:
                dead[cell] |= random.uniform(ids[cell], 0) < _CRUSH_CHANCE
