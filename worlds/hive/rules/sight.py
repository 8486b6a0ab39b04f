"""Eyes that look along a row or a column of the grid."""

from typing import Annotated, NamedTuple

from animalcule import Array, Param, kernel

from .grid import STEP_X, STEP_Y, Square, is_inside


class Sight(NamedTuple):
    look_range: Annotated[int, Param(1, 8192, "squares that an eye can see", slider=(1, 100))] = 20
    see_through_self: Annotated[bool, Param(help="eyes ignore their own body")] = True


class Sighting(NamedTuple):
    """Where a ray stopped: on something, just off the grid, or at the end of its range."""

    x: int
    y: int
    distance: int
    direction: int


@kernel(inline=True)
def cast_ray(
    squares: Array, owners: Array, x: int, y: int, direction: int, own: int, sight: Sight
) -> Sighting:
    distance = 0
    while distance < sight.look_range:
        x, y, distance = x + STEP_X[direction], y + STEP_Y[direction], distance + 1
        if not is_inside(squares, x, y):
            break
        if squares[y, x] != Square.EMPTY and not (
            sight.see_through_self and squares[y, x] >= Square.MOUTH and owners[y, x] == own
        ):
            break
    return Sighting(x, y, distance, direction)
