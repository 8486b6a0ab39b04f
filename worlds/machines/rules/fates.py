"""The machines' table, and what is noted of their meals and deaths. No rule depends on it."""

import enum

import numpy as np

from animalcule import Component, Tag


class Machine(Tag):
    """Marks the machines: bodies that carry a token."""


class Fate(enum.IntEnum):
    """What stops a machine. A body that is doomed keeps the first of these that befell it."""

    A_FAILED_BIRTH = 0
    BITES = 1
    INJURY = 2
    A_LOST_TOKEN = 3
    THE_PLAYER = 4


CAUSES = tuple(fate.name.lower().replace("_", " ") for fate in Fate)
FOODS = ("food", "machines and wrecks")


class Eaten(Component, dtype=np.float64, shape=len(FOODS), within=(0, 1e300), recorded=True):
    """The energy that a token's bites have taken from food, and from machines and wrecks."""
