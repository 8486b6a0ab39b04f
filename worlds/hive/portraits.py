"""An organism's portrait: a bead for each cell. What it gained is ringed, what it lost crossed."""

from collections.abc import Iterator

import numpy as np

from animalcule import Array, Discs, Drawable, Lines, Picture, rgba

from .look import UNLISTED
from .organism import Organism, differences
from .rules.cell import Cell
from .rules.grid import MOD_CELL, STEP_X, STEP_Y, Square

_MOST_BEADS, _MOST_PIXELS, _LEAST_REACH = 150, 256, 1.7
_DARK, _LIGHT, _NEW, _LOST = "#0b111bd8", "#ffffffb0", "#ffffff", "#ff7b6b"
_STEPS = np.column_stack([STEP_X, STEP_Y])
_SIDES, _CORNERS = _STEPS[:4], _STEPS[4:]


def portrait(organism: Organism, parent: Organism | None) -> Iterator[Drawable]:
    shown = organism.by_place()
    places, (kinds, facings) = np.array(list(shown)), np.array(list(shown.values())).T
    known = {cell.kind: cell.colour for cell in Cell.__subclasses__()}
    colours = rgba([known.get(kind, UNLISTED) for kind in kinds.tolist()])
    yield Discs([(places.min(axis=0) + places.max(axis=0)) / 2], _LEAST_REACH, "#00000000")
    if len(places) > _MOST_BEADS:
        yield _mosaic(places, colours)
    else:
        yield from _beads(places, kinds, colours)
        yield from _organelles(places, kinds, facings)
    for place, old, new in (differences(parent, organism) if parent else [])[:_MOST_BEADS]:
        if new:
            yield Discs([place], 0.64, _NEW, hollow=0.88)
        elif old:
            yield Discs([place], 0.42, known.get(old.kind, UNLISTED) + "50")
            yield Lines(place + 0.2 * _CORNERS[:2], place + 0.2 * _CORNERS[2:], _LOST, 0.09)


def _mosaic(places: Array, colours: Array) -> Picture:
    corner = places.min(axis=0)
    side = 1 + int((places - corner).max()) // _MOST_PIXELS
    x, y = ((places - corner) // side).T
    pixels = np.zeros((y.max() + 1, x.max() + 1, 4), np.uint8)
    pixels[y, x] = colours
    return Picture(pixels, rect=(*(corner - 0.5), *(side * np.array(pixels.shape[1::-1]))))


def _beads(places: Array, kinds: Array, colours: Array) -> Iterator[Drawable]:
    """Cells that touch are joined by a neck, and killers have spikes."""
    one, other = np.nonzero(np.abs(places[:, None] - places).max(axis=2) == 1)
    width = np.where((places[one] == places[other]).any(axis=1), 0.5, 0.2)
    shade = (colours[one] * (0.55, 0.55, 0.55, 1)).astype(np.uint8)
    yield Lines(places[one], 0.6 * places[one] + 0.4 * places[other], shade, width)
    for way in (*_SIDES, *(0.62 * _CORNERS)):
        spiked = kinds == Square.KILLER
        yield Lines(places[spiked], places[spiked] + 0.56 * way, colours[spiked], 0.09)
    yield Discs(places, np.where(kinds == Square.KILLER, 0.38, 0.45), colours, relief=0.45)


def _organelles(places: Array, kinds: Array, facings: Array) -> Iterator[Drawable]:
    def of(kind: Square) -> Array:
        return np.asarray(places[kinds == kind])

    yield Discs(of(Square.MOUTH), 0.2, _DARK)
    for corner in _CORNERS:
        yield Discs(of(Square.PRODUCER) + 0.12 * corner, 0.09, _LIGHT)
    yield Discs(of(Square.KILLER), 0.1, _LIGHT)
    yield Discs(of(Square.ARMOR), 0.27, _LIGHT, hollow=0.72)
    pupils = of(Square.EYE) + 0.17 * _SIDES[facings[kinds == Square.EYE]]
    yield Discs(pupils, 0.22, "#0b111b")
    yield Discs(pupils - 0.07, 0.055, "#ffffff")
    for wing in ((-0.17, 0.1), (0.17, 0.1)):
        yield Lines(of(Square.MOVER) - (0, 0.12), of(Square.MOVER) + wing, _DARK, 0.12)
    yield Discs(places[kinds >= MOD_CELL], 0.22, _DARK, hollow=0.55)
