"""Reads a function's annotations as the list of things that it needs."""

import enum
import inspect
import typing
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import Annotated, Any, TypeAlias, get_args, get_origin

import numpy as np
from typing_extensions import TypeAliasType, TypeVar

from ..errors import InputError
from ..space.extent import Space
from ..space.neighbours import Neighbours, Other
from .births import Nursery
from .components import Array, Component, Data, Field, Pool, Tag
from .events import Emit, Event
from .params import Param, Parameter
from .pool import Runs
from .random import Random
from .records import Record
from .services import Brush, Clock, Host, Player, View

Kind = TypeVar("Kind")

Read = TypeAliasType("Read", Array, type_params=(Kind, Other))
"""`Read[Position]` is a column or field. `Read[Position, Bot]` is that of the table with `Bot`."""
Write = TypeAliasType("Write", Array, type_params=(Kind, Other))
ReadPool = TypeAliasType("ReadPool", Runs, type_params=(Kind, Other))
WritePool = TypeAliasType("WritePool", Runs, type_params=(Kind, Other))
Happened = TypeAliasType("Happened", Array, type_params=(Kind,))
"""This tick's events of one kind so far: records of subject, other, x, y and value."""
Rows: TypeAlias = range
"""The rows to work on: all of the table, or one block of it in a parallel system."""
RowsOf = TypeAliasType("RowsOf", range, type_params=(Kind,))
"""Like `Rows`, over the y axis of a field or, as `RowsOf[Neighbours]`, over lines of bins."""
Newborn = TypeAliasType("Newborn", range)
"""The rows born in this tick."""


class Role(enum.Enum):
    COLUMN = enum.auto()
    POOL = enum.auto()
    FIELD = enum.auto()
    ROWS = enum.auto()
    NEIGHBOURS = enum.auto()
    NURSERY = enum.auto()
    EMIT = enum.auto()
    HAPPENED = enum.auto()
    PARAMETER = enum.auto()
    BUNDLE = enum.auto()
    RECORD = enum.auto()
    SERVICE = enum.auto()


@dataclass(frozen=True)
class Need:
    """One argument. `kind` is the class that it names, or its `Parameter`."""

    role: Role
    kind: Any = None
    other: type[Component] | None = None
    writes: bool = False
    parts: tuple["Need", ...] = ()

    @property
    def is_assembled(self) -> bool:
        """A bundle made anew for each call, by an `assemble` with a signature of its own."""
        return self.role is Role.BUNDLE and hasattr(self.kind, "assemble")

    @property
    def uses_own_table(self) -> bool:
        if self.role is Role.ROWS:
            return self.kind in (None, Newborn, Neighbours)
        tabular = self.role in (Role.COLUMN, Role.POOL, Role.NEIGHBOURS, Role.NURSERY)
        return (tabular and self.other is None) or self.kind is Player


def flatten(needs: tuple[Need, ...]) -> Iterator[Need]:
    for need in needs:
        yield from flatten(need.parts) if need.role is Role.BUNDLE else (need,)


def needs_python(need: Need) -> bool:
    if need.role is Role.PARAMETER:
        return need.kind.kind is str
    return need.role is Role.RECORD or need.kind in (Host, np.random.Generator)


def read_signature(function: Callable[..., Any]) -> tuple[Need, ...]:
    """Keyword-only arguments are left for the caller to give."""
    arguments = inspect.signature(function).parameters.values()
    try:
        hints = typing.get_type_hints(function, include_extras=True)
        return tuple(
            _read(argument.name, hints.get(argument.name), argument.default)
            for argument in arguments
            if argument.kind is not argument.KEYWORD_ONLY
        )
    except (InputError, NameError) as error:
        raise InputError(f"{function.__name__}: {error}") from error


def _read(name: str, hint: Any, default: Any) -> Need:
    origin, (kind, other, *_) = get_origin(hint) or hint, (*get_args(hint), None, None)
    other = None if other is type(None) else other
    if origin is Annotated and isinstance(other, Param):
        return Need(Role.PARAMETER, _parameter(name, kind, other, default))
    if origin in (Read, Write, ReadPool, WritePool):
        return _read_state(name, origin, kind, other)
    if origin in (range, Newborn):
        return Need(Role.ROWS, None if origin is range else Newborn)
    if origin is RowsOf and (kind is Neighbours or _is_a(kind, Field)):
        return Need(Role.ROWS, kind)
    if origin in (Neighbours, Nursery):
        role = Role.NEIGHBOURS if origin is Neighbours else Role.NURSERY
        return Need(role, other=None if kind is type(None) else kind)
    if origin in (Emit, Happened) and _is_a(kind, Event):
        return Need(Role.EMIT if origin is Emit else Role.HAPPENED, kind)
    if hint in (Space, Clock, Random, Player, Brush, View, np.random.Generator):
        return Need(Role.SERVICE, hint)
    if _is_a(hint, Host):
        return Need(Role.SERVICE, Host)
    if _is_a(hint, Record):
        return Need(Role.RECORD, hint)
    if _is_a(hint, tuple) and hasattr(hint, "_fields"):
        return _read_bundle(hint)
    raise InputError(
        f"the engine cannot tell what to pass as '{name}'. Annotate it, for example as "
        f"Read[Position] or Annotated[float, Param(0, 1, 'what it means')]."
    )


def _is_a(thing: object, base: type) -> bool:
    return isinstance(thing, type) and issubclass(thing, base)


def _read_state(name: str, origin: Any, kind: Any, other: Any) -> Need:
    if not _is_a(kind, Data) or _is_a(kind, Tag):
        raise InputError(f"'{name}' must name a Component, Pool or Field class, not {kind!r}.")
    if _is_a(kind, Pool) != (origin in (ReadPool, WritePool)):
        raise InputError(f"'{name}': pools take ReadPool or WritePool, and others Read or Write.")
    role = Role.POOL if _is_a(kind, Pool) else Role.FIELD if _is_a(kind, Field) else Role.COLUMN
    return Need(role, kind, other, writes=origin in (Write, WritePool))


def _read_bundle(bundle: Any) -> Need:
    if hasattr(bundle, "assemble"):
        return Need(Role.BUNDLE, bundle, parts=read_signature(bundle.assemble))
    hints = typing.get_type_hints(bundle, include_extras=True)
    parts = []
    for name in bundle._fields:
        part = _read(name, hints[name], bundle._field_defaults.get(name, inspect.Parameter.empty))
        if part.role is Role.ROWS:
            raise InputError(f"{bundle.__name__}.{name}: rows cannot be part of a bundle.")
        if part.role is Role.PARAMETER:
            part = replace(part, kind=replace(part.kind, group=bundle.__name__))
        parts.append(part)
    return Need(Role.BUNDLE, bundle, parts=tuple(parts))


def _parameter(name: str, kind: Any, spec: Param, default: Any) -> Parameter:
    if kind not in (float, int, bool, str) and not _is_a(kind, enum.IntEnum):
        raise InputError(f"parameter '{name}' must be a float, int, bool, str or IntEnum.")
    default = spec.default if default is inspect.Parameter.empty else default
    if default is None:
        raise InputError(f"parameter '{name}' needs a default.")
    parameter = Parameter(spec.name or name, kind, replace(spec, default=None, name=""))
    return replace(parameter, default=parameter.check(default))
