"""The grid, and how life begins on it."""

import enum
from typing import Annotated, NamedTuple

import numpy as np

from animalcule import (
    Array,
    Boundary,
    Chronicle,
    Id,
    Param,
    Phase,
    Read,
    Simulation,
    Space,
    Write,
    system,
)

from .arrivals import ancestor, introduce
from .mod_cells import CellNames, mod_cells
from .organism import Organism, forager_body, random_body
from .organism_files import read_organism
from .rules.epochs import Inhabited, Lifeless, Ruins, WalledIn
from .rules.grid import Square, Squares
from .terrain import Terrain, islands, reefs
from .world_files import MOST_SIDE, read_scene

_MARGIN = 8


class Founders(enum.IntEnum):
    ANCESTOR = 0
    CROWD = 1
    FORAGERS = 2
    """A crowd with one body, a mouth and three eyes, and each with a random brain."""


class Controller(enum.IntEnum):
    NEURAL = 0
    """An eye makes a body move, and a recurrent brain steers it."""
    CLASSIC = 1
    """The Life Engine's mover cells and tables of decisions."""


class Beginning(NamedTuple):
    founders: Annotated[
        Founders, Param(help="one blind ancestor, a crowd of random bodies, or one of foragers")
    ] = Founders.ANCESTOR
    controller: Annotated[
        Controller, Param(help="the founders' minds; neural converts an imported file")
    ] = Controller.NEURAL
    state_machines: Annotated[
        bool, Param(help="classic founders get the brain of The Life Engine's newer versions")
    ] = False
    founder_mutability: Annotated[float, Param(0, 100, "percent of births that mutate")] = 15.0
    founder_fill: Annotated[float, Param(0, 1, "chance of a cell beside a random mouth")] = 0.75
    max_founders: Annotated[int, Param(1, 200_000, "the most in a crowd")] = 20_000
    starting_food: Annotated[float, Param(0, 1, "share of the squares that start as food")] = 0.0
    terrain: Annotated[Terrain, Param(help="the walls to start with")] = Terrain.OPEN
    islands_across: Annotated[int, Param(1, 8, "islands from side to side")] = 3


def grid(
    width: Annotated[int, Param(1, MOST_SIDE, "columns of squares", slider=(32, 1024))] = 256,
    height: Annotated[int, Param(1, MOST_SIDE, "rows of squares", slider=(32, 1024))] = 144,
) -> Space:
    return Space(width, height, Boundary.WALLS)


def begin_life(
    sim: Simulation, rng: np.random.Generator, ruins: Ruins, cells: CellNames, start: Beginning
) -> None:
    squares, neural = sim[Squares], start.controller is Controller.NEURAL
    walls = ruins.hand_over()
    cells.names.clear()
    if isinstance(sim.scene, dict) and "anatomy" not in sim.scene:
        _copy_scene(sim, rng, neural)
    else:
        if walls is None or walls.shape != squares.shape:
            walls = _walls(rng, squares.shape, start)
        squares[walls] = Square.WALL
        if sim.scene is not None:
            creature = read_organism(sim.scene, "the imported organism")
            found_with(sim, rng, creature.converted() if neural else creature)
        elif start.founders is Founders.ANCESTOR:
            found_with(sim, rng, ancestor(sim))
        else:
            _gather_crowd(sim, rng, start)
    if start.starting_food:
        lucky = rng.random(squares.shape, np.float32) < start.starting_food
        squares[lucky & (squares == Square.EMPTY)] = Square.FOOD
    table = sim["organisms"]
    tried = len(table) > 0
    table.land_deaths()
    if tried and not len(table):
        _wait(sim, rng, start)
    sim[Inhabited][0] = len(table) > 0


def _wait(sim: Simulation, rng: np.random.Generator, start: Beginning) -> None:
    """No founder had room, and another epoch would only fail in the same way."""
    _fill_gaps(sim, rng, start)
    if not len(sim["organisms"]):
        sim[WalledIn][0] = np.count_nonzero(sim[Squares] == Square.WALL)
        way_out = "Pull down some walls" if sim[WalledIn][0] else "Make the world larger"
        text = f"Life waits, since no founder has room. {way_out}."
        sim.record(Chronicle).tell(sim.tick, "waiting", text)


