"""The state that sweeping, piling and hatching share."""

import math
from typing import Annotated

import numpy as np

from animalcule import Component, Event, Field, Param, Tag, World

BotRadius = Annotated[float, Param(1e-4, 1e4, "the radius of a bot", default=0.045)]
HatchSize = Annotated[
    int, Param(20, 100_000, "the cells that a pile needs to mature", 600, slider=(100, 2000))
]
Roundness = Annotated[float, Param(0, 2, "the compactness that a pile needs to mature", 0.65)]
MaturingTime = Annotated[
    float, Param(0, 600, "the seconds that a pile must lie undisturbed", 3.0, slider=(0, 10))
]

CORNERS = 48
"""An outline has room for this many. One with fewer repeats its last."""
SQUARES = 128
"""The pile scan's grid has this many squares a side."""
PILE = np.dtype(
    [
        ("x", "f4"),
        ("y", "f4"),
        ("radius", "f4"),
        ("compactness", "f4"),
        ("mass", "i4"),
        ("ripe_for", "i4"),  # ticks as a candidate, or -1 if it is none
    ]
)


class Loose(Tag):
    """Marks the raw material of piles."""


class Bot(Tag):
    """Marks the table that piles hatch into."""


class Outline(Component, shape=(CORNERS, 2), within=(-1, 1), inherit=True):
    """A drawn shape's corners, in radii ahead and to the right. All 0 is a disc with a `Mouth`."""


class Mouth(Component, within=(0, math.pi / 2), inherit=True):
    """Half the angle of the wedge cut out around the heading, in radians. A sphere has 0."""

    @classmethod
    def equip(cls, world: World, table: str) -> World:
        return world.giving(table, Outline)


class Sculpted(Component, dtype=np.bool_, inherit=True):
    """Whether it has the parents' shape, and so follows the mouth parameter."""


class LastToucher(Component, link=Bot):
    """The bot that last pushed this cell."""


class TouchedAt(Component):
    """When a bot last pushed this cell, in simulated seconds."""


class Piles(Field, dtype=PILE, shape=256):
    """The heaviest piles of the last scan, heaviest first. Unused places have no mass."""


class PileMap(Field, dtype=np.int16, shape=(SQUARES, SQUARES), default=-1, within=(-1, 255)):
    """Which of the `Piles` each square belonged to at the last scan, or -1."""


class Hatched(Event, splash="#fff3c4", splash_radius=0.16):
    """`value` cells of a pile became the bot `subject`. `other` is its parent, or -1.

    A child that a mod asked for used no cells.
    """
