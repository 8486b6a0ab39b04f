"""How the dead leave: causes are noted and counted, links mended and rows closed up."""

import functools
from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from ..jit.compile import kernel
from ..jit.parallel import sharing_kernel
from .compaction import close_gaps, follow_rows, swap_rows
from .components import Array, Component, Dead, LifeStory, Vital
from .heads import Head, Moment
from .pool import packing
from .steps import Chore, Step, Steps, When, shared
from .table_plan import TablePlan
from .write_tracking import Place

if TYPE_CHECKING:
    from .simulation import BaseSimulation
    from .table import Table

_STRETCH, _BLOCK, _FEW_SWAPS = 256, 1 << 15, 32


def landing(tables: Sequence[TablePlan], rules: Steps, afterwards: Steps = ()) -> list[Step]:
    """`rules` are the world's, for when any row of any table is about to go."""
    if not tables:
        return []
    heeded = [step for table in tables for step in heeding(table)]
    noted = [_noting(table, cause) for table in tables for cause in reversed(table.causes)]
    noticed = [_noticing(table, is_first=table is tables[0]) for table in tables]
    ruled = [*noted, *rules, *heeded] if rules else []
    buried = [burial(table, counts=LifeStory in table.columns) for table in tables]
    if not (rules or noted or afterwards):
        return buried
    return [*heeded, *noticed, When("is_dying", [*ruled, *noted, *buried, *afterwards])]


def heeding(table: TablePlan) -> list[Step]:
    """Each `Cause` sets `Dead`."""

    def heed(cause: type[Component]) -> Step:
        return table.chore(_heed, lambda t: (t.head, t.columns[cause], t.columns[Dead]))

    return [heed(cause) for cause in table.causes]


@kernel
def _heed(head: Head, struck: Array, dead: Array) -> None:
    for row in range(head.count):
        dead[row] |= struck[row]


def _noting(table: TablePlan, cause: type[Component]) -> Step:
    place = table.cause_names.index(cause.name)
    return table.chore(_note, lambda t: (t.head, t.columns[cause], t.columns[LifeStory], place))


@kernel
def _note(head: Head, struck: Array, story: Array, place: int) -> None:
    for row in range(head.count):
        if struck[row]:
            story[row, Vital.CAUSE.value] = place


def _noticing(table: TablePlan, is_first: bool) -> Step:
    return table.chore(_notice, lambda t: (t.moment, t.head, t.columns[Dead], is_first))


@kernel
def _notice(moment: Moment, head: Head, dead: Array, is_first: bool) -> None:
    if is_first or not moment.is_dying:
        moment.is_dying = _any(dead, 0, head.count)


@kernel(inline=True)
def _any(flags: Array, start: int, stop: int) -> bool:
    stretch, found = flags[start:stop].view(np.uint8), np.uint8(0)  # bytes fill a vector
    for k in range(len(stretch)):
        found = np.uint8(found | stretch[k])
    return bool(found)


def burial(table: TablePlan, counts: bool) -> Step:
    """Removes the dead. In a table that is `ordered`, the rest keep their order."""

    def tell(t: "Table") -> None:
        for observer in t.observers:
            observer.dying(t.mover.gaps[: t.head.dying].astype(np.int64))

    def counted(t: "Table") -> tuple[object, ...]:
        return t.moment, t.head, t.mover.gaps, t.columns[LifeStory], t.uncounted_deaths

    steps: list[Step] = [When("is_watched", [table.python(tell)])]
    steps += [table.chore(_tally, counted)] if counts else []
    steps += [] if table.is_ordered else [_swapping(table)]
    steps += _relinking(table, are_leaving=True)
    steps += [table.chore(_bury, lambda t: (t.head, t.mover.gaps, t.mover.places, t.columns[Dead]))]
    return _listing(table, steps)


@functools.lru_cache(maxsize=64)
def sinking(table: TablePlan) -> Steps:
    """Swaps the dead with the last rows that are not newborn."""
    return [_listing(table, [_swapping(table), *_relinking(table, are_leaving=False)])]


@functools.lru_cache(maxsize=64)
def removal(table: TablePlan) -> Steps:
    return [burial(table, counts=False), *packing(table)]


def _listing(table: TablePlan, then: Steps) -> Step:
    return table.chore(_list, lambda t: (t.head, t.columns[Dead], t.mover.gaps), then)