def _fill_gaps(sim: Simulation, rng: np.random.Generator, start: Beginning) -> None:
    """Try a few of a crowd where there are no walls."""
    gaps = np.argwhere(sim[Squares] != Square.WALL)[:, ::-1]
    if len(gaps) and sim.scene is None and start.founders is not Founders.ANCESTOR:
        count = min(max(10, len(gaps) // 100), start.max_founders)
        introduce(sim, rng, _crowd(sim, rng, count, start), origin=rng.choice(gaps, count))
        sim["organisms"].land_deaths()


@system(Phase.RECORD)
def watch_for_extinction(
    ids: Read[Id],
    inhabited: Write[Inhabited],
    walled_in: Write[WalledIn],
    lifeless: Write[Lifeless],
) -> None:
    """Call for `begin_again` while nothing lives."""
    lifeless[0] = len(ids) == 0
    if len(ids):
        inhabited[0], walled_in[0] = True, -1


@system(Phase.RECORD, when=Lifeless)
def begin_again(
    sim: Simulation,
    inhabited: Read[Inhabited],
    walled_in: Write[WalledIn],
    ruins: Ruins,
    restart_when_extinct: Annotated[bool, Param(help="a new epoch follows the last death")] = True,
    keep_walls: Annotated[bool, Param(help="walls outlast an extinction")] = True,
) -> None:
    """When the last organism has died, start a new epoch. With no room, wait for walls to go."""
    if len(sim["organisms"]):  # a mod has just sown some
        return
    if inhabited[0] and restart_when_extinct:
        ruins.fall(sim, keep_walls)
        sim.restart()
    elif -1 < walled_in[0] != (walls := np.count_nonzero(sim[Squares] == Square.WALL)):
        sim.call(_fill_gaps)
        walled_in[0] = -1 if len(sim["organisms"]) else walls


def _walls(rng: np.random.Generator, shape: tuple[int, ...], start: Beginning) -> Array:
    if start.terrain is Terrain.ISLANDS:
        return islands(rng, shape, start.islands_across)
    return reefs(rng, shape) if start.terrain is Terrain.REEFS else np.zeros(shape, bool)


def found_with(sim: Simulation, rng: np.random.Generator, creature: Organism) -> None:
    """Put one creature in the middle of an empty world, in a clearing."""
    squares, reach = sim[Squares], creature.radius + _MARGIN
    y, x = (length // 2 for length in squares.shape)
    squares[max(y - reach, 0) : y + reach + 1, max(x - reach, 0) : x + reach + 1] = Square.EMPTY
    introduce(sim, rng, [creature], origin=(x, y))


def _crowd(
    sim: Simulation, rng: np.random.Generator, count: int, start: Beginning
) -> list[Organism]:
    neural = start.controller is Controller.NEURAL
    kinds = [cell.kind for cell in mod_cells(sim.world)]
    bodies = (
        random_body(rng, neural, start.founder_fill, kinds)
        if start.founders is Founders.CROWD
        else forager_body(neural)
        for _ in range(count)
    )
    return [Organism(body, neural, mutability=start.founder_mutability) for body in bodies]


def _gather_crowd(sim: Simulation, rng: np.random.Generator, start: Beginning) -> None:
    height, width = sim[Squares].shape
    count = min(max(10, round(width * height / 100)), start.max_founders)
    crowd, margin = _crowd(sim, rng, count, start), min(_MARGIN, width // 3, height // 3)
    places = rng.integers(margin, (width - margin, height - margin), (count, 2))
    introduce(sim, rng, crowd, origin=places)


def _copy_scene(sim: Simulation, rng: np.random.Generator, neural: bool) -> None:
    scene, squares = read_scene(sim.scene), sim[Squares]
    if scene.creatures:
        creatures = [one.converted() if neural else one for one in scene.creatures]
        introduce(sim, rng, creatures, scene.species, **scene.state)
    for places, kind in ((scene.walls, Square.WALL), (scene.food, Square.FOOD)):
        x, y = places[(places < squares.shape[::-1]).all(axis=1)].T
        free = squares[y, x] == Square.EMPTY
        squares[y[free], x[free]] = kind
