"""Highlights one class of a legend: the world is dimmed, and that class is drawn again on top.

A thing's class is told from its colour, so an overlay needs no code for it.
"""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ..ecs.components import Array
from ..ecs.declarations import Overlay
from ..ecs.services import View
from ..ecs.simulation import BaseSimulation
from .colours import faded, ramp, rgba
from .drawables import PLAIN, Afterimage, Colour, Drawable, Labels, Picture

_VEIL = np.array([[[4, 6, 10, 190]]], np.uint8)
_NEAR, _NEAR_A_RAMP = 14, 40
"""How far a colour may lie from its swatch, in levels of 255."""
_RAMP_SAMPLES = 128
_FAINT = 0.3
_MASKED = """uniform sampler2D spotlit;
vec4 shade(vec2 uv) { return shade_all(uv) * vec4(1.0, 1.0, 1.0, texture(spotlit, uv).r); }"""
_MATCHED = f"""uniform vec3 spotlit;
vec4 shade(vec2 uv) {{
    vec4 colour = shade_all(uv);
    return vec4(colour.rgb, distance(colour.rgb, spotlit) < {_NEAR_A_RAMP / 255} ? colour.a : 0.0);
}}"""


class Spotlight(NamedTuple):
    overlay: str
    meaning: str
    """A key of its legend."""


def legend_of(sim: BaseSimulation, overlay: Overlay) -> dict[str, str]:
    legend = sim.call(overlay.legend) if callable(overlay.legend) else overlay.legend
    return {str(text): f"#{rgba(colour).tobytes().hex()}" for text, colour in legend.items()}


def classes_of(colour: Colour, legend: Mapping[str, str], is_ramp: bool = False) -> Array:
    """For each colour, the place in the legend of its swatch or nearest stop, or -1."""
    stops, colours = list(legend.values()), np.ascontiguousarray(rgba(colour))
    places = np.linspace(0, len(stops) - 1, _RAMP_SAMPLES if is_ramp else len(stops))
    samples = ramp(places, 0, len(stops) - 1, stops) if is_ramp else rgba(stops)
    distinct, which = np.unique(colours.view("<u4").ravel() & 0xFFFFFF, return_inverse=True)
    ours = distinct.astype("<u4").view(np.uint8).reshape(-1, 4)[:, :3].astype(np.float32)
    theirs = samples[:, :3].astype(np.float32)
    gaps = (ours**2).sum(axis=1, keepdims=True) - 2 * ours @ theirs.T + (theirs**2).sum(axis=1)
    near = gaps.min(axis=1) <= (_NEAR_A_RAMP if is_ramp else _NEAR) ** 2
    classes = np.where(near, np.rint(places).astype(int)[gaps.argmin(axis=1)], -1)
    return np.asarray(classes[which].reshape(colours.shape[:-1]))


def spotlit(
    drawables: Iterable[Drawable],
    legend: Mapping[str, str],
    meaning: str,
    is_ramp: bool,
    view: View,
) -> Iterator[Drawable]:
    """What to draw over the finished world, from the overlay's own drawables."""
    yield Picture(_VEIL, rect=(view.left, view.top, view.width, view.height))
    wanted = list(legend).index(meaning)
    for drawable in drawables:
        if isinstance(drawable, Picture):
            yield _picture(drawable, legend, wanted, is_ramp)
        elif isinstance(drawable, Labels):
            yield drawable
        elif not isinstance(drawable, Afterimage):
            chosen = classes_of(drawable.colour, legend, is_ramp) == wanted
            if chosen.any():
                yield replace(drawable, colour=faded(drawable.colour, chosen))


def _picture(picture: Picture, legend: Mapping[str, str], wanted: int, is_ramp: bool) -> Picture:
    pixels = picture.pixels
    if picture.channels:
        shares = np.full(pixels.shape[-1], _FAINT, np.float32)
        shares[np.flatnonzero(classes_of(picture.channels, legend) == wanted)] = 1
        return replace(picture, pixels=(pixels * shares).astype(pixels.dtype))
    if (palette := picture.textures.get("palette")) is not None:
        shown = faded(palette, classes_of(palette, legend, is_ramp) == wanted)
        return replace(picture, textures={**picture.textures, "palette": shown})
    # A shader's pixels may be data that only look like colours, or be no colours at all.
    coloured = pixels.ndim == 3 and pixels.shape[2] >= 3
    coloured &= pixels.dtype == np.uint8 or not picture.shader
    classes = classes_of(pixels, legend, is_ramp) if coloured else np.array(-1)
    inner = picture.shader or PLAIN
    inner = f"#define shade shade_all\n{inner}\n#undef shade\n"
    if (classes >= 0).any():
        textures = {**picture.textures, "spotlit": np.uint8(255) * (classes == wanted)}
        return replace(picture, shader=inner + _MASKED, textures=textures)
    uniforms = {**picture.uniforms, "spotlit": rgba(list(legend.values())[wanted])[:3] / 255}
    return replace(picture, shader=inner + _MATCHED, uniforms=uniforms)
