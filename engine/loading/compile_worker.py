"""Fills the kernel cache for another process.

A job is `compile WORLD [SYSTEM]`, `sort WORLD` for the kernels that move rows, or `warm WORLD`.
"""

import contextlib
import functools
import gc
import time
from typing import TYPE_CHECKING

from ..terminal.workers import lower_priority, serve

if TYPE_CHECKING:
    from ..ecs.simulation import BaseSimulation

_PLAYED_TICKS, _PLAYED_SECONDS = 5000, 2
"""Whichever ends first. By then there have been births, deaths and a census."""


def _answer(job: str) -> str:
    verb, world, *systems = job.split()
    if verb == "warm":
        lower_priority()
        _warm(world)
    elif verb == "sort":
        _sort(_empty(world))
    else:
        gc.disable()  # the process ends before its garbage matters
        sim = _empty(world)
        for binding in sim.runner.bindings:
            if binding.routine.name in systems:
                sim.runner.program.compile(sim, binding)
    return "done"


@functools.cache
def _empty(world: str) -> "BaseSimulation":
    from ..ecs.simulation import BaseSimulation
    from ..files.catalogue import Catalogue

    return BaseSimulation(Catalogue()[world], threads=1, empty=True)


def _sort(sim: "BaseSimulation") -> None:
    from ..ecs.components import Position

    sim.runner.compile(sim, [])
    for name, table in sim.tables.items():
        if Position in table:
            sim.sort_by_place(name)


def _warm(world: str) -> None:
    """Kernels that plain Python calls are found only by playing and looking."""
    from ..render.camera import Camera
    from ..render.frame import compose
    from .compiling import warm_mark
    from .targets import load

    sim = load(world, seed=1, threads=1)
    sim.step()
    overlays = [overlay.name for overlay in sim.world.overlays]
    for zoom in (1, 16):
        compose(sim, Camera(zoom=zoom), (1280, 720), overlays, on_failure=lambda _: None)
    deadline = time.process_time() + _PLAYED_SECONDS
    while sim.tick < _PLAYED_TICKS and time.process_time() < deadline:
        sim.step(10)
    with contextlib.suppress(OSError):
        warm_mark(world).touch()


if __name__ == "__main__":
    serve(lambda: _answer)
