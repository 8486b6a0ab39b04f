"""Pickles a recipe, with its mods, for another process to step."""

import contextlib
import io
import pickle
import sys
from collections.abc import Callable
from operator import attrgetter
from types import FunctionType, ModuleType
from typing import Any

import cloudpickle  # type: ignore[import-untyped]

from ..ecs.system import Routine
from ..ecs.world import World
from ..jit.checked import checked_kernel
from ..jit.compile import Kernel, is_mod_code
from ..mods.scripts import module_again, script_of


class PickledWorld:
    """Unpickles as the world itself."""

    def __init__(self, world: World) -> None:
        self._world = world

    def __reduce__(self) -> tuple[Callable[..., World], tuple[Any, ...]]:
        return pickle.loads, (pickled(self._world),)


def pickled(thing: object) -> bytes:
    _Pickler(file := io.BytesIO()).dump(thing)
    return file.getvalue()


class _Pickler(cloudpickle.Pickler):  # type: ignore[misc]
    """What a module declares goes by name, a mod with its source, and a notebook's code whole."""

    def reducer_override(self, thing: Any) -> Any:
        if isinstance(thing, ModuleType) and (script := script_of(thing.__name__)):
            sub = thing.__name__.partition(".")[2]
            return module_again, (script.path, script.source, script.package, script.inputs, sub)
        if isinstance(thing, FunctionType | type | Kernel):
            home, name = thing.__module__ or "", thing.__qualname__
            module, declared = sys.modules.get(home), None
            with contextlib.suppress(AttributeError):
                declared = None if home == "__main__" else attrgetter(name)(module)
            if isinstance(declared, Routine) and declared.function is thing:
                return attrgetter(f"{name}.function"), (module,)
            if declared is thing and (isinstance(thing, Kernel) or script_of(home)):
                return attrgetter(name), (module,)
            if isinstance(thing, Kernel) and is_mod_code(thing):
                fastmath, inline = (thing.targetoptions[key] for key in ("fastmath", "forceinline"))
                return checked_kernel, (thing.py_func.__wrapped__, bool(fastmath), inline)
        return super().reducer_override(thing)
