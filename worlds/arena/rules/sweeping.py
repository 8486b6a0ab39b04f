"""A bot's rigid outline pushes cells aside. That is all the sweeping there is."""

import math
from typing import NamedTuple

import numpy as np

from animalcule import (
    Array,
    Clock,
    Heading,
    Phase,
    Position,
    Read,
    Rows,
    Space,
    Write,
    kernel,
    system,
)

from .brownian import LastPosition, may_be_outside
from .components import SQUARES, Bot, BotRadius, LastToucher, Mouth, TouchedAt
from .pair_forces import CellRadius
from .piles import square_of

_X, _Y, _AHEAD_X, _AHEAD_Y, _JAW_X, _JAW_Y = range(6)
_MOST_STRIDES = 1000.0
"""Five times across the dish. Only a write from outside asks for more."""


class _Hulls(NamedTuple):
    position: Read[Position, Bot]
    heading: Read[Heading, Bot]
    mouth: Read[Mouth, Bot]
    bot_radius: BotRadius
    cell_radius: CellRadius


class _Cells(NamedTuple):
    position: Write[Position]
    last: Read[LastPosition]
    toucher: Write[LastToucher]
    touched_at: Write[TouchedAt]


@kernel(inline=True)
def _push_out(
    x: float, y: float, jaw_x: float, jaw_y: float, reach: float, gap: float
) -> tuple[float, float, bool]:
    """Move a point down the gradient of max(disc, -wedge), until it is `gap` from the outline.

    The bot is at the origin and faces along x. `reach` is its radius plus the gap.
    """
    squared, in_jaw = x * x + y * y, gap - (x * jaw_y - abs(y) * jaw_x)
    if squared >= reach * reach or in_jaw <= 0:
        return x, y, False
    core = reach - in_jaw  # further out than this, the skin is nearer than the mouth
    if core < 0 or squared > core * core or reach * jaw_y <= gap:
        centre = math.sqrt(squared)
        return (x * reach / centre, y * reach / centre, True) if centre else (reach, y, True)
    side = math.copysign(np.float32(1), y)
    x, aside = x + in_jaw * jaw_y, abs(y) - in_jaw * jaw_x
    if aside < 0:  # it has crossed the throat, into the other jaw
        if jaw_y < jaw_x:  # narrow jaws would pass it to and fro for ever
            return gap / jaw_y, np.float32(0), True  # type: ignore[return-value]
        in_jaw = gap - (x * jaw_y + aside * jaw_x)
        x, aside = x + in_jaw * jaw_y, aside + in_jaw * jaw_x
    return x, side * aside, True


@kernel(inline=True)
def _slide(cells: _Cells, i: int, poses: Array, bot: int, hulls: _Hulls) -> bool:
    """Retrace a cell's move in short strides, so that no burst can throw it through a bot."""
    gap, reach = hulls.cell_radius, hulls.bot_radius + hulls.cell_radius
    x, y = cells.last[i, 0] - poses[bot, _X], cells.last[i, 1] - poses[bot, _Y]
    dx, dy = cells.position[i, 0] - cells.last[i, 0], cells.position[i, 1] - cells.last[i, 1]
    squared, strides, share = dx * dx + dy * dy, 1, np.float32(1)
    if x * x + y * y > np.float32(2) * (reach * reach + squared):
        return False
    if squared > np.float32(4) * gap * gap:
        strides = int(min(math.sqrt(squared) / (gap + gap), _MOST_STRIDES)) + 1
        share /= np.float32(strides)
    cos, sin = poses[bot, _AHEAD_X], poses[bot, _AHEAD_Y]
    x, y = x * cos + y * sin, y * cos - x * sin
    dx, dy = (dx * cos + dy * sin) * share, (dy * cos - dx * sin) * share
    touched = False
    for _ in range(strides):
        x, y, pushed = _push_out(x + dx, y + dy, poses[bot, _JAW_X], poses[bot, _JAW_Y], reach, gap)
        touched |= pushed
    if touched:
        cells.position[i, 0] = poses[bot, _X] + x * cos - y * sin
        cells.position[i, 1] = poses[bot, _Y] + x * sin + y * cos
    return touched


@kernel
def _place_bots(hulls: _Hulls, space: Space, poses: Array, nearby: Array) -> None:
    """Note in each square the first bot near it, and one past the last."""
    reach = hulls.bot_radius + np.float32(3) * hulls.cell_radius
    for bot in range(len(poses)):
        x, y = hulls.position[bot, 0], hulls.position[bot, 1]
        heading, mouth = hulls.heading[bot], hulls.mouth[bot]
        poses[bot, _X], poses[bot, _Y] = x, y
        poses[bot, _AHEAD_X], poses[bot, _AHEAD_Y] = math.cos(heading), math.sin(heading)
        poses[bot, _JAW_X], poses[bot, _JAW_Y] = math.cos(mouth), math.sin(mouth)
        top, left = square_of(space, x - reach, y - reach)
        bottom, right = square_of(space, x + reach, y + reach)
        for line in range(top, bottom + 1):
            for column in range(left, right + 1):
                if nearby[line, column, 1] == 0:
                    nearby[line, column, 0] = bot
                nearby[line, column, 1] = bot + 1


@kernel
def _shortlist(
    rows: Rows, cells: _Cells, hulls: _Hulls, nearby: Array, space: Space, suspects: Array
) -> int:
    """List the cells that may have met a bot, each with the range of bots to try."""
    position, short = cells.position, np.float32(4) * hulls.cell_radius * hulls.cell_radius
    count = 0
    for i in rows:
        line, column = square_of(space, position[i, 0], position[i, 1])
        first, stop = int(nearby[line, column, 0]), int(nearby[line, column, 1])
        dx, dy = position[i, 0] - cells.last[i, 0], position[i, 1] - cells.last[i, 1]
        if dx * dx + dy * dy > short:  # it may have passed any bot on its way
            first, stop = 0, len(hulls.position)
        suspects[count, 0], suspects[count, 1], suspects[count, 2] = i, first, stop
        count += stop > 0
    return count


@kernel(fastmath=True)
def _sweep(
    suspects: Array, cells: _Cells, hulls: _Hulls, poses: Array, space: Space, now: float
) -> None:
    position = cells.position
    for k in range(len(suspects)):
        i = suspects[k, 0]
        for bot in range(suspects[k, 1], suspects[k, 2]):
            if _slide(cells, i, poses, bot, hulls):
                cells.toucher[i], cells.touched_at[i] = bot, now
                if may_be_outside(space, position[i, 0], position[i, 1]):
                    position[i, 0], position[i, 1] = space.confine(position[i, 0], position[i, 1])


@system(Phase.INTERACT, parallel=True, block=8192)
def sweep_cells(rows: Rows, cells: _Cells, hulls: _Hulls, space: Space, clock: Clock) -> None:
    """Push each cell out of any bot that it has met, and stamp it with that bot and the time."""
    poses = np.empty((len(hulls.position), 6), np.float32)
    nearby = np.zeros((SQUARES, SQUARES, 2), np.uint16)
    _place_bots(hulls, space, poses, nearby)
    suspects = np.empty((len(rows), 3), np.uint32)
    count = _shortlist(rows, cells, hulls, nearby, space, suspects)
    _sweep(suspects[:count], cells, hulls, poses, space, (clock.age + 1) * clock.dt)
