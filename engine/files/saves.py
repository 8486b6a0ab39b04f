"""`.world` files: a zip of `manifest.json` and one `.npy` for each array."""

import contextlib
import functools
import io
import json
import math
import platform
import tokenize
import zipfile
import zlib
from collections.abc import Iterable, Iterator
from importlib.metadata import version as version_of
from pathlib import Path
from typing import Any

import numpy as np
from numpy.lib import format as npy

from ..ecs.components import Array
from ..ecs.restoring import MOST_STATE_BYTES
from ..ecs.snapshot import Snapshot
from ..errors import MALFORMED, DamagedFileError, InputError, within
from .disk import MOST_TEXT_BYTES, attempting, replacing
from .parsing import MOST_NESTING, parse_json

SAVE_FORMAT, SAVE_VERSION = "animalcule save", 2
_MANIFEST = "manifest.json"
_MOST_HEADER_BYTES = 8192
_CHUNK_BYTES = 4 << 20
_UNREADABLE = (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError)
_BAD_HEADER = (SyntaxError, tokenize.TokenError, MemoryError, *MALFORMED)


@contextlib.contextmanager
def blaming(path: Path) -> Iterator[None]:
    """Turn whatever a damaged file provokes into one clear message."""
    try:
        with attempting("read", path):
            yield
    except InputError as error:
        if type(error) is not InputError:  # a mod's mistake, not the file's
            raise
        raise error if str(path) in str(error) else InputError(f"{path}: {error}") from None
    except (*MALFORMED, *_UNREADABLE) as error:
        cause = f"it lacks {error}" if isinstance(error, KeyError) else str(error)
        raise DamagedFileError(
            f"{path} is damaged: {cause:.300}. Try another copy of it."
        ) from None


@functools.cache
def this_installation() -> dict[str, str]:
    """What a replay's exactness depends on, besides its mods."""
    versions = {name: version_of(name) for name in ("animalcule", "numba", "numpy")}
    return versions | {"platform": f"{platform.system()} {platform.machine()}"}


def write_archive(
    path: Path, kind: str, version: int, facts: dict[str, Any], arrays: dict[str, Array]
) -> None:
    heading = {"format": kind, "version": version, "made_with": this_installation()}
    text = json.dumps(heading | {k: v for k, v in facts.items() if k not in heading}).encode()
    with within(f"{path} was not written, since it could not be opened:"):
        _check_sizes(len(text), (array.nbytes + _MOST_HEADER_BYTES for array in arrays.values()))
    with (
        replacing(path) as partial,
        zipfile.ZipFile(partial, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive,
    ):
        with archive.open(_MANIFEST, "w") as member:
            member.write(text)
        for name, array in arrays.items():
            with archive.open(f"{name}.npy", "w", force_zip64=True) as member:
                npy.write_array(member, array, _header_version(array), allow_pickle=False)


def _header_version(array: Array) -> tuple[int, int]:
    """Only version 3 can name a field in letters beyond Latin-1."""
    return (2, 0) if max(str(array.dtype.descr)) <= "\xff" else (3, 0)


def _check_sizes(manifest: int, arrays: Iterable[int]) -> None:
    if manifest > MOST_TEXT_BYTES:
        raise InputError(f"its manifest is over the limit of {MOST_TEXT_BYTES >> 20} MB.")
    if sum(arrays) > MOST_STATE_BYTES:
        raise InputError(f"it unpacks to more than the limit of {MOST_STATE_BYTES >> 30} GB.")


def _read_header(file: io.BytesIO) -> tuple[tuple[int, ...], bool, np.dtype[Any]]:
    """numpy publishes no reader for version 3, which is version 2 in UTF-8."""
    version = npy.read_magic(file)[0]
    if version != 3:
        return {1: npy.read_array_header_1_0, 2: npy.read_array_header_2_0}[version](file)
    text = file.read(int.from_bytes(file.read(4), "little")).decode()
    escaped = text.encode("ascii", "backslashreplace")
    return npy.read_array_header_2_0(io.BytesIO(len(escaped).to_bytes(4, "little") + escaped))


class Archive:
    """An open save or replay. No member is unpacked beyond the size that it declares."""

    def __init__(self, members: zipfile.ZipFile, kind: str, version: int) -> None:
        self._members = members
        if _MANIFEST not in members.namelist():
            raise InputError(f"it is a zip file, but not an {kind}. Unpack it first.")
        size = members.getinfo(_MANIFEST).file_size
        _check_sizes(size, (m.file_size for m in members.infolist() if m.filename != _MANIFEST))
        with self._open(_MANIFEST) as file:
            text = file.read(size).decode("utf-8-sig")
        # An imported file lies a few levels down in it.
        self.manifest: dict[str, Any] = parse_json(text, "its manifest", MOST_NESTING + 8)
        if self.manifest["format"] != kind:
            raise InputError(f"it is not an {kind}, but says {self.manifest['format']!r:.40}.")
        if type(written := self.manifest["version"]) is not int or written < 1:
            raise ValueError("its version is not a whole number")
        if written > version:
            raise InputError(
                f"it has format version {written}, and this Animalcule reads up to {version}. "
                "Upgrade Animalcule."
            )

    def arrays(self, names: Iterable[str]) -> dict[str, Array]:
        return {name: self._array(f"{name}.npy") for name in dict.fromkeys(names)}

    def _open(self, name: str) -> Any:
        try:
            member = self._members.getinfo(name)
        except KeyError:
            raise KeyError(name) from None
        # zipfile cannot bound what the other methods unpack to.
        if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise ValueError(f"{name} is packed by a method other than Deflate")
        return self._members.open(member)

    def _array(self, name: str) -> Array:
        with self._open(name) as file:
            head = io.BytesIO(file.read(_MOST_HEADER_BYTES))
            size = self._members.getinfo(name).file_size
            try:
                shape, fortran_order, dtype = _read_header(head)
                honest = math.prod(shape) * dtype.itemsize == size - head.tell()
            except _BAD_HEADER:
                honest = False
            if not honest or fortran_order or dtype.hasobject:
                raise ValueError(f"{name} is not the array that it claims to be")
            raw = np.empty(size - head.tell(), np.uint8)
            filled = head.readinto(raw.data)
            while chunk := file.read(_CHUNK_BYTES):
                raw.data[filled : filled + len(chunk)] = chunk
                filled += len(chunk)
        if filled != len(raw):
            raise ValueError(f"{name} is cut short")
        return np.frombuffer(raw, dtype).reshape(shape)


@contextlib.contextmanager
def open_archive(path: Path, kind: str, version: int) -> Iterator[Archive]:
    """Whatever goes wrong inside the block is blamed on the file."""
    with blaming(path), zipfile.ZipFile(path) as members:
        yield Archive(members, kind, version)


def write_save(snapshot: Snapshot, path: Path) -> None:
    for name, data in snapshot.facts.get("records", {}).items():
        try:
            json.dumps(data)
        except TypeError as error:
            raise InputError(f"{path} was not written. In the record {name}: {error}.") from None
    write_archive(path, SAVE_FORMAT, SAVE_VERSION, snapshot.facts, snapshot.arrays)


def read_save(path: Path) -> Snapshot:
    with open_archive(path, SAVE_FORMAT, SAVE_VERSION) as archive:
        return Snapshot(archive.manifest, archive.arrays(archive.manifest["arrays"]))
