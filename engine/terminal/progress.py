"""Spinners and progress bars, on standard error."""

import contextlib
import os
import shlex
import subprocess
from collections.abc import Callable, Iterator

from rich.console import Console
from rich.markup import escape
from rich.progress import MofNCompleteColumn, Progress

from ..errors import printable
from .signals import on_sudden_stop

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
