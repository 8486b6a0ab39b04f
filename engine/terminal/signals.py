"""Ctrl-C and other requests to end.

Python runs a signal's handler only between two bytecodes, which a long kernel puts off. So a
thread also hears each Ctrl-C, through the wakeup socket, and it is that thread that stops at once.
"""

import contextlib
import os
import signal
import socket
import sys
import threading
import time
from collections.abc import Callable, Iterator
from typing import Any

INTERRUPTED = 130
_REQUESTS_TO_END = ("SIGINT", "SIGTERM", "SIGHUP", "SIGBREAK")
"""Ctrl-C, `kill` or a batch queue's time limit, a closed terminal, and Windows' Ctrl-Break."""
_ECHO_SECONDS = 0.1
"""A launcher such as `timeout` passes on a Ctrl-C that this process has already had."""
_CLEANUP_SECONDS = 2

_requested = threading.Event()
_has_work = threading.Event()
_cleanups: list[Callable[[], object]] = []


def watch() -> None:
    """From now on Ctrl-C ends the process at once, except inside `interruption`."""
    reader, writer = socket.socketpair()
    writer.setblocking(False)
    threading.Thread(target=_listen, args=[reader], name="Ctrl-C", daemon=True).start()
    signal.set_wakeup_fd(writer.detach())
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, _request)


def handle(handler: Callable[..., object], *names: str) -> dict[int, Any]:
    """Handle those of the signals that this system has and does not ignore, as nohup does.

    Returns the handlers that they had.
    """
    numbers = (getattr(signal, name) for name in names if hasattr(signal, name))
    heard = (number for number in numbers if signal.getsignal(number) is not signal.SIG_IGN)
    return {number: signal.signal(number, handler) for number in heard}


def raise_on_ctrl_c() -> None:
    """Undo `watch`, for a command that tidies up after a KeyboardInterrupt."""
    signal.set_wakeup_fd(-1)
    handle(signal.default_int_handler, *_REQUESTS_TO_END)


@contextlib.contextmanager
def interruption() -> Iterator[threading.Event]:
    """Turn a request to end into a flag, so that the tick ends whole and the output is written."""
    _has_work.set()
    previous = handle(_request, *_REQUESTS_TO_END)
    try:
        yield _requested
    finally:
        for number, handler in previous.items():
            signal.signal(number, handler)
        _has_work.clear()


@contextlib.contextmanager
def on_sudden_stop(cleanup: Callable[[], object]) -> Iterator[None]:
    """A sudden stop runs no `finally`. It calls `cleanup` on another thread, and waits briefly."""
    _cleanups.append(cleanup)
    try:
        yield
    finally:
        _cleanups.remove(cleanup)


def _request(*_: object) -> None:
    _requested.set()


def _listen(reader: socket.socket) -> None:
    first: float | None = None
    while heard := reader.recv(1):
        if heard[0] != signal.SIGINT:
            continue
        if first is None and _has_work.is_set():
            first = time.monotonic()
            print("Stopping after this tick. Another Ctrl-C stops at once.", file=sys.stderr)
        elif first is None:
            _stop("Interrupted.")
        elif time.monotonic() > first + _ECHO_SECONDS:
            _stop("Stopped at once, without writing the rest.")


def _stop(message: str) -> None:
    def run_cleanups() -> None:
        for cleanup in _cleanups[::-1]:
            with contextlib.suppress(Exception):
                cleanup()
        print(message, file=sys.stderr, flush=True)

    cleaner = threading.Thread(target=run_cleanups, daemon=True)
    cleaner.start()
    cleaner.join(_CLEANUP_SECONDS)
    os._exit(INTERRUPTED)
