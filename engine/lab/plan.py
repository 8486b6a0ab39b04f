"""A sweep, held against its worlds and laid out as numbered runs before the first of them."""

import itertools
import os
import sys
from collections.abc import Container, Iterator, Mapping
from dataclasses import dataclass, replace
from importlib.metadata import version
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from ..chronicle.goals import Condition, check_part, gauges_of, measure, metric_named
from ..ecs.commands import Command
from ..ecs.metrics import metric_of
from ..ecs.params import Parameter, Value, check_values, find_parameter
from ..ecs.world import World
from ..errors import InputError, within
from ..files.disk import read_toml, target_from, user_path
from ..files.inputs import digest_of, is_users
from ..files.recorders import read_subject
from ..loading.opening import Opened, exact_counts
from ..loading.pickling import pack_parts
from ..loading.simulation import Simulation
from ..loading.targets import open_target
from ..mods.code_digest import digest_of_objects
from ..mods.discovery import Source as ModSource
from ..mods.discovery import given_mods, installed_mods
from ..mods.inline import Mods, Part, files_and_parts, inline_mods
from ..terminal.progress import command_line
from .code_digests import code_digest, code_of
from .interventions import Interventions
from .job import Job
from .ranges import Range, sampled
from .sweep_file import distinct, read_design

Source = str | os.PathLike[str] | Mapping[str, Any]
_OUR_COLUMNS = {"run", "seed", "hash", "status", "tick", "stopped", "error", "play"}
_OUR_COLUMNS |= {"n", "sd", "low", "high", "change", "change_low", "change_high"}


@dataclass(frozen=True)
class Point:
    """One place in the grid. It is run once for each seed."""

    place: dict[str, Value]
    """Its value on each axis of the sweep."""
    target: str
    settings: dict[str, Value]
    """The parameters with which it starts, as far as the sweep gives them."""
    job: Job
    metrics: list[str]
    """The names of its world's metrics."""
    has_look: bool = False


class Run(NamedTuple):
    number: int
    point: Point
    seed: int


def read_plan(source: Source, mods: Mods = ()) -> "Plan":
    if isinstance(source, Mapping):
        table, name, folder = source, "the sweep", Path()
    else:
        path = user_path(source)
        table, name, folder = read_toml(path), str(path), path.parent
    with within(f"{name}:"):
        return Plan(table, folder, mods)


