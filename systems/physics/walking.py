"""Straight motion at a constant speed."""

from typing import Annotated

from animalcule import (
    Array,
    Boundary,
    Clock,
    Heading,
    Param,
    Phase,
    Position,
    Read,
    Rows,
    Space,
    Write,
    kernel,
    system,
)

from .angles import cosine, sine, stepped


@system(Phase.MOVE, parallel=True, block=16_384)
def walk(
    rows: Rows,
    position: Write[Position],
    heading: Read[Heading],
    space: Space,
    clock: Clock,
    speed: Annotated[float, Param(0, 50, "Distance in a unit of time.", slider=(0, 4))] = 1.0,
) -> None:
    """Step along the heading, staying inside the world."""
    step = speed * clock.dt
    if space.boundary == Boundary.TORUS:
        xy = position[rows.start : rows.stop].reshape(-1)
        _walk_on_torus(xy, heading[rows.start : rows.stop], step, space)
        return
    for i in rows:
        x, y = position[i, 0] + step * cosine(heading[i]), position[i, 1] + step * sine(heading[i])
        position[i, 0], position[i, 1] = space.confine(x, y)


@kernel
def _walk_on_torus(xy: Array, heading: Array, step: float, space: Space) -> None:
    """With no branch and a stride known to be 2, this vectorises."""
    for k in range(len(heading)):
        x, y = stepped(xy[2 * k], xy[2 * k + 1], heading[k], step)
        xy[2 * k], xy[2 * k + 1] = space.wrap(x, y)
