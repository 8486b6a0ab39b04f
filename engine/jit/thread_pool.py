"""Threads that share out the blocks of a parallel kernel, without ever taking the GIL.

The stepping thread leads. It posts a job on a board in shared memory, with one bit for each block.
Whoever clears a bit runs that block. A hand-over costs about a microsecond, so even a system of
fifty microseconds gains from a second thread, and a late helper only finds less to do.
"""

import contextlib
import ctypes
import os
import threading
from collections.abc import Iterator

import numpy as np
from numba.cpython.unsafe.numbers import leading_zeros, trailing_zeros

from .atomics import acquire, add, call_block, load, mask, relax, release, store, swap
from .compile import kernel
from .rows import MOST_BLOCKS, Blocks

_LINE = 128
"""Words that different threads write lie a cache line apart."""
_UNCLAIMED, _FUNCTION, _ARGUMENTS, _START, _STOP, _SIZE, _THREADS, _COUNT = range(0, 64, 8)
_UNFINISHED, _TAKEN, _SPARED, _SEATS = range(_LINE, 5 * _LINE, _LINE)
_ASLEEP, _LOCK = 0, 8
"""Within a seat. The leader has seat 0."""
_PATIENCE = 16_384
"""Looks at the board before sleeping: about 0.4 ms, which outlasts most serial systems."""


@kernel
def block_size(rows: int, least: int, most_blocks: int) -> int:
    return least * max(-(-rows // (least * most_blocks)), 1)


@kernel
def lead(blocks: Blocks, function: int, arguments: int) -> None:
    board, size = blocks.board, block_size(blocks.stop - blocks.start, blocks.size, blocks.most)
    count = (blocks.stop - blocks.start + size - 1) // size
    threads = min(blocks.threads - load(board + _SPARED), count)
    if threads < 2 or swap(board + _TAKEN, 1):  # another simulation may have the pool
        for start in range(blocks.start, blocks.stop, size):
            call_block(function, arguments, start, min(start + size, blocks.stop))
        return
    store(board + _FUNCTION, function)
    store(board + _ARGUMENTS, arguments)
    store(board + _START, blocks.start)
    store(board + _STOP, blocks.stop)
    store(board + _SIZE, size)
    store(board + _THREADS, threads)
    store(board + _COUNT, count)
    store(board + _UNFINISHED, count)
    swap(board + _UNCLAIMED, _bits_below(count))
    for seat in range(1, threads):
        _wake(board, seat)
    _run_blocks(board, 0)
    _wait(board, 0)
    store(board + _TAKEN, 0)


@kernel
def _help(board: int, seat: int) -> None:
    while seat:  # for ever, in a way that numba can give a type
        _wait(board, seat)
        _run_blocks(board, seat)


@kernel
def _bits_below(count: int) -> int:
    return -1 if count >= MOST_BLOCKS else (1 << count) - 1


@kernel
def _run_blocks(board: int, seat: int) -> None:
    """A thread starts at the same share in every job, where its cache still holds the rows."""
    while _has_work(board, seat):
        count, threads = load(board + _COUNT), load(board + _THREADS)
        first, end = seat * count // threads, (seat + 1) * count // threads
        unclaimed = load(board + _UNCLAIMED)
        own = unclaimed & _bits_below(end) & ~_bits_below(first)
        block = trailing_zeros(own) if own else 63 - leading_zeros(unclaimed | 1)
        # Only a claim keeps the job on the board, so it is read after the claim.
        if mask(board + _UNCLAIMED, ~(1 << block)) & (1 << block):
            size = load(board + _SIZE)
            start = load(board + _START) + block * size
            stop = min(start + size, load(board + _STOP))
            call_block(load(board + _FUNCTION), load(board + _ARGUMENTS), start, stop)
            if add(board + _UNFINISHED, -1) == 1:
                _wake(board, 0)


@kernel
def _has_work(board: int, seat: int) -> bool:
    return bool(load(board + _UNCLAIMED) != 0 and seat < load(board + _THREADS))


@kernel
def _is_called(board: int, seat: int) -> bool:
    """A helper waits for work, and the leader for the end of it."""
    return _has_work(board, seat) if seat else bool(load(board + _UNFINISHED) == 0)


@kernel
def _wait(board: int, seat: int) -> None:
    place, looks = board + _SEATS + seat * _LINE, 0
    while not _is_called(board, seat):
        relax()
        looks += 1
        if looks == _PATIENCE:
            looks = 0
            swap(place + _ASLEEP, 1)
            # Whoever else clears the flag releases the lock, once.
            if not (_is_called(board, seat) and swap(place + _ASLEEP, 0)):
                acquire(load(place + _LOCK))


@kernel
def _wake(board: int, seat: int) -> None:
    place = board + _SEATS + seat * _LINE
    if load(place + _ASLEEP) and swap(place + _ASLEEP, 0):
        release(load(place + _LOCK))


class _ThreadPool:
    def __init__(self) -> None:
        self._words = np.zeros((_SEATS + (MOST_BLOCKS + 1) * _LINE) // 8, np.int64)
        self.board = self._words.ctypes.data + -self._words.ctypes.data % _LINE
        self.start_afresh()

    def start_afresh(self) -> None:
        """Threads do not survive a fork. The board stays put, since systems hold its address."""
        self._words[:] = self.seats = 0
        self._hiring = threading.Lock()

    def grow_to(self, threads: int) -> None:
        with self._hiring:
            for seat in range(self.seats, threads):
                place = self.board + _SEATS + seat * _LINE
                ctypes.c_int64.from_address(place + _LOCK).value = _held_lock()
                if seat:
                    _help(self.board, 0)  # compiles it now, and not in the middle of a tick
                    name = f"kernel helper {seat}"
                    threading.Thread(
                        target=self._serve, args=[seat], name=name, daemon=True
                    ).start()
                self.seats = seat + 1

    def _serve(self, seat: int) -> None:
        _help(self.board, seat)


def _held_lock() -> int:
    allocate = ctypes.PYFUNCTYPE(ctypes.c_void_p)(("PyThread_allocate_lock", ctypes.pythonapi))
    take = ctypes.PYFUNCTYPE(ctypes.c_int, ctypes.c_void_p, ctypes.c_int)
    lock: int = allocate()
    take(("PyThread_acquire_lock", ctypes.pythonapi))(lock, 1)
    return lock


_pool = _ThreadPool()
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_pool.start_afresh)


@contextlib.contextmanager
def sparing_a_core() -> Iterator[None]:
    """For another thread's work, which would push a helper aside in mid-block, and stall all."""
    spared = ctypes.c_int64.from_address(_pool.board + _SPARED)
    spared.value = 1
    try:
        yield
    finally:
        spared.value = 0


def share(rows: range, block: int, threads: int, per_thread: bool = False) -> Blocks:
    """Rows for a parallel kernel. The cuts ignore the thread count, unless `per_thread`."""
    threads = min(threads, MOST_BLOCKS)
    if threads > _pool.seats and threads > 1:
        _pool.grow_to(threads)
    most = threads if per_thread else MOST_BLOCKS
    return Blocks(rows.start, rows.stop, block, most, threads, _pool.board)
