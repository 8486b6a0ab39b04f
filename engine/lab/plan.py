"""A sweep, held against its worlds and laid out as numbered runs before the first of them."""

import contextlib
import itertools
import os
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from importlib.metadata import version
from pathlib import Path
from typing import Any, NamedTuple

from ..ecs.params import Value, check_values, find_parameter
from ..ecs.simulation import Simulation
from ..errors import InputError
from ..files.disk import read_toml, user_path
from ..files.targets import open_target
from ..mods.finding import Source as ModSource
from ..mods.finding import given_mods, installed_mods
from .design import Design, distinct, read_design
from .job import Job
from .stop import StopCondition, metric_named

Source = str | os.PathLike[str] | Mapping[str, Any]


@dataclass(frozen=True)
class Point:
    """One place in the grid. It is run once for each seed."""

    place: dict[str, Value]
    """Its value on each axis of the sweep."""
    target: str
    settings: dict[str, Value]
    job: Job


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

    @property
    def axes(self) -> list[str]:
        return list(self.points[0].place)

    @property
    def runs(self) -> list[Run]:
        """Numbered from 1, as the rows of the results are."""
        pairs = itertools.product(self.points, self.design.seeds)
        return [Run(number, *pair) for number, pair in enumerate(pairs, 1)]


@contextlib.contextmanager
def _within(place: str) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise InputError(f"{place} {error}") from None


def read_plan(source: Source, mods: Iterable[str | os.PathLike[str]] = ()) -> Plan:
    """Raises InputError for anything that can be found wrong without stepping."""
    if isinstance(source, Mapping):
        table, name, folder = source, "the sweep", Path()
    else:
        path = user_path(source)
        table, name, folder = read_toml(path), str(path), path.parent
    with _within(f"{name}:"):
        planner = _Planner(read_design(table), folder, given_mods(mods))
        points = [point for target in planner.design.targets for point in planner.points(target)]
    return Plan(planner.design, points, planner.mod_arguments)


class _Planner:
    def __init__(self, design: Design, folder: Path, given: dict[str, ModSource]) -> None:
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
        self._mods = [source.read() for source in sources.values()]
        self._sources = [(mod.name, mod.source, sources[mod.name].package) for mod in self._mods]
        self.mod_arguments = [
            source.name if source.package else str(source.path) for source in sources.values()
        ]

    def points(self, name: str) -> Iterator[Point]:
        if not name.isprintable():
            raise InputError(
                f"in target, {name!r:.200} has a control character. Write / for each \\."
            )
        design, beside = self.design, self._folder / user_path(name)
        target = str(beside.resolve()) if beside.suffix and os.path.isfile(beside) else name
        with _within("in target,"):
            sim = self._open(target, {})
        fixed, axes = self._check_grid(sim)
        if design.stop:
            with _within("in stop,"):
                StopCondition(design.stop, sim)
        with _within("in plot,"):
            for metric in design.plot or ():
                metric_named(sim.world, metric.removeprefix("metric."))
        sim.compile()  # a mod's mistakes show now, and the workers find the kernels cached
        for values in itertools.product(*axes.values()):
            place = dict(zip(axes, values, strict=True))
            with _within(f"with {describe(fixed | place)}:"):
                sim = self._open(target, fixed | place) if fixed | place else sim
            compared = {"target": name} if len(design.targets) > 1 else {}
            yield Point(compared | place, target, fixed | place, self._job(sim))

    def _open(self, target: str, settings: Mapping[str, Value]) -> Simulation:
        if Path(target).suffix.lower() in (".world", ".replay"):
            raise InputError(f"{target} keeps its own seed, so cannot be swept. Name a preset.")
        return open_target(target, self.design.seeds[0], settings, self._mods, threads=1).sim

    def _check_grid(self, sim: Simulation) -> tuple[dict[str, Value], dict[str, list[Value]]]:
        parameters = sim.world.parameters
        with _within("in [params],"):
            fixed = check_values(parameters, self.design.params)
        axes: dict[str, list[Value]] = {}
        with _within("in [sweep],"):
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
            world=sim.world.name,
            preset=sim.preset,
            params=sim.params,
            scene=sim.scene,
            mods=self._sources,
            ticks=design.ticks,
            every=design.every,
            stop=design.stop,
            stop_every=design.stop_every,
            save=design.save,
        )


def job_for(run: Run, threads: int) -> Job:
    return replace(run.point.job, seed=run.seed, threads=threads)


def spell(value: Value) -> str:
    """As `--set` takes it."""
    return str(value).lower() if isinstance(value, bool) else str(value)


def describe(place: Mapping[str, Value]) -> str:
    return ", ".join(f"{name} = {spell(value)}" for name, value in place.items())
