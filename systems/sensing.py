"""What a creature can notice. These are for compiled systems, and heed the world's boundary."""

import math
from typing import Any

from animalcule import Array, Boundary, Neighbours, Space, kernel

from .physics import bearing, signed_angle

__all__ = ["nearest", "see", "slope_at", "value_at"]


@kernel(allocates=True)
def nearest(near: Neighbours[Any], at: Array, radius: float, buffer: Array, but: int = -1) -> int:
    """The row nearest to the point `at` within `radius`, leaving out the row `but`; or -1."""
    found, least = -1, math.inf
    for row in near.within(*_point(at), radius, buffer):
        dx, dy = _offset(near, row, at)
        square = dx * dx + dy * dy
        if row != but and (square < least or (square == least and row < found)):
            found, least = row, square
    return found


@kernel(allocates=True)
def see(
    near: Neighbours[Any],
    at: Array,
    heading: float,
    radius: float,
    field_of_view: float,
    buffer: Array,
    sectors: Array,
) -> None:
    """Fill `sectors`, from left to right, with the closeness of the nearest thing in each.

    That is 1 at the eye, and 0 at `radius` or for nothing. What is at the eye itself is not seen.
    """
    sectors[:] = 0
    for row in near.within(*_point(at), radius, buffer):
        dx, dy = _offset(near, row, at)
        across = signed_angle(bearing(dx, dy) - heading) / field_of_view + 0.5
        if (dx or dy) and 0 <= across <= 1 and len(sectors):
            sector = min(int(across * len(sectors)), len(sectors) - 1)
            sectors[sector] = max(sectors[sector], 1 - math.sqrt(dx * dx + dy * dy) / radius)


@kernel(inline=True)
def _point(at: Array) -> tuple[float, float]:
    if len(at) != 2:
        raise ValueError("a point is x and y, as position[i] is")
    return at[0], at[1]


@kernel(inline=True)
def _offset(near: Neighbours[Any], row: int, at: Array) -> tuple[float, float]:
    slot = near.slots[row]
    return near.space.shortest(near.xs[slot] - at[0], near.ys[slot] - at[1])


@kernel
def value_at(field: Array, space: Space, x: float, y: float) -> float:
    """A (y, x) field at a point, blended from the four squares around it."""
    rows, columns = field.shape
    if not (math.isfinite(x + y) and rows and columns):
        raise ValueError("value_at needs a finite point, and a field with squares")
    wraps = space.boundary == Boundary.TORUS
    left, right, across = _between((x - space.left) / space.width, columns, wraps)
    above, below, down = _between((y - space.top) / space.height, rows, wraps)
    top = (1 - across) * field[above, left] + across * field[above, right]
    bottom = (1 - across) * field[below, left] + across * field[below, right]
    return (1 - down) * top + down * bottom  # type: ignore[no-any-return]


@kernel(inline=True)
def _between(share: float, squares: int, wraps: bool) -> tuple[int, int, float]:
    """The squares whose centres lie on either side along one axis, and the second one's weight."""
    place = (share % 1.0 if wraps else share) * squares - 0.5
    place = place if wraps else min(max(place, 0.0), squares - 1.0)
    first = math.floor(place)
    return first % squares, (first + 1) % squares, place - first


@kernel
def slope_at(field: Array, space: Space, x: float, y: float) -> tuple[float, float]:
    """How much a (y, x) field rises in a unit of x, and in one of y, at a point."""
    wraps = space.boundary == Boundary.TORUS
    left, right = _either_side(x, space.left, space.width, field.shape[1], wraps)
    above, below = _either_side(y, space.top, space.height, field.shape[0], wraps)
    across = value_at(field, space, right, y) - value_at(field, space, left, y)
    down = value_at(field, space, x, below) - value_at(field, space, x, above)
    return across / (right - left), down / (below - above)


@kernel(inline=True)
def _either_side(
    at: float, start: float, span: float, squares: int, wraps: bool
) -> tuple[float, float]:
    """Two points a square apart. By a wall they move in, since the field is level beyond it."""
    square = span * 1.0 / squares
    middle = at * 1.0 if wraps else min(max(at * 1.0, start + square), start + span - square)
    return middle - square / 2, middle + square / 2
