"""Finds piles of loose cells, and follows those that may hatch from one scan to the next."""

import enum
import math
from typing import Annotated, NamedTuple

import numpy as np

from animalcule import Array, Boundary, Param, Phase, Position, Read, Space, Write, kernel, system

from .components import SQUARES, Bot, BotRadius, HatchSize, Loose, PileMap, Piles, Roundness

SCAN_TICKS = 15
_DENSE_OVER_MEAN, _DENSE_AT_LEAST, _DENSE_AT_MOST = 1.8, 4.0, 8.0
_AREA, _MASS, _X, _Y, _SQUARED = range(5)


class Verdict(enum.IntEnum):
    """The first rule that keeps a pile from maturing, if any does."""

    TOO_SMALL = 0
    NOT_ROUND = 1
    DISTURBED = 2
    MATURING = 3


class Ripening(NamedTuple):
    hatch_size: HatchSize
    roundness: Roundness
    bot_radius: BotRadius
    clearance: Annotated[
        float, Param(0, 1e4, "how far bots must keep from a maturing pile", slider=(0, 0.1))
    ] = 0.01
    pile_drift: Annotated[
        float, Param(0, 1e4, "how far a maturing pile may move between scans", slider=(0, 0.1))
    ] = 0.04


@kernel(inline=True)
def square_of(space: Space, x: float, y: float) -> tuple[int, int]:
    """The line and column of the scan's grid."""
    zero, last = np.float32(0), np.float32(SQUARES - 1)
    across = (x - space.left) * (np.float32(SQUARES) / space.width)
    down = (y - space.top) * (np.float32(SQUARES) / space.height)
    across, down = (across if across > zero else zero), (down if down > zero else zero)
    across, down = (across if across < last else last), (down if down < last else last)
    return np.int32(down), np.int32(across)  # type: ignore[return-value]


@kernel(allocates=True)
def count_cells(position: Array, space: Space) -> tuple[Array, Array]:
    """The cells in each square, and their mean over the 3 × 3 squares around it."""
    counts = np.zeros((SQUARES + 2, SQUARES + 2), np.int32)
    for i in range(len(position)):
        line, column = square_of(space, position[i, 0], position[i, 1])
        counts[line + 1, column + 1] += 1
    smoothed = np.empty((SQUARES, SQUARES), np.float64)
    for line in range(SQUARES):
        for column in range(SQUARES):
            total = 0
            for down in range(3):
                for across in range(3):
                    total += counts[line + down, column + across]
            smoothed[line, column] = total / 9
    return counts[1:-1, 1:-1], smoothed


@kernel
def dense_above(cells: int, space: Space) -> float:
    """The smoothed count that a square must pass to be part of a pile."""
    squares = SQUARES**2 * (math.pi / 4 if space.boundary == Boundary.DISH else 1.0)
    return min(max(_DENSE_OVER_MEAN * cells / squares, _DENSE_AT_LEAST), _DENSE_AT_MOST)


@kernel(allocates=True)
def _flood_fill(smoothed: Array, threshold: float, labels: Array) -> int:
    """Number the 4-connected patches of dense squares, and return how many there are."""
    labels[:] = -1
    waiting = np.empty(SQUARES * SQUARES, np.int64)
    patches = 0
    for seed in range(SQUARES * SQUARES):
        line, column = divmod(seed, SQUARES)
        if smoothed[line, column] <= threshold or labels[line, column] >= 0:
            continue
        labels[line, column], waiting[0], top = patches, seed, 1
        while top:
            top -= 1
            line, column = divmod(waiting[top], SQUARES)
            for down, across in ((0, 1), (1, 0), (0, -1), (-1, 0)):
                y, x = line + down, column + across
                inside = 0 <= y < SQUARES and 0 <= x < SQUARES
                if inside and smoothed[y, x] > threshold and labels[y, x] < 0:
                    labels[y, x], waiting[top] = patches, y * SQUARES + x
                    top += 1
        patches += 1
    return patches


