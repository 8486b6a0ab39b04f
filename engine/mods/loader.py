"""Runs a mod's file and gathers what it declares."""

import hashlib
import logging
import os
import sys
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from types import FunctionType, ModuleType
from typing import Any

from ..ecs.components import Data
from ..ecs.system import Routine
from ..ecs.world import Extension, Panel, World
from ..errors import InputError
from ..files.disk import read_text, user_path
from ..jit.compile import is_mod_code
from ..naming import summary
from .blame import ModError, blaming_mod, known_mods
from .lint import warn_of_unseeded_dice
from .manifest import Mod, ModFile
from .panels import located


def read_mod(
    file: str | os.PathLike[str],
    name: str = "",
    *,
    installed: bool = False,
    package: str = "",
    source: str | None = None,
) -> ModFile:
    """Like an import, it runs the file again only if the file has changed. Raises ModError."""
    path = user_path(file).absolute()
    name = name or path.stem
    try:
        source = read_text(path) if source is None else source
    except InputError as error:
        raise ModError(name, f"mod {name}: {error}") from None
    mod = known_mods.get(path)
    if mod is None or (mod.name, mod.source) != (name, source):
        mod = _unread(name, path, source)
        with blaming_mod(mod):
            module = _run(mod, package)
            mod = _gather(mod, module)
        with blaming_mod(mod):
            _prepare(mod)
    known_mods[path] = mod if mod.installed == installed else replace(mod, installed=installed)
    return known_mods[path]


def run_again(name: str, path: Path, source: str, package: str) -> None:
    """Give this process a mod as another had it, whatever has become of its file."""
    mod = _unread(name, path, source)
    if _module_name(mod) not in sys.modules:
        _run(mod, package)


def _unread(name: str, path: Path, source: str) -> ModFile:
    return ModFile(name, path, source, hashlib.sha256(source.encode()).hexdigest()[:16])


def _module_name(mod: ModFile) -> str:
    key = hashlib.sha256(f"{mod.path.name}/{mod.source_hash}".encode()).hexdigest()[:16]
    return f"animalcule_mod_{key}"


def _run(mod: ModFile, package: str) -> ModuleType:
    module = ModuleType(_module_name(mod))
    vars(module)["__mod__"] = mod
    module.__file__, module.__package__ = str(mod.path), package
    sys.modules[module.__name__] = module
    exec(compile(mod.source, str(mod.path), "exec", dont_inherit=True), vars(module))
    return module


def _declarations(module: ModuleType) -> Iterator[Any]:
    for name, value in vars(module).items():
        if isinstance(value, FunctionType) and value.__qualname__.startswith("overlay.<locals>"):
            raise InputError(f'{name}: @overlay needs brackets, as in @overlay("K").')
        if not name.startswith("_"):
            yield from value if isinstance(value, list | tuple) else (value,)


def _gather(mod: ModFile, module: ModuleType) -> ModFile:
    found = list(_declarations(module))
    manifests = [item for item in found if isinstance(item, Mod)]
    if len(manifests) > 1:
        raise InputError("it has two Mod(...) declarations. Merge them.")
    worlds = {
        item.name: replace(item, panels=[located(panel, mod, module) for panel in item.panels])
        for item in found
        if isinstance(item, World)
    }
    panels = [located(item, mod, module) for item in found if isinstance(item, Panel)]
    routines = {(type(item), item.name): item for item in found if isinstance(item, Routine)}
    data = [i for i in found if isinstance(i, type) and issubclass(i, Data) and is_mod_code(i)]
    extensions = {id(item): item for item in found if isinstance(item, Extension)}
    if not (manifests or worlds or routines or data or panels or extensions):
        logging.getLogger("animalcule").warning(
            "mod %s declares nothing. Does a function lack its @animalcule.system(...)?", mod.name
        )
    stamp, about = {mod.name: mod.source_hash}, summary(module)
    return replace(
        mod,
        description=about,
        manifest=manifests[0] if manifests else Mod(),
        parts=list(routines.values()),
        data=data,
        panels=panels,
        extensions=list(extensions.values()),
        worlds=[
            replace(world, mods={**world.mods, **stamp}, description=world.description or about)
            for world in worlds.values()
        ],
    )


def _prepare(mod: ModFile) -> None:
    for routine in mod.routines:
        routine.needs  # noqa: B018 - reading a signature finds its mistakes
    for world in mod.worlds:
        world.parameters  # noqa: B018 - likewise
        if not world.tables:
            raise InputError(f"the world {world.name} needs at least one table.")
    warn_of_unseeded_dice(mod)
