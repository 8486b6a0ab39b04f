"""A search file: what may vary, and what is sought. All of it is checked before the first run."""

import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Annotated, Any

from ..chronicle.creature import Creature, creatures_of
from ..chronicle.goals import MOST_CHARACTERS, check_part, metric_named
from ..ecs.params import Effect, Param, Parameter, Value, find_parameter
from ..errors import InputError, within
from ..files.disk import read_toml
from ..files.schemas import check_table
from ..loading.opening import exact_counts
from ..mods.inline import Mods
from .job import Job
from .plan import Plan, describe
from .ranges import Range, read_range
from .sweep_file import MOST_RUNS, Texts, Ticks

MOST_DIMENSIONS = 256
MOST_CELLS = 1024
_ADVICE = "Parameters go in [params] or [vary], and metrics in [map]."
_TERM = re.compile(r"\s*([-+]?)\s*(?:([\d.]+(?:e[-+]?\d+)?)\s*\*)?\s*([^\W\d][\w.]*)\s*", re.I)


@dataclass(kw_only=True)
class Design:
    title: str = ""
    description: Any = ""
    target: Annotated[str, '"arena/spheres"  # above any [table]']
    ticks: Annotated[Ticks, "1000  # above any [table]"]
    rounds: Annotated[int, Param(1, MOST_RUNS), "20  # above any [table]"]
    batch: Annotated[int, Param(4, 1024)] = 12
    seeds: Annotated[int, Param(1, 1024)] = 1
    final_seeds: Annotated[int, Param(2, 1024)] = 8
    first_seed: Annotated[int, Param(0, 10**15)] = 1
    score: str = ""
    form: Annotated[bool, Param()] = False
    spread: Annotated[float, Param(0.001, 1)] = 0.25
    stop: str = ""
    stop_every: Ticks = 1
    mods: Texts = field(default_factory=list)
    params: dict[str, Any] = field(default_factory=dict)
    vary: dict[str, Any] = field(default_factory=dict)
    map: dict[str, Any] = field(default_factory=dict)


