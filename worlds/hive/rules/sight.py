"""Eyes that look along a row or a column of the grid."""

from typing import Annotated, NamedTuple

from animalcule import Array, Param, kernel

from .bodies import Bodies, Scenery
from .grid import STEP_X, STEP_Y


class Sight(NamedTuple):
    look_range: Annotated[int, Param(1, 8192, "squares that an eye can see", slider=(1, 100))] = 20
    see_through_self: Annotated[bool, Param(help="eyes ignore their own body")] = True


class Sighting(NamedTuple):
    """Where a ray stopped: on something, just off the grid, or at the end of its range."""

    square: int
    """Counting through the grid as if it were flat, or -1 if it is off it."""
    distance: int
    direction: int


@kernel(inline=True)
def is_own(owners: Array, square: int, distance: int, own: int, girth: int) -> bool:
    """No two of its cells are more than `girth` apart. A far square's owner is slow to fetch."""
    return distance <= girth and bool(owners.flat[square] == own)


@kernel(inline=True)
def cast_ray(
    bodies: Bodies | Scenery, x: int, y: int, direction: int, own: int, girth: int, sight: Sight
) -> Sighting:
    squares, owners = bodies.squares, bodies.owners
    (rows, columns), across, down = squares.shape, STEP_X[direction], STEP_Y[direction]
    to_edge = max(across, 0) * (columns - 1) + max(down, 0) * (rows - 1) - across * x - down * y
    square, distance = y * columns + x, 0
    while distance < min(sight.look_range, to_edge):
        square, distance = square + down * columns + across, distance + 1
        if squares.flat[square] and not (
            sight.see_through_self and is_own(owners, square, distance, own, girth)
        ):
            return Sighting(square, distance, direction)
    runs_off = to_edge < sight.look_range
    return Sighting(-1 if runs_off else square, distance + runs_off, direction)
