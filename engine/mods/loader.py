"""Runs a mod's file and gathers what it declares."""

import os
from collections.abc import Iterable, Iterator
from dataclasses import replace
from types import FunctionType, ModuleType
from typing import Any

from ..chronicle.panels import STORY_PANEL, TREE_PANEL
from ..ecs.components import Data
from ..ecs.system import Routine
from ..ecs.world import Panel, World
from ..errors import InputError, log
from ..files.disk import read_text, user_path
from ..files.reads import watching
from ..jit.compile import is_mod_code
from ..naming import summary
from .blame import ModError, blaming_mod, known_mods
from .lint import warn_of_unseeded_dice
from .manifest import Mod, ModFile
from .panels import located
from .scripts import run_script


def read_mod(
    file: str | os.PathLike[str],
    name: str = "",
    *,
    installed: bool = False,
    package: str = "",
    source: str | None = None,
) -> ModFile:
    """It runs the file again only if that, a helper or its data has changed. Raises ModError."""
    path = user_path(file).absolute()
    name = name or path.stem
    try:
        source = read_text(path) if source is None else source
    except InputError as error:
        raise ModError(name, f"mod {name}: {error}") from None
    mod = ModFile(name, path, source, "")
    with blaming_mod(mod):
        script, known = run_script(path, source, package), known_mods.get(path)
        if known and known.name == name and known.module is script.module:
            mod = known
        else:
            with watching(script.reads.note):  # a panel's file is an input too
                mod = _read_module(mod, script.module)
    if mod is not known:
        check_mod(mod := _stamped(mod, script.version))
    known_mods[path] = mod if mod.installed == installed else replace(mod, installed=installed)
    return known_mods[path]


def _stamped(mod: ModFile, version: str) -> ModFile:
    worlds = [replace(world, mods={**world.mods, mod.name: version}) for world in mod.worlds]
    return replace(mod, source_hash=version, worlds=worlds)


def _declarations(module: ModuleType) -> Iterator[Any]:
    for name, value in vars(module).items():
        if isinstance(value, FunctionType) and value.__qualname__.startswith("overlay.<locals>"):
            raise InputError(f'{name}: @overlay needs brackets, as in @overlay("K").')
        if not name.startswith("_"):
            yield from value if isinstance(value, list | tuple) else (value,)


def _read_module(mod: ModFile, module: ModuleType) -> ModFile:
    mod, about = gather(mod, list(_declarations(module))), summary(module)

    def with_sources(panels: Iterable[Panel]) -> list[Panel]:
        return [located(panel, mod, module) for panel in panels]

    worlds = [
        replace(world, panels=with_sources(world.panels), description=world.description or about)
        for world in mod.worlds
    ]
    panels = with_sources(mod.panels)
    return replace(mod, module=module, description=about, panels=panels, worlds=worlds)


def gather(mod: ModFile, found: list[Any]) -> ModFile:
    """The mod, with whatever among these is a declaration."""
    manifests = [item for item in found if isinstance(item, Mod)]
    if len(manifests) > 1:
        raise InputError("it has two Mod(...) declarations. Merge them.")
    worlds = {item.name: item for item in found if isinstance(item, World)}
    # The engine's own panels come with the chronicle, and not with `import *`.
    panels = [p for p in found if isinstance(p, Panel) and p not in (STORY_PANEL, TREE_PANEL)]
    routines = {(type(item), item.name): item for item in found if isinstance(item, Routine)}
    data = [i for i in found if isinstance(i, type) and issubclass(i, Data) and is_mod_code(i)]
    if not (manifests or worlds or routines or data or panels):
        log.warning(
            "mod %s declares nothing. Does a function lack its @animalcule.system(...)?", mod.name
        )
    return replace(
        mod,
        manifest=manifests[0] if manifests else Mod(),
        parts=list(routines.values()),
        data=data,
        panels=panels,
        worlds=list(worlds.values()),
    )


def check_mod(mod: ModFile) -> None:
    with blaming_mod(mod):
        for routine in mod.routines:
            routine.needs  # noqa: B018 - reading a signature finds its mistakes
        for world in mod.worlds:
            world.parameters  # noqa: B018 - likewise
        if mod.presets and not mod.presets.is_dir():
            raise InputError(f"there is no folder {mod.presets} for its 'presets'.")
        warn_of_unseeded_dice(mod)
