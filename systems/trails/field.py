"""The trail field, and where a point lies in it. The field always wraps like a torus."""

from typing import Annotated, NamedTuple

import numpy as np

from ...engine.public import Array, Component, Field, Param, Space, kernel

MOST_COLONIES = 4
BATCH = 512
"""Agents are handled a batch at a time, in passes short enough to vectorise and stay in cache."""

Colonies = Annotated[int, Param(1, MOST_COLONIES, "Populations, each with its own trail.", 1)]
Resolution = Annotated[
    float, Param(0.05, 1000, "Field squares in one unit of length.", 1.0, slider=(0.25, 3))
]


def trail_shape(space: Space, colonies: Colonies, resolution: Resolution) -> tuple[int, int, int]:
    rows, columns = (max(1, round(float(s) * resolution)) for s in (space.height, space.width))
    return colonies, rows, columns


class Trail(Field, shape=trail_shape):
    """The strength of each colony's trace in each square."""


class Colony(Component, dtype=np.uint8, within=(0, MOST_COLONIES - 1), inherit=True):
    """Whose trail an agent lays and follows, counted from 0."""


class Lattice(NamedTuple):
    """The field's geometry in 32-bit numbers, so that loops over it fill whole vectors."""

    left: float
    top: float
    scale_x: float
    scale_y: float
    columns: int
    rows: int
    last_colony: int


@kernel(inline=True)
def lattice_of(trail: Array, space: Space) -> Lattice:
    colonies, rows, columns = trail.shape
    scale_x, scale_y = np.float32(columns / space.width), np.float32(rows / space.height)
    sizes = np.int32(columns), np.int32(rows), np.int32(colonies - 1)
    return Lattice(space.left, space.top, scale_x, scale_y, sizes[0], sizes[1], sizes[2])  # type: ignore[arg-type]


@kernel(inline=True)
def lap(place: float, squares: int) -> tuple[int, float]:
    """The square that a coordinate falls in on a ring of squares, and how far into it.

    No fastmath: every caller must get the same square, or two threads could write one.
    """
    length = np.float32(squares)
    place -= length * np.floor(place * (np.float32(1) / length))
    place = place if place > np.float32(0) else np.float32(0)  # type: ignore[assignment]
    square = np.int32(min(place, length - np.float32(1)))
    return square, place - np.float32(square)  # type: ignore[return-value]


@kernel(inline=True)
def flat_square(lattice: Lattice, colony: int, row: int, column: int) -> int:
    layer = min(np.int32(colony), np.int32(lattice.last_colony))
    return np.uint32((layer * lattice.rows + row) * lattice.columns + column)  # type: ignore[return-value]


@kernel(fastmath=True)
def find_squares(xs: Array, ys: Array, colony: Array, lattice: Lattice, squares: Array) -> None:
    """Index the flattened field at points given in squares."""
    for k in range(len(colony)):
        column, row = lap(xs[k], lattice.columns)[0], lap(ys[k], lattice.rows)[0]
        squares[k] = flat_square(lattice, colony[k], row, column)


@kernel(fastmath=True)
def to_squares(xy: Array, lattice: Lattice, xs: Array, ys: Array) -> None:
    """Convert interleaved world coordinates."""
    for k in range(len(xy) // 2):
        xs[k] = (xy[2 * k] - lattice.left) * lattice.scale_x
        ys[k] = (xy[2 * k + 1] - lattice.top) * lattice.scale_y
