"""The ground: a shaded map under moving daylight, and overlays of its layers."""

import functools
import itertools
import math
from collections.abc import Iterator, Sequence

import numpy as np
from PIL import Image

from animalcule import (
    Array,
    Clock,
    Drawable,
    Overlay,
    Picture,
    Read,
    Sprites,
    View,
    layer,
    overlay,
    ramp,
)
from animalcule.assets import asset_text
from animalcule.draw import faded

from .art import MEADOW_CELLS, Part, meadow, sheet
from .rules.body import DayLength
from .rules.climate import Climate, temperatures
from .rules.ground import CELL, LIGHTNING, Ground
from .rules.senses import Senses

_SHADER = asset_text("agents/map.glsl")
_RELIEF_SAMPLES = 400_000
_WARMTH = ("#3b5bdb", "#74c0fc", "#f1f3f5", "#ffa94d", "#e03131")
_MARGIN = 2
_SHIFT = 0.028
"""In tiles. Any more would visibly stretch the plants."""
_MOST_HALVINGS = 6
_LEAST_AMOUNT, _LEAST_PIXELS, _CLEAR_PIXELS = 0.03, 1.8, 4.0
_STREWN, _FULL_RADII = np.array([Part.TOADSTOOLS, Part.FRUIT, Part.MEAT]), np.array([19, 13, 22])
_FAR_PIXEL = 4.5
"""From farther off, food fades into a tint."""
_IRRATIONALS = np.sqrt([2, 3, 5])
_LAG_TICKS, _LAGS_IN_A_DAY = 32, 75
"""In this time dusk moves too little to leave a plain seam."""


def _enlarged(values: Array, times: int) -> Array:
    """Smoothly, and round the torus."""
    padded = np.pad(values.astype(np.float32), _MARGIN, mode="wrap")
    size = padded.shape[1] * times, padded.shape[0] * times
    large = np.asarray(Image.fromarray(padded).resize(size, Image.Resampling.BICUBIC))
    return large[_MARGIN * times : -_MARGIN * times, _MARGIN * times : -_MARGIN * times]


def _softened(values: Array, reach: int) -> Array:
    for axis in (0, 1):
        values = (np.roll(values, reach, axis) + values + np.roll(values, -reach, axis)) / 3
    return values


@functools.lru_cache(maxsize=2)
def _grain(lines: int, columns: int, times: int) -> tuple[Array, Array, Array]:
    """Noise that is the same on every map of a size: one coarse, and two that are very smooth."""
    noise = np.random.default_rng(0).normal(size=(3, lines, columns))
    for reach in (1, 2, 3, 2, 1):
        noise[1:] = [_softened(one, reach) for one in noise[1:]]
    coarse, across, down = (_enlarged(one / one.std(), times) for one in noise)
    return coarse, across, down


