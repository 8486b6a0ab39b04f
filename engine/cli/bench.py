"""`animalcule bench`: how fast a target steps, and where the time goes."""

import dataclasses
import json
import subprocess
import sys
from typing import TYPE_CHECKING, Annotated

import typer

from ..naming import counted
from ..terminal.signals import raise_on_ctrl_c
from ..terminal.streams import show
from . import options

if TYPE_CHECKING:
    from ..lab.benchmark import Timing
    from ..loading.simulation import Simulation

_USUAL_TICKS = 300


def bench(
    target: Annotated[
        str | None,
        typer.Argument(metavar="[TARGET]", help="Without it, each world's bench preset."),
    ] = None,
    ticks: Annotated[int | None, typer.Option(min=1, help="The default is the preset's.")] = None,
    threads: Annotated[
        int | None, typer.Option(help="Time only this many. The default is 1, 2, 4 and so on.")
    ] = None,
    seed: Annotated[int, typer.Option(help="The run to time.")] = 1,
    settings: options.Settings = None,
    mods: options.Mods = None,
    as_json: options.Json = False,
) -> None:
    """Measure ticks a second, time per system, peak memory and scaling with threads."""
    if target is None:
        _bench_every_world()
        return

    from ..jit.cores import available_cores
    from ..lab.benchmark import time_runs
    from ..loading.titles import preset_of
    from .waiting import compile_with_progress, explaining_slow_ticks

    def start(count: int) -> "Simulation":
        return options.open_with(target, seed, settings, mods, count, no_mods=True).sim

    cores = available_cores()
    doubling = sorted({*(1 << power for power in range(cores.bit_length())), cores})
    counts = doubling if threads is None else [threads]
    sim = start(counts[0])
    compile_with_progress(sim)
    ticks = ticks or preset_of(sim).bench_ticks or _USUAL_TICKS
    del sim
    with explaining_slow_ticks():
        timings = list(time_runs(start, counts, ticks))
    if as_json:
        show(json.dumps({"target": target, "runs": list(map(dataclasses.asdict, timings))}))
    else:
        _report(target, timings)


def _bench_every_world() -> None:
    """Each in a process of its own, so that its peak memory is its own."""
    from ..files.catalogue import Catalogue
    from ..files.presets import preset_paths

    raise_on_ctrl_c()  # which ends the other process too
    for world in Catalogue().working():
        if "bench" in preset_paths(world):
            line = [sys.executable, "-P", "-m", "animalcule", *sys.argv[1:], f"{world.name}/bench"]
            if status := subprocess.call(line):
                raise typer.Exit(status)


def _report(target: str, timings: list["Timing"]) -> None:
    def row(name: str, cells: list[str]) -> None:
        show(f"  {name:<34}" + "".join(f"{cell:>14}" for cell in cells))

    first = timings[0]
    population = first.entity_ticks / first.ticks
    show(f"{target}: {counted(first.ticks, 'tick')}, {population:,.0f} entities on average")
    row("threads", [str(t.threads) for t in timings])
    row("ticks/s", [f"{t.ticks / t.seconds:,.1f}" for t in timings])
    row("entity-ticks/s", [f"{t.entity_ticks / t.seconds:,.0f}" for t in timings])
    row("speed-up", [f"{first.seconds / t.seconds:.2f}x" for t in timings])
    for name in first.systems:
        row(f"  {name}", [f"{1000 * t.systems[name] / t.ticks:.3f} ms" for t in timings])
    rest = (max(t.seconds - sum(t.systems.values()), 0) / t.ticks for t in timings)
    row("  births, deaths and charts", [f"{1000 * seconds:.3f} ms" for seconds in rest])
    if (peak := timings[-1].peak_megabytes) is not None:
        show(f"  peak memory {peak:,.0f} MB")
    same = len({timing.hash for timing in timings}) == 1
    show(f"  hash {first.hash}" if same else "  THE HASHES DIFFER between thread counts")
