"""`animalcule run`: step a world without graphics."""

import json
import math
import os
import time
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from ..errors import InputError
from . import options

if TYPE_CHECKING:
    from threading import Event

    from ..ecs.simulation import Simulation

_INTERRUPTED = 130


def run(
    target: options.Target,
    ticks: Annotated[
        int | None, typer.Option(min=0, help="How many more to step. A replay runs to its end.")
    ] = None,
    save: Annotated[Path | None, typer.Option(metavar="F.world", help="Save the end.")] = None,
    metrics: Annotated[Path | None, typer.Option(metavar="F.csv", help="Write metrics.")] = None,
    every: Annotated[
        int | None,
        typer.Option(min=1, help="Ticks between rows of metrics; at most 1,000 rows by default."),
    ] = None,
    chronicle: Annotated[Path | None, typer.Option(metavar="F.md", help="Write the story.")] = None,
    phylogeny: Annotated[
        Path | None, typer.Option(metavar="F.nwk", help="Write the family tree, as Newick.")
    ] = None,
    as_json: options.Json = False,
    seed: options.Seed = None,
    settings: options.Settings = None,
    mods: options.Mods = None,
    no_mods: options.NoMods = False,
    no_jit: options.NoJit = False,
    threads: options.Threads = None,
) -> None:
    """Step a world without graphics."""
    threads = options.choose_compiler(no_jit, threads)
    from ..chronicle.export import chronicle_markdown, phylogeny_newick
    from ..files.disk import check_writable, write_text
    from ..files.metrics import write_metrics
    from .terminal import compile_with_progress, interruption, say

    outputs = [path for path in (save, metrics, chronicle, phylogeny) if path]
    if len({path.resolve() for path in outputs}) < len(outputs):
        raise InputError("two outputs name the same file. Give each its own.")
    for path in outputs:
        check_writable(path)
        resaves = path is save and path.suffix.lower() == ".world"
        if os.path.realpath(path) == os.path.realpath(target) and path.exists() and not resaves:
            raise InputError(f"{path} is the file being run. Write to another.")
    if save and save.suffix.lower() == ".replay":
        raise InputError(f"{save}: --save writes a .world file. Replays are saved in the game.")
    sim = options.open_with(target, seed, settings, mods, threads, no_mods).sim
    if ticks is None:
        if sim.script is None:
            raise InputError("say how long to run, as in --ticks 1000.")
        ticks = sim.script.end - sim.tick
    if ticks:
        compile_with_progress(sim)
    with interruption() as interrupted:
        stride = (every or math.ceil(ticks / 1000) or 1) if metrics else 0
        seconds, rows = _step(sim, ticks, stride, interrupted)
        if save:
            sim.save(save)
    if metrics:
        write_metrics(metrics, rows)
    if chronicle:
        write_text(chronicle, chronicle_markdown(sim))
    if phylogeny:
        write_text(phylogeny, phylogeny_newick(sim))
    _report(sim, seconds, as_json)
    if interrupted.is_set():
        say(f"Interrupted at tick {sim.tick:,}. Everything up to there was written.")
        raise typer.Exit(_INTERRUPTED)


def _step(
    sim: "Simulation", ticks: int, stride: int, interrupted: "Event"
) -> tuple[float, list[dict[str, float]]]:
    """Return the seconds spent stepping, and a row of metrics every `stride` ticks if not 0."""
    from ..jit.timing import compile_timer
    from .terminal import progress

    rows = [{"tick": sim.tick, **sim.metrics()}] if stride else []
    seconds = shown = 0.0
    with progress("Stepping", ticks) as show, compile_timer() as compiling:
        for done in range(1, ticks + 1):
            start = time.perf_counter() - compiling()
            sim.step()
            seconds += time.perf_counter() - compiling() - start
            last = done == ticks or interrupted.is_set()
            if stride and (last or done % stride == 0):
                rows.append({"tick": sim.tick, **sim.metrics()})
            if last:
                break
            if seconds > shown + 0.1:
                show(done)
                shown = seconds
    return seconds, rows


def _report(sim: "Simulation", seconds: float, as_json: bool) -> None:
    measured = sim.metrics()
    if as_json:
        report = {
            "world": sim.world.name,
            "preset": sim.preset,
            "seed": sim.seed,
            "tick": sim.tick,
            "hash": sim.hash(),
            "seconds": seconds,
            "entity_ticks": sim.entity_ticks,
            "metrics": {k: v if math.isfinite(v) else None for k, v in measured.items()},
        }
        print(json.dumps(report))
        return
    name = "/".join(filter(None, (sim.world.name, sim.preset)))
    print(f"{name}, seed {sim.seed}, tick {sim.tick:,}, hash {sim.hash()}")
    if seconds:
        print(f"{seconds:.2f} s, {sim.entity_ticks / seconds:,.0f} entity-ticks/s")
    for metric, value in measured.items():
        print(f"  {metric:<24}{value:,.{0 if isinstance(value, int) else 4}f}")
