"""A mod's kernel sees globals as constants, so it is compiled again once they have changed."""

import operator
from types import FunctionType, ModuleType
from typing import Any

import numpy as np

from .checked import mod_kernels
from .fingerprint import is_library, names_loaded


class _Sight:
    """What a function's globals and closure hold now. It is far quicker than a fingerprint."""

    def __init__(self, function: FunctionType, compiled_from: str) -> None:
        self._function, self._names = function, sorted(names_loaded(function.__code__))
        self._compiled_from, self._values = compiled_from, self._look()
        self._arrays: list[tuple[Any, bytes]] = []
        self._is_whole = all(map(self._follows, self._values))

    def _look(self) -> list[Any]:
        cells = [cell.cell_contents for cell in self._function.__closure__ or ()]
        return [*map(self._function.__globals__.get, self._names), *cells]

    def _follows(self, value: Any) -> bool:
        """False for a thing that can change inside, unseen."""
        home = value.__name__ if isinstance(value, ModuleType) else getattr(value, "__module__", "")
        if isinstance(value, tuple):
            return all(map(self._follows, value))
        if isinstance(value, np.ndarray):
            self._arrays.append((value, value.tobytes()))
        elif isinstance(value, ModuleType) or (callable(value) and not self._has_sight(value)):
            return is_library(home) or str(home).partition(".")[0] == "animalcule"
        return not isinstance(value, list | bytearray)

    def _has_sight(self, value: Any) -> bool:
        """A mod's kernels have their own, and so do the plain functions beside them."""
        if isinstance(value, type):
            return not any(
                isinstance(v, FunctionType) and n[0] != "_" for n, v in vars(value).items()
            )
        is_helper = (
            isinstance(value, FunctionType) and value.__module__ == self._function.__module__
        )
        return is_helper or value in mod_kernels

    def holds(self, compiled_from: str) -> bool:
        return (
            self._is_whole
            and compiled_from == self._compiled_from
            and all(map(operator.is_, self._look(), self._values))
            and all(array.tobytes() == held for array, held in self._arrays)
        )


def forget_stale_kernels() -> None:
    kernels = list(mod_kernels)
    if not all(hasattr(k, "sight") and k.sight.holds(k._compiled_from) for k in kernels):
        for kernel in kernels:
            kernel.forget_if_stale()
            kernel.sight = _Sight(kernel.py_func.__wrapped__, kernel._compiled_from)
