"""Digests of the installed code that a run's results rest on."""

import functools
import hashlib
import os
from collections.abc import Iterable
from importlib.metadata import entry_points

from ..files.inputs import places_of

_MODEL_CODE = ("engine.ecs", "engine.jit", "engine.space", "systems")


def code_digest(modules: Iterable[str]) -> str:
    """Of all files in these packages. It is the same wherever, and on whatever, they lie."""
    digest = hashlib.sha256()
    for place in (place for module in modules for place in places_of(module)):
        files = {file.relative_to(place).as_posix(): file for file in (place, *place.rglob("*"))}
        for name, file in sorted(files.items()):
            if file.is_file() and "__pycache__" not in name and "/." not in f"/{name}"[:-1]:
                digest.update(os.fsencode(name) + file.read_bytes().replace(b"\r\n", b"\n"))
    return digest.hexdigest()[:16]


@functools.cache
def code_of(world: str) -> str:
    """Of the engine, the library of systems and, if it is installed, the world."""
    modules = [f"animalcule.{name}" for name in _MODEL_CODE]
    for entry in list(entry_points(group="animalcule.worlds", name=world))[:1]:
        if entry.module.startswith("animalcule."):
            modules += [f"animalcule.assets.{world}", entry.module]
        else:
            modules.append(entry.module.partition(".")[0])
    return code_digest(modules)
