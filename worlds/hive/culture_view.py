"""The culture view: the collective field as a political map.

The names, colours and creeds are those of the last census, and the borders those of this tick.
"""

import math
from collections.abc import Iterator

import numpy as np

from animalcule import Array, Drawable, Labels, Read, Simulation, View, overlay, rgba

from .atlas import (
    BELONGING,
    Creeds,
    Cultures,
    Fact,
    culture_name,
    named_slots,
    nearest,
    seat_of,
    tiles_under,
    unit,
)
from .look import cell_colours
from .painting import SHADOW, painted
from .rules.bodies import Habit, Lifestyle, Scenery
from .rules.collective import Collective, Hive, tile_side
from .territories import SOIL, Patches, territory_map

CULTURE_COLOURS = (
    *("#ff4b4b", "#3cffff", "#ffff4b", "#694bff", "#0fa569", "#ff960f"),
    *("#78c3ff", "#c34bb4", "#a5e178", "#ffb4d2", "#a86bff", "#c30f69"),
)
UNNAMED = "#667080"
_INKS = {"fill": 0.2, "glow": 0.62, "line": 1.0}
_LOUD = 0.1
"""A state is at full voice from this mean size of a channel."""
_MOST_PATCHES = 128
_CLOSE, _MINDLESS = 11, "#4d5870"
"""From so many pixels across a square, cells show, and bodies with no mind are not shadows."""


def _legend(sim: Simulation, cultures: Read[Cultures]) -> dict[str, str]:
    numbers = cultures[:, Fact.NUMBER]
    named = {culture_name(sim, numbers[k]): CULTURE_COLOURS[k] for k in named_slots(cultures)}
    return named | {"no culture": UNNAMED, "silent": SOIL}


def culture_of(sim: Simulation, state: Array) -> tuple[str, str]:
    """The name, if any, and the colour that a shared state has on the map."""
    cultures = sim[Cultures]
    if (slot := nearest(unit(state[None]), sim[Creeds], named_slots(cultures))[0]) < 0:
        return "", UNNAMED
    return culture_name(sim, cultures[slot, Fact.NUMBER]), CULTURE_COLOURS[slot]


def _tiles_near(start: float, length: float, side: int, tiles: int) -> Array:
    """Along one axis. Of very many, only every so many."""
    stride = 2 ** max(math.ceil(math.log2(min(length / side, tiles) / _MOST_PATCHES)), 0)
    low, high = start // (side * stride) - 3, (start + length) // (side * stride) + 4
    return np.arange(max(int(low) * stride, 0), min(int(high) * stride, tiles), stride)


@overlay("V", replaces="ground", hides=["life"], legend=_legend)
def culture(
    sim: Simulation,
    scene: Scenery,
    habit: Read[Lifestyle],
    hive: Read[Hive],
    cultures: Read[Cultures],
    creeds: Read[Creeds],
    tiling: Collective,
    view: View,
) -> Iterator[Drawable]:
    """Land that thinks alike has one name and colour, and so have the minds on it."""
    slots, side = named_slots(cultures), tile_side(sim.space, tiling)
    rows = _tiles_near(view.top, view.height, side, hive.shape[0])
    columns = _tiles_near(view.left, view.width, side, hive.shape[1])
    states = hive[np.ix_(rows, columns)]
    voice = np.minimum(np.abs(states).sum(axis=2) / (_LOUD * max(hive.shape[2], 1)), 1)
    likeness = np.moveaxis(unit(states) @ creeds[slots].T, 2, 0).clip(0)
    stray = likeness.max(axis=0, initial=0) < BELONGING
    claims = 1.6 * np.array([1 - voice, 0.9 * stray * voice, *(likeness * voice)])
    spread = 1.2 * side * np.diff(columns).max(initial=1)
    patches = Patches((columns + 0.5) * side, (rows + 0.5) * side, spread)
    colours = rgba([SOIL, f"{UNNAMED}d0", *(CULTURE_COLOURS[slot] for slot in slots)])
    if land := territory_map(claims, patches, colours, _INKS, view, sim.space):
        yield land

    def holders(places: Array) -> Array:
        return nearest(unit(hive[tiles_under(places, side, hive.shape)]), creeds, slots)

    tints = rgba([*CULTURE_COLOURS, UNNAMED])[holders(scene.origin)]
    is_close = view.pixel * _CLOSE < 1
    tints[habit != Habit.THINKER.value] = rgba(_MINDLESS if is_close else SHADOW)
    yield from painted(scene, view, tints, cell_colours(sim) if is_close else None, food=0.14)

    for slot in slots:
        facts, seat = cultures[slot], seat_of(cultures[slot], side, sim.space)[None]
        if holders(seat.astype(int))[0] == slot:  # a border may have swept over it since
            name, breadth = culture_name(sim, facts[Fact.NUMBER]), side * facts[Fact.TILES] ** 0.5
            size = min(13 + 4 * int(7 * breadth / view.width), 29, view.width / view.pixel // 36)
            yield Labels(seat, [" ".join(name.upper())], size=size)
