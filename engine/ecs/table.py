"""A population: one row for each entity, one numpy column for each component."""

import contextlib
import operator
from collections.abc import Callable, Collection, Iterable, Iterator
from typing import Any, Generic, NamedTuple, NoReturn

import numpy as np
from numpy.typing import ArrayLike

from ..errors import InputError, unknown
from ..jit.compile import with_compiled_methods
from ..space.neighbours import Other
from .compaction import RowMover, follow_rows, rows_after_deaths
from .components import (
    Array,
    Births,
    Component,
    Dead,
    Id,
    LifeStory,
    Mate,
    Parent,
    Pool,
    Position,
    Tag,
    Vital,
)
from .life_kernels import note_births
from .observers import RowObserver
from .pool import PoolStorage, blank
from .write_tracking import Place, WriteTracker

_NO_MATES = np.empty(0, np.int32)
_LEAST_SPARE_ROWS = 256
_MOST_TICKETS = 500_000_000
"""numpy draws from no more than a thousand million."""


@with_compiled_methods
class Nursery(NamedTuple, Generic[Other]):
    """Lets a serial system add rows at once. Its columns then reach past `population()`."""

    ids: Array
    parents: Array
    counts: Array
    next_id: Array

    def claim(self, parent: int) -> int:
        """Return a new row, or -1 if there is no room. `parent` is a row of its table, or -1.

        Columns that the system writes hold their defaults, for it to fill. The others inherit.
        """
        first, row, limit = self.counts[0], self.counts[1], self.counts[2]
        if row >= limit:
            return -1
        self.ids[row] = self.next_id[0]
        self.parents[row - first] = parent
        self.counts[1] += 1
        self.next_id[0] += 1
        return row  # type: ignore[no-any-return]

    def population(self) -> int:
        return self.counts[1]  # type: ignore[no-any-return]


