"""The dish, and the glow in its water."""

from typing import NamedTuple

import numpy as np

from animalcule import (
    Array,
    Clock,
    Heading,
    Picture,
    Position,
    Read,
    Simulation,
    Space,
    View,
    categories,
    layer,
)
from animalcule.assets import asset_text
from animalcule.systems.life import Generation

from .dish import BOT_RADIUS
from .hatch_look import RIPE, centres, ripeness, youth
from .rules.components import (
    SQUARES,
    Loose,
    MaturingTime,
    Piles,
)
from .rules.piles import count_cells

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


class _Bots(NamedTuple):
    position: Read[Position]
    heading: Read[Heading]
    generation: Read[Generation]


def _bells(at: Array, width: Array | float) -> Array:
    """Along one axis of the medium's grid, a column for each lamp."""
    return np.exp(-(((_LIT[:, None] - at) / width) ** 2).clip(0, 20), dtype=np.float32)  # type: ignore[no-any-return]


_SCATTER = _bells((np.arange(SQUARES) + 0.5) * 2 / SQUARES - 1, 0.028) / 3.2


@layer
def dish(
    sim: Simulation,
    position: Read[Position, Loose],
    piles: Read[Piles],
    clock: Clock,
    view: View,
    space: Space,
    maturing_time: MaturingTime,
    bots: _Bots,
) -> Picture:
    """The glass, and a medium that scatters the light of heaps, bots and ripening piles."""
    crowd = np.sqrt(count_cells(position, space)[0], dtype=np.float32)
    light = _MEDIUM + _HAZE * (0.5 * _SCATTER @ crowd @ _SCATTER.T)

    shares, young = ripeness(piles, clock, view, maturing_time), youth(sim, clock, view)
    ripe, new = shares >= 0, young > 0
    ahead = BOT_RADIUS * np.c_[np.cos(bots.heading), np.sin(bots.heading)]
    colours, each = categories(bots.generation), np.full(len(young), BOT_RADIUS)
    lamps = [
        *((bots.position - back * ahead, wide * each, lit * colours) for back, wide, lit in _TAIL),
        (bots.position[new], 3 * each[new], np.outer(0.9 * young[new] ** 2, RIPE)),
        (
            centres(piles[ripe]),
            1.5 * piles["radius"][ripe],
            np.outer(0.25 + 0.55 * shares[ripe], RIPE),
        ),
    ]
    at, width, colour = (
        np.concatenate(part, dtype=np.float32) for part in zip(*lamps, strict=True)
    )
    light += (_bells(at[:, 1], width) * colour.T[:, None]) @ _bells(at[:, 0], width).T

    return Picture(
        light.clip(0, 255).astype(np.uint8).transpose(1, 2, 0),
        rect=(-_DISH_REACH, -_DISH_REACH, 2 * _DISH_REACH, 2 * _DISH_REACH),
        shader=_DISH_SHADER,
        uniforms={"reach": _DISH_REACH},
        lag=3,
    )
