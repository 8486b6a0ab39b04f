"""A digest of code that has no file: it is the same in any process that runs the same cells."""

import contextlib
import dataclasses
import dis
import enum
import hashlib
import inspect
import pickle
import sys
import typing
from collections.abc import Iterator, Mapping
from functools import partial
from types import CellType, CodeType, FunctionType, MethodType, ModuleType
from typing import Any

from ..files.inputs import is_users
from ..jit.compile import Kernel, is_mod_code


def is_own_code(thing: object) -> bool:
    """Whether the user wrote this function or class, in a cell or in a file."""
    home = getattr(thing, "__module__", None) or "builtins"
    if home.partition(".")[0] in sys.stdlib_module_names or not is_mod_code(thing):
        return False
    file = getattr(sys.modules.get(home), "__file__", None)
    return home == "__main__" or file is None or is_users(file)


def digest_of_objects(things: object) -> str:
    """It covers the functions, classes and values that they use, at any depth."""
    digest = hashlib.sha256()
    for piece in _describe(things, {}):
        digest.update(piece.encode(errors="replace") if isinstance(piece, str) else piece)
        digest.update(b"\0")
    return digest.hexdigest()[:16]


def _describe(thing: Any, seen: dict[int, object]) -> Iterator[str | bytes]:
    if isinstance(thing, str | bytes | int | float | enum.Enum | None):
        yield repr(thing)
    elif isinstance(thing, ModuleType):
        yield thing.__name__
    elif id(thing) in seen:
        yield f"as number {list(seen).index(id(thing))}"
    elif isinstance(thing, tuple | list | Mapping | set | frozenset):
        seen |= {id(thing): thing} if isinstance(thing, list | dict) else {}  # it may hold itself
        items = [*thing.items()] if isinstance(thing, Mapping) else thing
        yield f"{type(thing).__name__} of {len(items)}"
        for item in sorted(items, key=repr) if isinstance(items, set | frozenset) else items:
            yield from _describe(item, seen)
    elif (insides := _insides(thing)) is not None:
        yield getattr(thing, "__qualname__", type(thing).__name__)
        if not typing.get_origin(thing):  # Python may or may not share equal annotations
            seen[id(thing)] = thing
        yield from _describe(insides, seen)
    else:
        yield type(thing).__name__
        with contextlib.suppress(Exception):  # nor could a worker be sent it
            yield pickle.dumps(thing)


def _insides(thing: Any) -> object:
    if isinstance(thing, Kernel):
        return inspect.unwrap(thing.py_func)
    if isinstance(thing, CodeType):
        return thing.co_code, thing.co_consts, thing.co_names, thing.co_varnames
    if typing.get_origin(thing):
        return str(typing.get_origin(thing)), typing.get_args(thing)
    if isinstance(thing, FunctionType | type) and not is_own_code(thing):
        return thing.__module__
    if isinstance(thing, FunctionType):
        used = {n: thing.__globals__.get(n) for n in sorted(_global_names(thing.__code__))}
        cells = [cell.cell_contents for cell in thing.__closure__ or () if cell != CellType()]
        return thing.__code__, thing.__defaults__, thing.__kwdefaults__, _hints(thing), cells, used
    if isinstance(thing, enum.EnumType):
        return list(thing)
    if isinstance(thing, type):
        members = vars(thing).items()
        public = {n: m for n, m in members if n[0] != "_" or isinstance(m, FunctionType)}
        public.pop("__annotate_func__", None)  # Python 3.14's, which refers to the class's caches
        return thing.__bases__, public, _hints(thing), getattr(thing, "_field_defaults", None)
    if isinstance(thing, MethodType | classmethod | staticmethod):
        return thing.__func__, getattr(thing, "__self__", None)
    if isinstance(thing, partial):
        return thing.func, thing.args, thing.keywords
    if dataclasses.is_dataclass(thing):  # not its cached properties
        return type(thing), [getattr(thing, field.name) for field in dataclasses.fields(thing)]
    return (type(thing), getattr(thing, "__dict__", None)) if is_own_code(type(thing)) else None


def _hints(thing: Any) -> object:
    with contextlib.suppress(NameError, TypeError):
        return typing.get_type_hints(thing, include_extras=True)
    return None


def _global_names(code: CodeType) -> set[str]:
    inner = (_global_names(item) for item in code.co_consts if isinstance(item, CodeType))
    return {s.argval for s in dis.get_instructions(code) if s.opname == "LOAD_GLOBAL"}.union(*inner)
