"""A sweep file: its keys, their forms and their limits."""

import decimal
import math
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Annotated, Any

import numpy as np
from pydantic import BeforeValidator

from ..ecs.params import Param, Parameter
from ..errors import InputError
from ..files.schemas import check_table, fold_keys

MOST_RUNS = 100_000
_MOST_SAMPLES = 10_000
_USUAL_SAMPLES = 50
_LAST_SEED = (1 << 63) - 1
_ADVICE = "Parameters go in [params] or [sweep]."
Ticks = Annotated[int, Param(1, 10**12)]
Texts = Annotated[list[str], BeforeValidator(lambda one: [one] if isinstance(one, str) else one)]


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
    stop: str = ""
    stop_every: Ticks = 1
    mods: Texts = field(default_factory=list)
    save: Annotated[bool, Param()] = False
    plot: Texts | None = None
    params: dict[str, Any] = field(default_factory=dict)
    sweep: dict[str, Any] = field(default_factory=dict)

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


def read_design(table: Mapping[str, Any]) -> Design:
    design = check_table(Design, {key: _plain(value) for key, value in table.items()}, _ADVICE)
    runs = len(design.targets) * len(design.seeds) * math.prod(map(len, design.sweep.values()))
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


def _axes(table: Mapping[str, Any]) -> dict[str, list[Any]]:
    axes, points = {}, 1
    for name, given in table.items():
        axes[name] = _values(name, given)
        if (points := points * len(axes[name])) > MOST_RUNS:
            raise InputError(
                f"its grid has {points:,} points or more, and the limit is {MOST_RUNS:,} runs. "
                "Split it up."
            )
    return axes


def _values(name: str, given: object) -> list[Any]:
    if isinstance(given, Mapping) and (given := fold_keys(given)).keys() == {"from", "to", "steps"}:
        start, end = (
            float(Parameter(f"in [sweep], {name}.{key}", float, Param()).check(given[key]))
            for key in ("from", "to")
        )
        steps = whole(f"in [sweep], {name}.steps", given["steps"], 2, MOST_RUNS)
        return _evenly(start, end, steps)
    if not isinstance(values := _plain(given), list) or not values:
        raise InputError(
            f"in [sweep], {name} must be a list of values such as [0, 0.5, 1], or a range such as "
            "{ from = 0, to = 1, steps = 5 }. A fixed value goes in [params]."
        )
    return values


def _evenly(start: float, end: float, steps: int) -> list[float]:
    """Worked out in decimals, as they were written. What does not end is cut to 12 digits."""
    with decimal.localcontext(decimal.Context(prec=60)):
        first, last = decimal.Decimal(repr(start)), decimal.Decimal(repr(end))
        exact = [(first * (steps - 1 - k) + last * k) / (steps - 1) for k in range(steps)]
        return [
            float(x if len(x.normalize().as_tuple().digits) <= 17 else f"{x:.12g}") for x in exact
        ]


def distinct(key: str, values: list[Any]) -> list[Any]:
    if not values:
        raise InputError(f"{key} is an empty list. Give it at least one value.")
    value, times = Counter(values).most_common(1)[0]
    if times > 1:
        raise InputError(f"{key} has {value!r} twice, which would count one run as two.")
    return values
