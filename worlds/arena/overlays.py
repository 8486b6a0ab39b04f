"""What the pile scan sees, and who pushed what."""

from collections.abc import Iterator

import numpy as np

from ...engine.public import (
    HEAT,
    Clock,
    Discs,
    Dots,
    Drawable,
    Labels,
    Picture,
    Position,
    Read,
    Space,
    View,
    hues,
    overlay,
    ramp,
    rgba,
)
from ...systems.chronicle import Lineage
from ...systems.hatching.components import (
    Bot,
    HatchSize,
    LastToucher,
    Loose,
    MaturingTime,
    PileMap,
    Piles,
    Roundness,
)
from ...systems.hatching.piles import count_cells, dense_above
from .dish import BOT_RADIUS, CELL_RADIUS
from .look import GOLD, arcs, centres, faded, ripeness

_VERDICTS = {
    "too small": "#7fa8c9",
    "not round": "#f0703c",
    "a bot is near": "#e58fc4",
    "maturing": GOLD,
}
_LEAST_SHARE_SHOWN = 0.4
_MOST_LABELS = 24
_UNTOUCHED = "#55606e"


@overlay("V", legend=_VERDICTS)
def piles(
    found: Read[Piles],
    pile_map: Read[PileMap],
    clock: Clock,
    view: View,
    hatch_size: HatchSize,
    roundness: Roundness,
    maturing_time: MaturingTime,
) -> Iterator[Drawable]:
    """Each sizeable pile's mass and roundness, what holds it back, and how mature it is."""
    reasons = [found["ripe_for"] >= 0, found["mass"] < hatch_size, found["compactness"] < roundness]
    colours = rgba(list(_VERDICTS.values()))[np.select(reasons, [3, 0, 1], 2)]
    shown = found["mass"] >= _LEAST_SHARE_SHOWN * hatch_size
    patches = np.vstack([faded(colours, 0.3), np.zeros((1, 4), np.uint8)])  # the last is for -1
    patches[:-1][~shown] = 0
    yield Picture(patches[pile_map], smooth=False)

    piles, colours = found[shown], colours[shown]
    centre, radius = centres(piles), piles["radius"] + 4 * view.pixel
    yield Discs(centre, radius, faded(colours, 0.35), outline=1.0)
    yield arcs(centre, radius, piles["mass"] / hatch_size, colours, 2 * view.pixel)
    ripe = piles["ripe_for"] >= 0
    progress = ripeness(piles[ripe], clock, maturing_time)
    yield arcs(centre[ripe], radius[ripe] + 8 * view.pixel, progress, GOLD, 5 * view.pixel)

    # Labels go on the side of the dish's middle, so that those at the rim stay in view.
    piles, centre, radius = piles[:_MOST_LABELS], centre[:_MOST_LABELS], radius[:_MOST_LABELS]
    centre[:, 1] -= np.copysign(radius + 18 * view.pixel, centre[:, 1])
    texts = [f"{pile['mass']}/{hatch_size} · {pile['compactness']:.2f}" for pile in piles]
    yield Labels(centre, texts, "#e8eef5", size=11)


@overlay(
    "E",
    replaces="cells",
    legend=dict(zip(("empty", "", "dense", " ", "packed"), HEAT, strict=True)),
    ramp=True,
)
def density(position: Read[Position, Loose], space: Space) -> Picture:
    """The smoothed counts that the scan reads. Squares past the middle of the ramp are dense."""
    _, smoothed = count_cells(position, space)
    level = smoothed / dense_above(len(position), space)
    pixels = ramp(level / (1 + level))
    pixels[..., 3] = 255 * (3 * level).clip(0, 1)
    return Picture(pixels)


@overlay("U", replaces="cells", legend={"never touched": _UNTOUCHED})
def last_toucher(
    position: Read[Position],
    toucher: Read[LastToucher],
    bots: Read[Position, Bot],
    lineage: Read[Lineage, Bot],
) -> Iterator[Drawable]:
    """Each cell in the colour of the ring round the bot that it would vote for as its parent."""
    colours = np.vstack([hues(lineage), rgba(_UNTOUCHED)])  # the last is for -1
    yield Dots(position, 0.6 * CELL_RADIUS, colours.take(toucher, axis=0))
    yield Discs(bots, 1.35 * BOT_RADIUS, colours[:-1], hollow=0.86)
