"""Food: flakes of inert cells."""

import enum
import functools
import math
from typing import Annotated, NamedTuple

import numpy as np

from animalcule import Param, maths

from .blueprint import Blueprint
from .blueprint_files import build_blueprint

_SPACING = 1.0


class Packing(enum.IntEnum):
    HEXAGONAL = 0
    SQUARE = 1


class Food(NamedTuple):
    flake_cells: Annotated[int, Param(1, 400, "cells in one flake of food", slider=(1, 61))] = 7
    flake_packing: Annotated[Packing, Param(help="the lattice of a flake")] = Packing.HEXAGONAL
    food_energy: Annotated[
        float, Param(50, 10_000, "energy in one cell of food", slider=(50, 400))
    ] = 100.0


@functools.lru_cache(maxsize=32)
def flake(food: Food) -> Blueprint:
    """As compact as its lattice allows. With no bond to spare, it sticks to nothing."""
    count = food.flake_cells
    side = math.isqrt(count - 1) + 1
    if food.flake_packing is Packing.SQUARE:
        points = np.arange(count) % side + 1j * (np.arange(count) // side)
    else:
        steps = np.arange(-side, side + 1)
        lattice = (steps[:, None] + maths.rotated(steps, math.pi / 3)).ravel()
        points = lattice[
            np.lexsort((maths.angle(lattice), maths.magnitude(lattice).round(6)))[:count]
        ]
    points = points * _SPACING
    pairs = np.argwhere(np.triu(np.abs(points[:, None] - points) < 1.01 * _SPACING, 1)) + 1
    cell = {"colour": "green", "energy": food.food_energy}
    cells = [cell | {"at": [point.real, point.imag]} for point in points]
    return build_blueprint({"machine": "Food", "cells": cells, "bonds": pairs.tolist()})
