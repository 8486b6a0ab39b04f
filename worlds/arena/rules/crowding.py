"""Cells take up room: a heap that is denser than `packing` spreads.

Pair forces cannot hold a crush up, for they would be too stiff for any usable step. So cells are
counted on a grid, and the counts topple as in a divisible sandpile: a square that holds too many
shares part of its excess among its neighbours, and they pass on what they have no room for.
Nothing flows into a bot or through the rim. Each cell then moves with the flow over its square's
sides. The grid is laid at a new offset in every tick, and so leaves no mark on a heap.

Few squares are ever stirred. So only the runs of squares beside a full one topple, and the threads
that move the cells are handed a short list of flows in place of the grids. Each thread topples
a band of the lines, with a margin as wide as a spill can travel, so all cuts give one result.
"""

import math
from typing import Annotated, Any

import numpy as np

from animalcule import (
    Array,
    Clock,
    Field,
    Id,
    Param,
    Phase,
    Position,
    Random,
    Read,
    Rows,
    RowsOf,
    Write,
    kernel,
    system,
)
from animalcule.systems.physics import Force
from animalcule.vectors import (
    LANES,
    at_most,
    count_bits,
    lanes_of,
    larger,
    load_lanes,
    no_overlap,
    nonzero_bits,
    smaller,
    store_lanes,
)

from .components import Loose
from .outline import Hulls, covers, edges_of

Packing = Annotated[
    float, Param(2, 1e6, "the cells that fit in a square 0.01 wide", 14.0, slider=(5, 40))
]

_PER_UNIT = np.float32(100)
"""Squares in a dish radius, so that each is a cell's width."""
_SIDE = 206
_PITCH = 208
"""From a line of a flat grid to the next: a whole number of runs, which are `LANES` squares."""
_AREA = _SIDE * _PITCH
_ROUNDS = 3
_MARGIN = _ROUNDS + 1
_TOP_FLOW = np.float32(0.7)
"""Squares a tick, which is faster than a bot swims."""
_ZERO, _HALF, _ONE = np.array([0, 0.5, 1], np.float32)
_COUNTS, _ROOM, _SENT, _SPARE = range(4)
_SQUARE, _CROWD, _X, _Y = 0, 1, 2, 4
_BATCH = 1024
_ALL = (1 << LANES) - 1


class CrowdFlows(Field, shape=(_AREA, 6), scratch=True):
    """Each stirred square, its cells, and for each axis its flow and slope.

    Square 0 ends a band's list, and its cells are then where the next list begins.
    """


class CrowdCentre(Field, shape=2, scratch=True):
    """Where the middle of the dish lies on this tick's grid."""


@kernel(inline=True)
def _on_grid(at: Any, centre: float) -> Any:
    """A coordinate in squares. One far outside the dish is held at the grid's edge."""
    at, last = at * _PER_UNIT + centre, np.float32(_SIDE - 2)
    return min(at if at > _ONE else _ONE, last)


