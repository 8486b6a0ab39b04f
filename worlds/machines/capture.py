"""Turns a living machine back into a blueprint's table, and that into text."""

import functools
from collections import Counter
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
import tomli_w

from animalcule import InputError, Position, Simulation, Table
from animalcule.systems.places import offsets

from .anatomy import listing_of, neighbours_of, program_of
from .blueprint import MOST_CELLS, SETTINGS, angles_as_drawn
from .comparison import NOUNS
from .rules.softbody.matter import Bonds, Energy, MaxBonds, RestAngles, RestLengths
from .rules.tokens.state import (
    Branch,
    CellMemory,
    Function,
    Host,
    Job,
    Memory,
    MemoryLength,
    Source,
)
from .rules.tokens.symbols import At, address_name
from .stamping import Model, Workshop, shipped


def source_of(sim: Simulation, row: int) -> str:
    """A cell's code as it was written, or disassembled if nobody wrote it."""
    written = sim.record(Workshop).sources.get(program_of(sim["cells"], row).hex())
    return listing_of(sim["cells"], row) if written is None else written


def capture(sim: Simulation, reached: Mapping[int, int]) -> dict[str, Any]:
    """The table of the cells that `cluster_of` has reached, with their tokens."""
    cells, tokens = sim["cells"], sim["tokens"]
    if len(reached) > MOST_CELLS:
        raise InputError(f"a blueprint holds {MOST_CELLS:,} cells, and this has {len(reached):,}.")
    places = {next(iter(reached)): np.zeros(2)}
    for cell, before in reached.items():
        places[cell] = places[before] + offsets(sim, cells[Position][cell], cells[Position][before])
    places = {cell: place.round(3) for cell, place in places.items()}
    names = _names(cells, reached)
    bonds = [
        [names[cell], names[other], round(float(cells[RestLengths][cell, slot]), 4)]
        for cell in reached
        for slot, other in enumerate(cells[Bonds][cell].tolist())
        if other > cell and other in reached
    ]
    aboard = np.flatnonzero(np.isin(tokens[Host], list(reached)))
    return {
        "bonds": bonds,
        "cells": [{"name": names[cell]} | _describe_cell(sim, cell, places) for cell in reached],
        "tokens": [_describe_token(sim, token, names) for token in aboard.tolist()],
    }


def _names(cells: Table, rows: Iterable[int]) -> dict[int, str]:
    """By what each does. Those that would share a name are numbered."""
    names = {row: _role(program_of(cells, row), Job(cells[Function][row])) for row in rows}
    counts = Counter(names.values())
    return {
        row: name if counts[name] == 1 else f"{name} {number}"
        for number, (row, name) in enumerate(names.items(), 1)
    }


@functools.lru_cache(maxsize=256)
def _role(program: bytes, job: Job) -> str:
    """A program that is mostly one of the loop's keeps the name that it has there."""
    loop = shipped(Model.LOOP)
    for row, name in enumerate(loop.names if job is Job.COMPUTATION else ()):
        if 2 * sum(map(int.__eq__, program, program_of(loop.cells, row))) > len(program):
            return name
    return NOUNS[job]


def _describe_cell(sim: Simulation, row: int, places: dict[int, Any]) -> dict[str, Any]:
    cells = sim["cells"]
    others = [other for other in neighbours_of(cells, row) if other in places]
    entry: dict[str, Any] = {"at": places[row].tolist()}
    for kind, setting in SETTINGS.items():
        value = cells[kind][row].item()
        value = list(setting.choices)[value] if setting.choices else value
        if value != (len(others) if kind is MaxBonds else setting.default):
            entry[setting.name] = (
                min(round(value, 2), setting.spec.high) if kind is Energy else value
            )
    if len(others) > 1:
        # A bond that is left behind gives its angle to the next, as when it breaks.
        turned = cells[RestAngles][row].astype(float).cumsum()[np.isin(cells[Bonds][row], others)]
        angles = np.diff(turned, prepend=turned[-1] - 360).clip(0, 360)
        order, _ = angles_as_drawn(np.array([places[other] - places[row] for other in others]))
        entry["angles"] = angles[order].round(3).tolist()
    if cells[Function][row] == Job.COMPUTATION:
        entry["code"] = f"{source_of(sim, row)}\n"
    elif program := program_of(cells, row):
        entry["data"] = list(program)
    if (memory := cells[CellMemory][row, : cells[MemoryLength][row]]).any():
        entry["memory"] = memory.tolist()
    return entry


def _describe_token(sim: Simulation, token: int, names: dict[int, str]) -> dict[str, Any]:
    tokens = sim["tokens"]
    host, memory = tokens[Host][token], tokens[Memory][token].tolist()
    usual = {At.BRANCH_NUMBER.value: sim["cells"][Branch][host]}
    return {
        "on": names[host],
        "from": names.get(tokens[Source][token], names[host]),
        "energy": min(round(float(tokens[Energy][token]), 2), SETTINGS[Energy].spec.high),
        "memory": {
            address_name(address).strip("[]"): byte
            for address, byte in enumerate(memory)
            if byte != usual.get(address, 0)
        },
    }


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
