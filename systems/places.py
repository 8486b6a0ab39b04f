"""What lies where, for tools and set-up. It is plain Python, and reaches across a torus's seam."""

import math

import numpy as np
from numpy.typing import ArrayLike

from animalcule import Array, Boundary, Brush, Position, Simulation, Table, maths

__all__ = [
    "distances",
    "in_disc",
    "nearest",
    "offsets",
    "rows_under",
    "squares_under",
    "wrapped",
    "xy",
]

_HALF_DIAGONAL = 0.71
"""In squares. A thinner brush could miss the square under it, or leave gaps in a line."""


def wrapped(sim: Simulation, points: ArrayLike) -> Array:
    """Points brought round into a torus that starts at the origin."""
    size = np.array([sim.space.width, sim.space.height], np.float32)
    # Twice, because rounding to float32 can land on the far edge.
    return np.asarray(np.mod(points, size).astype(np.float32) % size)


def _shortest(sim: Simulation, offset: Array, span: Array | float) -> Array:
    wraps = sim.space.boundary == Boundary.TORUS
    return np.asarray(offset - span * np.rint(offset / span)) if wraps else offset


def offsets(sim: Simulation, points: ArrayLike, origin: ArrayLike) -> Array:
    """The shortest way from `origin` to each point."""
    size = np.array([sim.space.width, sim.space.height])
    return _shortest(sim, np.subtract(points, origin, dtype=np.float32), size)


def distances(sim: Simulation, table: Table, x: float, y: float) -> Array:
    """How far each entity is from a point."""
    return np.asarray(maths.hypot(*offsets(sim, table[Position], (x, y)).T))


def nearest(sim: Simulation, table: Table, x: float, y: float, reach: float) -> int:
    """The row nearest to a point, or -1 if none is within reach."""
    away = distances(sim, table, x, y)
    return int(away.argmin()) if len(away) and away.min() <= reach else -1


def _from_stroke(sim: Simulation, brush: Brush, x: Array, y: Array) -> Array:
    path_x, path_y = brush.x - brush.last_x, brush.y - brush.last_y
    dx = _shortest(sim, x - (brush.x - path_x / 2), sim.space.width)
    dy = _shortest(sim, y - (brush.y - path_y / 2), sim.space.height)
    along = ((dx * path_x + dy * path_y) / max(path_x * path_x + path_y * path_y, 1e-12)).clip(
        -0.5, 0.5
    )
    return np.asarray(maths.hypot(dx - along * path_x, dy - along * path_y))


def rows_under(sim: Simulation, table: Table, brush: Brush, radii: Array | float = 0) -> Array:
    """The entities, as points or as discs, that a piece of a stroke passes over."""
    return np.flatnonzero(_from_stroke(sim, brush, *table[Position].T) - radii <= brush.radius)


def squares_under(sim: Simulation, shape: tuple[int, ...], brush: Brush) -> tuple[Array, Array]:
    """The lines and columns, in a field that covers the world, under a piece of a stroke."""
    space, (lines, columns) = sim.space, shape
    left, top = float(space.left), float(space.top)
    across, down = float(space.width) / columns, float(space.height) / lines
    reach = max(brush.radius, _HALF_DIAGONAL * max(across, down))

    def near(first: float, second: float, side: float, count: int) -> Array:
        start = math.floor((min(first, second) - reach) / side)
        stop = math.ceil((max(first, second) + reach) / side)
        if space.boundary == Boundary.TORUS:
            return np.arange(start, min(stop, start + count)) % count
        return np.arange(max(start, 0), min(stop, count))

    xs = near(brush.x - left, brush.last_x - left, across, columns)
    ys = near(brush.y - top, brush.last_y - top, down, lines)
    away = _from_stroke(sim, brush, left + (xs + 0.5) * across, top + (ys[:, None] + 0.5) * down)
    line, column = (away <= reach).nonzero()
    return ys[line], xs[column]


def xy(points: Array) -> Array:
    """Complex numbers of any shape, as rows of x and y."""
    return np.column_stack([points.real.ravel(), points.imag.ravel()])


def in_disc(rng: np.random.Generator, count: int, radius: float) -> Array:
    """Points spread evenly over a disc around the origin."""
    angle, distance = rng.uniform(0, math.tau, count), radius * np.sqrt(rng.random(count))
    return np.stack([distance * maths.cos(angle), distance * maths.sin(angle)], axis=1)
