"""A digest of everything that decides a kernel's machine code.

numba's own cache looks at one file, so it keeps stale code when a callee elsewhere changes. This
follows the names that a function really uses, so an edit recompiles its callers and nothing else.
"""

import dis
import enum
import functools
import hashlib
import os
from collections.abc import Iterator
from types import BuiltinFunctionType, CodeType, EllipsisType, FunctionType, ModuleType, NoneType
from typing import Any

import numpy as np
from numba.core import types
from numba.core.dispatcher import Dispatcher

_VERSIONED_ELSEWHERE = (
    *("numpy", "numba", "llvmlite", "math", "cmath", "operator", "_operator"),
    *("builtins", "collections", "typing"),
)
_SPELT_OUT = (
    *(types.Type, np.dtype, np.ufunc, enum.Enum),
    *(int, float, complex, str, bytes, bytearray, range, slice, NoneType, EllipsisType),
)
"""Their `repr` says all that there is to them."""


class Opaque(Exception):  # noqa: N818
    """A kernel uses something, such as a jitclass, whose insides cannot be described."""


def fingerprint(*things: object, strict: bool = False) -> str:
    """If `strict`, raise Opaque. Otherwise such a thing counts by its identity in this process."""
    digest = hashlib.sha256()
    for part in _describe(things, set()):
        if not isinstance(part, str) and strict:
            raise Opaque
        digest.update(str(part).encode(errors="replace") + b"\0")
    return digest.hexdigest()[:32]


def size_of(kernel: object) -> int:
    """How much code it has, with all that it calls: a rough measure of the time to compile it."""
    return sum(len(str(part)) for part in _describe(kernel, set()))


def _describe(thing: Any, seen: set[int]) -> Iterator[str | int]:
    if isinstance(thing, Dispatcher):
        options = thing.targetoptions | thing.locals
        yield repr(sorted((key, _option(value)) for key, value in options.items()))
        if options.get("boundscheck"):  # its errors name their place
            code = thing.py_func.__code__
            yield repr((os.path.basename(code.co_filename), code.co_firstlineno, code.co_linetable))
        yield from _describe(thing.py_func, seen)
    elif isinstance(thing, FunctionType | type) and not hasattr(thing, "class_type"):
        yield f"{thing.__module__}.{thing.__qualname__}"
        if id(thing) not in seen and not is_library(thing.__module__):
            seen.add(id(thing))
            parts = _function_parts(thing) if isinstance(thing, FunctionType) else _members(thing)
            yield from _describe(parts, seen)
    elif isinstance(thing, CodeType):
        yield (thing.co_code + thing.co_exceptiontable).hex()
        yield from _describe((thing.co_consts, thing.co_names, thing.co_varnames), seen)
    elif isinstance(thing, types.BaseTuple):
        yield from _describe((getattr(thing, "instance_class", None), tuple(thing)), seen)
    elif isinstance(thing, tuple | list):
        yield f"({len(thing)}"
        for item in (type(thing), *thing):
            yield from _describe(item, seen)
    elif isinstance(thing, frozenset):
        yield repr(sorted(map(repr, thing)))
    elif isinstance(thing, np.ndarray | np.generic):
        yield f"{type(thing)}{thing.dtype}{thing.shape}{thing.strides}"
        yield hashlib.sha256(thing.tobytes()).hexdigest()
    elif isinstance(thing, _SPELT_OUT):
        yield repr(thing)
    elif isinstance(thing, ModuleType):
        yield thing.__name__
    elif hasattr(thing, "_defn"):  # an intrinsic
        yield from _describe(thing._defn, seen)
    elif is_library(getattr(thing, "__module__", None)) and _is_routine(thing):
        yield f"{thing.__module__}.{thing.__name__}"
    else:
        yield id(thing)


def _is_routine(thing: object) -> bool:
    return isinstance(thing, BuiltinFunctionType | type(np.sum))


def _option(value: object) -> str:
    return repr(sorted(value) if isinstance(value, set) else value)


def is_library(module: str | None) -> bool:
    """The cache's key has the versions of these, and the text of this package."""
    name = module or ""
    return name.partition(".")[0] in _VERSIONED_ELSEWHERE or name.startswith(f"{__package__}.")


def _function_parts(function: FunctionType) -> list[object]:
    names = sorted(_names(function.__code__))
    used = [function.__globals__[name] for name in _globals(function)]
    used += [cell.cell_contents for cell in function.__closure__ or ()]
    defaults = [function.__defaults__, sorted((function.__kwdefaults__ or {}).items())]
    twin, is_rare = getattr(function, "compiled_twin", None), hasattr(function, "is_rare")
    columns = repr(getattr(function, "columns", ()))
    return [function.__code__, defaults, twin, is_rare, columns, _with_members(used, names, set())]


def _globals(function: FunctionType) -> list[str]:
    """An attribute's name, such as the `x` of `point.x`, is not a use of the global `x`."""
    return sorted(name for name in names_loaded(function.__code__) if name in function.__globals__)


@functools.cache
def names_loaded(code: CodeType) -> set[str]:
    steps = dis.get_instructions(code)
    inner = (names_loaded(item) for item in code.co_consts if isinstance(item, CodeType))
    return {step.argval for step in steps if step.opname == "LOAD_GLOBAL"}.union(*inner)


def _with_members(values: list[Any], names: list[str], entered: set[str]) -> list[object]:
    """Adds what `names` mean inside any module among the values, for `module.function`."""
    found = list(values)
    for module in (value for value in values if isinstance(value, ModuleType)):
        if not is_library(module.__name__) and module.__name__ not in entered:
            members = [getattr(module, name) for name in names if hasattr(module, name)]
            found += _with_members(members, names, entered | {module.__name__})
    return found


def _names(code: CodeType) -> set[str]:
    inner = (_names(item) for item in code.co_consts if isinstance(item, CodeType))
    return set(code.co_names).union(*inner)


def _members(cls: type) -> list[object]:
    if issubclass(cls, enum.Enum):
        return list(cls)
    if issubclass(cls, tuple):
        methods = [item for name, item in vars(cls).items() if not name.startswith("_")]
        fields = getattr(cls, "_fields", ()), list(getattr(cls, "_field_defaults", {}).items())
        return [fields, [method for method in methods if isinstance(method, FunctionType)]]
    return []
