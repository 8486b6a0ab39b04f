"""`.agent` files: one or more genomes, as JSON.

Version 2 names every box, and both ends of every connection. Version 1 numbered them.
"""

import json
import math
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from animalcule import Array, InputError, Param
from animalcule.files import Parameter, read_json, write_text

from .rules.brain_heredity import pruned
from .rules.brain_state import (
    BOXES,
    CONNECTION,
    HIDDEN,
    MOST_CONNECTIONS,
    MOST_WEIGHT,
    SIGNALS,
    Input,
    Output,
)
from .rules.genes import EARS, EYES, HIGHEST, LOWEST, Gene
from .rules.genome import Genome
from .rules.spare_slots import NAME, SlotNames

SUFFIX = ".agent"
_FORMAT, _VERSION = "animalcule agents", 2
HEADER = {"format": _FORMAT, "version": _VERSION}

_GENES = [gene.name.lower() for gene in Gene]
_BOXES = [f"box {k + 1}" for k in range(HIDDEN)] + [f"action {k.name.lower()}" for k in Output]
_SIGNALS = [f"sense {k.name.lower()}" for k in Input] + _BOXES + [f"change in {b}" for b in _BOXES]
_NUMBERS = {
    "signal": {name: number for number, name in enumerate(_SIGNALS)},
    "target": {name: number for number, name in enumerate(_BOXES)},
}
_PLAIN_BOX = [0, 1, 1]
_WEIGHTS = -MOST_WEIGHT, MOST_WEIGHT

# For each table of numbers: the name and the limits of each column.
_COLUMNS: dict[str, dict[str, tuple[float, float]]] = {
    "eyes": {"direction": (0, math.tau), "half-angle": (0, math.pi / 2)},
    "ears": {"direction": (0, math.tau), "lowest tone": (0, 1), "highest tone": (0, 1)},
    "boxes": {"bias": _WEIGHTS, "gain": _WEIGHTS, "damping": (0, 1)},
    "wiring": {"signal": (0, SIGNALS - 1), "target": (0, BOXES - 1), "weight": _WEIGHTS},
}
_ROWS = {"eyes": EYES, "ears": EARS, "boxes": BOXES}


def _shortest(values: Array) -> Any:
    """Lists of the shortest decimals that read back as the same float32."""
    return values.astype(str).astype(np.float64).tolist()


def to_data(genome: Genome) -> dict[str, Any]:
    wiring = genome.wiring
    signals = np.array(_SIGNALS + [f"sense {name}" for name in genome.names.senses])
    targets = np.array(_BOXES + [f"action {name}" for name in genome.names.actions])
    ends = signals[wiring["signal"]].tolist(), targets[wiring["target"]].tolist()
    return {
        "genes": dict(zip(_GENES, _shortest(genome.genes), strict=True)),
        "eyes": _shortest(genome.eyes),
        "ears": _shortest(genome.ears),
        "boxes": dict(zip(_BOXES, _shortest(genome.boxes.T), strict=True)),
        "wiring": list(map(list, zip(*ends, _shortest(wiring["weight"]), strict=True))),
    }


def _number(value: Any, low: float, high: float, name: str) -> float:
    if isinstance(value, str):
        value = Parameter(name, float, Param(low, high)).check(value)
    # The slack admits a limit that was rounded to float32.
    if type(value) not in (int, float) or not low - 1e-6 <= value <= high + 1e-6:
        raise InputError(f"{name} must be a number from {low:g} to {high:g}, not {value!r:.40}.")
    return float(min(max(value, low), high))


def _end(value: Any, end: str, name: str, names: SlotNames) -> int:
    """The number of a signal or target. A sense or action that is not built in is a mod's."""
    if not isinstance(value, str) or " " not in value.strip():
        number = _number(value, *_COLUMNS["wiring"][end], name)
        if number % 1:
            raise InputError(f"{name} must be a whole number.")
        return int(number)
    if value in _NUMBERS[end]:
        return _NUMBERS[end][value]
    kind, slot_of = ("sense", names.signal_of) if end == "signal" else ("action", names.target_of)
    if found := re.fullmatch(f"{kind} ({NAME})", value):
        return slot_of(found[1])
    raise InputError(f'{name} must be such as "{kind} NAME" or "box {HIDDEN}", not {value!r:.80}.')


