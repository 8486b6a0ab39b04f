"""A lit dish under a dark-field microscope."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from ...assets import asset_text
from ...engine.public import (
    PALETTE,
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
from ...systems.hatching.components import (
    Bot,
    Generation,
    LastToucher,
    MaturingTime,
    Mouth,
    Piles,
    TouchedAt,
)
from ...systems.hatching.piles import SCAN_TICKS
from ...systems.hatching.swimming import Steered, Waypoint
from .dish import BOT_RADIUS, CELL_RADIUS

GOLD = "#ffd966"
_CELL = rgba("#cfe8d878")
_WAKE_SECONDS = 5.0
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


def faded(colours: Array, alpha: float) -> Array:
    return (colours * np.array([1, 1, 1, alpha])).astype(np.uint8)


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
def _tint(toucher: Array, touched_at: Array, now: float, bots: Array, colours: Array) -> None:
    for i in range(len(toucher)):
        fresh = 1 - (now - touched_at[i]) / _WAKE_SECONDS
        for channel in range(4):
            colours[i, channel] = _CELL[channel]
        if toucher[i] >= 0 and 0 < fresh < 2:
            for channel in range(3):
                change = int(bots[toucher[i], channel]) - int(_CELL[channel])
                colours[i, channel] = _CELL[channel] + 0.7 * min(fresh, 1.0) * change


@layer
def cells(
    position: Read[Position],
    toucher: Read[LastToucher],
    touched_at: Read[TouchedAt],
    generation: Read[Generation, Bot],
    clock: Clock,
) -> Dots:
    """Loose cells. Those just pushed carry their pusher's colour for a while."""
    colours = np.empty((len(position), 4), np.uint8)
    _tint(toucher, touched_at, clock.age * clock.dt, categories(generation), colours)
    return Dots(position, 0.6 * CELL_RADIUS, colours)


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
    colours = categories(bots.generation, PALETTE)
    led = bots.steered
    yield Lines(position[led], bots.waypoint[led], faded(colours[led], 0.5))
    yield Discs(bots.waypoint[led], 0.012, colours[led], outline=1.5)
    yield Discs(position, BOT_RADIUS, colours, heading, mouth, relief=0.8)
    yield Discs(position, BOT_RADIUS, "#ffffff90", heading, mouth, outline=1.0)
    # The eye shows which way a sphere is going. It stays on the upper jaw.
    bearing = heading - np.copysign(mouth + 0.6, np.cos(heading)) * (mouth > 0)
    eye = position + 0.6 * BOT_RADIUS * np.stack([np.cos(bearing), np.sin(bearing)], axis=1)
    yield Discs(eye, 0.13 * BOT_RADIUS, "#0a1420d0")
