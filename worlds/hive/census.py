"""Counts the cells of each kind."""

import numpy as np

from animalcule import Array, Runs, kernel

from .rules.bodies import KIND
from .rules.grid import Square

_KINDS = len(Square)


@kernel(allocates=True)
def cells_by_kind(body: Runs) -> Array:
    """For each organism, how many cells it has of each `Square`."""
    counts = np.zeros((len(body.spans), _KINDS), np.int32)
    for i in range(len(counts)):
        for k in range(body.start(i), body.start(i) + body.length(i)):
            counts[i, body.data[k, KIND]] += 1
    return counts
