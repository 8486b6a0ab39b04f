"""An agent's portrait, in which its genes show. It faces up, on a round patch of its habitat."""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np

from animalcule import Array, Discs, Drawable, Lines, ramp
from animalcule.draw import faded

from .look import DIETS, INK, brightened
from .rules.genes import EARS, EYES, LARGEST_RADIUS, STOMACHS, TINY_RADIUS, Gene
from .rules.genome import Genome
from .wording import changed_traits, turned_eyes

_UP, _MIDDLE = -math.pi / 2, np.zeros((1, 2))
_GROUND = ["#0f2747", "#174064", "#1f5570", "#5c5a3c", "#2c4a2c", "#3c4430", "#4a4a48"]
_MARK, _WHITE = "#ffd24a", "#f4f6fa"
_MOST_TEETH, _MOST_MARKS = 5, 3


def _at(turn: Any, distance: Any) -> Array:
    """Points by their angle, clockwise from ahead."""
    turn, distance = np.broadcast_arrays(np.atleast_1d(turn), distance)
    return np.column_stack([distance * np.sin(turn), -distance * np.cos(turn)])


def _size(genes: Array) -> float:
    """The patch has a radius of 1. Even the tiniest body is drawn large enough to read."""
    return 0.3 + 0.42 * math.sqrt(genes[Gene.RADIUS] / LARGEST_RADIUS)


def portrait(genome: Genome, parent: Genome | None) -> Iterator[Drawable]:
    genes, size = genome.genes, _size(genome.genes)
    tiny = genes[Gene.RADIUS] <= TINY_RADIUS
    eyes, ears = genome.eyes[: EYES // 2 if tiny else EYES], genome.ears[: 1 if tiny else EARS]
    skin = brightened(genes[None, Gene.RED : Gene.BLUE + 1])
    yield Discs(_MIDDLE, 1, ramp(genes[None, Gene.LUNGS], stops=_GROUND))
    cones = faded("#ffffff", min(0.08 + 0.04 * genes[Gene.EYE_GAIN], 0.3))
    behind, unseen = _UP + eyes[:, 0] + math.pi, math.pi - np.maximum(eyes[:, 1], 0.03)
    yield Discs(_MIDDLE.repeat(len(eyes), axis=0), 1, cones, behind, unseen)

    litter = int(genes[Gene.LITTER])
    eggs = _at(math.pi + min(0.2, 2 / litter) * (np.arange(litter) - (litter - 1) / 2), 0.88)
    yield Discs(eggs, 0.085, INK)
    yield Discs(eggs, 0.07, skin, relief=0.8)
    sides, tyre = np.array([-1, 1]) * math.pi / 2, size * (0.22 + 0.3 * genes[Gene.STRENGTH])
    axle, half = _at(sides, 1.02 * size), np.array([0, 0.36 * size])
    yield Lines(axle - half, axle + half, "#707b8c", tyre + 0.035)
    yield Lines(axle - half, axle + half, "#161b24", tyre)
    lobe = size * min(0.08 + 0.04 * genes[Gene.HEARING_GAIN], 0.24)
    yield Discs(_at(ears[:, 0], 1.04 * size), lobe + 0.02, INK)
    yield Discs(_at(ears[:, 0], 1.04 * size), lobe, skin, hollow=0.45)

    yield from _body(genes, size, skin)
    yield Discs(_at(eyes[:, 0], 0.72 * size), 0.2 * size, INK)
    yield Discs(_at(eyes[:, 0], 0.72 * size), 0.17 * size, _WHITE)
    yield Discs(_at(eyes[:, 0], 0.78 * size), 0.09 * size, INK)
    if parent:
        yield from _marks(parent, genome, len(eyes))


def _body(genes: Array, size: float, skin: Array) -> Iterator[Drawable]:
    """The meat stomach widens the jaws and fills them with teeth. Camouflage dapples the skin."""
    meat = float(genes[Gene.MEAT_STOMACH])
    gape = 0.14 + 0.4 * meat
    yield Discs(_MIDDLE, size + 0.03, INK)
    yield Discs(_MIDDLE, size, "#4a0f1c")
    for along in size * (0.88 - 0.15 * np.arange(int(_MOST_TEETH * meat))):
        jaws = np.array([-gape, gape])
        tips = _at(jaws, along) + _at(jaws - np.sign(jaws) * math.pi / 2, 0.3 * along * gape + 0.02)
        yield Discs(tips, 0.26 * size, _WHITE, _UP + jaws - np.sign(jaws) * math.pi / 2, 2.8)
    yield Discs(_MIDDLE, size, skin, _UP, gape, relief=0.7)
    spot = np.arange(int(14 * genes[Gene.CAMOUFLAGE]))
    places = _at(0.9 + spot * 0.618 % 1 * (math.tau - 1.8), size * (0.5 + spot * 0.37 % 0.35))
    yield Discs(places, 0.09 * size, "#00000048")
    belly, stomachs = _at(math.pi, 0.28 * size), genes[STOMACHS] + 1e-6
    shares = stomachs / stomachs.sum()
    facing = math.tau * (shares.cumsum() - shares / 2)
    yield Discs(belly, 0.26 * size, INK)
    colours = list(DIETS.values())
    yield Discs(belly.repeat(3, axis=0), 0.22 * size, colours, facing, math.pi * (1 - shares))


def _marks(parent: Genome, child: Genome, eyes: int) -> Iterator[Drawable]:
    """Ring the parts that changed most. A new size shows as the outline of the old one."""
    size, changed = _size(child.genes), [*changed_traits(parent, child)][:_MOST_MARKS]
    rings = {
        "stomach": (_at(math.pi, 0.28 * size), 0.34 * size),
        "meat stomach": (_at(0, 0.7 * size), 0.42 * size),
        "radius": (_MIDDLE, _size(parent.genes)),
        "litter size": (_at(math.pi, 0.86), 0.14),
        "wheel strength": (_at([-math.pi / 2, math.pi / 2], size), 0.28),
        "favourite elevation": (_MIDDLE, 0.99),
    }
    for part, (places, radius) in rings.items():
        if any(name.endswith(part) for name in changed):
            yield Discs(places, radius, _MARK, hollow=1 - 0.03 / radius)
    turned = child.eyes[:eyes, 0][turned_eyes(parent, child)[:eyes]][:_MOST_MARKS]
    yield Discs(_at(turned, 0.72 * size), 0.27 * size, _MARK, hollow=0.8)
