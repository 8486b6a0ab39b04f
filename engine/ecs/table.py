"""A population: one row for each entity, one numpy column for each component."""

import contextlib
import functools
import math
import operator
from collections.abc import Collection, Iterable, Iterator, Mapping
from typing import TYPE_CHECKING, Any, NoReturn

import numpy as np
from numpy.typing import ArrayLike

from ..errors import InputError, unknown
from . import deaths
from .births import Heritage, Nursery, adopt
from .compaction import RowMover, follow_rows
from .components import Array, Births, Component, Dead, Id, LifeStory, Pool, Position, Vital
from .heads import Head, Moment
from .observers import RowObserver
from .pool import PoolStorage, blank
from .steps import Steps, call
from .table_plan import TablePlan
from .write_tracking import Place, WriteTracker

if TYPE_CHECKING:
    from .simulation import BaseSimulation

_NO_RUNS = np.empty((0, 2), np.int32)
_LEAST_BYTES = 1 << 16
"""Of all a table's buffers. A small one then seldom has to grow."""


class Table:
    """`table[Position]` or `table["position"]` is a view that lasts until rows change."""

    def __init__(
        self,
        plan: TablePlan,
        limit: int,
        shapes: Mapping[type[Component], tuple[int, ...]],
        next_id: Array,
        tracker: WriteTracker,
        moment: Moment,
    ) -> None:
        self.name = plan.name
        self.plan = plan
        self.head, self.moment = Head(limit=limit), moment
        self.components = {kind.name: kind for kind in plan.components}
        self.pools: dict[type[Component], PoolStorage] = {
            kind: PoolStorage(kind, shapes[kind], moment) for kind in plan.pools
        }
        self.columns: dict[type[Component], Array] = {
            kind: _NO_RUNS if kind in self.pools else np.empty((0, *shape), kind.dtype)
            for kind, shape in shapes.items()
        }
        """Whole buffers. Rows past the population always hold their defaults."""
        self.causes = plan.causes
        self.cause_names = plan.cause_names
        """What a `LifeStory`'s cause counts in: those of its `Population`, then its `Cause`s."""
        self.observers: list[RowObserver] = []
        self._next_id, self._tracker = next_id, tracker

    @property
    def limit(self) -> int:
        return self.head.limit

    def __len__(self) -> int:
        return self.head.count

    def __iter__(self) -> Iterator[str]:
        return (kind.name for kind in self.columns)

    def __contains__(self, component: object) -> bool:
        return component in self.components or component in self.components.values()

    def __getitem__(self, component: str | type[Component]) -> Array:
        """For a pool, this is each row's start and length; see `run`."""
        kind = self._kind(component)
        column, tracker = self.columns[kind][: self.head.count], self._tracker
        return tracker.lend(Place(self.name, kind), column) if tracker.is_open else column

    def __reduce__(self) -> NoReturn:
        raise TypeError("a table belongs to its simulation: copy that, or the table's columns")

    def to_dict(self) -> dict[str, Array]:
        """Copies of the columns, as `pandas.DataFrame` takes them. Pools are left out.

        A column of several values is split, as in `position.x`, `genes.size` or `memory.0`.
        """
        kinds = (kind for kind in self.columns if kind not in self.pools)
        return {name: values for kind in kinds for name, values in self.flattened(kind).items()}

    def flattened(self, kind: type[Component], rows: slice = slice(None)) -> dict[str, Array]:
        """For the engine: one component's part of `to_dict`. A pool gives its lengths."""
        if kind in self.pools:
            return {f"{kind.name}.length": self.column(kind)[rows, 1].copy()}
        labels = ["x", "y"] if kind is Position else kind.slot_names()
        return _flattened(kind.name, self.column(kind)[rows], labels)

    def column(self, kind: type[Component]) -> Array:
        """For the engine, whose writes need no checking."""
        return self.columns[kind][: self.head.count]

    def _kind(self, component: str | type[Component]) -> type[Component]:
        kind = self.components.get(component) if isinstance(component, str) else component
        if kind is None or kind not in self.columns:
            raise unknown(f"component of {self.name}", getattr(kind, "name", component), self)
        return kind

    @property
    def has_dead(self) -> bool:
        flags: list[type[Component]] = [Dead, *self.causes]
        return any(np.count_nonzero(self.column(kind)) for kind in flags)

    @property
    def has_births(self) -> bool:
        return Births in self.columns and bool(np.count_nonzero(self.column(Births)))

    def values(self, kind: str | type[Component]) -> Array:
        """A column, or everything in a pool."""
        if (kind := self._kind(kind)) not in self.pools:
            return self[kind]
        return self._tracker.lend(Place(self.name, kind, pooled=True), self.pools[kind].used)

    def row_of(self, entity: int) -> int:
        """The row that holds this id, or -1."""
        rows = (self.column(Id) == entity).nonzero()[0].tolist() if entity >= 0 else []
        return int(rows[0]) if rows else -1

    def run(self, pool: str | type[Pool], row: int) -> Array:
        """A view of one entity's values in a pool."""
        start, length = self.column(self._pool(pool))[row].tolist()
        return self.values(pool)[start : start + length]

    def set_run(self, pool: str | type[Pool], row: int, values: ArrayLike) -> None:
        kind = self._pool(pool)
        self._note_pools([kind])
        self[kind][row] = self.pools[kind].append(values)

    def _pool(self, pool: str | type[Component]) -> type[Component]:
        if (kind := self._kind(pool)) not in self.pools:
            raise InputError(f"{kind.name} of {self.name} is a column, not a pool.")
        return kind

    def _note_pools(self, kinds: Iterable[type[Component]]) -> None:
        for kind in kinds:
            self._tracker.note(Place(self.name, kind, pooled=True), self.pools[kind].used)

    def spawn(self, count: int, parents: ArrayLike | None = None, **columns: Any) -> slice:
        """Add entities and return their rows. Raises InputError if the limit leaves no room.

        A system instead gets as many as there is room for. A column is one value for all or one
        for each; for a pool, a list of runs.
        """
        first, count = self.head.count, operator.index(count)
        born = max(0, min(count, self.limit - first))
        if born < count and not self._tracker.is_ticking:
            raise InputError(
                f"there is no room for {count:,} more {self.name}: there are {first:,}, "
                f"and the limit is {self.limit:,}."
            )
        given = {self._kind(name): values for name, values in columns.items()}
        for kind in given.keys() - self.pools.keys():
            shape = (max(count, 0), *self.columns[kind].shape[1:])
            values = np.asarray(given[kind], kind.dtype)
            is_shared = values.shape in ((), shape[1:])
            if not is_shared and values.shape != shape:
                values = np.broadcast_to(values, shape)
            given[kind] = values if is_shared else values[:born]
        if parents is not None:
            parents = np.broadcast_to(np.asarray(parents, np.int64), max(count, 0))[:born]
            if born and parents.max() >= first:
                raise InputError(f"a parent must be one of the {first:,} rows of {self.name}.")
        self._tracker.note_births(self.name, first)
        self._note_pools(self.pools)
        self.reserve(first + born)
        self._set_count(first + born)
        first_id = self._next_id.item()
        self.column(Id)[first:] = np.arange(first_id, first_id + born)
        self._next_id[0] = first_id + born
        if parents is not None or LifeStory in self.columns or self.observers:
            self._adopt(first, np.full(born, -1) if parents is None else np.array(parents), given)
        for kind, values in given.items():
            if issubclass(kind, Pool):
                for row, run in zip(range(first, first + born), values, strict=False):
                    self.set_run(kind, row, run)
            else:
                self.column(kind)[first:] = values
        return slice(first, first + born)

    def kill(self, rows: Any, cause: str | type[Dead] = Dead) -> None:
        """Kill rows, given as indices or a mask, and by one of the table's causes if it is named.

        From a program they go at once, so later rows move up. In a system they go when the tick's
        deaths land, and in a tool, an action or set-up when that ends.
        """
        name = cause if isinstance(cause, str) else cause.name
        if name not in (Dead.name, *self.cause_names):
            raise unknown(f"cause of death of {self.name}", name, self.cause_names)
        if name in (Dead.name, *(kind.name for kind in self.causes)):
            self[cause][rows] = True
        else:
            self[LifeStory][rows, Vital.CAUSE] = self.cause_names.index(name)
        self[Dead][rows] = True
        if self._tracker.is_open and (sim := self._tracker.owner()):
            sim.access.land_kills(sim)

    def reorder(self, order: Array, threads: int = 1) -> None:
        """Make row `order[k]` row k. Sort in Phase.PREPARE, before any births."""
        order = np.asarray(order)
        if not np.array_equal(np.sort(order), np.arange(self.head.count)):
            raise InputError(
                f"an order lists each of the {self.head.count} rows of {self.name} once."
            )
        with self._moving():
            self.permute(order, threads)

    def permute(self, order: Array, threads: int) -> None:
        """`reorder` for the engine, whose orders are sound."""
        self.mover.reorder(np.ascontiguousarray(order, np.int32), threads)
        if self.plan.incoming_links and self.head.count:
            new_rows = np.empty(self.head.count, np.int32)
            new_rows[order] = np.arange(self.head.count, dtype=np.int32)
            self._relink(new_rows)
        self.head.first_newborn = self.head.count
        self.head.moves += 1

    def _moving(self) -> contextlib.AbstractContextManager[None]:
        """Moving rows follows links and cannot be undone, so what was written is checked first."""
        sim = self._tracker.owner() if self._tracker.is_open else None
        return sim.access.moving_rows(sim) if sim else contextlib.nullcontext()

    def sink_dead(self) -> None:
        """Swap the dead with the last rows that are not newborn, at the end of Phase.BIRTH.

        Deaths then land with little to move, which pays in a large table that loses a few rows in
        every tick and does not mind their order.
        """
        with self._moving():
            self._perform(deaths.sinking(self.plan), swaps=True)

    @functools.cached_property
    def mover(self) -> RowMover:
        return RowMover(self.columns, self.head.capacity)

    @functools.cached_property
    def nursery(self) -> Nursery[Any]:
        parents, counts = np.empty(self.head.capacity, np.int64), np.zeros(3, np.int64)
        return Nursery(self.columns[Id], parents, counts, self._next_id)

    @functools.cached_property
    def uncounted_deaths(self) -> Array:
        """By cause, and last those with none."""
        return np.zeros(len(self.cause_names) + 1, np.int64)

    def land_deaths(self) -> None:
        """Remove the dead at once, uncounted and without the world's rules for death."""
        self._perform(deaths.removal(self.plan), swaps=not self.plan.is_ordered)

    def _perform(self, steps: Steps, swaps: bool) -> None:
        if swaps:
            self.forget_newborn()
        if sim := self._owner():
            sim.runner.perform(sim, steps)

    def forget_newborn(self) -> None:
        """Before rows are swapped. Between ticks none may count as newborn, as after a load."""
        if not self._tracker.is_ticking:
            self.head.first_newborn = self.head.count

    def _owner(self) -> "BaseSimulation | None":
        """None for a table that was kept from before a restart."""
        sim = self._tracker.owner()
        return sim if sim and sim.tables.get(self.name) is self else None

    def refill(self, ids: Array) -> None:
        """Replace every row by default ones with these ids, for a snapshot to be copied in."""
        self.head.count = self.head.capacity = 0
        self.reserve(max(len(ids), 1))
        self._set_count(len(ids))
        self.column(Id)[:] = ids
        self.head.first_newborn = len(ids)

    def truncate(self, count: int) -> None:
        """Take back the latest births, and whatever was written in rows that were claimed."""
        if LifeStory in self.columns:
            story = self.column(LifeStory)
            parents = story[count:, : Vital.BORN]
            children = int(np.count_nonzero(parents[:, 0] >= 0))
            self.head.uncounted_births = max(self.head.uncounted_births - children, 0)
            for parent in parents[parents >= 0].tolist():
                story[self.column(Id) == parent, Vital.CHILDREN] -= 1
        end = max(self.head.count, self.head.room)
        for kind, column in self.columns.items():
            column[count:end] = 0 if kind in self.pools else kind.default
        self._set_count(count)

    def clear_past_end(self, kind: Any) -> None:
        self.columns[kind][self.head.count :] = 0 if kind in self.pools else kind.default
        if pool := self.pools.get(kind):
            pool.data[pool.top[0] :] = kind.default

    def _set_count(self, count: int) -> None:
        self.head.count = count
        self.head.moves += 1

    def row_bytes(self) -> int:
        return sum(math.prod(c.shape[1:]) * c.itemsize for c in self.columns.values())

    def reserve(self, count: int) -> None:
        head = self.head
        if count <= head.capacity:
            return
        head.capacity = max(count, head.capacity * 3 // 2, _LEAST_BYTES // self.row_bytes())
        for kind, old in self.columns.items():
            default = 0 if kind in self.pools else kind.default
            self.columns[kind] = blank((head.capacity, *old.shape[1:]), old.dtype, default)
            if head.count:
                self.columns[kind][: head.count] = old[: head.count]
        for name in ("mover", "nursery"):
            vars(self).pop(name, None)
        self.moment.allocations += 1

    def _adopt(self, first: int, parents: Array, filled: Collection[type[Component]]) -> None:
        heritage = Heritage(self.plan, filled)
        if sim := self._tracker.owner():
            self.moment.tick = sim.tick
        call(adopt, (self.moment, self.head, first, parents, *heritage.columns(self)))
        heritage.finish(self, first, parents)

    def _relink(self, new_rows: Array) -> None:
        if sim := self._owner():
            for place in self.plan.incoming_links:
                follow_rows(sim.layout.store.values_at(place).reshape(-1), new_rows)


def _flattened(name: str, values: Array, labels: list[str] | None = None) -> dict[str, Array]:
    parts: Iterable[tuple[object, Array]]
    if values.ndim > 1:
        parts = zip(labels or range(values.shape[1]), values.swapaxes(0, 1), strict=True)
    elif values.dtype.names:
        parts = ((field, values[field]) for field in values.dtype.names)
    else:
        return {name: values.copy()}
    return {k: v for label, part in parts for k, v in _flattened(f"{name}.{label}", part).items()}
