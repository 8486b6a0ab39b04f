"""Straight motion at a constant speed."""

from typing import Annotated, Any

import numpy as np

from animalcule import (
    Array,
    Boundary,
    Clock,
    Heading,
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
from animalcule.vectors import multiply_add, no_overlap

from .angles import QUARTER, cosine, folded, sine, sine_ratio
from .batches import BATCH, fetch_next, rank

_NEARLY = np.float32(1 - 2.0**-20)


@system(Phase.MOVE, parallel=True, block=16_384)
def walk(
    rows: Rows,
    position: Write[Position],
    heading: Read[Heading],
    space: Space,
    clock: Clock,
    speed: Annotated[float, Param(0, 50, "Distance in a unit of time.", slider=(0, 4))] = 1.0,
) -> None:
    """Step along the heading, staying inside the world."""
    step = speed * clock.dt
    if space.boundary == Boundary.TORUS:
        angles, limits = np.empty(2 * BATCH, np.float32), np.empty(2 * BATCH, np.uint32)
        _walk_on_torus(rows, position.reshape(-1), heading, step, space, angles, limits)
        return
    for i in rows:
        x, y = position[i, 0] + step * cosine(heading[i]), position[i, 1] + step * sine(heading[i])
        position[i, 0], position[i, 1] = space.confine(x, y)


@kernel
def _walk_on_torus(
    rows: Rows, xy: Array, heading: Array, step: float, space: Space, angles: Array, limits: Array
) -> None:
    for k in range(BATCH):
        limits[2 * k], limits[2 * k + 1] = rank(space.width * _NEARLY), rank(space.height * _NEARLY)
    for start in range(rows.start, rows.stop, BATCH):
        stop = min(start + BATCH, rows.stop)
        fetch_next(heading, start, BATCH)
        _fold(heading[start:stop], angles)
        fetch_next(xy, 2 * start, 2 * BATCH)
        # In a table that is sorted by place, few batches come near a seam.
        if _step(xy[2 * start : 2 * stop], angles, step, limits) or space.left or space.top:
            wrap_all(xy[2 * start : 2 * stop], space)


@kernel
def _fold(heading: Array, angles: Array) -> None:
    no_overlap()
    for k in range(len(heading)):
        angles[2 * k], angles[2 * k + 1] = folded(heading[k] + QUARTER), folded(heading[k])


@kernel
def _step(xy: Array, angles: Array, step: float, limits: Array) -> bool:
    """Return whether any coordinate may need wrapping."""
    no_overlap()
    excess: Any = np.uint32(0)
    for k in range(len(xy)):
        xy[k] = moved = multiply_add(step * angles[k], sine_ratio(angles[k]), xy[k])
        excess = np.uint32(excess | max(rank(moved), limits[k]) ^ limits[k])
    return bool(excess)


@kernel
def wrap_all(xy: Array, space: Space) -> None:
    for k in range(len(xy) // 2):
        xy[2 * k], xy[2 * k + 1] = space.wrap(xy[2 * k], xy[2 * k + 1])
