"""The water: a haze of food, and the light and the membranes of whatever lives in it."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from animalcule import Array, Discs, Drawable, Picture, Read, View, kernel, layer, rgba
from animalcule.assets import asset_text
from animalcule.draw import faded, in_view
from animalcule.systems.places import offsets

from .look import GROUND, MOST_BEADS, MOTE_COLOUR, SITE_COLOUR, Scene
from .rules.softbody.matter import Cell, Velocity

_SHADER = asset_text("machines/water.glsl")
_HAZE_LEVELS = np.linspace(0, 1, 1024)[:, None]
_HAZE = (_HAZE_LEVELS ** (1, 1.5, 0.75, 1) * (0.0, 0.3, 0.25, 0)).astype(np.float32)
"""Thin haze is blue, and thick haze green."""
_MOST_TEXELS, _FINEST_TEXEL, _COARSER = 300, 0.1, 4
_MOST_CELLS = 5000
"""With more in view there is no time to draw the water, and little of it to see."""
SKIN_RADIUS, SKIN_EDGE = 2.0, 0.66
"""A membrane lies where the living cells' spots of that radius add up to so much."""
_GLOW_RADIUS, _HAZE_RADIUS = 5.5, 8.0
_WAKE_TICKS, _WAKE_STEPS, _LONGEST_WAKE = 220, 12, 14.0


class Sheet(NamedTuple):
    """Texels over the view. They keep their places in the world, so a pan does not shimmer."""

    values: Array
    corner: Array
    texel: float
    view: View

    def add(self, position: Array, radius: float, amounts: ArrayLike) -> None:
        """A soft spot for each point. One that is too small to see is spread out."""
        spots = np.asarray((position - self.corner) / self.texel - 0.5, np.float32)
        amounts = np.array(np.broadcast_to(amounts, (len(spots), 4)), np.float32, order="C")
        across, down = (span / self.texel or math.inf for span in self.view.wrap)
        _add_spots(self.values, spots, max(radius / self.texel, 2.0), amounts, across, down)


@kernel(inline=True)
def _add_spot(values: Array, x: float, y: float, radius: float, amounts: Array) -> None:
    height, width = values.shape[:2]
    steepness, own = 1 / radius**2, (amounts[0], amounts[1], amounts[2], amounts[3])
    for row in range(max(math.ceil(y - radius), 0), min(math.ceil(y + radius), height)):
        room = max(1 - (row - y) ** 2 * steepness, 0.0)
        half = radius * math.sqrt(room)
        for column in range(max(math.ceil(x - half), 0), min(math.ceil(x + half), width)):
            near = np.float32((room - (column - x) ** 2 * steepness) ** 3)
            for channel in range(4):
                values[row, column, channel] += near * own[channel]


@kernel
def _add_spots(
    values: Array, spots: Array, radius: float, amounts: Array, across: float, down: float
) -> None:
    height, width = values.shape[:2]
    for i in range(len(spots)):
        first, y = spots[i, 0] + 0.0, spots[i, 1] + 0.0
        if across < math.inf:
            first, y = (first + radius) % across - radius, (y + radius) % down - radius
        while y < height + radius:
            x = first
            while x < width + radius:
                _add_spot(values, x, y, radius, amounts[i])
                x += across
            y += down


def _hazy_sheet(view: View, position: Array) -> Sheet:
    """A sheet of light that begins as the haze round these points, which is worked out coarsely."""
    texel = _COARSER * max(max(view.width, view.height) / _MOST_TEXELS, _FINEST_TEXEL)
    corner = (np.floor(np.divide(view[:2], texel)) - 1) * texel
    shape = np.ceil(np.divide((view.height, view.width), texel)).astype(int) + 3
    haze = Sheet(np.zeros((*shape, 4), np.float32), corner, texel, view)
    radius = max(_HAZE_RADIUS, 2 * texel)
    haze.add(position, radius, 8 / radius**2)
    level = (len(_HAZE) - 1) * haze.values[..., 0] / (1 + haze.values[..., 0])
    for _ in range(_COARSER):  # each turn doubles one axis, smoothly
        level = level.T.repeat(2, axis=0)
        level[1:-1] = (level[:-2] + level[2:]) / 4 + level[1:-1] / 2
    return Sheet(_HAZE.take(level.astype(int, order="C"), axis=0), corner, texel / _COARSER, view)


def _light(colour: ArrayLike, strength: ArrayLike) -> Array:
    return np.asarray((rgba(colour) / 255) ** 2 * (1, 1, 1, 0) * np.reshape(strength, (-1, 1)))


def _wakes(scene: Scene, rows: Array, velocity: Array, tints: Array) -> tuple[Array, Array]:
    """Spots that trail behind each body, as far as it would go in `_WAKE_TICKS`."""
    _, first, body, sizes = np.unique(scene.body[rows], True, True, True)
    origin = scene.position[rows[first]]
    parts = np.c_[offsets(scene.sim, scene.position[rows], origin[body]), velocity[rows]]
    means = np.column_stack([np.bincount(body, part) / sizes for part in parts.T])
    length = np.hypot(*means[:, 2:].T) * _WAKE_TICKS
    shown = np.minimum(length, _LONGEST_WAKE)
    tail = means[:, 2:] * (_WAKE_TICKS * shown / (length + 1e-9))[:, None]
    steps = (np.arange(_WAKE_STEPS)[:, None, None] + 1) / (_WAKE_STEPS + 1)
    amounts = _light(tints[first], 0.75 * shown / _WAKE_STEPS) * (1 - steps) ** 2
    return (origin + means[:, :2] - steps * tail).reshape(-1, 2), amounts.reshape(-1, 4)


@layer
def halos(scene: Scene, velocity: Read[Velocity, Cell]) -> Iterator[Drawable]:
    """Each living body's membrane, glow and wake, in its species' colour, or gold if unborn."""
    built = np.flatnonzero(scene.body >= 0)
    rows = built[scene.is_alive(built)]
    born, tints = scene.species_colours(rows, SITE_COLOUR)
    if len(scene.shown()) > _MOST_CELLS:
        if len(rows) <= MOST_BEADS:
            yield Discs(scene.position[rows], 1, faded(tints, 0.3), least_pixels=3.5)
        return

    near = in_view(scene.position, scene.view, _HAZE_RADIUS)
    light = _hazy_sheet(scene.view, scene.position[np.setdiff1d(near, rows, True)])
    fullness = scene.fullness(rows).clip(0.2, 2)
    light.add(scene.position[rows], _GLOW_RADIUS, _light(tints, 0.06 * fullness))
    light.add(scene.position[rows], SKIN_RADIUS, _light(tints, 0.13) + np.eye(4)[3])
    spots, amounts = _wakes(scene, rows[born], velocity, tints[born])
    light.add(spots, 2.4, amounts)
    _, places, wealth = scene.token_marks()
    light.add(places, 1.3, _light(MOTE_COLOUR, 0.5 + 0.5 * wealth.clip(0, 2)))

    yield Picture(
        light.values,
        rect=(*light.corner, *np.multiply(light.values.shape[1::-1], light.texel)),
        shader=_SHADER,
        uniforms={
            "edge": SKIN_EDGE,
            "ground": rgba(GROUND)[:3] / 255,
            "skin": np.clip(2.5 - 1.5 * light.texel, 0, 1),
        },
    )
