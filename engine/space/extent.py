"""The shape of a world."""

import enum
import math
from typing import NamedTuple

import numpy as np

from ..jit.compile import with_compiled_methods


class Boundary(enum.IntEnum):
    TORUS = 0
    WALLS = 1
    DISH = 2
    """The circle inscribed in the extent."""


@with_compiled_methods
class Space(NamedTuple):
    """A rectangle in world units, and what happens at its edge."""

    width: float
    height: float
    boundary: int = Boundary.TORUS
    left: float = 0.0
    top: float = 0.0

    def shortest(self, dx: float, dy: float) -> tuple[float, float]:
        """An offset between two points inside, taken across the seam if that is shorter."""
        if self.boundary == Boundary.TORUS:
            dx -= self.width * np.rint(dx / self.width)
            dy -= self.height * np.rint(dy / self.height)
        return dx, dy

    def confine(self, x: float, y: float) -> tuple[float, float]:
        """Bring a point inside, as float32: round the torus, or to the nearest edge."""
        across, down = np.float32(x - self.left), np.float32(y - self.top)
        if self.boundary == Boundary.TORUS:
            across -= self.width * np.floor(across / self.width)
            down -= self.height * np.floor(down / self.height)
        elif self.boundary == Boundary.DISH:
            radius = self.width * np.float32(0.5)
            dx, dy = across - radius, down - radius
            distance = math.sqrt(dx * dx + dy * dy)
            if distance > radius:
                across = np.float32(radius + dx * radius / distance)
                down = np.float32(radius + dy * radius / distance)
        # Rounding can land exactly on the far edge, which no field has a square for.
        almost, zero = np.float32(1 - 2.0**-23), np.float32(0)
        across = min(max(zero, across), self.width * almost)
        down = min(max(zero, down), self.height * almost)
        return self.left + across, self.top + down  # type: ignore[return-value]


def as_float32(space: Space) -> Space:
    """Every kernel sees one type, however the world wrote its numbers."""
    width, height, left, top = np.array(
        [space.width, space.height, space.left, space.top], np.float32
    )
    return Space(width, height, int(space.boundary), left, top)
