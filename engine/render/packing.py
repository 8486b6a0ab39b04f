"""Turns drawables, which may point into live state, into buffers that the frame owns."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import ArrayLike

from ..ecs.components import Array
from ..ecs.services import View
from ..space.extent import Space
from .colours import rgba
from .culling import boxes_in_view, in_view
from .drawables import Afterimage, Colour, Discs, Dots, Drawable, Labels, Lines, Picture
from .splat import draw_dots
from .text import label_sheet

VERTEX = np.dtype([("place", "f4", 4), ("form", "f4", 2), ("colour", "u1", 4)])


@dataclass(frozen=True)
class Quads:
    """Discs or lines: four identical vertices for each, which the shader moves to the corners."""

    shader: str
    features: str
    """Lines of #define. Software OpenGL pays for every line of a shader, used or not."""
    vertices: Array
    uniforms: dict[str, float]


Packed = Picture | Quads | Afterimage


def pack(drawable: Drawable, space: Space, view: View, scale: float) -> Packed | None:
    """`scale` is the screen pixels in one nominal pixel. Nothing visible gives None."""
    match drawable:
        case Picture() if not drawable.pixels.size:
            return None
        case Picture():
            whole = (space.left, space.top, space.width, space.height)
            textures = {name: _owned(pixels) for name, pixels in drawable.textures.items()}
            uniforms = {name: np.array(value) for name, value in drawable.uniforms.items()}
            pixels, rect = _owned(drawable.pixels), drawable.rect or whole
            return replace(drawable, pixels=pixels, rect=rect, textures=textures, uniforms=uniforms)
        case Dots():
            drawn = draw_dots(drawable, view)
            return _discs(drawn, view, scale) if isinstance(drawn, Discs) else drawn
        case Discs():
            return _discs(drawable, view, scale)
        case Lines():
            return _lines(drawable, view, scale)
        case Labels():
            return label_sheet(drawable, view, scale)
        case Afterimage():
            return drawable if drawable.persistence > 0 else None
    raise TypeError(f"a layer gave {type(drawable).__name__}, which is not a drawable")


def _owned(pixels: Array) -> Array:
    constant = pixels.flags.owndata and not pixels.flags.writeable
    dtype = np.uint8 if pixels.dtype == np.uint8 else np.float32
    return np.array(pixels, dtype, order="C", copy=None if constant else True)


def _points(points: ArrayLike) -> Array:
    return np.asarray(points, np.float32).reshape(-1, 2)


def _vertices(shown: Array, numbers: list[ArrayLike], colour: Colour) -> Array:
    records = np.zeros(len(shown), VERTEX)
    slots = [*records["place"].T, *records["form"].T]
    for slot, values in zip(slots, map(np.asarray, numbers), strict=False):
        slot[...] = values[shown] if values.ndim else values
    colours = rgba(colour)
    records["colour"] = colours[shown] if colours.ndim > 1 else colours
    return records.view(np.uint8).reshape(-1, VERTEX.itemsize).repeat(4, axis=0)


def _discs(discs: Discs, view: View, scale: float) -> Quads | None:
    at = _points(discs.position)
    margin = np.asarray(discs.radius) + (discs.least_pixels * scale + 2) * view.pixel
    if not len(shown := in_view(at, view, margin)):
        return None
    numbers = [*at.T, discs.radius, discs.heading, discs.opening, discs.hollow]
    sizes = {"least": discs.least_pixels * scale, "outline": discs.outline * scale}
    used = {"WEDGE": np.any(discs.opening), "RELIEF": discs.relief}
    features = "".join(f"#define {name}\n" for name, on in used.items() if on)
    vertices = _vertices(shown, numbers, discs.colour)
    return Quads("discs", features, vertices, sizes | {"relief": discs.relief})


def _lines(lines: Lines, view: View, scale: float) -> Quads | None:
    start, end = np.broadcast_arrays(_points(lines.start), _points(lines.end))
    margin = np.asarray(lines.width) + (lines.least_pixels * scale + 2) * view.pixel
    shown = boxes_in_view(np.minimum(start, end), np.maximum(start, end), view, margin)
    if not len(shown):
        return None
    vertices = _vertices(shown, [*start.T, *end.T, lines.width], lines.colour)
    return Quads("lines", "", vertices, {"least": lines.least_pixels * scale})
