"""Means and shares with their 95% confidence intervals."""

import math
import statistics
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from scipy.special import stdtrit  # the quantiles of scipy.stats.t, far quicker to import

_CONFIDENCE = 0.95


class Estimate(NamedTuple):
    """What cannot be known from so few values is NaN."""

    n: int
    mean: float
    sd: float
    low: float
    high: float

    @property
    def excludes_zero(self) -> bool:
        return self.low > 0 or self.high < 0


def number(value: float) -> str:
    return f"{value:,.0f}" if 1000 <= abs(value) < 1e15 else f"{value:.4g}"


def interval(mean: float, low: float, high: float) -> str:
    ends = "" if math.isnan(low) else f" [{number(low)}, {number(high)}]"
    return "" if math.isnan(mean) else number(mean) + ends


def mean_of(values: Iterable[float]) -> Estimate:
    """Student's interval, leaving out NaN and infinity."""
    finite = [float(value) for value in values if math.isfinite(value)]
    if (n := len(finite)) < 2:
        return Estimate(n, finite[0] if finite else math.nan, math.nan, math.nan, math.nan)
    mean = finite[0] if min(finite) == max(finite) else statistics.fmean(finite)
    sd = math.hypot(*(value - mean for value in finite)) / math.sqrt(n - 1)
    margin = float(stdtrit(n - 1, (1 + _CONFIDENCE) / 2)) * sd / math.sqrt(n)
    return Estimate(n, mean, sd, mean - margin, mean + margin)


def share_of(outcomes: Iterable[float]) -> Estimate:
    """Wilson's interval for zeros and ones, which stays honest when they all agree."""
    plain = mean_of(outcomes)
    if not plain.n:
        return plain
    from scipy.stats import binomtest  # noqa: PLC0415 - it takes a second

    trials = binomtest(round(plain.mean * plain.n), plain.n)
    low, high = map(float, trials.proportion_ci(_CONFIDENCE, "wilson"))
    return plain._replace(low=low, high=high)


def compare(
    groups: Sequence[Mapping[int, float]], is_share: bool = False
) -> list[tuple[Estimate, Estimate]]:
    """For each group of values by seed, its mean and its change from the first, paired by seed."""
    estimates = [(share_of if is_share else mean_of)(group.values()) for group in groups]
    first, changes = groups[0], [mean_of([])]
    for group, estimate in zip(groups[1:], estimates[1:], strict=True):
        paired = (group[seed] - first[seed] for seed in group if seed in first)
        changes.append(change_in_share(estimates[0], estimate) if is_share else mean_of(paired))
    return list(zip(estimates, changes, strict=True))


def change_in_share(before: Estimate, after: Estimate) -> Estimate:
    """Newcombe's interval, built from two of Wilson's. It does not pair the runs."""
    change = after.mean - before.mean
    below = math.hypot(after.mean - after.low, before.high - before.mean)
    above = math.hypot(after.high - after.mean, before.mean - before.low)
    return Estimate(min(before.n, after.n), change, math.nan, change - below, change + above)
