"""Pickles a recipe, with its mods, for another process to step."""

import io
import pickle
import sys
from collections.abc import Callable
from pathlib import Path
from types import FunctionType
from typing import Any

import cloudpickle  # type: ignore[import-untyped]

from ..ecs.system import Routine
from ..ecs.world import World
from ..jit.checked import checked_kernel
from ..jit.compile import Kernel, is_mod_code
from ..mods.loader import run_again
from ..mods.manifest import ModFile


class PickledWorld:
    """Unpickles as the world itself."""

    def __init__(self, world: World) -> None:
        self._world = world

    def __reduce__(self) -> tuple[Callable[..., World], tuple[Any, ...]]:
        pickler = _Pickler(file := io.BytesIO())
        pickler.dump(self._world)
        mods = [(mod.name, mod.path, mod.source, package) for mod, package in pickler.mods.values()]
        return _unpickle, (mods, file.getvalue())


def _unpickle(mods: list[tuple[str, Path, str, str]], recipe: bytes) -> Any:
    for mod in mods:
        run_again(*mod)
    return pickle.loads(recipe)


class _Pickler(cloudpickle.Pickler):  # type: ignore[misc]
    """What a module declares goes by name. What a notebook declares goes whole."""

    def __init__(self, file: io.BytesIO) -> None:
        super().__init__(file)
        self.mods: dict[str, tuple[ModFile, str]] = {}

    def reducer_override(self, thing: Any) -> Any:
        if isinstance(thing, FunctionType | type | Kernel):
            module: Any = sys.modules.get(thing.__module__)
            if mod := getattr(module, "__mod__", None):
                self.mods[thing.__module__] = mod, module.__package__
            declared = getattr(module, name := thing.__qualname__, None)
            if thing.__module__ != "__main__":
                if isinstance(declared, Routine) and declared.function is thing:
                    return _function_of, (thing.__module__, name)
                if isinstance(thing, Kernel) and declared is thing:
                    return _member, (thing.__module__, name)
            if isinstance(thing, Kernel) and is_mod_code(thing):
                fastmath, inline = (thing.targetoptions[key] for key in ("fastmath", "forceinline"))
                return checked_kernel, (thing.py_func.__wrapped__, bool(fastmath), inline)
        return super().reducer_override(thing)


def _member(module: str, name: str) -> Any:
    __import__(module)
    return getattr(sys.modules[module], name)


def _function_of(module: str, name: str) -> Any:
    return _member(module, name).function
