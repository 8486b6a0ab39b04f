"""What a cell acts on in its turn: food, damage and the rules of life."""

from typing import Annotated, NamedTuple

import numpy as np

from animalcule import Array, Component, Emit, Param, Random, Read, Write, kernel
from animalcule.systems.chronicle import Lineage
from animalcule.systems.life import Age, Killed

from .bodies import Bodies, die, row_with_id
from .grid import Neighbourhood, Square
from .sight import Sight

_COUNT = (0, 1 << 62)
NEAREST_EYE, EYES_USED = 4, 5
"""Places in `Turn.gaze`, after the four numbers of the nearest `Sighting`."""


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


class Turn(NamedTuple):
    """One cell's turn: its square, its organism's row and id, and its place in the body."""

    x: int
    y: int
    row: int
    id: int
    cell: int
    habit: int
    rows: int
    bodies: Bodies
    vitals: Vitals
    senses: Array
    gaze: Array
    life: Life
    sight: Sight
    random: Random


@kernel(inline=True)
def harm(turn: Turn, x: int, y: int) -> None:
    fatal, spare_kin = turn.life.one_touch_kill, turn.life.spare_kin
    _hit(turn.bodies, turn.vitals, turn.row, x, y, turn.rows, fatal, spare_kin)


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
        _wound(bodies, vitals, victim, killer, fatal)
        if hits_back:
            _wound(bodies, vitals, killer, victim, fatal)


@kernel(inline=True)
def _wound(bodies: Bodies, vitals: Vitals, victim: int, killer: int, fatal: bool) -> None:
    vitals.damage[victim] += 1
    if (fatal or vitals.damage[victim] >= bodies.cells.length(victim)) and not bodies.dead[victim]:
        die(bodies, victim)
        x, y = bodies.origin[victim, 0] + 0.5, bodies.origin[victim, 1] + 0.5
        vitals.killed.emit(bodies.ids[killer], x, y, bodies.ids[victim], 0.0)
