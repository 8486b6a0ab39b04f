"""Four ways to see the same trails. None of them touches the simulation."""

import colorsys
import math
from collections.abc import Iterator
from typing import Annotated, NamedTuple

import numpy as np

from animalcule import (
    Afterimage,
    Array,
    Discs,
    Dots,
    Drawable,
    Heading,
    Lines,
    Param,
    Picture,
    Position,
    Read,
    Simulation,
    View,
    kernel,
    layer,
    overlay,
    rgba,
)
from animalcule.assets import asset_text
from animalcule.draw import in_view
from animalcule.systems.trails import Colony, Sensors, Trail

RIVALS = ("#a86bff", "#ff8f2b", "#2fd6c0", "#ff2d78")
ALONE = ("#ffc233",) * 4
"""The yellow of the real organism."""
_SHADERS = {
    name: asset_text("physarum/palette.glsl") + asset_text(f"physarum/{name}.glsl")
    for name in ("tubes", "network", "ink")
}
_MOST_SENSORS_SHOWN = 1500


class Look(NamedTuple):
    exposure: Annotated[float, Param(0.1, 10, "Brightens faint trails.")] = 1.0
    afterimage: Annotated[
        float, Param(0, 0.99, "How much of each frame lingers on screen. Agents cannot sense it.")
    ] = 0.0
    trail_hue: Annotated[float, Param(0, 360, "Degrees by which the colours are turned.")] = 0.0
    faint_hue: Annotated[float, Param(-180, 180, "Degrees more, for faint trails.")] = 0.0


@kernel
def _typical_level(trail: Array) -> float:
    """The level at which the average bit of trail lies, from a sample of squares."""
    total = squares = 0.0
    for k in range(0, len(trail), 7):
        total += trail[k]
        squares += trail[k] * trail[k]
    return squares / total if total > 1e-6 else 1.0


@kernel(fastmath=True)
def _tone_map(level: Array, knee: float, shift: int, pixels: Array) -> None:
    """Reinhard's curve and then a square root, into one byte of each pixel."""
    for k in range(len(level)):
        value = max(level[k], np.float32(0))
        tone = np.float32(255) * math.sqrt(value / (value + np.float32(knee)))
        pixels[k] |= np.uint32(np.int32(tone + np.float32(0.5)) << shift)


def _turned(colour: str, degrees: float) -> str:
    hue, *rest = colorsys.rgb_to_hsv(*rgba(colour)[:3].tolist())
    return "#" + bytes(map(round, colorsys.hsv_to_rgb((hue + degrees / 360) % 1, *rest))).hex()


def _palette(trail: Array, look: Look) -> tuple[str, ...]:
    return tuple(
        _turned(colour, look.trail_hue) for colour in (RIVALS if len(trail) > 1 else ALONE)
    )


def _colonies(trail: Read[Trail], look: Look) -> dict[str, str]:
    return {f"colony {k + 1}": _palette(trail, look)[k] for k in range(len(trail))}


def _picture(trail: Array, look: Look, style: str, brightness: float = 1) -> Picture:
    knee = 0.85 * _typical_level(trail.reshape(-1)) / (look.exposure * brightness)
    palette = _palette(trail, look)
    faint = [_turned(colour, look.faint_hue) for colour in palette]
    pixels = np.zeros(trail[0].size, "<u4")
    for colony, level in enumerate(trail):
        _tone_map(level.reshape(-1), knee, 8 * colony, pixels)
    return Picture(
        pixels.view(np.uint8).reshape(*trail.shape[1:], 4),
        shader=_SHADERS[style],
        uniforms={"colours": rgba(palette)[:, :3] / 255, "faint": rgba(faint)[:, :3] / 255},
        channels=palette,
    )


def _tubes(trail: Read[Trail], look: Look) -> Iterator[Drawable]:
    """Trails as lit tubes, thicker where they are stronger."""
    yield _picture(trail, look, "tubes")
    yield Afterimage(look.afterimage)


trails = layer(_tubes).using(name="trails")
tubes = overlay("U", name="tubes", replaces="trails", legend=_colonies)(_tubes)


@layer
def starting_places(
    sim: Simulation, trail: Read[Trail], look: Look, view: View
) -> Iterator[Drawable]:
    """Before the first tick there is no trail to show where the agents are."""
    if not sim.age:
        colours = rgba(_palette(trail, look)).take(sim["agents"][Colony], axis=0)
        yield Dots(sim["agents"][Position], max(0.3, view.pixel * 0.6), colours)


@overlay("V", replaces="trails", legend=_colonies)
def network(trail: Read[Trail], look: Look) -> Iterator[Drawable]:
    """Trails as glowing filaments."""
    yield _picture(trail, look, "network")
    yield Afterimage(look.afterimage)


@overlay("I", replaces="trails", legend=_colonies)
def ink(trail: Read[Trail], look: Look) -> Iterator[Drawable]:
    """Trails as ink on paper."""
    yield _picture(trail, look, "ink")
    yield Afterimage(look.afterimage, dark=True)


@overlay("O", replaces="trails", legend=_colonies)
def tips(
    position: Read[Position], colony: Read[Colony], trail: Read[Trail], look: Look, view: View
) -> Iterator[Drawable]:
    """The agents themselves, over a faint trail."""
    yield _picture(trail, look, "network", 0.06)
    colours = rgba(_palette(trail, look))
    crowding = len(position) / trail[0].size
    colours[:, 3] = 255 / (1 + 6 * crowding)
    yield Dots(position, max(0.4, view.pixel * 0.6), colours.take(colony, axis=0), glow=True)
    yield Afterimage(look.afterimage)


@overlay("E", legend={"agent and its three sensors": "#ffffff"})
def sensors(
    sim: Simulation, position: Read[Position], heading: Read[Heading], sensors: Sensors, view: View
) -> Iterator[Drawable]:
    """Where a sample of the agents is smelling. Zoom in to see them all."""
    shown = in_view(position, view)
    room = (view.width * view.height) / (4 * sensors.sensor_distance + 20 * view.pixel) ** 2
    # Chosen by id, so that the same agents stay marked from frame to frame.
    stride = 1 << max(0, math.ceil(math.log2(len(shown) / (2 * room + 20) + 1e-9)))
    shown = shown[sim["agents"]["id"][shown] % (stride | 1) == 0][:_MOST_SENSORS_SHOWN]
    bodies = position[shown].repeat(3, axis=0)
    angles = (heading[shown, None] + np.array([-1, 0, 1]) * sensors.sensor_angle).ravel()
    probes = bodies + sensors.sensor_distance * np.stack([np.cos(angles), np.sin(angles)], axis=1)
    yield Lines(bodies, probes, "#ffffff70")
    yield Discs(probes, 0.3, "#ffffffc0", least_pixels=1.5)
    yield Discs(position[shown], 0.6, "#ffffff", least_pixels=2.5)
