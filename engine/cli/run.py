"""`animalcule run`: step a world without graphics."""

import contextlib
import itertools
import json
import math
import time
from collections.abc import Callable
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
    from ..files.disk import unused_path, user_path, write_text
    from ..files.metrics import write_metrics
    from .terminal import compile_with_progress, interruption, say

    save, metrics, chronicle, phylogeny = (
        user_path(path) if path else None for path in (save, metrics, chronicle, phylogeny)
    )
    _check_outputs(user_path(target), save, [p for p in (metrics, chronicle, phylogeny) if p])
    sim = options.open_with(target, seed, settings, mods, threads, no_mods).sim
    if ticks is None:
        if sim.script is None:
            raise InputError("say how long to run, as in --ticks 1000.")
        ticks = sim.script.end - sim.tick
    if ticks:
        compile_with_progress(sim)
    rows: list[dict[str, float]] = []
    writers: list[tuple[Path | None, Callable[[Path], None]]] = [
        (save, sim.save),
        (metrics, lambda path: write_metrics(path, rows)),
        (chronicle, lambda path: write_text(path, chronicle_markdown(sim))),
        (phylogeny, lambda path: write_text(path, phylogeny_newick(sim))),
    ]
    with interruption() as interrupted:
        stride = (every or -(-ticks // 1000) or 1) if metrics else 0
        try:
            seconds = _step(sim, ticks, stride, rows, interrupted)
        except Exception:
            # A half-done tick is not worth a save, and an older table is worth more than a stump.
            if metrics and len(rows) > 1:
                with contextlib.suppress(InputError):
                    write_metrics(stump := unused_path(metrics), rows)
                    say(f"The metrics up to tick {rows[-1]['tick']:,} are in {stump}.")
            raise
        _write_all(writers)
    _report(sim, seconds, as_json)
    if interrupted.is_set():
        say(f"Interrupted at tick {sim.tick:,}. Everything up to there was written.")
        raise typer.Exit(_INTERRUPTED)


def _check_outputs(target: Path, save: Path | None, others: list[Path]) -> None:
    from ..files.disk import check_writable, is_same_file

    outputs = [save, *others] if save else others
    if any(is_same_file(*pair) for pair in itertools.combinations(outputs, 2)):
        raise InputError("two outputs name the same file. Give each its own.")
    if save and save.suffix.lower() == ".replay":
        raise InputError(f"{save}: --save writes a .world file. Replays are saved in the game.")
    for path in outputs:
        check_writable(path)
        resaves = path is save and path.suffix.lower() == ".world"
        if path.exists() and is_same_file(path, target) and not resaves:
            raise InputError(f"{path} is the file being run. Write to another.")


def _write_all(writers: list[tuple[Path | None, Callable[[Path], None]]]) -> None:
    """A save that the disk has no room for must not cost the metrics too."""
    failures = []
    for path, write in writers:
        try:
            if path:
                write(path)
        except InputError as error:
            failures.append(str(error))
    if failures:
        raise InputError("\n".join(failures))


def _step(
    sim: "Simulation", ticks: int, stride: int, rows: list[dict[str, float]], interrupted: "Event"
) -> float:
    """Add a row of metrics every `stride` ticks if not 0. Returns the seconds spent stepping."""
    from ..jit.timing import compile_timer
    from .terminal import progress

    if stride:
        rows.append({"tick": sim.tick, **sim.metrics()})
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
    return seconds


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
        print(json.dumps(report | ({"diverged_at": sim.script.diverged_at} if sim.script else {})))
        return
    name = "/".join(filter(None, (sim.world.name, sim.preset)))
    print(f"{name}, seed {sim.seed}, tick {sim.tick:,}, hash {sim.hash()}")
    if (script := sim.script) and script.diverged_at is not None:
        print(f"This is NOT the game that was played: it diverged by tick {script.diverged_at:,}.")
    elif script and sim.tick == script.end:
        print("The replay ended in the state that was recorded.")
    if seconds:
        print(f"{seconds:.2f} s, {sim.entity_ticks / seconds:,.0f} entity-ticks/s")
    for metric, value in measured.items():
        print(f"  {metric:<24}{value:,.{0 if isinstance(value, int) else 4}f}")
