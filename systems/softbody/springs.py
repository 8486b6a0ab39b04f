"""Bond forces and motion, by velocity Verlet with a time step of 1.

The forces at the end of one tick serve for the start of the next, so they are worked out a second
time only around cells whose bonds have changed in between.
"""

import math
from typing import Annotated

import numpy as np

from ...engine.public import (
    Array,
    Field,
    Param,
    Phase,
    Position,
    Read,
    Rows,
    Space,
    Write,
    kernel,
    system,
)
from .bonds import are_bonded, slot_of
from .geometry import offset, settle
from .matter import (
    CLOSEST,
    LONGEST_BOND,
    MOST_BONDS,
    Barrier,
    BondCount,
    Bonds,
    Cell,
    CellLimit,
    Force,
    Frame,
    Rebonded,
    Snapped,
    Velocity,
)

TOP_SPEED = 2.0
Stiffness = Annotated[float, Param(0, 2, "scales the forces of bonds and angles", default=1.0)]

_f = np.float32


def _one_vector_a_bond(cell_limit: CellLimit) -> tuple[int, int, int]:
    return cell_limit, MOST_BONDS, 2


class Pulls(Field, shape=_one_vector_a_bond, scratch=True):
    """By row and slot, the force that a cell puts on a bonded one. It feels the opposite itself."""


@kernel(inline=True, fastmath=True)
def clockwise_angle(cross: float, dot: float) -> float:
    """atan2 in degrees from 0 to 360, good to 0.001, by Abramowitz and Stegun's formula 4.4.47."""
    low, high = min(abs(cross), abs(dot)), max(abs(cross), abs(dot))
    t = low / max(high, _f(1e-20))
    s = t * t
    series = _f(0.1801410) + s * (_f(-0.0851330) + s * _f(0.0208351))
    angle = t * _f(180 / math.pi) * (_f(0.9998660) + s * (_f(-0.3302995) + s * series))
    angle = _f(90) - angle if abs(cross) > abs(dot) else angle
    angle = _f(180) - angle if dot < 0 else angle
    return _f(360) - angle if cross < 0 else angle  # type: ignore[return-value]


@kernel(inline=True, fastmath=True)
def _spoke(frame: Frame, cell: int, other: int) -> tuple[float, float, float, float]:
    """A bond's direction, its length, and the sideways force that a unit of torque gives it."""
    dx, dy = offset(frame.position, frame.space, cell, other)
    length = math.sqrt(dx * dx + dy * dy)
    inverse = _f(1) / max(length, _f(1e-6))
    return dx * inverse, dy * inverse, length, min(inverse, _f(1 / CLOSEST))  # type: ignore[return-value]


@kernel(inline=True, fastmath=True)
def _strain(frame: Frame, cell: int, stiffness: float, pulls: Array) -> float:
    """Fill one cell's pulls, and return the length of its longest bond."""
    count, longest = frame.counts[cell] + 0, _f(0)
    if count == 0:
        return longest  # type: ignore[return-value]
    last = np.uint32(count - 1)
    before, slot_before = np.uint32(frame.bonds[cell, last]), last
    bx, by, _, lever_before = _spoke(frame, cell, before)
    closing_x = closing_y = x = y = _f(0)
    for slot in range(count):
        other = np.uint32(frame.bonds[cell, slot])
        ux, uy, length, lever = _spoke(frame, cell, other)
        longest = max(longest, length)
        excess = clockwise_angle(bx * uy - by * ux, bx * ux + by * uy) - frame.angles[cell, slot]
        slack = (abs(excess) >= _f(180)) | are_bonded(frame.bonds, other, np.int32(before))
        torque = _f(0) if slack | (count == 1) else excess * stiffness * _f(1 / 2000)
        x, y = x - by * torque * lever_before, y + bx * torque * lever_before
        pulls[cell, slot_before, 0], pulls[cell, slot_before, 1] = x, y
        if slot == 0:
            closing_x, closing_y = x, y
        # Each end accounts for half of the spring.
        tension = min(length - frame.lengths[cell, slot], _f(10)) * stiffness * _f(0.25)
        x, y = uy * torque * lever - ux * tension, -ux * torque * lever - uy * tension
        before, slot_before, bx, by, lever_before = other, np.uint32(slot), ux, uy, lever
    pulls[cell, last, 0], pulls[cell, last, 1] = x + closing_x, y + closing_y
    return longest  # type: ignore[return-value]


@kernel(fastmath=True)
def _strain_rows(
    first: int, stop: int, frame: Frame, stiffness: float, pulls: Array, snapped: Array
) -> None:
    for cell in range(max(first, 0), stop):
        if _strain(frame, cell, stiffness, pulls) > LONGEST_BOND:
            snapped[cell] = True


