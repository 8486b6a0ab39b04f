"""Fits a picture to the view: its `cubic` close-up, and the patches that its `where` leaves."""

import math
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from ..ecs.components import Array
from ..ecs.services import View
from .packing import Packed, Tiles

_FACET = 5.5
"""Nominal pixels. Between samples that are closer, straight lines pass for a curve."""
_MOST_FINER, _PATCH_PIXELS = 32, 16
_NEARLY_ALL = 0.7
"""Beyond this share, the patches' edges cost more than the gaps save."""
_CATMULL_ROM = np.array([[0, 2, 0, 0], [-1, 0, 1, 0], [2, -5, 4, -1], [-1, 3, -3, 1]]) / 2
_TRIANGLES = [0, 1, 2, 1, 0, 3, 0, 3, 2, 1, 2, 3]
"""The corners of two, as places in (left, top, right, bottom)."""


def magnified(item: Packed, view: View, scale: float) -> Packed:
    """Only the squares in view are resampled, so the cost is the same at any zoom."""
    if not (isinstance(item, Tiles) and item.cubic and item.rect):
        return item
    shape = item.pixels.shape[:2]
    corner, square = np.array(item.rect[:2]), np.divide(item.rect[2:], shape[::-1])
    finer = min(math.ceil(square.min() / (view.pixel * scale * _FACET)), _MOST_FINER)
    is_in_step = all(image.shape[:2] == shape for image in item.textures.values())
    if finer < 2 or not is_in_step or (any(view.wrap) and not item.seamless):
        return item
    low = np.floor((view[:2] - corner) / square).astype(int) - 1
    high = np.ceil((np.add(view[:2], view[2:4]) - corner) / square).astype(int) + 1
    if not item.seamless:
        low, high = low.clip(0, shape[::-1]), high.clip(0, shape[::-1])
    if (high <= low).any() or (high - low).prod() > 4 * math.prod(shape):
        return item

    def cut(image: Array, margin: int) -> Array:
        for axis in (0, 1):
            squares = np.arange(low[1 - axis] - margin, high[1 - axis] + margin)
            image = image.take(squares, axis, mode="wrap" if item.seamless else "clip")
        return image

    if item.where is not None and (shown := cut(item.where, 0)).any():
        spans = [np.flatnonzero(shown.any(axis=axis))[[0, -1]] + (-1, 2) for axis in (0, 1)]
        low, high = (low + np.transpose(spans)).clip(low, high)
    elif item.where is not None:
        return replace(item, shifts=[])
    left, top, width, height = np.r_[corner + low * square, (high - low) * square].tolist()
    return replace(
        item,
        pixels=_resampled(cut(item.pixels, 2), finer),
        textures={name: _resampled(cut(image, 2), finer) for name, image in item.textures.items()},
        where=None if item.where is None else cut(item.where, 0),
        rect=(left, top, width, height),
        uniforms={"texel": 1 / (high - low), "zoom": square[0] / view.pixel, **item.uniforms},
        shifts=[(0, 0)],
        seamless=False,
    )


def _resampled(image: Array, finer: int) -> Array:
    """As floats, without its margin of two squares."""
    weights = np.zeros((finer, 5), np.float32)
    for row, place in zip(weights, (np.arange(finer) + 0.5) / finer + 0.5, strict=True):
        row[int(place) : int(place) + 4] = (place % 1) ** np.arange(4) @ _CATMULL_ROM
    values = image.astype(np.float32) / (255 if image.dtype == np.uint8 else 1)
    for _ in range(2):
        values = np.ascontiguousarray(values.swapaxes(0, 1))
        fives = sliding_window_view(values.reshape(len(values), -1), 5, axis=0).swapaxes(1, 2)
        values = (weights @ fives).reshape(-1, *values.shape[1:])
    return values


def patches(where: Array, pixels_across: float) -> Array:
    """Triangles, in uv, that cover the squares which are set: two for each run of blocks."""
    size = np.array(where.shape[::-1])
    side = max(round(_PATCH_PIXELS * size[0] / pixels_across), 1)
    columns, rows = -(-size // side)
    blocks: Any = np.zeros((rows * side, (columns + 2) * side), bool)
    blocks[: size[1], side : side + size[0]] = where
    blocks = blocks.reshape(rows, side, -1).any(axis=1).reshape(rows, -1, side).any(axis=2)
    y, x = np.nonzero(blocks[:, 1:] != blocks[:, :-1])
    boxes = np.column_stack([x[::2], y[::2], x[1::2], y[::2] + 1])
    if blocks.sum() > _NEARLY_ALL * rows * columns:
        boxes = np.array([[0, 0, columns, rows]])
    return np.asarray((boxes[:, _TRIANGLES].reshape(-1, 2) * side / size).clip(max=1), np.float32)
