"""Straight motion at a constant speed."""

from typing import Annotated

from ...engine.public import (
    Clock,
    Heading,
    Param,
    Phase,
    Position,
    Read,
    Rows,
    Space,
    Write,
    system,
)
from .angles import cosine, sine


@system(Phase.MOVE, parallel=True, block=16_384, fastmath=True)
def walk(
    rows: Rows,
    position: Write[Position],
    heading: Read[Heading],
    space: Space,
    clock: Clock,
    speed: Annotated[float, Param(0, 50, "Distance in a unit of time.", slider=(0, 4))] = 1.0,
) -> None:
    """Step along the heading, staying inside the world."""
    xy, step = position.reshape(-1), speed * clock.dt  # a stride known to be 2 vectorises
    for i in rows:
        dx, dy = cosine(heading[i]), sine(heading[i])
        xy[2 * i], xy[2 * i + 1] = space.confine(xy[2 * i] + step * dx, xy[2 * i + 1] + step * dy)
