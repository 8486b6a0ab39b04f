"""How a trail spreads and fades: a 3 by 3 blur, along the rows and then across them."""

from typing import Annotated

import numpy as np

from animalcule import Array, Field, Param, Phase, Read, RowsOf, Write, kernel, system
from animalcule.vectors import no_overlap

from .field import Trail, trail_shape

# Below this, float32 arithmetic turns denormal and many times slower.
_FAINTEST = np.float32(1e-30)


class RowSums(Field, shape=trail_shape, scratch=True):
    """Each square of trail plus its left and right neighbours: half of a 3 by 3 blur."""


@system(Phase.INTERACT, parallel=True, block=32)
def sum_trail_rows(rows: RowsOf[Trail], trail: Read[Trail], sums: Write[RowSums]) -> None:
    """The first, sideways pass of the blur."""
    width = trail.shape[2]
    for colony in range(len(trail)):
        values, totals = trail[colony].reshape(-1), sums[colony].reshape(-1)
        first, stop = max(rows.start * width, 1), min(rows.stop * width, len(values) - 1)
        _add(values[first - 1 :], values[first:], values[first + 1 :], totals[first:stop])
        for y in rows:  # at its ends a row wraps, and does not run on into the next
            line = trail[colony, y]
            for x in (0, width - 1):
                sums[colony, y, x] = line[x - 1] + line[x] + line[x + 1 - width]


@kernel
def _add(left: Array, middle: Array, right: Array, sums: Array) -> None:
    no_overlap()
    for k in range(len(sums)):
        sums[k] = left[k] + middle[k] + right[k]


@system(Phase.INTERACT, parallel=True, block=32)
def spread_trails(
    rows: RowsOf[Trail],
    trail: Write[Trail],
    sums: Read[RowSums],
    diffusion: Annotated[
        float, Param(0, 1, "How far a square moves towards the mean of the nine around it.")
    ] = 0.5,
    retention: Annotated[
        float, Param(0, 1, "Trail decay: the share that is left after a tick.", slider=(0.5, 1))
    ] = 0.94,
) -> None:
    """Finish the blur, and let the trail decay."""
    kept, shared = np.float32(retention * (1 - diffusion)), np.float32(retention * diffusion / 9)
    for colony in range(len(trail)):
        for y in rows:
            above, below = sums[colony, y - 1], sums[colony, y + 1 - trail.shape[1]]
            _blend(trail[colony, y], above, sums[colony, y], below, kept, shared)  # type: ignore[arg-type]


@kernel
def _blend(
    line: Array, above: Array, level: Array, below: Array, kept: float, shared: float
) -> None:
    no_overlap()
    for x in range(len(line)):
        value = kept * line[x] + shared * (above[x] + level[x] + below[x])
        line[x] = value if value > _FAINTEST else np.float32(0)
