"""Follows cultures from census to census, so that each keeps its name and colour.

A culture is a creed, which is a direction in the space of shared states, and the land that lies
nearer to that creed than to any other. Each census is one step of k-means: creeds move to the mean
of their land. Two that meet become one. A large region that no creed fits starts another, which is
named if it lasts. All of this is only recorded: no mind hears of it.
"""

import enum
import itertools
from typing import NamedTuple

import numpy as np

from animalcule import Array, Field, Simulation, Space, Write, kernel

from .cultures import LEAST_LIKENESS, audible_tiles, regions_of
from .rules.collective import SharedFraction, shared_channels, tile_grid
from .rules.recurrent_brain import BrainSize

MOST_CULTURES = 12
BELONGING = 0.5
"""Land that is less like every creed than this, by cosine, has no culture."""
_MERGING = 0.88
_FOUNDING_TILES, _LASTING_TILES = 30, 12
_MOURNING = 1500
"""The ticks for which the colour of a culture that has ended is spared."""
_INLAND = 5

_OPENINGS = (
    "Ash Bel Cor Dun Esk Fen Gal Hir Ith Jor Kel Lum Mor Nev Omb Pal Quen Ryd Sar Tav Ulm Vesh Wyn "
    "Yar Zeph"
)
_ENDINGS = "ari eth ika ori una esi ara ane ovi ish enna ulo iri oa"


class Fact(enum.IntEnum):
    """What is kept of a culture."""

    SINCE = 0
    """The tick at which it was first seen. In a free slot, that at which a named one ended."""
    TILES = 1
    """Its land at the last census, or 0 in a free slot."""
    NUMBER = 2
    """From 1, in order of naming. It is 0 while the culture is on trial."""
    PARENT = 3
    """The number of the culture on whose land it arose, or 0."""
    SEAT_ROW = 4
    SEAT_COLUMN = 5
    """A tile well inside its land, where its name is written."""


def _channels_by_culture(brain_size: BrainSize, shared_fraction: SharedFraction) -> tuple[int, int]:
    return MOST_CULTURES, shared_channels(brain_size, shared_fraction)


class Cultures(
    Field, dtype=np.int64, shape=(MOST_CULTURES, len(Fact)), within=(0, 1 << 60), recorded=True
):
    """The dates, land and descent of the living cultures. Each slot has its own colour."""


class Creeds(Field, shape=_channels_by_culture, within=(-1.1, 1.1), recorded=True):
    """The direction in which each slot's culture thinks."""


class Homelands(
    Field, dtype=np.int8, shape=tile_grid, default=-1, within=(-1, MOST_CULTURES - 1), recorded=True
):
    """The slot of the named culture that held each tile at the last census, or -1."""


class Atlas(NamedTuple):
    cultures: Write[Cultures]
    creeds: Write[Creeds]
    homelands: Write[Homelands]


def named_slots(cultures: Array) -> Array:
    """The oldest first."""
    slots = np.flatnonzero(cultures[:, Fact.NUMBER])
    return np.asarray(slots[cultures[slots, Fact.NUMBER].argsort(kind="stable")])


