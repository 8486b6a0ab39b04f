"""Four ways to see the same trails. None of them touches the simulation."""

import colorsys
import functools
import math
from collections.abc import Iterator
from typing import Annotated, NamedTuple

import numpy as np

from animalcule import (
    Afterimage,
    Array,
    Clock,
    Discs,
    Dots,
    Drawable,
    Heading,
    Id,
    Lines,
    Param,
    Picture,
    Position,
    Read,
    Space,
    Sprites,
    View,
    kernel,
    layer,
    overlay,
    rgba,
)
from animalcule.assets import asset_text
from animalcule.draw import faded, in_view
from animalcule.systems.fields import diffuse
from animalcule.systems.trails import Colony, Sensors, Trail

from .rules.war import NAMES

RIVALS = ("#a86bff", "#ff8f2b", "#2fd6c0", "#ff2d78")
ALONE = ("#ffc233",) * 4
"""The yellow of the real organism."""
_SHADERS = {
    name: asset_text("physarum/palette.glsl") + asset_text(f"physarum/{name}.glsl")
    for name in ("tubes", "network", "ink")
}
_BLURS = {"tubes": 290, "network": 170, "ink": 170}
"""With this many squares across the view, the trail is blurred about once."""
_NEAR, _NEAREST = 230, 125
"""World units across the view, between which the agents come into sight."""
_VISIBLE = 0xF0F0F0F0
"""The shaders leave a tone under 16 dark."""
_GRAIN_LENGTH, _GRAIN_ASPECT, _MOST_GRAINS = 2.0, 0.3, 1500
_MARGIN = 8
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


@kernel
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
    colours = RIVALS if len(trail) > 1 else ALONE
    return tuple(_turned(colour, look.trail_hue) for colour in colours)


def _colonies(trail: Read[Trail], look: Look) -> dict[str, str]:
    numbered = [f"colony {k + 1}" for k in range(len(trail))]
    names = ["slime"] if len(trail) == 1 else numbered if look.trail_hue else NAMES[: len(trail)]
    return dict(zip(names, _palette(trail, look), strict=False))


def _closeness(view: View) -> float:
    """0 from afar, and 1 where the agents are in full sight."""
    return min(max(math.log(_NEAR / _span(view)) / math.log(_NEAR / _NEAREST), 0), 1)


def _span(view: View) -> float:
    return math.sqrt(view.width * view.height)


class Slime(NamedTuple):
    """All that a look is drawn from."""

    trail: Read[Trail]
    position: Read[Position]
    heading: Read[Heading]
    colony: Read[Colony]
    ids: Read[Id]
    space: Space
    view: View
    look: Look


def _tones(trail: Array, knee: float) -> Array:
    pixels = np.zeros(trail.shape[1:], "<u4")
    for colony, level in enumerate(trail):
        _tone_map(level.reshape(-1), knee, 8 * colony, pixels.reshape(-1))
    return pixels


def _smooth_tones(trail: Array, space: Space, view: View, knee: float, blurs: float) -> Array:
    """Each deposit is one square, and close up would show as one. Only what is seen is blurred."""
    density = trail.shape[2] / float(space.width)
    if (blur := min(blurs / (_span(view) * density), 2) - 0.4) <= 0:
        return _tones(trail, knee)
    y = _squares_along(view.top * density, view.height * density, trail.shape[1])
    x = _squares_along(view.left * density, view.width * density, trail.shape[2])
    is_mostly_seen = 3 * len(y) * len(x) > trail[0].size
    seen = trail.copy() if is_mostly_seen else trail.take(y, axis=1).take(x, axis=2)
    for done in range(math.ceil(blur)):
        diffuse(seen, space, min(blur - done, 0.9))
    if is_mostly_seen:
        return _tones(seen, knee)
    pixels = _tones(trail, knee)
    pixels[np.ix_(y, x)] = _tones(seen, knee)
    return pixels


def _squares_along(start: float, length: float, count: int) -> Array:
    """Of one side of the view, and a margin beyond each end."""
    squares = min(math.ceil(length) + 2 * _MARGIN, count)
    return (math.floor(start) - _MARGIN + np.arange(squares)) % count


@kernel(allocates=True)
def _rows_in_view(position: Array, space: Space, box: tuple[float, float, float, float]) -> Array:
    """As `in_view` does, but fast enough for a million."""
    x, y, across, down = box
    inside = np.empty(len(position), np.bool_)
    for i in range(len(position)):
        dx, dy = space.shortest(position[i, 0] - x, position[i, 1] - y)
        inside[i] = (abs(dx) < across) & (abs(dy) < down)
    return np.flatnonzero(inside)


def _picture(slime: Slime, style: str, brightness: float = 1) -> Picture:
    trail, *_, space, view, look = slime
    knee = 0.85 * _typical_level(trail.reshape(-1)) / (look.exposure * brightness)
    palette = _palette(trail, look)
    faint = [_turned(colour, look.faint_hue) for colour in palette]
    colours = {"colours": rgba(palette) / 255, "faint": rgba(faint) / 255}
    pixels = _smooth_tones(trail, space, view, knee, _BLURS[style])
    closeness = _closeness(view)
    known = {
        "COLONIES": f"vec4{tuple(int(k < len(trail)) for k in range(4))}",
        "FAINT_HUE": int(bool(look.faint_hue)),
        "SETTLED": int(closeness in (0, 1)),
        "CLOSE": int(closeness == 1),
    }
    return Picture(
        pixels.view(np.uint8).reshape(*pixels.shape, 4),
        shader="".join(f"#define {name} {known[name]}\n" for name in known) + _SHADERS[style],
        uniforms={**colours, "closeness": closeness},
        channels=palette,
        cubic=True,
        where=None if style == "ink" else (pixels & _VISIBLE) > 0,
    )


