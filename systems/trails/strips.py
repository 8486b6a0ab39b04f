"""Working copies of the trail field, cut into upright strips one cache line wide.

Agents read and write all over a small patch. Row by row, a patch of a wide field lies on a hundred
pages that all compete for the same few places in the cache. In strips it is a few unbroken runs.
"""

from typing import NamedTuple

import numpy as np

from animalcule import Array, Space, kernel
from animalcule.vectors import move_items, multiply_add, prefetch

from .field import Colonies, Resolution, trail_shape

BATCH = 512
"""Agents are handled a batch at a time, in passes short enough to vectorise and stay in cache."""
STRIP = 16
_SPARE_ROWS = 13
"""They keep strips side by side from lying a power of two apart."""


def strips_shape(space: Space, colonies: Colonies, resolution: Resolution) -> tuple[int, ...]:
    _, rows, columns = trail_shape(space, colonies, resolution)
    return colonies, -(-columns // STRIP), rows + _SPARE_ROWS, STRIP


class Lattice(NamedTuple):
    """The field's geometry in 32-bit numbers, so that loops over it fill whole vectors."""

    left: float
    top: float
    scale_x: float
    scale_y: float
    columns: int
    rows: int
    last_colony: int
    strip_size: int
    colony_size: int


@kernel(inline=True)
def lattice_of(trail: Array, strips: Array, space: Space) -> Lattice:
    colonies, rows, columns = trail.shape
    scale_x, scale_y = np.float32(columns / space.width), np.float32(rows / space.height)
    sizes = np.int32(columns), np.int32(rows), np.int32(colonies - 1)
    strides = np.uint32(strips.shape[2] * STRIP), np.uint32(strips.size // colonies)
    return Lattice(space.left, space.top, scale_x, scale_y, *sizes, *strides)  # type: ignore[arg-type]


@kernel(inline=True)
def in_squares(xy: Array, k: int, lattice: Lattice) -> tuple[float, float]:
    """Convert a point of a flat column."""
    across, down = xy[2 * k] - lattice.left, xy[2 * k + 1] - lattice.top
    return across * lattice.scale_x, down * lattice.scale_y


@kernel(inline=True)
def clamp(place: float, squares: int) -> int:
    """The square that a coordinate falls in, or the nearest. NaN falls in the first."""
    last = np.float32(squares - 1)
    place = place if place > np.float32(0) else np.float32(0)  # type: ignore[assignment]
    return np.int32(place if place < last else last)  # type: ignore[return-value]


@kernel(inline=True)
def lap(place: float, squares: int) -> tuple[int, float]:
    """The square that a coordinate falls in on a ring of squares, and how far into it."""
    length = np.float32(squares)
    place = multiply_add(-length, np.floor(place * (np.float32(1) / length)), place)
    square = clamp(place, squares)
    return square, place - np.float32(square)


@kernel(inline=True)
def column_offset(lattice: Lattice, column: int) -> int:
    """A square's place in flattened strips is this plus its `row_offset`."""
    strip, within = np.uint32(np.uint32(column) // STRIP), np.uint32(column) % STRIP
    return np.uint32(strip * lattice.strip_size + np.uint32(within))  # type: ignore[return-value]


@kernel(inline=True)
def row_offset(lattice: Lattice, colony: int, row: int) -> int:
    layer = min(np.uint32(colony), np.uint32(lattice.last_colony))
    return np.uint32(layer * lattice.colony_size + np.uint32(row * STRIP))  # type: ignore[return-value]


@kernel(inline=True)
def _locate(strips: Array, strip: int, y: int) -> int:
    """No processor guesses a walk across the strips, so this asks for a later row too."""
    place: int = (strip * strips.shape[1] + y) * STRIP
    prefetch(strips, place + 2 * STRIP)
    return place


@kernel
def write_row(strips: Array, y: int, line: Array) -> None:
    """`strips` are one colony's, and `line` is as long as they are wide."""
    for strip in range(len(strips)):
        move_items(strips, _locate(strips, strip, y), line, strip * STRIP, STRIP)


@kernel
def read_row(strips: Array, y: int, line: Array) -> None:
    for strip in range(len(strips)):
        move_items(line, strip * STRIP, strips, _locate(strips, strip, y), STRIP)
