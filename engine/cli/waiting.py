"""What a command says when compiling, or a slow tick, would make it seem to have hung."""

import contextlib
import sys
import threading
import traceback
from collections.abc import Iterator

from ..ecs.binding import Binding
from ..ecs.program import Program
from ..ecs.signature import Role
from ..ecs.simulation import BaseSimulation
from ..jit.timing import on_first_compile
from ..terminal.progress import progress
from ..terminal.streams import say

_SLOW_SECONDS = 3


def compile_with_progress(sim: BaseSimulation) -> None:
    news = f"Compiling {sim.world.name} for this computer. Later starts will be quick."
    count = len(sim.world.systems)
    with on_first_compile(lambda: say(news)), progress("Compiling", count) as show:
        sim.compile(lambda _, done, total: show(done * count // total))


@contextlib.contextmanager
def explaining_slow_ticks() -> Iterator[None]:
    """A thread looks at the other threads' stacks once a second, so stepping pays nothing."""
    ended = threading.Event()
    threading.Thread(target=_look, args=[ended], name="slow ticks", daemon=True).start()
    try:
        yield
    finally:
        ended.set()


def _look(ended: threading.Event) -> None:
    last, seconds = None, 0
    while not ended.wait(1):
        tick, explanation = _tick_under_way() or (None, "")
        last, seconds = tick, seconds + 1 if tick and tick == last else 0
        if seconds >= _SLOW_SECONDS:
            say(explanation)
            return


def _tick_under_way() -> tuple[tuple[int, int], str] | None:
    """Which simulation and tick, and what to say of it. Compiling and debugging do not count."""
    for innermost in sys._current_frames().values():
        frames = [frame for frame, _ in traceback.walk_stack(innermost)]
        modules = [str(frame.f_globals.get("__name__")) for frame in frames]
        if any(module.partition(".")[0] in ("numba", "bdb") for module in modules):
            continue
        ours = (f for f, name in zip(frames, modules, strict=True) if ".engine.ecs." in name)
        owners = [frame.f_locals.get("self") for frame in ours]
        running = (owner.running if isinstance(owner, Program) else owner for owner in owners)
        binding = next((owner for owner in running if isinstance(owner, Binding)), None)
        sim = next((owner for owner in owners if isinstance(owner, BaseSimulation)), None)
        if binding is not None and sim is not None:
            tick = max(sim.tick, sim.layout.store.moment.tick)  # a compiled run may be ahead
            return (id(sim), tick), _explanation(sim, binding, tick)
    return None


def _explanation(sim: BaseSimulation, binding: Binding, tick: int) -> str:
    table, routine = binding.table, binding.routine
    crowd = "" if table is None else f", with {len(sim[table.name]):,} {table.name}"
    if any(need.role is Role.NEIGHBOURS for need in routine.flat_needs):
        advice = "Each looks at every neighbour in range: try fewer, more room or a shorter range."
    else:
        advice = "Unless it is caught in a loop, a smaller world would be quicker."
    return (
        f"Tick {tick:,} is very slow: after {_SLOW_SECONDS} s it is in {routine.name}{crowd}. "
        f"{advice}"
    )
