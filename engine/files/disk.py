"""Reading text as people save it, and writing so that a failure loses nothing."""

import contextlib
import itertools
import os
import re
import shutil
import time
import uuid
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import webencodings

from ..errors import InputError
from .parsing import advice_on_path, parse_json, parse_toml

MOST_TEXT_BYTES = 256 << 20
MOST_TOML_BYTES = 32 << 20
_PAUSES_FOR_A_LOCK = (0.05, 0.2, 0.5)
_scratch_files: set[Path] = set()


def reason(error: OSError) -> str:
    return (error.strerror or str(error)).lower()


@contextlib.contextmanager
def attempting(verb: str, path: object, advice: str = "") -> Iterator[None]:
    """An OSError from the block becomes an InputError: "cannot VERB PATH", and why."""
    try:
        yield
    except OSError as error:
        raise InputError(f"cannot {verb} {path}: {reason(error)}.{advice}") from None


def user_path(path: str | os.PathLike[str]) -> Path:
    """With `~` for the home folder. A lone name such as `~x.py` is a file like any other."""
    given = Path(path)
    return Path(os.path.expanduser(path)) if given.parts[1:] or given.name == "~" else given


def path_from(folder: Path, name: str) -> Path:
    """A path as a file in that folder gives it. It may have been written on Windows."""
    return folder / user_path(name.replace("\\", "/"))


def target_from(folder: Path, name: str) -> str:
    """Likewise for a TARGET, which stays as it is unless it names a file."""
    path = path_from(folder, name)
    return str(path.parent.resolve() / path.name) if path.suffix and os.path.isfile(path) else name


def toml_files(folders: Iterable[Path]) -> list[Path]:
    pattern = "[!.]*.[tT][oO][mM][lL]"  # macOS leaves `._NAME.toml` on shared disks
    return [path for folder in folders for path in sorted(folder.glob(pattern))]


def as_saved(path: Path) -> Path:
    """A settings file, which may have been saved as Keys.toml, or by Notepad as keys.toml.txt."""
    names = path.name, f"{path.name}.txt"
    others = (one for one in sorted(path.parent.glob("*")) if one.name.lower() in names)
    return path if path.exists() else next(filter(Path.is_file, others), path)


def _check_name(path: Path) -> None:
    if re.search("[\0\ud800-\udc7f]", name := str(path)):
        raise InputError(f"no file can be named {name!r:.200}.{advice_on_path(name)}")


def read_text(path: Path, most_bytes: int = MOST_TEXT_BYTES, encoding: str = "utf-8") -> str:
    """A byte order mark overrules the `encoding`. Raises InputError, naming the file."""
    _check_name(path)
    with attempting("read", path), path.open("rb") as file:
        size = os.fstat(file.fileno()).st_size  # 0 for a pipe or a device, however endless
        raw = file.read(size or most_bytes + 1) if size <= most_bytes else b""
    if max(size, len(raw)) > most_bytes:
        raise InputError(f"{path} is over the limit of {most_bytes >> 20} MB.")
    try:
        text: str = webencodings.decode(raw, encoding, errors="strict")[0]
    except UnicodeError:
        raise InputError(f"{path} is not UTF-8 text. Save it again as UTF-8.") from None
    return text.replace("\r\n", "\n").replace("\r", "\n")


def read_toml(path: Path) -> dict[str, Any]:
    """Within the limits on size and nesting. Raises InputError, naming the file."""
    return parse_toml(read_text(path, MOST_TOML_BYTES), path)


def read_json(path: Path) -> Any:
    """Within the limits on size and nesting. Raises InputError, naming the file."""
    return parse_json(read_text(path), path)


def _beside(path: Path) -> Path:
    return path.with_name(f".{uuid.uuid4().hex[:12]}.partial{path.suffix}")


@contextlib.contextmanager
def scratch_beside(path: Path) -> Iterator[Path]:
    """A hidden name in the same folder. Whatever has it at the end is deleted."""
    _scratch_files.add(scratch := _beside(path))
    try:
        yield scratch
    finally:
        _scratch_files.discard(scratch)
        with contextlib.suppress(OSError):
            scratch.unlink()


def discard_scratch_files() -> None:
    """For a process that is about to end in the middle of writing."""
    for scratch in list(_scratch_files):
        scratch.unlink(missing_ok=True)


def is_stream(path: Path) -> bool:
    """Such as /dev/stdout, which must be written to and never replaced."""
    return path.is_char_device() or path.is_fifo()


def is_same_file(first: str | os.PathLike[str], second: str | os.PathLike[str]) -> bool:
    """Neither need exist. Where both do, the file system says whether letter case matters."""
    try:
        return os.path.samefile(first, second)
    except OSError:
        return len({os.path.normcase(os.path.realpath(path)) for path in (first, second)}) == 1


def check_writable(path: Path) -> None:
    """Fail before the work, not after it."""
    _check_name(path)
    with attempting("write", path, " Choose another place."):
        if path.is_dir():
            raise InputError(f"cannot write {path}: it is a folder. Name a file.")
        if path.exists() and not os.access(path, os.W_OK):
            raise InputError(f"cannot write {path}: it is read-only.")
        if is_stream(path):
            return
        path.parent.mkdir(parents=True, exist_ok=True)
        probe = _beside(path)
        probe.touch()
        probe.unlink()


@contextlib.contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a file to write. It takes the place of `path` only once it is whole."""
    check_writable(path)
    target = Path(os.path.realpath(path))
    with attempting("write", path):
        if is_stream(path):
            yield path
            return
        with scratch_beside(target) as partial:
            yield partial
            with partial.open("r+b") as file:
                os.fsync(file.fileno())
            with contextlib.suppress(OSError):
                shutil.copymode(target, partial)
            put_in_place(partial, target)


def put_in_place(partial: Path, target: Path) -> None:
    """Windows refuses while a file is open: for a moment in a virus scanner, or long in Excel."""
    for pause in _PAUSES_FOR_A_LOCK:
        try:
            os.replace(partial, target)
        except PermissionError:
            time.sleep(pause)
        else:
            _sync_folder(target.parent)
            return
    os.replace(partial, spare := claim_path(target))
    raise InputError(
        f"cannot replace {target}, which another program may have open. The new file is {spare}."
    )


def _sync_folder(folder: Path) -> None:
    """So that the new name outlasts a power cut. Windows and some file systems cannot."""
    with contextlib.suppress(OSError):
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)


def write_text(path: Path, text: str) -> None:
    """In UTF-8. It takes the place of an earlier file only once it is whole."""
    with replacing(path) as partial:
        partial.write_text(text, encoding="utf-8", errors="replace", newline="")


def copy_file(source: Path, target: Path) -> None:
    with replacing(target) as partial:
        shutil.copyfile(source, partial)


def unused_path(wish: Path) -> Path:
    """`wish`, or the first numbered name beside it that is free."""
    numbered = (wish.with_stem(f"{wish.stem}-{number}") for number in itertools.count(2))
    return next(path for path in itertools.chain([wish], numbered) if not os.path.lexists(path))


def claim_path(wish: Path) -> Path:
    """Like `unused_path`, but it makes an empty file there, so no other process gets the name."""
    while True:
        with contextlib.suppress(FileExistsError):
            (path := unused_path(wish)).touch(exist_ok=False)
            return path
