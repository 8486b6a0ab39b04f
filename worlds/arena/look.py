"""The dish, the glow in its water and its loose cells, as under a dark-field microscope."""

import math
from typing import Any, NamedTuple

import numpy as np

from animalcule import (
    Array,
    Discs,
    Dots,
    Id,
    Picture,
    Position,
    Read,
    Space,
    View,
    categories,
    kernel,
    layer,
    rgba,
)
from animalcule.assets import asset_text
from animalcule.systems.life import Generation

from .bot_look import RIPE, Moment, Swimmers, centres
from .dish import BOT_RADIUS, CELL_RADIUS
from .rules.components import SQUARES, LastToucher, Loose, PileMap, TouchedAt
from .rules.crowding import Packing
from .rules.piles import count_cells, square_of

_TONES = np.array([rgba(c) for c in ("#bdeedd", "#a5e0dc", "#dcf3d4", "#98cfc4")], np.float32)
_WAKE_SECONDS = 4.0
_SUNFLOWER = np.exp(2.39996j * np.arange(512)) * np.sqrt(np.linspace(0, 1, 512))
_DRAWN_RADIUS = 0.55 * CELL_RADIUS
_LEAST_BEAD_PIXELS = 3.2

# The light is worked out on a coarse grid, a little wider than the dish.
_DISH_SHADER, _DISH_REACH = asset_text("arena/dish.glsl"), 1.04
_LIT = ((np.arange(160, dtype=np.float32) + 0.5) / 80 - 1) * _DISH_REACH
_FROM_CENTRE = np.hypot(_LIT, _LIT[:, None])
_MEDIUM = np.array(
    [
        np.interp(_FROM_CENTRE, (0, 0.6, 0.94, 1), channel)
        for channel in ((10, 8, 6, 12), (36, 28, 19, 36), (52, 44, 35, 60), (255,) * 4)
    ],
    np.float32,
)
_HAZE = np.array([8, 30, 26, 0], np.float32)[:, None, None]
_TAIL = np.array([(0, 1.5, 0.28), (1.3, 1, 0.25), (2.4, 0.9, 0.15), (3.5, 0.8, 0.08)])
"""A bot's lamps: radii behind it, radii across, and brightness. They show which way it swims."""


def _bells(at: Array, width: Array | float) -> Array:
    """Along one axis of the medium's grid, a column for each lamp."""
    return np.exp(-(((_LIT[:, None] - at) / width) ** 2).clip(0, 20), dtype=np.float32)  # type: ignore[no-any-return]


_SCATTER = _bells((np.arange(SQUARES) + 0.5) * 2 / SQUARES - 1, 0.028) / 3.2


@layer
def dish(position: Read[Position, Loose], space: Space, bots: Swimmers, moment: Moment) -> Picture:
    """The glass, and a medium that scatters the light of heaps, bots and ripening piles."""
    crowd = np.sqrt(count_cells(position, space)[0], dtype=np.float32)
    light = _MEDIUM + _HAZE * (0.5 * _SCATTER @ crowd @ _SCATTER.T)

    piles, shares, young = moment.piles, moment.ripeness(), moment.youth()
    ripe, new = shares >= 0, young > 0
    ahead = BOT_RADIUS * np.c_[np.cos(bots.heading), np.sin(bots.heading)]
    colours, each = categories(bots.generation), np.full(len(young), BOT_RADIUS)
    halos = 1.5 * piles["radius"][ripe], np.outer(0.25 + 0.55 * shares[ripe], RIPE)
    lamps = [
        *((bots.position - back * ahead, wide * each, lit * colours) for back, wide, lit in _TAIL),
        (bots.position[new], 3 * each[new], np.outer(0.9 * young[new] ** 2, RIPE)),
        (centres(piles[ripe]), *halos),
    ]
    at, width, colour = (np.concatenate(p, dtype=np.float32) for p in zip(*lamps, strict=True))
    light += (_bells(at[:, 1], width) * colour.T[:, None]) @ _bells(at[:, 0], width).T

    return Picture(
        light.clip(0, 255).astype(np.uint8).transpose(1, 2, 0),
        rect=(-_DISH_REACH, -_DISH_REACH, 2 * _DISH_REACH, 2 * _DISH_REACH),
        shader=_DISH_SHADER,
        uniforms={"reach": _DISH_REACH},
        lag=3,
    )


class _Cells(NamedTuple):
    ids: Read[Id, Loose]
    position: Read[Position, Loose]
    toucher: Read[LastToucher, Loose]
    touched_at: Read[TouchedAt, Loose]
    pile_map: Read[PileMap]


