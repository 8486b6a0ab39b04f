"""Cells and bots, as under a dark-field microscope."""

import math
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from animalcule import (
    Array,
    Clock,
    Discs,
    Dots,
    Drawable,
    Heading,
    Id,
    Labels,
    Lines,
    Position,
    Read,
    Simulation,
    Space,
    View,
    categories,
    kernel,
    layer,
    rgba,
)
from animalcule.draw import faded, in_view
from animalcule.systems.life import Generation
from animalcule.systems.places import xy

from .dish import BOT_RADIUS, CELL_RADIUS
from .hatch_look import RIPE, WHITE_HOT, ripeness, youth
from .rules.components import (
    LastToucher,
    Loose,
    MaturingTime,
    Mouth,
    Outline,
    PileMap,
    Piles,
    TouchedAt,
)
from .rules.crowding import Packing
from .rules.piles import count_cells, square_of
from .rules.swimming import Steered, Waypoint
from .shapes import shape_of
from .tissue import body

_TONES = np.array([rgba(c) for c in ("#bdeedd", "#a5e0dc", "#dcf3d4", "#98cfc4")], np.float32)
_WAKE_SECONDS = 4.0
_SUNFLOWER = np.exp(2.39996j * np.arange(512)) * np.sqrt(np.linspace(0, 1, 512))
_DRAWN_RADIUS = 0.55 * CELL_RADIUS
_LEAST_NUMBERED_PIXELS, _LEAST_BEAD_PIXELS = 9, 3.2


class _Bots(NamedTuple):
    position: Read[Position]
    heading: Read[Heading]
    mouth: Read[Mouth]
    outline: Read[Outline]
    generation: Read[Generation]
    steered: Read[Steered]
    waypoint: Read[Waypoint]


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
    cells: _Cells,
    generation: Read[Generation],
    piles: Read[Piles],
    space: Space,
    clock: Clock,
    view: View,
    maturing_time: MaturingTime,
    packing: Packing,
) -> Dots | Discs:
    """Loose cells, lit from the top left. They turn gold as their pile ripens."""
    crowd = count_cells(cells.position, space)[1].astype(np.float32)
    rows, spots = np.empty(len(cells.ids), np.uint32), np.empty_like(cells.position)
    # A load lies several cells deep in a mouth, so it is drawn as wide as it would be at rest.
    area = 9 * (crowd * 0.01**2 / packing - (space.width / len(crowd)) ** 2)
    shown = _slump(cells, view, np.sqrt(1.5 * area.clip(0) / math.pi), rows, spots)
    height = np.log1p(crowd.clip(0, 40) / 4)
    down, across = np.gradient(height)
    light = (0.8 + 0.1 * height + 0.2 * across + 0.26 * down).clip(0.6, 1.2)
    ripe = np.nan_to_num(0.4 + 0.6 * ripeness(piles, clock, view, maturing_time))
    # Each list ends with an entry for -1.
    wakes, ripe = categories(np.append(generation, 0)).astype(np.float32), np.append(ripe, 0)
    # From close by, each is a solid bead. That comes on gradually, so that a zoom shows no jump.
    closeness = min(max(_DRAWN_RADIUS / view.pixel / _LEAST_BEAD_PIXELS - 0.5, 0), 1)
    colours = np.full((shown, 4), 180 + round(70 * closeness), np.uint8)
    _tint(cells, rows[:shown], space, clock.age * clock.dt, light, wakes, ripe, colours)
    if closeness > 0.5:
        return Discs(spots[:shown], _DRAWN_RADIUS, colours, relief=2 * closeness - 1)
    return Dots(spots[:shown], _DRAWN_RADIUS, colours)


@layer
def bots(sim: Simulation, bots: _Bots, clock: Clock, view: View) -> Iterator[Drawable]:
    """Bots in their true outline, in the colour and with the number of their generation."""
    colours, led = categories(bots.generation), bots.steered
    yield Lines(bots.position[led], bots.waypoint[led], faded(colours[led], 0.5))
    yield Discs(bots.waypoint[led], 0.012, colours[led], outline=1.5)

    # A hatchling swells out of its pile, white hot, and cools to its own colour.
    young = youth(sim, clock, view)
    sizes = BOT_RADIUS * (1 - 0.5 * young**4 * np.cos(14 * (1 - young)))
    tints = colours / 255 + young[:, None] ** 3 * (WHITE_HOT - colours / 255)

    shown, hearts = in_view(bots.position, view, 2 * BOT_RADIUS), []
    for row in shown:
        shape, heading = shape_of(bots.outline[row], bots.mouth[row]), bots.heading[row]
        yield body(shape, bots.position[row], heading, sizes[row], tints[row])
        hearts.append(sizes[row] * np.exp(1j * heading) * shape.heart)
    if (pixels := BOT_RADIUS / view.pixel) > _LEAST_NUMBERED_PIXELS:
        numbers = list(map(str, bots.generation[shown]))
        spots = bots.position[shown] + xy(np.array(hearts))
        yield Labels(spots, numbers, size=min(round(0.8 * pixels), 18))
