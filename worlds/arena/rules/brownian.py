"""Overdamped motion: a particle goes where it is pushed, and jiggles."""

import math
from statistics import NormalDist
from typing import Annotated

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


class LastPosition(Component, shape=2, scratch=True):
    """Where a particle was before it moved in this tick."""


def _normal_quantiles(count: int) -> Array:
    quantiles = np.array([NormalDist().inv_cdf((k + 0.5) / count) for k in range(count)])
    return (quantiles / quantiles.std()).astype(np.float32)  # type: ignore[no-any-return]


_NORMAL = _normal_quantiles(1024)
"""One hash picks both axes' noise from here, at a tenth of the cost of logarithms and cosines."""


@kernel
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


@system(Phase.MOVE, parallel=True, block=8192)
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
    spread = jiggle * math.sqrt(clock.dt)
    for i in rows:
        bits = random.bits(ids[i], 0)
        last[i, 0], last[i, 1] = position[i, 0], position[i, 1]
        x = position[i, 0] + force[i, 0] * clock.dt + spread * _NORMAL[bits & 1023]
        y = position[i, 1] + force[i, 1] * clock.dt + spread * _NORMAL[(bits >> 16) & 1023]
        if may_be_outside(space, x, y):
            x, y = _reflect_inside(space, x, y)
        position[i, 0], position[i, 1] = x, y
        force[i, 0] = force[i, 1] = 0
