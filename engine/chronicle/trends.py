"""Tells a sustained change in a trait from drift, by the censuses alone.

A trait that is not selected still wanders, by an amount that follows from its variance and the size
of the population. A shift must be three times that. Such a trait can also hitch a ride on a sweep,
but the next sweep is as likely to take it back. So a trend also needs ten steps that agree, by
Student's t, and the fewer generations they span, the better they must agree.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from ..ecs.components import Array
from .species import Sample

_STEPS = 10
_LEAST_GENERATIONS, _LEAST_CROWD = 20, 20
_DRIFTS = 3
_LEAST_DEVIATIONS, _LEAST_SHARE = 0.75, 0.25
"""Of the population's spread, and of the lesser mean. A smaller shift could not be seen."""


class Shift(NamedTuple):
    """A change in a trait's mean that is too large for drift."""

    trait: str
    first: Sample
    last: Sample
    generations: float
    steadiness: float
    """Student's t of its steps."""

    @property
    def means(self) -> tuple[float, float]:
        return self.first.traits[self.trait][0], self.last.traits[self.trait][0]

    @property
    def rise(self) -> float:
        return self.means[1] - self.means[0]

    @property
    def is_trend(self) -> bool:
        return self.steadiness >= 3 + 90 / self.generations


def generations(samples: Sequence[Sample]) -> Array:
    """At each sample, how many times the population has been replaced since the first."""
    births, population = np.array([(s.births, s.population) for s in samples], float).T
    between = 2 * np.diff(births).clip(0) / (population[1:] + population[:-1]).clip(1)
    return np.append(0, between.cumsum())


def shifts(samples: Sequence[Sample]) -> list[Shift]:
    """Those that end at the last of an epoch's samples, over several spans, the largest first."""
    thin = [k for k, sample in enumerate(samples) if sample.population < _LEAST_CROWD]
    samples = samples[thin[-1] + 1 :] if thin else samples
    if len(samples) <= _STEPS:
        return []
    clock, span, found = generations(samples), len(samples) - 1.0, list[Shift]()
    while span >= _STEPS and clock[-1] - clock[round(-1 - span)] >= _LEAST_GENERATIONS:
        picks = np.linspace(-1 - span, -1, _STEPS + 1).round().astype(int)
        found += _shifts_over([samples[k] for k in picks], clock[picks])
        span /= 1.4
    return sorted(found, key=lambda shift: -abs(shift.rise))


def _shifts_over(samples: list[Sample], clock: Array) -> Iterator[Shift]:
    names = [name for name in samples[-1].traits if all(name in s.traits for s in samples)]
    rows = [[sample.traits[name] for name in names] for sample in samples]
    values = np.reshape(rows, (len(samples), len(names), 12))
    means, variance = values[..., 0], values[..., 2:-1].var(axis=2)
    population = np.array([sample.population for sample in samples[1:]])
    drift = np.sqrt(2 * np.diff(clock) / population @ variance[1:])
    shift, spread = np.abs(means[-1] - means[0]), np.sqrt(variance).mean(axis=0)
    least = [
        _DRIFTS * drift,
        _LEAST_DEVIATIONS * spread,
        _LEAST_SHARE * np.abs(means[[0, -1]]).min(0),
    ]
    # A change among under a tenth of them shows in no decile, and so seems to have no variance.
    common = (values[-1, :, 2:-1] != values[0, :, 2:-1]).any(axis=1)
    error = np.diff(means, axis=0).std(axis=0, ddof=1).clip(1e-30) * _STEPS**0.5
    for k in np.flatnonzero(common & (shift > np.max(least, axis=0))):
        yield Shift(names[k], samples[0], samples[-1], clock[-1] - clock[0], shift[k] / error[k])
