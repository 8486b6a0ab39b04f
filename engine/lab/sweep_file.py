"""A sweep file: its keys, their forms and their limits."""

import math
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Annotated, Any

import numpy as np
from pydantic import BeforeValidator

from ..ecs.params import Param, Parameter
from ..errors import InputError, unknown, within
from ..files.row_files import check_format
from ..files.schemas import check_table
from ..naming import canonical
from .interventions import MOST_INTERVENTIONS
from .ranges import DESIGNS, GRID, LATIN, SOBOL, Range, in_steps, read_range

MOST_RUNS = 100_000
_MOST_SAMPLES = 10_000
_MOST_RECORDS = 100
_USUAL_SAMPLES = 50
_LAST_SEED = (1 << 63) - 1
_ADVICE = "Parameters go in [params] or [sweep]."
Ticks = Annotated[int, Param(1, 10**12)]
Texts = Annotated[list[str], BeforeValidator(lambda one: [one] if isinstance(one, str) else one)]
_Tables = Annotated[
    list[dict[str, Any]], BeforeValidator(lambda one: [one] if isinstance(one, Mapping) else one)
]


@dataclass(kw_only=True)
class Design:
    """What the file says, before any of it is held against a world."""

    title: str = ""
    description: Any = ""
    target: Annotated[Texts, '"physarum/slime-wars"  # above any [table]']
    ticks: Annotated[int, Param(0, 10**12), "1000  # above any [table]"]
    seeds: Annotated[Any, "20  # above any [table]"]
    """A list, once a count has been spelt out."""
    first_seed: Any = None
    every: Ticks = 0
    burn_in: Annotated[int, Param(0, 10**12)] = -1
    """-1 asks for no means over time."""
    stop: str = ""
    stop_every: Ticks = 1
    mods: Texts = field(default_factory=list)
    save: Annotated[bool, Param()] = False
    plot: Texts | None = None
    lives: Annotated[bool, Param()] = False
    record: Texts = field(default_factory=list)
    record_every: Ticks = 0
    record_format: str = "csv"
    design: str = GRID
    points: Annotated[int, Param(2, MOST_RUNS)] = 0
    design_seed: Annotated[int, Param(0, 10**15)] = 1
    params: dict[str, Any] = field(default_factory=dict)
    sweep: dict[str, Any] = field(default_factory=dict)
    """For each name a list of values, or a `Range` that the design samples."""
    interventions: _Tables = field(default_factory=list)

    def __post_init__(self) -> None:
        self.title, self.stop = self.title.strip(), self.stop.strip()
        for texts in (self.target, self.mods, self.plot or []):
            texts[:] = map(str.strip, texts)
        self.every = self.every or max(1, self.ticks // _USUAL_SAMPLES)
        if self.ticks // self.every > _MOST_SAMPLES:
            least = math.ceil(self.ticks / _MOST_SAMPLES)
            raise InputError(
                f"every = {self.every} takes over {_MOST_SAMPLES:,} samples. Use {least} or more."
            )
        self.targets = distinct("target", self.target)
        self.seeds, self.sweep = _seeds(self.seeds, self.first_seed), _axes(self.sweep)
        if self.burn_in >= self.ticks:
            raise InputError(f"burn_in leaves none of the {self.ticks:,} ticks. Make it shorter.")
        if len(self.interventions) > MOST_INTERVENTIONS or len(self.record) > _MOST_RECORDS:
            raise InputError(
                f"it may have {MOST_INTERVENTIONS:,} interventions and {_MOST_RECORDS} records."
            )
        self.record = ["lives"] * self.lives + self.record
        self.record_every = self.record_every or self.every
        with within("in record_format,"):
            self.record_format = check_format(self.record_format)
        self._check_sampling()

    def _check_sampling(self) -> None:
        spelt = canonical(self.design).rstrip("'’")
        self.design = LATIN if spelt in ("latin", "lhs") else spelt
        if self.design not in DESIGNS:
            raise unknown("design", spelt, DESIGNS)
        ranges = [name for name, values in self.sweep.items() if isinstance(values, Range)]
        if self.design == GRID and (ranges or self.points):
            lack = f"in [sweep], {ranges[0]} needs steps, or else" if ranges else "points needs"
            raise InputError(f'{lack} a design that samples, such as design = "{SOBOL}".')
        if self.design != GRID and not (ranges and self.points):
            raise InputError(
                f"a {self.design} design needs points = 64 or the like above any [table], and in "
                "[sweep] a range with no steps, such as { from = 0, to = 1 }."
            )
        if self.design == SOBOL and self.points.bit_count() != 1:
            below = 1 << self.points.bit_length() - 1
            raise InputError(f"Sobol's points come in powers of 2. Use {below} or {2 * below}.")


def read_design(table: Mapping[str, Any]) -> Design:
    design = check_table(Design, {key: _plain(value) for key, value in table.items()}, _ADVICE)
    grid = math.prod(len(values) for values in design.sweep.values() if isinstance(values, list))
    runs = len(design.targets) * len(design.seeds) * grid * (design.points or 1)
    if runs > MOST_RUNS:
        raise InputError(f"it asks for {runs:,} runs, and the limit is {MOST_RUNS:,}. Split it up.")
    return design


def whole(key: str, value: object, low: int, high: int) -> int:
    if isinstance(value, np.integer) or (
        isinstance(value, str) and value.strip().isdecimal() and len(value) < 25
    ):
        value = int(value)
    if type(value) is int and low <= value <= high:
        return value  # a long seed would not survive the general check, which goes through float
    return int(Parameter(key, int, Param(low, min(high, (1 << 53) - 1))).check(value))


def _plain(value: object) -> Any:
    """From Python, a list may also be a tuple, a range or an array."""
    if isinstance(value, np.ndarray):
        value = value.tolist()
    if not isinstance(value, Sequence) or isinstance(value, str):
        return value
    return [
        item.item() if isinstance(item, np.generic) else item for item in value[: MOST_RUNS + 1]
    ]


def _seeds(seeds: object, first: object) -> list[int]:
    if not isinstance(seeds, list):
        count = whole("seeds, unless it is a list,", seeds, 1, MOST_RUNS)
        start = whole("first_seed", 1 if first is None else first, 0, _LAST_SEED - count)
        return list(range(start, start + count))
    if first is not None:
        raise InputError("first_seed goes with a count, such as seeds = 20, and not with a list.")
    return distinct("seeds", [whole("each of seeds", seed, 0, _LAST_SEED) for seed in seeds])


def _axes(table: Mapping[str, Any]) -> dict[str, list[Any] | Range]:
    """A range is left as it is only if it has no steps."""
    axes: dict[str, list[Any] | Range] = {}
    points = 1
    for name, given in _dotted(table):
        if name in axes:
            raise InputError(f"in [sweep], {name} is set twice. Keep one of the two.")
        with within("in [sweep],"):
            axes[name] = values = _values(name, given)
        if (points := points * (len(values) if isinstance(values, list) else 1)) > MOST_RUNS:
            raise InputError(
                f"its grid has {points:,} points or more, and the limit is {MOST_RUNS:,} runs. "
                "Split it up."
            )
    return axes


def _dotted(table: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    """TOML reads `drought.tick = [...]` as a table within a table."""
    for name, given in table.items():
        inner = given.values() if isinstance(given, Mapping) else ()
        if inner and all(isinstance(_plain(part), list | Mapping) for part in inner):
            yield from _dotted(given, f"{prefix}{name}.")
        else:
            yield f"{prefix}{name}", given


def _values(name: str, given: object) -> list[Any] | Range:
    if isinstance(given, Mapping):
        span = read_range(name, given, Param(2, MOST_RUNS), "steps", "log")
        return in_steps(span) if span.steps else span
    if not isinstance(values := _plain(given), list) or not values:
        raise InputError(
            f"{name} must be a list of values such as [0, 0.5, 1], or a range such as "
            "{ from = 0, to = 1, steps = 5 }. A fixed value goes in [params]."
        )
    return values


def distinct(key: str, values: list[Any]) -> list[Any]:
    if not values:
        raise InputError(f"{key} is an empty list. Give it at least one value.")
    value, times = Counter(values).most_common(1)[0]
    if times > 1:
        raise InputError(f"{key} has {value!r} twice, which would count one run as two.")
    return values
