"""What a cell acts on in its turn: food, damage and the rules of life."""

from typing import Annotated, NamedTuple

import numpy as np

from animalcule import Array, Component, Emit, LifeStory, Param, Random, Read, Vital, Write, kernel
from animalcule.systems.chronicle import Lineage
from animalcule.systems.life import Age, Killed

from .bodies import Bodies, count_kind, die, row_with_id, span_of
from .grid import Neighbourhood, Square, is_inside
from .sight import Sight

CAUSES = ("old age", "wounds", "the player")
OLD_AGE, WOUNDS = range(2)
_COUNT = (0, 1 << 62)
NEAREST_EYE, EYES_USED = 3, 4
"""Places in `Turn.gaze`, after the three numbers of the nearest `Sighting`."""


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
    story: Write[LifeStory]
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
    head_first: Annotated[
        bool, Param(help="a thinker's moves are relative to its body, which faces the way it goes")
    ] = False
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
    """One cell's turn: its square `x`, `y`, its `kind`, and its organism's `row` and `id`.

    `cell` is its place in the body. The other members serve the hive's own cells, and may change.
    """

    x: int
    y: int
    kind: int
    cell: int
    row: int
    id: int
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
def roll(turn: Turn, draw: int) -> float:
    """A random number from 0 up to 1, for this cell in this tick. Number each `draw` apart."""
    return turn.random.fork(turn.id, turn.cell).uniform(0, draw)


@kernel(inline=True)
def owner_at(turn: Turn, x: int, y: int) -> int:
    """The row of the organism on a square, or -1."""
    owner = turn.bodies.owners[y, x] if is_inside(turn.bodies.owners, x, y) else -1
    return row_with_id(turn.bodies.ids, turn.rows, owner) if owner >= 0 else -1


@kernel(inline=True)
def count_cells(turn: Turn, row: int, kind: int) -> int:
    """How many cells of a kind the organism in this row has. The row -1 has none."""
    span = span_of(turn.bodies, row) if 0 <= row < turn.rows else (0, 0)
    return count_kind(turn.bodies.cells.data, span, kind)


@kernel(inline=True)
def set_square(turn: Turn, x: int, y: int, old: Square, new: Square) -> bool:
    """Change a square from one of EMPTY, FOOD and WALL to another. False if it held no `old`."""
    if not (Square.EMPTY <= new <= Square.WALL and old <= Square.WALL):
        raise ValueError("set_square changes only Square.EMPTY, Square.FOOD and Square.WALL")
    found = is_inside(turn.bodies.squares, x, y) and turn.bodies.squares[y, x] == old
    if found:
        turn.bodies.squares[y, x] = new
    return bool(found)


@kernel(inline=True)
def harm(turn: Turn, x: int, y: int) -> None:
    """Hit the other organism on a square, if there is one, as a killer does but through armor."""
    bodies, lineage, killer = turn.bodies, turn.vitals.lineage, turn.row
    if not is_inside(bodies.owners, x, y) or bodies.owners[y, x] == turn.id:
        return
    victim = row_with_id(bodies.ids, turn.rows, bodies.owners[y, x])
    if victim >= 0 and not (turn.life.spare_kin and lineage[victim] == lineage[killer]):
        fatal = turn.life.one_touch_kill
        hits_back = fatal and bodies.squares[y, x] == Square.KILLER
        _wound(bodies, turn.vitals, victim, killer, fatal)
        if hits_back:
            _wound(bodies, turn.vitals, killer, victim, fatal)


@kernel(inline=True)
def _wound(bodies: Bodies, vitals: Vitals, victim: int, killer: int, fatal: bool) -> None:
    vitals.damage[victim] += 1
    if (fatal or vitals.damage[victim] >= bodies.cells.length(victim)) and not bodies.dead[victim]:
        die(bodies, victim)
        vitals.story[victim, Vital.CAUSE.value] = WOUNDS
        vitals.story[victim, Vital.KILLER.value] = bodies.ids[killer]
        x, y = bodies.origin[victim, 0] + 0.5, bodies.origin[victim, 1] + 0.5
        vitals.killed.emit(bodies.ids[killer], x, y, bodies.ids[victim], 0.0)
