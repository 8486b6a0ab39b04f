"""One organism as JSON, in the form that The Life Engine and its neural fork both write."""

import re
from typing import Any

import numpy as np

from ...engine.chronicle.names import one_line
from ...engine.public import Array, InputError
from ...systems.brains.classic import INSTINCTS, MOST_STEPS
from ...systems.brains.recurrent import LEAST_GAIN, MOST_GAIN, MOVES, SENSES, Network
from ...systems.lattice.bodies import MOST_OFFSET
from ...systems.lattice.grid import Square
from ...systems.replication.seeding import LEAST_COUPLING, MOST_COUPLING, MOST_MUTABILITY
from .creature import Creature
from .loose_json import clamped, number, shaped, shown, whole

_CELL_KINDS = {kind.name.lower(): kind for kind in Square if kind >= Square.MOUTH}
_SERIAL_NUMBER = re.compile(r"(?=.*\d)[0-9a-z]{9,11}")
"""What The Life Engine calls a species that no player has named."""
_MOST_WEIGHT = float(np.finfo(np.float32).max)


def has_per_eye_decisions(data: dict[str, Any]) -> bool:
    brain = data.get("brain")
    return isinstance(brain, dict) and isinstance(brain.get("decisions"), list)


def read_creature(data: object, where: str) -> Creature:
    """`where` names it in a message, as "organisms[3]" does."""
    organism = shaped(data, dict, where)
    anatomy = shaped(organism.get("anatomy"), dict, f"{where}.anatomy")
    brain = shaped(organism.get("brain") or {}, dict, f"{where}.brain")
    if brain.get("type") not in (None, "neural"):
        raise InputError(f'{where}.brain.type is {shown(brain["type"])}; only "neural" is known.')
    neural, name = "type" in brain, one_line(organism.get("species_name") or "", 200)

    def trait(holder: dict[str, Any], key: str, low: float, high: float, default: float) -> float:
        return clamped(holder.get(key), f"{where}: {key}", low, high, default)

    creature = Creature(
        cells=_read_cells(anatomy.get("cells"), f"{where}.anatomy.cells"),
        neural=neural,
        name="" if _SERIAL_NUMBER.fullmatch(name) else name,
        mutability=trait(organism, "mutability", -MOST_MUTABILITY, MOST_MUTABILITY, 5),
        network=_read_network(brain, f"{where}.brain") if neural and "W" in brain else None,
        gain=trait(brain, "gain", LEAST_GAIN, MOST_GAIN, 1),
        coupling=trait(organism, "brain_coupling", LEAST_COUPLING, MOST_COUPLING, 1),
        reactions=_read_reactions(brain.get("decisions"), f"{where}.brain.decisions"),
        move_range=int(trait(organism, "move_range", -1, MOST_STEPS, 4)),
    )
    if neural and creature.count(Square.MOVER):
        raise InputError(f"{where} has a neural brain and a mover cell. Remove one of the two.")
    return creature


def _read_cells(data: object, where: str) -> Array:
    cells = []
    for index, entry in enumerate(shaped(data, list, where)):
        at = f"{where}[{index}]"
        cell = shaped(entry, dict, at)
        name = shaped(cell.get("state"), dict, f"{at}.state").get("name")
        if (kind := _CELL_KINDS.get(str(name).strip().lower())) is None:
            known = ", ".join(_CELL_KINDS)
            raise InputError(f"{at}.state.name is {shown(name)}, and must be one of {known}.")
        x = whole(cell.get("loc_col"), f"{at}.loc_col", -MOST_OFFSET, MOST_OFFSET)
        y = whole(cell.get("loc_row"), f"{at}.loc_row", -MOST_OFFSET, MOST_OFFSET)
        facing = cell.get("direction") if kind is Square.EYE else 0
        cells.append((x, y, kind, whole(facing, f"{at}.direction", 0, 3, default=0)))
    if not cells:
        raise InputError(f"{where} is empty. A body needs at least one cell.")
    return np.array(cells, np.int16)


def _read_reactions(data: object, where: str) -> tuple[int, ...]:
    if data is None or isinstance(data, list):
        return INSTINCTS
    table, names = shaped(data, dict, where), (kind.name.lower() for kind in Square)
    return tuple(
        whole(table.get(name), f"{where}.{name}", 0, 2, instinct)
        for name, instinct in zip(names, INSTINCTS, strict=True)
    )


def _read_network(brain: dict[str, Any], where: str) -> Network:
    size = whole(brain.get("N"), f"{where}.N", 1, 1024)
    senses = whole(brain.get("sense_n"), f"{where}.sense_n", 1, 1024, SENSES)
    moves = whole(brain.get("action_n"), f"{where}.action_n", 1, 1024, MOVES)

    def matrix(key: str, *shape: int) -> Array:
        at = f"{where}.{key}"
        values = np.array([number(value, at) for value in shaped(brain.get(key), list, at)])
        if len(values) != np.prod(shape):
            raise InputError(f"{at} has {len(values)} numbers, and needs {np.prod(shape)}.")
        return values.clip(-_MOST_WEIGHT, _MOST_WEIGHT).astype(np.float32).reshape(shape)

    recurrent, sensory = matrix("W", size, size), matrix("Win", size, senses)
    return Network(recurrent, sensory, matrix("b", size), matrix("Wout", moves, size))


def write_creature(creature: Creature) -> dict[str, Any]:
    """A fresh organism. The Life Engine opens a classic one."""
    cells = [
        {"loc_col": x, "loc_row": y, "state": {"name": Square(kind).name.lower()}}
        | ({"direction": facing} if kind == Square.EYE else {})
        for x, y, kind, facing in creature.cells.tolist()
    ]
    names = (kind.name.lower() for kind in Square)
    brain: dict[str, Any] = {"decisions": dict(zip(names, creature.reactions, strict=True))}
    if creature.neural:
        brain |= {"type": "neural", "gain": creature.gain}
    if network := creature.network:
        brain |= {"N": len(network.bias), "sense_n": network.sensory.shape[1]}
        brain |= {"action_n": len(network.motor)}
        keys = ("W", "Win", "b", "Wout")
        brain |= {key: part.ravel().tolist() for key, part in zip(keys, network, strict=True)}
    return {
        "c": 7,
        "r": 7,
        "lifetime": 0,
        "food_collected": 0,
        "damage": 0,
        "living": True,
        "species_name": creature.name,
        "mutability": creature.mutability,
        "move_range": creature.move_range,
        "brain_coupling": creature.coupling,
        "anatomy": {"cells": cells},
        "brain": brain,
    }
