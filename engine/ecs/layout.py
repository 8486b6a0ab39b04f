"""Makes a world's empty tables and fields, at the sizes that its parameters give."""

import enum
import math
from collections.abc import Mapping
from typing import Any

import numpy as np

from ..errors import InputError
from ..space.extent import Space, as_float32
from .backlog import Backlog
from .components import Array, Data
from .events import Outbox
from .neighbour_index import NeighbourIndex
from .params import Parameter, Value
from .pool import blank
from .roster import Roster
from .signature import Need, Role
from .store import Store
from .system import Routine
from .table import Table
from .world import World

MOST_FIELD_BYTES = 4 << 30


def parameter_value(
    routine: Routine, parameter: Parameter, params: Mapping[str, Value], compiled: bool
) -> Any:
    if parameter.name in routine.fixed:
        value = parameter.check(routine.fixed[parameter.name])
    else:
        value = params[routine.renamed.get(parameter.name, parameter.name)]
    if choices := parameter.choices:
        return int(choices[str(value)]) if compiled else choices[str(value)]
    return np.float32(value) if compiled and parameter.kind is float else value


class Layout:
    def __init__(self, world: World, params: Mapping[str, Value], next_id: Array) -> None:
        self._world, self._params = world, params
        world.record_kinds  # noqa: B018 - it refuses two of one name
        roster = world.derived(Roster)
        self._sizes: dict[object, Any] = {}
        self.space: Space = as_float32(self._evaluate(world.space))
        self.store = store = Store(roster, next_id)
        self.grids: dict[str, NeighbourIndex] = {}
        for name, plan in roster.tables.items():
            population = world.tables[name]
            shapes = {kind: self._shape(kind) for kind in plan.columns}
            limit = int(self._evaluate(population.limit))
            table = Table(plan, limit, shapes, next_id, store.tracker, store.moment)
            bin_size = self._evaluate(population.bin_size)
            store.tables[name], self.grids[name] = (
                table,
                NeighbourIndex(table, self.space, bin_size),
            )
        self._add_fields(roster)
        self.entries: dict[object, dict[object, int]] = {}
        """Each system's machine code. A mod's stays, though another load compiles it again."""
        self.outboxes: dict[object, Outbox] = {}
        self.backlogs: dict[str, Backlog] = {}
        self.lasting: dict[object, tuple[int, list[Any]]] = {}
        """For each routine, the arguments that last until a setting changes."""

    def _evaluate(self, size: Any) -> Any:
        if not callable(size):
            return size
        if size not in self._sizes:
            routine = self._world.sizers[size]
            arguments = [self._size_argument(routine, need) for need in routine.needs]
            self._sizes[size] = routine.function(*arguments)
        return self._sizes[size]

    def _size_argument(self, routine: Routine, need: Need) -> Any:
        if need.role is Role.BUNDLE:
            return need.kind(*(self._size_argument(routine, part) for part in need.parts))
        if need.role is Role.PARAMETER:
            return parameter_value(routine, need.kind, self._params, compiled=False)
        if need.kind is Space:
            return self.space
        raise InputError(f"{routine.name} gives a size, so it takes only parameters and Space.")

    def _shape(self, kind: type[Data]) -> tuple[int, ...]:
        if (shape := self._world.shape_of(kind)) == ():
            return ()
        size = len(shape) if isinstance(shape, enum.EnumType) else self._evaluate(shape)
        return tuple(map(int, size)) if isinstance(size, tuple) else (int(size),)

    def _add_fields(self, roster: Roster) -> None:
        shapes = {kind: self._shape(kind) for kind in roster.fields}
        size = sum(math.prod(shape) * kind.dtype.itemsize for kind, shape in shapes.items())
        if size > MOST_FIELD_BYTES:
            raise InputError(
                f"this world's fields would take {-(-size >> 20):,} MB, and the limit is "
                f"{MOST_FIELD_BYTES >> 20:,} MB ({MOST_FIELD_BYTES >> 30} GB). Make it smaller."
            )
        for kind, shape in shapes.items():
            self.store.fields[kind] = blank(shape or (1,), kind.dtype, kind.default)
