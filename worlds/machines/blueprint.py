"""A blueprint is a machine apart from any world: the columns of its cells and tokens."""

import enum
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from animalcule import Array, Component, Param, Position, maths
from animalcule.files import Parameter

from .rules.softbody.matter import (
    CELL_ENERGY,
    MOST_BONDS,
    Barrier,
    BondCount,
    Bonds,
    Colour,
    Energy,
    Hue,
    MaxBonds,
    RestAngles,
    RestLengths,
)
from .rules.tokens.state import (
    BRANCHES,
    Blocked,
    Branch,
    CellMemory,
    Function,
    Job,
    MemoryLength,
    Program,
    ProgramLength,
)

MOST_CELLS = 10_000
Columns = dict[type[Component], Array]


def make_setting(name: str, kind: type, default: Any, low: float = 0, high: float = 0) -> Parameter:
    return Parameter(name, kind, Param(low, high), default)


SETTINGS: dict[type[Component], Parameter] = {
    Function: make_setting("function", Job, "inert"),
    Branch: make_setting("branch", int, 0, 0, BRANCHES - 1),
    Colour: make_setting("colour", Hue, "blue"),
    Energy: make_setting("energy", float, CELL_ENERGY, 0, 1e9),
    MaxBonds: make_setting("max_bonds", int, 0, 0, MOST_BONDS),
    Blocked: make_setting("blocked", bool, False),
    Barrier: make_setting("barrier", bool, False),
}
"""The simple things that a blueprint says of a cell."""


@dataclass(frozen=True)
class Blueprint:
    """Columns ready to be spawned. Positions are about the centre, and links count from 0."""

    name: str
    names: list[str]
    """Of its cells."""
    cells: Columns
    tokens: Columns
    sources: Mapping[bytes, str]
    """The text of each program, comments and all."""

    def __len__(self) -> int:
        return len(self.cells[Position])

    def program(self, row: int) -> bytes:
        return self.cells[Program][row, : self.cells[ProgramLength][row]].tobytes()

    @property
    def radius(self) -> float:
        return float(maths.hypot(*self.cells[Position].T).max())

    @property
    def energy(self) -> float:
        return float(self.cells[Energy].sum() + self.tokens[Energy].sum())


def checked_setting(setting: Parameter, value: object) -> Any:
    """As a column holds it."""
    checked = setting.check(value)
    return int(setting.choices[str(checked)]) if issubclass(setting.kind, enum.Enum) else checked


def angles_as_drawn(offsets: Array) -> tuple[Array, Array]:
    """Bonds in clockwise order from straight up, and the angle of each from the one before."""
    bearings = np.degrees(maths.arctan2(offsets[:, 0], -offsets[:, 1])) % 360
    order = np.argsort(bearings, kind="stable")
    return order, np.diff(bearings[order], prepend=bearings[order][-1:] - 360)


def blank_cells(count: int) -> Columns:
    kinds: list[type[Component]] = [*SETTINGS, BondCount, Bonds, RestLengths, RestAngles]
    kinds += [Program, ProgramLength, CellMemory, MemoryLength]
    cells: Columns = {Position: np.zeros((count, 2))}
    for kind in kinds:
        width = (kind.shape,) if isinstance(kind.shape, int) else ()
        cells[kind] = np.full((count, *width), kind.default, kind.dtype)
    return cells


def lay_bonds(cells: Columns, ends: list[dict[int, float]]) -> None:
    for row, lengths in enumerate(ends):
        others, count = np.array(list(lengths), int), len(lengths)
        order, angles = angles_as_drawn(cells[Position][others] - cells[Position][row])
        cells[BondCount][row], cells[Bonds][row, :count] = count, others[order]
        cells[RestLengths][row, :count] = np.array(list(lengths.values()))[order]
        cells[RestAngles][row, :count] = angles
