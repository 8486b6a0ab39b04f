"""Reading cultures out of one tick's collective field."""

import math

import numpy as np

from animalcule import Array, Read, kernel, metric

from .rules.bodies import Lifestyle
from .rules.collective import Hive, Stirred

_LEAST_INTENSITY = 0.05
LEAST_LIKENESS = 0.8
_LEAST_TILES = 25


def audible_tiles(hive: Array, stirred: Array) -> Array:
    audible = stirred & bool(hive.size)
    audible[audible] = np.abs(hive[audible]).sum(axis=1) >= _LEAST_INTENSITY * hive.shape[2]
    return np.asarray(audible)


@kernel(inline=True)
def _likeness(one: Array, other: Array) -> float:
    """The cosine of the angle between two states."""
    shared = first = second = 0.0
    for channel in range(len(one)):
        shared += one[channel] * other[channel]
        first += one[channel] ** 2
        second += other[channel] ** 2
    return shared / math.sqrt(first * second + 1e-30)


@metric
def cultures(hive: Read[Hive], stirred: Read[Stirred]) -> int:
    """Connected regions of the collective field, of 25 tiles or more, that think alike."""
    if not stirred.any():
        return 0
    audible = audible_tiles(hive, stirred)
    return int(regions_of(hive, audible, min(_LEAST_TILES, audible.size)).max()) + 1


@kernel(allocates=True)
def regions_of(hive: Array, among: Array, least: int) -> Array:
    """Number the regions of these tiles that think alike. Those under the `least` size get -1."""
    rows, columns = among.shape
    waiting, numbers = among.copy(), np.full((rows, columns), -1, np.int32)
    count, region = 0, np.empty(rows * columns, np.int64)
    for seed in range(rows * columns):
        if waiting[seed // columns, seed % columns]:
            waiting[seed // columns, seed % columns], region[0] = False, seed
            size = _flood(hive, waiting, region, hive[seed // columns, seed % columns].copy())
            if size >= least:
                for tile in region[:size]:
                    numbers[tile // columns, tile % columns] = count
                count += 1
    return numbers


@kernel
def _flood(hive: Array, waiting: Array, region: Array, total: Array) -> int:
    """Grow a region from its first tile, keeping the sum of its states, and return its size.

    The field is smooth, so comparing neighbours alone would join almost everything.
    """
    rows, columns = waiting.shape
    size, done = 1, 0
    while done < size:
        y, x = divmod(region[done], columns)
        done += 1
        for to_y, to_x in ((y - 1, x), (y + 1, x), (y, x - 1), (y, x + 1)):
            free = 0 <= to_y < rows and 0 <= to_x < columns and waiting[to_y, to_x]
            if free and _likeness(total, hive[to_y, to_x]) >= LEAST_LIKENESS:
                waiting[to_y, to_x], region[size] = False, to_y * columns + to_x
                size += 1
                for channel in range(len(total)):
                    total[channel] += hive[to_y, to_x, channel]
    return size


@metric
def divergence(hive: Read[Hive], stirred: Read[Stirred], habit: Read[Lifestyle]) -> float:
    """How far the collective state of an inhabited tile lies from the average of them all."""
    states = hive[audible_tiles(hive, stirred)]
    if not (states.size and len(habit)):
        return 0.0 if len(habit) else math.nan
    return float(np.linalg.norm(states - states.mean(axis=0), axis=1).mean())
