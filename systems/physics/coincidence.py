"""Two things on one spot have no line between them to part along, so the dice draw one."""

import math

import numpy as np

from animalcule import Random, kernel

COINCIDENT = np.float32(1e-18)
"""A squared distance below this gives no direction."""


@kernel
def parting(random: Random, one: int, other: int, length: float) -> tuple[float, float]:
    """An offset from one id to another, in float32. The other way round, it is the opposite."""
    angle = math.tau * random.fork(min(one, other), -1).uniform(max(one, other), 0)
    length = length if one < other else -length
    return np.float32(length * math.cos(angle)), np.float32(length * math.sin(angle))  # type: ignore[return-value]
