"""One run, as JSON that any worker can carry out."""

import contextlib
import functools
import gc
import json
import os
import pickle
import shutil
import weakref
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from importlib.metadata import version
from pathlib import Path
from typing import Any

from ..chronicle.goals import Condition, gauges_of, measure
from ..ecs.commands import Command
from ..ecs.metrics import absent, metric_of
from ..ecs.params import Value
from ..ecs.world import World
from ..errors import InputError, SystemFailure, within
from ..files.inputs import digest_of
from ..files.outputs import Output
from ..files.recorders import read_subject, start_recorder
from ..files.replays import write_replay
from ..files.saves import blaming
from ..files.saving import replay_of
from ..loading.opening import catalogue_with
from ..loading.pickling import unpack_parts
from ..loading.simulation import Simulation
from ..loading.targets import open_target
from ..mods.inline import inline_mods
from ..mods.loader import read_mod
from ..mods.manifest import ModFile
from ..mods.merging import with_mods
from ..naming import file_stem
from .code_digests import code_of
from .file_mirror import Workplace

MOST_ATTEMPTS = 3
"""A run whose worker dies is tried this often, and is then taken to be the cause."""
KILLED = "its worker died each time; it may need more memory, or a mod may crash"
END, REPLAY = "end.world", "run.replay"
_Sources = tuple[tuple[str, str, str, str], ...]


@dataclass(frozen=True, kw_only=True)
class Job:
    version: str
    code: str
    """A digest of the installed code that the world runs on."""
    world: str
    preset: str | None = None
    params: dict[str, Value] = field(default_factory=dict)
    scene: Any = None
    mods: list[tuple[str, str, str]] = field(default_factory=list)
    """The name, the source and the package, if any, of each."""
    mod_paths: list[str] = field(default_factory=list)
    imports: list[str] = field(default_factory=list)
    """The sender's own folders on its import path."""
    cwd: str = ""
    ticks: int
    every: int
    stop: str = ""
    stop_every: int = 1
    save: bool = False
    seed: int = 0
    threads: int = 1
    parts: str = ""
    """What was passed in `mods` as objects, packed."""
    start: list[str] = field(default_factory=list)
    """The path and the digest of the save that it branches from, if any."""
    frozen: str = ""
    """Or the path of a game to branch from, which its own process on this computer has pickled."""
    commands: list[Command] = field(default_factory=list)
    """Their ticks count from the start of the run, as all of a job's and an outcome's do."""
    record: list[str] = field(default_factory=list)
    record_every: int = 1
    record_format: str = "csv"
    label: dict[str, Value] = field(default_factory=dict)
    """What each recorded row begins with."""
    still: bool = False
    """Whether its end is wanted for a picture."""
    outbox: str = ""
    """The folder on the sender's computer in which its files arrive."""


@dataclass(frozen=True)
class Outcome:
    error: str = ""
    hash: str = ""
    stopped: bool = False
    ticks: list[int] = field(default_factory=list)
    series: dict[str, list[float | None]] = field(default_factory=dict)
    """Each metric at each of `ticks`, the last of which is the end. None is a part left out."""
    files: list[str] = field(default_factory=list)
    """The names of those that it left in its outbox."""
    inputs: dict[str, str] = field(default_factory=dict)
    """The digest of each of the user's files that it read."""

    def course(self, name: str) -> list[float]:
        """A part that its metric left out is 0 if the others are counts, and otherwise missing."""
        family = (row for other, row in self.series.items() if metric_of(other) == metric_of(name))
        rows = [self.series[name]] if name in self.series else family
        blank = absent(value for row in rows for value in row if value is not None)
        values = self.series.get(name) or [None] * len(self.ticks)
        return [blank if value is None else value for value in values]


def to_json(message: Job | Outcome) -> str:
    return json.dumps(vars(message))


def run_job(job: str, workplace: Workplace, outbox: str = "") -> str:
    """A `Job` in and an `Outcome` out. Whatever goes wrong is that run's failure alone.

    A worker on another computer has an `outbox` of its own.
    """
    try:
        asked = Job(**json.loads(job))
        return to_json(_run_in(workplace, asked, Path(outbox or asked.outbox)))
    except (InputError, SystemFailure) as error:
        failure = str(error)
    except (Exception, SystemExit) as error:
        failure = f"{type(error).__name__}: {error}"
    gc.collect()  # an error's frames hold its world, and may hold the error
    return to_json(Outcome(workplace.senders(failure)))


