"""A bot's rigid outline pushes cells aside. That is all the sweeping there is."""

import math
from typing import Any, NamedTuple

import numpy as np

from animalcule import Array, Clock, Phase, Position, Read, Rows, Space, Write, kernel, system

from .brownian import LastPosition, may_be_outside
from .components import SQUARES, LastToucher, TouchedAt
from .outline import Hulls, covers, edges_of, push_out
from .piles import square_of

_MOST_STRIDES = 1000.0
"""Over twice across the dish. Only a write from outside asks for more."""
_ANYWHERE = SQUARES * SQUARES
"""One more square, which is near every bot."""


class _Cells(NamedTuple):
    position: Write[Position]
    last: Read[LastPosition]
    toucher: Write[LastToucher]
    touched_at: Write[TouchedAt]


@kernel
def _creep(
    edges: Array, bot: int, x: float, y: float, dx: float, dy: float, gap: float
) -> tuple[float, float]:
    """Take a stride in halves, from outside the bot. In a narrow notch, keep nearer to the wall."""
    for share in (np.float32(0), np.float32(0.5), np.float32(0.5)):
        from_x, from_y = x + share * dx, y + share * dy
        x, y, moved = push_out(edges, bot, from_x, from_y, gap)
        if moved > 0 and covers(edges, bot, x, y):
            x, y, _ = push_out(edges, bot, from_x, from_y, np.float32(0.1) * gap)
    return x, y


@kernel(inline=True)
def _slide(cells: _Cells, i: Any, edges: Array, bot: int, hulls: Hulls) -> bool:
    """Retrace a cell's move in short strides, so that no burst can throw it through a bot."""
    gap, reach = hulls.cell_radius, hulls.bot_radius + hulls.cell_radius
    x, y = cells.last[i, 0] - hulls.position[bot, 0], cells.last[i, 1] - hulls.position[bot, 1]
    dx, dy = cells.position[i, 0] - cells.last[i, 0], cells.position[i, 1] - cells.last[i, 1]
    squared, strides = dx * dx + dy * dy, 1
    if x * x + y * y > np.float32(2) * (reach * reach + squared):
        return False
    if squared > gap * gap:
        strides = int(min(math.sqrt(squared) / gap, _MOST_STRIDES)) + 1
        dx, dy = dx / np.float32(strides), dy / np.float32(strides)
    touched = False
    for _ in range(strides):
        x, y = x + dx, y + dy
        if x * x + y * y < reach * reach:
            to_x, to_y, moved = push_out(edges, bot, x, y, gap)
            if moved > gap:  # it was inside, where the nearest edge may be the far one
                to_x, to_y = _creep(edges, bot, x - dx, y - dy, dx, dy, gap)
            x, y, touched = to_x, to_y, touched or moved > 0
    if touched:
        cells.position[i, 0] = hulls.position[bot, 0] + x
        cells.position[i, 1] = hulls.position[bot, 1] + y
    return touched


@kernel
def _place_bots(hulls: Hulls, space: Space, first: Array, stop: Array) -> None:
    """Note for each square the first bot near it, and one past the last."""
    reach = hulls.bot_radius + np.float32(3) * hulls.cell_radius
    stop[_ANYWHERE] = len(hulls.position)
    for bot in range(len(hulls.position)):
        x, y = hulls.position[bot, 0], hulls.position[bot, 1]
        top, left = square_of(space, x - reach, y - reach)
        bottom, right = square_of(space, x + reach, y + reach)
        for line in range(top, bottom + 1):
            for square in range(line * SQUARES + left, line * SQUARES + right + 1):
                if stop[square] == 0:
                    first[square] = bot
                stop[square] = bot + 1


@kernel
def _locate(xy: Array, last: Array, space: Space, short: Any, squares: Array) -> None:
    """Over flat columns. A cell that has moved far may have passed any bot on its way."""
    for i in range(len(squares)):
        line, column = square_of(space, xy[2 * i], xy[2 * i + 1])
        dx, dy = xy[2 * i] - last[2 * i], xy[2 * i + 1] - last[2 * i + 1]
        squares[i] = _ANYWHERE if dx * dx + dy * dy > short * short else line * SQUARES + column


@system(Phase.INTERACT, parallel=True, block=512, per_thread=True)
def sweep_cells(rows: Rows, cells: _Cells, hulls: Hulls, space: Space, clock: Clock) -> None:
    """Push each cell out of any bot that it has met, and stamp it with that bot and the time."""
    first, stop = np.zeros(_ANYWHERE + 1, np.uint16), np.zeros(_ANYWHERE + 1, np.uint16)
    _place_bots(hulls, space, first, stop)
    own, squares = slice(rows.start, rows.stop), np.empty(len(rows), np.uint32)
    short = np.float32(2) * hulls.cell_radius
    _locate(cells.position[own].reshape(-1), cells.last[own].reshape(-1), space, short, squares)
    suspects, count = np.empty(len(rows), np.uint32), 0
    for k in range(len(squares)):
        suspects[np.uint32(count)] = k
        count += stop[squares[k]] > 0
    edges, now = edges_of(hulls), (clock.age + 1) * clock.dt
    for k in suspects[:count]:
        i = np.uint32(rows.start + k)
        for bot in range(first[squares[k]], stop[squares[k]]):
            if _slide(cells, i, edges, bot, hulls):
                cells.toucher[i], cells.touched_at[i] = bot, now
                x, y = cells.position[i, 0], cells.position[i, 1]
                if may_be_outside(space, x, y):
                    cells.position[i, 0], cells.position[i, 1] = space.confine(x, y)