class Problem:
    """A candidate is a list of numbers from 0 to 1: those of `[vary]`, and then of a form."""

    def __init__(self, path: Path, mods: Mods = ()) -> None:
        table = read_toml(path)
        with within(f"{path}:"):
            self.design = design = check_table(Design, table, _ADVICE)
            if (runs := design.rounds * design.batch * design.seeds) > MOST_RUNS:
                raise InputError(f"it asks for {runs:,} runs, and the limit is {MOST_RUNS:,}.")
            if not (design.vary or design.form):
                raise InputError("nothing varies. Add a table [vary], or form = true.")
            if not (design.score.strip() or design.map):
                raise InputError("nothing is sought. Add a score for the best, or a table [map].")
            shared = ("target", "ticks", "stop", "stop_every", "mods", "params")
            keys = {key: getattr(design, key) for key in shared}
            self.plan = Plan(keys | {"every": design.ticks, "seeds": 1}, path.parent, mods)
            (self.base,) = self.plan.points
            self._check_against_world()

    def _check_against_world(self) -> None:
        design, sim = self.design, self.plan.open(self.base.target, self.base.settings).sim
        self.world, known = sim.world, sim.metrics()
        if sim.scene is not None or self.base.job.start:
            raise InputError("its target is an imported file or a save. Name a world or a preset.")
        with within("in score,"):
            self.weights = _terms(design.score, self.base.metrics)
        with within("in [map],"):
            self.axes = {
                metric_named(self.base.metrics, name): _axis(name, given)
                for name, given in design.map.items()
            }
            if len(self.axes) > 2 or math.prod(a.steps for a in self.axes.values()) > MOST_CELLS:
                raise InputError(f"it may have two metrics at most, and {MOST_CELLS:,} squares.")
        for name in (*self.weights, *self.axes):
            check_part(sim, name, known)
            if parts := [part for part in known if part.startswith(f"{name}.")]:
                raise InputError(f"the metric {name} has parts. Name one, such as {parts[0]}.")
        with within("in [vary],"):
            self.varied = dict(map(self._check_varied, design.vary.items()))
            for end in (0, 1) if self.varied else ():
                settings = self.settings([end] * len(self.varied))
                with within(f"with {describe(settings)}:"), exact_counts():
                    self.plan.open(self.base.target, self.base.settings | settings)
        form = list(creatures_of(sim.world).form) if design.form else []
        if design.form and not form:
            raise InputError(f"the creatures of {sim.world.name} have no form. Use [vary].")
        spans = self.varied.items()
        places = [(float(sim.params[p.name]) - s.start) / (s.end - s.start) for p, s in spans]
        self.start = [min(max(place, 0), 1) for place in places] + form
        if len(self.start) > MOST_DIMENSIONS:
            raise InputError(f"{len(self.start):,} numbers vary. The limit is {MOST_DIMENSIONS}.")
        self._home = Creature.found_in(sim, {}, "", 0)

    def _check_varied(self, entry: tuple[str, Any]) -> tuple[Parameter, Range]:
        parameter = find_parameter(self.world.parameters, entry[0])
        if parameter.kind not in (int, float):
            raise InputError(f"{parameter.name} is no number. Fix it in [params], or sweep it.")
        if parameter.effect not in (Effect.LIVE, Effect.RESTART):
            raise InputError(f"{parameter.name} has no effect on a run.")
        if parameter.name in self.base.settings:
            raise InputError(f"{parameter.name} is also in [params]. Keep one of the two.")
        low, high = (float(parameter.check(end)) for end in read_range(*entry, Param())[:2])
        return parameter, Range(low, high)

    def settings(self, numbers: Sequence[float]) -> dict[str, Value]:
        """To four digits, so that a find's file is the very thing that was tried."""
        values: dict[str, Value] = {}
        for (parameter, (low, high, *_)), place in zip(self.varied.items(), numbers, strict=False):
            value = low + place * (high - low)
            short = min(max(float(f"{value:.4g}"), low), high)
            values[parameter.name] = round(value) if parameter.kind is int else short
        return values

    def creature(self, numbers: Sequence[float], name: str = "") -> Creature:
        genome = creatures_of(self.world).from_form([*map(float, numbers[len(self.varied) :])])
        home, origin = {**self._home.home, **self.settings(numbers)}, self.design.target
        return Creature(self.world.name, genome, name, f"a search of {origin}", home)

    def job(self, numbers: Sequence[float], seed: int) -> Job:
        scene = self.creature(numbers).scene if self.design.form else None
        params = self.base.job.params | self.settings(numbers)
        return replace(self.base.job, params=params, scene=scene, seed=seed)

    def score(self, measured: Mapping[str, float]) -> float:
        return math.fsum(weight * measured[name] for name, weight in self.weights.items())


def _terms(text: str, metrics: Sequence[str]) -> dict[str, float]:
    """The weight of each metric in a sum such as "hatches + 0.001 * largest_pile"."""
    if len(text) > MOST_CHARACTERS:
        raise InputError(f"it is longer than {MOST_CHARACTERS:,} characters.")
    weights: dict[str, float] = {}
    rest = text.strip().translate(str.maketrans("−–—×", "---*"))
    while rest:
        if not (term := _TERM.match(rest)) or (weights and not term[1]):
            raise InputError(f'cannot read {rest!r:.40}. Write a sum such as "a - 0.5 * b".')
        name = metric_named(metrics, term[3])
        weight = float(Parameter("a weight", float, Param(0, 1e15)).check(term[2] or 1))
        weights[name] = weights.get(name, 0) + (-weight if term[1] == "-" else weight)
        rest = rest[term.end() :]
    return weights


def _axis(name: str, given: object) -> Range:
    span = read_range(name, given, Param(1, MOST_CELLS), "steps")
    if not span.steps:
        raise InputError(f"{name} needs steps, as in {{ from = 0, to = 1, steps = 8 }}.")
    if not -1e15 <= span.start < span.end <= 1e15:
        raise InputError(f"{name} must go from a lower number to a higher, within ±1e15.")
    return span
