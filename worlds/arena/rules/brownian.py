"""Overdamped motion: a particle goes where it is pushed, and jiggles."""

import math
from typing import Annotated, Any

import numpy as np

from animalcule import (
    Array,
    Boundary,
    Clock,
    Component,
    Id,
    Neighbours,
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
from animalcule.systems.physics import Force

from .pair_forces import Contact, push_apart

Jiggle = Annotated[
    float, Param(0, 1e3, "how far Brownian motion strays in a second", 0.002, slider=(0, 0.01))
]

_BYTE_PAIR_DEVIATION = math.sqrt((256**2 - 1) / 6)


class LastPosition(Component, shape=2, scratch=True):
    """Where a particle was before it moved in this tick."""


@kernel
def _drift(
    ids: Array, xy: Array, last: Array, force: Array, random: Random, dt: float, spread: Any
) -> None:
    """Over flat columns. A kick is the difference of two bytes: a few such add up to a normal."""
    for i in range(len(ids)):
        bits = random.bits(ids[i], 0)
        for axis in range(2):
            kick = np.int32(bits >> 16 * axis & 255) - np.int32(bits >> 16 * axis + 8 & 255)
            k = 2 * i + axis
            last[k] = xy[k]
            xy[k] += force[k] * dt + spread * np.float32(np.int32(kick))
            force[k] = 0


@kernel(rare=True)
def _reflect_inside(space: Space, x: float, y: float) -> tuple[float, float]:
    """Mirror a point that has crossed the rim or a wall. On a torus it wraps."""
    edge_x, edge_y = space.confine(x, y)
    if space.boundary == Boundary.TORUS:
        return edge_x, edge_y
    return space.confine(edge_x + (edge_x - x), edge_y + (edge_y - y))


@kernel(inline=True)
def may_be_outside(space: Space, x: float, y: float) -> bool:
    """A quick test that spares most particles the work of `Space.confine`."""
    half = np.float32(0.5)
    dx, dy = x - (space.left + half * space.width), y - (space.top + half * space.height)
    safe = np.float32(0.4999) * min(space.width, space.height)
    return not dx * dx + dy * dy < safe * safe


@system(Phase.STEER)
def part_still_cells(
    rows: Rows,
    near: Neighbours,
    ids: Read[Id],
    force: Write[Force],
    clock: Clock,
    random: Random,
    contact: Contact,
    jiggle: Jiggle,
) -> None:
    """Push apart cells on one spot, if the noise is too faint for float32 to part them."""
    if jiggle * math.sqrt(clock.dt) < 1e-6 * near.space.width:
        push_apart(rows, near, ids, random, contact.repulsion, force)


@system(Phase.MOVE, parallel=True, block=512, per_thread=True)
def drift_and_jiggle(
    rows: Rows,
    ids: Read[Id],
    position: Write[Position],
    last: Write[LastPosition],
    force: Write[Force],
    space: Space,
    clock: Clock,
    random: Random,
    jiggle: Jiggle,
) -> None:
    """Move each cell by the forces on it and by Brownian noise, and reflect it at the rim."""
    own = slice(rows.start, rows.stop)
    xy = position[own].reshape(-1)
    spread = np.float32(jiggle * math.sqrt(clock.dt) / _BYTE_PAIR_DEVIATION)
    _drift(ids[own], xy, last[own].reshape(-1), force[own].reshape(-1), random, clock.dt, spread)
    for i in range(len(rows)):
        if may_be_outside(space, xy[2 * i], xy[2 * i + 1]):
            xy[2 * i], xy[2 * i + 1] = _reflect_inside(space, xy[2 * i], xy[2 * i + 1])
