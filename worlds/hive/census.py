"""Counts the cells of each kind."""

import numpy as np

from animalcule import Array, ReadPool, Runs, Simulation, kernel

from .mod_cells import cell_names
from .rules.bodies import KIND, MOST_KIND, Body


def cells_by_kind(sim: Simulation, body: ReadPool[Body]) -> dict[int, Array]:
    """For each of the world's kinds, how many such cells each organism has."""
    kinds, places = list(cell_names(sim)), np.zeros(MOST_KIND + 1, np.uint8)
    places[kinds] = range(len(kinds))
    counts = np.zeros((len(kinds), len(body.spans)), np.int32)
    _count(body, places, counts)
    return dict(zip(kinds, counts, strict=True))


@kernel
def _count(body: Runs, places: Array, counts: Array) -> None:
    for i in range(len(body.spans)):
        for k in range(body.start(i), body.start(i) + body.length(i)):
            counts[places[body.data[k, KIND]], i] += 1
