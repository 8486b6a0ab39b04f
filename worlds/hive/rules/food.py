"""Food that falls from above, everywhere or in drifting patches, and rots."""

import math
from typing import Annotated, NamedTuple

from animalcule import Clock, Param, Phase, Random, Write, kernel, system

from .grid import Square, Squares, is_inside

_GOLDEN_ANGLE = math.pi * (3 - math.sqrt(5))
_PLASTIC = 1.324717957244746
"""Multiples of its inverse powers spread any number of points evenly over a square."""


class Patches(NamedTuple):
    food_patches: Annotated[
        int, Param(0, 1000, "patches that all the food falls in; 0 for everywhere", slider=(0, 30))
    ] = 0
    patch_radius: Annotated[float, Param(1, 1000, "in squares", slider=(1, 40))] = 8.0
    patch_speed: Annotated[
        float, Param(0, 10, "squares that a patch drifts in a tick", slider=(0, 0.5))
    ] = 0.05


@kernel(inline=True)
def _bounced(travelled: float, length: int) -> float:
    return abs(travelled % (2 * length) - length)


@kernel(inline=True)
def _in_a_patch(
    width: int, height: int, patches: Patches, tick: int, dice: Random
) -> tuple[int, int]:
    """A patch keeps a straight course and bounces off the edges, so the tick says where it is."""
    patch = 1 + dice.below(patches.food_patches, 0, 0)
    course, gone = patch * _GOLDEN_ANGLE, patches.patch_speed * tick
    x = _bounced(2 * width * patch / _PLASTIC + gone * math.cos(course), width)
    y = _bounced(2 * height * patch / _PLASTIC**2 + gone * math.sin(course), height)
    way, out = math.tau * dice.uniform(0, 1), patches.patch_radius * math.sqrt(dice.uniform(0, 2))
    return math.floor(x + out * math.cos(way)), math.floor(y + out * math.sin(way))


@system(Phase.LIVE)
def drop_food(
    squares: Write[Squares],
    random: Random,
    clock: Clock,
    patches: Patches,
    food_drop: Annotated[
        float, Param(0, 50_000, "food that falls each tick on 50,000 squares", slider=(0, 50))
    ] = 0.0,
    food_decay: Annotated[
        float, Param(0, 1, "share of the food that rots in a tick", slider=(0, 0.05))
    ] = 0.0,
) -> None:
    """Scatter food on empty squares, and let some of it rot."""
    height, width = squares.shape
    for drop in range(max(1, int(squares.size * food_drop / 50_000)) if food_drop else 0):
        x, y = random.below(width, drop, 0), random.below(height, drop, 1)
        if patches.food_patches:
            x, y = _in_a_patch(width, height, patches, clock.tick, random.fork(drop, 3))
        falls = random.uniform(drop, 2) < food_drop and is_inside(squares, x, y)
        if falls and squares[y, x] == Square.EMPTY:
            squares[y, x] = Square.FOOD
    for trial in range(int(squares.size * food_decay + random.uniform(0, 4))):
        x, y = random.below(width, trial, 5), random.below(height, trial, 6)
        if squares[y, x] == Square.FOOD:
            squares[y, x] = Square.EMPTY