@kernel(inline=True)
def _sample(grid: Array, x: float, y: float) -> Any:
    """Between the four nearest of the scan's squares."""
    half = len(grid) / 2
    x = (min(x if x > -0.99 else -0.99, 0.99) + 1) * half - 0.5
    y = (min(y if y > -0.99 else -0.99, 0.99) + 1) * half - 0.5
    column, line = int(x), int(y)
    upper = grid[line, column] + (x - column) * (grid[line, column + 1] - grid[line, column])
    lower = grid[line + 1, column] + (x - column) * (
        grid[line + 1, column + 1] - grid[line + 1, column]
    )
    return upper + (y - line) * (lower - upper)


@kernel
def _slump(cells: _Cells, view: View, spread: Array, rows: Array, spots: Array) -> int:
    """List the cells in view. Each of a crush gets a place of its own in a disc, in the dish."""
    count, left, top = 0, view.left - BOT_RADIUS, view.top - BOT_RADIUS
    right, bottom = left + view.width + 2 * BOT_RADIUS, top + view.height + 2 * BOT_RADIUS
    for i in range(len(rows)):
        x, y = cells.position[i, 0], cells.position[i, 1]
        if left < x < right and top < y < bottom:
            spot = complex(x, y) + _SUNFLOWER[cells.ids[i] & 511] * _sample(spread, x, y)
            squared = spot.real * spot.real + spot.imag * spot.imag
            if squared > 1:
                spot *= 1 / math.sqrt(squared)
            rows[count], spots[count, 0], spots[count, 1] = i, spot.real, spot.imag
            count += 1
    return count


@kernel
def _tint(
    cells: _Cells,
    rows: Array,
    space: Space,
    now: float,
    light: Array,
    wakes: Array,
    ripe: Array,
    colours: Array,
) -> None:
    """Tinge each cell by its pusher or by its pile's ripeness, and light it as part of a heap."""
    for n, i in enumerate(rows):
        x, y, pusher = cells.position[i, 0], cells.position[i, 1], cells.toucher[i]
        # A load stays pale, to show the mouth that holds it. Colour comes once a cell is let go.
        since = (now - cells.touched_at[i]) / _WAKE_SECONDS
        wake = min(max(min(6 * since - 0.5, 1 - since), 0), 1) * 0.7 * (pusher >= 0)
        gold, tone = ripe[cells.pile_map[square_of(space, x, y)]], cells.ids[i] & 3
        lit = _sample(light, x, y) * (0.86 + 0.035 * (cells.ids[i] >> 2 & 7))
        for k in range(3):
            value = _TONES[tone, k] + wake * (wakes[pusher, k] - _TONES[tone, k])
            colours[n, k] = min((value + gold * (RIPE[k] - value)) * lit, 255)


@layer
def cells(
    cells: _Cells, generation: Read[Generation], space: Space, moment: Moment, packing: Packing
) -> Dots | Discs:
    """Loose cells, lit from the top left. They turn gold as their pile ripens."""
    view, clock = moment.view, moment.clock
    crowd = count_cells(cells.position, space)[1].astype(np.float32)
    rows, spots = np.empty(len(cells.ids), np.uint32), np.empty_like(cells.position)
    # A load lies several cells deep in a mouth, so it is drawn as wide as it would be at rest.
    area = 9 * (crowd * 0.01**2 / packing - (space.width / len(crowd)) ** 2)
    shown = _slump(cells, view, np.sqrt(1.5 * area.clip(0) / math.pi), rows, spots)
    height = np.log1p(crowd.clip(0, 40) / 4)
    down, across = np.gradient(height)
    light = (0.8 + 0.1 * height + 0.2 * across + 0.26 * down).clip(0.6, 1.2)
    ripe = np.nan_to_num(0.4 + 0.6 * moment.ripeness())
    # Each list ends with an entry for -1.
    wakes, ripe = categories(np.append(generation, 0)).astype(np.float32), np.append(ripe, 0)
    # From close by, each is a solid bead. That comes on gradually, so that a zoom shows no jump.
    closeness = min(max(_DRAWN_RADIUS / view.pixel / _LEAST_BEAD_PIXELS - 0.5, 0), 1)
    colours = np.full((shown, 4), 180 + round(70 * closeness), np.uint8)
    _tint(cells, rows[:shown], space, clock.age * clock.dt, light, wakes, ripe, colours)
    if closeness > 0.5:
        return Discs(spots[:shown], _DRAWN_RADIUS, colours, relief=2 * closeness - 1)
    return Dots(spots[:shown], _DRAWN_RADIUS, colours)
