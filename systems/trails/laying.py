"""How a trail is written, spread and forgotten."""

from typing import Annotated

import numpy as np

from ...engine.public import (
    Array,
    Field,
    Param,
    Phase,
    Position,
    Read,
    RowsOf,
    Space,
    Write,
    kernel,
    system,
)
from .field import (
    BATCH,
    Colony,
    Lattice,
    Trail,
    find_squares,
    lap,
    lattice_of,
    to_squares,
    trail_shape,
)

DepositCap = Annotated[
    float, Param(0, 1e9, "The most that agents can pile up in a square.", 60.0, slider=(1, 300))
]
# Below this, float32 arithmetic turns denormal and many times slower.
_FAINTEST = np.float32(1e-30)


class RowSums(Field, shape=trail_shape, scratch=True):
    """Each square of trail plus its left and right neighbours: half of a 3 by 3 blur."""


@system(Phase.INTERACT, parallel=True, block=128)
def sum_trail_rows(rows: RowsOf[Trail], trail: Read[Trail], sums: Write[RowSums]) -> None:
    """The first, sideways pass of the blur."""
    for colony in range(len(trail)):
        for y in rows:
            _sum_threes(trail[colony, y], sums[colony, y])


@kernel
def _sum_threes(line: Array, sums: Array) -> None:
    width = len(line)
    for x in range(width - 2):
        sums[x + 1] = line[x] + line[x + 1] + line[x + 2]
    for x in (0, width - 1):
        sums[x] = line[x - 1] + line[x] + line[(x + 1) % width]


@system(Phase.INTERACT, parallel=True, block=128)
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
            above, below = sums[colony, y - 1], sums[colony, (y + 1) % trail.shape[1]]
            _blend(trail[colony, y], above, sums[colony, y], below, kept, shared)  # type: ignore[arg-type]


@kernel
def _blend(
    line: Array, above: Array, level: Array, below: Array, kept: float, shared: float
) -> None:
    for x in range(len(line)):
        value = kept * line[x] + shared * (above[x] + level[x] + below[x])
        line[x] = value if value > _FAINTEST else np.float32(0)


@system(Phase.INTERACT, parallel=True, block=512)
def lay_trails(
    band: RowsOf[Trail],
    position: Read[Position],
    colony: Read[Colony],
    trail: Write[Trail],
    space: Space,
    deposit_cap: DepositCap,
    deposit: Annotated[
        float, Param(0, 1000, "Trail that an agent lays in a tick.", slider=(0, 20))
    ] = 5.0,
) -> None:
    """Add to the square under each agent, up to the cap.

    Each thread writes one band of the field. Agents are sorted by place, so it can pass over most
    batches after a glance.
    """
    lattice, xy, field = lattice_of(trail, space), position.reshape(-1), trail.reshape(-1)
    places, squares = np.empty((2, BATCH), np.float32), np.empty(BATCH, np.uint32)
    inside = np.empty(BATCH, np.uint8)
    for start in range(0, len(colony), BATCH):
        stop = min(start + BATCH, len(colony))
        to_squares(xy[2 * start : 2 * stop], lattice, places[0], places[1])
        count = _mark_band(places[1, : stop - start], lattice, band, inside)
        if count:
            find_squares(places[0], places[1], colony[start:stop], lattice, squares)
            if count < stop - start:
                _keep_marked(squares[: stop - start], inside)
            _add_capped(field, squares[:count], deposit, deposit_cap)


@kernel
def _mark_band(ys: Array, lattice: Lattice, band: range, inside: Array) -> int:
    first, stop, count = np.int32(band.start), np.int32(band.stop), np.int32(0)
    for k in range(len(ys)):
        row = lap(ys[k], lattice.rows)[0]
        inside[k] = (row >= first) & (row < stop)
        count = np.int32(count + inside[k])
    return int(count)


@kernel
def _keep_marked(squares: Array, inside: Array) -> None:
    kept = np.uint64(0)
    for k in range(len(squares)):
        squares[kept] = squares[k]
        kept += np.uint64(inside[k])


@kernel
def _add_capped(field: Array, squares: Array, amount: float, cap: float) -> None:
    for k in range(len(squares)):
        total = field[squares[k]] + amount
        field[squares[k]] = total if total < cap else cap
