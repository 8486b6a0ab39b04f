"""Standard output and error: text stays text, and a full disk or closed terminal stops no work."""

import contextlib
import io
import logging
import os
import sys
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, TextIO

from ..errors import log, printable


def say(message: str) -> None:
    """A message, on standard error."""
    print(printable(message), file=sys.stderr, flush=True)


def show(result: str = "") -> None:
    """What the command was asked for, on standard output."""
    print(printable(result), flush=True)


def show_table(headings: Sequence[str], rows: Iterable[Sequence[str]], title: str = "") -> None:
    """On standard output. In a file or a pipe, a row keeps to one line."""
    from rich.console import Console  # noqa: PLC0415 - `--help` does not wait for it
    from rich.table import Column, Table  # noqa: PLC0415

    columns = (Column(printable(heading), overflow="fold") for heading in headings)
    table = Table(*columns, box=None, header_style="dim")
    for row in rows:
        table.add_row(*map(printable, row))
    console = Console(markup=False, highlight=False, emoji=False)
    console.width = console.width if console.is_terminal else 240
    if title:
        console.print(f"\n{title}", style="bold")
    console.print(table)


class ForgivingStream:
    """Notes a failure to write in place of raising it, so that the files are still written."""

    def __init__(self, stream: TextIO | None) -> None:
        self._stream = stream or io.StringIO()  # None if it was closed from the start
        self.failure: OSError | None = None

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)

    @contextlib.contextmanager
    def _noting_failure(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            self.failure = error
            # Python flushes again as it exits, and would complain of what is still buffered.
            with open(os.devnull, "wb") as nowhere:
                os.dup2(nowhere.fileno(), self._stream.fileno())

    def write(self, text: str) -> int:
        with self._noting_failure():
            self._stream.write(text)
        return len(text)

    def flush(self) -> None:
        with self._noting_failure():
            self._stream.flush()


def prepare_streams() -> ForgivingStream:
    """Returns standard output, whose failure is the command's."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # piped on Windows, it may lack π
    output = ForgivingStream(sys.stdout)
    sys.stdout, sys.stderr = output, ForgivingStream(sys.stderr)
    handler = logging.StreamHandler()
    handler.setFormatter(logging.Formatter("warning: %(message)s"))
    log.addHandler(handler)
    return output