class Table:
    """`table[Position]` or `table["position"]` is a view that lasts until rows change."""

    def __init__(self, name: str, limit: int, next_id: Array, tracker: WriteTracker) -> None:
        self.name = name
        self.limit = limit
        self.components: dict[str, type[Component]] = {}
        self.pools: dict[type[Component], PoolStorage] = {}
        self.columns: dict[type[Component], Array] = {}
        """Whole buffers. Rows past the population always hold their defaults."""
        self.causes: list[type[Component]] = []
        self.cause_names: list[str] = []
        """What a `LifeStory`'s cause counts in: those of its `Population`, then its `Cause`s."""
        self.incoming_links: list[Callable[[], Array]] = []
        self.observers: list[RowObserver] = []
        self.first_newborn = self.uncounted_births = 0
        self.version = 0
        """Rises whenever views go stale."""
        self.allocations = 0
        """Rises whenever the buffers themselves are replaced."""
        self.moves = 0
        """Rises whenever positions may have changed."""
        self._count = self._capacity = 0
        self._next_id, self._tracker = next_id, tracker
        self._knows_parents = False
        self._claimed_parents = np.empty(0, np.int64)
        self._mover: RowMover | None = None
        self._heritable: list[type[Component]] = []
        self.add_component(Id, ())
        self.add_component(Dead, ())

    def __len__(self) -> int:
        return self._count

    def __iter__(self) -> Iterator[str]:
        return (kind.name for kind in self.columns)

    def __contains__(self, component: object) -> bool:
        return component in self.components or component in self.components.values()

    def __getitem__(self, component: str | type[Component]) -> Array:
        """For a pool, this is each row's start and length; see `run`."""
        kind = self._kind(component)
        column, tracker = self.columns[kind][: self._count], self._tracker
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
        return self.columns[kind][: self._count]

    def _kind(self, component: str | type[Component]) -> type[Component]:
        kind = self.components.get(component) if isinstance(component, str) else component
        if kind is None or kind not in self.columns:
            raise unknown(f"component of {self.name}", getattr(kind, "name", component), self)
        return kind

    def add_component(self, kind: type[Component], shape: tuple[int, ...]) -> None:
        if self.components.setdefault(kind.name, kind) is not kind:
            raise InputError(f"{self.name} has two components named {kind.name}; rename one")
        self._replace_buffers()
        if issubclass(kind, Dead) and kind is not Dead:
            self.causes.append(kind)
            self.cause_names.append(kind.name)
        if kind is Parent or (kind.inherit and not issubclass(kind, Tag)):
            self._heritable.append(kind)
        if issubclass(kind, Pool):
            self.pools[kind] = PoolStorage(kind, shape)
            self.columns[kind] = np.zeros((self._capacity, 2), np.int32)
        elif not issubclass(kind, Tag):
            self.columns[kind] = blank((self._capacity, *shape), kind.dtype, kind.default)

    @property
    def has_dead(self) -> bool:
        if self.causes:
            self.heed_causes()
        return bool(np.count_nonzero(self.columns[Dead][: self._count]))

    def heed_causes(self) -> None:
        for cause in self.causes:
            self.column(Dead)[:] |= self.column(cause)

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
        start, length = self.column(self._pool(pool))[row]
        return self.values(pool)[start : start + length]

    def set_run(self, pool: str | type[Pool], row: int, values: ArrayLike) -> None:
        kind = self._pool(pool)
        self._note_pools([kind])
        self[kind][row] = self.pools[kind].append(values)
        self.version += 1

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
        first, count = self._count, operator.index(count)
        born = max(0, min(count, self.limit - first))
        if born < count and not self._tracker.is_ticking:
            raise InputError(
                f"there is no room for {count:,} more {self.name}: there are {first:,}, "
                f"and the limit is {self.limit:,}."
            )
        given = {self._kind(name): values for name, values in columns.items()}
        for kind in given.keys() - self.pools.keys():
            shape = (max(count, 0), *self.columns[kind].shape[1:])
            given[kind] = np.broadcast_to(np.asarray(given[kind], kind.dtype), shape)[:born]
        if parents is not None:
            parents = np.broadcast_to(np.asarray(parents, np.int64), max(count, 0))[:born]
            if born and parents.max() >= first:
                raise InputError(f"a parent must be one of the {first:,} rows of {self.name}.")
        self._tracker.note_births(self.name, first)
        self._note_pools(self.pools)
        self._reserve(first + born)
        self._set_count(first + born)
        self.column(Id)[first:] = np.arange(self._next_id[0], self._next_id[0] + born)
        self._next_id[0] += born
        if LifeStory in self.columns or self.observers:
            self._note_births(first, np.full(born, -1) if parents is None else np.array(parents))
        if parents is not None:
            self._inherit(first, parents, given)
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
        if not np.array_equal(np.sort(order), np.arange(self._count)):
            raise InputError(f"an order lists each of the {self._count} rows of {self.name} once.")
        with self._moving():
            self.permute(order, threads)

    def permute(self, order: Array, threads: int) -> None:
        """`reorder` for the engine, whose orders are sound."""
        self._row_mover().reorder(np.ascontiguousarray(order, np.int32), threads)
        if self.incoming_links:
            new_rows = np.empty(self._count, np.int32)
            new_rows[order] = np.arange(self._count, dtype=np.int32)
            self._relink(new_rows)
        self.first_newborn = self._count
        self.moves += 1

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
            self._sink_dead()

    def _sink_dead(self) -> None:
        dead = self.column(Dead)[: self.first_newborn]
        gaps = dead.nonzero()[0]
        left = len(dead) - len(gaps)
        rows = np.concatenate([gaps[gaps < left], left + np.flatnonzero(~dead[left:])])
        if len(rows):
            for column in self.columns.values():
                column[rows] = column[rows[::-1]]
            new_rows = np.arange(self._count, dtype=np.int32)
            new_rows[rows] = rows[::-1]
            self._relink(new_rows)
            self.moves += 1

    def make_room(self) -> int:
        """Return how many rows one system may fill: this depends on saved state alone."""
        wanted = self._count + max(self._count, _LEAST_SPARE_ROWS)
        # In steps, so that a system's views of the columns last for many ticks.
        room = min(wanted + -wanted % _LEAST_SPARE_ROWS, self.limit)
        self._reserve(room)
        return max(room, self._count)

    def open_nursery(self) -> Nursery[Any]:
        room = self.make_room()
        if len(self._claimed_parents) < room:
            self._claimed_parents = np.empty(self._capacity, np.int64)
        counts = np.array([self._count, self._count, room])
        return Nursery(self.columns[Id], self._claimed_parents, counts, self._next_id)

    def close_nursery(self, nursery: Nursery[Any], filled: frozenset[type[Component]]) -> None:
        first, count, _ = nursery.counts.tolist()
        if count > first:
            self._set_count(count)
            self._note_births(first, parents := nursery.parents[: count - first])
            if Parent in self.columns or not filled.issuperset(self._heritable):
                self._inherit(first, parents, filled)

    def begin_tick(self) -> None:
        self.first_newborn = self._count
        self.moves += 1
        if self._knows_parents:  # or a saved game would know less than one that went on
            self.column(Parent).fill(-1)
            self._knows_parents = False

    def land_births(self, lottery: int) -> None:
        """If there is not room for all, each child that was asked for has the same chance."""
        births, room = self.column(Births), max(self.limit - self._count, 0)
        asking = np.flatnonzero(births > 0)
        asking = asking[np.argsort(self.column(Id)[asking])]
        wanted = births[asking].astype(np.int64)
        births.fill(0)
        if (total := int(wanted.sum())) > room:
            tickets = -(-wanted // (total // _MOST_TICKETS + 1))
            drawn = min(room, int(tickets.sum()))
            wanted = np.random.default_rng(lottery).multivariate_hypergeometric(tickets, drawn)
        parents = np.repeat(asking, wanted)
        self.spawn(len(parents), parents)

    def land_deaths(self) -> None:
        """Remove the dead, keeping the order of the rest."""
        dead = self.columns[Dead][: self._count]
        if len(gaps := dead.nonzero()[0]):
            for observer in self.observers:
                observer.dying(gaps)
            new_rows = rows_after_deaths(dead) if self.incoming_links else None
            self._row_mover().close_gaps(gaps, self._count)
            self._set_count(self._count - len(gaps))
            self.first_newborn -= int(gaps.searchsorted(self.first_newborn))
            if new_rows is not None:
                self._relink(new_rows)
        self.pack_pools()

    def pack_pools(self) -> None:
        for kind, pool in self.pools.items():
            pool.pack_if_wasteful(self.columns[kind], self._count)

    def _row_mover(self) -> RowMover:
        self._mover = self._mover or RowMover(self.columns)
        return self._mover

    def refill(self, ids: Array) -> None:
        """Replace every row by default ones with these ids, for a snapshot to be copied in."""
        self._count = self._capacity = 0
        self._reserve(len(ids))
        self._set_count(len(ids))
        self.column(Id)[:] = ids
        self.first_newborn = len(ids)

    def truncate(self, count: int) -> None:
        """Take back the latest births."""
        if LifeStory in self.columns:
            story = self.column(LifeStory)
            parents = story[count:, : Vital.BORN]
            self.uncounted_births -= min(self.uncounted_births, int((parents[:, 0] >= 0).sum()))
            for parent in parents[parents >= 0].tolist():
                story[self.column(Id) == parent, Vital.CHILDREN] -= 1
        for kind, column in self.columns.items():
            column[count : self._count] = 0 if kind in self.pools else kind.default
        self._set_count(count)

    def clear_past_end(self, kind: Any) -> None:
        self.columns[kind][self._count :] = 0 if kind in self.pools else kind.default
        if pool := self.pools.get(kind):
            pool.data[pool.top[0] :] = kind.default

    def _set_count(self, count: int) -> None:
        self._count = count
        self.version += 1
        self.moves += 1

    def _reserve(self, count: int) -> None:
        if count <= self._capacity:
            return
        self._capacity = max(count, self._capacity * 3 // 2)
        for kind, old in self.columns.items():
            default = 0 if kind in self.pools else kind.default
            self.columns[kind] = blank((self._capacity, *old.shape[1:]), old.dtype, default)
            self.columns[kind][: self._count] = old[: self._count]
        self._replace_buffers()

    def _replace_buffers(self) -> None:
        self._mover = None
        self.allocations += 1
        self.version += 1

    def _inherit(self, first: int, parents: Array, filled: Collection[type[Component]]) -> None:
        wanted = [kind for kind in self._heritable if kind is Parent or kind not in filled]
        if not wanted:
            return
        children = (parents >= 0).nonzero()[0]
        parents = parents[children]
        self._knows_parents = Parent in self.columns
        children += first
        for kind in wanted:
            values = parents if kind is Parent else kind.pass_on(self.columns[kind], parents)
            if kind in self.pools:
                self.pools[kind].unshare(values)
            self.columns[kind][children] = values

    def _note_births(self, first: int, parents: Array) -> None:
        for observer in self.observers:
            observer.born(first, parents)
        if LifeStory in self.columns and (sim := self._tracker.owner()):
            mates = self.columns.get(Mate, _NO_MATES)
            story, ids = self.columns[LifeStory], self.columns[Id]
            self.uncounted_births += note_births(story, ids, mates, first, parents, sim.tick)

    def _relink(self, new_rows: Array) -> None:
        for links in self.incoming_links:
            follow_rows(links().reshape(-1), new_rows)


def _flattened(name: str, values: Array, labels: list[str] | None = None) -> dict[str, Array]:
    parts: Iterable[tuple[object, Array]]
    if values.ndim > 1:
        parts = zip(labels or range(values.shape[1]), values.swapaxes(0, 1), strict=True)
    elif values.dtype.names:
        parts = ((field, values[field]) for field in values.dtype.names)
    else:
        return {name: values.copy()}
    return {k: v for label, part in parts for k, v in _flattened(f"{name}.{label}", part).items()}