def _grains(slime: Slime, view: View, colours: Array) -> Iterator[Drawable]:
    """Close up, the agents themselves. Of a crowd, those whose ids draw the lowest lots."""
    if not (closeness := _closeness(view)):
        return
    halves = np.divide(view[2:4], 2)
    box = np.array([*(view[:2] + halves), *(halves + _GRAIN_LENGTH)], np.float32)
    rows = _rows_in_view(slime.position, slime.space, tuple(box))
    lots = slime.ids[rows] * 0.6180339887 % 1 * len(rows) / _MOST_GRAINS
    rows, lots = rows[lots < 1], lots[lots < 1]
    size = _GRAIN_LENGTH * min(1, math.sqrt(_span(view) / _NEAREST))
    heading = slime.heading[rows]
    middle = slime.position[rows] - 0.3 * size * np.stack([np.cos(heading), np.sin(heading)], 1)
    opacity = min(1.5 * closeness, 1) * np.minimum(4 * (1 - lots), 1)
    colours = faded(colours.take(slime.colony[rows], axis=0), opacity)
    yield Sprites(_comet(), middle, size / 2, 0, colours, heading, _GRAIN_ASPECT)


@functools.cache
def _comet() -> Array:
    """A sheet of one image: a round head with a bright core, and a tail that thins away."""
    y, x = np.mgrid[-1:1:32j, -1:1:96j]
    y *= _GRAIN_ASPECT
    behind, head = np.clip((0.6 - x) / 1.6, 0, 1), np.hypot(x - 0.6, y) / (0.8 * _GRAIN_ASPECT)
    tail = (x < 0.6) * np.clip((0.7 * _GRAIN_ASPECT * (1 - behind) - abs(y)) * 40, 0, 1)
    cover = np.maximum(np.clip((1 - head) * 9, 0, 1), 0.75 * tail * (1 - behind) ** 0.7)
    grey = 0.5 + 0.35 * np.clip(1.4 - 1.6 * head, 0, 1)
    sheet = rgba(np.stack([grey, grey, grey, cover], axis=-1)[None])
    sheet.flags.writeable = False
    return sheet


def _styled(slime: Slime, style: str) -> Iterator[Drawable]:
    yield _picture(slime, style)
    colours = rgba(_palette(slime.trail, slime.look))[:, :3] / 255
    colours = 0.25 * colours if style == "ink" else 0.35 + 0.65 * colours
    yield from _grains(slime, slime.view, rgba(colours))
    yield Afterimage(slime.look.afterimage, dark=style == "ink")


def _tubes(slime: Slime) -> Iterator[Drawable]:
    """Trails as lit tubes, thicker where they are stronger."""
    return _styled(slime, "tubes")


trails = layer(_tubes).using(name="trails")
tubes = overlay("U", name="tubes", replaces="trails", legend=_colonies)(_tubes)


@layer
def starting_places(slime: Slime, clock: Clock) -> Iterator[Drawable]:
    """Before the first tick there is no trail to show where the agents are."""
    if not clock.age:
        colours = rgba(_palette(slime.trail, slime.look)).take(slime.colony, axis=0)
        yield Dots(slime.position, max(0.3, slime.view.pixel * 0.6), colours)


@overlay("V", replaces="trails", legend=_colonies)
def network(slime: Slime) -> Iterator[Drawable]:
    """Trails as glowing filaments."""
    return _styled(slime, "network")


@overlay("I", replaces="trails", legend=_colonies)
def ink(slime: Slime) -> Iterator[Drawable]:
    """Trails as ink on paper."""
    return _styled(slime, "ink")


@overlay("O", replaces="trails", legend=_colonies)
def tips(slime: Slime) -> Iterator[Drawable]:
    """The agents themselves, over a faint trail."""
    yield _picture(slime, "network", 0.06)
    colours = rgba(_palette(slime.trail, slime.look))
    crowding = len(slime.position) / slime.trail[0].size
    colours[:, 3] = 255 / (1 + 6 * crowding)
    radius = max(0.4, slime.view.pixel * 0.6)
    yield Dots(slime.position, radius, colours.take(slime.colony, axis=0), glow=True)
    yield Afterimage(slime.look.afterimage)


@overlay("E", legend={"agent and its three sensors": "#ffffff"})
def sensors(
    ids: Read[Id], position: Read[Position], heading: Read[Heading], sensors: Sensors, view: View
) -> Iterator[Drawable]:
    """Where a sample of the agents is smelling. Zoom in to see them all."""
    shown = in_view(position, view)
    room = (view.width * view.height) / (4 * sensors.sensor_distance + 20 * view.pixel) ** 2
    # Chosen by id, so that the same agents stay marked from frame to frame.
    stride = 1 << max(0, math.ceil(math.log2(len(shown) / (2 * room + 20) + 1e-9)))
    shown = shown[ids[shown] % (stride | 1) == 0][:_MOST_SENSORS_SHOWN]
    bodies = position[shown].repeat(3, axis=0)
    angles = (heading[shown, None] + np.array([-1, 0, 1]) * sensors.sensor_angle).ravel()
    probes = bodies + sensors.sensor_distance * np.stack([np.cos(angles), np.sin(angles)], axis=1)
    yield Lines(bodies, probes, "#ffffff70")
    yield Discs(probes, 0.3, "#ffffffc0", least_pixels=1.5)
    yield Discs(position[shown], 0.6, "#ffffff", least_pixels=2.5)
