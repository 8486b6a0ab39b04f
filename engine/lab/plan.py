"""A sweep, held against its worlds and laid out as numbered runs before the first of them."""

import itertools
import os
import sys
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from importlib.metadata import version
from pathlib import Path
from typing import Any, NamedTuple

from ..chronicle.goals import Condition, check_part, gauges_of, measure, metric_named
from ..ecs.metrics import metric_of
from ..ecs.params import Value, check_values, find_parameter
from ..ecs.world import World
from ..errors import InputError, within
from ..files.disk import read_toml, user_path
from ..files.inputs import is_users
from ..loading.pickling import pack_parts
from ..loading.shortfalls import exact_counts
from ..loading.simulation import Simulation
from ..loading.targets import open_target
from ..mods.code_digest import digest_of_objects
from ..mods.discovery import Source as ModSource
from ..mods.discovery import given_mods, installed_mods
from ..mods.inline import Mods, Part, files_and_parts, inline_mods
from .code_digests import code_digest
from .job import Job, code_of
from .sweep_file import Design, distinct, read_design

Source = str | os.PathLike[str] | Mapping[str, Any]


@dataclass(frozen=True)
class Point:
    """One place in the grid. It is run once for each seed."""

    place: dict[str, Value]
    """Its value on each axis of the sweep."""
    target: str
    settings: dict[str, Value]
    job: Job
    metrics: list[str]
    """The names of its world's metrics."""


class Run(NamedTuple):
    number: int
    point: Point
    seed: int


@dataclass(frozen=True)
class Plan:
    design: Design
    points: list[Point]
    mods: list[str]
    """As `--mod` takes them."""
    packages: list[str]
    """A digest of each installed package that a mod is part of."""
    inline: str
    """A digest of what was passed in `mods` as objects, if anything was."""

    @property
    def axes(self) -> list[str]:
        return list(self.points[0].place)

    @property
    def runs(self) -> list[Run]:
        """Numbered from 1, as the rows of the results are."""
        pairs = itertools.product(self.points, self.design.seeds)
        return [Run(number, *pair) for number, pair in enumerate(pairs, 1)]


def read_plan(source: Source, mods: Mods = ()) -> Plan:
    """Raises InputError for anything that can be found wrong without stepping."""
    if isinstance(source, Mapping):
        table, name, folder = source, "the sweep", Path()
    else:
        path = user_path(source)
        table, name, folder = read_toml(path), str(path), path.parent
    with within(f"{name}:"):
        files, parts = files_and_parts(mods)
        if isinstance(world := table.get("target"), World):
            table, parts = {**table, "target": world.name}, [world, *parts]
        planner = Planner(read_design(table), folder, given_mods(files), parts)
        points = [point for target in planner.design.targets for point in planner.points(target)]
        planner.check_mods_join({point.job.world for point in points})
    return Plan(planner.design, points, planner.mod_arguments, planner.packages, planner.inline)


