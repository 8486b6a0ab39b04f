"""What is measured in a trail world."""

import math

import numpy as np

from animalcule import Array, Read, Simulation, kernel, metric
from animalcule.systems.trails import Colony, Trail

_COVERED = 1.0


@kernel(fastmath=True)
def _dot(first: Array, second: Array) -> float:
    """In double precision and on one thread, unlike BLAS."""
    total = 0.0
    for k in range(len(first)):
        total += np.float64(first[k]) * second[k]
    return total


def _all_colonies(trail: Array) -> Array:
    return np.ravel(trail[0] if len(trail) == 1 else trail.sum(axis=0))


@metric
def agents(colony: Read[Colony]) -> int:
    """Agents in all colonies."""
    return len(colony)


@metric
def coverage(trail: Read[Trail]) -> float:
    """The share of squares that hold a trail of at least 1."""
    return float(np.count_nonzero(_all_colonies(trail) >= _COVERED) / trail[0].size)


@metric
def overlap(trail: Read[Trail]) -> float:
    """The cosine similarity of the first two colonies' trails; 0 with one colony."""
    if len(trail) < 2:
        return 0.0
    first, second = trail[0].ravel(), trail[1].ravel()
    norms = math.sqrt(_dot(first, first) * _dot(second, second))
    return _dot(first, second) / norms if norms else math.nan


@metric
def concentration(trail: Read[Trail]) -> float:
    """The trail's deviation over its mean: near 0 for an even haze, high for corridors."""
    level = _all_colonies(trail)
    mean = float(level.mean())
    if not mean:
        return math.nan
    return math.sqrt(max(_dot(level, level) / len(level) / mean**2 - 1, 0))


def status(sim: Simulation) -> str:
    colonies = len(sim[Trail])
    return f"{len(sim['agents']):,} agents" + (f" in {colonies} colonies" if colonies > 1 else "")
