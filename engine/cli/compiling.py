"""Compiles a world's systems, with a word and a bar if that will take a while."""

from ..ecs.simulation import BaseSimulation
from ..jit.timing import on_first_compile
from ..terminal.progress import progress
from ..terminal.streams import say


def compile_with_progress(sim: BaseSimulation) -> None:
    news = f"Compiling {sim.world.name} for this computer. Later starts will be quick."
    count = len(sim.world.systems)
    with on_first_compile(lambda: say(news)), progress("Compiling", count) as show:
        sim.compile(lambda _, done, total: show(done * count // total))
