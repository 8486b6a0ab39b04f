"""What a cell looks like close up: its function shows in its shape as well as its colour."""

import cmath
import math
from collections.abc import Iterator
from itertools import chain

import numpy as np

from animalcule import Array, Discs, Drawable, Lines
from animalcule.systems.places import xy

from .rules.tokens.state import Job

_DARK, _OWN, _PALE = -0.78, 0.0, 0.7
_TEETH = [cmath.rect(1, k * math.tau / 8) for k in range(8)]
_MARKS: dict[Job, list[tuple[complex, complex, float, float]]] = {
    Job.COMPUTATION: [  # lines of code on a screen
        (0, 0, 1.5, -0.55),
        (0.34 - 0.4j, 0.34 + 0.2j, 0.15, _PALE),
        (-0.2j, 0.45j, 0.15, _OWN),
        (-0.34 - 0.4j, -0.34, 0.15, _PALE),
    ],
    Job.MUSCLE: [  # fibres
        (across - half * 1j, across + half * 1j, 0.13, -0.45)
        for across, half in ((-0.6, 0.5), (-0.2, 0.8), (0.2, 0.8), (0.6, 0.5))
    ],
    Job.SCANNER: [(0, 0, 1.3, _DARK), (0, 0, 0.85, _OWN), (0, 0, 0.42, _PALE)],
    Job.SENSOR: [(0.2, 0.2, 1.3, _PALE), (0.4, 0.4, 0.65, _DARK)],
    Job.CONSTRUCTOR: [*((0.9 * way, way, 0.4, _OWN) for way in _TEETH), (0, 0, 0.85, _DARK)],
}
"""Start, end, width and shade. A cell's radius is 1, and the real axis points outwards."""
_JOB = np.array([job for job, marks in _MARKS.items() for _ in marks])
_START, _END, _WIDTH, _SHADE = map(np.array, zip(*chain(*_MARKS.values()), strict=True))


def shaded(colours: Array, shade: Array | float) -> Array:
    """So far towards white or, below 0, towards black."""
    share, mixed = np.reshape(shade, (-1, 1)), colours.copy()
    mixed[:, :3] = colours[:, :3] * (1 - np.abs(share)) + 255 * share.clip(0)
    return mixed


def draw_organs(
    position: Array, radius: Array, colours: Array, jobs: Array, facing: Array, gape: Array | float
) -> Iterator[Drawable]:
    """`facing` is the angle away from each cell's bonds, and `gape` how far a mouth is open."""
    mouths = jobs == Job.DIGESTION
    yield Discs(position[mouths], 0.6 * radius[mouths], shaded(colours[mouths], _DARK))
    yield Discs(position, radius, colours, facing, mouths * (0.4 + 0.45 * gape), relief=0.7)
    rows, marks = np.nonzero(jobs[:, None] == _JOB)
    out = (radius * np.exp(1j * facing))[rows]
    start, end = (position[rows] + xy(out * at[marks]) for at in (_START, _END))
    yield Lines(start, end, shaded(colours[rows], _SHADE[marks]), _WIDTH[marks] * radius[rows])
