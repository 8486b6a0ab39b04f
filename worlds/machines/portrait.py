"""A machine's portrait: its cells in their membrane, with each program spelt round its cell."""

import math
import zlib
from collections.abc import Iterator
from typing import Any

import numpy as np

from animalcule import Array, Discs, Drawable, Lines, Picture, Position, categories, hues
from animalcule.draw import faded
from animalcule.systems.places import xy

from .blueprint import Blueprint
from .comparison import Part, counterparts, parts_of
from .look import FUNCTION_COLOURS, TOKEN_COLOUR
from .organs import draw_organs
from .rules.softbody.matter import Bonds
from .rules.tokens.interpreter import MOST_INSTRUCTIONS
from .rules.tokens.state import Host, Job
from .water import SKIN_EDGE, SKIN_RADIUS

_BEAD = 0.42
_MARK, _SKIN = "#ffffff", "#5f9dff"
_MEMBRANE_TEXELS = 256
_MOST_SPELT = 64
"""In a larger body the rays would be too fine to see."""


def draw_machine(machine: Blueprint, parent: Blueprint | None) -> Iterator[Drawable]:
    """Its mouth is at the top. A cell that is not the parent's is ringed, and a new line lit."""
    parts, points = parts_of(machine), machine.cells[Position] @ [1, 1j]
    jobs = np.array([part.job for part in parts])
    points = points * -1j * np.exp(-1j * np.angle(points[(jobs == Job.DIGESTION).argmax()]))
    elders = parts_of(parent) if parent else parts
    was = {row: elders[old] for row, old in counterparts(elders, parts).items()}
    changed = [row for row, part in enumerate(parts) if row not in was or was[row][1:] != part[1:]]

    if len(parts) <= _MOST_SPELT:
        yield _membrane(points)
    near, slots = np.nonzero(machine.cells[Bonds] > np.arange(len(parts))[:, None])
    yield Lines(xy(points[near]), xy(points[machine.cells[Bonds][near, slots]]), "#cddaf0be", 0.2)
    yield Discs(xy(points[changed]), 1.45 * _BEAD, f"{_MARK}40")
    colours, bonds = categories(jobs, [*FUNCTION_COLOURS.values()]), machine.cells[Bonds]
    facing = np.angle(((points[:, None] - points[bonds]) * (bonds >= 0)).sum(axis=1))
    yield from draw_organs(xy(points), np.full(len(parts), _BEAD), colours, jobs, facing, 0.5)
    yield Discs(xy(points[changed]), 1.45 * _BEAD, _MARK, hollow=0.88)
    for row, part in enumerate(parts if len(parts) <= _MOST_SPELT else ()):
        yield from _rays(part, was.get(row, part), points[row])
    yield Discs(xy(points[machine.tokens[Host]]), 0.36 * _BEAD, TOKEN_COLOUR)


def _rays(part: Part, was: Part, centre: complex) -> Iterator[Drawable]:
    """One for each line, clockwise, with a colour and a length that its text alone decides."""
    keys = np.array([zlib.crc32(line.encode()) % 997 for line in part.lines], int)
    sweep = (np.arange(len(keys)) / (MOST_INSTRUCTIONS - 1) - 0.5) * 0.9 * math.pi
    way = _BEAD * np.exp(1j * (np.angle(centre) + sweep))
    new = np.array([(line,) != was.lines[k : k + 1] for k, line in enumerate(part.lines)], bool)
    start, end = centre + 1.25 * way, centre + np.where(new, 2.4, 1.55 + 0.65 * keys / 997) * way
    yield Lines(xy(start), xy(end), hues(keys, 0.7), 0.075)
    yield Lines(xy(start[new]), xy(end[new]), _MARK, 0.13)


def _membrane(points: Array) -> Picture:
    """The contour that the water draws round a living body."""
    middle = complex(*(xy(points).min(axis=0) + xy(points).max(axis=0)) / 2)
    half = float(np.abs(xy(points - middle)).max()) + 1.1
    steps = np.linspace(-half, half, _MEMBRANE_TEXELS)
    grid = middle + steps + 1j * steps[:, None]
    depth: Any = (
        sum((1 - np.abs((grid - at) / SKIN_RADIUS) ** 2).clip(0) ** 3 for at in points) - SKIN_EDGE
    )
    opacity = (depth * 8).clip(0, 1) * (0.2 + 0.8 * (1 - 1.8 * depth).clip(0, 1) ** 3)
    rect = middle.real - half, middle.imag - half, 2 * half, 2 * half
    return Picture(faded(_SKIN, opacity), rect=rect)
