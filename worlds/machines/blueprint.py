"""A blueprint is a machine apart from any world: the columns of its cells and tokens.

It is read from the TOML that people write and share.
"""

import enum
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Annotated, Any

import numpy as np
from typing_extensions import TypedDict

from animalcule import Array, Component, InputError, Param, Position, maths
from animalcule.files import Parameter, check_table, unknown, within

from .rules.softbody.matter import (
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
from .rules.tokens.interpreter import Operand
from .rules.tokens.language import compile_code, parse_operand
from .rules.tokens.state import (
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
from .rules.tokens.symbols import VALUE_NAMES, At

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

_Bytes = list[Annotated[int, Param(0, 255)]]
_ADVICE = "Keys of the whole machine, such as bonds, must stand above the first [[cells]]."


class _Machine(TypedDict, total=False):
    machine: str
    description: str
    bonds: list[Any]
    cells: list[Any]
    tokens: list[Any]


_Cell = TypedDict(
    "_Cell",
    {
        "name": str,
        "at": list[Annotated[float, Param(-2000, 2000)]],
        "angles": list[Annotated[float, Param(0, 360)]],
        "code": str,
        "data": _Bytes,
        "memory": _Bytes,
        **{setting.name: Any for setting in SETTINGS.values()},  # type: ignore[misc]
    },
    total=False,
)
_Memory = Annotated[dict[str, Any], "{ i = 1, 40 = 7 }"]
_Token = TypedDict(
    "_Token", {"on": Any, "from": Any, "energy": Any, "memory": _Memory}, total=False
)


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

    @property
    def radius(self) -> float:
        return float(maths.hypot(*self.cells[Position].T).max())


def checked_setting(setting: Parameter, value: object) -> Any:
    """As a column holds it."""
    checked = setting.check(value)
    return int(setting.choices[str(checked)]) if issubclass(setting.kind, enum.Enum) else checked


def angles_as_drawn(offsets: Array) -> tuple[Array, Array]:
    """Bonds in clockwise order from straight up, and the angle of each from the one before."""
    bearings = np.degrees(maths.arctan2(offsets[:, 0], -offsets[:, 1])) % 360
    order = np.argsort(bearings, kind="stable")
    return order, np.diff(bearings[order], prepend=bearings[order][-1:] - 360)


def is_blueprint(table: Mapping[str, Any]) -> bool:
    keys = {key.lower() for key in table}
    return bool(keys & {"machine", "cells", "bonds", "tokens"}) and not keys & {"world", "extends"}


def parse_blueprint(written: Any) -> Blueprint:
    return build_blueprint(checked_table(written))


def checked_table(written: Any) -> dict[str, Any]:
    """With its keys spelt as we spell them, and values of the right types."""
    table: dict[str, Any] = dict(check_table(_Machine, written))
    for key, kind, schema in (("cells", "cell", _Cell), ("tokens", "token", _Token)):
        if len(entries := table.get(key, [])) > MOST_CELLS:
            raise InputError(f"a blueprint has at most {MOST_CELLS:,} [[{key}]].")
        table[key] = []
        for number, entry in enumerate(entries, 1):
            name = entry.get("name", number) if isinstance(entry, dict) else number
            with within(f"{kind} {name!r:.60}:"):
                table[key].append(check_table(schema, entry, _ADVICE))
    return table


def build_blueprint(table: Mapping[str, Any]) -> Blueprint:
    """From a table of our own, whose keys and types need no check, nor the wait for pydantic."""
    if not (entries := table["cells"]):
        raise InputError(f"a blueprint has from 1 to {MOST_CELLS:,} [[cells]], not 0.")
    cells, sources, rows = _blank_cells(len(entries)), dict[bytes, str](), dict[str, int]()
    for row, entry in enumerate(entries):
        if rows.setdefault(name := entry.get("name", str(row + 1)), row) != row:
            raise InputError(f"cell {row + 1}: another cell is named '{name}'. Rename one.")
        with within(f"cell '{name}':"):
            _read_cell(entry, cells, row, sources)
    cells[Position] -= cells[Position].mean(axis=0)
    _lay_bonds(cells, _read_bonds(table.get("bonds", []), rows, cells[Position]))
    for name, row in rows.items():
        with within(f"cell '{name}':"):
            _read_joints(entries[row], cells, row)
    tokens = _read_tokens(table.get("tokens", []), rows, cells)
    return Blueprint(table.get("machine", "Machine"), list(rows), cells, tokens, sources)


def _read_cell(entry: dict[str, Any], cells: Columns, row: int, sources: dict[bytes, str]) -> None:
    if len(place := entry.get("at", [])) != 2:
        raise InputError("it needs a place, as in: at = [1.0, 0.0]")
    cells[Position][row] = place
    usual = {"function": "computation"} if "code" in entry else {}
    for kind, setting in SETTINGS.items():
        cells[kind][row] = checked_setting(
            setting, (usual | entry).get(setting.name, setting.default)
        )
    program, memory = bytes(entry.get("data", [])), entry.get("memory", [])
    if len(program) > PROGRAM_BYTES or len(memory) > CELL_BYTES:
        raise InputError(f"data holds at most {PROGRAM_BYTES} numbers, and memory {CELL_BYTES}.")
    if "code" in entry:
        if program:
            raise InputError("code and data fill the same bytes. Give only one.")
        with within("code:"):
            program = compile_code(entry["code"])
        sources[program] = entry["code"].strip()
    cells[Program][row, : len(program)], cells[ProgramLength][row] = list(program), len(program)
    cells[CellMemory][row, : len(memory)] = memory
    computes = cells[Function][row] == Job.COMPUTATION
    cells[MemoryLength][row] = max(len(memory), USABLE_CELL_BYTES * computes)


def _row(name: Any, rows: Mapping[str, int]) -> int:
    if not isinstance(name, str | int) or str(name) not in rows:
        raise unknown("cell", name, list(rows)[:200])
    return rows[str(name)]


def _read_bonds(listed: Any, rows: Mapping[str, int], position: Array) -> list[dict[int, float]]:
    """For each cell, the rest length of its bond with each other."""
    ends: list[dict[int, float]] = [{} for _ in rows]
    for entry in listed:
        with within(f"bond {entry!r:.60}:"):
            if not isinstance(entry, list) or len(entry) not in (2, 3):
                raise InputError('write ["one cell", "another"], with a length after if you wish.')
            first, second = _row(entry[0], rows), _row(entry[1], rows)
            drawn = float(maths.hypot(*position[first] - position[second]))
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


def _blank_cells(count: int) -> Columns:
    kinds: list[type[Component]] = [*SETTINGS, BondCount, Bonds, RestLengths, RestAngles]
    kinds += [Program, ProgramLength, CellMemory, MemoryLength]
    cells: Columns = {Position: np.zeros((count, 2))}
    for kind in kinds:
        width = (kind.shape,) if isinstance(kind.shape, int) else ()
        cells[kind] = np.full((count, *width), kind.default, kind.dtype)
    return cells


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
        angles = np.array(entry["angles"])
        if len(angles) != count or (count and abs(angles.sum() - 360) > 1):
            raise InputError(f"angles needs {count} numbers, one for each bond, that sum to 360.")
        cells[RestAngles][row, :count] = angles * 360 / angles.sum()


def _read_tokens(listed: list[Any], rows: Mapping[str, int], cells: Columns) -> Columns:
    tokens: Columns = {kind: np.zeros(len(listed), kind.dtype) for kind in (Host, Source, Energy)}
    tokens[Memory] = np.zeros((len(listed), TOKEN_BYTES), np.uint8)
    for row, entry in enumerate(listed):
        with within(f"token {row + 1}:"):
            if "on" not in entry:
                raise InputError('it needs a cell to start on, as in: on = "clock"')
            tokens[Host][row] = host = _row(entry["on"], rows)
            tokens[Source][row] = _row(entry.get("from", entry["on"]), rows)
            tokens[Energy][row] = SETTINGS[Energy].check(entry.get("energy", TOKEN_ENERGY))
            tokens[Memory][row, At.BRANCH_NUMBER] = cells[Branch][host]
            for symbol, value in entry.get("memory", {}).items():
                with within(f"memory.{symbol}:"):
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
