"""A digest of everything that decides a kernel's machine code.

numba's own cache looks at one file, so it keeps stale code when a callee elsewhere changes. This
follows the names that a function really uses, so an edit recompiles its callers and nothing else.
"""

import enum
import hashlib
from collections.abc import Iterator
from types import CodeType, FunctionType, ModuleType
from typing import Any

import numpy as np
from numba.core import types
from numba.core.dispatcher import Dispatcher

_VERSIONED_ELSEWHERE = ("numpy", "numba", "llvmlite", "math", "builtins", "collections", "typing")


def fingerprint(*things: object) -> str:
    digest = hashlib.sha256()
    for part in _describe(things, set()):
        digest.update(part.encode() + b"\0")
    return digest.hexdigest()[:32]


def _describe(thing: Any, seen: set[int]) -> Iterator[str]:
    if isinstance(thing, Dispatcher):
        yield repr(sorted((key, _option(value)) for key, value in thing.targetoptions.items()))
        yield from _describe(thing.py_func, seen)
    elif isinstance(thing, FunctionType | type):
        yield f"{thing.__module__}.{thing.__qualname__}"
        if id(thing) not in seen and not _is_library(thing.__module__):
            seen.add(id(thing))
            parts = _function_parts(thing) if isinstance(thing, FunctionType) else _members(thing)
            yield from _describe(parts, seen)
    elif isinstance(thing, CodeType):
        yield thing.co_code.hex()
        yield from _describe((thing.co_consts, thing.co_names, thing.co_varnames), seen)
    elif isinstance(thing, types.BaseTuple):
        yield from _describe((getattr(thing, "instance_class", None), tuple(thing)), seen)
    elif isinstance(thing, tuple | list):
        yield f"{getattr(thing, '_fields', '')}({len(thing)}"
        for item in thing:
            yield from _describe(item, seen)
    elif isinstance(thing, frozenset):
        yield repr(sorted(map(repr, thing)))
    elif isinstance(thing, np.ndarray):
        yield f"{thing.dtype}{thing.shape}{hashlib.sha256(thing.tobytes()).hexdigest()}"
    elif isinstance(thing, types.Type | np.generic | np.dtype | int | float | str | enum.Enum):
        yield repr(thing)
    else:
        yield type(thing).__qualname__
        yield from _describe(thing._defn, seen) if hasattr(thing, "_defn") else ()  # an intrinsic


def _option(value: object) -> str:
    return repr(sorted(value) if isinstance(value, set) else value)


def _is_library(module: str | None) -> bool:
    return (module or "").partition(".")[0] in _VERSIONED_ELSEWHERE


def _function_parts(function: FunctionType) -> list[object]:
    names = sorted(_names(function.__code__))
    closure = [cell.cell_contents for cell in function.__closure__ or ()]
    twin = getattr(function, "compiled_twin", None)
    used = _look_up(names, function.__globals__, set())
    return [function.__code__, function.__defaults__, closure, twin, used]


def _look_up(names: list[str], namespace: dict[str, Any], entered: set[str]) -> list[object]:
    """The values of `names`, looking inside modules too, for `module.function`."""
    values = []
    for value in (namespace[name] for name in names if name in namespace):
        if not isinstance(value, ModuleType):
            values.append(value)
        elif not _is_library(value.__name__) and value.__name__ not in entered:
            values.extend(_look_up(names, vars(value), entered | {value.__name__}))
    return values


def _names(code: CodeType) -> set[str]:
    inner = (_names(item) for item in code.co_consts if isinstance(item, CodeType))
    return set(code.co_names).union(*inner)


def _members(cls: type) -> list[object]:
    if issubclass(cls, enum.Enum):
        return list(cls)
    if issubclass(cls, tuple):
        methods = [item for name, item in vars(cls).items() if not name.startswith("_")]
        return [getattr(cls, "_fields", ()), [m for m in methods if isinstance(m, FunctionType)]]
    return []
