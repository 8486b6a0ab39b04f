"""Finds what is on screen, so that a layer can leave the rest out."""

import numpy as np

from ..ecs.components import Array
from ..ecs.services import View

_MOST_LAPS = 128


def in_view(position: Array, view: View, margin: Array | float = 0) -> Array:
    """The rows of the points that are in view, or within `margin` of it, across a seam too."""
    (_, across), (_, down) = (_laps(position, position, view, margin, axis) for axis in (0, 1))
    return np.flatnonzero(np.logical_and(across, down))


def copies_in_view(
    low: Array, high: Array, view: View, margin: Array | float = 0
) -> tuple[Array, Array]:
    """A row and a shift for each time that a box is seen, which on a torus can be several."""
    (left, across), (top, down) = (_laps(low, high, view, margin, axis) for axis in (0, 1))
    rows = np.repeat(np.arange(len(low)), across * down)
    line, column = np.divmod(np.arange(len(rows)) - rows.searchsorted(rows), across[rows])
    return rows, np.column_stack([left[rows] + column, top[rows] + line]) * view.wrap


def _laps(
    low: Array, high: Array, view: View, margin: Array | float, axis: int
) -> tuple[Array, Array]:
    """Along one axis: the first lap of the world in which each box is in view, and how many."""
    start, length = (view.top, view.height) if axis else (view.left, view.width)
    behind, ahead = start - margin - high[:, axis], start + length + margin - low[:, axis]
    if not (span := view.wrap[axis]):
        return np.zeros(len(low)), ((behind < 0) & (ahead > 0)).astype(np.int32)
    with np.errstate(invalid="ignore"):
        first = np.floor(behind / span) + 1
        count = np.ceil(ahead / span) - first
    # What is far larger than the world, such as a ray to infinity, is drawn once.
    endless = (ahead - behind) > _MOST_LAPS * span
    first[endless], count[endless] = 0, 1
    return first, np.fmax(count, 0).astype(np.int32)
