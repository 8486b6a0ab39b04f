"""Food draws agents, light repels them, and walls stop them.

`survey_terrain` looks for any of the three, and the other systems wait for its word, so a bare
world pays for one glance a tick.
"""

import math
from typing import Annotated, Any, NamedTuple

import numpy as np

from animalcule import (
    Array,
    Emit,
    Event,
    Field,
    Heading,
    Id,
    Param,
    Phase,
    Position,
    Random,
    Read,
    Record,
    RowsOf,
    Space,
    Write,
    kernel,
    system,
)
from animalcule.systems.fields import decay, diffuse
from animalcule.systems.trails import Appeal, DepositCap, Resolution, Trail, add_appeal, trail_shape

HELPING, BRIGHTEST = 8, 255
"""The most portions of food that a square holds, and the most light."""
PLOT = 3
"""Smell is kept for plots of this many squares a side."""
_SMELL_LOSS = 0.01


def squares(space: Space, resolution: Resolution) -> tuple[int, ...]:
    return trail_shape(space, 1, resolution)[1:]


def plots(space: Space, resolution: Resolution) -> tuple[int, ...]:
    return tuple(math.ceil(count / PLOT) for count in squares(space, resolution))


class FoodMap(Field, dtype=np.uint8, shape=squares, within=(0, HELPING)):
    """The portions of food in each square."""


class WallMap(Field, dtype=np.bool_, shape=squares):
    """Whether each square is a wall."""


class LightMap(Field, dtype=np.uint8, shape=squares):
    """How brightly each square is lit, from 0 to 255."""


class FoodSmell(Field, shape=plots, within=(0, 2)):
    """1 on food, and fading along the ways that lead from it."""


class Terrain(NamedTuple):
    food: Read[FoodMap]
    walls: Read[WallMap]
    light: Read[LightMap]


class TerrainFound(Event):
    """There is food, a wall or light somewhere in this tick."""


class LastPositions(Record):
    """Where the agents stood before this tick's moves. As a column, bare worlds would sort it."""

    xy: Array

    def to_data(self) -> Any:
        return {}


@system(Phase.PREPARE)
def survey_terrain(terrain: Terrain, found: Emit[TerrainFound]) -> None:
    """Wake the systems of food, walls and light, if there is any."""
    if _any(terrain.walls) or _any(terrain.food) or _any(terrain.light):
        found.emit(-1, 0, 0, -1, 0)


@kernel
def _any(field: Array) -> bool:
    values, bits = field.flat, np.uint8(0)
    for k in range(field.size):
        bits = np.uint8(bits | values[k])
    return bool(bits)


