"""Cells that touch without being bonded push each other apart, and may fuse or be crushed."""

import math
from typing import Annotated, NamedTuple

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
    Write,
    kernel,
    system,
)
from animalcule.systems.physics import parting
from animalcule.vectors import prefetch

from .bonds import are_bonded
from .contacts import MOST_PAIRS, Touching, list_pairs, unpack
from .flags import flagged
from .geometry import offset, settle
from .matter import (
    CLOSEST,
    CONTACT,
    MOST_BONDS,
    Barrier,
    Frame,
    MaxBonds,
    MaxCells,
    Snapped,
    Velocity,
)
from .squares import Home, Squares, occupant, square_of

_CONTACT_SQUARED, _CLOSEST_SQUARED = np.float32(CONTACT**2), np.float32(CLOSEST**2)
_SAME_SPOT = np.float32(1e-12)
"""Squared. Nearer than this, a push is too faint to move anything."""
_PARTED = 0.5
_FAST = 0.5
_CRUSH_CHANCE = 0.2


class Partner(Component, dtype=np.int32, scratch=True):
    """The row, plus one, that the cell fuses with at the end of this tick."""


class MayFuse(Field, dtype=np.bool_, default=True, scratch=True, reset_by=[Partner]):
    """Some cell may have a partner."""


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
    may_fuse: Write[MayFuse]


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
        cells.partner[cell], cells.may_fuse[0] = other + 1, True
    return False


@kernel
def _sum_impulses(
    pairs: Array, frame: Frame, cells: _Colliding, rules: Collisions, squares: Array, impulse: Array
) -> bool:
    """Return whether any two cells are on one spot."""
    coincident = False
    for pair in pairs:
        cell, other = unpack(pair)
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
        cell, other = unpack(pair)
        dx, dy = offset(frame.position, frame.space, cell, other)
        own = barrier[cell], frame.counts[cell], -ids[cell]
        if own > (barrier[other], frame.counts[other], -ids[other]):
            cell, other = other, cell
        if dx * dx + dy * dy < _SAME_SPOT and not barrier[cell]:
            dx, dy = parting(random, ids[other], ids[cell], _PARTED)
            settle(position, frame.space, cell, position[cell, 0] + dx, position[cell, 1] + dy)


@kernel(allocates=True)
def _pairs_among(touched: Array, touching: Array, homes: Array, squares: Array) -> Array:
    pairs, count = np.empty(len(touched) * MOST_PAIRS, np.uint64), 0
    for pair in pairs[: list_pairs(touched, homes, squares, False, pairs)]:
        pairs[np.uint64(count)] = pair
        count += touching[unpack(pair)[1]]
    return pairs[:count]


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
    pairs = _pairs_among(touched, touching, homes, squares)
    for cell in touched:
        prefetch(frame.position, 2 * cell)
        prefetch(cells.velocity, 2 * cell)
        prefetch(frame.bonds, MOST_BONDS * cell)
        prefetch(impulse, 2 * cell)
    if _sum_impulses(pairs, frame, cells, rules, squares, impulse):
        _set_apart(pairs, frame, cells.position, ids, barrier, random)
    for cell in touched:
        x, y = impulse[cell, 0], impulse[cell, 1]
        impulse[cell, 0] = impulse[cell, 1] = touching[cell] = 0
        cells.velocity[cell, 0] += x
        cells.velocity[cell, 1] += y
        if x * x + y * y > rules.crushing_impulse**2 and not barrier[cell]:
            dead[cell] |= random.uniform(ids[cell], 0) < _CRUSH_CHANCE
