"""Finds what is on screen, so that a layer can leave the rest out."""

import numpy as np

from ..ecs.components import Array
from ..ecs.services import View
from ..jit.compile import kernel

_MOST_LAPS = 128
_Axis = tuple[float, float, float]
"""Where the view starts, its length, and the world's if that repeats."""


def in_view(position: Array, view: View, margin: Array | float = 0) -> Array:
    """The rows of the points that are in view, or within `margin` of it, across a seam too."""
    return copies_in_view(position, position, view, margin, most=1)[0]


def copies_in_view(
    low: Array, high: Array, view: View, margin: Array | float = 0, most: int = _MOST_LAPS + 1
) -> tuple[Array, Array]:
    """A row and a shift for each time that a box is seen: on a torus, up to `most` each way."""
    boxes = np.empty((5, len(low)), np.float32)
    boxes[:2], boxes[2:4], boxes[4] = low.T, high.T, margin
    x = float(view.left), float(view.width), float(view.wrap[0])
    y = float(view.top), float(view.height), float(view.wrap[1])
    room, count = -1, len(low)
    while room < count:
        room, rows, shifts = count, np.empty(count, np.int64), np.empty((count, 2))
        count = _list_copies(boxes, x, y, most, rows, shifts)
    return rows[:count], shifts[:count]


@kernel
def _list_copies(boxes: Array, x: _Axis, y: _Axis, most: int, rows: Array, shifts: Array) -> int:
    """Counts those that there is no room for too."""
    count = 0
    for i in range(boxes.shape[1]):
        left, across = _laps(boxes[0, i], boxes[2, i], boxes[4, i], x)
        top, down = _laps(boxes[1, i], boxes[3, i], boxes[4, i], y)
        for line in range(min(down, most)):
            for column in range(min(across, most)):
                if count < len(rows):
                    rows[count] = i
                    shifts[count, 0], shifts[count, 1] = (left + column) * x[2], (top + line) * y[2]
                count += 1
    return count


@kernel
def _laps(low: float, high: float, margin: float, axis: _Axis) -> tuple[float, int]:
    """The first lap of the world in which a box is in view, and how many."""
    start, length, span = axis
    behind, ahead = start - margin - high, start + length + margin - low
    if not span:
        return 0.0, int(behind < 0 < ahead)
    if ahead - behind > _MOST_LAPS * span:  # such as a ray to infinity, which is drawn once
        return 0.0, 1
    first = np.floor(behind / span) + 1
    count = np.ceil(ahead / span) - first
    return first, int(count) if count > 0 else 0
