"""Runs jobs in processes on this computer."""

import contextlib
import json
import threading
from collections.abc import Generator, Iterable
from concurrent.futures import Future, ThreadPoolExecutor
from queue import Empty, SimpleQueue

from ..terminal.workers import Worker
from .job import KILLED, MOST_ATTEMPTS, Job, Outcome, to_json

_PATIENCE_SECONDS = 2


class _Worker:
    """One process for one run at a time, so that a death costs only that run."""

    def __init__(self) -> None:
        self._process: Worker | None = None
        self._lock = threading.Lock()
        self._closed = False

    def run(self, job: Job) -> Outcome:
        for _ in range(MOST_ATTEMPTS):
            with self._lock:
                if self._closed:
                    break
                process = self._process = self._process or Worker(f"{__package__}.worker")
            with contextlib.suppress(ValueError):  # it has died
                return Outcome(**json.loads(process.ask(to_json(job))))
            self._end()
        return Outcome(KILLED)

    def close(self) -> None:
        self._closed = True
        self._end()

    def _end(self) -> None:
        with self._lock:
            process, self._process = self._process, None
        if process:
            process.close(_PATIENCE_SECONDS)


class LocalPool:
    """Each worker starts at its first run. Closing it ends the runs that are under way."""

    def __init__(self, count: int, halt: threading.Event) -> None:
        self._workers, self._halt = [_Worker() for _ in range(count)], halt
        self._idle: SimpleQueue[_Worker] = SimpleQueue()
        for worker in self._workers:
            self._idle.put(worker)

    def close(self) -> None:
        for worker in self._workers:
            worker.close()

    def run(self, jobs: Iterable[tuple[int, Job]]) -> Generator[tuple[int, Outcome], None, None]:
        """Yield outcomes as they come; after a `halt`, those that have."""
        threads = ThreadPoolExecutor(len(self._workers))
        done: SimpleQueue[Future[tuple[int, Outcome]]] = SimpleQueue()
        try:
            awaited = 0
            for numbered in jobs:
                threads.submit(self._run_one, *numbered).add_done_callback(done.put)
                awaited += 1
            while awaited and not self._halt.is_set():
                with contextlib.suppress(Empty):
                    yield done.get(timeout=0.1).result()
                    awaited -= 1
            for _ in range(done.qsize()):
                yield done.get().result()
        finally:
            threads.shutdown(wait=False, cancel_futures=True)

    def _run_one(self, number: int, job: Job) -> tuple[int, Outcome]:
        worker = self._idle.get()
        try:
            return number, worker.run(job)
        finally:
            self._idle.put(worker)
