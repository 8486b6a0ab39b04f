"""A political map: each place takes the colour of the strongest claim on it, within a border."""

import math
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from animalcule import Array, Picture, Space, View
from animalcule.assets import asset_text

SOIL = "#0b111b"
_SHADER = asset_text("hive/territories.glsl")
_MOST_POINTS = 200
"""Across the view. Between them a border is straight."""


class Patches(NamedTuple):
    """The middles of the square patches on which claims are counted."""

    x: Array
    y: Array
    spread: float
    """The deviation, in squares, of the bell by which claims are smoothed."""


def _points(start: float, length: float, end: float, step: float) -> Array:
    """They keep their places in the world as the camera pans, or borders would shimmer."""
    low, high = max(start, 0), min(start + length, end)
    return step * np.arange(math.floor(low / step), math.ceil(high / step) + 1)


def _bells(points: Array, middles: Array, spread: float) -> Array:
    falls = 0.5 * np.square((points[:, None] - middles) / spread)
    weights = np.exp(-np.minimum(falls - falls.min(axis=1, keepdims=True), 30))
    return np.asarray(weights / weights.sum(axis=1, keepdims=True), np.float32)


def territory_map(
    claims: Array,
    patches: Patches,
    colours: Array,
    inks: Mapping[str, float],
    view: View,
    space: Space,
) -> Picture | None:
    """`claims` are by claimant, row and column. The first claimant's land is drawn plain.

    A lead of 1 is deep inland. `inks` are the opacities of the `fill`, the `glow` and the `line`.
    """
    step = 2.0 ** math.ceil(math.log2(max(view.width, view.height) / _MOST_POINTS))
    x = _points(view.left, view.width, space.width, step)
    y = _points(view.top, view.height, space.height, step)
    if min(len(x), len(y)) < 2 or not claims.size:
        return None
    across, down = _bells(x, patches.x, patches.spread), _bells(y, patches.y, patches.spread)
    best, second, holder = np.zeros((3, len(y), len(x)), np.float32)
    for number, claim in enumerate(down @ claims.astype(np.float32) @ across.T):
        np.maximum(second, np.minimum(claim, best), out=second)
        holder[claim > best] = number
        np.maximum(best, claim, out=best)
    held = holder + (best - second).clip(1e-4, 0.999)
    corners = np.stack([held[:-1, :-1], held[:-1, 1:], held[1:, :-1], held[1:, 1:]], axis=-1)
    width, height = min(x[-1], space.width) - x[0], min(y[-1], space.height) - y[0]
    return Picture(
        corners,
        smooth=False,
        rect=(x[0], y[0], width, height),
        shader=_SHADER,
        lag=8,
        textures={"palette": colours[None]},
        uniforms={**inks, "size": (width / step, height / step), "step_pixels": step / view.pixel},
    )
