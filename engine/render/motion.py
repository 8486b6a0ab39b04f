"""Shows a moment between two ticks, for any world: entities glide, and pictures dissolve."""

import contextlib
import math
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from ..ecs.components import Array, Heading, Id, Position
from ..ecs.simulation import BaseSimulation
from ..space.extent import Boundary, Space
from .drawables import Picture
from .packing import Dissolve, Packed, Tiles

_MOST_ROWS = 200_000
"""In a larger crowd no one can be followed by eye."""
_LEAP = 0.2
"""Of the world. One that goes further in a tick was put there."""


class Motion:
    """Call `note` before a tick. The moments within it can then be composed `at` any share."""

    def __init__(self) -> None:
        self.share = 1.0
        self._before: dict[str, dict[type, Array]] = {}
        self._moment: object = None
        self._pictures: dict[object, Tiles] = {}
        self._last_pictures: dict[object, Tiles] = {}
        self._pictured = -1

    def note(self, sim: BaseSimulation) -> None:
        with sim.in_control():
            self._before = {
                name: {
                    kind: table[kind].copy() for kind in (Id, Position, Heading) if kind in table
                }
                for name, table in sim.tables.items()
                if Position in table and 0 < len(table) <= _MOST_ROWS
            }
        self._moment = sim.tick + 1, sim.started
        self._last_pictures = self._pictures if self._pictured == sim.tick else {}
        self._pictures = {}

    @contextlib.contextmanager
    def at(self, sim: BaseSimulation, share: float) -> Iterator[None]:
        """In the block, positions and headings are so far through the last tick. Only look."""
        self._pictured = sim.tick
        if share >= 1 or self._moment != (sim.tick, sim.started):
            yield
            return
        true: list[tuple[Array, Array]] = []
        with sim.in_control():
            try:
                self.share = share
                for name in self._before.keys() & sim.tables.keys():
                    table, before = sim[name], self._before[name]
                    rows, then = _matched(table[Id], before[Id])
                    for kind in (kind for kind in (Position, Heading) if kind in before):
                        column, old = table[kind], before[kind][then]
                        true.append((column, column.copy()))
                        blend = _glided if kind is Position else _turned
                        column[rows] = blend(old, column[rows], share, sim.space)
                yield
            finally:
                self.share = 1.0
                for column, values in true:
                    column[...] = values
                for table in sim.tables.values():
                    table.head.moves += 1  # a layer may have had its neighbours found

    def dissolved(self, place: object, item: Packed | None) -> Packed | None:
        """A layer's picture, coming out of the one that had this `place` at the tick before."""
        if not isinstance(item, Tiles) or item.lag:
            return item
        self._pictures[place], old = item, self._last_pictures.get(place)
        # One that is fitted to a moving view has no counterpart.
        if self.share < 1 and old and old.rect == item.rect and not _look_alike(old, item):
            return (_blended if _can_blend(old, item) else Dissolve)(old, item, self.share)
        return item


def _matched(ids: Array, old_ids: Array) -> tuple[Array | slice, Array | slice]:
    """The rows, now and then, of those that were there at both ticks."""
    if np.array_equal(ids, old_ids):
        return slice(None), slice(None)
    _, rows, then = np.intersect1d(ids, old_ids, assume_unique=True, return_indices=True)
    return rows, then


def _glided(old: Array, new: Array, share: float, space: Space) -> Array:
    corner, size, way = np.array(space[3:]), np.array(space[:2]), new - old
    if is_torus := space.boundary == Boundary.TORUS:
        way -= size * np.rint(way / size)
    way[(np.abs(way) > _LEAP * size).any(axis=1)] = 0
    place: Array = new - (1 - share) * way
    # Rounding can land on the far edge, which no field has a square for.
    return corner + np.minimum((place - corner) % size, size * 0.999999) if is_torus else place


def _turned(old: Array, new: Array, share: float, _: Space) -> Array:
    return np.asarray(new - (1 - share) * ((new - old + math.pi) % math.tau - math.pi))


def _can_blend(old: Picture, new: Picture) -> bool:
    """Its values must be amounts: colours, or what a shader reads with smoothing."""
    forms = [
        (one.rect, one.shader, [(a.shape, a.dtype) for a in (one.pixels, *one.textures.values())])
        for one in (old, new)
    ]
    is_amounts = not new.shader or (new.smooth and "texelFetch" not in new.shader)
    return is_amounts and forms[0] == forms[1]


def _blended(old: Picture, new: Picture, share: float) -> Picture:
    """It is drawn once, where a `Dissolve` is drawn twice, and a shader's contours travel."""

    def mix(before: Array, after: Array) -> Array:
        if after.dtype != np.uint8:
            return np.asarray(before + share * (after - before), after.dtype)
        part: Any = np.uint16(256 * share)
        return np.asarray((before * (256 - part) + after * part + 128) >> 8, np.uint8)

    pairs = zip(new.textures.items(), old.textures.values(), strict=True)
    return replace(
        new,
        pixels=mix(old.pixels, new.pixels),
        textures={name: mix(before, after) for (name, after), before in pairs},
        where=None if old.where is None or new.where is None else old.where | new.where,
    )


def _look_alike(old: Picture, new: Picture) -> bool:
    parts = [[one.pixels, *one.textures.values(), *one.uniforms.values()] for one in (old, new)]
    return len(parts[0]) == len(parts[1]) and all(map(np.array_equal, *parts))