@system(Phase.PREPARE, when=TerrainFound, every=4)
def spread_smell(terrain: Terrain, smell: Write[FoodSmell], space: Space) -> None:
    """Let the smell of food spread and fade. It does not pass a wall."""
    diffuse(smell, space, 1.0)
    decay(smell, _SMELL_LOSS)
    for y in range(len(terrain.food)):
        food, walls, line = terrain.food[y], terrain.walls[y], smell[y // PLOT]
        for x in range(len(food)):
            if food[x] or walls[x]:
                line[x // PLOT] = not walls[x]


@system(Phase.SENSE, when=TerrainFound, parallel=True, block=128)
def sense_terrain(
    rows: RowsOf[Trail],
    terrain: Terrain,
    smell: Read[FoodSmell],
    appeal: Write[Appeal],
    deposit_cap: DepositCap,
    food_appeal: Annotated[
        float, Param(0, 100, "How strongly food smells, in full trails.", slider=(0, 10))
    ] = 3.0,
    light_aversion: Annotated[
        float, Param(0, 100, "How much full light repels, in full trails.", slider=(0, 3))
    ] = 1.0,
) -> None:
    """Add the smell of food to what every colony senses, and take light and walls from it."""
    columns = terrain.food.shape[1]
    smelt, line = np.empty(columns, np.float32), np.empty(columns, np.float32)
    for y in rows:
        if y == rows.start or y % PLOT == 0:
            for x in range(len(line)):
                smelt[x] = food_appeal * smell[y // PLOT, np.uint32(x) // np.uint32(PLOT)]
        _shun(smelt, terrain.light[y], terrain.walls[y], light_aversion, deposit_cap, line)
        add_appeal(appeal, y, line)


@kernel
def _shun(smelt: Array, light: Array, walls: Array, by: float, full: float, line: Array) -> None:
    glare, solid = by / np.float32(BRIGHTEST), walls.view(np.uint8)
    for x in range(len(line)):
        line[x] = full * (smelt[x] - glare * np.float32(light[x]) - np.float32(solid[x]))


@system(Phase.STEER, when=TerrainFound, on="agents")
def note_positions(position: Read[Position], last: LastPositions) -> None:
    """Remember where the agents stand, so that walls stop whatever moves them."""
    last.xy = position.copy()


@system(Phase.INTERACT, when=TerrainFound, on="agents")
def stop_at_walls(
    ids: Read[Id],
    position: Write[Position],
    heading: Write[Heading],
    last: LastPositions,
    walls: Read[WallMap],
    space: Space,
    random: Random,
) -> None:
    """An agent whose move would enter a wall stays where it was, and faces a random way."""
    if _any(walls):
        _stop(ids, last.xy[: len(ids)], position, heading, walls, space, random)


@kernel
def _stop(
    ids: Array, last: Array, xy: Array, heading: Array, walls: Array, space: Space, random: Random
) -> None:
    across, down = walls.shape[1] / space.width, walls.shape[0] / space.height
    for i in range(len(last)):
        start = int(last[i, 0] * across), int(last[i, 1] * down)
        if _is_barred(walls, start, (int(xy[i, 0] * across), int(xy[i, 1] * down))):
            xy[i, 0], xy[i, 1] = last[i, 0], last[i, 1]
            heading[i] = math.tau * (random.uniform(ids[i], 0) - 0.5)


@kernel(inline=True)
def _is_barred(walls: Array, start: tuple[int, int], end: tuple[int, int]) -> bool:
    """Go from square to square by their sides, so as not to slip between two corners."""
    (rows, columns), (x, y) = walls.shape, start
    dx, dy = _shortest(end[0] - x, columns), _shortest(end[1] - y, rows)
    x, y, error = min(x, columns - 1), min(y, rows - 1), abs(dx) - abs(dy)
    if walls[y, x]:
        return False  # whoever is walled in may walk out
    for _ in range(abs(dx) + abs(dy)):
        if error > 0:
            x, error = _next(x, dx, columns), error - 2 * abs(dy)
        else:
            y, error = _next(y, dy, rows), error + 2 * abs(dx)
        if walls[y, x]:
            return True
    return False


@kernel(inline=True)
def _shortest(steps: int, ring: int) -> int:
    return steps - ring if 2 * steps > ring else steps + ring if 2 * steps < -ring else steps


@kernel(inline=True)
def _next(square: int, way: int, ring: int) -> int:
    return (square + 1 if square + 1 < ring else 0) if way > 0 else (square or ring) - 1


@system(Phase.INTERACT, when=TerrainFound, parallel=True, block=128)
def wipe_trails(
    rows: RowsOf[Trail],
    trail: Write[Trail],
    terrain: Terrain,
    bleaching: Annotated[
        float, Param(0, 1, "The share of trail that full light destroys in a tick.")
    ] = 0.2,
) -> None:
    """Walls hold no trail, and light bleaches it."""
    for y in rows:
        light, walls = terrain.light[y], terrain.walls[y]
        if _any(light) or _any(walls):
            for layer in trail:
                _wipe(layer[y], light, walls.view(np.uint8), bleaching / np.float32(BRIGHTEST))


@kernel
def _wipe(line: Array, light: Array, walls: Array, loss: Any) -> None:
    one = np.float32(1)
    for x in range(len(line)):
        line[x] *= (one - loss * np.float32(light[x])) * (one - np.float32(walls[x]))


def squares_of(position: Array, space: Space, shape: tuple[int, ...]) -> tuple[Array, Array]:
    """The row and column under each point, as an index into a field."""
    rows, columns = shape[-2:]
    x, y = (position * (columns / float(space.width), rows / float(space.height))).T.astype(int)
    return y.clip(0, rows - 1), x.clip(0, columns - 1)


def blocks_of(field: Array, pitch: int, how: np.ufunc) -> Array:
    """A coarser field, in which `how` has combined each block of `pitch` squares a side."""
    rows, columns = (np.arange(0, count, pitch) for count in field.shape)
    return np.asarray(how.reduceat(how.reduceat(field, columns, axis=1), rows))
