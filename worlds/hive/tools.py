"""Tools and actions: food, wall, kill and drop, and founding a world."""

from typing import Any

import numpy as np

from animalcule import (
    Array,
    Brush,
    Id,
    InputError,
    Read,
    Record,
    Simulation,
    Write,
    action,
    tool,
)
from animalcule.systems.chronicle import Lineage, refound
from animalcule.systems.places import squares_under

from .arrivals import introduce, settle_bodies
from .creature import Creature, ancestor_body
from .mod_cells import mod_names
from .organism_files import read_creature, write_creature
from .rules.grid import Owners, Square, Squares
from .setup import found_with
from .terrain import reefs


class Dropper(Record):
    """What the Drop tool carries."""

    def __init__(self) -> None:
        self.organism: dict[str, Any] = {}
        self.lineage = -1
        """That of the copies dropped so far, which the next will join."""

    def from_data(self, data: Any) -> None:
        super().from_data(data)
        if type(self.lineage) is not int or not -1 <= self.lineage < 1 << 63:
            raise ValueError("its clipboard is damaged")
        if self.organism:
            read_creature(self.organism, "its clipboard")


def as_carried(organism: object) -> dict[str, Any]:
    return write_creature(read_creature(organism, "organism"))


def _under(sim: Simulation, brush: Brush) -> tuple[Array, Array]:
    """The stroke snaps to the middles of squares, so that a dab always has the same shape."""
    x, y, last_x, last_y = (np.floor(brush[:4]) + 0.5).tolist()
    snapped = brush._replace(x=x, y=y, last_x=last_x, last_y=last_y)
    return squares_under(sim, sim[Squares].shape, snapped)


def _paint(squares: Array, places: tuple[Array, Array], over: list[Square], kind: Square) -> None:
    there = squares[places]
    squares[places] = np.where(np.isin(there, over), kind.value, there)


def _kill(sim: Simulation, doomed: Array) -> None:
    if len(doomed := doomed[doomed >= 0]):
        sim["organisms"].kill(np.isin(sim["organisms"][Id], doomed))
        sim.call(settle_bodies)


@tool(radius=2.5)
def food(sim: Simulation, squares: Write[Squares], brush: Brush) -> None:
    """Spread food on empty squares. The right button clears it."""
    over, kind = (Square.FOOD, Square.EMPTY) if brush.erase else (Square.EMPTY, Square.FOOD)
    _paint(squares, _under(sim, brush), [over], kind)


@tool(radius=1.5)
def wall(sim: Simulation, squares: Write[Squares], owners: Read[Owners], brush: Brush) -> None:
    """Build walls, which kill what they cover. The right button pulls them down."""
    places = _under(sim, brush)
    if brush.erase:
        _paint(squares, places, [Square.WALL], Square.EMPTY)
    else:
        _kill(sim, owners[places])
        _paint(squares, places, [Square.EMPTY, Square.FOOD], Square.WALL)


@tool(radius=6.0)
def kill(sim: Simulation, owners: Read[Owners], brush: Brush) -> None:
    """Kill whatever the brush touches. Bodies become food."""
    _kill(sim, owners[_under(sim, brush)])


@tool()
def drop(sim: Simulation, rng: np.random.Generator, clipboard: Dropper, brush: Brush) -> None:
    """Drop copies of the selected organism, or of the body editor's, wherever they fit."""
    table, lineage = sim["organisms"], clipboard.lineage
    row = table.row_of(sim.selected)
    if row >= 0 and brush.first:
        clipboard.organism = write_creature(Creature.of(table, row, mod_names=mod_names(sim)))
        clipboard.lineage = lineage = int(table[Lineage][row])
    if clipboard.organism:
        creature = read_creature(clipboard.organism, "the clipboard")
    else:
        creature = Creature(ancestor_body(), neural=sim.params["controller"] == "neural")
    origin = np.floor([brush.x, brush.y]).astype(np.int64)
    places, squares = creature.offsets(0) + origin, sim[Squares]
    inside = (places >= 0).all() and (places < squares.shape[::-1]).all()
    if inside and not brush.erase and (squares[places[:, 1], places[:, 0]] <= Square.FOOD).all():
        clipboard.lineage = introduce(sim, rng, [creature], lineage=lineage, origin=origin)


def pick(sim: Simulation, owners: Read[Owners], brush: Brush) -> int:
    """The organism with a cell nearest to the pointer."""
    y, x = _under(sim, brush)
    distance = np.where(owners[y, x] < 0, np.inf, np.hypot(x + 0.5 - brush.x, y + 0.5 - brush.y))
    return int(owners[y, x][distance.argmin()]) if len(distance) else -1


@action()
def carry(sim: Simulation, clipboard: Dropper, *, organism: Any) -> None:
    """Load the Drop tool with an organism, given as the JSON of an organism file."""
    clipboard.organism = as_carried(organism)
    clipboard.lineage = sim.selected = -1


@action()
def found_world(
    sim: Simulation,
    rng: np.random.Generator,
    squares: Write[Squares],
    *,
    organism: Any,
) -> None:
    """Sweep away all life and food, and begin again from this organism."""
    creature = read_creature(organism, "organism")
    if 2 * creature.radius + 1 >= min(squares.shape):
        raise InputError(f"this body needs a width and height of {2 * creature.radius + 2}.")
    _kill(sim, sim["organisms"][Id])
    squares[squares == Square.FOOD] = Square.EMPTY
    found_with(sim, rng, creature)
    sim["organisms"].land_deaths()
    refound(sim)


@action("B")
def clear_walls(squares: Write[Squares]) -> None:
    """Pull down every wall."""
    squares[squares == Square.WALL] = Square.EMPTY


@action()
def grow_reefs(sim: Simulation, rng: np.random.Generator, squares: Write[Squares]) -> None:
    """Raise winding walls across the world."""
    walls = reefs(rng, squares.shape)
    _kill(sim, sim[Owners][walls])
    squares[walls] = Square.WALL
