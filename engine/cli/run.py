"""`animalcule run`: step a world without graphics."""

import contextlib
import itertools
import json
import math
import time
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from ..errors import InputError
from ..terminal.signals import INTERRUPTED, interruption, on_sudden_stop
from ..terminal.streams import say, show
from . import options

if TYPE_CHECKING:
    from threading import Event

    from ..files.outputs import Output
    from ..files.phylogeny_csv import FounderWatch
    from ..files.recorders import Subject
    from ..loading.simulation import Simulation

_QUICK_TICK, _QUICK_BATCH = 0.001, 16


def run(
    target: options.Target,
    ticks: Annotated[
        int | None,
        typer.Option(min=0, help="How many more to step. A replay or mission runs to its end."),
    ] = None,
    save: Annotated[Path | None, typer.Option(metavar="F.world", help="Save the end.")] = None,
    metrics: Annotated[Path | None, typer.Option(metavar="F.csv", help="Write metrics.")] = None,
    lives: Annotated[
        Path | None,
        typer.Option(metavar="F.csv", help="Write a row for each life, or to F.parquet."),
    ] = None,
    records: Annotated[
        list[str] | None,
        typer.Option(
            "--record",
            metavar="WHAT=F.csv",
            help="Write events.KIND, a TABLE or TABLE:COLUMN,COLUMN, or to F.parquet.",
        ),
    ] = None,
    every: Annotated[
        int | None,
        typer.Option(min=1, help="Ticks between samples; at most 1,000 samples by default."),
    ] = None,
    chronicle: Annotated[
        Path | None,
        typer.Option(metavar="F.html", help="Write the story as a page, or to F.md as Markdown."),
    ] = None,
    phylogeny: Annotated[
        Path | None,
        typer.Option(
            metavar="F.csv", help="Write the family tree as a table, or to F.nwk as Newick."
        ),
    ] = None,
    export: Annotated[
        list[Path] | None,
        typer.Option(metavar="F", help="Write one of the world's own files, such as F.svg."),
    ] = None,
    as_json: options.Json = False,
    as_left: options.AsLeft = False,
    seed: options.Seed = None,
    settings: options.Settings = None,
    mods: options.Mods = None,
    no_mods: options.NoMods = False,
    no_jit: options.NoJit = False,
    threads: options.Threads = None,
) -> None:
    """Step a world without graphics."""
    threads = options.choose_compiler(no_jit, threads)
    from ..files.disk import discard_scratch_files, is_same_file, user_path
    from ..files.metrics_csv import write_metrics
    from ..files.outputs import Inputs, Output

    save, metrics, chronicle, phylogeny = (
        user_path(path) if path else None for path in (save, metrics, chronicle, phylogeny)
    )
    exports = list(map(user_path, export or ()))
    paths = [path for path in (save, metrics, chronicle, phylogeny, *exports) if path]
    recorded = [("lives", user_path(lives))] if lives else []
    recorded += map(_parse_record, records or ())
    _check_names(everything := [*paths, *(path for _, path in recorded)])
    # A save that is run on in place loses nothing to a later state of itself, however early.
    in_place = save and save.suffix.lower() == ".world" and is_same_file(save, user_path(target))
    resave, inputs = save if in_place else None, Inputs(user_path(target))
    inputs.refuse(others := [path for path in everything if path is not resave])
    outputs = {path: Output(path, None if path is resave else inputs) for path in everything}
    from ..files.phylogeny_csv import FounderWatch, is_table, write_phylogeny_csv
    from ..files.recorders import read_subject
    from .waiting import compile_with_progress, explaining_slow_ticks

    sim = options.open_with(target, seed, settings, mods, threads, no_mods, as_left).sim
    inputs.refuse(others)
    subjects = {outputs[path]: read_subject(sim, what) for what, path in recorded}
    for path in exports:
        sim.world.exporter_for(path)  # a wrong suffix is refused now
    if ticks is None and as_left:
        ticks = 0
    elif ticks is None:
        if not (sim.script or sim.mission):
            raise InputError("say how long to run, as in --ticks 1000.")
        last = sim.script.end if sim.script else sim.mission.deadline if sim.mission else 0
        ticks = max(last - sim.tick, 0)
    if ticks:
        compile_with_progress(sim)
    end = sim.tick + ticks
    rows: list[dict[str, float]] = []
    watch = FounderWatch() if phylogeny and is_table(phylogeny) else None
    writers: dict[Path | None, Callable[[Path], None]] = {
        save: sim.save,
        metrics: lambda path: write_metrics(path, rows),
        chronicle: sim.write_chronicle,
        phylogeny: partial(write_phylogeny_csv, sim, watch=watch) if watch else sim.write_phylogeny,
        **dict.fromkeys(exports, sim.export),
    }

    def keep_metrics() -> None:
        """A half-done tick is not worth a save, but the rows before it are sound."""
        if metrics and len(rows) > 1:
            with contextlib.suppress(InputError):
                name = outputs[metrics].write(writers[metrics], finished=False)
                say(f"The metrics up to tick {rows[-1]['tick']:,} are in {name}.")

    with interruption() as interrupted, on_sudden_stop(discard_scratch_files):
        stride = every or -(-ticks // 1000) or 1
        with _recording(sim, subjects, stride, end):
            try:
                with on_sudden_stop(keep_metrics), explaining_slow_ticks():
                    seconds = _step(sim, ticks, stride * bool(metrics), rows, watch, interrupted)
            except Exception:
                keep_metrics()
                raise
            _write_all((outputs[p], writers[p], sim.tick >= end or p is resave) for p in paths)
    _report(sim, seconds, as_json)
    if interrupted.is_set():
        say(f"Interrupted at tick {sim.tick:,}. Everything up to there was written.")
        raise typer.Exit(INTERRUPTED)


def _parse_record(text: str) -> tuple[str, Path]:
    from ..files.disk import user_path

    what, _, name = text.partition("=")
    if not name.strip():
        raise InputError(f"--record takes WHAT=FILE, as in --record events=e.csv, not '{text}'.")
    return what, user_path(name.strip())


@contextlib.contextmanager
def _recording(
    sim: "Simulation", subjects: dict["Output", "Subject"], every: int, end: int
) -> Iterator[None]:
    from ..files.recorders import Recorder, start_recorder

    def close(recorder: Recorder, wish: Path) -> None:
        recorder.close(finished=sim.tick >= end)
        _tell_if_renamed(wish, recorder.path)

    with contextlib.ExitStack() as stack:
        for output, subject in subjects.items():
            stack.callback(close, start_recorder(sim, subject, output, every), output.path)
        yield


def _tell_if_renamed(wish: Path, written: Path | None) -> None:
    if written != wish:
        say(f"{wish} was left as it is. This run's is {written}.")


def _check_names(outputs: list[Path]) -> None:
    from ..files.disk import is_same_file

    for first, second in itertools.permutations(outputs, 2):
        folders = (folder for folder in second.parents if not folder.is_dir())
        if any(is_same_file(first, other) for other in (second, *folders)):
            raise InputError("two outputs name the same file. Give each its own.")


def _write_all(jobs: Iterable[tuple["Output", Callable[[Path], None], bool]]) -> None:
    """A save that the disk has no room for must not cost the metrics too."""
    failures = []
    for output, write, finished in jobs:
        try:
            _tell_if_renamed(output.path, output.write(write, finished))
        except InputError as error:
            failures.append(str(error))
    if failures:
        raise InputError("\n".join(failures))


def _step(
    sim: "Simulation",
    ticks: int,
    stride: int,
    rows: list[dict[str, float]],
    watch: "FounderWatch | None",
    interrupted: "Event",
) -> float:
    """Add a row of metrics every `stride` ticks if not 0. Returns the seconds spent stepping."""
    from ..jit.timing import compile_timer
    from ..terminal.progress import progress

    if stride:
        rows.append({"tick": sim.tick, **sim.metrics()})
    # Quick ticks go a few to a call, which an interrupt waits for. A mod's may turn slow at once.
    most = 1 if watch or any(system.checked for system in sim.world.systems) else _QUICK_BATCH
    seconds, shown, done, batch = 0.0, 0.0, 0, 1
    with progress("Stepping", ticks) as advance, compile_timer() as compiling:
        while done < ticks:
            count = min(batch, ticks - done, stride - done % stride if stride else batch)
            start = time.perf_counter() - compiling()
            sim.step(count)
            took = time.perf_counter() - compiling() - start
            seconds, done = seconds + took, done + count
            batch = most if took < count * _QUICK_TICK else 1
            if watch:
                watch.look(sim)
            last = done == ticks or interrupted.is_set()
            if stride and (last or done % stride == 0):
                rows.append({"tick": sim.tick, **sim.metrics()})
            if last:
                break
            if seconds > shown + 0.1:
                advance(done)
                shown = seconds
    return seconds


def _report(sim: "Simulation", seconds: float, as_json: bool) -> None:
    from ..chronicle.creature import target_of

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
        report |= {"mission": sim.mission.verdict} if sim.mission else {}
        show(json.dumps(report | ({"diverged_at": sim.script.diverged_at} if sim.script else {})))
        return
    show(f"{target_of(sim)}, seed {sim.seed}, tick {sim.tick:,}, hash {sim.hash()}")
    if (script := sim.script) and script.diverged_at is not None:
        show(f"This is NOT the game that was played: it diverged by tick {script.diverged_at:,}.")
        if script.has_last:
            show("--as-left opens the game as it was left.")
    elif script and sim.tick == script.end:
        show("The replay ended in the state that was recorded.")
    if mission := sim.mission:
        state = mission.state
        outcome = f" {state.reason} Score: {state.score}." if state.ended >= 0 else ""
        show(f"The mission {mission.terms.mission} is {state.verdict}.{outcome}")
    if seconds:
        show(f"{seconds:.2f} s, {sim.entity_ticks / seconds:,.0f} entity-ticks/s")
    width = max(map(len, measured), default=0) + 2
    for metric, value in measured.items():
        shown = f"{value:,.{0 if isinstance(value, int) else 4}f}"
        show(f"  {metric:<{width}}{'missing' if math.isnan(value) else shown}")
