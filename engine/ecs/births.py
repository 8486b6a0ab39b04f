"""How a table gains rows in a tick: from a nursery or a queue, with what each child inherits."""

from collections.abc import Collection
from typing import TYPE_CHECKING, Any, Generic, NamedTuple

import numpy as np

from ..jit.compile import kernel, with_compiled_methods
from ..jit.intrinsics import move_memory
from ..space.neighbours import Other
from .components import Array, Births, Component, Id, LifeStory, Mate, Parent, Vital
from .heads import Head, Moment
from .random import stream_key, tick_key
from .steps import Python, Step, When
from .table_plan import TablePlan

if TYPE_CHECKING:
    from .simulation import BaseSimulation
    from .table import Table

NO_ROWS = np.empty(0, np.int32)
_NO_STORIES = np.empty((0, len(Vital)), np.int64)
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


class Heritage:
    """What a table's newborn get from the engine, when these columns are filled for them."""

    def __init__(self, table: TablePlan, filled: Collection[type[Component]]) -> None:
        kinds = [kind for kind in table.columns if kind.inherit and kind not in filled]
        self._copied = [k for k in kinds if k not in table.pools and not _is_passed_on(k)]
        self.by_python = [kind for kind in kinds if kind not in self._copied]

    def columns(self, table: "Table") -> tuple[Array, ...]:
        """For `adopt`."""
        columns = table.columns
        return (
            table.mover.places_of(self._copied),
            columns[Id],
            columns.get(Parent, NO_ROWS),
            columns.get(Mate, NO_ROWS),
            columns.get(LifeStory, _NO_STORIES),
        )

    def finish(self, table: "Table", first: int, parents: Array) -> None:
        for observer in table.observers:
            observer.born(first, parents)
        children = (parents >= 0).nonzero()[0] if self.by_python else NO_ROWS
        for kind in self.by_python if len(children) else ():
            values = kind.pass_on(table.columns[kind], parents[children])
            if kind in table.pools:
                table.pools[kind].unshare(values)
            table.columns[kind][first + children] = values


def _is_passed_on(kind: Any) -> bool:
    return kind.pass_on.__func__ is not vars(Component)["pass_on"].__func__


@kernel
def adopt(
    moment: Moment,
    head: Head,
    first: int,
    parents: Array,
    copied: Array,
    ids: Array,
    parent_rows: Array,
    mates: Array,
    story: Array,
) -> None:
    """For the rows from `first` on. A column that the table lacks is empty."""
    for child in range(first, head.count):
        parent = parents[child - first]
        if parent >= head.count:
            raise IndexError("a parent must be a row of its table, or -1")
        if len(story):
            story[child, Vital.BORN.value] = moment.tick
        if parent < 0:
            continue
        for column in range(len(copied)):
            base, size = copied[column, 0], copied[column, 2]
            move_memory(base + child * size, base + parent * size, size)
        if len(parent_rows):
            parent_rows[child], head.knows_parents = parent, 1
        if len(story):
            head.uncounted_births += 1
            moment.has_counts = 1
            story[child, Vital.PARENT.value] = ids[parent]
            story[parent, Vital.CHILDREN.value] += 1
            if len(mates) and 0 <= mates[parent] < head.count:
                story[child, Vital.MATE.value] = ids[mates[parent]]
                story[mates[parent], Vital.CHILDREN.value] += 1


def opening(table: TablePlan) -> Step:
    return table.chore(_open, lambda t: (t.head, t.nursery.counts), [table.python(_grow)])


def _grow(table: "Table") -> None:
    counts = table.nursery.counts
    table.reserve(table.head.room * 17 // 16)  # or the first birth would make it grow again
    table.nursery.counts[:] = counts


@kernel
def _open(head: Head, counts: Array) -> bool:
    """The room depends on saved state alone. Returns whether the buffers must grow for it."""
    wanted = head.count + max(head.count, _LEAST_SPARE_ROWS)
    head.room = max(min(wanted + -wanted % _LEAST_SPARE_ROWS, head.limit), head.count)
    counts[0], counts[1], counts[2] = head.count, head.count, head.room
    return head.room > head.capacity


def closing(table: TablePlan, filled: Collection[type[Component]]) -> Step:
    heritage = Heritage(table, filled)

    def arguments(t: "Table") -> tuple[Any, ...]:
        return t.moment, t.head, t.nursery.counts, t.nursery.parents, *heritage.columns(t)

    def finish(t: "Table") -> None:
        first, count, _ = t.nursery.counts.tolist()
        heritage.finish(t, first, t.nursery.parents[: count - first])

    watched = When("is_watched", [table.python(finish)])
    return table.chore(_close, arguments, watched.then if heritage.by_python else [watched])


@kernel
def _close(
    moment: Moment,
    head: Head,
    counts: Array,
    parents: Array,
    copied: Array,
    ids: Array,
    parent_rows: Array,
    mates: Array,
    story: Array,
) -> bool:
    """Returns whether any were born."""
    first = head.count
    if not first < counts[1] <= head.room:
        return False
    head.count = counts[1]
    head.moves += 1
    adopt(moment, head, first, parents, copied, ids, parent_rows, mates, story)
    return True


def landing(table: TablePlan) -> Step:
    """Of the children that were asked for by `Births`."""

    def land(sim: "BaseSimulation") -> None:
        lottery = stream_key(sim.seed, f"births of {table.name}")
        _land(sim.tables[table.name], tick_key(lottery, sim.tick))

    return table.chore(_any_asked, lambda t: (t.head, t.columns[Births]), [Python(land)])


@kernel
def _any_asked(head: Head, births: Array) -> bool:
    asked = np.int32(0)
    for row in range(head.count):
        asked |= births[row]
    return bool(asked != 0)


def _land(table: "Table", lottery: int) -> None:
    """If there is not room for all, each child that was asked for has the same chance."""
    births, room = table.column(Births), max(table.limit - len(table), 0)
    asking = (births > 0).nonzero()[0]
    asking = asking[table.column(Id)[asking].argsort(kind="stable")]
    wanted = births[asking].astype(np.int64)
    births.fill(0)
    if (total := int(wanted.sum())) > room:
        tickets = -(-wanted // (total // _MOST_TICKETS + 1))
        drawn = min(room, int(tickets.sum()))
        wanted = np.random.default_rng(lottery).multivariate_hypergeometric(tickets, drawn)
    parents = asking.repeat(wanted)
    table.spawn(len(parents), parents)
