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
from .shapes import MAP_REACH, shape_of

GOLD = "#ffd966"
_CELL, _RIPE, _FLASH = (rgba(c).astype(np.float32) for c in ("#b4e0c8a0", "#ffc23cff", "#fff8dc"))
_WAKE_SECONDS, _HATCH_SECONDS = 4.0, 2.0
_SPARKS = np.exp(2.39996j * np.arange(28)) * np.linspace(0.55, 1, 28)
_SUNFLOWER = np.exp(2.39996j * np.arange(512)) * np.sqrt(np.linspace(0, 1, 512))
_LEAST_NUMBERED_PIXELS = 9
_DISH_SHADER, _BOT_SHADER = asset_text("arena/dish.glsl"), asset_text("arena/bot.glsl")
_DISH_REACH = 1.04
_BLANK = np.zeros((1, 1), np.uint8)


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


@layer
def dish() -> Picture:
    """The glass and its medium."""
    rect = (-_DISH_REACH, -_DISH_REACH, 2 * _DISH_REACH, 2 * _DISH_REACH)
    return Picture(_BLANK, rect=rect, shader=_DISH_SHADER, uniforms={"reach": _DISH_REACH})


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
def _tint(
    cells: _Cells, space: Space, now: float, light: Array, wakes: Array, ripe: Array, colours: Array
) -> None:
    """Tinge each cell by its pusher or by its pile's ripeness, and light it as part of a heap."""
    for i in range(len(colours)):
        x, y, pusher = cells.position[i, 0], cells.position[i, 1], cells.toucher[i]
        wake = min(max(1 - (now - cells.touched_at[i]) / _WAKE_SECONDS, 0), 1) * 0.4 * (pusher >= 0)
        gold, lit = ripe[cells.pile_map[square_of(space, x, y)]], _sample(light, x, y)
        for k in range(4):
            value = _CELL[k] + wake * (wakes[pusher, k] - _CELL[k])
            value += gold * (_RIPE[k] - value)
            colours[i, k] = min(value * lit, 255) if k < 3 else value


@kernel
def _slump(cells: _Cells, spread: Array, spots: Array) -> None:
    """Move each cell of a crush to a place of its own in a disc, but not out of the dish."""
    for i in range(len(spots)):
        x, y = cells.position[i, 0], cells.position[i, 1]
        spot = complex(x, y) + _SUNFLOWER[cells.ids[i] & 511] * _sample(spread, x, y)
        shrink = 1 / math.sqrt(max(spot.real**2 + spot.imag**2, 1))
        spots[i, 0], spots[i, 1] = spot.real * shrink, spot.imag * shrink


@layer
def cells(
    cells: _Cells,
    generation: Read[Generation],
    piles: Read[Piles],
    space: Space,
    clock: Clock,
    maturing_time: MaturingTime,
    packing: Packing,
) -> Dots:
    """Loose cells, lit from the top left. They turn gold as their pile ripens."""
    crowd, spots = count_cells(cells.position, space)[1], np.empty_like(cells.position)
    # A load lies several cells deep in a mouth, so it is drawn as wide as it would be at rest.
    area = 9 * (crowd * 0.01**2 / packing - (space.width / len(crowd)) ** 2)
    _slump(cells, np.sqrt(1.5 * area.clip(0) / math.pi), spots)
    height = np.log1p(crowd / 4)
    down, across = np.gradient(height)
    light = (0.72 + 0.14 * height + 0.3 * across + 0.4 * down).clip(0.5, 1.5)
    ripe = (0.3 + 0.7 * ripeness(piles, clock, maturing_time)) * (piles["ripe_for"] >= 0)
    # Each list ends with an entry for -1.
    wakes, ripe = categories(np.append(generation, 0)).astype(np.float32), np.append(ripe, 0)
    colours = np.empty((len(cells.position), 4), np.uint8)
    _tint(cells, space, clock.age * clock.dt, light, wakes, ripe, colours)
    return Dots(spots, 0.55 * CELL_RADIUS, colours)


@layer
def ripening(piles: Read[Piles], clock: Clock, maturing_time: MaturingTime) -> Iterator[Drawable]:
    """A skin closes round a maturing pile, and a heart beats in it ever faster."""
    ripe = piles[piles["ripe_for"] >= 0]
    centre, share = centres(ripe), ripeness(ripe, clock, maturing_time)
    beat = 1 + 0.12 * np.sin(40 * share * share)
    for swell in np.linspace(0.5, 1.5, 8):
        yield Discs(centre, ripe["radius"] * swell * beat, faded(GOLD, 0.015 + 0.04 * share))
    yield arcs(centre, ripe["radius"] + 0.012, share, GOLD, 0.004)
    yield Discs(centre, 0.5 * BOT_RADIUS * share * beat, faded("#fff3c4", share), relief=0.6)


@layer
def bots(sim: Simulation, bots: Bots, clock: Clock, view: View) -> Iterator[Drawable]:
    """Bots in their true outline, in the colour and with the number of their generation."""
    colours, led = categories(bots.generation), bots.steered
    yield Lines(bots.position[led], bots.waypoint[led], faded(colours[led], 0.5))
    yield Discs(bots.waypoint[led], 0.012, colours[led], outline=1.5)

    # A hatchling swells out of its pile, white hot, and cools to its own colour.
    seconds = (clock.tick - bots.story[:, Vital.BORN]) * clock.dt
    youth = np.where(bots.generation > 0, 1 - seconds / _HATCH_SECONDS, 0).clip(0, 1)
    sizes = BOT_RADIUS * (1 - 0.5 * youth**4 * np.cos(14 * (1 - youth)))
    tints = (colours + youth[:, None] ** 3 * (_FLASH - colours)) / 255
    yield from _bursts(sim, clock)

    shown, hearts = in_view(bots.position, view, 2 * BOT_RADIUS), []
    for row in shown:
        shape, facing = shape_of(bots.outline[row], bots.mouth[row]), np.exp(1j * bots.heading[row])
        (x, y), reach = bots.position[row], MAP_REACH * sizes[row]
        yield Picture(
            shape.depth,
            rect=(x - reach, y - reach, 2 * reach, 2 * reach),
            shader=_BOT_SHADER,
            uniforms={
                "facing": (facing.real, facing.imag),
                "colour": tints[row, :3],
                "reach": MAP_REACH,
            },
        )
        hearts.append(complex(x, y) + sizes[row] * facing * shape.heart)
    if (pixels := BOT_RADIUS / view.pixel) > _LEAST_NUMBERED_PIXELS:
        numbers = list(map(str, bots.generation[shown]))
        yield Labels(_pairs(np.array(hearts)), numbers, size=min(round(0.8 * pixels), 18))


def _bursts(sim: Simulation, clock: Clock) -> Iterator[Drawable]:
    """A flash and flying sparks, wherever a pile has just hatched."""
    for tick, kind, events in reversed(sim.events.splashes):
        if (left := 1 - (clock.tick - tick) * clock.dt / _HATCH_SECONDS) <= 0:
            return
        if kind is Hatched:
            at, flown = events["x"] + 1j * events["y"], 0.2 * (1 - left**3)
            for swell in np.linspace(0.05, 0.15, 8):
                yield Discs(_pairs(at), swell, faded(GOLD, 0.1 * left**2))
            tails, heads = (
                _pairs(at[:, None] + far * _SPARKS) for far in (flown * (1 - 0.4 * left), flown)
            )
            yield Lines(tails, heads, faded("#fff3c4", left), 0.004)
