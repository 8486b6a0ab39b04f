"""An agent's heritable traits, apart from its brain."""

import enum
import math
from typing import NamedTuple

import numpy as np

from animalcule import Array, Component

EYES, EARS = 6, 4
LARGEST_RADIUS = 40.0
USUAL_RADIUS = 10.0
TINY_RADIUS = 5.0
"""At this size or less an agent has half its eyes, one ear, one clock and no spike."""
SEA_LUNGS = 0.35
"""Up to this, an agent is aquatic."""


class Gene(enum.IntEnum):
    SPECIES = 0
    KIN_RANGE = enum.auto()
    BRAIN_MUTATION_CHANCE = enum.auto()
    BRAIN_MUTATION_SIZE = enum.auto()
    GENE_MUTATION_CHANCE = enum.auto()
    GENE_MUTATION_SIZE = enum.auto()
    RADIUS = enum.auto()
    RED = enum.auto()
    GREEN = enum.auto()
    BLUE = enum.auto()
    CAMOUFLAGE = enum.auto()
    STRENGTH = enum.auto()
    WARMTH = enum.auto()
    LUNGS = enum.auto()
    LITTER = enum.auto()
    SEXUAL_BIAS = enum.auto()
    METABOLISM = enum.auto()
    PLANT_STOMACH = enum.auto()
    FRUIT_STOMACH = enum.auto()
    MEAT_STOMACH = enum.auto()
    CLOCK_1 = enum.auto()
    CLOCK_2 = enum.auto()
    EYE_GAIN = enum.auto()
    CELL_SIGHT_GAIN = enum.auto()
    HEARING_GAIN = enum.auto()
    BLOOD_GAIN = enum.auto()
    SMELL_GAIN = enum.auto()


class Diet(enum.IntEnum):
    HERBIVORE = 0
    FRUGIVORE = 1
    CARNIVORE = 2


class Habitat(enum.IntEnum):
    AQUATIC = 0
    AMPHIBIAN = 1
    TERRESTRIAL = 2


STOMACHS = slice(Gene.PLANT_STOMACH, Gene.MEAT_STOMACH + 1)


class _Rule(NamedTuple):
    mutation: tuple[float, float, float]
    """Its chance over the chance gene, its least step, and its further step over the size gene."""
    limits: tuple[float, float] = (0, 1)
    founders: tuple[float, float] = (0, 1)
    default: float = 0.5


_RULES = {
    Gene.SPECIES: _Rule((10, 0.5, 50), limits=(-1e6, 1e6), founders=(-9000, 9000), default=0),
    Gene.KIN_RANGE: _Rule((5, 1, 3), limits=(0, 20_000), founders=(1, 899), default=450),
    Gene.BRAIN_MUTATION_CHANCE: _Rule((0, 0.006, 0)),
    Gene.BRAIN_MUTATION_SIZE: _Rule((0, 0.002, 0)),
    Gene.GENE_MUTATION_CHANCE: _Rule((0, 0.006, 0)),
    Gene.GENE_MUTATION_SIZE: _Rule((0, 0.002, 0)),
    Gene.RADIUS: _Rule((8, 0, 16), limits=(1, LARGEST_RADIUS), founders=(2, 22), default=10),
    Gene.RED: _Rule((4, 0, 2)),
    Gene.GREEN: _Rule((4, 0, 2)),
    Gene.BLUE: _Rule((4, 0, 2)),
    Gene.CAMOUFLAGE: _Rule((2, 0, 1), founders=(-0.25, 0.5)),
    Gene.STRENGTH: _Rule((1, 0, 4), limits=(0.01, 1), founders=(0.01, 1)),
    Gene.WARMTH: _Rule((2, 0, 0.5)),
    Gene.LUNGS: _Rule((2, 0, 0.5)),
    Gene.LITTER: _Rule((0.5, 0.1, 50), limits=(1, 16), founders=(1, 8), default=1),
    Gene.SEXUAL_BIAS: _Rule((4, 0, 5), limits=(-1, 1), founders=(-1, -1), default=-1),
    Gene.METABOLISM: _Rule((0.5, 0, 2), founders=(0.25, 0.75)),
    Gene.PLANT_STOMACH: _Rule((6, 0, 2), default=1),
    Gene.FRUIT_STOMACH: _Rule((6, 0, 2), default=0),
    Gene.MEAT_STOMACH: _Rule((6, 0, 2), default=0),
    Gene.CLOCK_1: _Rule((1, 0, 1), limits=(2, 1000), founders=(5, 100), default=2),
    Gene.CLOCK_2: _Rule((1, 0, 1), limits=(2, 1000), founders=(5, 100), default=2),
    Gene.EYE_GAIN: _Rule((1, 0, 4), limits=(0, 20), founders=(0.3, 4)),
    Gene.CELL_SIGHT_GAIN: _Rule((1, 0, 4), limits=(0, 20), founders=(0.3, 4)),
    Gene.HEARING_GAIN: _Rule((1, 0, 4), limits=(0, 20), founders=(0.1, 3)),
    Gene.BLOOD_GAIN: _Rule((1, 0, 4), limits=(0, 20), founders=(0.1, 3)),
    Gene.SMELL_GAIN: _Rule((1, 0, 4), limits=(0, 20), founders=(0.01, 1)),
}
MUTATION, _LIMITS, FOUNDERS, _DEFAULTS = map(np.array, zip(*_RULES.values(), strict=True))
LOWEST, HIGHEST = _LIMITS.astype(np.float32).T.copy()
"""Copied, since a kernel that holds a strided array cannot be cached."""


class Genes(Component, shape=Gene, default=_DEFAULTS, inherit=True):
    """Heritable traits. Warmth and lungs are the temperature and the elevation that suit it."""


class Eyes(Component, shape=(EYES, 2), within=(0, math.tau), inherit=True):
    """Each eye's direction, clockwise from ahead, and its half-angle of view."""


class Ears(Component, shape=(EARS, 3), within=(0, math.tau), inherit=True):
    """Each ear's direction, and the lowest and highest tones that it hears."""


def diet_of(genes: Array) -> Array:
    """The largest stomach names the `Diet`."""
    return np.asarray(genes[..., STOMACHS].argmax(axis=-1))


def open_eyes(genes: Array) -> Array:
    """Which eyes work, along the last axis."""
    return np.asarray((genes[..., Gene.RADIUS, None] > TINY_RADIUS) | (np.arange(EYES) < EYES // 2))


def habitat_of(genes: Array) -> Array:
    lungs = genes[..., Gene.LUNGS]
    return np.asarray((lungs > SEA_LUNGS).astype(np.int64) + (lungs >= 0.55))
