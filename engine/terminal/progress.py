"""Spinners and progress bars, on standard error."""

import contextlib
import os
import shlex
import subprocess
import time
from collections.abc import Callable, Iterator
from datetime import timedelta

from rich.console import Console
from rich.markup import escape
from rich.progress import MofNCompleteColumn, Progress

from ..errors import printable
from .signals import on_sudden_stop
from .streams import say

_LOG_SECONDS = 3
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
def progress(description: str, total: int, logs: bool = False) -> Iterator[Callable[[int], None]]:
    """Yield a function that takes the amount done.

    Only a terminal shows a bar. Elsewhere, one that `logs` writes a line now and then.
    """
    columns = (*Progress.get_default_columns(), MofNCompleteColumn())
    hidden = not _console.is_terminal
    bar = Progress(*columns, console=_console, transient=True, disable=hidden)
    with bar, on_sudden_stop(bar.stop):  # or the terminal would be left without its cursor
        task = bar.add_task(description, total=total)
        due = time.monotonic() + _LOG_SECONDS

        def show(done: int) -> None:
            nonlocal due
            bar.update(task, completed=done)
            if logs and hidden and time.monotonic() > due:
                state, due = bar.tasks[0], time.monotonic() + _LOG_SECONDS
                left = timedelta(seconds=min(state.time_remaining or 0, 10**9))
                say(f"{description}: {state.percentage:.0f}%, {left} left")

        yield show
