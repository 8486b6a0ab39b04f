"""The shape of a world."""

import enum
import math
from typing import Any, NamedTuple

import numpy as np

from ..jit.compile import kernel, with_compiled_methods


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
            dx -= self.width * np.rint(dx * (np.float32(1) / self.width))
            dy -= self.height * np.rint(dy * (np.float32(1) / self.height))
        return dx, dy

    def wrap(self, x: float, y: float) -> tuple[float, float]:
        """`confine` for a torus alone. It has no branches, so a loop around it can vectorise."""
        one = np.float32(1)
        across, down = np.float32(x - self.left), np.float32(y - self.top)
        across -= self.width * np.floor(across * (one / self.width))
        down -= self.height * np.floor(down * (one / self.height))
        return self.left + _inside(across, self.width), self.top + _inside(down, self.height)

    def confine(self, x: float, y: float) -> tuple[float, float]:
        """Bring a point inside, as float32: round the torus, or to the nearest edge."""
        if self.boundary == Boundary.TORUS:
            return self.wrap(x, y)
        across, down = np.float32(x - self.left), np.float32(y - self.top)
        if self.boundary == Boundary.DISH:
            radius = self.width * np.float32(0.5)
            dx, dy = across - radius, down - radius
            distance = math.sqrt(dx * dx + dy * dy)
            if distance > radius:
                across = np.float32(radius + dx * radius / distance)
                down = np.float32(radius + dy * radius / distance)
        return self.left + _inside(across, self.width), self.top + _inside(down, self.height)


@kernel(inline=True)
def _inside(offset: Any, span: float) -> float:
    """Rounding can land exactly on the far edge, which no field has a square for."""
    last = span * np.float32(1 - 2.0**-23)
    offset = offset if offset > np.float32(0) else np.float32(0)
    return offset if offset < last else last  # type: ignore[return-value]


def as_float32(space: Space) -> Space:
    """Every kernel sees one type, however the world wrote its numbers."""
    width, height, left, top = np.array(
        [space.width, space.height, space.left, space.top], np.float32
    )
    return Space(width, height, int(space.boundary), left, top)
