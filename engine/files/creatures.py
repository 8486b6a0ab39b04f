"""A creature's file: its world's own format, with a label under the key "animalcule"."""

import os
from collections.abc import Iterable
from pathlib import Path

from ..chronicle.creature import Creature, creatures_of
from ..ecs.world import World
from ..errors import MALFORMED, InputError, within
from .disk import read_text, user_path, write_text
from .parsing import parse_json, parse_toml

LABEL = "animalcule"
MOST_CREATURE_BYTES = 16 << 20


def read_creature(path: str | os.PathLike[str], worlds: Iterable[World]) -> Creature:
    """The creature in a file, for whichever of these worlds it belongs to."""
    path = user_path(path)
    text = read_text(path, MOST_CREATURE_BYTES)
    data = (parse_toml if path.suffix.lower() == ".toml" else parse_json)(text, path)
    with within(f"{path}:"):
        label = data.pop(LABEL, {}) if isinstance(data, dict) else None
        if not isinstance(label, dict):
            raise InputError("it holds no creature.")
        meant = label.get("world")
        for world in (world for world in worlds if meant in (None, world.name)):
            try:
                if world.creatures and (unpacked := world.creatures.unpack(data)):
                    genome, name = unpacked
                    named = label | {"name": name or label.get("name") or path.stem}
                    return Creature.labelled(world, genome, named)
            except InputError:
                raise
            except MALFORMED as error:  # a mod's reader may trust its data
                raise InputError(f"it is damaged: {error!r:.200}.") from None
            if meant:
                raise InputError(f"it is labelled as a creature of {meant}, but holds none.")
        if meant:
            raise InputError(f"it is a creature of {meant!s:.40}, another world than those here.")
        raise InputError("it holds no creature that can live here.")


def write_creature(creature: Creature, path: str | os.PathLike[str], world: World) -> Path:
    """Write it in its world's own format, and return the path."""
    creatures = creatures_of(world)
    data = creatures.pack(creature.genome, creature.name) | {LABEL: creature.label}
    write_text(path := user_path(path), creatures.text(data))
    return path
