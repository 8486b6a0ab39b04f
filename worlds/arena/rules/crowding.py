"""Cells take up room: a heap that is denser than `packing` spreads.

Pair forces cannot hold a crush up, for they would be too stiff for any usable step. So cells are
counted on a grid, and the counts topple as in a divisible sandpile: a square that holds too many
shares part of its excess among its neighbours, and they pass on what they have no room for.
Nothing flows into a bot or through the rim. Each cell then moves with the flow over its square's
sides. The grid is laid at a new offset in every tick, and so leaves no mark on a heap.
"""

import math
from typing import Annotated, Any

import numpy as np

from animalcule import (
    Array,
    Clock,
    Component,
    Field,
    Id,
    Param,
    Phase,
    Position,
    Random,
    Read,
    Rows,
    Write,
    kernel,
    system,
)
from animalcule.systems.physics import Force

from .components import Loose
from .outline import Hulls, covers, edges_of

Packing = Annotated[
    float, Param(2, 1e6, "the cells that fit in a square 0.01 wide", 14.0, slider=(5, 40))
]

_PER_UNIT = np.float32(100)
"""Squares in a dish radius, so that each is a cell's width."""
_SIDE = 206
_INNER = _SIDE * (_SIDE - 2)
_ROUNDS = 3
_TOP_FLOW = np.float32(0.7)
"""Squares a tick, which is faster than a bot swims."""
_ZERO, _HALF, _ONE = np.array([0, 0.5, 1], np.float32)
_COUNTS, _ROOM, _SENT, _STIRRED, _EXCESS, _SHARE = range(6)


class CrowdGrids(Field, shape=(6, _SIDE * _SIDE), scratch=True):
    """What `topple_heaps` found in each square. Each grid is laid flat."""


class CrowdCentre(Field, shape=2, scratch=True):
    """Where the middle of the dish lies on this tick's grid."""


class CrowdSquare(
    Component, dtype=np.uint32, default=_SIDE, within=(_SIDE, _INNER + _SIDE - 1), scratch=True
):
    """The square of this tick's grid that a cell lies in."""


@kernel(inline=True)
def _on_grid(at: Any, centre: float) -> Any:
    """A coordinate in squares. One far outside the dish is held at the grid's edge."""
    at, last = at * _PER_UNIT + centre, np.float32(_SIDE - 2)
    return min(at if at > _ONE else _ONE, last)


@kernel
def _count(xy: Array, centre: tuple[float, float], squares: Array, counts: Array) -> None:
    for i in range(len(squares)):
        column, line = _on_grid(xy[2 * i], centre[0]), _on_grid(xy[2 * i + 1], centre[1])
        squares[i] = np.int32(line) * np.int32(_SIDE) + np.int32(column)
    counts[:] = 0
    for i in range(len(squares)):
        counts[squares[i]] += _ONE


@kernel(allocates=True)
def _find_room(counts: Array, centre: tuple[float, float], hulls: Hulls, room: Array) -> None:
    """1 for each square that holds a cell or could, and 0 for the others."""
    for line in range(_SIDE):
        for column in range(_SIDE):
            dx, dy = np.float32(column) + _HALF - centre[0], np.float32(line) + _HALF - centre[1]
            room[line * _SIDE + column] = dx * dx + dy * dy < _PER_UNIT * _PER_UNIT
    edges, reach = edges_of(hulls), hulls.bot_radius
    for bot in range(len(edges)):
        x, y = hulls.position[bot, 0], hulls.position[bot, 1]
        left, right = _on_grid(x - reach, centre[0]), _on_grid(x + reach, centre[0])
        top, bottom = _on_grid(y - reach, centre[1]), _on_grid(y + reach, centre[1])
        for line in range(int(top), int(bottom) + 1):
            for column in range(int(left), int(right) + 1):
                dx = (np.float32(column) + _HALF - centre[0]) / _PER_UNIT - x
                dy = (np.float32(line) + _HALF - centre[1]) / _PER_UNIT - y
                if dx * dx + dy * dy < reach * reach and covers(edges, bot, dx, dy):
                    room[line * _SIDE + column] = 0
    for k in range(len(room)):
        room[k] = max(room[k], min(counts[k], _ONE))


