"""How agents write a trail.

Each thread counts the agents on one band of the field. They are sorted by place, so most batches
lie wholly inside a band or wholly outside. A thread begins with those that are likely to be its
own, and notes the rows that each spans, so that the others can pass over it unread. A note that
comes too late only costs time.
"""

from typing import Annotated, Any, NamedTuple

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
from animalcule.vectors import no_overlap

from ..physics.batches import BATCH, fetch_next
from .field import Colony, DepositCap, Resolution, Trail, trail_shape
from .lattice import (
    Lattice,
    clamp,
    fetch_field,
    in_squares,
    lattice_of,
    layer_of,
    padded_shape,
    square_at,
)


def _each_row(space: Space, resolution: Resolution) -> int:
    return trail_shape(space, 1, resolution)[1]


class Footfall(Field, dtype=np.uint32, shape=padded_shape, scratch=True):
    """The agents on each square, while they are being counted. Otherwise it is 0."""


class FootfallNotes(Field, dtype=np.int64, shape=(1 << 16, 2), scratch=True):
    """The empty rows above and below each batch of agents, plus the epoch when that was seen."""


class FootfallEpoch(Field, dtype=np.int64, shape=_each_row, scratch=True):
    """It outgrows all older notes at each count. Every row has a copy, for its band to keep."""


# They make sense only together, so a write from outside to either starts both afresh.
FootfallNotes.reset_by = FootfallEpoch.reset_by = (FootfallNotes, FootfallEpoch)


class _Count(NamedTuple):
    position: Read[Position]
    colony: Read[Colony]
    footfall: Write[Footfall]
    notes: Write[FootfallNotes]
    epochs: Write[FootfallEpoch]


@system(Phase.INTERACT, parallel=True, block=16, per_thread=True)
def lay_trails(
    band: RowsOf[Trail],
    count: _Count,
    trail: Write[Trail],
    space: Space,
    deposit_cap: DepositCap,
    deposit: Annotated[
        float, Param(0, 1000, "Trail that an agent lays in a tick.", slider=(0, 20))
    ] = 5.0,
) -> None:
    """Add to the square under each agent, up to the cap."""
    lattice, squares = lattice_of(trail, count.footfall, space), np.empty(2 * BATCH, np.uint32)
    _count_band(band, count, lattice, squares)
    for own in range(len(trail)):
        for y in band:
            _add_capped(count.footfall[own, y], deposit, deposit_cap, trail[own, y])


@kernel
def _count_band(band: range, count: _Count, lattice: Lattice, squares: Array) -> None:
    xy, counts = count.position.reshape(-1), count.footfall.reshape(-1)
    notes, rows, agents = count.notes, lattice.rows, len(count.colony)
    for y in band:
        count.epochs[y] += rows
    epoch, batches = count.epochs[band.start], -(-agents // BATCH)
    first = batches * band.start // rows
    for turn in range(first, first + batches):
        batch = turn if turn < batches else turn - batches
        if batch < len(notes):
            above, below = notes[batch, 0] - epoch, notes[batch, 1] - epoch
            if above >= band.stop or below >= rows - band.start:
                continue
        start, stop = batch * BATCH, min((batch + 1) * BATCH, agents)
        fetch_field(count.footfall, start, agents, np.int64(4))  # type: ignore[arg-type]
        top, end = _find_squares(
            xy[2 * start : 2 * stop], count.colony[start:stop], lattice, squares
        )
        if batch < len(notes):
            notes[batch, 0], notes[batch, 1] = epoch + top, epoch + rows - end
        fetch_next(xy, 2 * start, 2 * BATCH)
        fetch_next(count.colony, start, BATCH if lattice.last_colony else 0)
        is_inside = band.start <= top and end <= band.stop
        kept = stop - start if is_inside else _keep_band(squares, stop - start, band)
        for k in range(kept):
            counts[squares[k]] += 1


@kernel
def _find_squares(xy: Array, colony: Array, lattice: Lattice, squares: Array) -> tuple[int, int]:
    """List the squares, and after them their rows. Return the range of those."""
    no_overlap()
    top: Any = lattice.rows
    bottom: Any = np.int32(0)
    for k in range(len(colony)):
        x, y = in_squares(xy, k, lattice)
        row, column = clamp(y, lattice.rows), clamp(x, lattice.columns)
        squares[k] = square_at(lattice, np.uint32(0), row, column)
        squares[BATCH + k], top, bottom = row, min(top, row), max(bottom, row)
    for k in range(len(colony) if lattice.last_colony else 0):
        squares[k] += layer_of(lattice, colony[k])
    return top, bottom + 1


@kernel
def _keep_band(squares: Array, count: int, band: range) -> int:
    kept = np.uint64(0)
    for k in range(count):
        squares[kept] = squares[k]
        kept += np.uint64(np.uint32(squares[BATCH + k] - band.start) < np.uint32(len(band)))
    return int(np.int64(kept))


@kernel
def _add_capped(counts: Array, amount: float, cap: float, line: Array) -> None:
    no_overlap()
    for x in range(len(line)):
        count, counts[x] = np.int32(counts[x]), 0
        total, most = line[x] + amount * np.float32(count), cap if count else np.float32(np.inf)
        line[x] = total if total < most else most
