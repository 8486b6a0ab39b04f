"""How a bot's body looks, in the dish and in a portrait: a ball of cells that glows at its edge."""

import functools

import numpy as np

from animalcule import Array, Picture
from animalcule.assets import asset_text

from .dish import BOT_RADIUS
from .shapes import MAP_REACH, Shape

_SIDE, _CELLS = 256, 130
_SHADER = asset_text("arena/bot.glsl")
_STEPS = (np.arange(_SIDE, dtype=np.float32) + 0.5) / _SIDE
_POINTS = MAP_REACH * (2 * (_STEPS + np.complex64(1j) * _STEPS[:, None]) - (1 + 1j))


@functools.cache
def _mosaic() -> tuple[Array, Array]:
    """The tone and the pallor of cells that cover a ball, and so crowd towards its edge."""
    rng, count = np.random.default_rng(0), np.arange(_CELLS)
    nuclei = 1.5 * np.sqrt((count + 0.5) / _CELLS) * np.exp(2.39996j * count)
    nuclei += rng.normal(0, 0.035, (_CELLS, 2)) @ [1, 1j]
    unrolled = _POINTS * (1 + 0.35 * np.abs(_POINTS).clip(0, 1) ** 4)
    nearest, second, tone = np.full((3, _SIDE, _SIDE), 9, np.float32)
    for nucleus, own in zip(nuclei.tolist(), rng.uniform(0.85, 1.1, _CELLS), strict=True):
        distance = np.abs(unrolled - nucleus)
        tone[distance < nearest] = own
        second, nearest = distance.clip(nearest, second), np.minimum(nearest, distance)
    wall, spot = np.exp(-(((second - nearest) / 0.022) ** 2)), np.exp(-((nearest / 0.03) ** 4))
    return tone * (1.1 - 1.6 * nearest) + 0.35 * wall, 0.2 * wall + 0.35 * spot


@functools.lru_cache(64)
def _skin(shape: Shape) -> Array:
    """Its tone, its pallor, where cilia grow, and what it covers."""
    tone, pallor = _mosaic()
    coarse = np.arange(len(shape.depth))
    stretch = (1 - np.abs(_STEPS[:, None] * len(coarse) - 0.5 - coarse)).clip(0)
    depth = stretch @ shape.depth @ stretch.T
    down, across = np.gradient(depth, 2 * MAP_REACH / _SIDE)
    # Cilia point away from the centre, so they grow only where the edge faces that way.
    outward = -((across - 1j * down) * _POINTS).real / np.abs(_POINTS)
    edge = np.exp(-depth.clip(0) / 0.22)
    parts = (
        tone * (0.62 + 0.3 * edge),
        pallor * (0.6 + 0.4 * edge) + 0.55 * edge**6,
        3 * outward - 1.5,
        0.5 + depth * _SIDE / (2 * MAP_REACH),
    )
    skin: Array = (255 * np.dstack(parts).clip(0, 1)).astype(np.uint8)
    skin.flags.writeable = False
    return skin


def body(shape: Shape, place: Array, heading: float, radius: float, colour: Array) -> Picture:
    """`colour` is RGBA, from 0 to 1, or more for one that shines."""
    reach = MAP_REACH * radius
    return Picture(
        shape.depth,
        rect=(place[0] - reach, place[1] - reach, 2 * reach, 2 * reach),
        shader=_SHADER,
        textures={"skin": _skin(shape)},
        uniforms={
            "facing": (np.cos(heading), np.sin(heading)),
            "place": place / BOT_RADIUS,
            "colour": colour,
            "reach": MAP_REACH,
        },
    )


def flat_body(shape: Shape, colour: Array) -> Picture:
    """The same with no shader, and so with no cilia. It has radius 1, and faces right."""
    tone, pallor, _, cover = np.dsplit(_skin(shape) / 255, 4)
    pixels = np.dstack([1.25 * colour[:3] * tone * (1 - pallor) + pallor, cover]).clip(0, 1)
    return Picture(pixels, rect=(-MAP_REACH, -MAP_REACH, 2 * MAP_REACH, 2 * MAP_REACH))
