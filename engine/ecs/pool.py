"""Storage for runs of values whose length differs between entities."""

import math
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from ..jit.compile import allocating, kernel, with_compiled_methods
from ..jit.frames import address_of
from .components import Array, Pool
from .heads import Head, Moment
from .steps import Step
from .table_plan import TablePlan

if TYPE_CHECKING:
    from .table import Table

_CACHE_LINE, _WORTH_ALIGNING = 64, 1 << 14
_ZERO = 0
"""The usual default, which numpy takes microseconds to test."""
_LEAST_ROOM = 1 << 14
MOST_VALUES = 1 << 30


@with_compiled_methods
class Runs(NamedTuple):
    """A pool, as a system receives it. Row i owns `data[start(i) : start(i) + length(i)]`."""

    data: Array
    spans: Array
    top: Array
    limit: int

    def start(self, row: int) -> int:
        return self.spans[row, 0]  # type: ignore[no-any-return]

    def length(self, row: int) -> int:
        return self.spans[row, 1]  # type: ignore[no-any-return]

    @allocating
    def of(self, row: int) -> Array:
        """A view of the row's values. In a plain `kernel`, slice `data` instead."""
        return self.data[self.spans[row, 0] : self.spans[row, 0] + self.spans[row, 1]]

    def resize(self, row: int, length: int) -> bool:
        """Keep the row's first values and add defaults. False if there is no room this tick.

        Growing moves the run, so take `start` again. Only a serial system may resize.
        """
        if self.limit < 0:
            raise ValueError("only a serial system with WritePool can resize a run")
        if length > self.spans[row, 1]:
            start = self.top[0]
            if start + length > self.limit:
                return False
            _copy_values(self.data, self.spans[row, 0], self.data, start, self.spans[row, 1])
            self.spans[row, 0] = start
            self.top[0] = start + length
        self.spans[row, 1] = max(length, 0)
        return True

    def copy(self, source: int, target: int) -> bool:
        """Give one row the values of another. False if there is no room this tick."""
        length = self.spans[source, 1]
        if not self.resize(target, length):
            return False
        _copy_values(self.data, self.spans[source, 0], self.data, self.spans[target, 0], length)
        return True


@kernel
def _copy_values(source: Array, start: int, target: Array, to: int, count: int) -> None:
    old, new = source[start : start + count].flat, target[to : to + count].flat
    for k in range(len(old)):
        new[k] = old[k]


@kernel
def _copy_runs(source: Array, spans: Array, target: Array, top: int) -> int:
    """Lay the runs end to end in `target` from `top` on, and point the spans at the copies."""
    for row in range(len(spans)):
        _copy_values(source, spans[row, 0], target, top, spans[row, 1])
        spans[row, 0] = top
        top += spans[row, 1]
    return top


@kernel
def _total_length(spans: Array) -> int:
    total = 0
    for row in range(len(spans)):
        total += spans[row, 1]
    return total


@kernel
def _lacks_room(top: Array, limit: Array, data: Array) -> bool:
    """Sets how high the top may rise in one system, which depends on saved state alone."""
    limit[0] = min(2 * top[0], MOST_VALUES) if top[0] > _LEAST_ROOM else top[0] + _LEAST_ROOM
    return bool(limit[0] > len(data))


@kernel
def _is_wasteful(head: Head, top: Array, spans: Array) -> bool:
    return bool(top[0] > _LEAST_ROOM and top[0] > 2 * _total_length(spans[: head.count]))


class PoolStorage:
    """New runs go on top; once half is waste, the living ones are packed."""

    def __init__(self, kind: type[Pool], shape: tuple[int, ...], moment: Moment) -> None:
        self.kind, self.shape, self._moment = kind, shape, moment
        self.top, self.limit = np.zeros((2, 1), np.int64)
        self.data = self._blank(0)

    def _blank(self, count: int) -> Array:
        return blank((count, *self.shape), self.kind.dtype, self.kind.default)

    @property
    def used(self) -> Array:
        return self.data[: self.top[0]]

    def reserve(self, count: int) -> None:
        if self.top.item() + count > len(self.data):
            used = self.used
            self.data = self._blank((len(used) + count) * 3 // 2)
            self.data[: len(used)] = used
            self._moment.allocations += 1

    def make_room(self) -> None:
        self.reserve(self.limit.item() - self.top.item())

    def append(self, values: ArrayLike) -> tuple[int, int]:
        run = np.asarray(values, self.kind.dtype).reshape(-1, *self.shape)
        self.reserve(len(run))
        start = int(self.top[0])
        self.data[start : start + len(run)] = run
        self.top[0] += len(run)
        return start, len(run)

    def unshare(self, spans: Array) -> None:
        """Give these rows copies of the runs that they point at."""
        self.reserve(_total_length(spans))
        self.top[0] = _copy_runs(self.data, spans, self.data, int(self.top[0]))

    def pack(self, spans: Array) -> None:
        packed = self._blank(living := _total_length(spans))
        _copy_runs(self.data, spans, packed, 0)
        self.data[living : self.top[0]] = self.kind.default
        self.data[:living] = packed
        self.top[0] = living

    def replace(self, values: Array) -> None:
        self.data, self.top[0] = self._blank(len(values)), len(values)
        self.data[...] = values
        self._moment.allocations += 1


def making_room(table: TablePlan, kind: type[Pool]) -> Step:
    """Before a system that may resize runs."""

    def arguments(t: "Table") -> tuple[Array, ...]:
        return t.pools[kind].top, t.pools[kind].limit, t.pools[kind].data

    return table.chore(_lacks_room, arguments, [table.python(lambda t: t.pools[kind].make_room())])


def packing(table: TablePlan) -> list[Step]:
    def step(kind: type[Pool]) -> Step:
        pack = table.python(lambda t: t.pools[kind].pack(t.column(kind)))
        return table.chore(
            _is_wasteful, lambda t: (t.head, t.pools[kind].top, t.columns[kind]), [pack]
        )

    return [step(kind) for kind in table.pools]


def blank(shape: tuple[int, ...], dtype: np.dtype[np.generic], default: object) -> Array:
    """Zeros cost no memory until they are written, so spare capacity is nearly free."""
    if (size := math.prod(shape) * dtype.itemsize) < _WORTH_ALIGNING:
        values: Array = np.zeros(shape, dtype)
    else:
        memory = np.zeros(size + _CACHE_LINE, np.uint8)
        first = -address_of(memory) % _CACHE_LINE  # so that no vector straddles two lines
        values = np.ndarray(shape, dtype, memory, first)
    if default is not _ZERO and np.count_nonzero(default):  # type: ignore[call-overload]
        values[...] = default
    return values
