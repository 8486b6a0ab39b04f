"""Compiles on the other cores. Workers only fill the cache, so if one fails it costs only time."""

import atexit
import contextlib
import os
import subprocess
import threading
from collections.abc import Iterator, Sequence
from pathlib import Path

from ...presets import GALLERY_ORDER
from ..ecs.binding import Binding
from ..ecs.system import System
from ..ecs.world import World
from ..files.catalogue import Catalogue
from ..files.saves import this_installation
from ..jit.cache import compiler_key, kernels_folder
from ..jit.compile import JIT_IS_OFF, is_built_in_kernel, is_loaded
from ..jit.cores import available_cores
from ..jit.fingerprint import fingerprint, size_of
from ..jit.timing import on_first_compile
from ..terminal.workers import Worker

_MOST_WORKERS = 7
_SYSTEMS_A_WORKER = 2
"""At least, since starting one costs as much as compiling them."""


class Workers:
    """They take jobs from the front of the queue, and end when it is empty."""

    def __init__(self, greeting: str, jobs: Sequence[str], count: int) -> None:
        """A worker claims no job until it has answered the `greeting`, and so has started."""
        self.queue, self.running = list(jobs), set[str]()
        self.changed = threading.Condition()
        self._processes: list[subprocess.Popen[str]] = []
        with contextlib.suppress(OSError, ValueError):
            for _ in range(count):
                worker = Worker(f"{__package__}.compile_worker", quiet=True)
                self._processes.append(worker.process)
                threading.Thread(target=self._feed, args=[worker, greeting], daemon=True).start()
        atexit.register(self.close)

    def _feed(self, worker: Worker, job: str) -> None:
        while job:
            is_alive = worker.ask(job)
            with self.changed:
                self.running.discard(job)
                self.changed.notify_all()
                if job := self.queue.pop(0) if is_alive and self.queue else "":
                    self.running.add(job)
        worker.close()

    def wait_for(self, job: str) -> None:
        with self.changed:
            while job in self.running:
                self.changed.wait(0.1)  # on Windows, Ctrl-C does not end a longer wait

    def close(self) -> None:
        atexit.unregister(self.close)
        for process in self._processes:
            process.kill()
            process.wait()


_at_work: dict[str, Workers] = {}
"""By the name of their world."""
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_at_work.clear)


def helped(world: World, threads: int) -> contextlib.AbstractContextManager[None]:
    """Once a kernel is missed in the cache, workers begin on the world's systems."""
    return _listening(world, threads) if world.name in GALLERY_ORDER else contextlib.nullcontext()


@contextlib.contextmanager
def _listening(world: World, threads: int) -> Iterator[None]:
    try:
        with on_first_compile(lambda: _begin(world, threads), is_built_in_kernel):
            yield
    except BaseException:
        dismiss(world)
        raise


def _begin(world: World, threads: int) -> None:
    """Mods' code stays in this process, since to import it again would be to run it again."""
    if threads < 2 or world.name in _at_work or world.name not in GALLERY_ORDER or not _can_cache():
        return
    own = {system.function for system in Catalogue()[world.name].schedule}
    systems = [s for s in world.schedule if s.function in own and s.is_compiled and not s.checked]
    systems = [system for system in systems if not is_loaded(system.kernel)]
    systems.sort(key=lambda system: (_can_wait(system), -size_of(system.kernel)))
    count = min(
        threads - 1, available_cores() - 1, len(systems) // _SYSTEMS_A_WORKER, _MOST_WORKERS
    )
    if count:
        jobs = [_job(world, system.name) for system in systems]
        jobs.insert(1, f"sort {world.name}")  # or the first tick would, on one core
        _at_work[world.name] = Workers(f"compile {world.name}", jobs, count)


def _job(world: World, system: str) -> str:
    return f"compile {world.name} {system}"


def _can_wait(system: object) -> bool:
    """It runs only after an event or a signal, which many games never see."""
    return isinstance(system, System) and bool(system.awaited or system.signal)


def _can_cache() -> bool:
    with contextlib.suppress(OSError):
        kernels_folder().mkdir(parents=True, exist_ok=True)
    return os.access(kernels_folder(), os.W_OK)


def in_turn(world: World, bindings: Sequence[Binding], hurried: bool) -> Iterator[Binding]:
    """First those that no worker has or will have, then the smallest, and last the unfinished.

    If `hurried`, those that can wait are left to the workers.
    """
    left = list(bindings)
    while left and not is_helped(world):
        yield left.pop(0)
    while left and (workers := _at_work.get(world.name)):
        with workers.changed:
            turns = [*reversed(workers.queue), *workers.running]
            places = {job: place for place, job in enumerate(turns)}
            if hurried:
                theirs = [b for b in left if _job(world, b.routine.name) in places]
                left = [b for b in left if not (b in theirs and _can_wait(b.routine))]
            if not left:
                return
            left.sort(key=lambda binding: places.get(_job(world, binding.routine.name), -1))
            if (job := _job(world, left[0].routine.name)) in workers.queue:
                workers.queue.remove(job)
        yield left.pop(0)
    yield from left


def is_helped(world: World) -> bool:
    return world.name in _at_work


def wait_for(world: World, system: str) -> None:
    if workers := _at_work.get(world.name):
        workers.wait_for(_job(world, system))


def dismiss(world: World) -> None:
    if workers := _at_work.pop(world.name, None):
        workers.close()


def warm_mark(world: str) -> Path:
    version = this_installation()["animalcule"]
    return kernels_folder() / f"{fingerprint(compiler_key(), version, world)}.warm"


def _is_cold(world: str) -> bool:
    is_wanted = not (JIT_IS_OFF or os.environ.get("ANIMALCULE_NO_WARMING"))
    return is_wanted and world in GALLERY_ORDER and not warm_mark(world).exists()


def begin_early(world: str, threads: int | None) -> None:
    """While the window opens, and before any kernel has been missed."""
    if _is_cold(world):
        _begin(Catalogue()[world], threads or available_cores())


def warm_worlds(first: str) -> None:
    """Compile, in idle time, whatever the built-in worlds may need later."""
    names = sorted(filter(_is_cold, GALLERY_ORDER), key=lambda name: name != first)
    if names and _can_cache():
        greeting, *jobs = (f"warm {name}" for name in names)
        Workers(greeting, jobs, 1)
