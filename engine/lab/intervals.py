"""Means and shares with their 95% confidence intervals."""

import functools
import math
import statistics
from collections.abc import Iterable
from typing import NamedTuple

_CONFIDENCE = 0.95


class Estimate(NamedTuple):
    """What cannot be known from so few values is NaN."""

    n: int
    mean: float
    sd: float
    low: float
    high: float


def mean_of(values: Iterable[float]) -> Estimate:
    """Student's interval, leaving out NaN and infinity."""
    finite = [float(value) for value in values if math.isfinite(value)]
    if (n := len(finite)) < 2:
        return Estimate(n, finite[0] if finite else math.nan, math.nan, math.nan, math.nan)
    mean = finite[0] if min(finite) == max(finite) else statistics.fmean(finite)
    sd = math.hypot(*(value - mean for value in finite)) / math.sqrt(n - 1)
    margin = critical_t(n - 1) * sd / math.sqrt(n)
    return Estimate(n, mean, sd, mean - margin, mean + margin)


def share_of(outcomes: Iterable[float]) -> Estimate:
    """Wilson's interval for zeros and ones, which stays honest when they all agree."""
    plain = mean_of(outcomes)
    if not plain.n:
        return plain
    share, weight = (
        plain.mean,
        statistics.NormalDist().inv_cdf((1 + _CONFIDENCE) / 2) ** 2 / plain.n,
    )
    centre, margin = share + weight / 2, math.sqrt(weight * (share * (1 - share) + weight / 4))
    low, high = (centre - margin) / (1 + weight), (centre + margin) / (1 + weight)
    return plain._replace(low=low if share > 0 else 0.0, high=high if share < 1 else 1.0)


def change_in_share(before: Estimate, after: Estimate) -> Estimate:
    """Newcombe's interval, built from two of Wilson's. It does not pair the runs."""
    change = after.mean - before.mean
    below = math.hypot(after.mean - after.low, before.high - before.mean)
    above = math.hypot(after.high - after.mean, before.mean - before.low)
    return Estimate(min(before.n, after.n), change, math.nan, change - below, change + above)


@functools.cache
def critical_t(freedom: int) -> float:
    """By bisection on the exact distribution, which spares a dependency on scipy."""
    low, high = 0.0, math.pi / 2
    for _ in range(50):
        angle = (low + high) / 2
        low, high = (angle, high) if _central_mass(angle, freedom) < _CONFIDENCE else (low, angle)
    return math.sqrt(freedom) * math.tan(low)


def _central_mass(angle: float, freedom: int) -> float:
    """P(|t| < sqrt(freedom) tan(angle)), which is a finite series in the angle's cosine."""
    odd, cosine = freedom % 2, math.cos(angle)
    total, term = 0.0, cosine**odd
    for power in range(odd, freedom - 1, 2):
        total += term
        term *= cosine * cosine * (power + 1) / (power + 2)
    total *= math.sin(angle)
    return (angle + total) * 2 / math.pi if odd else total
