"""Genomes change in the table: by crossover and mutation at birth, and by mutation in life."""

from typing import Annotated, NamedTuple

from animalcule import (
    Array,
    Emit,
    Id,
    Param,
    Phase,
    Position,
    Random,
    Read,
    Write,
    WritePool,
    kernel,
    system,
)

from .body import Mutated
from .brain_heredity import (
    Brain,
    Reflexes,
    cross_brains,
    mutate_brain,
    mutate_living_brain,
    set_wiring,
)
from .brain_state import Boxes, BoxMatings, Wiring
from .climate import Climate, Weather
from .gene_heredity import cross_traits, mutate_traits
from .genes import Ears, Eyes, Gene, Genes
from .spare_slots import Spares

_MUTATE_EVERY = 16


class Heredity(NamedTuple):
    budding_cost: Annotated[float, Param(0, 2, "health, for a mother of radius 10")] = 0.2
    species_drift: Annotated[float, Param(0, 100, "multiplies steps of the species tag")] = 1.0
    sprouting: Annotated[float, Param(0, 200, "multiplies tries at a new connection")] = 1.0
    reflexes: Reflexes = 0.0


class Genomes(NamedTuple):
    genes: Write[Genes]
    eyes: Write[Eyes]
    ears: Write[Ears]
    boxes: Write[Boxes]
    box_matings: Write[BoxMatings]
    wiring: WritePool[Wiring]
    spares: Read[Spares]


@kernel(allocates=True)
def _brain(genomes: Genomes, row: int, wiring: Array) -> Brain:
    genes = genomes.genes[row]
    chance, size = genes[Gene.BRAIN_MUTATION_CHANCE], genes[Gene.BRAIN_MUTATION_SIZE]
    return Brain(genomes.boxes[row], genomes.box_matings[row], wiring, 1.0 * chance, 1.0 * size)


@kernel(allocates=True, apart=True, rare=True)
def vary(genomes: Genomes, row: int, father: int, dice: Random, rules: Heredity) -> None:
    """The changes at birth. `father` is a row, or -1."""
    genes, eyes, ears, wiring = genomes.genes, genomes.eyes, genomes.ears, genomes.wiring.of(row)
    if father >= 0:
        cross_traits(genes, eyes, ears, row, father, dice.fork(row, 0))
        his = _brain(genomes, father, genomes.wiring.of(father))
        wiring = cross_brains(_brain(genomes, row, wiring), his, dice.fork(row, 1))
    brain = _brain(genomes, row, wiring)
    wiring = mutate_brain(brain, dice.fork(row, 2), rules.sprouting, genomes.spares, rules.reflexes)
    set_wiring(genomes.wiring, row, wiring)
    mutate_traits(genes[row], eyes[row], ears[row], dice.fork(row, 3), rules.species_drift, False)


@kernel(allocates=True, rare=True)
def _vary_in_life(genomes: Genomes, row: int, dice: Random, mutagen: float) -> None:
    brain = _brain(genomes, row, genomes.wiring.of(row))
    genomes.wiring.resize(row, len(mutate_living_brain(brain, dice.fork(row, 0), mutagen)))
    mutate_traits(genomes.genes[row], genomes.eyes[row], genomes.ears[row], dice, 1.0, True)


@system(Phase.LIVE, every=_MUTATE_EVERY)
def mutate_living(
    ids: Read[Id],
    position: Read[Position],
    genomes: Genomes,
    climate: Read[Climate],
    random: Random,
    mutated: Emit[Mutated],
    live_mutation: Annotated[
        float, Param(0, 0.01, "chance per agent and tick", slider=(0, 0.001))
    ] = 1e-4,
) -> None:
    """Now and then, nudge a living agent's brain and genes."""
    for i in range(len(ids)):
        if random.uniform(ids[i], 0) < _MUTATE_EVERY * live_mutation:
            _vary_in_life(genomes, i, random.fork(ids[i], 1), climate[Weather.MUTAGEN])
            mutated.emit(ids[i], position[i, 0], position[i, 1], -1, 0.0)