def _run_in(workplace: Workplace, job: Job, outbox: Path) -> Outcome:
    if (installed := version("animalcule")) != job.version:
        raise InputError(f"the worker has Animalcule {installed}. Install {job.version} there.")
    if code_of(job.world) != job.code:
        raise InputError(
            f"the worker's code of Animalcule or of {job.world} is not the sweep's. "
            "Install the same there, and restart it."
        )
    if job.outbox:
        shutil.rmtree(outbox, ignore_errors=True)  # what an attempt that was killed has left
    paths = [os.path.abspath(workplace.local(path)) for path in job.mod_paths]
    save = os.path.abspath(workplace.local(job.start[0])) if job.start else ""
    workplace.saves.add(save)
    with workplace.entered(job.mod_paths, job.imports, job.cwd):
        sim = _open(job, tuple((*m, path) for m, path in zip(job.mods, paths, strict=True)), save)
        with contextlib.ExitStack() as recording:
            files = [_record(job, sim, what, outbox, recording) for what in job.record]
            outcome = _run(job, sim)
    outcome, dropped = replace(outcome, files=[*files, *_keep(job, sim, outbox)]), weakref.ref(sim)
    del sim
    if dropped():  # a mod has tied it into a cycle
        gc.collect()
    read = workplace.reads.digests().items()
    theirs = {*paths, *workplace.saves}
    inputs = {workplace.senders(path): digest for path, digest in read if path not in theirs}
    return replace(outcome, inputs=inputs)


def _open(job: Job, sources: _Sources, save: str) -> Simulation:
    if job.frozen:
        with open(job.frozen, "rb") as file:
            sim: Simulation = pickle.load(file)
        sim.threads = job.threads
        sim.apply("reseed", seed=job.seed)
        return sim
    if not save:
        origin: dict[str, Any] = {"seed": job.seed, "preset": job.preset, "scene": job.scene}
        world = _world(job.world, sources, job.parts)
        return Simulation(world, job.params, threads=job.threads, **origin)
    with blaming(Path(save)), open(save, "rb"):  # to open it is what fetches it
        if digest_of(save) != job.start[1]:
            raise InputError(f"{save} has changed since the sweep began.")
    sim = open_target(save, mods=_mods(sources, job.parts), threads=job.threads).sim
    if changed := {name: value for name, value in job.params.items() if value != sim.params[name]}:
        sim.set(**changed)
    sim.apply("reseed", seed=job.seed)
    return sim


def _record(job: Job, sim: Simulation, what: str, outbox: Path, stack: contextlib.ExitStack) -> str:
    subject = read_subject(sim, what)
    output = Output(outbox / f"{file_stem(subject.name)}.{job.record_format}")
    stack.callback(start_recorder(sim, subject, output, job.record_every, job.label).close)
    return output.path.name


def _run(job: Job, sim: Simulation) -> Outcome:
    stop = Condition(job.stop, gauges_of(sim.world)) if job.stop else None
    samples, measured = {}, functools.partial(measure, sim)
    waiting, tick = deque(job.commands), 0
    while True:
        last = tick >= job.ticks
        stopped = bool(stop and (last or tick % job.stop_every == 0) and stop.holds(measured))
        if stopped or last or tick % job.every == 0:
            samples[tick] = sim.metrics()
        if stopped or last:
            break
        while waiting and waiting[0][0] <= tick:
            _, name, arguments = waiting.popleft()
            with within(f"the intervention at tick {tick:,} was refused:"):
                sim.apply(name, **arguments)
        periods = [job.every, job.stop_every] if stop else [job.every]
        due = [job.ticks, *(tick - tick % period + period for period in periods)]
        then = min([*due, waiting[0][0]] if waiting else due)
        sim.step(then - tick)  # many ticks in one call cost less
        tick = then
    names = dict.fromkeys(name for sample in samples.values() for name in sample)
    series = {n: [s[n] + 0 if n in s else None for s in samples.values()] for n in names}
    return Outcome("", sim.hash(), stopped, list(samples), series)


def _keep(job: Job, sim: Simulation, outbox: Path) -> Iterator[str]:
    """Write the end, and a replay of a run that its seed and parameters do not explain."""
    if job.save or job.still:
        with contextlib.suppress(*() if job.save else (InputError,)):
            sim.save(outbox / END)
            yield END
    if job.outbox and (job.commands or job.start):
        write_replay(replace(replay_of(sim), save=start_name(job), last=None), outbox / REPLAY)
        yield REPLAY


def start_name(job: Job) -> str:
    """Of the copy of its save that lies beside the replays."""
    return f"start-{job.start[1]}.world" if job.start else ""


@functools.lru_cache(maxsize=4)
def _mods(sources: _Sources, parts: str) -> list[ModFile]:
    """Each mod runs at its own path, with the source that it had when the sweep began."""
    mods = [read_mod(path, mod, package=pack, source=text) for mod, text, pack, path in sources]
    return mods + (inline_mods(unpack_parts(parts)) if parts else [])


@functools.lru_cache(maxsize=4)
def _world(name: str, sources: _Sources, parts: str) -> World:
    mods = _mods(sources, parts)
    return with_mods(catalogue_with(mods)[name], mods)
