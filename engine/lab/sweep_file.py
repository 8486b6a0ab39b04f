"""A sweep file: its keys, their forms and their limits."""

import decimal
import math
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..ecs.params import Param, Parameter
from ..errors import InputError, unknown
from ..naming import canonical

MOST_RUNS = 100_000
_MOST_SAMPLES = 10_000
_USUAL_SAMPLES = 50
_LAST_SEED = (1 << 63) - 1
_KEYS = (
    *("title", "description", "target", "ticks", "seeds", "first_seed", "every"),
    *("stop", "stop_every", "mods", "save", "plot", "params", "sweep"),
)
_EXAMPLES = {"target": '"physarum/slime-wars"', "ticks": "1000", "seeds": "20"}


@dataclass(frozen=True)
class Design:
    """What the file says, before any of it is held against a world."""

    title: str
    targets: list[str]
    ticks: int
    seeds: list[int]
    every: int
    stop: str
    stop_every: int
    mods: list[str]
    save: bool
    plot: list[str] | None
    params: dict[str, Any]
    sweep: dict[str, list[Any]]


def read_design(given: Mapping[str, Any]) -> Design:
    table = {canonical(str(key)): value for key, value in given.items()}
    if len(table) < len(given):
        raise InputError("a key is given twice, in two spellings. Remove one.")
    for key in table:
        if key not in _KEYS:
            raise InputError(f"{unknown('key', key, _KEYS)} Parameters go in [params] or [sweep].")
    for key, example in _EXAMPLES.items():
        if key not in table:
            raise InputError(
                f"it has no {key}. Above any [table], add a line like {key} = {example}"
            )
    ticks = whole("ticks", table["ticks"], 0, 10**12)
    every = whole("every", table.get("every", max(1, ticks // _USUAL_SAMPLES)), 1, 10**12)
    if ticks // every > _MOST_SAMPLES:
        least = math.ceil(ticks / _MOST_SAMPLES)
        raise InputError(
            f"every = {every} takes over {_MOST_SAMPLES:,} samples. Use {least} or more."
        )
    design = Design(
        title=_text(table, "title"),
        targets=distinct("target", _texts(table, "target")),
        ticks=ticks,
        seeds=_seeds(table),
        every=every,
        stop=_text(table, "stop"),
        stop_every=whole("stop_every", table.get("stop_every", 1), 1, 10**12),
        mods=_texts(table, "mods"),
        save=bool(Parameter("save", bool, Param()).check(table.get("save", False))),
        plot=_texts(table, "plot") if "plot" in table else None,
        params=_table(table, "params"),
        sweep=_axes(_table(table, "sweep")),
    )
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


def _text(table: Mapping[str, Any], key: str) -> str:
    return str(Parameter(key, str, Param()).check(table.get(key, ""))).strip()


def _listed(value: object) -> list[Any] | None:
    """From Python, a list may also be a tuple, a range or an array."""
    if isinstance(value, np.ndarray):
        value = value.tolist()
    if not isinstance(value, Sequence) or isinstance(value, str):
        return None
    return [
        item.item() if isinstance(item, np.generic) else item for item in value[: MOST_RUNS + 1]
    ]


def _texts(table: Mapping[str, Any], key: str) -> list[str]:
    value = table.get(key, [])
    texts = [value] if isinstance(value, str) else _listed(value)
    if texts is None or not all(isinstance(text, str) for text in texts):
        raise InputError(f"{key} must be text in quotes, or a list of such.")
    return [text.strip() for text in texts]


def _table(table: Mapping[str, Any], key: str) -> dict[str, Any]:
    if not isinstance(table.get(key, {}), Mapping):
        raise InputError(f"{key} must be a table: a line [{key}], and then one for each parameter.")
    return {str(name): value for name, value in table.get(key, {}).items()}


def _seeds(table: Mapping[str, Any]) -> list[int]:
    if (listed := _listed(table["seeds"])) is None:
        count = whole("seeds, unless it is a list,", table["seeds"], 1, MOST_RUNS)
        first = whole("first_seed", table.get("first_seed", 1), 0, _LAST_SEED - count)
        return list(range(first, first + count))
    if "first_seed" in table:
        raise InputError("first_seed goes with a count, such as seeds = 20, and not with a list.")
    return distinct("seeds", [whole("each of seeds", seed, 0, _LAST_SEED) for seed in listed])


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
    if isinstance(given, Mapping):
        given = {canonical(str(key)): value for key, value in given.items()}
    if isinstance(given, Mapping) and given.keys() == {"from", "to", "steps"}:
        start, end = (
            float(Parameter(f"in [sweep], {name}.{key}", float, Param()).check(given[key]))
            for key in ("from", "to")
        )
        steps = whole(f"in [sweep], {name}.steps", given["steps"], 2, MOST_RUNS)
        return _evenly(start, end, steps)
    if not (values := _listed(given)):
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
