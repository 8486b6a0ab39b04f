"""A lit dish under a dark-field microscope."""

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
    LifeStory,
    Lines,
    Picture,
    Position,
    Read,
    Simulation,
    Space,
    View,
    Vital,
    categories,
    kernel,
    layer,
    rgba,
)
from animalcule.assets import asset_text
from animalcule.draw import faded, in_view
from animalcule.systems.life import Generation

from .dish import BOT_RADIUS, CELL_RADIUS
from .rules.components import (
    CORNERS,
    SQUARES,
    Hatched,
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
from .rules.piles import SCAN_TICKS, count_cells, square_of
from .rules.swimming import Steered, Waypoint
from .shapes import shape_of
from .tissue import body

GOLD = "#ffd966"
_TONES = np.array([rgba(c) for c in ("#a6ecc8", "#8fe0cf", "#c4f2c0", "#7fd4b4")], np.float32)
_RIPE = rgba("#ffc23c").astype(np.float32)
_WHITE_HOT = np.array([1.7, 1.3, 0.75, 1])
_WAKE_SECONDS, _HATCH_SECONDS = 4.0, 2.0
_SPARKS = np.exp(2.39996j * np.arange(89)) * np.random.default_rng(0).uniform(0.3, 1, 89)
_SUNFLOWER = np.exp(2.39996j * np.arange(512)) * np.sqrt(np.linspace(0, 1, 512))
_DRAWN_RADIUS = 0.55 * CELL_RADIUS
_LEAST_NUMBERED_PIXELS, _LEAST_BEAD_PIXELS = 9, 3.2
_SPHERE = np.zeros((CORNERS, 2)), 0

# The light in the medium is worked out on a coarse grid, a little wider than the dish.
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


class Bots(NamedTuple):
    position: Read[Position]
    heading: Read[Heading]
    mouth: Read[Mouth]
    outline: Read[Outline]
    generation: Read[Generation]
    story: Read[LifeStory]
    steered: Read[Steered]
    waypoint: Read[Waypoint]


class _Cells(NamedTuple):
    ids: Read[Id, Loose]
    position: Read[Position, Loose]
    toucher: Read[LastToucher, Loose]
    touched_at: Read[TouchedAt, Loose]
    pile_map: Read[PileMap]


def _pairs(points: Array) -> Array:
    return np.column_stack([points.real.ravel(), points.imag.ravel()])


def centres(piles: Array) -> Array:
    return np.stack([piles["x"], piles["y"]], axis=1)


def arcs(centre: Array, radius: Array, share: Array, colour: Array | str, width: float) -> Discs:
    """Rings filled clockwise from the top, like dials."""
    filled = math.tau * share.clip(0, 1)
    gap_heading = filled / 2 + math.pi / 2
    return Discs(
        centre, radius, colour, gap_heading, math.pi - filled / 2, hollow=1 - width / radius
    )


def ripeness(piles: Array, clock: Clock, maturing_time: float) -> Array:
    """From 0 to 1. It runs on between scans, so that a ring fills smoothly."""
    ticks = piles["ripe_for"] + (clock.age - 1) % SCAN_TICKS
    return (ticks * clock.dt / max(maturing_time, clock.dt)).clip(0, 1)  # type: ignore[no-any-return]


def _bells(at: Array, width: Array | float) -> Array:
    """Along one axis of the medium's grid, a column for each lamp."""
    return np.exp(-(((_LIT[:, None] - at) / width) ** 2).clip(0, 20), dtype=np.float32)


_SCATTER = _bells((np.arange(SQUARES) + 0.5) * 2 / SQUARES - 1, 0.028) / 3.2


def _youth(bots: Bots, clock: Clock) -> Array:
    """From 1 at a hatch to 0 once it has cooled."""
    seconds = (clock.tick - bots.story[:, Vital.BORN]) * clock.dt
    return np.where(bots.generation > 0, 1 - seconds / _HATCH_SECONDS, 0).clip(0, 1)


@layer
def dish(
    position: Read[Position, Loose],
    bots: Bots,
    piles: Read[Piles],
    space: Space,
    clock: Clock,
    maturing_time: MaturingTime,
) -> Picture:
    """The glass, and a medium that scatters the light of heaps, bots and ripening piles."""
    crowd = np.sqrt(count_cells(position, space)[0], dtype=np.float32)
    light = _MEDIUM + _HAZE * (0.5 * _SCATTER @ crowd @ _SCATTER.T)

    ripe, youth = piles[piles["ripe_for"] >= 0], _youth(bots, clock)
    glow = 0.25 + 0.55 * ripeness(ripe, clock, maturing_time)
    x, y = np.r_[bots.position, centres(ripe)].T
    width = np.r_[BOT_RADIUS * (1.6 + 1.6 * youth), 1.5 * ripe["radius"]]
    own = 0.36 * categories(bots.generation) + 0.9 * youth[:, None] ** 2 * _RIPE
    lamps = np.r_[own, glow[:, None] * _RIPE].astype(np.float32)
    light += (_bells(y, width) * lamps.T[:, None]) @ _bells(x, width).T

    return Picture(
        light.clip(0, 255).astype(np.uint8).transpose(1, 2, 0),
        rect=(-_DISH_REACH, -_DISH_REACH, 2 * _DISH_REACH, 2 * _DISH_REACH),
        shader=_DISH_SHADER,
        uniforms={"reach": _DISH_REACH},
        lag=3,
    )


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
            colours[n, k] = min((value + gold * (_RIPE[k] - value)) * lit, 255)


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
    ripe = (0.4 + 0.6 * ripeness(piles, clock, maturing_time)) * (piles["ripe_for"] >= 0)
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
def ripening(piles: Read[Piles], clock: Clock, maturing_time: MaturingTime) -> Iterator[Drawable]:
    """A ring closes round a maturing pile, and an embryo grows in it and beats ever faster."""
    ripe = piles[piles["ripe_for"] >= 0]
    centre, shares = centres(ripe), ripeness(ripe, clock, maturing_time)
    yield Discs(centre, ripe["radius"] + 0.011, faded(GOLD, 0.3), outline=1)
    yield arcs(centre, ripe["radius"] + 0.0125, shares, GOLD, 0.003)
    for place, share in zip(centre, shares, strict=True):
        radius = BOT_RADIUS * (0.15 + 0.4 * share) * (1 + 0.08 * math.sin(40 * share * share))
        colour = _WHITE_HOT * (1, 1, 1, min(2 * share, 1))
        yield body(shape_of(*_SPHERE), place, 0, radius, colour)


@layer
def bots(sim: Simulation, bots: Bots, clock: Clock, view: View) -> Iterator[Drawable]:
    """Bots in their true outline, in the colour and with the number of their generation."""
    colours, led = categories(bots.generation), bots.steered
    yield Lines(bots.position[led], bots.waypoint[led], faded(colours[led], 0.5))
    yield Discs(bots.waypoint[led], 0.012, colours[led], outline=1.5)

    # A hatchling swells out of its pile, white hot, and cools to its own colour.
    youth = _youth(bots, clock)
    sizes = BOT_RADIUS * (1 - 0.5 * youth**4 * np.cos(14 * (1 - youth)))
    tints = colours / 255 + youth[:, None] ** 3 * (_WHITE_HOT - colours / 255)
    yield from _bursts(sim, clock)

    shown, hearts = in_view(bots.position, view, 2 * BOT_RADIUS), []
    for row in shown:
        shape, heading = shape_of(bots.outline[row], bots.mouth[row]), bots.heading[row]
        yield body(shape, bots.position[row], heading, sizes[row], tints[row])
        hearts.append(sizes[row] * np.exp(1j * heading) * shape.heart)
    if (pixels := BOT_RADIUS / view.pixel) > _LEAST_NUMBERED_PIXELS:
        numbers = list(map(str, bots.generation[shown]))
        spots = bots.position[shown] + _pairs(np.array(hearts))
        yield Labels(spots, numbers, size=min(round(0.8 * pixels), 18))


def _bursts(sim: Simulation, clock: Clock) -> Iterator[Drawable]:
    """Flying sparks, wherever a pile has just hatched."""
    for tick, kind, events in reversed(sim.events.splashes):
        if (left := 1 - (clock.tick - tick) * clock.dt / _HATCH_SECONDS) <= 0:
            return
        if kind is Hatched:
            at, flown = events["x"] + 1j * events["y"], 0.04 + 0.2 * (1 - left**3)
            tails, heads = (
                _pairs(at[:, None] + far * _SPARKS) for far in (flown * (1 - 0.4 * left**3), flown)
            )
            yield Lines(tails, heads, faded("#fff3c4", 0.6 * left), 0.001)
            yield Discs(heads, _DRAWN_RADIUS * left, faded("#fff3c4", min(2 * left, 1)))
