"""Runs one kernel over blocks of rows on several threads."""

import os
import threading
from collections.abc import Callable
from queue import SimpleQueue

_MOST_BLOCKS = 64

_Outcomes = SimpleQueue[BaseException | None]
_jobs: SimpleQueue[tuple[Callable[[], None], _Outcomes]] = SimpleQueue()
_workers: list[threading.Thread] = []


def available_cores() -> int:
    affinity = getattr(os, "sched_getaffinity", None)
    return len(affinity(0)) if affinity else os.cpu_count() or 1


def split(rows: range, block: int) -> list[range]:
    """Cut rows into blocks. The cuts ignore the thread count, so every count rounds alike."""
    size = block * max(1, -(-len(rows) // (block * _MOST_BLOCKS)))
    return [rows[start : start + size] for start in range(0, len(rows), size)]


def run_blocks(run: Callable[[range], object], blocks: list[range], threads: int) -> None:
    waiting = iter(blocks)

    def drain() -> None:
        for block in waiting:
            run(block)

    helpers = min(threads, len(blocks)) - 1
    if helpers < 1:
        drain()
        return
    while len(_workers) < helpers:
        _workers.append(threading.Thread(target=_work, name="kernel worker", daemon=True))
        _workers[-1].start()
    outcomes: _Outcomes = SimpleQueue()
    for _ in range(helpers):
        _jobs.put((drain, outcomes))
    try:
        drain()
    finally:
        failures = [outcomes.get() for _ in range(helpers)]
    for failure in failures:
        if failure:
            raise failure


def _work() -> None:
    while True:
        job, outcomes = _jobs.get()
        try:
            job()
        except BaseException as failure:
            outcomes.put(failure)
        else:
            outcomes.put(None)
        del job  # or an idle worker would keep a finished simulation's arrays alive


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_workers.clear)
