"""The blueprints of machines and of food, and how copies of them are put into a world."""

import enum
import functools
import math
from typing import Annotated, Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from animalcule import Array, Clipboard, Id, InputError, Param, Position, Record, Simulation, maths
from animalcule.assets import ASSETS
from animalcule.files import read_toml
from animalcule.systems.places import wrapped, xy

from .blueprint import Blueprint, Columns, build_blueprint
from .rules.census import classify, register_machine
from .rules.softbody.matter import Bonds
from .rules.tokens.language import compile_code
from .rules.tokens.state import Body, Host, Source

_MOST_SOURCES = 200


class Model(enum.IntEnum):
    """The blueprints that come with the world, and the one that the player has picked up."""

    LOOP = 0
    LATTICE = 1
    DART = 2
    SEEKER = 3
    CARRIED = 4


@functools.cache
def shipped(model: Model) -> Blueprint:
    return build_blueprint(read_toml(ASSETS / "machines" / f"{model.name.lower()}.toml"))


def blueprint_of(sim: Simulation, model: Model) -> Blueprint:
    if model is not Model.CARRIED:
        return shipped(model)
    if (carried := sim.record(Clipboard).held(sim)) is None:
        raise InputError("no machine is carried. Take one from the editor, a card or the bestiary.")
    return build_blueprint(carried.genome | ({"machine": carried.name} if carried.name else {}))


class Packing(enum.IntEnum):
    HEXAGONAL = 0
    SQUARE = 1


class Food(NamedTuple):
    flake_cells: Annotated[int, Param(1, 400, "cells in one flake of food", slider=(1, 61))] = 7
    flake_packing: Annotated[Packing, Param(help="the lattice of a flake")] = Packing.HEXAGONAL
    food_energy: Annotated[
        float, Param(50, 10_000, "energy in one cell of food", slider=(50, 400))
    ] = 100.0


@functools.lru_cache(maxsize=32)
def flake(food: Food) -> Blueprint:
    """Inert cells, as compact as can be. With no bond to spare, they stick to nothing."""
    count = food.flake_cells
    side = math.isqrt(count - 1) + 1
    if food.flake_packing is Packing.SQUARE:
        points = np.arange(count) % side + 1j * (np.arange(count) // side)
    else:
        steps = np.arange(-side, side + 1)
        lattice = (steps[:, None] + maths.rotated(steps, math.pi / 3)).ravel()
        order = np.lexsort((maths.angle(lattice), maths.magnitude(lattice).round(6)))
        points = lattice[order[:count]]
    pairs = np.argwhere(np.triu(np.abs(points[:, None] - points) < 1.01, 1)) + 1
    cell = {"colour": "green", "energy": food.food_energy}
    cells = [cell | {"at": point} for point in xy(points).tolist()]
    return build_blueprint({"machine": "Food", "cells": cells, "bonds": pairs.tolist()})


class Workshop(Record):
    """What the editor remembers."""

    def __init__(self) -> None:
        self.sources: dict[str, str] = {}
        """Cell code as it was written, by its machine code in hex."""
        self.held = -1
        """The id of the cell that a stroke began on."""

    def remember(self, code: bytes, text: str) -> None:
        self.sources.pop(code.hex(), None)
        self.sources[code.hex()] = text
        if len(self.sources) > _MOST_SOURCES:
            del self.sources[next(iter(self.sources))]

    def from_data(self, data: Any) -> None:
        super().from_data(data)
        texts = self.sources.items()
        if not all(
            isinstance(text, str) and compile_code(text).hex() == key for key, text in texts
        ):
            raise ValueError("its cell code does not match its programs")
        if type(self.held) is not int:
            raise ValueError("its workshop is damaged")


def place(
    sim: Simulation, blueprint: Blueprint, centres: ArrayLike, turns: ArrayLike, named: bool = True
) -> Array:
    """Add a copy at each centre, turned by radians, and return their rows, one line a copy.

    Copies for which there is no room under the cell limit are left out. Those not `named` are
    given no lineage.
    """
    cells, tokens, size = sim["cells"], sim["tokens"], len(blueprint)
    spots = np.asarray(centres, float).reshape(-1, 2)
    room = (tokens.limit - len(tokens)) // max(len(blueprint.tokens[Host]), 1)
    count = min(len(spots), (cells.limit - len(cells)) // size, room)
    firsts = len(cells) + size * np.arange(count)
    columns = _repeated(blueprint.cells, firsts)
    columns["position"] = posed(sim, blueprint, spots, turns)[: count * size]
    cells.spawn(count * size, **columns)
    tokens.spawn(count * len(blueprint.tokens[Host]), **_repeated(blueprint.tokens, firsts))
    rows = firsts[:, None] + np.arange(size)
    if len(blueprint.tokens[Host]):
        for members in rows:
            cells[Body][members] = cells[Id][members[0]]
            row = register_machine(sim, members)
            if named:
                classify(sim, row, members, name=blueprint.name)
    for code, text in blueprint.sources.items():
        sim.record(Workshop).remember(code, text)
    return rows


def posed(sim: Simulation, blueprint: Blueprint, centres: ArrayLike, turns: ArrayLike) -> Array:
    """Where the cells of each copy go."""
    points = maths.rotated(blueprint.cells[Position] @ [1, 1j], np.reshape(turns, (-1, 1)))
    points = points + np.reshape(centres, (-1, 1, 2)) @ [1, 1j]
    return wrapped(sim, xy(points))


def _repeated(columns: Columns, firsts: Array) -> dict[str, Any]:
    repeated = {}
    for kind, values in columns.items():
        copies = np.tile(values, (len(firsts), *[1] * values.ndim))
        if kind in (Bonds, Host, Source):
            copies = np.where(copies < 0, -1, copies + firsts.reshape(-1, *[1] * values.ndim))
        repeated[kind.name] = copies.reshape(-1, *values.shape[1:])
    return repeated
