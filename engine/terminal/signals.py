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

INTERRUPTED = 130
_REQUESTS_TO_END = ("SIGINT", "SIGTERM", "SIGHUP", "SIGBREAK")
"""Ctrl-C, `kill` or a batch queue's time limit, a closed terminal, and Windows' Ctrl-Break."""
_ECHO_SECONDS = 0.1
"""A launcher such as `timeout` passes on a Ctrl-C that this process has already had."""
_TIDYING_SECONDS = 2

_requested = threading.Event()
_has_work = threading.Event()
_tidiers: list[Callable[[], object]] = []


def watch() -> None:
    """From now on Ctrl-C ends the process at once, except inside `interruption`."""
    ear, mouth = socket.socketpair()
    mouth.setblocking(False)
    threading.Thread(target=_listen, args=[ear], name="Ctrl-C", daemon=True).start()
    signal.set_wakeup_fd(mouth.detach())
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, _request)


def raise_on_ctrl_c() -> None:
    """Undo `watch`, for a command that tidies up after a KeyboardInterrupt.

    Every request to end raises one, unless it is being ignored, as under nohup.
    """
    signal.set_wakeup_fd(-1)
    for number in (getattr(signal, name) for name in _REQUESTS_TO_END if hasattr(signal, name)):
        if signal.getsignal(number) is not signal.SIG_IGN:
            signal.signal(number, signal.default_int_handler)


@contextlib.contextmanager
def interruption() -> Iterator[threading.Event]:
    """Turn a request to end into a flag, so that the tick ends whole and the output is written."""
    names = [name for name in _REQUESTS_TO_END if hasattr(signal, name)]
    if "SIGHUP" in names and signal.getsignal(signal.SIGHUP) is signal.SIG_IGN:
        names.remove("SIGHUP")  # as under nohup
    numbers = [getattr(signal, name) for name in names]
    _has_work.set()
    previous = {number: signal.signal(number, _request) for number in numbers}
    try:
        yield _requested
    finally:
        for number, handler in previous.items():
            signal.signal(number, handler)
        _has_work.clear()


@contextlib.contextmanager
def on_sudden_stop(tidy: Callable[[], object]) -> Iterator[None]:
    """A sudden stop runs no `finally`. It calls `tidy`, on another thread, and waits a moment."""
    _tidiers.append(tidy)
    try:
        yield
    finally:
        _tidiers.remove(tidy)


def _request(*_: object) -> None:
    _requested.set()


def _listen(ear: socket.socket) -> None:
    first: float | None = None
    while heard := ear.recv(1):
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
    def tidy_up() -> None:
        for tidy in _tidiers[::-1]:
            with contextlib.suppress(Exception):
                tidy()
        print(message, file=sys.stderr, flush=True)

    tidying = threading.Thread(target=tidy_up, daemon=True)
    tidying.start()
    tidying.join(_TIDYING_SECONDS)
    os._exit(INTERRUPTED)
