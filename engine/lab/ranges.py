"""Ranges of a parameter, covered in even steps or by a space-filling design."""

import decimal
import math
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from ..ecs.params import Param, Parameter, Value
from ..errors import InputError
from ..files.schemas import fold_keys

GRID, LATIN, SOBOL = DESIGNS = ("grid", "latin_hypercube", "sobol")
_DIGITS = 6


class Range(NamedTuple):
    start: float
    end: float
    steps: int = 0
    """0 if a design is to sample it."""
    log: bool = False


def read_range(name: str, given: object, steps_allowed: Param, *optional: str) -> Range:
    """Besides `from` and `to` it may have the `optional` keys, of `steps` and `log`."""
    given = fold_keys(given) if isinstance(given, Mapping) else {}
    if not {"from", "to"} <= given.keys() <= {"from", "to", *optional}:
        example = "{ from = 0, to = 1" + ", steps = 5" * ("steps" in optional) + " }"
        raise InputError(f"{name} must be a range such as {example}.")
    start, end = (
        float(Parameter(f"{name}.{key}", float, Param()).check(given[key]))
        for key in ("from", "to")
    )
    counted = Parameter(f"{name}.steps", int, steps_allowed)
    steps = int(counted.check(given["steps"])) if "steps" in given else 0
    log = bool(Parameter(f"{name}.log", bool, Param()).check(given.get("log", False)))
    if log and min(start, end) <= 0:
        raise InputError(f"{name} has log = true, so both its ends must be above 0.")
    if not steps and not 0 < end - start < math.inf:
        raise InputError(f"{name} must go from a lower number to a higher.")
    return Range(start, end, steps, log)


def in_steps(span: Range) -> list[float]:
    """Worked out in decimals, as they were written. What does not end is cut to 12 digits."""
    steps = span.steps
    if span.log:
        inner = np.geomspace(span.start, span.end, steps)[1:-1]
        return [span.start, *(float(f"{x:.12g}") for x in inner), span.end]
    with decimal.localcontext(decimal.Context(prec=60)):
        first, last = decimal.Decimal(repr(span.start)), decimal.Decimal(repr(span.end))
        exact = [(first * (steps - 1 - k) + last * k) / (steps - 1) for k in range(steps)]
        return [
            float(x if len(x.normalize().as_tuple().digits) <= 17 else f"{x:.12g}") for x in exact
        ]


def sampled(
    design: str, ranges: Sequence[tuple[Parameter, Range]], points: int, seed: int
) -> list[dict[str, Value]]:
    """Whole numbers may make two points the same, and then one stands for both."""
    from scipy.stats import qmc  # noqa: PLC0415 - it takes a second

    for parameter, span in ranges:
        if parameter.kind not in (int, float):
            raise InputError(f"{parameter.name} is no number. Give it a list of values.")
        parameter.check(span.start), parameter.check(span.end)
    sampler = (qmc.Sobol if design == SOBOL else qmc.LatinHypercube)(len(ranges), rng=seed)
    rows = (
        tuple(_at(share, *ranged) for share, ranged in zip(shares, ranges, strict=True))
        for shares in sampler.random(points).tolist()
    )
    names = [parameter.name for parameter, _ in ranges]
    return [dict(zip(names, row, strict=True)) for row in dict.fromkeys(rows)]


def _at(share: float, parameter: Parameter, span: Range) -> Value:
    """Short enough to type, and fine enough to tell a hundred thousand points apart."""
    low, high = span.start, span.end + (parameter.kind is int)
    value = low * (high / low) ** share if span.log else low + share * (high - low)
    if parameter.kind is int:
        return min(math.floor(value), int(span.end))
    scale = min(high - low, value) if span.log else high - low
    return min(max(round(value, _DIGITS - math.floor(math.log10(scale))), low), high)
