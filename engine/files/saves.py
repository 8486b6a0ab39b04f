"""`.world` files: a zip of `manifest.json` and one `.npy` for each array."""

import contextlib
import json
import math
import zipfile
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
from numpy.lib import format as npy

from ..ecs.components import Array
from ..ecs.snapshot import Snapshot
from ..errors import MALFORMED, DamagedFileError, InputError
from .disk import MOST_TEXT_BYTES, reason, replacing

SAVE_FORMAT, SAVE_VERSION = "animalcule save", 1
MOST_UNPACKED_BYTES = 8 << 30
_UNREADABLE = (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, SyntaxError)


@contextlib.contextmanager
def blaming(path: Path) -> Iterator[None]:
    """Turn whatever a damaged file provokes into one clear message."""
    try:
        yield
    except InputError as error:
        if type(error) is not InputError:  # a mod's mistake, not the file's
            raise
        raise error if str(path) in str(error) else InputError(f"{path}: {error}") from None
    except OSError as error:
        raise InputError(f"cannot read {path}: {reason(error)}.") from None
    except (*MALFORMED, *_UNREADABLE) as error:
        cause = f"it lacks {error}" if isinstance(error, KeyError) else error
        raise DamagedFileError(f"{path} is damaged: {cause}. Try another copy of it.") from None


def write_archive(path: Path, manifest: dict[str, Any], arrays: dict[str, Array]) -> None:
    with (
        replacing(path) as partial,
        zipfile.ZipFile(partial, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive,
    ):
        archive.writestr("manifest.json", json.dumps(manifest))
        for name, array in arrays.items():
            with archive.open(f"{name}.npy", "w", force_zip64=True) as member:
                npy.write_array(member, array, version=(2, 0), allow_pickle=False)


def read_archive(path: Path, kind: str, version: int) -> tuple[dict[str, Any], dict[str, Array]]:
    with blaming(path), zipfile.ZipFile(path) as archive:
        members = archive.infolist()
        too_big = sum(member.file_size for member in members) > MOST_UNPACKED_BYTES
        if too_big or archive.getinfo("manifest.json").file_size > MOST_TEXT_BYTES:
            raise InputError(
                f"it unpacks to more than the limit of {MOST_UNPACKED_BYTES >> 30} GB."
            )
        manifest = json.loads(archive.read("manifest.json"))
        if manifest["format"] != kind:
            raise InputError(f"it is not an {kind}.")
        if manifest["version"] > version:
            raise InputError(
                f"it has format version {manifest['version']}, and this Animalcule reads up to "
                f"{version}. Upgrade Animalcule."
            )
        named = (member for member in members if member.filename.endswith(".npy"))
        return manifest, {member.filename[:-4]: _read_array(archive, member) for member in named}


def _read_array(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> Array:
    """Allocate by the bytes that are really there, not by what the header claims."""
    with archive.open(member) as file:
        read_header = {1: npy.read_array_header_1_0, 2: npy.read_array_header_2_0}
        shape, fortran_order, dtype = read_header[npy.read_magic(file)[0]](file)
        raw = file.read()
    if fortran_order or dtype.hasobject or math.prod(shape) * dtype.itemsize != len(raw):
        raise ValueError(f"{member.filename} is not the array that it claims to be")
    return np.frombuffer(raw, dtype).reshape(shape)


def write_save(snapshot: Snapshot, path: Path) -> None:
    manifest = {"format": SAVE_FORMAT, "version": SAVE_VERSION} | snapshot.facts
    write_archive(path, manifest, snapshot.arrays)


def read_save(path: Path) -> Snapshot:
    return Snapshot(*read_archive(path, SAVE_FORMAT, SAVE_VERSION))
