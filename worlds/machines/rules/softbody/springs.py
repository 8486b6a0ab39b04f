"""Bond forces and motion, by velocity Verlet with a time step of 1.

The forces at the end of one tick serve for the start of the next, so they are worked out a second
time only around cells whose bonds have changed in between.
"""

import math
from typing import Annotated, NamedTuple

import numpy as np

from animalcule import (
    Array,
    Component,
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

from .contacts import NOWHERE, Vantage
from .flags import flagged
from .geometry import round_torus
from .matter import (
    MOST_BONDS,
    Barrier,
    BondCount,
    BondPull,
    Bonds,
    Frame,
    Rebonded,
    Snapped,
    Velocity,
)
from .strain import Joints, Pulls, add_up, new_planes, strain, survey_joints

TOP_SPEED = 2.0
Stiffness = Annotated[float, Param(0, 2, "scales the forces of bonds and angles", default=1.0)]
Damping = Annotated[float, Param(0, 1, "how far bonded cells' velocities converge", default=0.3)]

_f = np.float32


class Undamped(Component, dtype=np.uint8, scratch=True):
    """A bit for each bond that `damp_bonds` has left to `damp_seams`."""


class _Straining(NamedTuple):
    frame: Frame
    snapped: Write[Snapped]
    pulls: Write[Pulls]
    stiffness: Stiffness


@kernel(allocates=True)
def _with_neighbours(cells: Array, frame: Frame) -> Array:
    chosen = np.zeros(len(frame.counts), np.bool_)
    for cell in cells:
        chosen[cell] = True
        for slot in range(frame.counts[cell]):
            chosen[frame.bonds[cell, slot]] = True
    return flagged(chosen)


@kernel(allocates=True)
def _runs(rows: Array) -> Array:
    """Where each run of consecutive rows starts and stops."""
    runs, count = np.empty((len(rows), 2), np.int64), 0
    for row in rows:
        if count == 0 or runs[count - 1, 1] != row:
            runs[count, 0] = row
            count += 1
        runs[count - 1, 1] = row + 1
    return runs[:count]


@system(Phase.MOVE)
def refresh_forces(
    cells: _Straining,
    rebonded: Write[Rebonded],
    joints: Write[Joints],
    force: Write[BondPull],
    vantage: Write[Vantage],
) -> None:
    """Work the forces out again wherever bonds have changed."""
    frame, changed = cells.frame, flagged(rebonded)
    if len(changed) == 0:
        return
    for cell in changed:
        vantage[cell, 0] = NOWHERE
    affected, planes = _with_neighbours(changed, frame), new_planes()
    for cell in affected:
        survey_joints(frame.bonds, frame.counts[cell] + 0, cell, joints)
        rebonded[cell] = False
    for start, stop in _runs(_with_neighbours(affected, frame)):
        strain(start, stop, frame, joints, cells.stiffness, cells.pulls, cells.snapped, planes)
    for start, stop in _runs(affected):
        add_up(start, stop, frame, joints, cells.pulls, force, planes)


@kernel
def _drift(position: Array, velocity: Array, force: Array, barrier: Array, space: Space) -> None:
    """The columns are flat, so that the loop vectorises."""
    for cell in range(len(barrier)):
        x, y = np.uint64(2 * cell), np.uint64(2 * cell + 1)
        speed = math.sqrt(velocity[x] * velocity[x] + velocity[y] * velocity[y])
        scale = _f(TOP_SPEED) / speed if speed > _f(TOP_SPEED) else _f(1)
        free = _f(0) if barrier[cell] else _f(1)
        vx = (velocity[x] * scale + force[x] * _f(0.5)) * free
        vy = (velocity[y] * scale + force[y] * _f(0.5)) * free
        velocity[x], velocity[y] = vx, vy
        position[x], position[y] = (
            round_torus(position[x] + vx, space.width),
            round_torus(position[y] + vy, space.height),
        )


@system(Phase.MOVE, parallel=True, block=8192)
def advance(
    rows: Rows,
    position: Write[Position],
    velocity: Write[Velocity],
    force: Read[BondPull],
    barrier: Read[Barrier],
    space: Space,
) -> None:
    """Limit each cell's speed, give it the first half of its bonds' pull, and move it."""
    own = slice(rows.start, rows.stop)
    places, speeds = position[own].reshape(-1), velocity[own].reshape(-1)
    _drift(places, speeds, force[own].reshape(-1), barrier[own], space)


@system(Phase.MOVE, parallel=True, block=8192)
def strain_bonds(
    rows: Rows, cells: _Straining, rebonded: Read[Rebonded], joints: Write[Joints]
) -> None:
    """Work out the pull of every spring and angle, and note bonds that are too long."""
    frame, planes = cells.frame, new_planes()
    for k in flagged(rebonded[rows.start : rows.stop]):  # by a mod, since `refresh_forces`
        survey_joints(frame.bonds, frame.counts[rows.start + k] + 0, rows.start + k, joints)
    strain(
        rows.start, rows.stop, frame, joints, cells.stiffness, cells.pulls, cells.snapped, planes
    )


@system(Phase.MOVE, parallel=True, block=8192)
def accelerate(
    rows: Rows,
    frame: Frame,
    joints: Read[Joints],
    pulls: Read[Pulls],
    force: Write[BondPull],
    velocity: Write[Velocity],
) -> None:
    """Give each cell the second half of its bonds' pull."""
    add_up(rows.start, rows.stop, frame, joints, pulls, force, new_planes())
    own = slice(rows.start, rows.stop)
    speeds, forces = velocity[own].reshape(-1), force[own].reshape(-1)
    for k in range(len(speeds)):
        speeds[k] += forces[k] * _f(0.5)


@kernel(inline=True)
def _damp(
    bonds: Array, velocity: Array, cell: int, slots: int, start: int, size: int, damping: float
) -> int:
    """`slots` has a bit for each bond. Return those of the bonds that end outside a run of rows."""
    vx, vy, share, left = velocity[cell, 0], velocity[cell, 1], damping * _f(0.5), 0
    for slot in range(MOST_BONDS):
        if not slots >> slot:
            break
        other = np.uint32(bonds[cell, slot])
        if np.uint32(other - start) >= size:
            left |= 1 << slot
        elif slots >> slot & 1:
            dx, dy = (velocity[other, 0] - vx) * share, (velocity[other, 1] - vy) * share
            vx, vy = vx + dx, vy + dy
            velocity[other, 0] -= dx
            velocity[other, 1] -= dy
    velocity[cell, 0], velocity[cell, 1] = vx, vy
    return left


@system(Phase.LIVE, every=3, parallel=True, block=8192)
def damp_bonds(
    rows: Rows,
    bonds: Read[Bonds],
    counts: Read[BondCount],
    velocity: Write[Velocity],
    undamped: Write[Undamped],
    damping: Damping,
) -> None:
    """Move the velocities at the two ends of each bond towards their mean."""
    for row in rows:
        cell = np.uint64(row)
        slots = (1 << counts[cell]) - 1
        left = _damp(bonds, velocity, cell, slots, rows.start, len(rows), damping)  # type: ignore[arg-type]
        if left:
            undamped[cell] = left


@system(Phase.LIVE)
def damp_seams(
    bonds: Read[Bonds], velocity: Write[Velocity], undamped: Write[Undamped], damping: Damping
) -> None:
    """Damp the bonds that join two blocks of rows."""
    for cell in flagged(undamped):
        _damp(bonds, velocity, cell, undamped[cell] + 0, cell * 0, len(bonds), damping)
        undamped[cell] = 0


@system(Phase.LIVE, on="cells", parallel=True, block=8192)
def slow_down(
    rows: Rows,
    velocity: Write[Velocity],
    friction: Annotated[float, Param(0, 1, "speed lost in a tick", slider=(0, 0.02))] = 0.001,
) -> None:
    """Apply friction."""
    speeds = velocity[rows.start : rows.stop].reshape(-1)
    for k in range(len(speeds)):
        # Speeds would otherwise dwindle into subnormal numbers, which are slow to compute with.
        speeds[k] = speeds[k] * (_f(1) - friction) if abs(speeds[k]) > _f(1e-12) else _f(0)
