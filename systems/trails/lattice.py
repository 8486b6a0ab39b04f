"""Working copies of the trail field, and how to find a square in them."""

from typing import Any, NamedTuple

import numpy as np

from animalcule import Array, Space, kernel
from animalcule.vectors import multiply_add, prefetch

from ..physics.batches import BATCH, LINE
from .field import Colonies, Resolution, trail_shape

_ROWS_AHEAD = 64


def padded_shape(space: Space, colonies: Colonies, resolution: Resolution) -> tuple[int, ...]:
    """A row is an odd number of cache lines, or the rows of a patch would evict one another."""
    _, rows, columns = trail_shape(space, colonies, resolution)
    return colonies, rows, LINE * (-(-columns // LINE) | 1)


class Lattice(NamedTuple):
    """The field's geometry in 32-bit numbers, so that loops over it fill whole vectors."""

    left: float
    top: float
    scale_x: float
    scale_y: float
    columns: int
    rows: int
    pitch: int
    last_colony: Any
    colony_size: int


@kernel(inline=True)
def lattice_of(trail: Array, padded: Array, space: Space) -> Lattice:
    (colonies, rows, columns), pitch = trail.shape, padded.shape[2]
    scale_x, scale_y = np.float32(columns / space.width), np.float32(rows / space.height)
    sizes = np.int32(columns), np.int32(rows), np.int32(pitch)
    layers = np.uint32(colonies - 1), np.uint32(rows * pitch)
    return Lattice(space.left, space.top, scale_x, scale_y, *sizes, *layers)  # type: ignore[arg-type]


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
def layer_of(lattice: Lattice, colony: int) -> Any:
    """Where a colony's squares begin in a flattened copy."""
    own: Any = np.uint32(colony)
    return np.uint32(min(own, lattice.last_colony) * lattice.colony_size)


@kernel(inline=True)
def square_at(lattice: Lattice, layer: Any, row: Any, column: Any) -> Any:
    return np.uint32(layer + np.uint32(row * lattice.pitch + column))


@kernel(inline=True)
def fetch_field(padded: Array, start: int, agents: int, sparse: int) -> None:
    """Ask for the squares that later batches will need.

    Agents are sorted by place, so a pass over an even crowd goes down the field at an even pace.
    With `sparse` squares an agent or more, too few of them are visited for this to pay.
    """
    colonies, rows, pitch = padded.shape
    if padded.size < sparse * agents:
        pace = np.float32(rows * pitch) / np.float32(agents)
        for colony in range(colonies):
            first = (colony * rows + _ROWS_AHEAD) * pitch + int(np.float32(start) * pace)
            for place in range(first, first + int(BATCH * pace), LINE):
                prefetch(padded, place)
