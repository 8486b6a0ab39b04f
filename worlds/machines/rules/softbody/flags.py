"""Finds the few rows of a column that are set, at a small part of the cost of a plain loop."""

import numpy as np

from animalcule import Array, kernel

_STRETCH = 64


@kernel(inline=True)
def _any_from(flags: Array, start: int) -> bool:
    found = False
    for k in range(_STRETCH):
        found |= flags[np.uint64(start + k)] != 0
    return found


@kernel(allocates=True)
def flagged(flags: Array) -> Array:
    rows, count = np.empty(len(flags) + 1, np.int64), 0
    for start in range(0, len(flags), _STRETCH):
        if start + _STRETCH > len(flags) or _any_from(flags, start):
            for row in range(start, min(start + _STRETCH, len(flags))):
                rows[np.uint64(count)] = row
                count += flags[np.uint64(row)] != 0
    return rows[:count]
