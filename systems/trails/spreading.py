"""How a trail spreads and fades: a 3 by 3 blur, done in place a band of rows at a time."""

from typing import Annotated

import numpy as np

from animalcule import Array, Field, Param, Phase, Read, RowsOf, Space, Write, kernel, system
from animalcule.vectors import move_items, no_overlap

from .field import Colonies, Resolution, Trail, trail_shape

# Below this, float32 arithmetic turns denormal and many times slower.
_FAINTEST = np.float32(1e-30)
_BAND = 32


def _band_edges(space: Space, colonies: Colonies, resolution: Resolution) -> tuple[int, ...]:
    _, rows, columns = trail_shape(space, colonies, resolution)
    return colonies, 2, -(-rows // _BAND), columns


class RowSums(Field, shape=_band_edges, scratch=True):
    """Each square plus its left and right neighbours, in the rows above and below each band."""


@system(Phase.INTERACT, parallel=True, block=2)
def sum_trail_rows(bands: RowsOf[RowSums], trail: Read[Trail], sums: Write[RowSums]) -> None:
    """Begin the blur along the edges of bands of rows, so that each can be blurred in place."""
    rows = trail.shape[1]
    for colony in range(len(trail)):
        for band in bands:
            for side, y in enumerate((band * _BAND - 1, min((band + 1) * _BAND, rows) % rows)):
                _sum_threes(trail[colony, y], sums[colony, side, band])


@kernel
def _sum_threes(line: Array, sums: Array) -> None:
    width = len(line)
    for x in range(width - 2):
        sums[x + 1] = line[x] + line[x + 1] + line[x + 2]
    sums[0] = line[-1] + line[0] + line[min(1, width - 1)]
    sums[-1] = line[width - 2] + line[-1] + line[0]


@system(Phase.INTERACT, parallel=True, block=2)
def spread_trails(
    bands: RowsOf[RowSums],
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
    ring = np.empty((3, trail.shape[2]), np.float32)
    for colony in range(len(trail)):
        for band in bands:
            lines, edges = trail[colony, band * _BAND : (band + 1) * _BAND], sums[colony]
            _blur(lines, edges[0, band], edges[1, band], kept, shared, ring)  # type: ignore[arg-type]


@kernel
def _blur(lines: Array, top: Array, bottom: Array, kept: float, shared: float, ring: Array) -> None:
    above, level, below = ring[0], ring[1], ring[2]
    move_items(above, 0, top, 0, len(top))
    _sum_threes(lines[0], level)
    for y in range(len(lines)):
        if y + 1 < len(lines):
            _sum_threes(lines[y + 1], below)
        else:
            move_items(below, 0, bottom, 0, len(bottom))
        _blend(lines[y], above, level, below, kept, shared)
        above, level, below = level, below, above


@kernel
def _blend(
    line: Array, above: Array, level: Array, below: Array, kept: float, shared: float
) -> None:
    no_overlap()
    for x in range(len(line)):
        value = kept * line[x] + shared * (above[x] + level[x] + below[x])
        line[x] = value if value > _FAINTEST else np.float32(0)
