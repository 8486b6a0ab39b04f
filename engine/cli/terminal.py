"""Messages, progress and Ctrl-C. All of it goes to standard error."""

import contextlib
import signal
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


def say(message: str) -> None:
    print(message, file=sys.stderr, flush=True)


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

    def on_interrupt(*_: object) -> None:
        interrupted.set()
        signal.signal(signal.SIGINT, previous)

    previous = signal.signal(signal.SIGINT, on_interrupt)
    try:
        yield interrupted
    finally:
        signal.signal(signal.SIGINT, previous)