@kernel(inline=True)
def _net_force(bonds: Array, counts: Array, pulls: Array, cell: int) -> tuple[float, float]:
    x = y = _f(0)
    for slot in range(counts[cell]):
        other = np.uint32(bonds[cell, slot])
        back = np.uint32(slot_of(bonds, other, np.int32(cell)))
        x += pulls[other, back, 0] - pulls[cell, slot, 0]
        y += pulls[other, back, 1] - pulls[cell, slot, 1]
    return x, y  # type: ignore[return-value]


@kernel
def _refresh_force(
    frame: Frame, cell: int, stiffness: float, pulls: Array, snapped: Array, force: Array
) -> None:
    for slot in range(-1, frame.counts[cell]):
        row = cell if slot < 0 else frame.bonds[cell, slot]
        _strain_rows(row, row + 1, frame, stiffness, pulls, snapped)
    force[cell, 0], force[cell, 1] = _net_force(frame.bonds, frame.counts, pulls, cell)


@system(Phase.MOVE)
def refresh_forces(
    frame: Frame,
    rebonded: Write[Rebonded],
    snapped: Write[Snapped],
    force: Write[Force],
    pulls: Write[Pulls],
    stiffness: Stiffness,
) -> None:
    """Work the forces out again wherever bonds have changed."""
    for cell in range(len(rebonded)):
        if rebonded[cell]:
            _refresh_force(frame, cell, stiffness, pulls, snapped, force)
            for slot in range(frame.counts[cell]):
                other = frame.bonds[cell, slot] + 0
                if other < cell or not rebonded[other]:
                    _refresh_force(frame, other, stiffness, pulls, snapped, force)
            rebonded[cell] = False


@system(Phase.MOVE, parallel=True, block=32768)
def advance(
    rows: Rows,
    position: Write[Position],
    velocity: Write[Velocity],
    force: Read[Force],
    barrier: Read[Barrier],
    space: Space,
) -> None:
    """Limit each cell's speed, give it the first half of its bonds' pull, and move it."""
    for cell in rows:
        vx, vy = velocity[cell, 0], velocity[cell, 1]
        if vx * vx + vy * vy > _f(TOP_SPEED**2):
            scale = _f(TOP_SPEED) / math.sqrt(vx * vx + vy * vy)
            vx, vy = vx * scale, vy * scale
        vx, vy = vx + force[cell, 0] * _f(0.5), vy + force[cell, 1] * _f(0.5)
        if barrier[cell]:
            vx = vy = _f(0)
        velocity[cell, 0], velocity[cell, 1] = vx, vy
        x, y = position[cell, 0] + vx, position[cell, 1] + vy
        position[cell, 0], position[cell, 1] = x, y
        if not (0 <= x < space.width and 0 <= y < space.height):
            settle(position, space, cell, float(x), float(y))


@system(Phase.MOVE, parallel=True, block=8192)
def strain_bonds(
    rows: Rows, frame: Frame, snapped: Write[Snapped], pulls: Write[Pulls], stiffness: Stiffness
) -> None:
    """Work out the pull of every spring and angle, and note bonds that are too long."""
    _strain_rows(rows.start, rows.stop, frame, stiffness, pulls, snapped)


@system(Phase.MOVE, parallel=True, block=8192)
def accelerate(
    rows: Rows,
    bonds: Read[Bonds],
    counts: Read[BondCount],
    pulls: Read[Pulls],
    force: Write[Force],
    velocity: Write[Velocity],
) -> None:
    """Give each cell the second half of its bonds' pull."""
    for cell in rows:
        x, y = _net_force(bonds, counts, pulls, cell)
        force[cell, 0], force[cell, 1] = x, y
        velocity[cell, 0] += x * _f(0.5)
        velocity[cell, 1] += y * _f(0.5)


@system(Phase.LIVE, every=3)
def damp_bonds(
    bonds: Read[Bonds],
    counts: Read[BondCount],
    velocity: Write[Velocity],
    damping: Annotated[float, Param(0, 1, "how far bonded cells' velocities converge")] = 0.3,
) -> None:
    """Move the velocities at the two ends of each bond towards their mean."""
    share = damping * _f(0.5)
    for cell in range(len(counts)):
        vx, vy = velocity[cell, 0], velocity[cell, 1]
        for slot in range(counts[cell]):
            other = np.uint32(bonds[cell, slot])
            dx, dy = (velocity[other, 0] - vx) * share, (velocity[other, 1] - vy) * share
            vx, vy = vx + dx, vy + dy
            velocity[other, 0] -= dx
            velocity[other, 1] -= dy
        velocity[cell, 0], velocity[cell, 1] = vx, vy


@system(Phase.LIVE)
def slow_down(
    velocity: Write[Velocity, Cell],
    friction: Annotated[float, Param(0, 1, "speed lost in a tick", slider=(0, 0.02))] = 0.001,
) -> None:
    """Apply friction."""
    speeds = velocity.reshape(-1)
    for k in range(len(speeds)):
        # Speeds would otherwise dwindle into subnormal numbers, which are slow to compute with.
        speeds[k] = speeds[k] * (_f(1) - friction) if abs(speeds[k]) > _f(1e-12) else _f(0)