class Plan:
    def __init__(self, table: Mapping[str, Any], folder: Path, mods: Mods) -> None:
        """Raises InputError for anything that can be found wrong without stepping."""
        files, parts = files_and_parts(mods)
        if isinstance(world := table.get("target"), World):
            table, parts = {**table, "target": world.name}, [world, *parts]
        self.design, self._folder = read_design(table), folder
        self.sampled: dict[str, Range] = {}
        """The axes that a design has sampled, where the others are a grid."""
        self._read_mods(given_mods(files), parts)
        self.points = [point for target in self.design.targets for point in self._points(target)]
        for mod in self.mods:
            if not mod.worlds and not any(mod.is_for(point.job.world) for point in self.points):
                meant = " or ".join(mod.manifest.worlds)
                raise InputError(f"the mod {mod.name} is for {meant}, so no run would have it.")
        self.axes = list(self.points[0].place)
        pairs = itertools.product(self.points, self.design.seeds)
        self.runs = [Run(number, *pair) for number, pair in enumerate(pairs, 1)]
        """Numbered from 1, as the rows of the results are."""

    def groups(self, across: Container[str]) -> dict[str, list[int]]:
        """The points, by their values on the other axes."""
        groups: dict[str, list[int]] = {}
        for number, point in enumerate(self.points):
            rest = (spell(value) for axis, value in point.place.items() if axis not in across)
            groups.setdefault(", ".join(rest), []).append(number)
        return groups

    @property
    def intervention_ticks(self) -> list[int]:
        return sorted({command.tick for point in self.points for command in point.job.commands})

    def play_command(self, *words: str) -> str:
        """With just these mods."""
        mods = (word for mod in self._mod_arguments for word in ("--mod", mod))
        return command_line("play", *words, *mods, "--no-mods")

    def _read_mods(self, sources: dict[str, ModSource], parts: list[Part]) -> None:
        for needed in self.design.mods:
            if (stem := Path(needed).name.removesuffix(".py")) in sources:
                continue
            if (installed := installed_mods().get(stem)) is None:
                raise InputError(
                    f"it needs the mod {stem}, and a sweep file never runs code by itself. "
                    f"If you trust the mod, add --mod {(self._folder / needed).parent / stem}.py"
                )
            sources[stem] = replace(installed, installed=False)  # asked for, so it must fit
        files, inline = [source.read() for source in sources.values()], inline_mods(parts)
        self.mods, self._paths = [*files, *inline], [os.path.abspath(mod.path) for mod in files]
        self.inline = digest_of_objects(parts) if parts else ""
        """A digest of what was passed in `mods` as objects, if anything was."""
        self._parts = pack_parts(parts, inline) if parts else ""
        self._sources = [(mod.name, mod.source, sources[mod.name].package) for mod in files]
        self._mod_arguments = [s.name if s.package else str(s.path) for s in sources.values()]
        tops = {source.package.partition(".")[0] for source in sources.values() if source.package}
        self.packages = [code_digest([top]) for top in sorted(tops)]
        """A digest of each installed package that a mod is part of."""
        folders = map(os.path.abspath, sys.path if self.mods else ())
        self._imports = [Path(f).as_posix() for f in folders if is_users(f) and os.path.isdir(f)]

    def _points(self, name: str) -> Iterator[Point]:
        if not name.isprintable():
            raise InputError(
                f"in target, {name!r:.200} has a control character. Write / for each \\."
            )
        design, target = self.design, target_from(self._folder, name)
        with within("in target,"):
            sim, save = (opened := self.open(target, {})).sim, opened.save
        del opened
        start = [save.resolve().as_posix(), digest_of(str(save))] if save else []
        interventions = Interventions(design.interventions, design.ticks, sim.world, self._folder)
        fixed, places = self._check_grid(sim, interventions)
        with within("in record,"):
            distinct("it", [read_subject(sim, what).name for what in design.record] or [""])
        metrics = [metric.name for metric in sim.world.metrics]
        with within("in stop,"):
            stop = Condition(design.stop, gauges_of(sim.world)) if design.stop else None
        with within("in plot,"):
            plotted = [metric_named(metrics, m) for m in design.plot or ()]
        named = {metric_of(metric) for metric in (*plotted, *(stop.names if stop else ()))}
        known: set[str] = set()
        sim.compile()  # a mod's mistakes show now, and the workers find the kernels cached
        parameters, has_look = sim.world.parameters, bool(sim.world.layers)
        for place in places:
            settings = fixed | {axis: value for axis, value in place.items() if axis in parameters}
            del sim  # one world at a time
            with within(f"with {describe(fixed | place) or name}:"):
                with exact_counts():
                    sim = self.open(target, settings).sim
                known.update(*(measure(sim, metric) for metric in named))
                job = self._job(sim, start, commands := interventions.commands(place, sim))
                with within("in record,"):
                    for what in design.record:
                        read_subject(sim, what)
                interventions.rehearse(commands, sim)
            compared = {"target": name} if len(design.targets) > 1 else {}
            yield Point(compared | place, target, settings, job, metrics, has_look)
        with within("in stop,"):
            if stop:
                stop.check(sim, known)
        with within("in plot,"):
            for metric in plotted:
                check_part(sim, metric, known)

    def open(self, target: str, settings: Mapping[str, Value]) -> Opened:
        if Path(target).suffix.lower() != ".replay":
            seed = self.design.seeds[0]
            opened = open_target(target, seed, settings, self.mods, threads=1, branching=True)
            is_mission = opened.sim.mission and opened.sim.mission.verdict == "open"
            if (opened.from_seed or opened.save) and not is_mission:
                return opened
        raise InputError(
            f"{target} is a replay or a mission, so cannot be swept. Name a preset or a save."
        )

    def _check_grid(
        self, sim: Simulation, interventions: Interventions
    ) -> tuple[dict[str, Value], list[dict[str, Value]]]:
        """The fixed parameters, and each point's place."""
        design, parameters = self.design, sim.world.parameters
        with within("in [params],"):
            fixed = check_values(parameters, self.design.params)
        axes: dict[str, list[Value]] = {}
        ranges: dict[str, tuple[Parameter, Range]] = {}
        with within("in [sweep],"):
            for name, values in design.sweep.items():
                if name not in parameters and name in {"seed", *vars(design)}:
                    raise InputError(f"{name} is no parameter. Move its line above the tables.")
                parameter = interventions.axis(name, values) or find_parameter(parameters, name)
                if parameter.name in (*fixed, *axes, *ranges):
                    raise InputError(f"{parameter.name} is set twice. Keep one of the two.")
                if isinstance(values, Range):
                    ranges[parameter.name] = parameter, values
                    self.sampled[parameter.name] = values
                else:
                    axes[parameter.name] = distinct(name, list(map(parameter.check, values)))
            spread = design.design, [*ranges.values()], design.points, design.design_seed
            samples = sampled(*spread) if ranges else [{}]
        grid = [dict(zip(axes, row, strict=True)) for row in itertools.product(*axes.values())]
        return fixed, [sample | place for sample in samples for place in grid]

    def _job(self, sim: Simulation, start: list[str], commands: list[Command]) -> Job:
        design = self.design
        return Job(
            version=version("animalcule"),
            code=code_of(sim.world.name),
            world=sim.world.name,
            preset=sim.preset,
            params=dict(sim.params),
            scene=None if start else sim.scene,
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
            start=start,
            commands=commands,
            record=design.record,
            record_every=design.record_every if design.record else 1,
            record_format=design.record_format,
        )


def job_for(run: Run, threads: int) -> Job:
    return replace(run.point.job, seed=run.seed, threads=threads, label=label_of(run))


def label_of(run: Run) -> dict[str, Value]:
    """The columns that say which run a row is of."""
    return {"run": run.number, **columns_of(run.point.place), "seed": run.seed}


def columns_of(place: Mapping[str, Value]) -> dict[str, Value]:
    is_ours = [name in _OUR_COLUMNS or metric_of(name) in ("metric", "mean") for name in place]
    return {"param." * ours + name: place[name] for name, ours in zip(place, is_ours, strict=True)}


def spread(count: int, most: int) -> list[int]:
    """Up to `most` evenly spaced indices, with both ends."""
    return [round(index) for index in np.linspace(0, count - 1, min(count, most))]


def spell(value: Value) -> str:
    """As `--set` takes it."""
    return str(value).lower() if isinstance(value, bool) else str(value)


def describe(place: Mapping[str, Value]) -> str:
    return ", ".join(f"{name} = {spell(value)}" for name, value in place.items())
