"""One organism as JSON, in the form that The Life Engine and its neural fork both write."""

from typing import Any

import numpy as np

from animalcule import Array, InputError
from animalcule.files import one_line

from .loose_json import clamped, number, shaped, shown, truth, whole
from .mod_cells import by_kind
from .organism import Organism, StateMachine
from .rules.births import LEAST_COUPLING, MOST_COUPLING, MOST_MUTABILITY
from .rules.bodies import MOST_OFFSET
from .rules.cell import kind_named
from .rules.cells import CELLS
from .rules.classic_brain import INSTINCTS, MOST_STATES, MOST_STEPS, Reaction
from .rules.grid import Square
from .rules.recurrent_brain import LEAST_GAIN, MOST_GAIN, MOST_WEIGHT, MOVES, SENSES, Network

_CELL_KINDS = {cell.name: cell.kind for cell in CELLS}
_SEEN = [kind.name.lower() for kind in Square]
_MOST_TABLES = 100_000


def read_organism(data: object, where: str) -> Organism:
    """`where` names it in a message, as "organisms[3]" does."""
    organism = shaped(data, dict, where)
    anatomy = shaped(organism.get("anatomy"), dict, f"{where}.anatomy")
    brain = shaped(organism.get("brain") or {}, dict, f"{where}.brain")
    if brain.get("type") not in (None, "neural"):
        raise InputError(f'{where}.brain.type is {shown(brain["type"])}; only "neural" is known.')
    neural, name = "type" in brain, one_line(organism.get("species_name") or "")

    def trait(holder: dict[str, Any], key: str, low: float, high: float, default: float) -> float:
        return clamped(holder.get(key), f"{where}: {key}", low, high, default)

    cells, mod_names = _read_cells(anatomy.get("cells"), f"{where}.anatomy.cells")
    creature = Organism(
        cells=cells,
        mod_names=mod_names,
        neural=neural,
        name=name,
        mutability=trait(organism, "mutability", -MOST_MUTABILITY, MOST_MUTABILITY, 5),
        network=_read_network(brain, f"{where}.brain") if neural and "W" in brain else None,
        gain=trait(brain, "gain", LEAST_GAIN, MOST_GAIN, 1),
        coupling=trait(organism, "brain_coupling", LEAST_COUPLING, MOST_COUPLING, 1),
        reactions=_read_reactions(brain.get("decisions"), f"{where}.brain.decisions"),
        move_range=int(trait(organism, "move_range", -1, MOST_STEPS, 4)),
    )
    if neural and creature.count(Square.MOVER):
        raise InputError(f"{where} has a neural brain and a mover cell. Remove one of the two.")
    if isinstance(brain.get("decisions"), list):
        return creature.with_machine(_read_machine(brain, f"{where}.brain"))
    return creature


def _read_cells(data: object, where: str) -> tuple[Array, dict[int, str]]:
    cells, from_mods = [], []
    for index, entry in enumerate(shaped(data, list, where)):
        at = f"{where}[{index}]"
        cell = shaped(entry, dict, at)
        state = shaped(cell.get("state"), dict, f"{at}.state")
        kind = _CELL_KINDS.get(name := str(state.get("name")).strip().lower())
        if kind is None and state.get("mod") is True:
            kind = kind_named(name)
            from_mods.append(name)
        if kind is None:
            raise InputError(
                f"{at}.state.name is {shown(state.get('name'))}, and must be one of "
                f'{", ".join(_CELL_KINDS)}. A cell from a mod has "mod": true beside its name.'
            )
        x = whole(cell.get("loc_col"), f"{at}.loc_col", -MOST_OFFSET, MOST_OFFSET)
        y = whole(cell.get("loc_row"), f"{at}.loc_row", -MOST_OFFSET, MOST_OFFSET)
        facing = cell.get("direction") if kind == Square.EYE else 0
        cells.append((x, y, kind, whole(facing, f"{at}.direction", 0, 3, default=0)))
    if not cells:
        raise InputError(f"{where} is empty. A body needs at least one cell.")
    return np.array(cells, np.int16), by_kind(from_mods)


