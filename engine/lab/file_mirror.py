"""Where a worker finds the sender's files: in place, or in a mirror that fills as it is used."""

import contextlib
import os
import sys
import tempfile
import threading
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any

from ..errors import InputError
from ..files.inputs import Reads, is_users
from ..files.reads import watching
from ..mods.blame import known_mods
from ..mods.scripts import latest_scripts

MOST_BYTES = 256 << 20
_MOST_NAMES = 2000
Ask = Callable[[str, str], Any]
"""Has `answer` called on the sender's computer."""


class Workplace:
    """On the sender's own computer, everything is where it always was."""

    def __init__(self, prepare: Callable[[str, bool], None] | None = None) -> None:
        self.reads = Reads(prepare)
        self.saves: set[str] = set()
        """Those that runs have branched from, which are no inputs of a mod."""

    def local(self, theirs: str) -> str:
        return theirs

    def senders(self, text: str) -> str:
        """A path, or a message with paths in it, as the sender knows them."""
        return text

    @contextlib.contextmanager
    def entered(self, mods: Sequence[str], imports: Sequence[str], cwd: str) -> Iterator[None]:
        """Imports find what they found for the sender."""
        sys.path[:0] = added = [self.local(folder) for folder in imports]
        try:
            with watching(self.reads.note):
                yield
        finally:
            for folder in added:
                with contextlib.suppress(ValueError):
                    sys.path.remove(folder)


class Mirror(Workplace):
    """The sender's folders under a scratch root. A file is empty until it is first opened."""

    def __init__(self, ask: Ask) -> None:
        super().__init__(self._prepare)
        self._ask, self._lock = ask, threading.RLock()
        self._scratch = tempfile.TemporaryDirectory(prefix="animalcule-")
        self._root = os.path.realpath(self._scratch.name)
        self._listed: set[str] = set()
        self._fetched: set[str] = set()
        self._runs, self._home = 0, os.getcwd()

    def local(self, theirs: str) -> str:
        return os.path.join(self._root, *theirs.replace(":", "%3A").lstrip("/").split("/"))

    def senders(self, text: str) -> str:
        return text.replace(self._root, "")

    def _theirs(self, path: str) -> str:
        return Path(self.senders(path) or "/").as_posix()

    @contextlib.contextmanager
    def entered(self, mods: Sequence[str], imports: Sequence[str], cwd: str) -> Iterator[None]:
        has_code = bool(mods or imports)
        with self._lock:
            for folder in (*(os.path.dirname(mod) for mod in mods), *imports, *[cwd] * has_code):
                self._list(self.local(folder), "tree")
            for mod in mods:  # so that ../shared can be imported from
                self._prepare(os.path.dirname(os.path.dirname(self.local(mod))), listing=True)
            if has_code:
                os.chdir(self.local(cwd))
            self._runs += 1
        try:
            with super().entered(mods, imports, cwd):
                yield
        finally:
            with self._lock:
                self._runs -= 1
                if not self._runs:
                    os.chdir(self._home)

    def _prepare(self, path: str, listing: bool) -> None:
        if not os.path.join(path, "").startswith(self._root + os.sep) or "__pycache__" in path:
            return
        with self._lock:
            if listing:
                self._list(path, "folder")
            elif path not in self._fetched:
                self._fetch(path)

    def _list(self, folder: str, extent: str) -> None:
        found = extent + folder not in self._listed and self._ask(extent, self._theirs(folder))
        if not found:
            return
        for name in found:
            path = Path(folder, name)
            if name.endswith("/"):
                path.mkdir(parents=True, exist_ok=True)
            elif not path.exists():
                path.touch()
        self._listed.add(extent + folder)

    def _fetch(self, path: str) -> None:
        content = self._ask("file", self._theirs(path))
        if isinstance(content, str):
            raise InputError(content)
        if content is not None:
            Path(path).parent.mkdir(parents=True, exist_ok=True)
            Path(path).write_bytes(content)
        self._fetched.add(path)

    def forget(self) -> None:
        """The next sweep may bring other code under the same names."""
        read = self.reads.digests()
        for name, module in list(sys.modules.items()):
            namespace = getattr(module, "__dict__", {})
            file = str(namespace.get("__file__"))
            if file in read or self._root in f"{file}{namespace.get('__path__')}":
                del sys.modules[name]
        for path in [path for path in latest_scripts if path.is_relative_to(self._root)]:
            del latest_scripts[path]
            known_mods.pop(path, None)
        sys.path[:] = [folder for folder in sys.path if not str(folder).startswith(self._root)]


def senders_path(name: str) -> Path:
    """Undoes what `Mirror.local` does to a Windows drive."""
    return Path(name.lstrip("/\\").replace("%3A", ":", 1) if "%3A" in name[:5] else name)


def answer(kind: str, name: str) -> bytes | list[str] | str | None:
    """For a "file" its bytes, or why not. For a "folder" or "tree" its names. None if absent."""
    path = senders_path(name)
    if kind != "file":
        return _names(path, _MOST_NAMES if kind == "tree" else 0) if os.path.isdir(path) else None
    if not os.path.isfile(path):
        return None
    try:
        if path.stat().st_size > MOST_BYTES:
            return (
                f"{path} is over the {MOST_BYTES >> 20} MB that a cluster is sent. "
                "Put it on the workers, and have the mod open it by its full path there."
            )
        return path.read_bytes()
    except OSError as error:
        return f"cannot read {path}: {error.strerror}."


def _names(top: Path, most: int) -> list[str]:
    """All in `top`, and the nearest of those further down. A folder's name ends in a slash."""
    names, waiting = ["./"], deque([""])
    while waiting:
        folder = waiting.popleft()
        with contextlib.suppress(OSError), os.scandir(top / folder) as entries:
            for entry in entries:
                names.append(folder + entry.name + "/" * entry.is_dir())
                is_hidden = entry.name.startswith((".", "__"))
                if entry.is_dir() and not is_hidden and is_users(entry.path):
                    waiting.append(names[-1])
        if len(names) > most:
            break
    return names
