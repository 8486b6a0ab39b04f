"""Runs jobs in processes on this computer."""

import contextlib
import json
import subprocess
import threading
from collections.abc import Generator, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from queue import Empty, SimpleQueue

from ..terminal.workers import start_worker
from .job import KILLED, MOST_ATTEMPTS, Job, Outcome, to_json

_PATIENCE_SECONDS = 2


class _Worker:
    """One process for one run at a time, so that a death costs only that run."""

    def __init__(self) -> None:
        self._process: subprocess.Popen[str] | None = None
        self._lock = threading.Lock()
        self._closed = False

    def run(self, job: Job) -> Outcome:
        for _ in range(MOST_ATTEMPTS):
            with self._lock:
                if self._closed:
                    break
                process = self._process = self._process or start_worker(f"{__package__}.worker")
            assert process.stdin
            assert process.stdout
            with contextlib.suppress(OSError, ValueError):  # a broken pipe, or half an answer
                print(to_json(job), file=process.stdin, flush=True)
                return Outcome(**json.loads(process.stdout.readline()))
            self._end()
        return Outcome(KILLED)

    def close(self) -> None:
        self._closed = True
        self._end()

    def _end(self) -> None:
        with self._lock:
            process, self._process = self._process, None
        if process and process.stdin and process.stdout:
            with contextlib.suppress(OSError):
                process.stdin.close()
            with contextlib.suppress(subprocess.TimeoutExpired):
                process.wait(_PATIENCE_SECONDS)
            process.kill()
            process.wait()
            process.stdout.close()


@contextlib.contextmanager
def local_workers(count: int) -> Iterator[list[_Worker]]:
    """Each starts at its first run. Those under way end with the block."""
    pool = [_Worker() for _ in range(count)]
    try:
        yield pool
    finally:
        for worker in pool:
            worker.close()


def run_locally(
    jobs: Iterable[tuple[int, Job]], pool: list[_Worker], halt: threading.Event
) -> Generator[tuple[int, Outcome], None, None]:
    """Yield outcomes as they come; after a `halt`, those that have."""
    idle: SimpleQueue[_Worker] = SimpleQueue()
    for worker in pool:
        idle.put(worker)

    def run(number: int, job: Job) -> tuple[int, Outcome]:
        worker = idle.get()
        try:
            return number, worker.run(job)
        finally:
            idle.put(worker)

    threads = ThreadPoolExecutor(len(pool))
    done: SimpleQueue[Future[tuple[int, Outcome]]] = SimpleQueue()
    try:
        awaited = 0
        for numbered in jobs:
            threads.submit(run, *numbered).add_done_callback(done.put)
            awaited += 1
        while awaited and not halt.is_set():
            with contextlib.suppress(Empty):
                yield done.get(timeout=0.1).result()
                awaited -= 1
        for _ in range(done.qsize()):
            yield done.get().result()
    finally:
        threads.shutdown(wait=False, cancel_futures=True)
