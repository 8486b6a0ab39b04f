"""Tools and actions: food, wall, kill and drop, and founding a world."""

from dataclasses import replace
from typing import Any

import numpy as np

from animalcule import (
    Array,
    Brush,
    Chronicle,
    Clipboard,
    Id,
    InputError,
    Read,
    Simulation,
    Write,
    action,
    maths,
    tool,
)
from animalcule.species import capture, introduce
from animalcule.systems.chronicle import Lineage, refound
from animalcule.systems.places import squares_under

from .arrivals import namesake, settle_bodies
from .creatures import Organisms
from .organism import Organism, ancestor_body
from .organism_files import read_organism, write_organism
from .rules.grid import Owners, Square, Squares
from .setup import found_with
from .terrain import reefs


def under(sim: Simulation, brush: Brush) -> tuple[Array, Array]:
    """The stroke snaps to the middles of squares, so that a dab always has the same shape."""
    x, y, last_x, last_y = (np.floor(brush[:4]) + 0.5).tolist()
    snapped = brush._replace(x=x, y=y, last_x=last_x, last_y=last_y)
    return squares_under(sim, sim[Squares].shape, snapped)


def _paint(squares: Array, places: tuple[Array, Array], old: Square, new: Square) -> None:
    there = squares[places]
    squares[places] = np.where(there == old.value, new.value, there)


def kill_ids(sim: Simulation, doomed: Array, cause: str = "the player") -> None:
    if len(doomed := doomed[doomed >= 0]):
        sim["organisms"].kill(np.isin(sim["organisms"][Id], doomed), cause)
        sim.call(settle_bodies)


def raise_walls(sim: Simulation, places: Array, cause: str = "the player") -> None:
    kill_ids(sim, sim[Owners][places], cause)
    sim[Squares][places] = Square.WALL


@tool(radius=2.5)
def food(sim: Simulation, squares: Write[Squares], brush: Brush) -> None:
    """Spread food on empty squares. The right button clears it."""
    old, new = (Square.FOOD, Square.EMPTY) if brush.erase else (Square.EMPTY, Square.FOOD)
    _paint(squares, under(sim, brush), old, new)


@tool(radius=1.5)
def wall(sim: Simulation, squares: Write[Squares], owners: Read[Owners], brush: Brush) -> None:
    """Build walls, which kill what they cover. The right button pulls them down."""
    places = under(sim, brush)
    if brush.erase:
        _paint(squares, places, Square.WALL, Square.EMPTY)
    else:
        kill_ids(sim, owners[places])
        squares[places] = Square.WALL


@tool(radius=6.0)
def kill(sim: Simulation, owners: Read[Owners], brush: Brush) -> None:
    """Kill whatever the brush touches. Bodies become food."""
    kill_ids(sim, owners[under(sim, brush)])


@tool()
def drop(sim: Simulation, rng: np.random.Generator, clipboard: Clipboard, brush: Brush) -> None:
    """Drop copies of the selected organism, or of one taken from a panel, wherever they fit."""
    table = sim["organisms"]
    if brush.first and (row := table.row_of(sim.selected)) >= 0:
        clipboard.hold(capture(sim, row), table[Lineage][row])
    if not clipboard.genome:
        neural = sim.params["controller"] == "neural"
        clipboard.genome = write_organism(Organism(ancestor_body(), neural))
    if brush.erase or (creature := clipboard.held(sim)) is None:
        return
    organism, lineage = read_organism(creature.genome, "the clipboard"), clipboard.lineage
    creature = replace(creature, name=creature.name or organism.name)
    if lineage < 0:
        named = {branch.name: branch.id for branch in sim.record(Chronicle).lineages.branches()}
        lineage = namesake(table, named, replace(organism, name=creature.name))
    if (row := introduce(sim, rng, creature, brush.x, brush.y, lineage)) >= 0:
        clipboard.lineage = int(table[Lineage][row])


def pick(sim: Simulation, owners: Read[Owners], brush: Brush) -> int:
    """The organism with a cell nearest to the pointer."""
    y, x = under(sim, brush)
    distance = np.where(owners[y, x] < 0, np.inf, maths.hypot(x + 0.5 - brush.x, y + 0.5 - brush.y))
    return int(owners[y, x][distance.argmin()]) if len(distance) else -1


@action()
def carry(sim: Simulation, clipboard: Clipboard, *, organism: Any) -> None:
    """Load the Drop tool with an organism, given as the JSON of an organism file."""
    clipboard.genome, clipboard.label = Organisms().check(organism), {}
    clipboard.lineage = sim.selected = -1


@action()
def found_world(
    sim: Simulation, rng: np.random.Generator, squares: Write[Squares], *, organism: Any
) -> None:
    """Sweep away all life and food, and begin again from this organism."""
    creature = read_organism(organism, "organism")
    if 2 * creature.radius + 1 >= min(squares.shape):
        raise InputError(f"this body needs a width and height of {2 * creature.radius + 2}.")
    kill_ids(sim, sim["organisms"][Id])
    squares[squares == Square.FOOD] = Square.EMPTY
    found_with(sim, rng, creature)
    sim["organisms"].land_deaths()
    refound(sim)


@action("B")
def clear_walls(squares: Write[Squares]) -> None:
    """Pull down every wall."""
    squares[squares == Square.WALL] = Square.EMPTY


@action()
def grow_reefs(sim: Simulation, rng: np.random.Generator) -> None:
    """Raise winding walls across the world."""
    raise_walls(sim, reefs(rng, sim[Squares].shape))
