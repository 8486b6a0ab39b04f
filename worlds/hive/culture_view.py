"""The culture view: the collective field as a political map.

Twelve fixed directions through the space of shared states, the creeds, each have a colour. A
place takes the colour of the creed that its state lies nearest to. Every creed weighs every
channel, and none depends on the data, so one state has one colour in every frame of every run.
"""

import functools
from collections.abc import Iterator

import numpy as np

from animalcule import Array, Drawable, Picture, Read, Space, View, overlay, rgba
from animalcule.assets import asset_text

from .cultures import LEAST_INTENSITY
from .rules.collective import Collective, Hive

CREED_COLOURS = (
    *("#ff4b4b", "#ff960f", "#ffff4b", "#a5e178", "#0fa569", "#3cffff"),
    *("#78c3ff", "#694bff", "#a86bff", "#c34bb4", "#ffb4d2", "#d2c3a5"),
)
_COLOUR_NAMES = "red orange yellow lime green cyan blue indigo violet magenta pink ivory"
_SHADER = asset_text("hive/culture.glsl")


@functools.cache
def creeds(channels: int) -> Array:
    """Unit vectors, by channel and creed: the corners of a simplex, in a fixed random frame."""
    count = len(CREED_COLOURS)
    mixing = np.random.RandomState(12).normal(size=(count, channels))  # a stream that is frozen
    left, _, right = np.linalg.svd(mixing - mixing.mean(axis=0), full_matrices=False)
    directions = left[:, : count - 1] @ right[: count - 1]
    return np.asarray(directions.T / np.linalg.norm(directions, axis=1), np.float32)


def creed_of(states: Array) -> Array:
    return np.asarray((states @ creeds(states.shape[-1])).argmax(axis=-1))


def _doubled(values: Array) -> Array:
    """Chaikin's corner cutting, along both axes, so that borders are curves."""
    for _ in range(2):
        edged = np.concatenate([values[:1], values, values[-1:]])
        halves = [0.75 * values + 0.25 * side for side in (edged[:-2], edged[2:])]
        values = np.stack(halves, axis=1).reshape(-1, *values.shape[1:]).swapaxes(0, 1)
    return values


def _creeds_on_the_map(hive: Read[Hive]) -> dict[str, str]:
    audible = hive[np.abs(hive).sum(axis=2) > LEAST_INTENSITY * hive.shape[2]]
    present = np.unique(creed_of(audible)) if audible.size else np.empty(0, int)
    names = _COLOUR_NAMES.split()
    return {names[creed]: CREED_COLOURS[creed] for creed in present} | {"silent": "#06080d"}


@overlay("V", replaces="ground", legend=_creeds_on_the_map)
def culture(hive: Read[Hive], tiling: Collective, space: Space, view: View) -> Iterator[Drawable]:
    """Regions that think alike share a colour, and silent land stays dark."""
    if not hive.size:
        return
    side = max(space.width, space.height) if tiling.world_wide_field else tiling.tile_size
    corner = np.array([view.top, view.left])
    low = np.clip(corner // side - 2, 0, hive.shape[:2]).astype(int)
    high = np.clip((corner + np.array([view.height, view.width])) // side + 3, 0, hive.shape[:2])
    (top, left), (bottom, right) = low, high.astype(int)
    states = hive[top:bottom, left:right]
    if not states.size:
        return
    while states.shape[1] * 10 < (right - left) * side / view.pixel and states.size < 40_000:
        states = _doubled(states)
    scores = states @ creeds(hive.shape[2])
    width = min(right * side, space.width) - left * side
    height = min(bottom * side, space.height) - top * side
    yield Picture(
        scores[..., :4],
        rect=(left * side, top * side, width, height),
        shader=_SHADER,
        textures={"middle": scores[..., 4:8], "last": scores[..., 8:]},
        uniforms={"colours": rgba(CREED_COLOURS)[:, :3] / 255},
    )
