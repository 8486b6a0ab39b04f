"""The outputs of a long job, which cost neither a finished file nor one of the job's inputs."""

import contextlib
import os
import shutil
from collections.abc import Callable, Iterable
from importlib.util import source_from_cache
from pathlib import Path

from ..errors import InputError
from .disk import (
    attempting,
    check_writable,
    claim_path,
    is_same_file,
    is_stream,
    put_in_place,
    scratch_beside,
)
from .reads import Access, watch_process


class Output:
    """Make it as the job starts: only the file that has the name now may be replaced."""

    def __init__(self, path: Path, inputs: "Inputs | None" = None) -> None:
        """A mod may first read one of the `inputs` when it is too late to refuse."""
        check_writable(path)
        self.path, self._inputs = path, inputs
        self.target = Path(os.path.realpath(path)) if path.is_symlink() else path
        self._found = self._version()

    def _version(self) -> tuple[int, int, int] | None:
        try:
            status = self.target.stat()
        except OSError:
            return None
        return status.st_size, status.st_ino, status.st_mtime_ns

    def may_replace(self, finished: bool) -> bool:
        """Work cut short replaces only an empty file."""
        is_input = self._inputs and self.path in self._inputs
        if self._found is None or self._found != self._version() or is_input:
            return False
        return finished or not self._found[0]

    def settle(self, written: Path, finished: bool) -> Path:
        """Move a file from its numbered name into place, if it may. Returns where it is."""
        if written in (self.path, self.target) or not self.may_replace(finished):
            return written
        with contextlib.suppress(OSError):
            shutil.copymode(self.target, written)
        put_in_place(written, self.target)
        return self.target

    def write(self, write: Callable[[Path], None], finished: bool = True) -> Path:
        """Returns the name that it got: a numbered one, if the file there has to stay."""
        if is_stream(self.path) or self.may_replace(finished):
            write(self.path)
            return self.path
        # The suffix chooses the format, and a link's target may have another.
        scratch = scratch_beside(self.target.with_name(self.path.name))
        with attempting("write", self.path), scratch as whole:
            try:
                write(whole)
                put_in_place(whole, name := claim_path(self.target))
            except InputError as error:
                raise InputError(str(error).replace(str(whole), str(self.path))) from None
        return self.path if name == self.target else name


class Inputs:
    """The files that the process reads from now on, whoever asks: the engine, a world or a mod."""

    def __init__(self, *known: Path) -> None:
        self._opened = set(map(str, known))
        watch_process(self._note)

    def _note(self, access: Access, path: str) -> None:
        if access is Access.READ:
            self._opened.add(_source_of(path))

    def __contains__(self, path: Path) -> bool:
        return path.is_file() and any(is_same_file(path, other) for other in list(self._opened))

    def refuse(self, outputs: Iterable[Path]) -> None:
        for path in filter(self.__contains__, outputs):
            raise InputError(f"{path} is the file being run, or one that it needs. Choose another.")


def _source_of(path: str) -> str:
    """An import opens only the cached bytecode, if there is some."""
    try:
        return source_from_cache(path) if path.endswith(".pyc") else path
    except ValueError:
        return path
