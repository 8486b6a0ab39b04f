"""Times one target: the whole run, each system, and how it scales with threads."""

import gc
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from ..jit.timing import compile_timer
from ..loading.simulation import Simulation


@dataclass(frozen=True)
class Timing:
    threads: int
    ticks: int
    seconds: float
    """Stepping only: compiling and set-up are left out."""
    entity_ticks: int
    systems: dict[str, float]
    """Seconds in each. The rest went on births, deaths and charts."""
    hash: str
    peak_megabytes: float | None
    """Of the whole process so far."""


def time_runs(
    start: Callable[[int], Simulation], threads: Sequence[int], ticks: int
) -> Iterator[Timing]:
    """Step the same run afresh on each number of threads."""
    gc.collect()
    start(threads[0]).step(min(ticks, 3))  # kernels that plain systems call load on first use
    for count in threads:
        gc.collect()  # or the last simulation would count towards the peak
        yield _time(start(count), ticks)


def _time(sim: Simulation, ticks: int) -> Timing:
    sim.compile()
    with compile_timer() as compiling:
        began = time.perf_counter()
        sim.step(ticks)
        seconds = time.perf_counter() - began - compiling()
    return Timing(
        sim.threads, ticks, seconds, sim.entity_ticks, sim.timings(), sim.hash(), _peak_megabytes()
    )


def _peak_megabytes() -> float | None:
    if sys.platform == "win32":
        return None
    import resource  # noqa: PLC0415 - Windows lacks it

    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return peak / (1 << 20 if sys.platform == "darwin" else 1 << 10)
