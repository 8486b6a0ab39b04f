"""For systems that take a crowd a batch at a time, in several short passes.

A processor overlaps only a few long chains of arithmetic, so two short loops can beat one long one.
"""

from typing import Any

import numpy as np

from animalcule import Array, kernel
from animalcule.vectors import prefetch

BATCH = 256
LINE = 16
"""Values of four bytes in a cache line."""


@kernel(inline=True)
def fetch_next(values: Array, start: int, count: int) -> None:
    """Ask for the batch after the one at `start`, to arrive while this one is worked on."""
    for k in range(0, count, 4 * LINE // values.itemsize):
        prefetch(values, start + count + k)


@kernel(inline=True)
def rank(value: Any) -> Any:
    """A float32's bits. They sort as it does from 0 up, and put NaN and negatives last.

    The compiler vectorises a search for the greatest of these, but not of floats.
    """
    return np.float32(value).view(np.uint32)
