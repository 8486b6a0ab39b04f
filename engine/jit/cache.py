"""The per-user kernel cache: one file for each function and argument types."""

import contextlib
import functools
import hashlib
import os
import pickle
import sys
import time
import uuid
from pathlib import Path
from typing import Any

import numba
import numpy as np
from numba.core import compiler, serialize
from numba.core.caching import NullCache
from numba.core.dispatcher import Dispatcher
from numba.core.runtime import rtsys

from ..folders import cache_folder
from .callees import calls_by_address
from .fingerprint import fingerprint

_UNUSED_DAYS = 60
_COMPILER_FILES = (
    "atomics",
    "callees",
    "checked",
    "compile",
    "crew",
    "lanes",
    "machine",
    "parallel",
    "rows",
)
_EXTENSIONS = hashlib.sha256(
    b"".join(Path(__file__).with_stem(name).read_bytes() for name in _COMPILER_FILES)
).hexdigest()


class KernelCache(NullCache):  # type: ignore[misc]
    """Stands in for numba's cache. An unwritable folder or a damaged file only costs time."""

    def __init__(self, dispatcher: Dispatcher) -> None:
        self._dispatcher = dispatcher

    def _path(self, signature: Any) -> Path:
        platform = (
            sys.version,
            numba.__version__,
            np.__version__,
            numba.config.BOUNDSCHECK,
            self._dispatcher.targetctx.codegen().magic_tuple(),
            _EXTENSIONS,
        )
        key = fingerprint(platform, self._dispatcher, tuple(getattr(signature, "args", signature)))
        return cache_folder() / "kernels" / f"{key}.kernel"

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        rtsys.initialize(target_context)  # the rest of numba's start-up is needed only to compile
        path = self._path(sig)
        try:
            stored = path.read_bytes()
            checksum, payload = stored[:32], stored[32:]
            if hashlib.sha256(payload).digest() != checksum:
                return None
            result = compiler.CompileResult._rebuild(target_context, *pickle.loads(payload))
        except (OSError, ImportError, AttributeError, pickle.UnpicklingError):
            return None
        with contextlib.suppress(OSError):
            path.touch()
        return result

    def save_overload(self, sig: Any, cres: Any) -> None:
        if cres.library.has_dynamic_globals or cres.lifted or calls_by_address(cres.library):
            return
        path = self._path(sig)
        partial = path.with_suffix(f".{uuid.uuid4().hex}")
        payload = serialize.dumps(cres._reduce())
        with contextlib.suppress(OSError):
            path.parent.mkdir(parents=True, exist_ok=True)
            partial.write_bytes(hashlib.sha256(payload).digest() + payload)
            os.replace(partial, path)
            _forget_unused(path.parent)


@functools.cache
def _forget_unused(folder: Path) -> None:
    cutoff = time.time() - _UNUSED_DAYS * 86_400
    for path in folder.iterdir():
        if path.stat().st_mtime < cutoff:
            path.unlink()
