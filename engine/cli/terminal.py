"""Messages, progress and Ctrl-C. All of it goes to standard error."""

import contextlib
import os
import shlex
import signal
import subprocess
import sys
import threading
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING

from rich.console import Console
from rich.markup import escape
from rich.progress import MofNCompleteColumn, Progress

if TYPE_CHECKING:
    from ..ecs.simulation import Simulation

_console = Console(stderr=True)
_REQUESTS_TO_END = ("SIGINT", "SIGTERM", "SIGBREAK")
"""Ctrl-C, `kill` or a batch queue's time limit, and Windows' Ctrl-Break."""


def say(message: str) -> None:
    print(message, file=sys.stderr, flush=True)


def command_line(*words: str) -> str:
    """An `animalcule` command, quoted for this system's shell."""
    return (subprocess.list2cmdline if os.name == "nt" else shlex.join)(["animalcule", *words])


def status(message: str) -> contextlib.AbstractContextManager[object]:
    return _console.status(escape(message)) if _console.is_terminal else contextlib.nullcontext()


@contextlib.contextmanager
def progress(description: str, total: int) -> Iterator[Callable[[int], None]]:
    """Yield a function that takes the amount done. Only a terminal shows a bar."""
    columns = (*Progress.get_default_columns(), MofNCompleteColumn())
    hidden = not _console.is_terminal
    with Progress(*columns, console=_console, transient=True, disable=hidden) as bar:
        task = bar.add_task(description, total=total)
        yield lambda done: bar.update(task, completed=done)


def compile_with_progress(sim: "Simulation") -> None:
    from numba.core import event

    class FirstMiss(event.Listener):  # type: ignore[misc]
        said = False

        def on_start(self, _: object) -> None:
            if not self.said:
                say(f"Compiling {sim.world.name} for this computer. Later starts will be quick.")
                self.said = True

        def on_end(self, _: object) -> None:
            pass

    with (
        event.install_listener("numba:compile", FirstMiss()),
        progress("Compiling", len(sim.world.systems)) as show,
    ):
        sim.compile(lambda _, done, total: show(done * len(sim.world.systems) // total))


@contextlib.contextmanager
def interruption() -> Iterator[threading.Event]:
    """Turn the first Ctrl-C into a flag, so that the tick ends whole and the output is written."""
    interrupted = threading.Event()
    numbers = [getattr(signal, name) for name in _REQUESTS_TO_END if hasattr(signal, name)]
    previous = {number: signal.getsignal(number) for number in numbers}

    def on_interrupt(number: int, _: object) -> None:
        interrupted.set()
        if number == signal.SIGINT:  # a second one insists
            signal.signal(number, previous[number])

    for number in numbers:
        signal.signal(number, on_interrupt)
    try:
        yield interrupted
    finally:
        for number, handler in previous.items():
            signal.signal(number, handler)
