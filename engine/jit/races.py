"""Proves that a parallel kernel keeps to its own rows, by reading its bytecode.

Blocks cannot race if every use of an array that is written has the loop's row as its index along
one axis. Whatever this reading cannot follow counts as a race.
"""

import enum
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from types import FunctionType
from typing import Any

from numba.core import compiler, errors, ir, ir_utils, ssa

_SIZES = ("shape", "size", "ndim", "dtype", "start", "length")
_MOST_DEPTH = 8


class Loop(enum.Enum):
    ROWS = enum.auto()
    ROW = enum.auto()


@dataclass(frozen=True)
class Written:
    """An array or pool that the kernel may write."""

    name: str


@dataclass(frozen=True)
class Group:
    """A tuple, with the names of its fields if it has any."""

    items: tuple[Any, ...]
    fields: tuple[str, ...] = ()


def racing_array(function: Callable[..., Any], arguments: Sequence[Any]) -> str | None:
    """The name of an array that two blocks might share. Arguments of no interest are None."""
    axes: dict[str, set[int]] = {}
    _Reading(function, arguments, axes, 0).check()
    return next((name for name, safe in axes.items() if not safe), None)


def _written_in(value: Any) -> list[Written]:
    if isinstance(value, Group):
        return [array for item in value.items for array in _written_in(item)]
    return [value] if isinstance(value, Written) else []


class _Reading:
    """`axes` holds, for each array, the axes that have had the row as their index in every use."""

    def __init__(
        self, function: Any, arguments: Sequence[Any], axes: dict[str, set[int]], depth: int
    ) -> None:
        self._function, self._arguments, self._axes, self._depth = function, arguments, axes, depth
        self._values: dict[str, Any] = {}

    def check(self) -> None:
        try:
            blocks = ssa.reconstruct_ssa(compiler.run_frontend(self._function)).blocks
        except errors.NumbaError:  # compiling will say what is wrong
            self._spoil(Group(tuple(self._arguments)))
            return
        self._definitions = ir_utils.build_definitions(blocks)
        for statement in (statement for block in blocks.values() for statement in block.body):
            used = statement.value if isinstance(statement, ir.Assign) else statement
            if isinstance(used, ir.Var | ir.Del | ir.Arg) or not hasattr(used, "list_vars"):
                continue
            followed = self._follow(used)
            for variable in used.list_vars():
                if variable not in followed:
                    self._spoil(self._value(variable))

    def _spoil(self, value: Any) -> None:
        self._axes.update((array.name, set()) for array in _written_in(value))

    def _follow(self, used: Any) -> Sequence[Any]:
        """The variables whose use here is understood."""
        if isinstance(used, ir.SetItem):
            return self._index(used.target, used.index)
        match getattr(used, "op", None):
            case "getitem" if isinstance(self._value(used.value), Written):
                return self._index(used.value, used.index)
            case "getattr" if used.attr in _SIZES and isinstance(self._value(used.value), Written):
                return [used.value]
            case "getattr" | "static_getitem" if isinstance(self._value(used.value), Group):
                return [used.value] if self._key_in(self._value(used.value), used) >= 0 else []
            case "call" if not used.kws and not used.vararg:
                return self._call(used)
            case "getattr" | "exhaust_iter" | "build_tuple" | "phi" if self._value(used):
                return list(used.list_vars())
        return []

    def _index(self, variable: Any, index: Any) -> list[Any]:
        array, place = self._value(variable), self._value(index)
        if not isinstance(array, Written):
            return []
        items = place.items if isinstance(place, Group) else (place,)
        rows = {axis for axis, item in enumerate(items) if item is Loop.ROW}
        self._axes[array.name] = self._axes.get(array.name, rows) & rows
        return [variable]

    def _call(self, call: Any) -> list[Any]:
        called, arguments = self._value(call.func), [self._value(a) for a in call.args]
        if isinstance(called, Written) and len(call.args) == 1:  # a pool's `of`
            return self._index(call.func, call.args[0])
        helper = getattr(called, "py_func", called)
        if isinstance(helper, FunctionType) and self._depth < _MOST_DEPTH:
            if _written_in(Group(tuple(arguments))):
                _Reading(helper, arguments, self._axes, self._depth + 1).check()
            return list(call.args)
        return list(call.args) if called is len else []

    def _value(self, node: Any) -> Any:
        if isinstance(node, ir.Var):
            if node.name not in self._values:
                self._values[node.name] = None  # a value that depends on itself is unknown
                self._values[node.name] = self._one_of(self._definitions[node.name])
            return self._values[node.name]
        if isinstance(node, ir.Arg):
            return self._arguments[node.index] if node.index < len(self._arguments) else None
        if isinstance(node, ir.Global | ir.FreeVar):
            return node.value if callable(node.value) else None
        return self._value_of_expression(node) if isinstance(node, ir.Expr) else None

    def _value_of_expression(self, node: Any) -> Any:
        if node.op == "phi":
            return self._one_of([v for v in node.incoming_values if v is not ir.UNDEFINED])
        if node.op == "build_tuple":
            return Group(tuple(map(self._value, node.items)))
        source = self._value(node._kws.get("value"))
        if source is Loop.ROWS:
            steps = {"getiter": Loop.ROWS, "iternext": Loop.ROWS, "pair_first": Loop.ROW}
            return steps.get(node.op)
        if isinstance(source, Written):
            return source if node.op == "getattr" and node.attr == "of" else None
        if isinstance(source, Group) and node.op in ("getattr", "static_getitem"):
            return source.items[key] if (key := self._key_in(source, node)) >= 0 else None
        return source if isinstance(source, Group) and node.op == "exhaust_iter" else None

    def _key_in(self, group: Group, node: Any) -> int:
        keys = group.fields if node.op == "getattr" else range(len(group.items))
        key: Any = node.attr if node.op == "getattr" else node.index
        return keys.index(key) if key in keys else -1

    def _one_of(self, nodes: Sequence[Any]) -> Any:
        values = [self._value(node) for node in nodes]
        if all(value == values[0] for value in values):
            return values[0] if values else None
        self._spoil(Group(tuple(values)))
        return None
