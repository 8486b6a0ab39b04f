"""A mod that measures whether cells take up room."""

import numpy as np

from animalcule import Simulation, metric


@metric
def in_specks(sim: Simulation) -> float:
    """The share of all cells that lie in squares 0.01 wide with over 64 in them."""
    column, line = ((sim["cells"]["position"].T + 1) * 100).astype(int)
    counts = np.bincount(line * 201 + column)
    return float(counts[counts > 64].sum() / counts.sum())