def culture_name(sim: Simulation, number: int) -> str:
    """Another for each number. Any twenty-five in a row have different initials."""
    openings, endings, seed = _OPENINGS.split(), _ENDINGS.split(), sim.seed + sim.started
    era, turn = divmod(int(number) - 1, len(openings) * len(endings))
    opening = openings[(7 * turn + seed) % len(openings)]
    name = opening + endings[(turn + seed // len(openings)) % len(endings)]
    return f"{name} {era + 1}" if era else name


def seat_of(facts: Array, side: int, space: Space) -> Array:
    """As x and y. The last tile may overhang the world."""
    corner = facts[[Fact.SEAT_COLUMN, Fact.SEAT_ROW]] * float(side)
    return np.asarray(corner + np.minimum(corner + side, space[:2])) / 2


def tiles_under(origins: Array, side: int, shape: tuple[int, ...]) -> tuple[Array, Array]:
    """As rows and columns. A body's origin may lie off the grid."""
    x, y = (origins // side).T
    return y.clip(0, shape[0] - 1), x.clip(0, shape[1] - 1)


def unit(vectors: Array) -> Array:
    return np.asarray(vectors / (np.linalg.norm(vectors, axis=-1, keepdims=True) + 1e-9))


@kernel(allocates=True)
def _dots(states: Array, creeds: Array) -> Array:
    """`states @ creeds.T`, which BLAS would round differently on each processor."""
    dots = np.empty((len(states), len(creeds)), np.float32)
    for k in range(len(states)):
        for slot in range(len(creeds)):
            total = np.float32(0)
            for channel in range(states.shape[1]):
                total += states[k, channel] * creeds[slot, channel]
            dots[k, slot] = total
    return dots


def nearest(states: Array, creeds: Array, slots: Array, least: float = BELONGING) -> Array:
    """For each unit state, the slot of the creed that it is most like, or -1."""
    likeness = np.column_stack([_dots(states, creeds[slots]), np.full(len(states), least)])
    return np.asarray(np.append(slots, -1)[likeness.argmax(axis=1)])


class Census:
    """Brings an atlas up to date with the field."""

    def __init__(self, atlas: Atlas, hive: Array, stirred: Array, tick: int) -> None:
        self.facts, self.creeds, self.homelands = atlas
        self.hive, self.tick = hive, tick
        self.audible = audible_tiles(hive, stirred)
        self.states = unit(hive[self.audible])
        self.merged: dict[int, int] = {}
        """The slots whose creeds met another's, and that other."""

    def revise(self) -> None:
        """Move the creeds, end those that have lost their land or met, and try new ones."""
        tiles = self.facts[:, Fact.TILES]
        slots, free = np.flatnonzero(tiles), np.flatnonzero(tiles == 0)
        holders = nearest(self.states, self.creeds, slots)
        for slot in slots.tolist():
            land = self.states[holders == slot]
            self.creeds[slot], self.facts[slot, Fact.TILES] = unit(land.sum(axis=0)), len(land)
            least = _LASTING_TILES if self.facts[slot, Fact.NUMBER] else _FOUNDING_TILES
            if len(land) < self._fitted(least):
                self._end(slot)
        self._merge()
        self._found(free)

    def _fitted(self, tiles: int) -> int:
        """In a field of very few tiles, a quarter of them is enough."""
        return min(tiles, -(-self.audible.size // 4))

    def _end(self, slot: int) -> None:
        ended = self.tick if self.facts[slot, Fact.NUMBER] else 0
        self.facts[slot], self.facts[slot, Fact.SINCE] = 0, ended

    def _merge(self) -> None:
        """A named culture outlasts one on trial, and otherwise the larger outlasts the smaller."""
        tiles, likeness = self.facts[:, Fact.TILES], _dots(self.creeds, self.creeds)
        ranked = np.lexsort((-tiles, self.facts[:, Fact.NUMBER] == 0)).tolist()
        for one, other in itertools.combinations(ranked, 2):
            if likeness[one, other] >= _MERGING and tiles[one] and tiles[other]:
                self.merged[other] = one
                tiles[one] += tiles[other]
                self._end(other)

    def _found(self, free: Array) -> None:
        """The largest regions first, each in the first colour that has not been seen lately."""
        misfits, least = self.audible.copy(), self._fitted(_FOUNDING_TILES)
        misfits[self.audible] = self._fits_none(self.states)
        regions = regions_of(self.hive, misfits, least)
        free = free[self.facts[free, Fact.SINCE].clip(self.tick - _MOURNING).argsort(kind="stable")]
        for region in np.argsort(-np.bincount(regions[regions >= 0]), kind="stable"):
            land = regions == region
            creed = unit(unit(self.hive[land]).sum(axis=0, keepdims=True))
            if len(free) and self._fits_none(creed)[0]:
                slot, free, holder = free[0], free[1:], holder_of(self.homelands[land])
                parent = self.facts[holder, Fact.NUMBER] if holder >= 0 else 0
                self.creeds[slot] = creed[0]
                self.facts[slot] = self.tick, land.sum(), 0, parent, *np.argwhere(land)[0]

    def _fits_none(self, states: Array) -> Array:
        slots = np.flatnonzero(self.facts[:, Fact.TILES])
        return nearest(states, self.creeds, slots, LEAST_LIKENESS) < 0

    def draw_borders(self) -> None:
        """Share out the land. A seat moves only when a border comes near, so names hold still."""
        land, slots = self.homelands, named_slots(self.facts)
        land[...] = -1
        land[self.audible] = nearest(self.states, self.creeds, slots)
        depth, core = np.zeros(land.shape, np.int8), np.full(np.add(land.shape, 2), -1, np.int8)
        inner, sides = core[1:-1, 1:-1], (core[:-2, 1:-1], core[2:, 1:-1], core[1:-1, :-2])
        inner[...] = land
        for _ in range(_INLAND):
            depth += inner >= 0
            is_border = core[1:-1, 2:] != inner
            for side in sides:
                is_border |= side != inner
            inner[is_border] = -1
        for slot in slots.tolist():
            own, seat = depth * (land == slot), self.facts[slot, Fact.SEAT_ROW :]
            row, column = seat.tolist()
            at_seat = own[row, column] if row < len(own) and column < own.shape[1] else 0
            if (deepest := int(own.max())) and at_seat <= 0.7 * deepest:
                heart = np.argwhere(own == deepest)
                seat[:] = heart[np.square(heart - heart.mean(axis=0)).sum(axis=1).argmin()]


def holder_of(land: Array) -> int:
    """The commonest of these tiles' slots, which may be -1."""
    return int(np.bincount(land + 1, minlength=1).argmax()) - 1
