"""Mods: Python files whose declarations join a world."""

import hashlib
import os
import sys
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from types import ModuleType
from typing import Any

from ..ecs.parts import Action, Layer, Metric, Overlay, Tool
from ..ecs.system import System
from ..ecs.world import World
from ..errors import InputError
from .disk import read_text

_LISTS = {
    System: "systems",
    Metric: "metrics",
    Layer: "layers",
    Overlay: "overlays",
    Tool: "tools",
    Action: "actions",
}


@dataclass(frozen=True)
class Mod:
    name: str
    source_hash: str
    declarations: Sequence[Any]

    @property
    def worlds(self) -> list[World]:
        return [item for item in self.declarations if isinstance(item, World)]


def read_mod(file: str | os.PathLike[str]) -> Mod:
    path = Path(file)
    source = read_text(path)
    source_hash = hashlib.sha256(source.encode()).hexdigest()[:16]
    module = ModuleType(f"animalcule_mod_{source_hash}")
    module.__file__ = str(path)
    sys.modules[module.__name__] = module
    try:
        exec(compile(source, str(path), "exec"), vars(module))
    except Exception as error:
        raise InputError(f"mod {path}: {type(error).__name__}: {error}") from error
    return Mod(path.stem, source_hash, list(vars(module).values()))


def with_mods(world: World, mods: Iterable[Mod]) -> World:
    """A mod's part replaces the world's part of the same name, or is added after the rest."""
    for mod in mods:
        if mod.worlds:
            continue
        changes: dict[str, Any] = {"mods": {**world.mods, mod.name: mod.source_hash}}
        for kind, attribute in _LISTS.items():
            parts = [*getattr(world, attribute), *(d for d in mod.declarations if type(d) is kind)]
            changes[attribute] = list({part.name: part for part in parts}.values())
        world = replace(world, **changes)
    return world
