"""Runs jobs on a Dask cluster."""

import contextlib
import itertools
import json
import logging
import threading
import time
import uuid
from collections import Counter, deque
from collections.abc import Generator, Iterable, Iterator
from concurrent.futures import CancelledError
from pathlib import Path
from typing import Any

from ..errors import InputError, log, missing_extra
from ..files.disk import replacing
from .file_mirror import answer
from .job import KILLED, MOST_ATTEMPTS, Job, Outcome, to_json
from .remote import deliver, discard, piece_of, run_job_remotely

_CONNECT_SECONDS = 10
_STUCK_SECONDS = 5
_PIECE_BYTES = 8 << 20
_BUSY = ("executing", "long-running", "cancelled", "resumed")


@contextlib.contextmanager
def connect(address: str) -> Iterator[Any]:
    """Yield a Dask client."""
    if not address.strip():  # Dask would start a cluster of its own
        raise InputError("the scheduler's address is empty. Give one like tcp://127.0.0.1:8786.")
    try:
        from distributed import Client
    except ImportError:
        raise missing_extra("a cluster", "Dask", "cluster") from None
    try:
        client = Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError, RuntimeError) as error:
        raise InputError(
            f"cannot reach a Dask scheduler at {address}: {error}. Start one with "
            "`dask scheduler`, or leave the address out to run on this computer."
        ) from None
    # It logs a lost scheduler with pages of traceback, where we say so in a line.
    its_log = logging.getLogger("distributed.client")
    was_disabled, its_log.disabled = its_log.disabled, True
    try:
        with contextlib.closing(client):
            yield client
    finally:
        its_log.disabled = was_disabled


