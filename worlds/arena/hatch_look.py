"""How a pile is seen to ripen and to hatch."""

import math
from collections.abc import Iterator

import numpy as np

from animalcule import (
    Array,
    Clock,
    Discs,
    Drawable,
    Id,
    Lines,
    Read,
    Simulation,
    View,
    layer,
    rgba,
)
from animalcule.draw import faded
from animalcule.systems.places import xy

from .dish import BOT_RADIUS
from .rules.components import (
    CORNERS,
    Hatched,
    MaturingTime,
    Piles,
)
from .rules.piles import SCAN_TICKS
from .shapes import shape_of
from .tissue import body

GOLD = "#ffd966"
RIPE = rgba("#ffc23c").astype(np.float32)
WHITE_HOT = np.array([1.7, 1.3, 0.75, 1])
_HATCH_SECONDS = 2.0
_SPARKS = np.exp(2.39996j * np.arange(89)) * np.random.default_rng(0).uniform(0.3, 1, 89)


def centres(piles: Array) -> Array:
    return np.stack([piles["x"], piles["y"]], axis=1)


def arcs(centre: Array, radius: Array, share: Array, colour: Array | str, width: float) -> Discs:
    """Rings filled clockwise from the top, like dials."""
    filled = math.tau * share.clip(0, 1)
    gap_heading = filled / 2 + math.pi / 2
    return Discs(
        centre, radius, colour, gap_heading, math.pi - filled / 2, hollow=1 - width / radius
    )


def ripeness(piles: Array, clock: Clock, view: View, maturing_time: float) -> Array:
    """From 0 to 1, or NaN if not maturing. It runs on between scans, to fill a ring smoothly."""
    ticks = piles["ripe_for"] + (clock.age - 1) % SCAN_TICKS + view.share - 1
    share = (ticks * clock.dt / max(maturing_time, clock.dt)).clip(0, 1)
    return np.where((piles["ripe_for"] >= 0) & (piles["mass"] > 0), share, np.nan)


def _hatches(sim: Simulation, clock: Clock, view: View) -> Iterator[tuple[float, Array]]:
    """Those that still show, each with what is left of its moment."""
    for tick, kind, events in reversed(sim.events.splashes):
        ago = max(clock.tick - tick + view.share - 1, 0) * clock.dt
        if ago >= _HATCH_SECONDS:
            return
        if kind is Hatched:
            yield 1 - ago / _HATCH_SECONDS, events


def youth(sim: Simulation, clock: Clock, view: View) -> Array:
    """For each bot, from 1 as it hatches to 0 once it has cooled."""
    ids = sim["bots"][Id]
    each = (left * np.isin(ids, events["subject"]) for left, events in _hatches(sim, clock, view))
    return sum(each, np.zeros(len(ids)))


@layer
def ripening(
    sim: Simulation, piles: Read[Piles], clock: Clock, view: View, maturing_time: MaturingTime
) -> Iterator[Drawable]:
    """A ring closes round a maturing pile, an embryo beats in it ever faster, and sparks fly."""
    shares = ripeness(piles, clock, view, maturing_time)
    ripe, shares = piles[shares >= 0], shares[shares >= 0]
    centre, ring, width = centres(ripe), ripe["radius"] + 0.014, max(0.003, 2.5 * view.pixel)
    yield Discs(centre, ring, faded(GOLD, 0.3), outline=1)
    yield arcs(centre, ring + width / 2, shares, GOLD, width)
    for place, share in zip(centre, shares, strict=True):
        radius = BOT_RADIUS * (0.15 + 0.4 * share) * (1 + 0.08 * math.sin(40 * share * share))
        colour = WHITE_HOT * (1, 1, 1, min(2 * share, 1))
        yield body(shape_of(np.zeros((CORNERS, 2)), 0), place, 0, radius, colour)

    for left, events in _hatches(sim, clock, view):
        at, flown = events["x"] + 1j * events["y"], 0.04 + 0.2 * (1 - left**3)
        tails, heads = (
            xy(at[:, None] + far * _SPARKS) for far in (flown * (1 - 0.4 * left**3), flown)
        )
        yield Lines(tails, heads, faded("#fff3c4", 0.6 * left), 0.001)
        yield Discs(heads, 0.003 * left, faded("#fff3c4", min(2 * left, 1)))
