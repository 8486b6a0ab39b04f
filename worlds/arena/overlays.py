"""What the pile scan sees, and who pushed what."""

from collections.abc import Iterator

import numpy as np

from animalcule import (
    HEAT,
    Array,
    Chronicle,
    Discs,
    Dots,
    Drawable,
    Labels,
    Picture,
    Position,
    Read,
    Space,
    View,
    categories,
    overlay,
    ramp,
    rgba,
)
from animalcule.draw import faded
from animalcule.systems.chronicle import Lineage, lineage_colours, lineage_legend

from .bot_look import GOLD, arcs, centres
from .dish import BOT_RADIUS, CELL_RADIUS
from .rules.components import SQUARES, Bot, LastToucher, Loose, Piles
from .rules.piles import Ripening, Verdict, count_cells, dense_above, find_piles, judge

_VERDICTS = {
    "too small": "#69b4ff",
    "not round": "#ff692d",
    "a bot is near": "#d287b4",
    "maturing": GOLD,
}
"""In the order of `Verdict`."""
_LEAST_SHARE_SHOWN = 0.3
_MOST_LABELS = 40
_LABEL_PIXELS = np.array([76, 16])
_UNTOUCHED = "#55606e"


def _uncrowded(spots: Array) -> list[int]:
    """Which labels to keep, the first first, so that no two overlap. `spots` is in pixels."""
    kept: list[int] = []
    for k, spot in enumerate(spots[:_MOST_LABELS]):
        if not (np.abs(spots[kept] - spot) < _LABEL_PIXELS).all(axis=1).any():
            kept.append(k)
    return kept


@overlay("V", legend=_VERDICTS)
def piles(
    cells: Read[Position, Loose],
    bots: Read[Position, Bot],
    scanned: Read[Piles],
    space: Space,
    view: View,
    ripening: Ripening,
) -> Iterator[Drawable]:
    """Each sizeable pile's mass and roundness, and what holds it back."""
    # Measured afresh, since a load moves a bot's length between two of the model's scans.
    found, pile_map = np.zeros_like(scanned), np.zeros((SQUARES, SQUARES), np.int16)
    find_piles(cells, space, found, pile_map)
    hatch_size = ripening.hatch_size
    piles = found[found["mass"] >= _LEAST_SHARE_SHOWN * hatch_size]
    verdicts = [judge(pile, bots, ripening) for pile in piles]
    colours = categories(verdicts, list(_VERDICTS.values()))
    patches = np.zeros((len(found) + 1, 4), np.uint8)  # the last is for -1
    patches[: len(piles)] = faded(colours, 0.25)
    yield Picture(patches[pile_map])

    centre, radius = centres(piles), piles["radius"] + 4 * view.pixel
    yield Discs(centre, radius, faded(colours, 0.35), outline=1.0)
    # A maturing pile has a ring of its own.
    filled = piles["mass"] / hatch_size * np.not_equal(verdicts, Verdict.MATURING)
    yield arcs(centre, radius, filled, colours, 2 * view.pixel)

    # A label goes above or below, towards the middle of the dish, and so stays in view.
    inward = np.where(piles["y"] > 0.05, -1, 1)
    spots = centre + np.outer(inward * (radius + 0.014 + 9 * view.pixel), (0, 1))
    kept = _uncrowded(spots / view.pixel)
    texts = [f"{pile['mass']}/{hatch_size} · {pile['compactness']:.2f}" for pile in piles[kept]]
    yield Labels(spots[kept], texts, "#f2f6fa", size=11)


@overlay(
    "E",
    replaces="cells",
    legend=dict(zip(("empty", "thin", "dense", "thick", "packed"), HEAT, strict=True)),
    ramp=True,
)
def density(position: Read[Position, Loose], space: Space) -> Picture:
    """The smoothed counts that the scan reads. Squares past the middle of the ramp are dense."""
    _, smoothed = count_cells(position, space)
    level = smoothed / dense_above(len(position), space)
    pixels = ramp(level / (1 + level))
    middles = (np.arange(SQUARES) + 0.5) * (2 / SQUARES) - 1
    pixels[..., 3] = 255 * (2 * level).clip(0, 1) * (np.hypot(middles, middles[:, None]) < 1)
    return Picture(pixels)


def _touchers(chronicle: Chronicle) -> dict[str, Array]:
    return {"never touched": rgba(_UNTOUCHED), **lineage_legend(chronicle)}


@overlay("U", replaces="cells", legend=_touchers)
def last_toucher(
    position: Read[Position],
    toucher: Read[LastToucher],
    bots: Read[Position, Bot],
    lineage: Read[Lineage, Bot],
    chronicle: Chronicle,
) -> Iterator[Drawable]:
    """Each cell in the colour of the ring round the bot that it would vote for as its parent."""
    colours = np.vstack([lineage_colours(chronicle, lineage), rgba(_UNTOUCHED)])  # -1 is the last
    yield Dots(position, 0.6 * CELL_RADIUS, colours.take(toucher, axis=0))
    yield Discs(bots, 1.35 * BOT_RADIUS, colours[:-1], hollow=0.86)
