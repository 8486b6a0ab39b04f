"""An agent's portrait, in which its genes show. It faces up, on a round patch of its habitat."""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np

from animalcule import Array, Discs, Drawable, Sprites, ramp
from animalcule.draw import faded

from .anatomy import Pose, bodies, brightened, eye_places
from .art import Part, sheet
from .rules.genes import EYES, LARGEST_RADIUS, TINY_RADIUS, Gene
from .rules.genome import Genome
from .wording import changed_traits, turned_eyes

_UP, _MIDDLE = -math.pi / 2, np.zeros((1, 2))
_GROUND = ["#0f2747", "#174064", "#1f5570", "#5c5a3c", "#2c4a2c", "#3c4430", "#4a4a48"]
_MARK, _MOST_MARKS = "#ffd24a", 3
_NEST = 2.7
"""The angle of its first egg."""


def _at(turn: Any, distance: Any) -> Array:
    """Points by their angle, clockwise from ahead."""
    turn, distance = np.broadcast_arrays(np.atleast_1d(turn), distance)
    return np.column_stack([distance * np.sin(turn), -distance * np.cos(turn)])


def _size(genes: Array) -> float:
    """The patch has a radius of 1. Even the tiniest body is drawn large enough to read."""
    return 0.28 + 0.26 * math.sqrt(genes[Gene.RADIUS] / LARGEST_RADIUS)


def portrait(genome: Genome, parent: Genome | None) -> Iterator[Drawable]:
    genes, size = genome.genes, _size(genome.genes)
    eyes = genome.eyes[: EYES // 2 if genes[Gene.RADIUS] <= TINY_RADIUS else EYES]
    skin = brightened(genes[None, Gene.RED : Gene.BLUE + 1])
    yield Discs(_MIDDLE, 1, ramp(genes[None, Gene.LUNGS], stops=_GROUND))
    cones = faded("#ffffff", min(0.04 + 0.02 * genes[Gene.EYE_GAIN], 0.2))
    behind, unseen = _UP + eyes[:, 0] + math.pi, math.pi - np.maximum(eyes[:, 1], 0.03)
    yield Discs(_MIDDLE.repeat(len(eyes), axis=0), 1, cones, behind, unseen)
    litter = int(genes[Gene.LITTER])
    eggs = _at(_NEST - min(0.17, 1.4 / litter) * np.arange(litter), 0.88)
    yield Sprites(sheet(), eggs, 0.085, Part.EGG, skin, _UP)
    organs = genes[None], genome.eyes[None], genome.ears[None]
    yield bodies(_MIDDLE, np.array([_UP]), np.array([size]), organs, skin, Pose())
    if parent:
        yield from _marks(parent, genome, len(eyes))


def _marks(parent: Genome, child: Genome, eyes: int) -> Iterator[Drawable]:
    """Ring the parts that changed most. A new size shows as the outline of the old one."""
    size, changed = _size(child.genes), [*changed_traits(parent, child)][:_MOST_MARKS]
    rings = {
        "stomach": (_at(0, 1.15 * size), 0.6 * size),
        "radius": (_MIDDLE, _size(parent.genes)),
        "litter size": (_at(_NEST, 0.86), 0.14),
        "wheel strength": (_at([-math.pi / 2, math.pi / 2], 1.25 * size), 0.45 * size),
        "favourite elevation": (_MIDDLE, 0.99),
    }
    for part, (places, radius) in rings.items():
        if any(name.endswith(part) for name in changed):
            yield Discs(places, radius, _MARK, hollow=1 - 0.03 / radius)
    turned = turned_eyes(parent, child)[:eyes].nonzero()[0][:_MOST_MARKS]
    places = size * eye_places(child.eyes)[turned]
    yield Discs(_at(np.angle(places), abs(places)), 0.27 * size, _MARK, hollow=0.8)