@functools.lru_cache(maxsize=2)
def _relief(elevation: bytes, lines: int, columns: int) -> Array:
    """Height, hill shading, and a shift that hides the repeats of the meadow.

    It is made again only when the terrain is painted.
    """
    times = int(np.clip(np.sqrt(_RELIEF_SAMPLES / (lines * columns)), 1, 8))
    coarse, across, down = _grain(lines, columns, times)
    cells = np.frombuffer(elevation, np.float32).reshape(lines, columns)
    height = _softened(_softened(_enlarged(cells, times), times // 3), times // 4) + 0.008 * coarse
    hills = _enlarged(_softened(np.maximum(cells, 0.45), 1), times) + 0.15 * height
    slope = times * (hills - np.roll(hills, (1, 1), (0, 1)))
    channels = height, 1 + 0.16 * np.tanh(7 * slope), _SHIFT * across, _SHIFT * down
    relief: Array = np.stack(channels, axis=-1, dtype=np.float32)
    relief.flags.writeable = False
    return relief


def _relief_of(ground: Ground) -> Array:
    return _relief(ground.elevation.tobytes(), *ground.elevation.shape)


def _tiles(lines: int, columns: int) -> tuple[int, int]:
    """Whole numbers of the meadow across and down, that stretch it least."""
    near = (range(max(n // MEADOW_CELLS, 1), n // MEADOW_CELLS + 2) for n in (columns, lines))
    pairs = itertools.product(*near)
    across, down = min(pairs, key=lambda pair: abs(math.log(pair[0] * lines / (pair[1] * columns))))
    return across, down


@layer
def terrain(
    ground: Ground, view: View, clock: Clock, day_length: DayLength, senses: Senses
) -> Iterator[Drawable]:
    """Land and sea, overgrown as far as plants cover them, and the food that lies there."""
    shrinking = view.pixel * len(meadow(0)) / (MEADOW_CELLS * CELL)
    halvings = int(np.clip(np.log2(shrinking) + 0.4, 0, _MOST_HALVINGS))
    yield Picture(
        (np.dstack(ground[1:]) * 255 + 0.5).astype(np.uint8),
        shader=_SHADER,
        uniforms={
            "day": clock.age % day_length / day_length,
            "night": min(1.2 * (1 - senses.moonlight), 1),
            "tiles": _tiles(*ground.plant.shape),
            "boldness": np.clip(1.05 - 0.06 * shrinking, 0.6, 1),
            "far": np.clip(view.pixel / _FAR_PIXEL - 1, 0, 1),
            "crispness": 60 / (1 + 2 * shrinking),
        },
        textures={"relief": _relief_of(ground), "meadow": meadow(halvings)},
        lag=min(_LAG_TICKS, day_length // _LAGS_IN_A_DAY),
    )
    yield _strewn(ground, view)
    struck = CELL * (np.argwhere(ground.hazard > LIGHTNING)[:, ::-1] + 0.5)
    yield Sprites(sheet(), struck, 0.8 * CELL, Part.GLOW, "#f6ecffd0")


def _cells_in_view(start: float, length: float, count: int) -> Array:
    first, last = math.floor(start / CELL) - 1, math.ceil((start + length) / CELL)
    return np.unique(np.arange(first, min(last + 1, first + count)) % count)


def _strewn(ground: Ground, view: View) -> Sprites:
    """One of each kind in a cell, whose area shows the amount. It has its own spot and angle."""
    lines = _cells_in_view(view.top, view.height, ground.meat.shape[0])
    columns = _cells_in_view(view.left, view.width, ground.meat.shape[1])
    layers = ground.hazard, ground.fruit, ground.meat
    amounts = np.stack([one[lines][:, columns] for one in layers])
    least = np.maximum(_LEAST_AMOUNT, (_LEAST_PIXELS * view.pixel / _FULL_RADII) ** 2)
    kind, line, column = found = np.nonzero(amounts > least.astype(np.float32)[:, None, None])
    cell = np.column_stack([columns[column], lines[line]])
    dice = (cell @ (3, 1201) + kind)[:, None] ** 2 * _IRRATIONALS % 1
    radius = _FULL_RADII[kind] * np.sqrt(amounts[found])
    position = CELL * (cell + 0.2 + 0.6 * dice[:, :2])
    colour = faded("#808080", (radius / view.pixel - 1) / _CLEAR_PIXELS)
    return Sprites(sheet(), position, radius, _STREWN[kind], colour, math.tau * dice[:, 2])


_CHART = """
uniform sampler2D relief;
vec4 shade(vec2 uv) {
    float height = texture(relief, uv).r;
    float coast = clamp(1.0 - abs(height - 0.35) * min(1.5 * zoom, 60.0), 0.0, 1.0);
    vec3 colour = texture(pixels, uv).rgb * (height > 0.35 ? 1.0 : 0.85);
    return vec4(mix(colour, vec3(0.9), 0.5 * coast), 1.0);
}
"""


def _chart(ground: Ground, values: Array, colours: Sequence[str]) -> Picture:
    pixels = ramp(values, stops=colours)
    return Picture(pixels, shader=_CHART, textures={"relief": _relief_of(ground)})


@overlay(
    "M",
    replaces="terrain",
    legend=dict(zip(("cold", "cool", "mild", "warm", "hot"), _WARMTH, strict=True)),
    ramp=True,
)
def temperature(ground: Ground, climate: Read[Climate]) -> Picture:
    """The temperature at each latitude. An agent suffers away from the one that it prefers."""
    lines, columns = ground.plant.shape
    warmth = temperatures(climate, (np.arange(lines) + 0.5) / lines)
    return _chart(ground, warmth[:, None].repeat(columns, axis=1), _WARMTH)


def _amount_overlay(name: str, colour: str, key: str | None = None) -> Overlay:
    def amount(ground: Ground) -> Picture:
        return _chart(ground, getattr(ground, name), list(legend.values()))

    amount.__doc__ = f"How much {name} each cell holds."
    legend = {"none": "#141a24", "full": colour}
    return overlay(key, name=name, replaces="terrain", legend=legend, ramp=True)(amount)


OVERLAYS = [
    temperature,
    _amount_overlay("plant", "#4fb74a", "I"),
    _amount_overlay("fruit", "#f5c93c"),
    _amount_overlay("meat", "#f0483e"),
    _amount_overlay("hazard", "#d95ce0"),
]
