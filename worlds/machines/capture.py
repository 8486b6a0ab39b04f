"""Turns a living machine back into a blueprint."""

from typing import Any

import numpy as np
import tomli_w

from animalcule import InputError, Position, Simulation
from animalcule.systems.places import offsets

from .anatomy import cluster_of, listing_of, neighbours_of, program_of
from .blueprint import MOST_CELLS, SETTINGS, angles_as_drawn
from .rules.softbody.matter import BondCount, Bonds, Energy, MaxBonds, RestAngles, RestLengths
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
from .stamping import Workshop


def source_of(sim: Simulation, row: int) -> str:
    """A cell's code as it was written, or disassembled if nobody wrote it."""
    written = sim.record(Workshop).sources.get(program_of(sim["cells"], row).hex())
    return listing_of(sim["cells"], row) if written is None else written


def capture(sim: Simulation, row: int, name: str) -> dict[str, Any]:
    """The table of everything that is bonded to a cell, with its tokens."""
    cells, tokens = sim["cells"], sim["tokens"]
    reached = cluster_of(cells, row)
    if len(reached) > MOST_CELLS:
        raise InputError(f"a blueprint holds {MOST_CELLS:,} cells, and this has {len(reached):,}.")
    places = {row: np.zeros(2)}
    for cell, before in reached.items():
        places[cell] = places[before] + offsets(sim, cells[Position][cell], cells[Position][before])
    places = {cell: place.round(3) for cell, place in places.items()}
    names = {
        cell: f"{Job(cells[Function][cell]).name.lower()} {number}"
        for number, cell in enumerate(reached, 1)
    }
    bonds = [
        [names[cell], names[other], round(float(cells[RestLengths][cell, slot]), 4)]
        for cell in reached
        for slot, other in enumerate(cells[Bonds][cell].tolist())
        if other > cell
    ]
    aboard = np.flatnonzero(np.isin(tokens[Host], list(reached)))
    return {
        "machine": name,
        "bonds": bonds,
        "cells": [{"name": names[cell]} | _describe_cell(sim, cell, places) for cell in reached],
        "tokens": [_describe_token(sim, token, names) for token in aboard.tolist()],
    }


def _describe_cell(sim: Simulation, row: int, places: dict[int, Any]) -> dict[str, Any]:
    cells, others = sim["cells"], neighbours_of(sim["cells"], row)
    entry: dict[str, Any] = {"at": places[row].tolist()}
    for kind, setting in SETTINGS.items():
        value = cells[kind][row].item()
        value = list(setting.choices)[value] if setting.choices else value
        if value != (len(others) if kind is MaxBonds else setting.default):
            entry[setting.name] = (
                min(round(value, 2), setting.spec.high) if kind is Energy else value
            )
    if len(others) == cells[BondCount][row] > 1:
        order, _ = angles_as_drawn(np.array([places[other] - places[row] for other in others]))
        entry["angles"] = cells[RestAngles][row, order].astype(float).round(3).tolist()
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


def blueprint_text(table: dict[str, Any]) -> str:
    """TOML laid out as a person would: a line for each bond, and a section for each cell."""
    bonds = "".join(f"    {_inline(bond)},\n" for bond in table["bonds"])
    parts = [tomli_w.dumps({"machine": table["machine"]}), f"bonds = [\n{bonds}]\n"]
    for cell in table["cells"]:
        lines = (
            f"{key} = {_inline(value)}\n"
            if isinstance(value, list)
            else tomli_w.dumps({key: value}, multiline_strings=True)
            for key, value in cell.items()
        )
        parts.append(f"[[cells]]\n{''.join(lines)}")
    parts += [
        f"[[tokens]]\n{tomli_w.dumps(token)}".replace("[memory]", "[tokens.memory]")
        for token in table["tokens"]
    ]
    return "\n".join(parts)


def _inline(values: list[Any]) -> str:
    return f"[{', '.join(tomli_w.dumps({'a': value})[4:-1] for value in values)}]"
