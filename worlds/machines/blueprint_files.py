"""Reads and writes blueprints, in the TOML that people write and share."""

from collections.abc import Mapping
from typing import Annotated, Any

import numpy as np
import tomli_w
from typing_extensions import TypedDict

from animalcule import Array, InputError, Param, Position, maths
from animalcule.files import check_table, unknown, within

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
    cells, sources, rows = blank_cells(len(entries)), dict[bytes, str](), dict[str, int]()
    for row, entry in enumerate(entries):
        if rows.setdefault(name := entry.get("name", str(row + 1)), row) != row:
            raise InputError(f"cell {row + 1}: another cell is named '{name}'. Rename one.")
        with within(f"cell '{name}':"):
            _read_cell(entry, cells, row, sources)
    cells[Position] -= cells[Position].mean(axis=0)
    lay_bonds(cells, _read_bonds(table.get("bonds", []), rows, cells[Position]))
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
            length = make_setting("its length", float, 0, 0, 10).check((*entry, drawn)[2])
            ends[first][second] = ends[second][first] = float(length)
    return ends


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
    return int(make_setting("it", int, 0, -128, 255).check(value)) % 256


def blueprint_text(table: Mapping[str, Any]) -> str:
    """TOML laid out as a person would: a line for each bond, and a section for each cell."""
    rest = {key: part for key, part in table.items() if key not in ("bonds", "cells", "tokens")}
    head: dict[str, Any] = {key: rest.pop(key) for key in ("machine", "description") if key in rest}
    bonds = "".join(f"    {_inline(bond)},\n" for bond in table.get("bonds", ()))
    parts = [tomli_w.dumps(head, multiline_strings=True), f"bonds = [\n{bonds}]\n"]
    for cell in table["cells"]:
        lines = (
            f"{key} = {_inline(value)}\n"
            if isinstance(value, list)
            else tomli_w.dumps({key: value}, multiline_strings=True)
            for key, value in cell.items()
        )
        parts.append(f"[[cells]]\n{''.join(lines)}")
    parts += [
        f"[[tokens]]\n{tomli_w.dumps(token)}".replace("\n[memory]", "\n[tokens.memory]")
        for token in table["tokens"]
    ]
    return "\n".join(filter(None, [*parts, tomli_w.dumps(rest)]))


def _inline(values: list[Any]) -> str:
    return f"[{', '.join(tomli_w.dumps({'a': value})[4:-1] for value in values)}]"
