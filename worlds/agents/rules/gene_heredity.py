"""How an agent's genes, eyes and ears are crossed and mutated."""

import math

import numpy as np

from animalcule import Array, Random, kernel

from .chance import happens, step
from .genes import EARS, EYES, HIGHEST, LOWEST, MUTATION, Gene

_CHANCE, _LEAST_STEP, _STEP = MUTATION.T.copy()
_CHANCE_OF_RATES = np.zeros(len(Gene))
_CHANCE_OF_RATES[Gene.BRAIN_MUTATION_CHANCE : Gene.GENE_MUTATION_SIZE + 1] = 0.16, 0.08, 0.16, 0.08
_SET_FOR_LIFE = np.isin(list(Gene), [Gene.SPECIES, Gene.RADIUS, Gene.LUNGS, Gene.LITTER])


@kernel
def mutate_traits(
    genes: Array, eyes: Array, ears: Array, dice: Random, species_drift: float, alive: bool
) -> None:
    """In a living agent the changes are rarer and smaller, and its build is settled."""
    chance = genes[Gene.GENE_MUTATION_CHANCE] / (2 if alive else 1)
    size = genes[Gene.GENE_MUTATION_SIZE] / (4 if alive else 1)
    for gene in range(len(genes)):
        if alive and _SET_FOR_LIFE[gene]:
            continue
        scale = genes[gene] + 1 if gene == Gene.KIN_RANGE else 1
        stride = _LEAST_STEP[gene] + _STEP[gene] * size * scale
        stride *= species_drift if gene == Gene.SPECIES else 1
        odds = _CHANCE[gene] * chance + _CHANCE_OF_RATES[gene]
        value = genes[gene] + step(dice, gene, 0, odds, stride)
        value = abs(value) if _CHANCE_OF_RATES[gene] else value
        genes[gene] = min(max(value, LOWEST[gene]), HIGHEST[gene])
    _mutate_eyes(eyes, dice.fork(-1, 1), chance, size)
    _mutate_ears(ears, dice.fork(-1, 2), chance, size)


@kernel(inline=True)
def _direction(angle: float) -> float:
    return angle - math.tau * np.floor(angle / math.tau)  # type: ignore[no-any-return]


@kernel
def _mutate_eyes(eyes: Array, dice: Random, chance: float, size: float) -> None:
    for eye in range(EYES):
        direction = eyes[eye, 0] + step(dice, eye, 0, chance, 4 * size)
        if happens(dice, eye, 1, chance / 60):
            direction = eyes[dice.below(EYES, eye, 2), 0]
        if happens(dice, eye, 3, chance / 40):
            direction = -eyes[dice.below(EYES, eye, 4), 0]
        eyes[eye, 0] = _direction(direction)
        eyes[eye, 1] = min(abs(eyes[eye, 1] + step(dice, eye, 5, chance, size)), math.pi / 2)


@kernel
def _mutate_ears(ears: Array, dice: Random, chance: float, size: float) -> None:
    for ear in range(EARS):
        ears[ear, 0] = _direction(ears[ear, 0] + step(dice, ear, 0, chance, 4 * size))
        low = min(max(ears[ear, 1] + step(dice, ear, 1, chance / 2, 2 * size), 0.0), 1.0)
        high = min(max(ears[ear, 2] + step(dice, ear, 2, chance / 2, 2 * size), 0.0), 1.0)
        ears[ear, 1], ears[ear, 2] = min(low, high), max(low, high)


@kernel
def cross_traits(
    genes: Array, eyes: Array, ears: Array, child: int, father: int, dice: Random
) -> None:
    """Take each gene, eye and ear from either parent. `child` begins as a copy of its mother."""
    for gene in range(genes.shape[1]):
        if happens(dice, gene, 0, 0.5):
            genes[child, gene] = genes[father, gene]
    for draw, organs in enumerate((eyes, ears)):
        for organ in range(organs.shape[1]):
            if happens(dice, organ, 1 + draw, 0.5):
                for k in range(organs.shape[2]):
                    organs[child, organ, k] = organs[father, organ, k]
