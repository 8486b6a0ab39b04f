"""An agent's heritable traits, apart from its brain."""

import enum
import math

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

_LIMITS = {
    Gene.SPECIES: (-1e6, 1e6),
    Gene.KIN_RANGE: (0, 20_000),
    Gene.RADIUS: (1, LARGEST_RADIUS),
    Gene.STRENGTH: (0.01, 1),
    Gene.LITTER: (1, 16),
    Gene.SEXUAL_BIAS: (-1, 1),
    Gene.CLOCK_1: (2, 1000),
    Gene.CLOCK_2: (2, 1000),
} | {gene: (0, 20) for gene in Gene if gene.name.endswith("GAIN")}
LOWEST, HIGHEST = np.array([_LIMITS.get(gene, (0, 1)) for gene in Gene], np.float32).T.copy()
"""Copied, since a kernel that holds a strided array cannot be cached."""

_PLAIN = {Gene.SPECIES: 0, Gene.KIN_RANGE: 450, Gene.RADIUS: USUAL_RADIUS, Gene.SEXUAL_BIAS: -1}
_PLAIN |= {Gene.PLANT_STOMACH: 1, Gene.FRUIT_STOMACH: 0, Gene.MEAT_STOMACH: 0}
_PLAIN_GENES = np.clip([_PLAIN.get(gene, 0.5) for gene in Gene], LOWEST, HIGHEST)


class Genes(Component, shape=Gene, default=_PLAIN_GENES, inherit=True):
    """Heritable traits. Warmth and lungs are the temperature and the elevation that suit it."""


class Eyes(Component, shape=(EYES, 2), within=(0, math.tau), inherit=True):
    """Each eye's direction, clockwise from ahead, and its half-angle of view."""


class Ears(Component, shape=(EARS, 3), within=(0, math.tau), inherit=True):
    """Each ear's direction, and the lowest and highest tones that it hears."""


def diet_of(genes: Array) -> Array:
    """The largest stomach names the `Diet`."""
    return np.asarray(genes[..., STOMACHS].argmax(axis=-1))


def habitat_of(genes: Array) -> Array:
    lungs = genes[..., Gene.LUNGS]
    return np.asarray((lungs > SEA_LUNGS).astype(np.int64) + (lungs >= 0.55))