def _box_rows(boxes: Any) -> Any:
    if not isinstance(boxes, dict):
        return boxes
    if strange := boxes.keys() - _BOXES:
        raise InputError(f"a brain has no box named {min(strange)!r:.40}.")
    return [boxes.get(name, _PLAIN_BOX) for name in _BOXES]


def _table(rows: Any, key: str, names: SlotNames) -> Array:
    def read(value: Any, column: str, place: int) -> float:
        row = _BOXES[place - 1] if key == "boxes" else f"row {place}"
        name = f"the {column} in {row} of {key}"
        if column in _NUMBERS:
            return _end(value, column, name, names)
        return _number(value, *columns[column], name)

    columns = _COLUMNS[key]
    least, most = _ROWS.get(key, 0), _ROWS.get(key, MOST_CONNECTIONS)
    if not (
        isinstance(rows, list)
        and least <= len(rows) <= most
        and all(isinstance(row, list) and len(row) == len(columns) for row in rows)
    ):
        count = most if least else f"at most {most}"
        raise InputError(f"{key} must be a list of {count} rows of [{', '.join(columns)}].")
    numbers = [
        read(value, column, place)
        for place, row in enumerate(rows, 1)
        for value, column in zip(row, columns, strict=True)
    ]
    return np.array(numbers, np.float32).reshape(-1, len(columns))


def from_data(data: Any) -> Genome:
    """Raises InputError for anything that is not a sound genome."""
    if not isinstance(data, dict) or not isinstance(data.get("genes"), dict):
        raise InputError("an agent needs genes, eyes, ears, boxes and wiring.")
    genes = [
        _number(data["genes"].get(gene), low, high, f"the gene {gene}")
        for gene, low, high in zip(_GENES, LOWEST.tolist(), HIGHEST.tolist(), strict=True)
    ]
    tables, names = data | {"boxes": _box_rows(data.get("boxes"))}, SlotNames()
    eyes, ears, boxes, rows = (_table(tables.get(key), key, names) for key in _COLUMNS)
    wiring = np.zeros(len(rows), CONNECTION)
    wiring["signal"], wiring["target"], wiring["weight"] = rows.T
    return Genome(np.array(genes, np.float32), eyes, ears, boxes.T.copy(), pruned(wiring), names)


def write_agents(path: Path, genomes: Sequence[Genome], origin: str = "") -> None:
    """`origin` says, for people, where the agents came from."""
    head = json.dumps(HEADER | {"origin": origin}, ensure_ascii=False)
    lines = ",\n".join(json.dumps(to_data(genome), separators=(",", ":")) for genome in genomes)
    write_text(path, f'{head[:-1]}, "agents": [\n{lines}\n]}}\n')


def agents_in(data: Any) -> list[Any]:
    """Those of a file's data, yet to be checked."""
    if not isinstance(data, dict) or data.get("format") != _FORMAT:
        raise InputError(f'it is not an agent file: it lacks "format": "{_FORMAT}".')
    if data.get("version") not in (1, _VERSION):
        raise InputError(
            f"it has version {data.get('version')!r:.20}, and this Animalcule reads versions "
            f"1 to {_VERSION}. Update Animalcule, or save the agent again."
        )
    if not isinstance(agents := data.get("agents"), list) or not agents:
        raise InputError('"agents" must be a list of at least one agent.')
    return agents


def read_agents(path: Path) -> list[Genome]:
    data, genomes, where = read_json(path), [], ""
    try:
        for place, agent in enumerate(agents_in(data), 1):
            where = f"in agent {place}, "
            genomes.append(from_data(agent))
    except InputError as error:
        raise InputError(f"{path}: {where}{error}") from None
    return genomes


def refuse_evagents_save(path: Path, _settings: object) -> None:
    raise InputError(
        f"{path}: Evagents' saves (.SAV) cannot be opened here. The agents world follows its "
        f"model: agents/classic has its constants, and creatures are kept in {SUFFIX} files."
    )
