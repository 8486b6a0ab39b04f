"""What the living have in common in every world. Mods borrow it as `animalcule.systems.life`."""

import numpy as np

from ..engine.public import Component, Event, Field

__all__ = ["Age", "Born", "Generation", "Killed", "TopGeneration"]

_COUNT = (0, 1 << 60)


class Age(Component, dtype=np.int64, within=_COUNT):
    """Ticks lived."""


class Generation(Component, dtype=np.int64, within=_COUNT):
    """0 for a founder, and otherwise one more than its parent's."""


class TopGeneration(Field, dtype=np.int64):
    """The highest generation reached since the last restart."""


class Born(Event):
    """`subject` was born to `other`."""


class Killed(Event):
    """`subject` killed `other`."""
