"""Makes a world's empty tables and fields, at the sizes that its parameters give."""

import enum
import math
from collections.abc import Mapping
from typing import Any

import numpy as np

from ..errors import InputError, unknown
from ..space.extent import Space, as_float32
from ..space.neighbours import Neighbours
from .components import ON_DEMAND, Array, Component, Data, Field, Position
from .neighbour_index import NeighbourIndex
from .params import Parameter, Value
from .signature import Need, Role, flatten
from .store import Store
from .system import Routine, System, plain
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
        self.space: Space = as_float32(self._evaluate(world.space))
        self.store = Store(next_id)
        self.grids: dict[str, NeighbourIndex] = {}
        for name, population in world.tables.items():
            table = self.store.add_table(name, int(self._evaluate(population.limit)))
            table.is_ordered = population.ordered
            table.cause_names += population.causes
            self.grids[name] = NeighbourIndex(
                table, self.space, self._evaluate(population.bin_size)
            )
            joining = (kind for kind in world.named_data if name in kind.on)
            for kind in (*population.components, *joining):
                assert issubclass(kind, Component)
                self.store.add_component(table, kind, self._shape(kind))
        self._add_fields()
        for routine in world.routines:
            self._add_on_demand(routine)
        self.store.connect_links()

    def _evaluate(self, size: Any) -> Any:
        if not callable(size):
            return size
        routine = plain(size)
        return routine.function(*(self._size_argument(routine, need) for need in routine.needs))

    def _size_argument(self, routine: Routine, need: Need) -> Any:
        if need.role is Role.BUNDLE:
            return need.kind(*(self._size_argument(routine, part) for part in need.parts))
        if need.role is Role.PARAMETER:
            return parameter_value(routine, need.kind, self._params, compiled=False)
        if need.kind is Space:
            return self.space
        raise InputError(f"{routine.name} gives a size, so it takes only parameters and Space.")

    def _shape(self, kind: type[Data]) -> tuple[int, ...]:
        shape = self._world.shape_of(kind)
        size = len(shape) if isinstance(shape, enum.EnumType) else self._evaluate(shape)
        return tuple(map(int, size)) if isinstance(size, tuple) else (int(size),)

    def _add_fields(self) -> None:
        shapes = {k: self._shape(k) for k in self._world.named_data if issubclass(k, Field)}
        size = sum(math.prod(shape) * kind.dtype.itemsize for kind, shape in shapes.items())
        if size > MOST_FIELD_BYTES:
            raise InputError(
                f"this world's fields would take {-(-size >> 20):,} MB, and the limit is "
                f"{MOST_FIELD_BYTES >> 20:,} MB ({MOST_FIELD_BYTES >> 30} GB). Make it smaller."
            )
        for kind, shape in shapes.items():
            self.store.add_field(kind, shape)

    def _add_on_demand(self, routine: Routine) -> None:
        for table in self.tables_for(routine):
            for need in flatten(routine.needs):
                if need.role is Role.COLUMN and need.kind in ON_DEMAND:
                    holder = self.store.table_with(need.other) if need.other else table
                    assert holder is not None
                    self.store.add_component(holder, need.kind, ())

    def tables_for(self, routine: Routine) -> list[Table | None]:
        """A system runs on every table that fits it, anything else on the first."""
        own = [need for need in flatten(routine.needs) if need.uses_own_table]
        if not own:
            return [None]
        wanted = [n.kind for n in own if n.role in (Role.COLUMN, Role.POOL)]
        wanted = [kind for kind in wanted if kind not in ON_DEMAND]
        if any(need.role is Role.NEIGHBOURS or need.kind is Neighbours for need in own):
            wanted.append(Position)
        if routine.on is not None and routine.on not in self.store.tables:
            raise InputError(f"{routine.name}: {unknown('table', routine.on, self.store.tables)}")
        tables = [t for t in self.store.tables_with(*wanted) if routine.on in (None, t.name)]
        if not tables:
            names = " and ".join(dict.fromkeys(kind.__name__ for kind in wanted))
            first = next(iter(self.store.tables), None)
            raise InputError(
                f"{routine.name}: no table of {self._world.name} has {names or 'rows'}. "
                + (f'Add a component to one with on="{first}".' if first else "It has no tables.")
            )
        return list(tables if isinstance(routine, System) else tables[:1])
