"""What mouths, producers and killers do to the squares beside them."""

from typing import Annotated, NamedTuple

import numpy as np

from animalcule import Array, Component, Emit, Param, Read, Write, kernel
from animalcule.systems.chronicle import Lineage
from animalcule.systems.life import Age, Killed

from .bodies import Bodies, die, row_with_id
from .grid import STEP_X, STEP_Y, Neighbourhood, Square, is_inside, steps_of

_COUNT = (0, 1 << 62)


class Stored(Component, dtype=np.float64, within=_COUNT):
    """Food put by for a child."""


class Eaten(Component, dtype=np.int64, within=_COUNT):
    """Food eaten in its whole life."""


class Damage(Component, dtype=np.int64, within=_COUNT):
    """Hits taken. It dies when they equal its cells."""


class Vitals(NamedTuple):
    age: Write[Age]
    stored: Write[Stored]
    eaten: Write[Eaten]
    damage: Write[Damage]
    lineage: Read[Lineage]
    killed: Emit[Killed]


class Life(NamedTuple):
    lifespan_per_cell: Annotated[
        float, Param(0, 1e15, "ticks of life for each cell of a body", slider=(1, 500))
    ] = 100.0
    food_production: Annotated[
        float, Param(0, 100, "percent chance a tick that a producer makes food", slider=(0, 20))
    ] = 5.0
    sighted_production: Annotated[
        float, Param(0, 1, "share of that chance left to a body that can move")
    ] = 0.25
    sighted_food_cost: Annotated[
        float, Param(0, 1e6, "extra food for each child of a body that can move", slider=(0, 20))
    ] = 0.0
    food_blocks: Annotated[bool, Param(help="food obstructs births, steps and turns")] = True
    one_touch_kill: Annotated[bool, Param(help="any damage is fatal")] = False
    spare_kin: Annotated[bool, Param(help="killers do not harm their own species")] = False
    rotation: Annotated[bool, Param(help="bodies can turn, and are born turned")] = True
    mouth_reach: Annotated[Neighbourhood, Param(help="the squares that a mouth eats from")] = (
        Neighbourhood.SIDES
    )
    producer_reach: Annotated[Neighbourhood, Param(help="where a producer puts food")] = (
        Neighbourhood.SIDES
    )
    killer_reach: Annotated[Neighbourhood, Param(help="the squares that a killer hits")] = (
        Neighbourhood.SIDES
    )


@kernel(inline=True)
def _surely_no_food_beside(squares: Array, x: int, y: int) -> bool:
    """The usual case, settled with two branches."""
    if not (is_inside(squares, x - 1, y - 1) & is_inside(squares, x + 1, y + 1)):
        return False
    found = False
    for step in range(4):
        found |= squares[np.uint64(y + STEP_Y[step]), np.uint64(x + STEP_X[step])] == Square.FOOD
    return not found


@kernel(inline=True)
def eat(bodies: Bodies, x: int, y: int, life: Life) -> int:
    """Return how much food the mouth at (x, y) took."""
    if life.mouth_reach == Neighbourhood.SIDES and _surely_no_food_beside(bodies.squares, x, y):
        return 0
    first, count = steps_of(life.mouth_reach)
    meals = 0
    for step in range(first, first + count):
        at_x, at_y = x + STEP_X[step], y + STEP_Y[step]
        if is_inside(bodies.squares, at_x, at_y) and bodies.squares[at_y, at_x] == Square.FOOD:
            bodies.squares[at_y, at_x] = Square.EMPTY
            meals += 1
    return meals


@kernel(inline=True)
def produce(bodies: Bodies, x: int, y: int, roll: int, life: Life) -> None:
    first, count = steps_of(life.producer_reach)
    step = first + (roll & (count - 1))
    at_x, at_y = x + STEP_X[step], y + STEP_Y[step]
    if is_inside(bodies.squares, at_x, at_y) and bodies.squares[at_y, at_x] == Square.EMPTY:
        bodies.squares[at_y, at_x] = Square.FOOD


@kernel(inline=True)
def strike(
    bodies: Bodies, vitals: Vitals, i: int, x: int, y: int, population: int, life: Life
) -> None:
    """Hit every unarmoured cell of another organism that the killer at (x, y) touches."""
    first, count = steps_of(life.killer_reach)
    for step in range(first, first + count):
        at_x, at_y = x + STEP_X[step], y + STEP_Y[step]
        if is_inside(bodies.squares, at_x, at_y):
            there = bodies.squares[at_y, at_x]
            soft = there >= Square.MOUTH and there != Square.ARMOR
            if soft and bodies.owners[at_y, at_x] != bodies.ids[i]:
                _hit(bodies, vitals, i, at_x, at_y, population, life.one_touch_kill, life.spare_kin)


@kernel
def _hit(
    bodies: Bodies,
    vitals: Vitals,
    killer: int,
    x: int,
    y: int,
    population: int,
    fatal: bool,
    spare_kin: bool,
) -> None:
    victim = row_with_id(bodies.ids, population, bodies.owners[y, x])
    if victim >= 0 and not (spare_kin and vitals.lineage[victim] == vitals.lineage[killer]):
        hits_back = fatal and bodies.squares[y, x] == Square.KILLER
        _harm(bodies, vitals, victim, killer, fatal)
        if hits_back:
            _harm(bodies, vitals, killer, victim, fatal)


@kernel(inline=True)
def _harm(bodies: Bodies, vitals: Vitals, victim: int, killer: int, fatal: bool) -> None:
    vitals.damage[victim] += 1
    if (fatal or vitals.damage[victim] >= bodies.cells.length(victim)) and not bodies.dead[victim]:
        die(bodies, victim)
        x, y = bodies.origin[victim, 0] + 0.5, bodies.origin[victim, 1] + 0.5
        vitals.killed.emit(bodies.ids[killer], x, y, bodies.ids[victim], 0.0)
