"""The per-user kernel cache: one file for each function and argument types."""

import contextlib
import functools
import hashlib
import io
import itertools
import os
import pickle
import secrets
import sys
import time
import uuid
from pathlib import Path
from typing import Any

import llvmlite.binding  # type: ignore[import-untyped]
import numba
import numpy as np
from numba.core import bytecode, compiler, environment, serialize
from numba.core.caching import NullCache
from numba.core.dispatcher import Dispatcher
from numba.core.registry import cpu_target
from numba.core.runtime import nrtdynmod, rtsys

from ..folders import cache_folder
from .apart import callees_apart, define
from .entries import entry_name
from .fingerprint import Opaque, fingerprint
from .libraries import calls_by_address

_UNUSED_DAYS = 60
_UNREADABLE = (OSError, ImportError, AttributeError, pickle.UnpicklingError)
_SETTINGS = (
    "BOUNDSCHECK",
    "DEBUGINFO_DEFAULT",
    "DEBUG_JIT",
    "DEBUG_NRT",
    "EXTEND_VARIABLE_LIFETIMES",
    "LLVM_REFPRUNE_FLAGS",
    "LLVM_REFPRUNE_PASS",
    "LOOP_VECTORIZE",
    "OPT",
    "SLP_VECTORIZE",
    "USING_SVML",
)
"""Those of numba's that shape machine code, besides the choice of processor."""
_EXTENSIONS = hashlib.sha256(
    b"".join(path.read_bytes() for path in sorted(Path(__file__).parent.glob("*.py")))
).hexdigest()


def _number_symbols_apart() -> None:
    """numba tells functions of one name apart by a counter, and the cache mixes processes."""
    bytecode.FunctionIdentity._unique_ids = itertools.count(secrets.randbits(60))


_number_symbols_apart()
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_number_symbols_apart)


def compiler_key() -> tuple[object, ...]:
    """All that decides machine code, besides the kernel itself."""
    return (
        sys.version,
        numba.__version__,
        np.__version__,
        llvmlite.__version__,
        [repr(getattr(numba.config, name)) for name in _SETTINGS],
        cpu_target.target_context.codegen().magic_tuple(),
        _EXTENSIONS,
    )


def kernels_folder() -> Path:
    return cache_folder() / "kernels"


class KernelCache(NullCache):  # type: ignore[misc]
    """Stands in for numba's cache. An unwritable folder or a damaged file only costs time."""

    def __init__(self, dispatcher: Dispatcher) -> None:
        self._dispatcher = dispatcher

    def _path(self, signature: Any) -> Path | None:
        """None for a kernel that uses something whose changes would go unseen."""
        arguments = tuple(getattr(signature, "args", signature))
        try:
            key = fingerprint(compiler_key(), self._dispatcher, arguments, strict=True)
        except Opaque:
            return None
        return kernels_folder() / f"{key}.kernel"

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        rtsys.initialize(target_context)  # the rest of numba's start-up is needed only to compile
        with contextlib.suppress(*_UNREADABLE):
            if path := self._path(sig):
                callees, parts = _read(path)
                for callee in callees:
                    define(callee)
                return _rebuilt(target_context, sig, *parts)
        return None

    def save_overload(self, sig: Any, cres: Any) -> None:
        if cres.library.has_dynamic_globals or cres.lifted or calls_by_address(cres.library):
            return
        if path := self._path(sig):
            _write(path, (callees_apart(cres.library), cres._reduce()))


class _Unpickler(pickle.Unpickler):
    def find_class(self, module: str, name: str) -> Any:
        found = super().find_class(module, name)
        return _environment if found is environment._rebuild_env else found


def _environment(module: str, *rest: Any) -> Any:
    """Compiled code reads no globals, and to import numba's array routines is to load scipy's."""
    return environment._rebuild_env("numba" if module.startswith("numba.") else module, *rest)


def _read(path: Path) -> Any:
    with path.open("rb") as file:
        checksum, payload = file.read(32), file.read()
    if hashlib.sha256(payload).digest() != checksum:
        raise pickle.UnpicklingError
    with contextlib.suppress(OSError):
        path.touch()
    return _Unpickler(io.BytesIO(payload)).load()


def _write(path: Path, contents: object) -> None:
    partial, payload = path.with_suffix(f".{uuid.uuid4().hex}"), serialize.dumps(contents)
    with contextlib.suppress(OSError):
        path.parent.mkdir(parents=True, exist_ok=True)
        partial.write_bytes(hashlib.sha256(payload).digest() + payload)
        os.replace(partial, path)
        _forget_unused(path.parent)


def _runtime(context: Any) -> Any:
    """numba would compile its runtime at each start, and so page in 20 MB of LLVM."""
    path = kernels_folder() / f"{fingerprint(compiler_key(), numba.config.NRT_STATS)}.runtime"
    with contextlib.suppress(*_UNREADABLE):
        return context.codegen().unserialize_library(_read(path))
    module, library = nrtdynmod.create_nrt_module(context)
    library.enable_object_caching()
    library.add_ir_module(module)
    _write(path, library.serialize_using_object_code())
    return library


nrtdynmod.compile_nrt_functions = _runtime


def _rebuilt(context: Any, asked: Any, library: Any, description: Any, *parts: Any) -> Any:
    """With its machine code alone. No caller links its LLVM code, which is many times larger."""
    name, kind, (machine_code, _) = library
    symbols = (
        description.mangled_name,
        description.llvm_cpython_wrapper_name,
        entry_name(description),
    )
    context.codegen()._engine._defined_symbols.update(symbols)
    bare = name, kind, (machine_code, llvmlite.binding.parse_assembly("").as_bitcode())
    result = compiler.CompileResult._rebuild(context, bare, description, *parts)
    # A class made at run time is unpickled as another, under which it would never be found again.
    signature = result.signature.replace(args=tuple(getattr(asked, "args", asked)))
    return result._replace(signature=signature, type_annotation="")


@functools.cache
def _forget_unused(folder: Path) -> None:
    cutoff = time.time() - _UNUSED_DAYS * 86_400
    for path in folder.iterdir():
        if path.stat().st_mtime < cutoff:
            path.unlink()
