"""How an agent's genes, eyes and ears are crossed and mutated."""

import math

import numpy as np

from animalcule import Array

from .genes import EARS, EYES, HIGHEST, LOWEST, Gene
from .genome import Genome

Rng = np.random.Generator

# A gene's chance is a multiple of the chance gene. Its step is a constant plus a multiple of the
# size gene.
_STEPS = {
    Gene.SPECIES: (10, 0.5, 50),
    Gene.KIN_RANGE: (5, 1, 3),
    Gene.BRAIN_MUTATION_CHANCE: (0, 0.006, 0),
    Gene.BRAIN_MUTATION_SIZE: (0, 0.002, 0),
    Gene.GENE_MUTATION_CHANCE: (0, 0.006, 0),
    Gene.GENE_MUTATION_SIZE: (0, 0.002, 0),
    Gene.RADIUS: (8, 0, 16),
    Gene.RED: (4, 0, 2),
    Gene.GREEN: (4, 0, 2),
    Gene.BLUE: (4, 0, 2),
    Gene.CAMOUFLAGE: (2, 0, 1),
    Gene.STRENGTH: (1, 0, 4),
    Gene.WARMTH: (2, 0, 0.5),
    Gene.LUNGS: (2, 0, 0.5),
    Gene.LITTER: (0.5, 0.1, 50),
    Gene.SEXUAL_BIAS: (4, 0, 5),
    Gene.METABOLISM: (0.5, 0, 2),
    Gene.PLANT_STOMACH: (6, 0, 2),
    Gene.FRUIT_STOMACH: (6, 0, 2),
    Gene.MEAT_STOMACH: (6, 0, 2),
    Gene.CLOCK_1: (1, 0, 1),
    Gene.CLOCK_2: (1, 0, 1),
    Gene.EYE_GAIN: (1, 0, 4),
    Gene.CELL_SIGHT_GAIN: (1, 0, 4),
    Gene.HEARING_GAIN: (1, 0, 4),
    Gene.BLOOD_GAIN: (1, 0, 4),
    Gene.SMELL_GAIN: (1, 0, 4),
}
_CHANCE, _LEAST_STEP, _STEP = np.array([_STEPS[gene] for gene in Gene]).T
_RATES = slice(Gene.BRAIN_MUTATION_CHANCE, Gene.GENE_MUTATION_SIZE + 1)
_CHANCE_OF_RATES = (0.16, 0.08, 0.16, 0.08)
_SET_FOR_LIFE = [Gene.SPECIES, Gene.RADIUS, Gene.LUNGS, Gene.LITTER]


def _steps(values: Array, rng: Rng, chances: Array, sizes: Array) -> Array:
    return np.asarray((rng.random(values.shape) < chances) * sizes * rng.normal(size=values.shape))


def mutate_traits(
    genome: Genome, rng: Rng, species_drift: float = 1.0, alive: bool = False
) -> None:
    """In a living agent the changes are rarer and smaller, and its build is settled."""
    genes = genome.genes
    chance = float(genes[Gene.GENE_MUTATION_CHANCE]) / (2 if alive else 1)
    size = float(genes[Gene.GENE_MUTATION_SIZE]) / (4 if alive else 1)
    chances, sizes = _CHANCE * chance, _STEP * size
    chances[_RATES] = _CHANCE_OF_RATES
    sizes[Gene.KIN_RANGE] *= genes[Gene.KIN_RANGE] + 1
    sizes += _LEAST_STEP
    sizes[Gene.SPECIES] *= species_drift
    if alive:
        chances[_SET_FOR_LIFE] = 0
    genes += _steps(genes, rng, chances, sizes)
    genes[_RATES] = abs(genes[_RATES])
    genes.clip(LOWEST, HIGHEST, out=genes)
    _mutate_eyes(genome.eyes, rng, chance, size)
    _mutate_ears(genome.ears, rng, chance, size)


def _mutate_eyes(eyes: Array, rng: Rng, chance: float, size: float) -> None:
    eyes += _steps(eyes, rng, np.array(chance), np.array([4 * size, size]))
    for eye, mirrors in zip(
        *(rng.random((EYES, 2)) < (chance / 60, chance / 40)).nonzero(), strict=True
    ):
        eyes[eye, 0] = eyes[rng.integers(EYES), 0] * (-1 if mirrors else 1)
    eyes[:, 0] %= math.tau
    eyes[:, 1] = np.minimum(abs(eyes[:, 1]), math.pi / 2)


def _mutate_ears(ears: Array, rng: Rng, chance: float, size: float) -> None:
    ears += _steps(ears, rng, chance * np.array([1, 0.5, 0.5]), size * np.array([4, 2, 2]))
    ears[:, 0] %= math.tau
    ears[:, 1:] = np.sort(ears[:, 1:].clip(0, 1))


def cross_traits(child: Genome, father: Genome, rng: Rng) -> None:
    """Take each gene, eye and ear from either parent. `child` begins as a copy of its mother."""
    np.copyto(child.genes, father.genes, where=rng.random(len(Gene)) < 0.5)
    np.copyto(child.eyes, father.eyes, where=rng.random((EYES, 1)) < 0.5)
    np.copyto(child.ears, father.ears, where=rng.random((EARS, 1)) < 0.5)
