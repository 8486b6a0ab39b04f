"""What a Dask worker runs: one job, which gives up once nobody waits for it."""

import contextlib
import ctypes
import functools
import json
import os
import shutil
import threading
import uuid
from queue import Empty, SimpleQueue
from typing import Any

from .file_mirror import Mirror
from .job import run_job

_mirrors: dict[str, Mirror] = {}
_inboxes: dict[str, SimpleQueue[Any]] = {}
_lock = threading.Lock()


def run_job_remotely(sweep: str, job: str) -> tuple[str, str, str]:
    """Returns the outcome, and the worker and the folder from which to collect its files.

    `sweep` names the topic on which the sender hears requests for its own files.
    """
    from distributed import get_worker

    worker, outcomes = get_worker(), []
    task, mirror = worker.state.tasks[worker.get_current_task()], _mirror(sweep, worker)
    outbox = os.path.join(os.path.abspath(worker.local_directory), f"run-{uuid.uuid4().hex}")
    run = threading.Thread(
        target=lambda: outcomes.append(run_job(job, mirror, outbox)), daemon=True
    )
    run.start()
    while run.is_alive():
        # Dask only marks a task as cancelled. This ends it even inside a mod's endless loop.
        if task.state == "cancelled":
            thread, ending = ctypes.c_ulong(run.ident or 0), ctypes.py_object(SystemExit)
            ctypes.pythonapi.PyThreadState_SetAsyncExc(thread, ending)
        run.join(0.5)
    if not outcomes or json.loads(outcomes[0])["error"]:
        discard(outbox)
    if not outcomes:
        raise RuntimeError("the run was ended before it finished")
    return outcomes[0], worker.address, outbox


def piece_of(outbox: str, name: str, start: int, size: int) -> bytes:
    with open(os.path.join(outbox, name), "rb") as file:
        file.seek(start)
        return file.read(size)


def discard(outbox: str) -> None:
    shutil.rmtree(outbox, ignore_errors=True)


def _mirror(sweep: str, worker: Any) -> Mirror:
    with _lock:
        if sweep not in _mirrors:
            while _mirrors:
                _mirrors.popitem()[1].forget()
            _mirrors[sweep] = Mirror(functools.partial(_ask, sweep, worker))
        return _mirrors[sweep]


def _ask(sweep: str, worker: Any, kind: str, path: str) -> Any:
    inbox = _inboxes[ticket := uuid.uuid4().hex] = SimpleQueue()
    try:
        worker.log_event(sweep, {"asker": worker.address, "ticket": ticket, "for": [kind, path]})
        while True:
            with contextlib.suppress(Empty):  # a wait without end could not be cancelled
                return inbox.get(timeout=0.5)
    finally:
        del _inboxes[ticket]


def deliver(ticket: str, answer: Any) -> None:
    _inboxes.get(ticket, SimpleQueue()).put(answer)
