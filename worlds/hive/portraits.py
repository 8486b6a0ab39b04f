"""An organism's portrait, as it looks close up. What it gained is ringed, what it lost crossed."""

import itertools
from collections.abc import Iterator

import numpy as np

from animalcule import Array, Discs, Drawable, Lines, Picture, rgba

from .organism import Organism, differences
from .painting import UNLISTED
from .rules.cell import Cell
from .rules.grid import MOD_CELL, STEP_X, STEP_Y, Square

_MOST_BEADS, _MOST_PIXELS, _LEAST_REACH = 150, 256, 1.7
_DARK, _LIGHT, _NEW, _LOST = "#0b111bd8", "#ffffffb0", "#ffffff", "#ff7b6b"
_SKIN, _FLESH = "#b9c6dc", "#273246"
_STEPS = np.column_stack([STEP_X, STEP_Y])
SIDES, _CORNERS = _STEPS[:4], _STEPS[4:]


def portrait(organism: Organism, parent: Organism | None) -> Iterator[Drawable]:
    shown = organism.by_place()
    places, (kinds, facings) = np.array(list(shown)), np.array(list(shown.values())).T
    known = {cell.kind: cell.colour for cell in Cell.__subclasses__()}
    colours = rgba([known.get(kind, UNLISTED) for kind in kinds.tolist()])
    yield Discs([(places.min(axis=0) + places.max(axis=0)) / 2], _LEAST_REACH, "#00000000")
    if len(places) > _MOST_BEADS:
        yield _mosaic(places, colours)
    else:
        yield from _membrane(places)
        yield from _organelles(places, kinds, facings, colours)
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


def _membrane(places: Array) -> Iterator[Drawable]:
    """A bright skin round a dark body, with a narrow neck where cells meet only at a corner."""
    one, other = np.nonzero(np.triu(np.abs(places[:, None] - places).max(axis=2) == 1))
    width = np.where((places[one] == places[other]).any(axis=1), 0.94, 0.56)
    for colour, inset in ((_SKIN, 0.0), (_FLESH, 0.06)):
        yield Lines(places[one], places[other], colour, width - 2 * inset)
        yield Discs(places, 0.47 - inset, colour)


def marks_of(kind: int, facing: int) -> list[tuple[Array, float, str, float]]:
    """The discs on a cell that tell its kind: where each is, its radius, colour and `hollow`."""
    if kind == Square.PRODUCER:
        return [(0.11 * corner, 0.075, _LIGHT, 0) for corner in _CORNERS]
    place = 0.13 * SIDES[facing] * (kind == Square.EYE)
    if kind == Square.ARMOR or kind >= MOD_CELL:
        return [(place, 0.2, _LIGHT if kind == Square.ARMOR else _DARK, 0.65)]
    return [(place, 0.075, _LIGHT, 0) if kind == Square.KILLER else (place, 0.17, _DARK, 0)]


def _organelles(places: Array, kinds: Array, facings: Array, colours: Array) -> Iterator[Drawable]:
    spiked = kinds == Square.KILLER
    yield Discs(places, np.where(spiked, 0.2, 0.35), colours, relief=0.45)
    for way, (reach, width) in itertools.product(SIDES, ((0.2, 0.2), (0.33, 0.13), (0.46, 0.06))):
        yield Lines(places[spiked], places[spiked] + reach * way, colours[spiked], width)
    for place, kind, facing in zip(places, kinds, facings, strict=True):
        for offset, radius, colour, hollow in marks_of(kind, facing):
            yield Discs([place + offset], radius, colour, hollow=hollow)
