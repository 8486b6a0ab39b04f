"""Finds what is on screen, so that a layer can leave the rest out."""

import numpy as np

from ..ecs.components import Array
from ..ecs.services import View


def in_view(position: Array, view: View, margin: Array | float = 0) -> Array:
    """The rows of the points that are in view, or within `margin` of it."""
    return boxes_in_view(position, position, view, margin)


def boxes_in_view(low: Array, high: Array, view: View, margin: Array | float) -> Array:
    inside = (high[:, 0] + margin > view.left) & (low[:, 0] - margin < view.left + view.width)
    inside &= (high[:, 1] + margin > view.top) & (low[:, 1] - margin < view.top + view.height)
    return np.flatnonzero(inside)