class _Dispatcher:
    """Keeps each worker that can work supplied with a run, and with the files that it asks for."""

    def __init__(self, jobs: Iterable[tuple[int, Job]], client: Any) -> None:
        self._waiting, self._client = iter(jobs), client
        self._topic = f"animalcule-{uuid.uuid4().hex}"
        self.running: dict[Any, tuple[int, Job]] = {}
        self.news = threading.Event()
        self._requests: deque[dict[str, Any]] = deque()
        self._finished, self._attempts = 0, Counter[int]()
        self._paused: dict[str, float] = {}
        """When each paused worker was last busy."""
        self._restarted: dict[str, int] = {}
        """For each nanny, how many runs had finished when it last restarted its worker."""
        client.subscribe_topic(self._topic, self._hear)

    def _hear(self, event: tuple[float, dict[str, Any]]) -> None:
        self._requests.append(event[1])
        self.news.set()

    def send_files(self) -> None:
        while self._requests:
            request = self._requests.popleft()
            reply = request["ticket"], answer(*request["for"])
            self._client.run(deliver, *reply, workers=[request["asker"]], on_error="ignore")

    def send_runs(self) -> None:
        threads = self._client.nthreads().items()
        # Dask blames a death on every task in that worker's queue, so none is left to queue.
        room = max(1, sum(count for worker, count in threads if worker not in self._paused))
        for number, job in itertools.islice(self._waiting, max(room - len(self.running), 0)):
            future = self._client.submit(run_job_remotely, self._topic, to_json(job), pure=False)
            future.add_done_callback(lambda _: self.news.set())
            self.running[future] = number, job

    def arrivals(self) -> Iterator[tuple[int, Outcome]]:
        for future in [future for future in self.running if future.done()]:
            number, job = self.running.pop(future)
            outcome = self._outcome(future, job)
            future.release()
            self._attempts[number] += 1
            if outcome or self._attempts[number] == MOST_ATTEMPTS:
                self._finished += 1
                yield number, outcome or Outcome(KILLED)
            else:
                self._waiting = itertools.chain([(number, job)], self._waiting)

    def _outcome(self, future: Any, job: Job) -> Outcome | None:
        """None if its worker was lost before its files had come."""
        from distributed import KilledWorker

        if isinstance(error := future.exception(), KilledWorker):
            return Outcome(KILLED)
        if error:
            return Outcome(f"{type(error).__name__}: {error}")
        text, worker, outbox = future.result()
        outcome = Outcome(**json.loads(text))
        for name in outcome.files:
            if not self._fetch(worker, outbox, name, Path(job.outbox, Path(name).name)):
                return None
        if outcome.files:
            self._client.run(discard, outbox, workers=[worker], on_error="ignore")
        return outcome

    def _fetch(self, worker: str, outbox: str, name: str, path: Path) -> bool:
        with replacing(path) as partial, partial.open("wb") as file:
            while True:
                asked = piece_of, outbox, name, file.tell(), _PIECE_BYTES
                piece = self._client.run(*asked, workers=[worker], on_error="ignore").get(worker)
                if piece is None or file.write(piece) < _PIECE_BYTES:
                    return piece is not None

    def revive_paused_workers(self) -> None:
        """Dask gives no task to a worker near its memory limit, which may then wait for ever."""
        workers = self._client.scheduler_info(n_workers=-1).get("workers", {})
        now = time.monotonic()
        paused = {name: facts for name, facts in workers.items() if facts["status"] == "paused"}
        for name in paused.keys() - self._paused.keys():
            limit = (paused[name]["memory_limit"] or 0) / 1e9
            log.warning("worker %s has paused, near its memory limit of %.2g GB.", name, limit)
        self._paused = {
            name: now if _is_busy(facts) else self._paused.get(name, now)
            for name, facts in paused.items()
        }
        stuck = [name for name, since in self._paused.items() if now - since > _STUCK_SECONDS]
        lost = [name for name in stuck if not self._revive(name, paused[name]["nanny"])]
        if lost and len(lost) == len(workers):
            raise InputError(
                "every worker has paused for lack of memory. Finished runs are kept: give the "
                "workers a higher --memory-limit, and the same command again to resume."
            )

    def _revive(self, worker: str, nanny: str | None) -> bool:
        """Take its runs back, and restart it unless that has failed or others would lose by it."""
        keys = set(self._client.processing([worker]).get(worker, ()))
        ours = [future for future in self.running if future.key in keys]
        self._client.cancel(ours)
        self._waiting = itertools.chain([self.running.pop(f) for f in ours], self._waiting)
        in_use = len(keys) > len(ours) or self._client.has_what([worker]).get(worker)
        if not nanny or in_use or self._restarted.get(nanny) == self._finished:
            return False
        self._restarted[nanny] = self._finished
        log.warning("restarting worker %s to free its memory.", worker)
        self._client.restart_workers([worker], raise_for_error=False)
        return True


def _is_busy(worker: dict[str, Any]) -> bool:
    return any(worker["metrics"].get("task_counts", {}).get(state) for state in _BUSY)


def run_on_cluster(
    jobs: Iterable[tuple[int, Job]], client: Any, halt: threading.Event
) -> Generator[tuple[int, Outcome], None, None]:
    """Yield outcomes as they come. Dask itself redoes the runs of a worker that dies.

    Runs under way at a `halt` end on their workers when the client is closed.
    """
    address, looked = client.scheduler.address, 0.0
    try:
        dispatcher = _Dispatcher(jobs, client)
        if not client.nthreads():
            log.warning("%s has no workers yet. Waiting for one to join.", address)
        while not halt.is_set():
            dispatcher.send_files()
            dispatcher.send_runs()
            if not dispatcher.running:
                return
            if time.monotonic() > looked + 1:
                dispatcher.revive_paused_workers()
                looked = time.monotonic()
            dispatcher.news.wait(timeout=0.5)  # workers may also have joined
            dispatcher.news.clear()
            yield from dispatcher.arrivals()
    except (OSError, CancelledError, RuntimeError, AttributeError) as error:
        if client.status == "running" and not isinstance(error, OSError | CancelledError):
            raise
        raise InputError(
            f"lost the scheduler at {address}. Finished runs are kept: "
            "give the same command again to resume."
        ) from None
