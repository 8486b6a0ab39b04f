"""Makes mods of what a notebook or a script passes to `load` and `sweep`."""

import os
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from types import ModuleType
from typing import Any, TypeAlias

from ..ecs.components import Data
from ..ecs.system import Routine
from ..ecs.world import World
from ..errors import InputError
from .blame import blaming_mod, file_of
from .code_digest import digest_of_objects, is_own_code
from .loader import check_mod, gather
from .manifest import INLINE, Mod, ModFile

File: TypeAlias = str | os.PathLike[str]
Part: TypeAlias = Routine | type[Data] | Mod | World
Mods: TypeAlias = File | Part | Iterable[File | Part | Iterable[Part]]


def files_and_parts(mods: Mods) -> tuple[list[File], list[Part]]:
    given = list(_flattened(mods))
    files = [item for item in given if isinstance(item, str | os.PathLike)]
    return files, [item for item in given if not isinstance(item, str | os.PathLike)]


def _flattened(item: Any) -> Iterator[Any]:
    is_data = isinstance(item, type) and issubclass(item, Data)
    if is_data or isinstance(item, str | os.PathLike | Routine | Mod | World):
        yield item
    elif isinstance(item, ModuleType) and getattr(item, "__file__", None):
        yield item.__file__
    elif isinstance(item, Iterable) and not isinstance(item, bytes):
        for inner in item:
            yield from _flattened(inner)
    else:
        hint = " Does it lack its @animalcule.system(...)?" * callable(item)
        raise InputError(
            "mods takes files, names, systems and other parts, components, a Mod and Worlds, "
            f"not {getattr(item, '__name__', item)!r:.60}.{hint}"
        )


def inline_mods(parts: list[Part]) -> list[ModFile]:
    """Each world is a mod of its own, and all the rest are one, which can join them."""
    mods = [part.derived(_as_mod) for part in parts if isinstance(part, World)]
    if rest := [part for part in parts if not isinstance(part, World)]:
        names = [f"{INLINE}:{_name_of(part)}" for part in rest]
        mods.append(replace(_checked(rest), source_hash=digest_of_objects(rest), members=names))
    return mods


def _as_mod(world: World) -> ModFile:
    return _checked([world])


def _checked(parts: Sequence[Part]) -> ModFile:
    mod = ModFile(INLINE, Path.cwd() / INLINE, "", "")
    with blaming_mod(mod):
        mod = gather(mod, list(parts))
    own = (routine.function for routine in mod.routines if is_own_code(routine.function))
    mod = replace(mod, cells=list(dict.fromkeys(map(file_of, own))))
    check_mod(mod)
    return mod


def _name_of(part: Part) -> str:
    if isinstance(part, Routine):
        return part.name
    return part.__name__ if isinstance(part, type) else f"{type(part).__name__}(...)"
