"""Reads blueprints from the TOML that people write and share."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np

from animalcule import Array, InputError, Position
from animalcule.files import read_toml, unknown

from .blueprint import (
    MOST_CELLS,
    SETTINGS,
    Blueprint,
    Columns,
    blank_cells,
    checked_setting,
    lay_bonds,
    make_setting,
)
from .rules.softbody.matter import LONGEST_BOND, MOST_BONDS, BondCount, Energy, MaxBonds, RestAngles
from .rules.tokens.interpreter import Operand
from .rules.tokens.language import compile_code, parse_operand
from .rules.tokens.state import (
    CELL_BYTES,
    PROGRAM_BYTES,
    TOKEN_BYTES,
    TOKEN_ENERGY,
    USABLE_CELL_BYTES,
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
    cells, sources = blank_cells(len(entries)), dict[bytes, str]()
    for name, row in rows.items():
        with _within(f"cell '{name}'"):
            _read_cell(entries[row], cells, row, sources)
    cells[Position] -= cells[Position].mean(axis=0)
    lay_bonds(cells, _read_bonds(table.get("bonds", []), rows, cells[Position]))
    for name, row in rows.items():
        with _within(f"cell '{name}'"):
            _read_joints(entries[row], cells, row)
    _text(table.get("description", ""), "description")
    tokens = _read_tokens(_list(table.get("tokens", []), "tokens"), rows, cells)
    return Blueprint(_text(table.get("machine", "Machine"), "machine"), cells, tokens, sources)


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
    if len(table) < len(value):
        raise InputError("a key is given twice, in two spellings. Remove one.")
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
    return [make_setting(f"each of {key}", kind, 0, low, high).check(number) for number in value]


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
    if not isinstance(name, str | int) or str(name) not in rows:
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
            length = make_setting("its length", float, 0, 0, 10).check((*entry, drawn)[2])
            ends[first][second] = ends[second][first] = float(length)
    return ends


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
    return int(make_setting("it", int, 0, -128, 255).check(value)) % 256
