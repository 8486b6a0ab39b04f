"""Tells watchers of the files that Python uses, whoever asks: the engine, a world or a mod."""

import contextlib
import enum
import functools
import os
import sys
import threading
from collections.abc import Callable, Iterator
from typing import Any


class Access(enum.Enum):
    READ = enum.auto()
    WRITE = enum.auto()
    LIST = enum.auto()
    SEARCH = enum.auto()
    """An import looks through a folder."""


Watcher = Callable[[Access, str], None]
"""It is told an absolute path just before the access, which it can stop by raising."""

_WRITING = os.O_WRONLY | os.O_CREAT | os.O_TRUNC
_EVENTS = {
    "open": Access.READ,
    "sqlite3.connect": Access.READ,
    "os.rename": Access.WRITE,
    "os.listdir": Access.LIST,
    "os.scandir": Access.LIST,
}


class _Thread(threading.local):
    watchers: tuple[Watcher, ...] = ()
    is_telling = False


_thread = _Thread()
_process_watchers: list[Watcher] = []


@contextlib.contextmanager
def watching(watcher: Watcher) -> Iterator[None]:
    """Watch this thread, alongside any other watchers."""
    _install_hook()
    others, _thread.watchers = _thread.watchers, (*_thread.watchers, watcher)
    try:
        yield
    finally:
        _thread.watchers = others


def watch_process(watcher: Watcher) -> None:
    """Watch every thread from now on."""
    _install_hook()
    _process_watchers.append(watcher)


@functools.cache
def _install_hook() -> None:
    sys.addaudithook(_hook)


def _hook(event: str, arguments: tuple[Any, ...]) -> None:
    if event not in _EVENTS or _thread.is_telling or isinstance(arguments[0], int):
        return  # a descriptor was opened by name before
    access, name = _EVENTS[event], arguments[event == "os.rename"] or "."
    if event == "open" and arguments[2] & _WRITING:
        access = Access.WRITE
    elif access is Access.LIST and "importlib" in sys._getframe(1).f_globals.get("__name__", ""):
        access = Access.SEARCH
    _thread.is_telling = True  # a watcher may open files itself
    try:
        for watcher in (*_thread.watchers, *_process_watchers):
            watcher(access, os.path.abspath(os.fsdecode(name)))
    finally:
        _thread.is_telling = False
