"""Messages and progress. All of it goes to standard error."""

import contextlib
import os
import shlex
import subprocess
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING

from rich.console import Console
from rich.markup import escape
from rich.progress import MofNCompleteColumn, Progress

from ..errors import printable
from .signals import on_sudden_stop
from .streams import say as say

if TYPE_CHECKING:
    from ..ecs.simulation import Simulation

_console = Console(stderr=True)


def command_line(*words: str) -> str:
    """An `animalcule` command, quoted for this system's shell."""
    return (subprocess.list2cmdline if os.name == "nt" else shlex.join)(["animalcule", *words])


@contextlib.contextmanager
def status(message: str) -> Iterator[None]:
    if not _console.is_terminal:
        yield
        return
    with _console.status(escape(printable(message))) as spinner, on_sudden_stop(spinner.stop):
        yield


@contextlib.contextmanager
def progress(description: str, total: int) -> Iterator[Callable[[int], None]]:
    """Yield a function that takes the amount done. Only a terminal shows a bar."""
    columns = (*Progress.get_default_columns(), MofNCompleteColumn())
    hidden = not _console.is_terminal
    bar = Progress(*columns, console=_console, transient=True, disable=hidden)
    with bar, on_sudden_stop(bar.stop):  # or the terminal would be left without its cursor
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
