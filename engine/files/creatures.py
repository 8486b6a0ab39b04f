"""A creature's file: its world's own format, with a label under the key "animalcule"."""

import os
from collections.abc import Iterable
from pathlib import Path

from ..chronicle.creature import Creature, creatures_of
from ..ecs.world import World
from ..errors import InputError, within
from .disk import read_text, user_path, write_text
from .parsing import parse_json, parse_toml

LABEL = "animalcule"
MOST_CREATURE_BYTES = 16 << 20


def read_creature(path: str | os.PathLike[str], worlds: Iterable[World]) -> Creature:
    """The creature in a file, for whichever of these worlds it belongs to."""
    path = user_path(path)
    text = read_text(path, MOST_CREATURE_BYTES)
    data = (parse_toml if path.suffix.lower() == ".toml" else parse_json)(text, path)
    with within(str(path)):
        label = data.pop(LABEL, {}) if isinstance(data, dict) else None
        if not isinstance(label, dict):
            raise InputError("it holds no creature.")
        for world in worlds:
            if (
                world.creatures
                and label.get("world", world.name) == world.name
                and (unpacked := world.creatures.unpack(data))
            ):
                genome, name = unpacked
                named = label | {"name": name or label.get("name") or path.stem}
                return Creature.labelled(world, genome, named)
        if "world" in label:
            raise InputError(f"it is a creature of {label['world']!s:.40}, another world.")
        raise InputError("it holds no creature that can live here.")


def write_creature(creature: Creature, path: str | os.PathLike[str], world: World) -> Path:
    """Write it in its world's own format, and return the path."""
    creatures = creatures_of(world)
    data = creatures.pack(creature.genome, creature.name) | {LABEL: creature.label}
    write_text(path := user_path(path), creatures.text(data))
    return path
