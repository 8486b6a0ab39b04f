"""How a bot is seen to ripen in a pile, to hatch and to swim."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from animalcule import (
    Array,
    Clock,
    Discs,
    Drawable,
    Heading,
    Id,
    Labels,
    Lines,
    Position,
    Read,
    Simulation,
    View,
    categories,
    layer,
    rgba,
)
from animalcule.draw import faded, in_view
from animalcule.systems.life import Generation
from animalcule.systems.places import xy

from .dish import BOT_RADIUS
from .rules.components import CORNERS, Hatched, MaturingTime, Mouth, Outline, Piles
from .rules.piles import SCAN_TICKS
from .rules.swimming import Steered, Waypoint
from .shapes import shape_of
from .tissue import body

GOLD = "#ffd966"
RIPE = rgba("#ffc23c").astype(np.float32)
_WHITE_HOT = np.array([1.7, 1.3, 0.75, 1])
_HATCH_SECONDS = 2.0
_SPARKS = np.exp(2.39996j * np.arange(89)) * np.random.default_rng(0).uniform(0.3, 1, 89)
_LEAST_NUMBERED_PIXELS = 9


class Swimmers(NamedTuple):
    position: Read[Position]
    heading: Read[Heading]
    mouth: Read[Mouth]
    outline: Read[Outline]
    generation: Read[Generation]
    steered: Read[Steered]
    waypoint: Read[Waypoint]


class Moment(NamedTuple):
    """What a frame shows of ripening and hatching. It may fall between two ticks."""

    sim: Simulation
    piles: Read[Piles]
    clock: Clock
    view: View
    maturing_time: MaturingTime

    def ripeness(self) -> Array:
        """From 0 to 1, or NaN if not maturing. It runs on between scans, to fill a ring evenly."""
        _, piles, clock, view, maturing_time = self
        ticks = piles["ripe_for"] + (clock.age - 1) % SCAN_TICKS + view.share - 1
        share = (ticks * clock.dt / max(maturing_time, clock.dt)).clip(0, 1)
        return np.where((piles["ripe_for"] >= 0) & (piles["mass"] > 0), share, np.nan)

    def hatches(self) -> Iterator[tuple[float, Array]]:
        """Those that still show, each with the share of its time that is left."""
        for tick, kind, events in reversed(self.sim.events.splashes):
            ago = max(self.clock.tick - tick + self.view.share - 1, 0) * self.clock.dt
            if ago >= _HATCH_SECONDS:
                return
            if kind is Hatched:
                yield 1 - ago / _HATCH_SECONDS, events

    def youth(self) -> Array:
        """For each bot, from 1 as it hatches to 0 once it has cooled."""
        ids = self.sim["bots"][Id]
        each = (left * np.isin(ids, events["subject"]) for left, events in self.hatches())
        return sum(each, np.zeros(len(ids)))


def centres(piles: Array) -> Array:
    return np.stack([piles["x"], piles["y"]], axis=1)


def arcs(centre: Array, radius: Array, share: Array, colour: Array | str, width: float) -> Discs:
    """Rings filled clockwise from the top, like dials."""
    filled = math.tau * share.clip(0, 1)
    gap_heading = filled / 2 + math.pi / 2
    return Discs(
        centre, radius, colour, gap_heading, math.pi - filled / 2, hollow=1 - width / radius
    )


@layer
def ripening(moment: Moment, view: View) -> Iterator[Drawable]:
    """A ring closes round a maturing pile, an embryo beats in it ever faster, and sparks fly."""
    shares = moment.ripeness()
    ripe, shares = moment.piles[shares >= 0], shares[shares >= 0]
    centre, ring, width = centres(ripe), ripe["radius"] + 0.014, max(0.003, 2.5 * view.pixel)
    yield Discs(centre, ring, faded(GOLD, 0.3), outline=1)
    yield arcs(centre, ring + width / 2, shares, GOLD, width)
    for place, share in zip(centre, shares, strict=True):
        radius = BOT_RADIUS * (0.15 + 0.4 * share) * (1 + 0.08 * math.sin(40 * share * share))
        colour = _WHITE_HOT * (1, 1, 1, min(2 * share, 1))
        yield body(shape_of(np.zeros((CORNERS, 2)), 0), place, 0, radius, colour)

    for left, events in moment.hatches():
        at, flown = events["x"] + 1j * events["y"], 0.04 + 0.2 * (1 - left**3)
        tails, heads = (
            xy(at[:, None] + far * _SPARKS) for far in (flown * (1 - 0.4 * left**3), flown)
        )
        yield Lines(tails, heads, faded("#fff3c4", 0.6 * left), 0.001)
        yield Discs(heads, 0.003 * left, faded("#fff3c4", min(2 * left, 1)))


@layer
def bots(bots: Swimmers, moment: Moment, view: View) -> Iterator[Drawable]:
    """Bots in their true outline, in the colour and with the number of their generation."""
    colours, led = categories(bots.generation), bots.steered
    yield Lines(bots.position[led], bots.waypoint[led], faded(colours[led], 0.5))
    yield Discs(bots.waypoint[led], 0.012, colours[led], outline=1.5)

    # A hatchling swells out of its pile, white hot, and cools to its own colour.
    young = moment.youth()
    sizes = BOT_RADIUS * (1 - 0.5 * young**4 * np.cos(14 * (1 - young)))
    tints = colours / 255 + young[:, None] ** 3 * (_WHITE_HOT - colours / 255)

    shown, hearts = in_view(bots.position, view, 2 * BOT_RADIUS), []
    for row in shown:
        shape, heading = shape_of(bots.outline[row], bots.mouth[row]), bots.heading[row]
        yield body(shape, bots.position[row], heading, sizes[row], tints[row])
        hearts.append(sizes[row] * np.exp(1j * heading) * shape.heart)
    if (pixels := BOT_RADIUS / view.pixel) > _LEAST_NUMBERED_PIXELS:
        numbers = list(map(str, bots.generation[shown]))
        spots = bots.position[shown] + xy(np.array(hearts))
        yield Labels(spots, numbers, size=min(round(0.8 * pixels), 18))