@kernel(inline=True)
def _around(grid: Array, k: int) -> Any:
    """The sum over the four neighbours of square `k + _SIDE`."""
    return grid[k] + grid[k + _SIDE - 1] + grid[k + _SIDE + 1] + grid[k + 2 * _SIDE]


@kernel
def _topple(grids: Array, packing: float, stiffness: float) -> None:
    """Find how many cells each square sends to each neighbour that has room."""
    counts, room, excess, share = grids[_COUNTS], grids[_ROOM], grids[_EXCESS], grids[_SHARE]
    for k in range(_INNER):
        surplus = counts[k + _SIDE] - packing
        excess[k] = min(surplus, stiffness * surplus)
    for k in range(_INNER):
        share[k] = room[k + _SIDE] / max(_around(room, k), _ONE)
    spare, sent = grids[_SENT], grids[_STIRRED]  # an odd number of rounds ends in the first
    spare[:] = sent[:] = 0
    for _ in range(_ROUNDS):
        sent, spare = spare, sent
        for k in range(_INNER):
            sent[k + _SIDE] = share[k] * max(excess[k] + _around(spare, k), _ZERO)
    for k in range(_INNER):
        spare[k + _SIDE] = sent[k + _SIDE] + _around(sent, k)


@system(Phase.STEER)
def topple_heaps(
    position: Read[Position, Loose],
    squares: Write[CrowdSquare, Loose],
    grids: Write[CrowdGrids],
    middle: Write[CrowdCentre],
    hulls: Hulls,
    random: Random,
    packing: Packing,
    stiffness: Annotated[
        float, Param(0, 1, "the share of its excess that a crush sheds in a tick", slider=(0, 0.5))
    ] = 0.18,
) -> None:
    """Count the cells, and work out where those that do not fit must flow."""
    middle[0], middle[1] = _SIDE / 2 + random.uniform(0, 0), _SIDE / 2 + random.uniform(0, 1)
    centre = middle[0], middle[1]
    _count(position.ravel(), centre, squares, grids[_COUNTS])
    _find_room(grids[_COUNTS], centre, hulls, grids[_ROOM])
    _topple(grids, packing, stiffness)


@kernel(inline=True)
def _flow(grids: Array, k: int, step: int, at: float) -> Any:
    """Along one axis, at a point in square `k`: between the flows over its two sides."""
    back, on = np.uint32(k - step), np.uint32(k + step)
    before = (grids[_SENT, back] - grids[_SENT, k]) * grids[_ROOM, back]
    after = (grids[_SENT, k] - grids[_SENT, on]) * grids[_ROOM, on]
    # Against a wall the whole square moves off, or its last layer of cells would stay behind.
    before += after * (_ONE - grids[_ROOM, back])
    after += before * (_ONE - grids[_ROOM, on])
    return before + (at - np.floor(at)) * (after - before)


@system(Phase.STEER, parallel=True, block=8192)
def make_room(
    rows: Rows,
    ids: Read[Id],
    position: Read[Position],
    squares: Read[CrowdSquare],
    force: Write[Force],
    grids: Read[CrowdGrids],
    centre: Read[CrowdCentre],
    clock: Clock,
    random: Random,
    packing: Packing,
) -> None:
    """Carry each cell along with the flow. Each goes at its own pace, so that clots dissolve."""
    stirred, count = np.empty(len(rows), np.uint32), 0
    for i in rows:
        stirred[np.uint32(count)] = i
        count += grids[_STIRRED, squares[i]] > 0
    twice_a_square = np.float32(2) / (_PER_UNIT * clock.dt)
    for i in stirred[:count]:
        dx = _flow(grids, squares[i], 1, _on_grid(position[i, 0], centre[0]))
        dy = _flow(grids, squares[i], _SIDE, _on_grid(position[i, 1], centre[1]))
        crowd = max(grids[_COUNTS, squares[i]], packing, math.sqrt(dx * dx + dy * dy) / _TOP_FLOW)
        pace = twice_a_square * random.uniform(ids[i], 0) / crowd
        force[i, 0] += pace * dx
        force[i, 1] += pace * dy
