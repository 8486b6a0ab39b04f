"""Runs jobs on a Dask cluster."""

import contextlib
import itertools
import json
import logging
import threading
from collections.abc import Generator, Iterable, Iterator
from concurrent.futures import CancelledError
from typing import Any

from ..errors import InputError
from .job import KILLED, Job, Outcome, carry_out, to_json

_CONNECT_SECONDS = 10
_log = logging.getLogger("animalcule")


@contextlib.contextmanager
def connect(address: str) -> Iterator[Any]:
    """Yield a Dask client."""
    if not address.strip():  # Dask would start a cluster of its own
        raise InputError("the scheduler's address is empty. Give one like tcp://127.0.0.1:8786.")
    try:
        from distributed import Client
    except ImportError:
        raise InputError('a cluster needs Dask: pip install "animalcule[cluster]"') from None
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


def run_on_cluster(
    jobs: Iterable[tuple[int, Job]], client: Any
) -> Generator[tuple[int, Outcome], None, None]:
    """Yield outcomes as they come. Dask itself redoes the runs of a worker that dies."""
    waiting, address = iter(jobs), client.scheduler.address
    running: dict[Any, int] = {}
    news = threading.Event()
    try:
        if not client.nthreads():
            _log.warning("%s has no workers yet. Waiting for one to join.", address)
        while True:
            # Dask blames a death on every task in that worker's queue, so none is left to queue.
            room = max(1, sum(client.nthreads().values())) - len(running)
            for number, job in itertools.islice(waiting, max(room, 0)):
                future = client.submit(carry_out, to_json(job), pure=False)
                future.add_done_callback(lambda _: news.set())
                running[future] = number
            if not running:
                return
            news.wait(timeout=1)  # workers may also have joined
            news.clear()
            for future in [future for future in running if future.done()]:
                yield running.pop(future), _outcome(future)
    except (OSError, CancelledError, RuntimeError, AttributeError) as error:
        if client.status == "running" and not isinstance(error, OSError | CancelledError):
            raise
        raise InputError(
            f"lost the scheduler at {address}. Finished runs are kept: "
            "give the same command again to resume."
        ) from None


def _outcome(future: Any) -> Outcome:
    from distributed import KilledWorker

    if isinstance(error := future.exception(), KilledWorker):
        return Outcome(KILLED)
    if error:
        return Outcome(f"{type(error).__name__}: {error}")
    return Outcome(**json.loads(future.result()))
