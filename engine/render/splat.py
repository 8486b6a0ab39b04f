"""Draws a crowd of dots into an image. On software OpenGL this beats a quad for each."""

import math

import numpy as np

from ..ecs.components import Array
from ..ecs.services import View
from ..jit.compile import kernel
from .colours import rgba
from .culling import copies_in_view
from .drawables import PLAIN, Discs, Dots, Picture

PREMULTIPLIED = f"{PLAIN} // premultiplied"
_LARGEST_SPLAT = 9.0


def draw_dots(dots: Dots, view: View) -> Picture | Discs | None:
    position = np.ascontiguousarray(dots.position, np.float32).reshape(-1, 2)
    radius = dots.radius / view.pixel
    if radius > _LARGEST_SPLAT:
        return Discs(position, dots.radius, dots.colour)
    if not len(position):
        return None
    corner, size = np.array([view.left, view.top]), np.array([view.width, view.height])
    box = np.array(_bounds(position)).reshape(2, 1, 2)
    if not len(shifts := copies_in_view(box[0], box[1], view, dots.radius + 2 * view.pixel)[1]):
        return None
    bounds = np.array([box[0, 0] + shifts.min(axis=0), box[1, 0] + shifts.max(axis=0)])
    bounds = (bounds - corner).clip(0, size) / view.pixel
    first = np.floor(bounds[0] - radius - 1).clip(0)
    width, height = (np.ceil(bounds[1] + radius + 1) - first).astype(int).clip(1)
    left, top = corner + first * view.pixel
    pixels = np.zeros((height, width, 4), np.uint8)
    colours = np.ascontiguousarray(rgba(dots.colour)).reshape(-1, 4)
    if len(colours) not in (1, len(position)):
        raise ValueError(f"{len(position)} dots cannot take {len(colours)} colours")
    wrap = float(view.wrap[0]), float(view.wrap[1])
    _splat(position, colours, (left, top, 1 / view.pixel), wrap, radius, dots.glow, pixels)
    rect = (left, top, width * view.pixel, height * view.pixel)
    return Picture(pixels, smooth=False, rect=rect, shader=PREMULTIPLIED)


@kernel
def _bounds(position: Array) -> tuple[float, float, float, float]:
    left = top = math.inf
    right = bottom = -math.inf
    for i in range(len(position)):
        x, y = position[i, 0], position[i, 1]
        left, right = (x if x < left else left), (x if x > right else right)
        top, bottom = (y if y < top else top), (y if y > bottom else bottom)
    return left, top, right, bottom


@kernel
def _splat(
    position: Array,
    colours: Array,
    transform: tuple[float, float, float],
    wrap: tuple[float, float],
    radius: float,
    glow: bool,
    pixels: Array,
) -> None:
    left, top, scale = transform
    height, width = pixels.shape[:2]
    # A dot smaller than a pixel grows fainter instead, so that density still shows.
    faintness = max(min(1.0, (radius / 0.6) ** 2), 0.25)
    reach = max(radius, 0.6) + 0.5
    across, down = (wrap[0] * scale, wrap[1] * scale) if wrap[0] else (math.inf, math.inf)
    for i in range(len(position)):
        first, y = (position[i, 0] - left) * scale - 0.5, (position[i, 1] - top) * scale - 0.5
        if wrap[0]:
            first -= across * np.floor((first + reach) * (1 / across))
            y -= down * np.floor((y + reach) * (1 / down))
        c = min(i, len(colours) - 1)
        while -reach - 1 < y < height + reach:
            x = first
            while -reach - 1 < x < width + reach:
                _dot(x, y, reach, faintness, colours, c, glow, pixels)
                x += across
            y += down


@kernel(inline=True)
def _dot(
    x: float,
    y: float,
    reach: float,
    faintness: float,
    colours: Array,
    c: int,
    glow: bool,
    pixels: Array,
) -> None:
    height, width = pixels.shape[:2]
    softness = 1 / (2 * reach - 1)
    red, green, blue = int(colours[c, 0]), int(colours[c, 1]), int(colours[c, 2])
    strength = colours[c, 3] * faintness * (256 / 255)
    for row in range(max(math.ceil(y - reach), 0), min(int(y + reach) + 1, height)):
        room = reach * reach - (row - y) ** 2
        for column in range(max(math.ceil(x - reach), 0), min(int(x + reach) + 1, width)):
            cover = int(strength * min(max((room - (column - x) ** 2) * softness, 0.0), 1.0))
            keep = 256 if glow else 256 - cover
            pixel = pixels[row, column]
            pixel[0] = min((int(pixel[0]) * keep + red * cover) >> 8, 255)
            pixel[1] = min((int(pixel[1]) * keep + green * cover) >> 8, 255)
            pixel[2] = min((int(pixel[2]) * keep + blue * cover) >> 8, 255)
            pixel[3] = (int(pixel[3]) * keep + 255 * (256 - keep)) >> 8
