"""The layers of the ground, each from 0 to 1 in square cells."""

from typing import NamedTuple

import numpy as np

from animalcule import Array, Field, Read, Space, Write, kernel

CELL = 50.0
CLASSIC_CELLS = 300 * 240
"""What the model sets for a whole world is scaled by area from this."""
BAND = 60
"""The fewest lines that are worth a thread."""
DEEP, SHALLOWS, BEACH, PLAINS = 0.0, 0.2, 0.5, 0.6
MOST_WASTE = 0.9
"""Only lightning lifts hazard higher."""
LIGHTNING = 0.95


def cells_of(space: Space) -> tuple[int, int]:
    return round(float(space.height) / CELL), round(float(space.width) / CELL)


class Elevation(Field, shape=cells_of, within=(0, 1)):
    """Deep water is 0, shallows 0.2, beach 0.5 and land 0.6 to 1."""


class Plant(Field, shape=cells_of, within=(0, 1)):
    """Poor food that covers land and sea."""


class Fruit(Field, shape=cells_of, within=(0, 1)):
    """Richer food that ripens among plants."""


class Meat(Field, shape=cells_of, within=(0, 1)):
    """The richest food, left by deaths."""


class Hazard(Field, shape=cells_of, within=(0, 1)):
    """Waste, which harms agents and feeds plants, or lightning."""


class HazardUnderLightning(Field, shape=cells_of, within=(0, MOST_WASTE)):
    """What a struck cell's hazard returns to."""


class Ground(NamedTuple):
    elevation: Read[Elevation]
    plant: Read[Plant]
    fruit: Read[Fruit]
    meat: Read[Meat]
    hazard: Read[Hazard]


class FoodLayers(NamedTuple):
    plant: Write[Plant]
    fruit: Write[Fruit]
    meat: Write[Meat]
    hazard: Write[Hazard]


@kernel(inline=True)
def wrapped(index: int, count: int) -> int:
    """An index up to one lap outside, brought round the torus."""
    return index + count if index < 0 else index - count if index >= count else index


@kernel(inline=True)
def cell_at(layer: Array, x: float, y: float) -> tuple[int, int]:
    """The line and column under a point of the world. Any other point gets a valid index too."""
    lines, columns = layer.shape
    line, column = int(y * (1 / CELL)), int(x * (1 / CELL))
    return min(max(line, 0), lines - 1), min(max(column, 0), columns - 1)


@kernel(inline=True)
def cell_ahead(layer: Array, position: Array, row: int) -> int:
    """The flat index of the cell under a row that a loop will soon reach, to prefetch."""
    row = np.uint64(min(row, len(position) - 1))  # type: ignore[assignment]
    x, y = position[row, 0] * np.float32(1 / CELL), position[row, 1] * np.float32(1 / CELL)
    return int(y) * layer.shape[1] + int(x)  # type: ignore[no-any-return]
