"""The time that compiling takes."""

import contextlib
import functools
import gc
from collections.abc import Callable, Iterator
from typing import Any

from numba.core import event


class _CompileTimer(event.TimingListener):  # type: ignore[misc]
    def seconds(self) -> float:
        return float(self.duration) if self.done else 0.0


@contextlib.contextmanager
def compile_timer() -> Iterator[Callable[[], float]]:
    """Yield a clock that runs only while numba compiles, or loads from the cache."""
    with event.install_listener("numba:compiler_lock", _CompileTimer()) as timer:
        yield timer.seconds


class _FirstCompile(event.Listener):  # type: ignore[misc]
    def __init__(self, tell: Callable[[], None], counts: Callable[[object], bool]) -> None:
        self._tell, self._counts = functools.cache(tell), counts

    def on_start(self, start: Any) -> None:
        if self._counts(start.data["dispatcher"]):
            self._tell()

    def on_end(self, _: object) -> None:
        pass


def on_first_compile(
    tell: Callable[[], None], counts: Callable[[object], bool] = lambda _: True
) -> contextlib.AbstractContextManager[object]:
    """Call `tell` once if, inside the block, a kernel that `counts` is not found in the cache."""
    return event.install_listener("numba:compile", _FirstCompile(tell, counts))  # type: ignore[no-any-return]


@contextlib.contextmanager
def collector_paused() -> Iterator[None]:
    """numba makes millions of small objects, and looking them over for garbage is slow."""
    was_on = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_on:
            gc.enable()
