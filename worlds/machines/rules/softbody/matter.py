"""What cells and particles are made of. Angles are in degrees, and grow clockwise on screen."""

import enum
from typing import Annotated, NamedTuple

import numpy as np

from animalcule import Array, Component, Param, Position, Read, Space, Tag, Write

MOST_BONDS = 6
LEAST_ENERGY = 50.0
"""A cell with less dies, and a particle with as much becomes a cell."""
CELL_ENERGY = 100.0
"""What a new cell holds."""
MOST_ENERGY = 5e14
"""In the whole world. Any one row may come to hold it all."""
MOST_SPEED = 1e4
LONGEST_BOND = 2.6
CLOSEST = 0.3
"""Cells that come nearer than this lose their bonds."""
CONTACT = 1.3
"""Unbonded cells that come nearer than this push each other apart."""
REACH = 1.6
"""How far a cell can bite, build and bond."""

MaxCells = Annotated[int, Param(100, 4_000_000, "no cell is made beyond it", default=400_000)]


def most_cells(max_cells: MaxCells) -> int:
    return max_cells


class Hue(enum.IntEnum):
    BLUE = 0
    RED = 1
    GREEN = 2
    YELLOW = 3
    VIOLET = 4
    CYAN = 5
    GREY = 6


HUES = len(Hue)


class Cell(Tag):
    """Marks the cells."""


class Particle(Tag):
    """Marks the energy particles."""


class Velocity(Component, shape=2, within=(-MOST_SPEED, MOST_SPEED), inherit=True):
    """World units a tick."""


class Energy(
    Component, dtype=np.float64, default=CELL_ENERGY, within=(0, 2 * MOST_ENERGY), inherit=True
):
    """Its sum over cells, tokens and particles never changes. A parent shares it with its young."""

    @classmethod
    def pass_on(cls, column: Array, parents: Array) -> Array:
        rows, children = np.unique(parents, return_counts=True)
        column[rows] /= children + 1
        return column[parents]


class Colour(Component, dtype=np.uint8, within=Hue, inherit=True):
    """Scanned and inherited. Sensors and digesters can tell colours apart."""


class Barrier(Component, dtype=np.bool_):
    """The cell cannot be moved, destroyed or eaten."""


class MaxBonds(Component, dtype=np.uint8, within=(0, MOST_BONDS), inherit=True):
    """The cell makes no new bond once it has this many."""


class BondCount(Component, dtype=np.uint8, within=(0, MOST_BONDS)):
    """How many bonds the cell has."""


class Bonds(Component, link=True, shape=MOST_BONDS):
    """The bonded cells, in clockwise order."""


class RestLengths(Component, shape=MOST_BONDS, within=(0, 10)):
    """The length that each bond springs back to."""


class RestAngles(Component, shape=MOST_BONDS, within=(0, 360)):
    """The angle that each bond keeps, clockwise from the one before it. They sum to 360."""


class BondPull(Component, shape=2, within=(-1e3, 1e3)):
    """The pull of the bonds."""


_SHAPE = [Position, Bonds, BondCount, RestLengths, RestAngles]


class Rebonded(Component, dtype=np.bool_, default=True, reset_by=_SHAPE):
    """The cell's bonds may have changed since the forces around it were worked out."""


class Snapped(Component, dtype=np.bool_):
    """The cell loses all its bonds at the end of this tick."""


class Frame(NamedTuple):
    """Cells and their bonds, to look at."""

    position: Read[Position, Cell]
    bonds: Read[Bonds, Cell]
    counts: Read[BondCount, Cell]
    lengths: Read[RestLengths, Cell]
    angles: Read[RestAngles, Cell]
    space: Space


class Skeleton(NamedTuple):
    """Cells and their bonds, to change."""

    position: Write[Position, Cell]
    bonds: Write[Bonds, Cell]
    counts: Write[BondCount, Cell]
    lengths: Write[RestLengths, Cell]
    angles: Write[RestAngles, Cell]
    rebonded: Write[Rebonded, Cell]
    space: Space