def _swapping(table: TablePlan) -> Step:
    def arguments(t: "Table") -> tuple[object, ...]:
        mover = t.mover
        return t.head, mover.gaps, mover.swaps, mover.places, t.columns[Dead], mover.spare_row()

    return table.chore(_sink, arguments)


def _relinking(table: TablePlan, are_leaving: bool) -> list[Step]:
    def moves(t: "Table") -> tuple[object, ...]:
        return t.head, t.mover.gaps, t.mover.swaps, t.mover.new_rows

    def mending(links: Place) -> Step:
        def arguments(sim: "BaseSimulation") -> tuple[object, ...]:
            values, rows, width = sim.layout.store.buffer_of(links)
            blocks = shared(rows, -(-_BLOCK // max(width, 1)), sim.threads)
            return blocks, values, width, *moves(sim.tables[table.name])

        return Chore(_mend, arguments)

    renumber = table.chore(_renumber, lambda t: (*moves(t), are_leaving))
    return [renumber, *map(mending, table.incoming_links)] if table.incoming_links else []


@kernel
def _list(head: Head, dead: Array, gaps: Array) -> bool:
    count, found = head.count, 0
    for start in range(0, count if _any(dead, 0, count) else 0, _STRETCH):
        if _any(dead, start, min(start + _STRETCH, count)):
            for row in range(start, min(start + _STRETCH, count)):
                gaps[np.uint64(found)] = row
                found += dead[np.uint64(row)]
    head.dying, head.swapped = found, 0
    return found > 0


@kernel
def _tally(moment: Moment, head: Head, gaps: Array, story: Array, tally: Array) -> None:
    """The tally's last place is for deaths with no known cause."""
    moment.has_counts = 1
    for k in range(head.dying):
        tally[min(story[gaps[k], Vital.CAUSE.value], len(tally) - 1)] += 1


@kernel
def _sink(head: Head, gaps: Array, swaps: Array, places: Array, dead: Array, spare: Array) -> None:
    older = _older(head, gaps)
    left, last = head.first_newborn - older, head.first_newborn - 1
    for k in range(older):
        if gaps[k] < left:
            while dead[last]:
                last -= 1
            swap_rows(places, gaps[k] + 0, last, spare)
            swaps[0, k], swaps[1, k], head.swapped = gaps[k], last, k + 1
        gaps[k] = left + k
    head.moves += 1


@kernel(inline=True)
def _older(head: Head, gaps: Array) -> int:
    """How many of the dying are not newborn."""
    older = 0
    for k in range(head.dying):
        older += gaps[k] < head.first_newborn
    return older


@kernel
def _renumber(head: Head, gaps: Array, swaps: Array, new_rows: Array, are_leaving: bool) -> None:
    lost, start = head.dying if are_leaving else 0, 0
    for k in range(lost + 1):
        stretch = new_rows[start : gaps[k] if k < lost else head.count]
        for row in range(len(stretch)):
            stretch[row] = start + row - k
        start += len(stretch) + 1
        new_rows[start - 1] = -1
    for k in range(head.swapped):
        low, high = swaps[0, k], swaps[1, k]
        new_rows[low], new_rows[high] = new_rows[high], new_rows[low]


@sharing_kernel
def _mend(
    rows: range, links: Array, width: int, head: Head, gaps: Array, swaps: Array, new_rows: Array
) -> None:
    """Links tend to be local, so a stretch that points only at rows that stay is passed over."""
    for start in range(rows.start * width, rows.stop * width, _STRETCH):
        stretch = links[start : min(start + _STRETCH, rows.stop * width)]
        lowest, highest = np.uint32(head.count), np.int32(-1)
        for k in range(len(stretch)):
            lowest, highest = min(lowest, np.uint32(stretch[k])), max(highest, stretch[k])
        has_moved = highest >= gaps[0] or head.swapped > _FEW_SWAPS
        for k in range(0 if has_moved else head.swapped):
            has_moved |= lowest <= swaps[0, k] <= highest
        if has_moved:
            follow_rows(stretch, new_rows)


@kernel
def _bury(head: Head, gaps: Array, places: Array, dead: Array) -> None:
    older = _older(head, gaps)
    close_gaps(places, gaps, head.dying, dead, head.count)
    head.count -= head.dying
    head.first_newborn -= older
    head.moves += 1
