"""A machine's portrait: beads on bonds, with each program spelt round its cell in rays."""

import math
import zlib
from collections.abc import Iterator

import numpy as np

from animalcule import Array, Discs, Drawable, Lines, Position, categories, hues

from .blueprint import Blueprint
from .comparison import Part, counterparts, parts_of
from .look import FUNCTION_COLOURS, TOKEN_COLOUR
from .rules.softbody.matter import Bonds
from .rules.tokens.interpreter import MOST_INSTRUCTIONS
from .rules.tokens.state import Host, Job

_BEAD = 0.42
_MARK = "#ffffff"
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

    yield Discs([(0, 0)], float(np.abs(points).max()) + 2.4 * _BEAD, "#4f8dff12")
    near, slots = np.nonzero(machine.cells[Bonds] > np.arange(len(parts))[:, None])
    yield Lines(_xy(points[near]), _xy(points[machine.cells[Bonds][near, slots]]), "#cddaf0be", 0.2)
    yield Discs(_xy(points[changed]), 1.45 * _BEAD, f"{_MARK}40")
    yield Discs(_xy(points), _BEAD, categories(jobs, [*FUNCTION_COLOURS.values()]), relief=0.75)
    yield Discs(_xy(points[changed]), 1.45 * _BEAD, _MARK, hollow=0.88)
    for row, part in enumerate(parts if len(parts) <= _MOST_SPELT else ()):
        yield from _rays(part, was.get(row, part), points[row])
    yield Discs(_xy(points[machine.tokens[Host]]), 0.36 * _BEAD, TOKEN_COLOUR)


def _rays(part: Part, was: Part, centre: complex) -> Iterator[Drawable]:
    """One for each line, clockwise, with a colour and a length that its text alone decides."""
    keys = np.array([zlib.crc32(line.encode()) % 997 for line in part.lines], int)
    sweep = (np.arange(len(keys)) / (MOST_INSTRUCTIONS - 1) - 0.5) * 0.9 * math.pi
    way = _BEAD * np.exp(1j * (np.angle(centre) + sweep))
    new = np.array([(line,) != was.lines[k : k + 1] for k, line in enumerate(part.lines)], bool)
    start, end = centre + 1.25 * way, centre + np.where(new, 2.4, 1.55 + 0.65 * keys / 997) * way
    yield Lines(_xy(start), _xy(end), hues(keys, 0.7), 0.075)
    yield Lines(_xy(start[new]), _xy(end[new]), _MARK, 0.13)


def _xy(points: Array) -> Array:
    return np.column_stack([points.real, points.imag])
