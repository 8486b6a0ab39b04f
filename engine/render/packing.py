"""Turns drawables, which may point into live state, into buffers that the frame owns."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ..ecs.components import Array
from ..ecs.services import View
from ..space.extent import Space
from .colours import rgba
from .culling import copies_in_view
from .drawables import Afterimage, Colour, Discs, Dots, Drawable, Labels, Lines, Picture, Sprites
from .splat import draw_dots
from .text import label_sheet

VERTEX = np.dtype([("place", "f4", 4), ("form", "f4", 2), ("colour", "u1", 4)])


@dataclass(frozen=True)
class Quads:
    """Discs, lines or sprites: four like vertices each, which the shader moves to the corners."""

    shader: str
    features: str
    """Lines of #define. Software OpenGL pays for every line of a shader, used or not."""
    vertices: Array
    uniforms: dict[str, float]
    sheet: Array | None = None


@dataclass(frozen=True)
class Tiles(Picture):
    """A layer's picture, to be drawn at each of `shifts`."""

    shifts: Sequence[Sequence[float]] = ((0, 0),)
    seamless: bool = False
    """It spans a torus, so its last pixels blend into its first."""


@dataclass(frozen=True)
class Dissolve:
    old: Picture
    new: Picture
    share: float


Packed = Picture | Quads | Dissolve | Afterimage


def pack(drawable: Drawable, space: Space, view: View, scale: float) -> Packed | None:
    """`scale` is the screen pixels in one nominal pixel. Nothing visible gives None."""
    match drawable:
        case Picture() if not drawable.pixels.size:
            return None
        case Picture():
            return _tiles(drawable, space, view)
        case Discs(position=at) | Sprites(position=at) | Lines(start=at) if not np.size(at):
            return None
        case Dots():
            drawn = draw_dots(drawable, view)
            return _discs(drawn, view, scale) if isinstance(drawn, Discs) else drawn
        case Discs():
            return _discs(drawable, view, scale)
        case Lines():
            return _lines(drawable, view, scale)
        case Sprites():
            return _sprites(drawable, view)
        case Labels():
            sheet = label_sheet(drawable, view, scale)
            # Its copies across a seam are placed already.
            flat = view._replace(wrap=(0.0, 0.0))
            return _sprites(sheet, flat) if isinstance(sheet, Sprites) else sheet
        case Afterimage():
            return drawable if drawable.persistence > 0 else None
    raise TypeError(f"a layer gave {type(drawable).__name__}, which is not a drawable")


def _tiles(picture: Picture, space: Space, view: View) -> Tiles:
    whole = (space.left, space.top, space.width, space.height)
    rect = tuple(map(float, picture.rect or whole))
    owned = {
        "pixels": _owned(picture.pixels),
        "rect": rect,
        "where": None if picture.where is None else _mask(picture),
        "textures": {name: _owned(pixels) for name, pixels in picture.textures.items()},
        "uniforms": {name: np.array(value) for name, value in picture.uniforms.items()},
    }
    low, high = np.cumsum(np.reshape(rect, (2, 1, 2)), axis=0)
    near, far = np.cumsum(np.reshape(view[:4], (2, 2)), axis=0)
    seamless = any(view.wrap) and rect == whole
    # One that a layer has fitted to the view, such as a veil, would only overlap itself.
    fills = (low < near + view.pixel / 2).all() and (high > far - view.pixel / 2).all()
    shifts = [[0, 0]] if fills else copies_in_view(low, high, view)[1].tolist()
    parts: dict[str, Any] = vars(picture) | owned
    return Tiles(**parts, shifts=shifts, seamless=seamless)


def _mask(picture: Picture) -> Array:
    if (mask := np.array(picture.where, bool)).shape != picture.pixels.shape[:2]:
        raise ValueError(f"`where` is {mask.shape}, but the pixels are {picture.pixels.shape[:2]}")
    return mask


def _owned(pixels: Array) -> Array:
    constant = pixels.flags.owndata and not pixels.flags.writeable
    dtype = np.uint8 if pixels.dtype == np.uint8 else np.float32
    return np.array(pixels, dtype, order="C", copy=None if constant else True)


def _points(points: ArrayLike) -> Array:
    return np.asarray(points, np.float32).reshape(-1, 2)


def _vertices(shown: Array, shifts: Array, numbers: list[ArrayLike], colour: Colour) -> Array:
    """`shifts` are added to the first of the `numbers`."""
    records = np.zeros(len(shown), VERTEX)
    slots = [*records["place"].T, *records["form"].T]
    for slot, values in zip(slots, map(np.asarray, numbers), strict=False):
        slot[...] = values[shown] if values.ndim else values
    records["place"][:, : shifts.shape[1]] += shifts
    colours = rgba(colour)
    records["colour"] = colours[shown] if colours.ndim > 1 else colours
    return records.view(np.uint8).reshape(-1, VERTEX.itemsize).repeat(4, axis=0)


def _discs(discs: Discs, view: View, scale: float) -> Quads | None:
    at = _points(discs.position)
    margin = np.asarray(discs.radius) + (discs.least_pixels * scale + 2) * view.pixel
    shown, shifts = copies_in_view(at, at, view, margin)
    if not len(shown):
        return None
    numbers = [*at.T, discs.radius, discs.heading, discs.opening, discs.hollow]
    sizes = {"least": discs.least_pixels * scale, "outline": discs.outline * scale}
    used = {"WEDGE": np.any(discs.opening), "RELIEF": discs.relief}
    features = "".join(f"#define {name}\n" for name, on in used.items() if on)
    vertices = _vertices(shown, shifts, numbers, discs.colour)
    return Quads("discs", features, vertices, sizes | {"relief": discs.relief})


def _lines(lines: Lines, view: View, scale: float) -> Quads | None:
    start, end = np.broadcast_arrays(_points(lines.start), _points(lines.end))
    margin = np.asarray(lines.width) + (lines.least_pixels * scale + 2) * view.pixel
    shown, shifts = copies_in_view(np.minimum(start, end), np.maximum(start, end), view, margin)
    if not len(shown):
        return None
    vertices = _vertices(shown, np.tile(shifts, 2), [*start.T, *end.T, lines.width], lines.colour)
    return Quads("lines", "", vertices, {"least": lines.least_pixels * scale})


def _sprites(sprites: Sprites, view: View) -> Quads | None:
    at = _points(sprites.position)
    margin = np.abs(sprites.radius) * (1 + np.abs(sprites.aspect))
    shown, shifts = copies_in_view(at, at, view, margin)
    if not len(shown):
        return None
    numbers = [*at.T, sprites.radius, sprites.heading, sprites.aspect, sprites.image]
    vertices = _vertices(shown, shifts, numbers, sprites.colour)
    return Quads("sprites", "", vertices, {}, _owned(sprites.sheet))
