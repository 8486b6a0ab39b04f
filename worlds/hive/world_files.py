"""A whole world as The Life Engine writes it: its grid, and the organisms on it."""

from collections import defaultdict
from typing import Any, NamedTuple

import numpy as np

from animalcule import Array, InputError

from .loose_json import clamped, shaped, whole
from .organism import Organism
from .organism_files import read_organism
from .rules.bodies import MOST_OFFSET
from .rules.classic_brain import MOST_STEPS

MOST_SIDE = 4096
_LARGE = 1e15
COUNTERS = {
    "lifetime": ("age", _LARGE),
    "food_collected": ("stored", _LARGE),
    "damage": ("damage", _LARGE),
    "move_count": ("steps", MOST_STEPS),
    "ignore_brain_for": ("dazed", MOST_STEPS),
}
"""The column that each of an organism's counters goes to, and the most that it holds."""


class Scene(NamedTuple):
    width: int
    height: int
    food: Array
    walls: Array
    creatures: list[Organism]
    species: list[object]
    state: dict[str, Any]
    """By column, a list with a value for each creature."""


def read_scene(world: dict[str, Any]) -> Scene:
    grid = shaped(world.get("grid"), dict, "grid")
    width, height = (whole(grid.get(key), f"grid.{key}", 1, MOST_SIDE) for key in ("cols", "rows"))
    food, walls = (_read_places(grid, key, width, height) for key in ("food", "walls"))
    scene = Scene(width, height, food, walls, [], [], defaultdict(list))
    owners = np.full((height, width), -1, np.int32)
    for index, organism in enumerate(shaped(world.get("organisms"), list, "organisms")):
        where = f"organisms[{index}]"
        creature = read_organism(organism, where)
        if organism.get("living") is False:
            continue
        state = _read_state(organism, where)
        _claim(owners, creature.offsets(state["rotation"]) + state["origin"], index)
        scene.creatures.append(creature)
        scene.species.append(str(organism.get("species_name") or "") or creature.cells.tobytes())
        for column, value in state.items():
            scene.state[column].append(value)
    return scene


def _read_places(grid: dict[str, Any], key: str, width: int, height: int) -> Array:
    places = []
    for index, entry in enumerate(shaped(grid.get(key, []), list, f"grid.{key}")):
        where = f"grid.{key}[{index}]"
        place = shaped(entry, dict, where)
        x = whole(place.get("c"), f"{where}.c", 0, width - 1)
        places.append((x, whole(place.get("r"), f"{where}.r", 0, height - 1)))
    return np.array(places, np.int64).reshape(-1, 2)


def _read_state(organism: dict[str, Any], where: str) -> dict[str, Any]:
    far = MOST_SIDE + MOST_OFFSET
    return {
        "origin": [whole(organism.get(key), f"{where}.{key}", -far, far) for key in "cr"],
        "rotation": whole(organism.get("rotation"), f"{where}.rotation", 0, 3, default=0),
        "course": whole(organism.get("direction"), f"{where}.direction", 0, 3, default=2),
    } | {
        column: clamped(organism.get(key), f"{where}.{key}", 0, most, default=0)
        for key, (column, most) in COUNTERS.items()
    }


def _claim(owners: Array, places: Array, index: int) -> None:
    if (places < 0).any() or (places >= owners.shape[::-1]).any():
        raise InputError(f"organisms[{index}] reaches past the edge of the grid. Move it in.")
    x, y = places.T
    if (other := owners[y, x].max()) >= 0:
        raise InputError(f"organisms[{index}] overlaps organisms[{other}]. Move one of them.")
    owners[y, x] = index
