"""The user's files that code has read, and whether they have changed since."""

import contextlib
import functools
import glob
import hashlib
import importlib.util
import os
import sys
import sysconfig
from collections.abc import Callable
from pathlib import Path

from ..folders import cache_folder
from .reads import Access

NO_FILE = "none"
_OUR_PACKAGES = ("", ".engine", ".systems", ".worlds", ".assets", ".presets")
_INSTALLED = ("site-packages", "dist-packages", ".dist-info", ".egg-info")


def digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:16]


def digest_of(path: str) -> str:
    """Of a file's bytes or, for `folder/*.suffix`, of the names that match."""
    folder, name = os.path.split(path)
    if os.path.isfile(path):
        with contextlib.suppress(OSError), open(path, "rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()[:16]
    elif name.startswith("*."):
        names = sorted(glob.glob(f"*{glob.escape(name[1:])}", root_dir=folder))
        return digest(ascii(names))
    return NO_FILE


def places_of(module: str) -> list[Path]:
    """A package's folders, or a lone module's file."""
    spec = importlib.util.find_spec(module)
    places = (spec.submodule_search_locations or [spec.origin or ""]) if spec else []
    return [Path(place) for place in places if place]


@functools.cache
def _foreign_folders() -> tuple[str, ...]:
    ours = (place for name in _OUR_PACKAGES for place in places_of(f"animalcule{name}"))
    folders = (sysconfig.get_path("stdlib"), cache_folder() / "kernels", "/proc", "/sys", *ours)
    return tuple(os.path.join(os.path.abspath(str(folder)), "") for folder in folders)


def is_users(path: str) -> bool:
    """As against Python's, an installed library's, or Animalcule's own."""
    installed = any(part.endswith(_INSTALLED) for part in path.split(os.sep))
    return not installed and not os.path.join(path, "").startswith(_foreign_folders())


class Reads:
    """The user's files that have been read, each with its digest.

    A worker's outlasts a run, since what one run imports the next uses without opening it.
    """

    def __init__(self, prepare: Callable[[str, bool], None] | None = None) -> None:
        """`prepare` is told of each path that is about to be opened, or else to be listed."""
        _foreign_folders()  # it imports, which is not safe inside another import
        self._prepare = prepare
        self._digests: dict[str, str] = {}
        self._stamps: dict[str, object] = {}
        self._written: set[str] = set()
        self._listed: set[str] = set()

    def digests(self) -> dict[str, str]:
        """What a mod writes is no input. In a folder that it lists, a new file of a kind is."""
        read = self._digests.keys() - self._written
        patterns = {_pattern(path) for path in read if os.path.dirname(path) in self._listed}
        for pattern in patterns - set(map(_pattern, self._written)) - self._digests.keys():
            if not pattern.endswith(("*", "*.py")):
                self._digests[pattern] = digest_of(pattern)
        return {path: d for path, d in self._digests.items() if path not in self._written}

    def note(self, access: Access, path: str) -> None:
        if path.endswith(".pyc") and is_users(path) and "__pycache__" in path:
            # The import then reads the source. Python itself misses an edit within one second.
            raise FileNotFoundError(path)
        if self._prepare:
            self._prepare(path, access in (Access.LIST, Access.SEARCH))
        if access is Access.LIST:
            self._listed.add(path)
        elif access is Access.WRITE:
            self._written.add(path)
        elif access is Access.READ and is_users(path) and not _is_on_import_path(path):
            self._read(path)

    def is_touched(self, path: str) -> bool:
        return self._stamps.get(path) != _stamp(path)

    def _read(self, path: str) -> None:
        if os.path.isdir(path):
            return
        if self.is_touched(path):
            self._stamps[path], now = _stamp(path), digest_of(path)
            if self._digests.setdefault(path, now) != now:
                self._digests[path] = "changed"


def _is_on_import_path(path: str) -> bool:
    """Python tries each entry as a zip file, even an editable install's, which names no file."""
    return any(os.path.abspath(entry) == path for entry in sys.path)


def _stamp(path: str) -> object:
    return (os.path.getmtime(path), os.path.getsize(path)) if os.path.isfile(path) else ()


def _pattern(path: str) -> str:
    return os.path.join(os.path.dirname(path), f"*{os.path.splitext(path)[1]}")
