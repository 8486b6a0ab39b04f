"""One run, as JSON that any worker can carry out."""

import base64
import functools
import gc
import json
import os
import tempfile
import weakref
from dataclasses import dataclass, field, replace
from importlib.metadata import entry_points, version
from pathlib import Path
from typing import Any

from ..chronicle.goals import Condition, gauges_of, measure
from ..ecs.params import Value
from ..ecs.world import World
from ..errors import InputError, SystemFailure
from ..loading.pickling import unpack_parts
from ..loading.simulation import Simulation
from ..loading.targets import catalogue_with
from ..mods.inline import inline_mods
from ..mods.loader import read_mod
from ..mods.merging import with_mods
from .code_digests import model_digest
from .file_mirror import Workplace

MOST_ATTEMPTS = 3
"""A run whose worker dies is tried this often, and is then taken to be the cause."""
KILLED = "its worker died each time; it may need more memory, or a mod may crash"


@dataclass(frozen=True)
class Job:
    version: str
    code: str
    """A digest of the installed code that the world runs on."""
    world: str
    preset: str | None
    params: dict[str, Value]
    scene: Any
    mods: list[tuple[str, str, str]]
    """The name, the source and the package, if any, of each."""
    mod_paths: list[str]
    imports: list[str]
    """The sender's own folders on its import path."""
    cwd: str
    ticks: int
    every: int
    stop: str
    stop_every: int
    save: bool
    seed: int = 0
    threads: int = 1
    parts: str = ""
    """What was passed in `mods` as objects, packed."""


@dataclass(frozen=True)
class Outcome:
    error: str = ""
    hash: str = ""
    stopped: bool = False
    ticks: list[int] = field(default_factory=list)
    series: dict[str, list[float | None]] = field(default_factory=dict)
    """Each metric at each of `ticks`, the last of which is the end. None is a part left out."""
    save: str = ""
    """The final state as a `.world` file, in base64."""
    inputs: dict[str, str] = field(default_factory=dict)
    """The digest of each of the user's files that it read."""


def to_json(message: Job | Outcome) -> str:
    return json.dumps(vars(message))


@functools.cache
def code_of(world: str) -> str:
    """For a world that a mod defines, the digest covers the engine alone."""
    modules = [entry.module for entry in entry_points(group="animalcule.worlds", name=world)]
    package = modules[0] if modules else ""
    ours = package.startswith("animalcule.")
    return model_digest(world, package if ours else package.partition(".")[0])


def run_job(job: str, workplace: Workplace) -> str:
    """A `Job` in and an `Outcome` out. Whatever goes wrong is that run's failure alone."""
    try:
        return to_json(_run_in(workplace, Job(**json.loads(job))))
    except (InputError, SystemFailure) as error:
        failure = str(error)
    except (Exception, SystemExit) as error:
        failure = f"{type(error).__name__}: {error}"
    gc.collect()  # an error's frames hold its world, and may hold the error
    return to_json(Outcome(workplace.senders(failure)))


def _run_in(workplace: Workplace, job: Job) -> Outcome:
    if (installed := version("animalcule")) != job.version:
        raise InputError(f"the worker has Animalcule {installed}. Install {job.version} there.")
    if code_of(job.world) != job.code:
        raise InputError(
            f"the worker's code of Animalcule or of {job.world} is not the sweep's. "
            "Install the same there, and restart it."
        )
    paths = [os.path.abspath(workplace.local(path)) for path in job.mod_paths]
    with workplace.entered(job.mod_paths, job.imports, job.cwd):
        mods = tuple((*mod, path) for mod, path in zip(job.mods, paths, strict=True))
        sim = Simulation(
            _world(job.world, mods, job.parts),
            job.params,
            seed=job.seed,
            preset=job.preset,
            scene=job.scene,
            threads=job.threads,
        )
        outcome = _run(job, sim)
    outcome, dropped = replace(outcome, save=_saved(sim) if job.save else ""), weakref.ref(sim)
    del sim
    if dropped():  # a mod has tied it into a cycle
        gc.collect()
    read = workplace.reads.digests().items()
    inputs = {workplace.senders(path): digest for path, digest in read if path not in paths}
    return replace(outcome, inputs=inputs)


def _run(job: Job, sim: Simulation) -> Outcome:
    stop = Condition(job.stop, gauges_of(sim.world)) if job.stop else None
    samples, measured = {}, functools.partial(measure, sim)
    while True:
        last = sim.tick >= job.ticks
        stopped = bool(stop and (last or sim.tick % job.stop_every == 0) and stop.holds(measured))
        if stopped or last or sim.tick % job.every == 0:
            samples[sim.tick] = sim.metrics()
        if stopped or last:
            break
        sim.step()
    names = dict.fromkeys(name for sample in samples.values() for name in sample)
    series = {n: [s[n] + 0 if n in s else None for s in samples.values()] for n in names}
    return Outcome("", sim.hash(), stopped, list(samples), series)


@functools.lru_cache(maxsize=4)
def _world(name: str, sources: tuple[tuple[str, str, str, str], ...], parts: str) -> World:
    """Each mod runs at its own path, with the source that it had when the sweep began."""
    mods = [read_mod(path, mod, package=pack, source=text) for mod, text, pack, path in sources]
    mods += inline_mods(unpack_parts(parts)) if parts else []
    return with_mods(catalogue_with(mods)[name], mods)


def _saved(sim: Simulation) -> str:
    with tempfile.TemporaryDirectory(prefix="animalcule-") as folder:
        sim.save(path := Path(folder, "end.world"))
        return base64.b64encode(path.read_bytes()).decode()
