"""Walls for a world to start with."""

import enum

import numpy as np

from animalcule import Array, maths


class Terrain(enum.IntEnum):
    OPEN = 0
    ISLANDS = 1
    """Coasts that seal each island off from the others."""
    REEFS = 2
    """Scattered banks, with ways between them."""


def _noise(rng: np.random.Generator, shape: tuple[int, ...], scale: float) -> Array:
    """Smooth hills, `scale` squares apart, with a deviation near 1."""
    hills = rng.normal(0, 1.3, [int(length / scale) + 2 for length in shape])
    for length in shape:
        knot, part = np.divmod(np.arange(length) / scale, 1)
        ease, before = (part * part * (3 - 2 * part))[:, None], knot.astype(int)
        hills = (hills[before] * (1 - ease) + hills[before + 1] * ease).T
    return hills.astype(np.float32)


def islands(rng: np.random.Generator, shape: tuple[int, ...], across: int) -> Array:
    """Wall the borders between scattered centres, as seen through a warped lens."""
    height, width = shape
    down = max(1, round(across * height / width))
    pitch = min(width / across, height / down)
    y, x = np.indices(shape, np.float32)
    for axis in (x, y):
        axis += 0.06 * pitch * _noise(rng, shape, pitch / 2) + 0.8 * _noise(rng, shape, 9)
    nearest, second = np.full((2, *shape), np.inf, np.float32)
    for row, column in np.ndindex(down, across):
        centre = (np.array([column, row]) + rng.uniform(0.25, 0.75, 2)) / (across, down)
        distance = maths.hypot(x - centre[0] * width, y - centre[1] * height)
        second = np.minimum(second, np.maximum(nearest, distance))
        nearest = np.minimum(nearest, distance)
    return np.asarray(second - nearest < 7)


def reefs(rng: np.random.Generator, shape: tuple[int, ...]) -> Array:
    ridges = np.abs(_noise(rng, shape, 36) + 0.25 * _noise(rng, shape, 9)) < 0.13
    return np.asarray(ridges & (_noise(rng, shape, 20) > -0.3))


def winding_line(rng: np.random.Generator, shape: tuple[int, ...], x: float, y: float) -> Array:
    """From the top edge to the bottom, through a point."""
    height, width = shape
    bends = 4 * _noise(rng, (height, 1), 30) + _noise(rng, (height, 1), 8)
    middle = x + bends - bends[min(max(int(y), 0), height - 1)]
    return np.asarray(np.abs(np.arange(width) + 0.5 - middle) < 2)
