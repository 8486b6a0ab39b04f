"""The ground: a shaded map under moving daylight, and overlays of its layers."""

import functools
from collections.abc import Sequence

import numpy as np
from PIL import Image

from animalcule import Array, Clock, Overlay, Picture, Read, layer, overlay, ramp
from animalcule.assets import asset_text

from .rules.body import DayLength
from .rules.climate import Climate, temperatures
from .rules.ground import Ground

_SHADER = asset_text("agents/map.glsl")
_RELIEF_SAMPLES = 400_000
_WARMTH = ("#3b5bdb", "#74c0fc", "#f1f3f5", "#ffa94d", "#e03131")
_MARGIN = 2
_LAG_TICKS, _LAGS_IN_A_DAY = 24, 200
"""Lightning lasts longer than this, and dusk moves too little to leave a seam."""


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
def _grain(lines: int, columns: int, times: int) -> tuple[Array, Array]:
    """Fine and coarse noise, the same on every map of a size."""
    rng = np.random.default_rng(0)
    coarse = _enlarged(rng.normal(size=(lines, columns)), times)
    fine = _softened(_softened(rng.normal(size=coarse.shape).astype(np.float32), 1), 1)
    return fine / fine.std(), coarse


@functools.lru_cache(maxsize=2)
def _relief(elevation: bytes, lines: int, columns: int) -> Array:
    """Height, hill shading and grain. It is made again only when the terrain is painted."""
    times = int(np.clip(np.sqrt(_RELIEF_SAMPLES / (lines * columns)), 1, 8))
    fine, coarse = _grain(lines, columns, times)
    cells = np.frombuffer(elevation, np.float32).reshape(lines, columns)
    height = _softened(_softened(_enlarged(cells, times), times // 3), times // 4)
    height = height + 0.008 * coarse + 0.002 * fine
    hills = _enlarged(_softened(np.maximum(cells, 0.45), 1), times)
    hills = hills + (hills - 0.5).clip(0) * (0.06 * coarse + 0.006 * fine) + 0.15 * height
    slope = times * (hills - np.roll(hills, (1, 1), (0, 1)))
    channels = height, 0.5 + 0.3 * np.tanh(7 * slope), 0.5 + 0.17 * fine, 0.5 + 0.15 * coarse
    relief: Array = (np.stack(channels, axis=-1).clip(0, 1) * 255 + 0.5).astype(np.uint8)
    relief.flags.writeable = False
    return relief


def _relief_of(ground: Ground) -> Array:
    return _relief(ground.elevation.tobytes(), *ground.elevation.shape)


@layer
def terrain(ground: Ground, clock: Clock, day_length: DayLength) -> Picture:
    """Plants are green, fruit yellow, meat red and hazard purple. Lightning flashes white."""
    return Picture(
        (np.stack(ground[1:], axis=-1) * 255 + 0.5).astype(np.uint8),
        shader=_SHADER,
        uniforms={"day": clock.age % day_length / day_length},
        textures={"relief": _relief_of(ground)},
        lag=min(_LAG_TICKS, day_length // _LAGS_IN_A_DAY),
    )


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