class Planner:
    """Opens a design's targets with its mods, and makes the job for each point."""

    def __init__(
        self, design: Design, folder: Path, given: dict[str, ModSource], parts: list[Part]
    ) -> None:
        self.design, self._folder = design, folder
        sources = dict(given)
        for needed in design.mods:
            if (stem := Path(needed).name.removesuffix(".py")) in sources:
                continue
            if (installed := installed_mods().get(stem)) is None:
                raise InputError(
                    f"it needs the mod {stem}, and a sweep file never runs code by itself. "
                    f"If you trust the mod, add --mod {(folder / needed).parent / stem}.py"
                )
            sources[stem] = replace(installed, installed=False)  # asked for, so it must fit
        files, inline = [source.read() for source in sources.values()], inline_mods(parts)
        self.mods, self._paths = [*files, *inline], [os.path.abspath(mod.path) for mod in files]
        self.inline = digest_of_objects(parts) if parts else ""
        self._parts = pack_parts(parts, inline) if parts else ""
        self._sources = [(mod.name, mod.source, sources[mod.name].package) for mod in files]
        self.mod_arguments = [
            source.name if source.package else str(source.path) for source in sources.values()
        ]
        tops = {source.package.partition(".")[0] for source in sources.values() if source.package}
        self.packages = [code_digest([top]) for top in sorted(tops)]
        folders = map(os.path.abspath, sys.path if self.mods else ())
        self._imports = [Path(f).as_posix() for f in folders if is_users(f) and os.path.isdir(f)]

    def check_mods_join(self, worlds: set[str]) -> None:
        for mod in self.mods:
            if not mod.worlds and not any(map(mod.is_for, worlds)):
                meant = " or ".join(mod.manifest.worlds)
                raise InputError(f"the mod {mod.name} is for {meant}, so no run would have it.")

    def points(self, name: str) -> Iterator[Point]:
        if not name.isprintable():
            raise InputError(
                f"in target, {name!r:.200} has a control character. Write / for each \\."
            )
        design, beside = self.design, self._folder / user_path(name)
        target = str(beside.resolve()) if beside.suffix and os.path.isfile(beside) else name
        with within("in target,"):
            sim = self.open(target, {})
        fixed, axes = self._check_grid(sim)
        metrics = [metric.name for metric in sim.world.metrics]
        with within("in stop,"):
            stop = Condition(design.stop, gauges_of(sim.world)) if design.stop else None
        with within("in plot,"):
            plotted = [metric_named(metrics, m.removeprefix("metric.")) for m in design.plot or ()]
        named = {metric_of(metric) for metric in (*plotted, *(stop.names if stop else ()))}
        known: set[str] = set()
        sim.compile()  # a mod's mistakes show now, and the workers find the kernels cached
        for values in itertools.product(*axes.values()):
            place = dict(zip(axes, values, strict=True))
            del sim  # one world at a time
            with within(f"with {describe(fixed | place) or name}:"), exact_counts():
                sim = self.open(target, fixed | place)
            known.update(*(measure(sim, metric) for metric in named))
            compared = {"target": name} if len(design.targets) > 1 else {}
            yield Point(compared | place, target, fixed | place, self._job(sim), metrics)
        with within("in stop,"):
            if stop:
                stop.check(sim, known)
        with within("in plot,"):
            for metric in plotted:
                check_part(sim, metric, known)

    def open(self, target: str, settings: Mapping[str, Value]) -> Simulation:
        if Path(target).suffix.lower() not in (".world", ".replay"):
            opened = open_target(target, self.design.seeds[0], settings, self.mods, threads=1)
            if opened.from_seed:
                return opened.sim
        raise InputError(
            f"{target} keeps its own seed, so cannot be swept. Name a preset that starts afresh."
        )

    def _check_grid(self, sim: Simulation) -> tuple[dict[str, Value], dict[str, list[Value]]]:
        parameters = sim.world.parameters
        with within("in [params],"):
            fixed = check_values(parameters, self.design.params)
        axes: dict[str, list[Value]] = {}
        with within("in [sweep],"):
            for name, values in self.design.sweep.items():
                if name not in parameters and name in ("seeds", "seed", "ticks", "stop", "mods"):
                    raise InputError(f"{name} is no parameter. Move its line above the tables.")
                parameter = find_parameter(parameters, name)
                if parameter.name in fixed | axes:
                    raise InputError(f"{parameter.name} is set twice. Keep one of the two.")
                axes[parameter.name] = distinct(name, list(map(parameter.check, values)))
        return fixed, axes

    def _job(self, sim: Simulation) -> Job:
        design = self.design
        return Job(
            version=version("animalcule"),
            code=code_of(sim.world.name),
            world=sim.world.name,
            preset=sim.preset,
            params=dict(sim.params),
            scene=sim.scene,
            mods=self._sources,
            mod_paths=[Path(path).as_posix() for path in self._paths],
            imports=self._imports,
            cwd=Path.cwd().as_posix(),
            ticks=design.ticks,
            every=design.every,
            stop=design.stop,
            stop_every=design.stop_every,
            save=design.save,
            parts=self._parts,
        )


def job_for(run: Run, threads: int) -> Job:
    return replace(run.point.job, seed=run.seed, threads=threads)


def spell(value: Value) -> str:
    """As `--set` takes it."""
    return str(value).lower() if isinstance(value, bool) else str(value)


def describe(place: Mapping[str, Value]) -> str:
    return ", ".join(f"{name} = {spell(value)}" for name, value in place.items())