@kernel
def _add_moments(counts: Array, labels: Array, space: Space, moments: Array) -> None:
    width, height = space.width / SQUARES, space.height / SQUARES
    within_square = (width * width + height * height) / 12
    for line in range(SQUARES):
        for column in range(SQUARES):
            patch, mass = labels[line, column], counts[line, column]
            if patch >= 0:
                x, y = space.left + (column + 0.5) * width, space.top + (line + 0.5) * height
                moments[patch, _AREA] += width * height
                moments[patch, _MASS] += mass
                moments[patch, _X] += mass * x
                moments[patch, _Y] += mass * y
                moments[patch, _SQUARED] += mass * (x * x + y * y + within_square)


@kernel(allocates=True)
def _keep_heaviest(moments: Array, piles: Array, labels: Array) -> None:
    """Describe the heaviest patches as piles, and number the map to match."""
    places = np.full(len(moments), -1, np.int16)
    for place in range(len(piles)):
        heaviest, mass = -1, 0.0
        for patch in range(len(moments)):
            if places[patch] < 0 and moments[patch, _MASS] > mass:
                heaviest, mass = patch, moments[patch, _MASS]
        pile = piles[place]
        pile["mass"], pile["ripe_for"] = mass, -1
        pile["x"] = pile["y"] = pile["radius"] = pile["compactness"] = 0
        if heaviest >= 0:
            places[heaviest] = place
            area = moments[heaviest, _AREA]
            x, y = moments[heaviest, _X] / mass, moments[heaviest, _Y] / mass
            variance = moments[heaviest, _SQUARED] / mass - x * x - y * y
            pile["x"], pile["y"], pile["radius"] = x, y, math.sqrt(area / math.pi)
            pile["compactness"] = area / (math.tau * variance)
    for line in range(SQUARES):
        for column in range(SQUARES):
            if labels[line, column] >= 0:
                labels[line, column] = places[labels[line, column]]


@kernel(allocates=True)
def find_piles(cells: Array, space: Space, piles: Array, pile_map: Array) -> None:
    """Fill arrays shaped like `Piles` and `PileMap`, with nothing yet ripe."""
    counts, smoothed = count_cells(cells, space)
    patches = _flood_fill(smoothed, dense_above(len(cells), space), pile_map)
    moments = np.zeros((patches, 5))
    _add_moments(counts, pile_map, space, moments)
    _keep_heaviest(moments, piles, pile_map)


@kernel
def judge(pile: Array, bots: Array, ripening: Ripening) -> Verdict:
    if pile["mass"] < ripening.hatch_size:
        return Verdict.TOO_SMALL
    if pile["compactness"] < ripening.roundness:
        return Verdict.NOT_ROUND
    keep_off = pile["radius"] + ripening.clearance + ripening.bot_radius
    for bot in range(len(bots)):
        if math.hypot(bots[bot, 0] - pile["x"], bots[bot, 1] - pile["y"]) < keep_off:
            return Verdict.DISTURBED
    return Verdict.MATURING


@kernel
def _carry_ripeness(pile: Array, earlier: Array, reach: float) -> None:
    """Take over the time of the nearest earlier candidate, which no other pile can then have."""
    match = -1
    for k in range(len(earlier)):
        distance = math.hypot(earlier[k]["x"] - pile["x"], earlier[k]["y"] - pile["y"])
        if earlier[k]["ripe_for"] >= 0 and distance <= reach:
            match, reach = k, distance
    pile["ripe_for"] = 0
    if match >= 0:
        pile["ripe_for"] = earlier[match]["ripe_for"] + SCAN_TICKS
        earlier[match]["ripe_for"] = -1


@system(Phase.LIVE, every=SCAN_TICKS)
def scan_piles(
    cells: Read[Position, Loose],
    bots: Read[Position, Bot],
    piles: Write[Piles],
    pile_map: Write[PileMap],
    space: Space,
    ripening: Ripening,
) -> None:
    """Measure the dense patches of cells. Those big, round and left alone enough ripen."""
    earlier = piles.copy()
    find_piles(cells, space, piles, pile_map)
    for place in range(len(piles)):
        if judge(piles[place], bots, ripening) == Verdict.MATURING:
            _carry_ripeness(piles[place], earlier, ripening.pile_drift)
