"""One run, as JSON that any worker can carry out without the sender's files."""

import base64
import functools
import json
import tempfile
from dataclasses import dataclass, field
from importlib.metadata import version
from pathlib import Path
from typing import Any

from ..ecs.params import Value
from ..ecs.simulation import Simulation
from ..ecs.world import World
from ..errors import InputError, SystemFailure
from ..files.targets import catalogue_with
from ..mods.joining import with_mods
from ..mods.reading import read_mod
from .stop import StopCondition

MOST_ATTEMPTS = 3
"""A run whose worker dies is tried this often, and is then taken to be the cause."""
KILLED = "its worker died each time; it may need more memory, or a mod may crash"


@dataclass(frozen=True)
class Job:
    version: str
    world: str
    preset: str | None
    params: dict[str, Value]
    scene: Any
    mods: list[tuple[str, str, str]]
    """The name, the source and the package, if any, of each."""
    ticks: int
    every: int
    stop: str
    stop_every: int
    save: bool
    seed: int = 0
    threads: int = 1


@dataclass(frozen=True)
class Outcome:
    error: str = ""
    hash: str = ""
    stopped: bool = False
    ticks: list[int] = field(default_factory=list)
    series: dict[str, list[float]] = field(default_factory=dict)
    """Each metric at each of `ticks`, the last of which is the run's end."""
    save: str = ""
    """The final state as a `.world` file, in base64."""


def to_json(message: Job | Outcome) -> str:
    return json.dumps(vars(message))


def carry_out(job: str) -> str:
    """A `Job` in and an `Outcome` out. Whatever goes wrong is that run's failure alone."""
    try:
        return to_json(_run(Job(**json.loads(job))))
    except (InputError, SystemFailure) as error:
        return to_json(Outcome(str(error)))
    except Exception as error:
        return to_json(Outcome(f"{type(error).__name__}: {error}"))


def _run(job: Job) -> Outcome:
    if (installed := version("animalcule")) != job.version:
        raise InputError(f"the worker has Animalcule {installed}. Install {job.version} there.")
    world = _world(job.world, tuple(map(tuple, job.mods)))
    sim = Simulation(
        world, job.params, seed=job.seed, preset=job.preset, scene=job.scene, threads=job.threads
    )
    stop = StopCondition(job.stop, sim) if job.stop else None
    samples, stopped = {0: sim.metrics()}, False
    while sim.tick < job.ticks and not stopped:
        sim.step()
        stopped = bool(stop and sim.tick % job.stop_every == 0 and stop.holds())
        if stopped or sim.tick % job.every == 0 or sim.tick == job.ticks:
            samples[sim.tick] = sim.metrics()
    names = dict.fromkeys(name for sample in samples.values() for name in sample)
    series = {name: [sample.get(name, 0) + 0 for sample in samples.values()] for name in names}
    return Outcome("", sim.hash(), stopped, list(samples), series, _saved(sim) if job.save else "")


@functools.lru_cache(maxsize=4)
def _world(name: str, sources: tuple[tuple[str, ...], ...]) -> World:
    mods = []
    for mod, source, package in sources:
        path = Path(tempfile.mkdtemp(dir=_scratch().name), f"{mod}.py")
        path.write_text(source, encoding="utf-8")
        mods.append(read_mod(path, mod, package=package))
    return with_mods(catalogue_with(mods)[name], mods)


@functools.cache
def _scratch() -> "tempfile.TemporaryDirectory[str]":
    """It lasts as long as the process, so that an error can quote a mod's lines."""
    return tempfile.TemporaryDirectory(prefix="animalcule-")


def _saved(sim: Simulation) -> str:
    with tempfile.TemporaryDirectory(prefix="animalcule-") as folder:
        sim.save(path := Path(folder, "end.world"))
        return base64.b64encode(path.read_bytes()).decode()
