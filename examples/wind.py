"""A wind that carries whatever has a position and a heading, in any world."""

import math
from typing import Annotated

import animalcule as ac


@ac.system(ac.Phase.MOVE)
def wind(
    position: ac.Write[ac.Position],
    heading: ac.Read[ac.Heading],
    space: ac.Space,
    wind_speed: Annotated[float, ac.Param(0, 5, "Widths of the world in 1,000 ticks.")] = 0.5,
    wind_direction: Annotated[float, ac.Param(-180, 180, "Degrees clockwise from east.")] = 0.0,
) -> None:
    """Push everything downwind, and hardest what is side-on."""
    towards = math.radians(wind_direction)
    for i in range(len(position)):
        push = wind_speed * space.width / 1000 * (1 + abs(math.sin(heading[i] - towards))) / 2
        position[i, 0] += push * math.cos(towards)
        position[i, 1] += push * math.sin(towards)
