"""The map, the graph that is read off the trail, and the score of a war."""

import functools
import weakref
from collections.abc import Iterator

import numpy as np

from animalcule import (
    Array,
    Discs,
    Drawable,
    Labels,
    Lines,
    Picture,
    Simulation,
    Space,
    View,
    layer,
    overlay,
    rgba,
)
from animalcule.assets import asset_text
from animalcule.draw import in_view
from animalcule.systems.fields import diffuse

from .look import RIVALS
from .network import Graph, read_network
from .rules.terrain import HELPING, Terrain
from .rules.war import NAMES, War, armies, backed_colony, holders

_SHADER, _BORDERS = (asset_text(f"physarum/{name}.glsl") for name in ("terrain", "territory"))
_GRAPH = {"link": "#7fe7ff", "link whose loss cuts off a part": "#ff6b81", "town": "#ffffff"}
_FLAKE = np.r_[0, np.linspace(0.7, 1, HELPING)].astype(np.float32)
"""The height of so many portions of food."""
_PLATE = "#0b0e14e0"
_WALLED_IN = 0.8
_HEADROOM = 72
"""Pixels, for the window's own bars."""
_STALE_TICKS, _MOST_LABELS = 30, 150
_graphs: weakref.WeakKeyDictionary[Simulation, tuple[object, Graph]] = weakref.WeakKeyDictionary()
"""Reading a graph takes longer than a frame, so the last one is shown for a little while."""


def repeats(sim: Simulation, terrain: Terrain, war: War) -> bool:
    """A map that is walled in is drawn once, and so is a war, with its one score."""
    rim = np.r_[terrain.walls[0], terrain.walls[:, 0]]
    return bool(rim.mean() < _WALLED_IN) and not war.rages_in(sim)


@layer
def terrain_map(terrain: Terrain, space: Space) -> Iterator[Drawable]:
    """Food, walls and light."""
    if any(field.any() for field in terrain):
        yield _relief_map(np.stack(terrain).tobytes(), terrain.walls.shape, space)


@functools.lru_cache(maxsize=2)
def _relief_map(terrain: bytes, shape: tuple[int, ...], space: Space) -> Picture:
    portions, *others = np.frombuffer(terrain, np.uint8).reshape(3, *shape)
    food, (walls, light) = _FLAKE.take(portions), np.array(others, np.float32)
    _blur(walls, space, 0.6)
    _blur(food, space, 0.7)
    _blur(light, space, 1, 1, 1)
    crumbs = np.random.default_rng(0).random(shape, np.float32)
    _blur(height := walls + food * (0.2 + 1.6 * crumbs), space, 0.9)
    slope = np.roll(height, (-1, -1), (0, 1)) - np.roll(height, (1, 1), (0, 1))
    pixels = np.empty((*shape, 4), np.uint8)
    for channel, values in enumerate((255 * walls, 255 * food, light, 128 + 100 * slope)):
        pixels[..., channel] = values.clip(0, 255) + 0.5
    pixels.flags.writeable = False
    return Picture(pixels, shader=_SHADER, cubic=True, where=pixels.view("<u4")[..., 0] != 1 << 31)


def _blur(field: Array, space: Space, *rates: float) -> None:
    for rate in rates if field.any() else ():
        diffuse(field, space, float(rate))


@layer
def territories(sim: Simulation, war: War) -> Iterator[Drawable]:
    """In a war, the borders of the ground that each colony holds."""
    if war.rages_in(sim):
        held = holders(sim)
        shares = np.stack([held == k for k in range(len(RIVALS))]).astype(np.float32)
        _blur(shares, sim.space, 1)
        yield Picture(
            np.moveaxis(shares, 0, -1),
            shader=_BORDERS,
            uniforms={"colours": rgba(RIVALS) / 255},
            cubic=True,
            where=shares.max(axis=0) < 0.99,
        )


@overlay("Shift+G", legend=_GRAPH)
def graph(sim: Simulation, view: View) -> Iterator[Drawable]:
    """The network between the patches of food, as it is read off the trail."""
    import networkx as nx  # noqa: PLC0415 - slow to import

    moment = sim.tick // _STALE_TICKS, len(sim.log)
    if sim not in _graphs or _graphs[sim][0] != moment:
        _graphs[sim] = moment, read_network(sim)
    network, (sound, fragile, white) = _graphs[sim][1], _GRAPH.values()
    bridges = set(map(frozenset, nx.bridges(network)))
    for colour in (sound, fragile):
        links = network.edges(data="path")
        if paths := [p for a, b, p in links if ({a, b} in bridges) == (colour == fragile)]:
            starts, ends = (np.concatenate([p[part] for p in paths]) for part in np.s_[:-1, 1:])
            yield Lines(starts, ends, "#07080dc0", least_pixels=5)
            yield Lines(starts, ends, colour, least_pixels=2.2)
    if towns := [node for node in network.nodes.values() if node["town"]]:
        places = np.array([(town["x"], town["y"]) for town in towns])
        yield Discs(places, 0, "#07080d", least_pixels=5.5)
        yield Discs(places, 0, white, least_pixels=3.5)
        yield from _names(places, [town.get("name", "") for town in towns], view)


def _names(places: Array, names: list[str], view: View) -> Iterator[Drawable]:
    """Those that are in view and have room. Zooming in shows more."""
    pixel = _nominal_pixel(view)
    halves = np.array([(3.2 * len(name) + 5, 8) for name in names]) * pixel
    shown: list[int] = []
    for k in in_view(places, view).tolist():
        clear = (abs(places[shown] - places[k]) > halves[shown] + halves[k]).any(axis=1)
        if names[k] and clear.all() and len(shown) < _MOST_LABELS:
            shown.append(k)
    middles, reach = places[shown] - (0, 16 * pixel), (halves[shown] - 8 * pixel) * (1, 0)
    yield Lines(middles - reach, middles + reach, _PLATE, 16 * pixel)
    yield Labels(middles, [names[k] for k in shown], size=11)


def _nominal_pixel(view: View) -> float:
    """In world units. Text grows with a frame that is over 720 pixels high."""
    return max(view.pixel, min(view[2:4]) / 720)


@layer
def scoreboard(sim: Simulation, war: War, view: View) -> Iterator[Drawable]:
    """Each colony's share of all agents, as a bar along the top of the world."""
    if not war.rages_in(sim) or not (sizes := armies(sim)).any():
        return
    left, right = max(view.left, 0), min(view.left + view.width, float(sim.space.width))
    pixel, living = _nominal_pixel(view), np.flatnonzero(sizes)
    width = min(135 * pixel * max(len(living), 2), 0.85 * (right - left))
    headroom = 24 if view.height > 1.25 * view.width else _HEADROOM  # above a film's own labels
    y = max(view.top + headroom * pixel, 24 * pixel)
    stops = (left + right - width) / 2 + width * np.r_[0, sizes.cumsum()] / sizes.sum()
    points = np.stack([stops, np.full(len(stops), y)], axis=1)
    plate = points[[0, -1]] + (0, 10 * pixel)
    yield Lines(plate[:1], plate[1:], _PLATE, 48 * pixel)
    yield Lines(points[living], points[living + 1], [RIVALS[k] for k in living], 8 * pixel)
    for place, k in enumerate(living):
        text = f"{NAMES[k]} wins" if len(living) == 1 else f"{NAMES[k]} {sizes[k]:,}"
        x = stops[0] + width * (place + 0.5) / len(living)
        yours = " (yours)" * bool(k == backed_colony(sim))
        yield Labels([(x, y + 18 * pixel)], [text + yours], size=14)
