"""A bot's shape is a polygon: one that was drawn for it, or else a disc with a mouth."""

import math
from typing import Any, NamedTuple

import numpy as np

from animalcule import Array, Heading, Position, Read, kernel

from .components import CORNERS, Bot, BotRadius, Mouth, Outline
from .pair_forces import CellRadius

THROAT = 0.3
"""How far ahead of the centre a mouth ends, in radii. A load on the pivot would never spill."""
_X, _Y, _NEXT_X, _NEXT_Y, _SHORTNESS = range(5)
_TINY = np.float32(1e-30)


class Hulls(NamedTuple):
    position: Read[Position, Bot]
    heading: Read[Heading, Bot]
    mouth: Read[Mouth, Bot]
    outline: Read[Outline, Bot]
    bot_radius: BotRadius
    cell_radius: CellRadius


@kernel
def trace(outline: Array, mouth: float, corners: Array) -> None:
    """Fill in the corners of a bot of radius 1 that faces along x."""
    drawn = False
    for k in range(CORNERS):
        corners[k, 0], corners[k, 1] = outline[k, 0], outline[k, 1]
        drawn |= outline[k, 0] != 0 or outline[k, 1] != 0
    if drawn:
        return
    lip = mouth - math.asin(THROAT * math.sin(mouth))
    first = int(mouth > 0)
    corners[0, 0] = THROAT
    step = (math.tau - 2 * lip) / (CORNERS - 2 * first)
    x, y, cos, sin = math.cos(lip), math.sin(lip), math.cos(step), math.sin(step)
    for k in range(first, CORNERS):
        corners[k, 0], corners[k, 1] = x, y
        x, y = x * cos - y * sin, x * sin + y * cos


@kernel(allocates=True)
def edges_of(hulls: Hulls) -> Array:
    """For each bot, its edges' ends as they now lie about its centre, and 1 / length²."""
    edges = np.empty((len(hulls.position), 5, CORNERS), np.float32)
    corners = np.empty((CORNERS, 2), np.float32)
    for bot in range(len(edges)):
        trace(hulls.outline[bot], hulls.mouth[bot], corners)
        cos = hulls.bot_radius * math.cos(hulls.heading[bot])
        sin = hulls.bot_radius * math.sin(hulls.heading[bot])
        for k in range(CORNERS):
            x, y = corners[k, 0], corners[k, 1]
            edges[bot, _X, k] = edges[bot, _NEXT_X, k - 1] = x * cos - y * sin
            edges[bot, _Y, k] = edges[bot, _NEXT_Y, k - 1] = x * sin + y * cos
        for k in range(CORNERS):
            dx = edges[bot, _NEXT_X, k] - edges[bot, _X, k]
            dy = edges[bot, _NEXT_Y, k] - edges[bot, _Y, k]
            edges[bot, _SHORTNESS, k] = 1 / (dx * dx + dy * dy + _TINY)
    return edges


@kernel(inline=True)
def _crosses(edges: Array, bot: int, k: int, x: float, y: float) -> bool:
    """Whether a ray from the point crosses edge k."""
    ax, ay = edges[bot, _X, k] - x, edges[bot, _Y, k] - y
    bx, by = edges[bot, _NEXT_X, k] - x, edges[bot, _NEXT_Y, k] - y
    return ((ay > 0) != (by > 0)) & ((ax * by > ay * bx) == (by > 0))  # type: ignore[no-any-return]


@kernel
def covers(edges: Array, bot: int, x: float, y: float) -> bool:
    crossings = np.int32(0)
    for k in range(CORNERS):
        crossings = np.int32(crossings + _crosses(edges, bot, k, x, y))
    return bool(crossings & 1)


@kernel(inline=True)
def _from_edge(edges: Array, bot: int, k: Any, x: float, y: float) -> tuple[float, float]:
    zero, one = np.float32(0), np.float32(1)
    ax, ay = edges[bot, _X, k], edges[bot, _Y, k]
    ex, ey = edges[bot, _NEXT_X, k] - ax, edges[bot, _NEXT_Y, k] - ay
    along = ((x - ax) * ex + (y - ay) * ey) * edges[bot, _SHORTNESS, k]
    along = along if along > zero else zero
    along = along if along < one else one
    return x - ax - along * ex, y - ay - along * ey


@kernel
def push_out(edges: Array, bot: int, x: Any, y: Any, gap: Any) -> tuple[float, float, Any]:
    """Move a point until it is `gap` clear of the nearest edge. Also says how far that was."""
    nearest, crossings = np.int32(0x7FFFFFFF), np.int32(0)
    for k in range(CORNERS):
        dx, dy = _from_edge(edges, bot, k, x, y)
        # Positive floats sort as their bits do. With the edge in the last six, this vectorises.
        bits = np.float32(dx * dx + dy * dy).view(np.int32)
        nearest = min(nearest, np.int32(bits & ~63 | k))
        crossings = np.int32(crossings + _crosses(edges, bot, k, x, y))
    dx, dy = _from_edge(edges, bot, nearest & 63, x, y)
    distance, inside = math.sqrt(dx * dx + dy * dy + _TINY), crossings & 1
    if distance >= gap and not inside:
        return x, y, np.float32(0)
    move = -gap - distance if inside else gap - distance
    return x + move / distance * dx, y + move / distance * dy, abs(move)
