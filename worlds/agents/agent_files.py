"""`.agent` files: one or more genomes, as JSON."""

import json
import math
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from animalcule import Array, InputError, Param
from animalcule.files import Parameter, read_json, write_text

from .rules.brain_heredity import pruned
from .rules.genes import EARS, EYES, HIGHEST, LOWEST, Gene
from .rules.genome import Genome
from .rules.nerves import BOXES, CONNECTION, MOST_CONNECTIONS, MOST_WEIGHT, SIGNALS

SUFFIX = ".agent"
_FORMAT, _VERSION = "animalcule agents", 1

# For each table of numbers: the name and the limits of each column.
_COLUMNS: dict[str, dict[str, tuple[float, float]]] = {
    "eyes": {"direction": (0, math.tau), "half-angle": (0, math.pi / 2)},
    "ears": {"direction": (0, math.tau), "lowest tone": (0, 1), "highest tone": (0, 1)},
    "boxes": {
        "bias": (-MOST_WEIGHT, MOST_WEIGHT),
        "gain": (-MOST_WEIGHT, MOST_WEIGHT),
        "damping": (0, 1),
    },
    "wiring": {
        "signal": (0, SIGNALS - 1),
        "target": (0, BOXES - 1),
        "weight": (-MOST_WEIGHT, MOST_WEIGHT),
    },
}
_ROWS = {"eyes": EYES, "ears": EARS, "boxes": BOXES}


def _shortest(values: Array) -> Any:
    """Lists of the shortest decimals that read back as the same float32."""
    return values.astype(str).astype(np.float64).tolist()


def to_data(genome: Genome) -> dict[str, Any]:
    wiring = genome.wiring
    parts = wiring["signal"].tolist(), wiring["target"].tolist(), _shortest(wiring["weight"])
    return {
        "genes": dict(
            zip((gene.name.lower() for gene in Gene), _shortest(genome.genes), strict=True)
        ),
        "eyes": _shortest(genome.eyes),
        "ears": _shortest(genome.ears),
        "boxes": _shortest(genome.boxes.T),
        "wiring": list(map(list, zip(*parts, strict=True))),
    }


def _number(value: Any, low: float, high: float, name: str) -> float:
    if isinstance(value, str):
        value = Parameter(name, float, Param(low, high)).check(value)
    # The slack admits a limit that was rounded to float32.
    if type(value) not in (int, float) or not low - 1e-6 <= value <= high + 1e-6:
        raise InputError(f"{name} must be a number from {low:g} to {high:g}, not {value!r:.40}.")
    return float(min(max(value, low), high))


def _table(data: dict[str, Any], key: str) -> Array:
    rows, columns = data.get(key), _COLUMNS[key]
    least, most = _ROWS.get(key, 0), _ROWS.get(key, MOST_CONNECTIONS)
    if not (
        isinstance(rows, list)
        and least <= len(rows) <= most
        and all(isinstance(row, list) and len(row) == len(columns) for row in rows)
    ):
        count = most if least else f"at most {most}"
        raise InputError(f"{key} must be a list of {count} rows of [{', '.join(columns)}].")
    numbers = [
        _number(value, *limits, f"the {name} in row {place} of {key}")
        for place, row in enumerate(rows, 1)
        for value, (name, limits) in zip(row, columns.items(), strict=True)
    ]
    return np.array(numbers, np.float32).reshape(-1, len(columns))


def from_data(data: Any) -> Genome:
    """Raises InputError for anything that is not a sound genome."""
    if not isinstance(data, dict) or not isinstance(data.get("genes"), dict):
        raise InputError("an agent needs genes, eyes, ears, boxes and wiring.")
    genes = [
        _number(data["genes"].get(gene.name.lower()), low, high, f"the gene {gene.name.lower()}")
        for gene, low, high in zip(Gene, LOWEST.tolist(), HIGHEST.tolist(), strict=True)
    ]
    eyes, ears, boxes, rows = (_table(data, key) for key in _COLUMNS)
    if (rows[:, :2] % 1).any():
        raise InputError("each signal and target in wiring must be a whole number.")
    wiring = np.zeros(len(rows), CONNECTION)
    wiring["signal"], wiring["target"], wiring["weight"] = rows.T
    matings = np.zeros(BOXES, np.uint8)
    return Genome(np.array(genes, np.float32), eyes, ears, boxes.T.copy(), matings, pruned(wiring))


def write_agents(path: Path, genomes: Sequence[Genome], origin: str = "") -> None:
    """`origin` says, for people, where the agents came from."""
    head = json.dumps(
        {"format": _FORMAT, "version": _VERSION, "origin": origin}, ensure_ascii=False
    )
    lines = ",\n".join(json.dumps(to_data(genome), separators=(",", ":")) for genome in genomes)
    write_text(path, f'{head[:-1]}, "agents": [\n{lines}\n]}}\n')


def read_agents(path: Path) -> list[Genome]:
    data = read_json(path)
    if not isinstance(data, dict) or data.get("format") != _FORMAT:
        raise InputError(f'{path} is not an agent file: it lacks "format": "{_FORMAT}".')
    if data.get("version") != _VERSION:
        raise InputError(
            f"{path} has version {data.get('version')!r:.20}, and this Animalcule reads version "
            f"{_VERSION}. Update Animalcule, or save the agent again."
        )
    if not isinstance(data.get("agents"), list) or not data["agents"]:
        raise InputError(f'{path}: "agents" must be a list of at least one agent.')
    genomes = []
    for place, agent in enumerate(data["agents"], 1):
        try:
            genomes.append(from_data(agent))
        except InputError as error:
            raise InputError(f"{path}: in agent {place}, {error}") from None
    return genomes


def refuse_evagents_save(path: Path, _settings: object) -> None:
    raise InputError(
        f"{path}: Evagents' saves (.SAV) cannot be opened here. The agents world follows its "
        f"model: agents/classic has its constants, and creatures are kept in {SUFFIX} files."
    )
