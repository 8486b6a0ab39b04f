"""Pickles a recipe, with its mods, for another process to step."""

import base64
import contextlib
import importlib
import io
import pickle
import sys
import typing
from collections.abc import Callable, Collection
from operator import attrgetter
from types import FunctionType, ModuleType
from typing import Any

import cloudpickle  # type: ignore[import-untyped]

from ..ecs.system import Routine
from ..ecs.world import World
from ..errors import InputError
from ..jit.checked import checked_kernel
from ..jit.compile import Kernel, is_mod_code
from ..mods.code_digest import is_own_code
from ..mods.inline import Part
from ..mods.manifest import ModFile
from ..mods.scripts import module_again, script_of


class PickledWorld:
    """Unpickles as the world itself."""

    def __init__(self, world: World) -> None:
        self._world = world

    def __reduce__(self) -> tuple[Callable[..., World], tuple[Any, ...]]:
        return pickle.loads, (pickled(self._world),)


def pickled(thing: object, whole: Collection[str] = ()) -> bytes:
    """What the modules in `whole` declare is carried as a notebook's code is."""
    pickler = _Pickler(file := io.BytesIO())
    pickler.whole = {"__main__", *whole}
    modules = [sys.modules[name] for name in whole]
    try:
        for module in modules:
            cloudpickle.register_pickle_by_value(module)
        pickler.dump(thing)
    finally:
        for module in modules:
            cloudpickle.unregister_pickle_by_value(module)
    return file.getvalue()


def pack_parts(parts: list[Part], mods: list[ModFile]) -> str:
    """An inline mod's parts, as text for a worker. They run as they are here, not as on disk."""
    functions = (r.function for mod in mods for r in mod.routines if is_own_code(r.function))
    homes = {function.__module__ for function in functions} & sys.modules.keys()
    whole = [home for home in homes - {"__main__"} if not script_of(home)]
    try:
        return base64.b64encode(pickle.dumps((whole, pickled(parts, whole)))).decode()
    except (pickle.PicklingError, TypeError) as error:
        raise InputError(
            f"the code in mods uses something that cannot be sent to a worker: {error}. "
            "Make or open it inside the function."
        ) from None


def unpack_parts(text: str) -> list[Part]:
    whole, parts = pickle.loads(base64.b64decode(text))
    for home in whole:
        try:
            importlib.import_module(home)
        except ImportError:  # the compiler looks for a function's module
            sys.modules[home] = ModuleType(home)
    return list(pickle.loads(parts))


class _Pickler(cloudpickle.Pickler):  # type: ignore[misc]
    """What a module declares goes by name, a mod with its source, and a notebook's code whole."""

    whole: set[str]

    def reducer_override(self, thing: Any) -> Any:
        if isinstance(thing, ModuleType) and (script := script_of(thing.__name__)):
            sub = thing.__name__.partition(".")[2]
            return module_again, (script.path, script.source, script.package, script.inputs, sub)
        if isinstance(thing, FunctionType | type | Kernel):
            home, name = thing.__module__ or "", thing.__qualname__
            module, declared = sys.modules.get(home), None
            with contextlib.suppress(AttributeError):
                declared = None if home in self.whole else attrgetter(name)(module)
            if home in self.whole and isinstance(thing, FunctionType):
                # Annotations that are text would name globals that do not travel.
                with contextlib.suppress(NameError):
                    thing.__annotations__ = typing.get_type_hints(thing, include_extras=True)
            if isinstance(declared, Routine) and declared.function is thing:
                return attrgetter(f"{name}.function"), (module,)
            if declared is thing and (isinstance(thing, Kernel) or script_of(home)):
                return attrgetter(name), (module,)
            if isinstance(thing, Kernel) and is_mod_code(thing):
                inline = thing.targetoptions["forceinline"]
                return checked_kernel, (thing.py_func.__wrapped__, inline)
        return super().reducer_override(thing)