def _read_reactions(data: object, where: str) -> tuple[int, ...]:
    if data is None or isinstance(data, list):
        return INSTINCTS
    table = shaped(data, dict, where)
    return tuple(
        whole(table.get(name), f"{where}.{name}", 0, Reaction.CHASE.value, instinct)
        for name, instinct in zip(_SEEN, INSTINCTS, strict=True)
    )


def _read_machine(brain: dict[str, Any], where: str) -> StateMachine:
    """An eye with fewer states than another repeats its last."""
    at = f"{where}.decisions"
    eyes = [shaped(eye, list, f"{at}[{k}]") or [{}] for k, eye in enumerate(brain["decisions"])]
    eyes = eyes or [[{}]]
    states = max(map(len, eyes))
    if states > MOST_STATES or len(eyes) * states > _MOST_TABLES:
        raise InputError(
            f"{at} has {states:,} states for each of {len(eyes):,} eyes. The limits are "
            f"{MOST_STATES} states and {_MOST_TABLES:,} tables."
        )
    tables = np.empty((len(eyes), states, len(Square), 2), np.uint8)
    for eye, maps in enumerate(eyes):
        for state, table in enumerate(maps):
            tables[eye, state:] = _read_table(table, f"{at}[{eye}][{state}]", states)
    apart = brain.get("independent_eye_decisions")
    return StateMachine(
        tables,
        len(eyes) > 1 if apart is None else truth(apart, f"{where}.independent_eye_decisions"),
        whole(brain.get("state"), f"{where}.state", 0, states - 1, default=0),
    )


def _read_table(data: object, where: str, states: int) -> list[tuple[int, int]]:
    table, decisions = shaped(data, dict, where), []
    for name, instinct in zip(_SEEN, INSTINCTS, strict=True):
        entry, at = table.get(name), f"{where}.{name}"
        entry = entry if isinstance(entry, dict) else {"decision": entry}
        reaction = whole(entry.get("decision"), f"{at}.decision", 0, len(Reaction) - 1, instinct)
        decisions.append((reaction, whole(entry.get("state"), f"{at}.state", 0, states - 1, 0)))
    return decisions


def _write_decisions(creature: Organism) -> dict[str, Any]:
    if (machine := creature.machine) is None:
        return {"decisions": dict(zip(_SEEN, creature.reactions, strict=True))}

    def written(table: list[list[int]]) -> dict[str, Any]:
        pairs = zip(_SEEN, table, strict=True)
        return {name: {"decision": reaction, "state": state} for name, (reaction, state) in pairs}

    return {
        "decisions": [list(map(written, eye)) for eye in creature.tables.tolist()],
        "independent_eye_decisions": machine.independent_eyes,
        "state": machine.state,
    }


def _read_network(brain: dict[str, Any], where: str) -> Network:
    size = whole(brain.get("N"), f"{where}.N", 1, 1024)
    senses = whole(brain.get("sense_n"), f"{where}.sense_n", 1, 1024, SENSES)
    moves = whole(brain.get("action_n"), f"{where}.action_n", 1, 1024, MOVES)

    def matrix(key: str, *shape: int) -> Array:
        at = f"{where}.{key}"
        values = np.array([number(value, at) for value in shaped(brain.get(key), list, at)])
        if len(values) != np.prod(shape):
            raise InputError(f"{at} has {len(values)} numbers, and needs {np.prod(shape)}.")
        return values.clip(-MOST_WEIGHT, MOST_WEIGHT).astype(np.float32).reshape(shape)

    recurrent, sensory = matrix("W", size, size), matrix("Win", size, senses)
    return Network(recurrent, sensory, matrix("b", size), matrix("Wout", moves, size))


def write_organism(creature: Organism) -> dict[str, Any]:
    """A fresh organism. The Life Engine opens a classic one."""
    states: dict[int, dict[str, Any]] = {cell.kind: {"name": cell.name} for cell in CELLS}
    states |= {kind: {"name": name, "mod": True} for kind, name in creature.mod_names.items()}
    cells = [
        {"loc_col": x, "loc_row": y, "state": dict(states[kind])}
        | ({"direction": facing} if kind == Square.EYE else {})
        for x, y, kind, facing in creature.cells.tolist()
    ]
    brain = _write_decisions(creature)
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
