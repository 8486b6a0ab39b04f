"""Colour helpers. The palette and the ramp stay distinct under the common colour blindnesses."""

import functools
from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from ..ecs.components import Array
from ..errors import unknown
from .drawables import Colour

PALETTE = ("#56b4e9", "#e69f00", "#0ff0b4", "#b478a5", "#f0e442", "#4f7dff", "#e15a1e", "#e8e8e8")
"""After Okabe and Ito's hues, with their lightness set for a dark ground."""
HEAT = ("#2b2f77", "#2c6fa8", "#23a99a", "#87c34b", "#fde74c")
"""A ramp that brightens steadily."""


def rgba(colour: Colour | Sequence[str]) -> Array:
    """Any form of colour, or a list of "#rrggbb", as uint8 with four channels last."""
    if isinstance(colour, str):
        return np.frombuffer(bytes.fromhex(colour.removeprefix("#").ljust(8, "f")), np.uint8)
    values = np.asarray(colour)
    if values.dtype.kind == "U":
        codes = "".join(code.removeprefix("#").ljust(8, "f") for code in values.tolist())
        return np.frombuffer(bytearray.fromhex(codes), np.uint8).reshape(len(values), 4)
    if values.dtype.kind == "f":
        values = (np.nan_to_num(values).clip(0, 1) * 255 + 0.5).astype(np.uint8)
    if values.shape[-1] == 3:
        opaque = np.full((*values.shape[:-1], 1), 255, np.uint8)
        values = np.concatenate([values, opaque], axis=-1)
    return values.astype(np.uint8, copy=False)


def faded(colour: Colour, opacity: ArrayLike) -> Array:
    """The colours with their opacity multiplied: one for all or one each, on either side."""
    colours, shares = rgba(colour), np.clip(opacity, 0, 1)
    shape = np.broadcast_shapes(colours.shape[:-1], shares.shape)
    result: Array = np.broadcast_to(colours, (*shape, 4)).copy()
    result[..., 3] = result[..., 3] * shares
    return result


def categories(index: ArrayLike, palette: Sequence[str] = PALETTE) -> Array:
    """One colour for each integer, going round the palette."""
    return rgba(palette).take(np.asarray(index, np.int64), axis=0, mode="wrap")


def ramp(values: ArrayLike, low: float = 0, high: float = 1, stops: Sequence[str] = HEAT) -> Array:
    """One colour for each value, along a gradient.

    `stops` is a list of colours, or the name of one of matplotlib's maps, such as "viridis".
    """
    table = _named_gradient(stops) if isinstance(stops, str) else _gradient(rgba(stops))
    level = (np.asarray(values, np.float32) - low) * (255 / ((high - low) or 1))
    return table.take(np.nan_to_num(level).clip(0, 255).astype(np.uint8), axis=0)


def _gradient(anchors: Array) -> Array:
    places = np.linspace(0, 255, len(anchors))
    channels = [np.interp(np.arange(256), places, channel) for channel in anchors.T]
    return np.stack(channels, axis=-1).astype(np.uint8)


@functools.cache
def _named_gradient(name: str) -> Array:
    from matplotlib import colormaps  # noqa: PLC0415 - slow to import

    if name not in colormaps:
        raise unknown("colour map", name, colormaps)
    return np.asarray(colormaps[name](np.linspace(0, 1, 256), bytes=True))


def hues(index: ArrayLike, lightness: float = 0.62) -> Array:
    """A stable colour for each of unboundedly many integers, such as lineages."""
    keys = np.asarray(index, np.float64)[..., None]
    turn = keys * 0.6180339887 + np.array([0, -1 / 3, 1 / 3])
    shade = lightness + 0.2 * (keys * 0.4142135624 % 1 - 0.5)
    return rgba(shade + 0.33 * np.cos(2 * np.pi * turn))
