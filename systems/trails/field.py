"""The trail field. It always wraps like a torus."""

from typing import Annotated

import numpy as np

from animalcule import Component, Field, Param, Space

MOST_COLONIES = 4
"""How many trails there can be: one for each channel of a picture."""

Colonies = Annotated[int, Param(1, MOST_COLONIES, "Populations, each with its own trail.", 1)]
Resolution = Annotated[
    float, Param(0.05, 1000, "Field squares in one unit of length.", 1.0, slider=(0.25, 3))
]
DepositCap = Annotated[
    float, Param(0, 1e9, "The most that agents can pile up in a square.", 60.0, slider=(1, 300))
]


def trail_shape(space: Space, colonies: Colonies, resolution: Resolution) -> tuple[int, int, int]:
    """The colonies, rows and columns of the trail, for a field that is to match it."""
    rows, columns = (max(1, round(float(s) * resolution)) for s in (space.height, space.width))
    return colonies, rows, columns


class Trail(Field, shape=trail_shape, within=(-1e12, 1e12)):
    """The strength of each colony's trace in each square."""


class Colony(Component, dtype=np.uint8, within=(0, MOST_COLONIES - 1), inherit=True):
    """Whose trail an agent lays and follows, counted from 0."""
