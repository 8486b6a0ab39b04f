"""A mod that measures how much room the cells take up."""

import numpy as np

from animalcule import Simulation, metric


@metric
def in_specks(sim: Simulation) -> float:
    """The share of all cells that lie in squares 0.01 wide with over 64 in them."""
    column, line = ((sim["cells"]["position"].T + 1) * 100).astype(int)
    counts = np.bincount(line * 201 + column)
    return float(counts[counts > 64].sum() / counts.sum())


@metric
def covered(sim: Simulation) -> float:
    """The share of the dish's squares 0.01 wide that hold a cell."""
    column, line = ((sim["cells"]["position"].T + 1) * 100).astype(int)
    return np.count_nonzero(np.bincount(line * 201 + column)) / (np.pi * 100**2)
