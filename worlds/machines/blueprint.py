"""Blueprints: machines as TOML that people can read, write and share."""

import enum
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from ...engine.ecs.params import Param, Parameter
from ...engine.errors import unknown
from ...engine.files.disk import read_toml
from ...engine.public import Array, Component, InputError, Position
from ...systems.softbody.matter import (
    CELL_ENERGY,
    LONGEST_BOND,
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
from ...systems.tokens.interpreter import Operand
from ...systems.tokens.language import compile_code, parse_operand
from ...systems.tokens.state import (
    BRANCHES,
    CELL_BYTES,
    PROGRAM_BYTES,
    TOKEN_BYTES,
    TOKEN_ENERGY,
    USABLE_CELL_BYTES,
    Blocked,
    Branch,
    CellMemory,
    Function,
    Host,
    Job,
    Memory,
    MemoryLength,
    Program,
    ProgramLength,
    Source,
)
from ...systems.tokens.symbols import VALUE_NAMES, At

MOST_CELLS = 10_000
Columns = dict[type[Component], Array]


def _setting(name: str, kind: type, default: Any, low: float = 0, high: float = 0) -> Parameter:
    return Parameter(name, kind, Param(low, high), default)


SETTINGS: dict[type[Component], Parameter] = {
    Function: _setting("function", Job, "inert"),
    Branch: _setting("branch", int, 0, 0, BRANCHES - 1),
    Colour: _setting("colour", Hue, "blue"),
    Energy: _setting("energy", float, CELL_ENERGY, 0, 1e9),
    MaxBonds: _setting("max_bonds", int, 0, 0, MOST_BONDS),
    Blocked: _setting("blocked", bool, False),
    Barrier: _setting("barrier", bool, False),
}
"""The simple things that a blueprint says of a cell."""
_CELL_KEYS = (
    "name",
    "at",
    "angles",
    "code",
    "data",
    "memory",
    *(s.name for s in SETTINGS.values()),
)
_TOKEN_KEYS = ("on", "from", "energy", "memory")
_KEYS = ("machine", "description", "bonds", "cells", "tokens")


@dataclass(frozen=True)
class Blueprint:
    """Columns ready to be spawned. Positions are about the centre, and links count from 0."""

    name: str
    cells: Columns
    tokens: Columns
    sources: Mapping[bytes, str]
    """The text of each program, comments and all."""

    def __len__(self) -> int:
        return len(self.cells[Position])

    @property
    def radius(self) -> float:
        return float(np.hypot(*self.cells[Position].T).max())

    @property
    def energy(self) -> float:
        return float(self.cells[Energy].sum() + self.tokens[Energy].sum())


def is_blueprint(table: Mapping[str, Any]) -> bool:
    keys = {key.lower() for key in table}
    return bool(keys & {"machine", "cells", "bonds", "tokens"}) and not keys & {"world", "extends"}


def read_blueprint(path: Path) -> dict[str, Any]:
    """The file's table, once it is known to make a machine."""
    table = read_toml(path)
    with _within(str(path)):
        parse_blueprint(table)
    return table


def parse_blueprint(table: Any) -> Blueprint:
    table = _table(table, _KEYS)
    listed = _list(table.get("cells", []), "cells")
    if not 0 < len(listed) <= MOST_CELLS:
        raise InputError(
            f"a blueprint has from 1 to {MOST_CELLS:,} [[cells]], not {len(listed):,}."
        )
    entries, rows = [], {}
    for row, entry in enumerate(listed):
        with _within(f"cell {row + 1}"):
            entries.append(_table(entry, _CELL_KEYS))
            name = _text(entries[-1].get("name", str(row + 1)), "name")
            if name in rows:
                raise InputError(f"another cell is named '{name}'. Rename one.")
            rows[name] = row
    cells, sources = _blank_cells(len(entries)), dict[bytes, str]()
    for name, row in rows.items():
        with _within(f"cell '{name}'"):
            _read_cell(entries[row], cells, row, sources)
    cells[Position] -= cells[Position].mean(axis=0)
    _lay_bonds(cells, _read_bonds(table.get("bonds", []), rows, cells[Position]))
    for name, row in rows.items():
        with _within(f"cell '{name}'"):
            _read_joints(entries[row], cells, row)
    _text(table.get("description", ""), "description")
    tokens = _read_tokens(_list(table.get("tokens", []), "tokens"), rows, cells)
    return Blueprint(_text(table.get("machine", "Machine"), "machine"), cells, tokens, sources)


def checked_setting(setting: Parameter, value: object) -> Any:
    """As a column holds it."""
    checked = setting.check(value)
    return int(setting.choices[str(checked)]) if issubclass(setting.kind, enum.Enum) else checked


def angles_as_drawn(offsets: Array) -> tuple[Array, Array]:
    """Bonds in clockwise order from straight up, and the angle of each from the one before."""
    bearings = np.degrees(np.arctan2(offsets[:, 0], -offsets[:, 1])) % 360
    order = np.argsort(bearings, kind="stable")
    return order, np.diff(bearings[order], prepend=bearings[order][-1:] - 360)


@contextmanager
def _within(place: str) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise InputError(f"{place}: {error}") from None


def _table(value: Any, keys: tuple[str, ...]) -> dict[str, Any]:
    if not isinstance(value, dict):
        raise InputError(f"expected a table with keys such as {keys[0]}, not {value!r:.40}.")
    table = {key.lower().replace("color", "colour"): item for key, item in value.items()}
    for key in table:
        if key not in keys:
            advice = " It must stand above the first [[cells]]." if key in _KEYS else ""
            raise InputError(f"{unknown('key', key, keys)}{advice}")
    return table


def _list(value: Any, key: str) -> list[Any]:
    if not isinstance(value, list):
        raise InputError(f"{key} must be a list, not {value!r:.40}.")
    return value


def _text(value: Any, key: str) -> str:
    if not isinstance(value, str):
        raise InputError(f"{key} must be text in quotes, not {value!r:.40}.")
    return value


def _numbers(value: Any, key: str, kind: type, low: float, high: float, most: int) -> list[Any]:
    if len(_list(value, key)) > most:
        raise InputError(f"{key} holds at most {most} numbers, not {len(value)}.")
    return [_setting(f"each of {key}", kind, 0, low, high).check(number) for number in value]


def _blank_cells(count: int) -> Columns:
    kinds: list[type[Component]] = [*SETTINGS, BondCount, Bonds, RestLengths, RestAngles]
    kinds += [Program, ProgramLength, CellMemory, MemoryLength]
    cells: Columns = {Position: np.zeros((count, 2))}
    for kind in kinds:
        width = (kind.shape,) if isinstance(kind.shape, int) else ()
        cells[kind] = np.full((count, *width), kind.default, kind.dtype)
    return cells


def _read_cell(entry: dict[str, Any], cells: Columns, row: int, sources: dict[bytes, str]) -> None:
    place = _numbers(entry.get("at", []), "at", float, -2000, 2000, 2)
    if len(place) != 2:
        raise InputError("it needs a place, as in: at = [1.0, 0.0]")
    cells[Position][row] = place
    usual = {"function": "computation"} if "code" in entry else {}
    for kind, setting in SETTINGS.items():
        cells[kind][row] = checked_setting(
            setting, (usual | entry).get(setting.name, setting.default)
        )
    program = bytes(_numbers(entry.get("data", []), "data", int, 0, 255, PROGRAM_BYTES))
    if "code" in entry:
        if program:
            raise InputError("code and data fill the same bytes. Give only one.")
        with _within("code"):
            program = compile_code(_text(entry["code"], "code"))
        sources[program] = entry["code"].strip()
    memory = _numbers(entry.get("memory", []), "memory", int, 0, 255, CELL_BYTES)
    cells[Program][row, : len(program)], cells[ProgramLength][row] = list(program), len(program)
    cells[CellMemory][row, : len(memory)] = memory
    computes = cells[Function][row] == Job.COMPUTATION
    cells[MemoryLength][row] = max(len(memory), USABLE_CELL_BYTES * computes)


def _row(name: Any, rows: Mapping[str, int]) -> int:
    if str(name) not in rows:
        raise unknown("cell", name, list(rows)[:200])
    return rows[str(name)]


def _read_bonds(listed: Any, rows: Mapping[str, int], position: Array) -> list[dict[int, float]]:
    """For each cell, the rest length of its bond with each other."""
    ends: list[dict[int, float]] = [{} for _ in rows]
    for entry in _list(listed, "bonds"):
        with _within(f"bond {entry!r:.60}"):
            if not isinstance(entry, list) or len(entry) not in (2, 3):
                raise InputError('write ["one cell", "another"], with a length after if you wish.')
            first, second = _row(entry[0], rows), _row(entry[1], rows)
            drawn = float(np.hypot(*position[first] - position[second]))
            if first == second or second in ends[first]:
                raise InputError("it must join two different cells that are not yet bonded.")
            if not 0 < drawn <= LONGEST_BOND:
                raise InputError(
                    f"its cells are {drawn:.2f} apart. Move them to between 0 and {LONGEST_BOND}."
                )
            if MOST_BONDS in (len(ends[first]), len(ends[second])):
                raise InputError(f"a cell has at most {MOST_BONDS} bonds. Remove one.")
            length = _setting("its length", float, 0, 0, 10).check((*entry, drawn)[2])
            ends[first][second] = ends[second][first] = float(length)
    return ends


def _lay_bonds(cells: Columns, ends: list[dict[int, float]]) -> None:
    for row, lengths in enumerate(ends):
        others, count = np.array(list(lengths), int), len(lengths)
        order, angles = angles_as_drawn(cells[Position][others] - cells[Position][row])
        cells[BondCount][row], cells[Bonds][row, :count] = count, others[order]
        cells[RestLengths][row, :count] = np.array(list(lengths.values()))[order]
        cells[RestAngles][row, :count] = angles


def _read_joints(entry: dict[str, Any], cells: Columns, row: int) -> None:
    count = cells[BondCount][row]
    if "max_bonds" not in entry:
        cells[MaxBonds][row] = count
    if "angles" in entry:
        angles = np.array(_numbers(entry["angles"], "angles", float, 0, 360, MOST_BONDS))
        if len(angles) != count or (count and abs(angles.sum() - 360) > 1):
            raise InputError(f"angles needs {count} numbers, one for each bond, that sum to 360.")
        cells[RestAngles][row, :count] = angles * 360 / angles.sum()


def _read_tokens(listed: list[Any], rows: Mapping[str, int], cells: Columns) -> Columns:
    if len(listed) > MOST_CELLS:
        raise InputError(f"a blueprint has at most {MOST_CELLS:,} [[tokens]].")
    tokens: Columns = {kind: np.zeros(len(listed), kind.dtype) for kind in (Host, Source, Energy)}
    tokens[Memory] = np.zeros((len(listed), TOKEN_BYTES), np.uint8)
    for row, listing in enumerate(listed):
        with _within(f"token {row + 1}"):
            entry = _table(listing, _TOKEN_KEYS)
            if "on" not in entry:
                raise InputError('it needs a cell to start on, as in: on = "clock"')
            tokens[Host][row] = host = _row(entry["on"], rows)
            tokens[Source][row] = _row(entry.get("from", entry["on"]), rows)
            tokens[Energy][row] = SETTINGS[Energy].check(entry.get("energy", TOKEN_ENERGY))
            tokens[Memory][row, At.BRANCH_NUMBER] = cells[Branch][host]
            if not isinstance(memory := entry.get("memory", {}), dict):
                raise InputError("memory must be a table, as in: memory = { i = 1, 40 = 7 }")
            for symbol, value in memory.items():
                with _within(f"memory.{symbol}"):
                    tokens[Memory][row, _address(symbol)] = _byte(symbol, value)
    return tokens


def _address(symbol: str) -> int:
    kind, address = parse_operand(symbol)
    if kind is not Operand.TOKEN and symbol != str(address):
        raise InputError("name a byte by its symbol, or by its address from 0 to 255.")
    return address


def _byte(symbol: str, value: Any) -> int:
    if isinstance(value, str) and (names := VALUE_NAMES.get(symbol)):
        name = value.removeprefix(f"{symbol}::").upper()
        if name not in names:
            raise InputError(f"'{value}' is none of {', '.join(names)}.")
        return names.index(name)
    return int(_setting("it", int, 0, -128, 255).check(value)) % 256