@kernel
def _find_squares(xy: Array, centre: tuple[float, float], squares: Array) -> None:
    no_overlap()
    for k in range(len(xy) // 2):
        column, line = _on_grid(xy[2 * k], centre[0]), _on_grid(xy[2 * k + 1], centre[1])
        squares[k] = np.int32(line) * np.int32(_PITCH) + np.int32(column)


@kernel(allocates=True)
def _count(xy: Array, centre: tuple[float, float], counts: Array) -> None:
    counts[:], squares = 0, np.empty(_BATCH, np.uint32)
    for start in range(0, len(xy), 2 * _BATCH):
        batch = xy[start : start + 2 * _BATCH]
        _find_squares(batch, centre, squares)
        for k in range(len(batch) // 2):
            counts[squares[k]] += _ONE


@kernel(allocates=True)
def _find_room(
    counts: Array, centre: tuple[float, float], hulls: Hulls, lines: tuple[int, int], room: Array
) -> None:
    """1 for each square that holds a cell or could, and 0 for the others."""
    across = np.empty(_PITCH, np.float32)
    for column in range(_PITCH):
        across[column] = np.float32(column) + _HALF - centre[0]
    for line in range(lines[0], lines[1]):
        dy = np.float32(line) + _HALF - centre[1]
        for column in range(_PITCH):
            k, dx = np.uint64(line * _PITCH + column), across[column]
            room[k] = (dx * dx + dy * dy < _PER_UNIT * _PER_UNIT) | (counts[k] > 0)
    edges, reach = edges_of(hulls), hulls.bot_radius
    for bot in range(len(edges)):
        x, y = hulls.position[bot, 0], hulls.position[bot, 1]
        left, right = _on_grid(x - reach, centre[0]), _on_grid(x + reach, centre[0])
        top, bottom = _on_grid(y - reach, centre[1]), _on_grid(y + reach, centre[1])
        for line in range(max(int(top), lines[0]), min(int(bottom) + 1, lines[1])):
            dy = (np.float32(line) + _HALF - centre[1]) / _PER_UNIT - y
            for column in range(int(left), int(right) + 1):
                k, dx = line * _PITCH + column, across[column] / _PER_UNIT - x  # type: ignore[assignment]
                if dx * dx + dy * dy < reach * reach and covers(edges, bot, dx, dy):
                    room[k] = min(counts[k], _ONE)


@kernel(inline=True)
def _around(grid: Array, k: int) -> Any:
    """The sums over the four neighbours of a run's squares."""
    total = load_lanes(grid, k - _PITCH, LANES) + load_lanes(grid, k - 1, LANES)
    return total + load_lanes(grid, k + 1, LANES) + load_lanes(grid, k + _PITCH, LANES)


@kernel(allocates=True)
def _topple(grids: Array, first: int, stop: int, packing: float, stiffness: float) -> Array:
    """Find how many cells each square sends to each neighbour that has room.

    Return the first square of each run that is stirred: those that send, and those beside them.
    """
    counts, room = grids[_COUNTS], grids[_ROOM]
    runs, is_listed = np.empty(_AREA // LANES, np.uint32), np.ones(_AREA // LANES, np.bool_)
    listed = 0
    for k in range(first + _PITCH, stop - _PITCH, LANES):
        is_full = nonzero_bits(at_most(load_lanes(counts, k, LANES), lanes_of(packing))) != _ALL
        runs[listed], is_listed[k // LANES] = k, is_full
        listed += is_full
    spare, sent = grids[_SENT], grids[_SPARE]  # an odd number of rounds ends in the first
    spare[first:stop] = sent[first:stop] = 0
    for _ in range(_ROUNDS):
        sent, spare = spare, sent
        for k in runs[:listed]:
            surplus = load_lanes(counts, k, LANES) - lanes_of(packing)
            excess = smaller(surplus, lanes_of(stiffness) * surplus) + _around(spare, k)
            if nonzero_bits(larger(excess, lanes_of(0))):
                share = load_lanes(room, k, LANES) / larger(_around(room, k), lanes_of(1))
                store_lanes(sent, k, LANES, share * larger(excess, lanes_of(0)))
                for beside in (k - _PITCH, k - LANES, k + LANES, k + _PITCH):
                    runs[listed] = beside
                    listed += not is_listed[beside // LANES]
                    is_listed[beside // LANES] = True
    return runs[:listed]


@kernel(inline=True)
def _flow(sent: Array, room: Array, k: Any, step: int) -> tuple[float, float]:
    """Along one axis: the flow over a square's near side, and how much more it is over the far."""
    back, on = np.uint32(k - step), np.uint32(k + step)
    before, after = (sent[back] - sent[k]) * room[back], (sent[k] - sent[on]) * room[on]
    # Against a wall the whole square moves off, or its last layer of cells would stay behind.
    before += after * (_ONE - room[back])
    after += before * (_ONE - room[on])
    return before, after - before


@kernel
def _list_flows(grids: Array, runs: Array, band: range, flows: Array) -> None:
    counts, room, sent = grids[_COUNTS], grids[_ROOM], grids[_SENT]
    entry = np.uint64(band.start)
    for first in runs:
        moved = load_lanes(sent, first, LANES) + _around(sent, first)
        lanes = nonzero_bits(moved) if band.start <= first < band.stop else 0
        while lanes:
            k, lanes = np.uint32(first + count_bits(~lanes & lanes - 1)), lanes & lanes - 1
            flows[entry, _SQUARE], flows[entry, _CROWD] = k, counts[k]
            flows[entry, _X], flows[entry, _X + 1] = _flow(sent, room, k, np.int64(1))  # type: ignore[arg-type]
            flows[entry, _Y], flows[entry, _Y + 1] = _flow(sent, room, k, np.int64(_PITCH))  # type: ignore[arg-type]
            entry += np.uint64(1)
    flows[entry, _SQUARE], flows[entry, _CROWD] = 0, band.stop


@system(Phase.STEER, parallel=True, block=52 * _PITCH, per_thread=True)
def topple_heaps(
    band: RowsOf[CrowdFlows],
    position: Read[Position, Loose],
    flows: Write[CrowdFlows],
    middle: Write[CrowdCentre],
    hulls: Hulls,
    random: Random,
    packing: Packing,
    stiffness: Annotated[
        float, Param(0, 1, "the share of its excess that a crush sheds in a tick", slider=(0, 0.5))
    ] = 0.18,
) -> None:
    """Count the cells, and work out where those that do not fit must flow."""
    x, y = _SIDE / 2 + random.uniform(0, 0), _SIDE / 2 + random.uniform(0, 1)
    centre = np.float32(x), np.float32(y)
    if band.start == 0:
        middle[0], middle[1] = centre
    top, bottom = max(band.start // _PITCH - _MARGIN, 0), min(band.stop // _PITCH + _MARGIN, _SIDE)
    grids = np.empty((4, _AREA), np.float32)
    _count(position.reshape(-1), centre, grids[_COUNTS])  # type: ignore[arg-type]
    _find_room(grids[_COUNTS], centre, hulls, (top, bottom), grids[_ROOM])  # type: ignore[arg-type]
    runs = _topple(grids, top * _PITCH, bottom * _PITCH, packing, stiffness)
    _list_flows(grids, runs, band, flows)


@system(Phase.STEER, parallel=True, block=512, per_thread=True)
def make_room(
    rows: Rows,
    ids: Read[Id],
    position: Read[Position],
    force: Write[Force],
    flows: Read[CrowdFlows],
    centre: Read[CrowdCentre],
    clock: Clock,
    random: Random,
    packing: Packing,
) -> None:
    """Carry each cell along with the flow. Each goes at its own pace, so that clots dissolve."""
    entries = np.full(_AREA, _AREA, np.uint16)
    first = 0
    while first < _AREA:
        for entry in range(np.uint32(first), np.uint32(_AREA)):
            if not 0 < flows[entry, _SQUARE] < _AREA:
                break
            entries[np.uint32(flows[entry, _SQUARE])] = entry
        first = max(int(flows[entry, _CROWD]), np.int64(entry) + 1)  # type: ignore[assignment]
    squares, stirred = np.empty(len(rows), np.uint32), np.empty(len(rows), np.uint32)
    _find_squares(position[rows.start : rows.stop].reshape(-1), (centre[0], centre[1]), squares)
    count = np.uint64(0)
    for k in range(len(rows)):
        stirred[count] = k
        count += np.uint64(entries[squares[k]] < _AREA)
    twice_a_square = np.float32(2) / (_PER_UNIT * clock.dt)
    for k in stirred[:count]:
        i, at = np.uint32(rows.start + k), entries[squares[k]]
        x, y = _on_grid(position[i, 0], centre[0]), _on_grid(position[i, 1], centre[1])
        dx = flows[at, _X] + (x - np.floor(x)) * flows[at, _X + 1]
        dy = flows[at, _Y] + (y - np.floor(y)) * flows[at, _Y + 1]
        crowd = max(flows[at, _CROWD], packing, math.sqrt(dx * dx + dy * dy) / _TOP_FLOW)
        pace = twice_a_square * random.uniform(ids[i], 0) / crowd
        force[i, 0] += pace * dx
        force[i, 1] += pace * dy
