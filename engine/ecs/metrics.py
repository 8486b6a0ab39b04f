"""Metrics as plain numbers by name. NaN stands for what is missing, such as a mean of nobody."""

import math
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

from ..errors import InputError


def numbers_of(metric: str, value: Any) -> dict[str, float]:
    """What a metric returned, under its name or, for each part of a dict, as `name.key`."""
    parts = {metric: value}
    if isinstance(value, Mapping):
        parts = {f"{metric}.{key}": part for key, part in value.items()}
    return {name: _number(metric, part) for name, part in parts.items()}


def _number(metric: str, value: Any) -> float:
    is_plain = type(value) in (int, float)
    number = value if is_plain else np.asarray(value).item() if np.size(value) == 1 else None
    if not isinstance(number, int | float):
        raise InputError(
            f"{metric}: a metric returns a number or a dict of numbers, with math.nan for none."
        )
    # Always the one NaN object, so that equal states have equal dicts of metrics.
    return math.nan if math.isnan(number) else number


def metric_of(name: str) -> str:
    return name.partition(".")[0]


def absent(values: Iterable[float | None]) -> float:
    """What a part is while its metric leaves it out, going by the values that it has had.

    Integers are counts, and a count of nobody is 0. Anything else is missing.
    """
    return 0 if {isinstance(value, int) for value in values} == {True} else math.nan
