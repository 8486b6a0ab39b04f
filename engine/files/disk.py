"""Reading text as people save it, and writing so that a failure loses nothing."""

import codecs
import contextlib
import itertools
import json
import os
import uuid
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import tomli

from ..errors import InputError

MOST_TEXT_BYTES = 256 << 20


def reason(error: OSError) -> str:
    return (error.strerror or str(error)).lower()


def read_text(path: Path) -> str:
    try:
        with path.open("rb") as file:
            if os.fstat(file.fileno()).st_size > MOST_TEXT_BYTES:
                raise InputError(f"{path} is over the limit of {MOST_TEXT_BYTES >> 20} MB.")
            raw = file.read()
        notepad = raw.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
        text = raw.decode("utf-16" if notepad else "utf-8-sig")
        return text.replace("\r\n", "\n").replace("\r", "\n")
    except OSError as error:
        raise InputError(f"cannot read {path}: {reason(error)}.") from None
    except UnicodeError:
        raise InputError(f"{path} is not UTF-8 text. Save it again as UTF-8.") from None


def read_toml(path: Path) -> dict[str, Any]:
    text = read_text(path)
    try:
        return tomli.loads(text)
    except tomli.TOMLDecodeError as error:
        line = text.split("\n")[error.lineno - 1].strip()[:80]
        raise InputError(
            f"{path}, line {error.lineno}: not valid TOML: {error.msg}: {line}"
        ) from None
    except (RecursionError, ValueError) as error:
        raise InputError(f"{path}: not valid TOML: {error}.") from None


def read_json(path: Path) -> Any:
    text = read_text(path)
    try:
        return json.loads(text)
    except json.JSONDecodeError as error:
        raise InputError(f"{path}, line {error.lineno}: not valid JSON: {error.msg}.") from None
    except (RecursionError, ValueError):
        raise InputError(
            f"{path}: its JSON is nested too deeply or has an endless number."
        ) from None


def _beside(path: Path) -> Path:
    return path.with_name(f".{uuid.uuid4().hex[:12]}.partial{path.suffix}")


def _is_stream(path: Path) -> bool:
    """Such as /dev/stdout, which must be written to and never replaced."""
    return path.is_char_device() or path.is_fifo()


def check_writable(path: Path) -> None:
    """Fail before the work, not after it."""
    try:
        if path.is_dir():
            raise InputError(f"cannot write {path}: it is a folder. Name a file.")
        if path.exists() and not os.access(path, os.W_OK):
            raise InputError(f"cannot write {path}: it is read-only.")
        if _is_stream(path):
            return
        path.parent.mkdir(parents=True, exist_ok=True)
        probe = _beside(path)
        probe.touch()
        probe.unlink()
    except OSError as error:
        raise InputError(f"cannot write {path}: {reason(error)}. Choose another place.") from None


@contextlib.contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a file to write. It takes the place of `path` only once it is whole."""
    check_writable(path)
    if _is_stream(path):
        yield path
        return
    target = path.resolve()
    partial = _beside(target)
    try:
        yield partial
        with partial.open("r+b") as file:
            os.fsync(file.fileno())
        os.replace(partial, target)
    except OSError as error:
        raise InputError(f"cannot write {path}: {reason(error)}.") from None
    finally:
        partial.unlink(missing_ok=True)


def write_text(path: Path, text: str) -> None:
    with replacing(path) as partial:
        partial.write_text(text, encoding="utf-8", newline="")


def unused_path(wish: Path) -> Path:
    """`wish`, or the first numbered name beside it that is free."""
    numbered = (wish.with_stem(f"{wish.stem}-{number}") for number in itertools.count(2))
    return next(path for path in itertools.chain([wish], numbered) if not path.exists())
