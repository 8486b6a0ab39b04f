"""A lit dish under a dark-field microscope."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from animalcule import (
    Array,
    Clock,
    Discs,
    Dots,
    Drawable,
    Heading,
    Lines,
    Picture,
    Position,
    Read,
    categories,
    kernel,
    layer,
    rgba,
)
from animalcule.assets import asset_text
from animalcule.draw import faded
from animalcule.systems.life import Generation

from .dish import BOT_RADIUS, CELL_RADIUS
from .rules.components import LastToucher, Loose, MaturingTime, Mouth, Piles, TouchedAt
from .rules.piles import SCAN_TICKS
from .rules.swimming import Steered, Waypoint

GOLD = "#ffd966"
_CELL = rgba("#c9ecd870").view(np.uint32)
_WAKE_SECONDS = 6.0
_SHADES = 16
_HALF_FULL = 1500
_DISH_SHADER = asset_text("arena/dish.glsl")
_DISH_REACH = 1.04
_BLANK = np.zeros((1, 1), np.uint8)


class Bots(NamedTuple):
    position: Read[Position]
    heading: Read[Heading]
    mouth: Read[Mouth]
    generation: Read[Generation]
    steered: Read[Steered]
    waypoint: Read[Waypoint]


def _directions(angle: Array) -> Array:
    return np.stack([np.cos(angle), np.sin(angle)], axis=1)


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


@kernel
def _tint(
    toucher: Array, touched_at: Array, now: float, wakes: Array, colours: Array, loads: Array
) -> None:
    """Look each cell's colour up by its pusher and how long ago, and count what each is pushing."""
    for i in range(len(toucher)):
        shade = (now - touched_at[i]) * (_SHADES / _WAKE_SECONDS)
        colours[i] = _CELL[0]
        if toucher[i] >= 0 and -1 < shade < _SHADES:
            colours[i] = wakes[toucher[i], int(shade)]
            loads[toucher[i]] += shade < 1


@layer
def cells(
    position: Read[Position, Loose],
    toucher: Read[LastToucher, Loose],
    touched_at: Read[TouchedAt, Loose],
    bots: Bots,
    clock: Clock,
) -> Iterator[Drawable]:
    """Loose cells. Those just pushed carry their pusher's colour for a while."""
    pusher = categories(bots.generation)
    plain, fading = _CELL.view(np.uint8), np.linspace(0.75, 0, _SHADES)[:, None]
    wakes = (plain + fading * (pusher[:, None].astype(float) - plain)).astype(np.uint8)
    colours, loads = np.empty(len(position), np.uint32), np.zeros(len(pusher))
    _tint(toucher, touched_at, clock.age * clock.dt, wakes.view(np.uint32)[..., 0], colours, loads)
    yield Dots(position, 0.6 * CELL_RADIUS, colours.view(np.uint8).reshape(-1, 4))

    # Thousands of cells fit in a sliver of the throat, so a glow shows how many there are.
    full = (bots.mouth > 0) & (loads > 0)
    throat = (bots.position + 0.22 * BOT_RADIUS * _directions(bots.heading))[full]
    size = BOT_RADIUS * np.sqrt(loads[full] / (loads[full] + _HALF_FULL))
    for swell in np.linspace(0.2, 0.6, 6):
        yield Discs(throat, size * swell, "#eafff540")


@layer
def ripening(piles: Read[Piles], clock: Clock, maturing_time: MaturingTime) -> Iterator[Drawable]:
    """A pile glows as it matures."""
    ripe = piles[piles["ripe_for"] >= 0]
    glow = np.tile(rgba(GOLD), (len(ripe), 1))
    glow[:, 3] = 6 + 22 * ripeness(ripe, clock, maturing_time)
    for swell in np.linspace(0.5, 1.5, 8):
        yield Discs(centres(ripe), ripe["radius"] * swell, glow)


@layer
def bots(bots: Bots) -> Iterator[Drawable]:
    """Bots in their true outline, coloured by generation."""
    position, heading, mouth = bots.position, bots.heading, bots.mouth
    colours = categories(bots.generation)
    led = bots.steered
    yield Lines(position[led], bots.waypoint[led], faded(colours[led], 0.5))
    yield Discs(bots.waypoint[led], 0.012, colours[led], outline=1.5)
    yield Discs(position, BOT_RADIUS, colours, heading, mouth, relief=0.8)
    yield Discs(position, BOT_RADIUS, "#ffffff90", heading, mouth, outline=1.0)
    # The eye shows which way a sphere is going.
    bearing = heading - (mouth + 0.6) * (mouth > 0)
    eye = position + 0.6 * BOT_RADIUS * _directions(bearing)
    yield Discs(eye, 0.13 * BOT_RADIUS, "#0a1420d0")
