"""How a trail is written, spread and forgotten."""

from typing import Annotated

import numpy as np

from animalcule import (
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

from .field import Colony, DepositCap, Trail, trail_shape
from .strips import (
    BATCH,
    STRIP,
    Lattice,
    clamp,
    column_offset,
    in_squares,
    lattice_of,
    read_row,
    row_offset,
    strips_shape,
    write_row,
)

# Below this, float32 arithmetic turns denormal and many times slower.
_FAINTEST = np.float32(1e-30)
_ELSEWHERE = np.uint32(0xFFFFFFFF)


class Footfall(Field, dtype=np.uint32, shape=strips_shape, scratch=True):
    """The agents on each square, while they are being counted. Otherwise it is 0."""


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
    footfall: Write[Footfall],
    space: Space,
    deposit_cap: DepositCap,
    deposit: Annotated[
        float, Param(0, 1000, "Trail that an agent lays in a tick.", slider=(0, 20))
    ] = 5.0,
) -> None:
    """Add to the square under each agent, up to the cap.

    Each thread counts the agents on one band of the field. They are sorted by place, so most
    batches lie wholly inside it or wholly outside.
    """
    lattice, xy = lattice_of(trail, footfall, space), position.reshape(-1)
    squares, counts = np.empty(BATCH, np.uint32), footfall.reshape(-1)
    for start in range(0, len(colony), BATCH):
        stop = min(start + BATCH, len(colony))
        if _find_squares(xy[2 * start : 2 * stop], colony[start:stop], lattice, band, squares):
            _tally(squares[: stop - start], counts)
    line = np.zeros(footfall.shape[1] * STRIP, np.uint32)
    nobody = np.zeros(len(line), np.uint32)
    for own in range(len(trail)):
        for y in band:
            read_row(footfall[own], y, line)
            write_row(footfall[own], y, nobody)
            _add_capped(line, deposit, deposit_cap, trail[own, y])


@kernel
def _find_squares(xy: Array, colony: Array, lattice: Lattice, band: range, squares: Array) -> bool:
    """Return whether any agent is in the band."""
    lowest = _ELSEWHERE
    for k in range(len(colony)):
        x, y = in_squares(xy, k, lattice)
        column, row = clamp(x, lattice.columns), clamp(y, lattice.rows)
        square = np.uint32(column_offset(lattice, column) + row_offset(lattice, colony[k], row))
        inside = (row >= np.int32(band.start)) & (row < np.int32(band.stop))
        squares[k] = square if inside else _ELSEWHERE
        lowest = min(lowest, squares[k])
    return bool(lowest != _ELSEWHERE)


@kernel
def _tally(squares: Array, counts: Array) -> None:
    for k in range(len(squares)):
        if squares[k] != _ELSEWHERE:
            counts[squares[k]] += 1


@kernel
def _add_capped(counts: Array, amount: float, cap: float, line: Array) -> None:
    for x in range(len(line)):
        count = np.int32(counts[x])
        total, most = line[x] + amount * np.float32(count), cap if count else np.float32(np.inf)
        line[x] = total if total < most else most
