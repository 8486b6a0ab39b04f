"""The map that a world starts on. It is text in two parameters, so presets and replays hold it."""

from typing import Annotated

import numpy as np

from animalcule import Array, Brush, InputError, Param, Position, Simulation, action
from animalcule.files import within
from animalcule.systems.places import squares_under
from animalcule.systems.trails import Colony, Trail

from .rules.terrain import BRIGHTEST, HELPING, FoodMap, LightMap, WallMap, squares_of
from .towns import read_towns

OPEN, WALL, FOOD, LIGHTS = ".", "#", "F", "123456789"
_MOST_PLAN_SQUARES = 4096**2
_TOWN_RADIUS = 3.0
_LOOPS = 0.06
"""The share of a generated maze's inner walls that are knocked through."""

Plan = Annotated[
    str,
    Param(help="Lines of # for wall, F for food, 1 to 9 for light and . for nothing.", default=""),
]
TownTable = Annotated[
    str, Param(help="CSV with name, x and y, or latitude and longitude. Each is food.", default="")
]


def plan_text(marks: Array) -> str:
    return "".join("".join(line) + "\n" for line in marks.tolist())


def _read_plan(plan: str) -> Array:
    lines = [line.strip().upper().replace(" ", OPEN) for line in plan.strip().splitlines()]
    if len(lines) * max(map(len, lines)) > _MOST_PLAN_SQUARES:
        raise InputError(f"it has over {_MOST_PLAN_SQUARES:,} squares, which is the limit.")
    for number, line in enumerate(lines, 1):
        if strange := set(line) - set(OPEN + WALL + FOOD + LIGHTS):
            raise InputError(f"line {number} has {min(strange)!r}. Use only . # F and 1 to 9.")
        if len(line) != len(lines[0]):
            raise InputError(
                f"line {number} has {len(line)} marks, and line 1 has {len(lines[0])}. "
                "Fill the gaps with dots."
            )
    return np.array(lines).view("U1").reshape(len(lines), -1)


def stretched(values: Array, shape: tuple[int, ...]) -> Array:
    """Each new square has the most of those that it covers, so that no thin wall is lost."""
    for axis, count in enumerate(shape):
        values = np.maximum.reduceat(values, np.arange(count) * values.shape[axis] // count, axis)
    return values


def _lighting(marks: Array, shape: tuple[int, ...]) -> Array:
    """Stretched without steps, so that a coarse coast is a curve. A wall casts no shade."""
    from scipy import ndimage  # noqa: PLC0415 - slow to import

    levels = BRIGHTEST * (np.char.find(LIGHTS, marks) + 1) / len(LIGHTS)
    levels = np.where(marks == WALL, ndimage.grey_dilation(levels, 3), levels)
    factors = np.divide(shape, marks.shape)
    levels = ndimage.zoom(levels, factors, None, 1, "nearest", grid_mode=True)
    return np.asarray(np.rint(levels.round(6)))  # so that no last digit decides a tie


def _maze(rows: int, columns: int, rng: np.random.Generator) -> Array:
    """A random depth-first tree of rooms, with a few loops, and food in two far corners."""
    marks = np.full((2 * rows + 1, 2 * columns + 1), WALL)
    unseen = {(y, x) for y in range(1, 2 * rows, 2) for x in range(1, 2 * columns, 2)}
    marks[1::2, 1::2], path = OPEN, [(1, 1)]
    while path:
        unseen.discard(path[-1])
        y, x = path[-1]
        if ways := sorted(unseen & {(y - 2, x), (y + 2, x), (y, x - 2), (y, x + 2)}):
            path.append(ways[rng.integers(len(ways))])
            marks[(y + path[-1][0]) // 2, (x + path[-1][1]) // 2] = OPEN
        else:
            path.pop()
    for doors in (marks[2:-1:2, 1::2], marks[1::2, 2:-1:2]):
        doors[rng.random(doors.shape) < _LOOPS] = OPEN
    marks[1, 1] = marks[-2, -2] = FOOD
    return marks


def lay_map(
    sim: Simulation,
    rng: np.random.Generator,
    plan: Plan,
    towns: TownTable,
    maze_rooms: Annotated[
        int, Param(0, 200, "Rooms across a random maze, in place of the plan.", slider=(0, 20))
    ] = 0,
) -> None:
    food, walls, light = sim[FoodMap], sim[WallMap], sim[LightMap]
    if maze_rooms or plan.strip():
        rows = max(1, round(maze_rooms * len(walls) / walls.shape[1]))
        with within("in the plan,"):
            marks = _maze(rows, maze_rooms, rng) if maze_rooms else _read_plan(plan)
        walls[:] = stretched(marks == WALL, walls.shape)
        food[:] = HELPING * (stretched(marks == FOOD, walls.shape) & ~walls)
        if np.isin(marks, list(LIGHTS)).any():
            light[:] = _lighting(marks, walls.shape) * ~walls
    if towns.strip():
        with within("in the towns,"):
            places = read_towns(towns).fitted()[0] * sim.space[:2]
        for x, y in places.tolist():
            disc = squares_under(sim, walls.shape, Brush(x, y, x, y, _TOWN_RADIUS, False, True))
            food[disc], walls[disc], light[disc] = HELPING, False, 0


def raise_walls(sim: Simulation, brush: Brush) -> None:
    squares = squares_under(sim, sim[WallMap].shape, brush)
    sim[WallMap][squares] = True
    sim[FoodMap][squares] = sim[Trail][:, *squares] = 0


def clear_walls(sim: Simulation, rng: np.random.Generator) -> None:
    """Move each agent that is inside a wall to the side of one of its colony that is not."""
    walls, position, colony = sim[WallMap], sim["agents"][Position], sim["agents"][Colony]
    if not walls.any() or walls.all():
        return
    buried = walls[squares_of(position, sim.space, walls.shape)]
    for own in np.unique(colony[buried]):
        moving, free = buried & (colony == own), position[~buried & (colony == own)]
        if not len(free):
            free = (np.argwhere(~walls)[:, ::-1] + 0.5) * sim.space[:2] / walls.shape[::-1]
        position[moving] = rng.choice(free, moving.sum())


@action(icon="map")
def keep_map(sim: Simulation) -> None:
    """Start again on the map as it is now drawn. Restarts and saved presets then have it too."""
    levels = np.rint(sim[LightMap] / BRIGHTEST * len(LIGHTS)).astype(int)
    marks = np.array([OPEN, *LIGHTS])[levels]
    marks[sim[FoodMap] > 0], marks[sim[WallMap]] = FOOD, WALL
    sim.set(plan=plan_text(marks), maze_rooms=0)
    sim.restart()


@action(icon="puzzle-piece")
def new_maze(sim: Simulation) -> None:
    """Start again in a random maze."""
    rooms = (sim.params | sim.pending)["maze_rooms"] or max(2, round(sim.space.width / 28))
    sim.set(maze_rooms=min(int(rooms), 200), towns="")
    sim.restart()
