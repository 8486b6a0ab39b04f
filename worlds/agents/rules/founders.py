"""Random founders: the search that finds a first brain able to live."""

import math
from typing import Annotated, NamedTuple

import numpy as np

from animalcule import Array, Clock, Param, Phase, Random, Simulation, maths, system

from .births import emit_at, found_lineage
from .body import DayLength, Health, Spawned
from .brain_heredity import Reflexes, pruned, random_boxes, random_wiring
from .brain_state import BOXES, MOST_CONNECTIONS
from .climate import DAYS_IN_AN_EPOCH, Climate, temperatures
from .genes import EARS, EYES, HIGHEST, LOWEST, STOMACHS, Diet, Gene
from .genome import Genome
from .ground import BEACH, CELL, Elevation, cell_at
from .growth import Closed
from .spare_slots import SlotNames

Rng = np.random.Generator
Point = tuple[float, float]

_UNIFORM = {
    Gene.SPECIES: (-9000, 9000),
    Gene.KIN_RANGE: (1, 899),
    Gene.RADIUS: (2, 22),
    Gene.CAMOUFLAGE: (-0.25, 0.5),
    Gene.STRENGTH: (0.01, 1),
    Gene.LITTER: (1, 8),
    Gene.SEXUAL_BIAS: (-1, -1),
    Gene.METABOLISM: (0.25, 0.75),
    Gene.CLOCK_1: (5, 100),
    Gene.CLOCK_2: (5, 100),
    Gene.EYE_GAIN: (0.3, 4),
    Gene.CELL_SIGHT_GAIN: (0.3, 4),
    Gene.HEARING_GAIN: (0.1, 3),
    Gene.BLOOD_GAIN: (0.1, 3),
    Gene.SMELL_GAIN: (0.01, 1),
}
_FROM, _TO = np.array([_UNIFORM.get(gene, (0, 1)) for gene in Gene]).T
_SITES_TRIED = 64


class Founders(NamedTuple):
    founder_connections: Annotated[
        int, Param(0, MOST_CONNECTIONS, "drawn for a random brain", slider=(0, 500))
    ] = 360
    reflexes: Reflexes = 0.0
    eye_spread: Annotated[float, Param(0, 360, "most degrees from ahead to a founder's eye")] = (
        360.0
    )
    brain_mutation_chance: Annotated[float, Param(0, 1, "a founder's gene", slider=(0, 0.3))] = 0.03
    brain_mutation_size: Annotated[float, Param(0, 1, "a founder's gene")] = 0.01
    gene_mutation_chance: Annotated[float, Param(0, 1, "a founder's gene", slider=(0, 0.3))] = 0.05
    gene_mutation_size: Annotated[float, Param(0, 1, "a founder's gene", slider=(0, 0.3))] = 0.03
    land_spawns: Annotated[bool, Param(help="let founders appear on land too")] = False


class Spawning(NamedTuple):
    least_agents: Annotated[
        int, Param(0, 100_000, "an open world is topped up to this", slider=(0, 1000))
    ] = 50
    trickle_below: Annotated[
        int, Param(0, 100_000, "with fewer, founders trickle in", slider=(0, 2000))
    ] = 600
    trickle: Annotated[float, Param(0, 1, "founders per tick", slider=(0, 0.1))] = 0.5 / 75
    meat_eaters: Annotated[float, Param(0, 1, "share of those founders made for meat alone")] = 0.0


def stomachs(diet: Diet, rng: Rng) -> Array:
    """A specialist's."""
    genes = rng.uniform(-0.3, 0.3, 3).clip(0)
    genes[diet] = rng.uniform(0.75, 1)
    return genes


def _shared_stomachs(rng: Rng, carnivores: bool) -> Array:
    shares = rng.random(3)
    if int(shares.argmax()) == Diet.CARNIVORE and not carnivores:
        return stomachs(Diet(int(rng.integers(2))), rng)
    return np.asarray(1.5 * shares / shares.sum())


def _in_mirrored_pairs(organs: Array) -> Array:
    pairs = organs.astype(np.float32).repeat(2, axis=0)
    pairs[1::2, 0] = math.tau - pairs[1::2, 0]
    return pairs


def random_genome(
    sim: Simulation, place: Point, stomach_genes: Array, rng: Rng, rules: Founders
) -> Genome:
    """A founder whose lungs and preferred warmth suit `place`."""
    genes = _FROM + (_TO - _FROM) * rng.random(len(Gene))
    genes[STOMACHS] = stomach_genes
    genes[Gene.BRAIN_MUTATION_CHANCE] = rules.brain_mutation_chance
    genes[Gene.BRAIN_MUTATION_SIZE] = rules.brain_mutation_size
    genes[Gene.GENE_MUTATION_CHANCE] = rules.gene_mutation_chance
    genes[Gene.GENE_MUTATION_SIZE] = rules.gene_mutation_size
    warmth = temperatures(sim[Climate], place[1] / sim.space.height)
    genes[Gene.WARMTH] = rng.normal(warmth, 0.02)
    ground = sim[Elevation][cell_at(sim[Elevation], float(place[0]), float(place[1]))]
    genes[Gene.LUNGS] = rng.normal(ground, 0.05)
    eyes, ears = rng.random((EYES // 2, 2)), rng.random((EARS // 2, 3))
    eyes[:, 0] *= math.tau * (rules.eye_spread / 360)
    eyes[:, 1] = np.minimum(abs(rng.normal(0, 0.3, EYES // 2)), math.pi / 2)
    ears[:, 0] *= math.tau
    ears[:, 1:].sort()
    names = sim.record(SlotNames)
    return Genome(
        np.minimum(np.maximum(genes, LOWEST), HIGHEST).astype(np.float32),
        _in_mirrored_pairs(eyes),
        _in_mirrored_pairs(ears),
        random_boxes(rng),
        np.zeros(BOXES, np.uint8),
        pruned(
            random_wiring(rng, rules.founder_connections, names.spares(sim.world), rules.reflexes)
        ),
        names,
    )


def add_agent(sim: Simulation, genome: Genome, place: Point, rng: Rng) -> int:
    """Add an agent of generation 0, and return its row, or -1 if the world is full."""
    agents = sim["agents"]
    row = genome.spawn_in(agents, place, rng.uniform(-math.pi, math.pi))
    if row >= 0:
        agents[Health][row] = rng.uniform(1.5, 1.75)
        emit_at(sim, Spawned, row)
    return row


def _sites(sim: Simulation, rng: Rng) -> tuple[Array, Array]:
    """Some random places, well inside their cells, and the elevation of each."""
    elevation = sim[Elevation]
    cells = rng.random((_SITES_TRIED, 2)) * elevation.shape[::-1]
    x, y = cells.astype(np.int64).T
    return (cells * (CELL * (1 - 1e-7))), elevation[y, x]


def best_site(sim: Simulation, genome: Genome, rng: Rng) -> Point:
    """The most comfortable of some random places."""
    places, elevation = _sites(sim, rng)
    chill = temperatures(sim[Climate], places[:, 1] / sim.space.height) - genome.genes[Gene.WARMTH]
    x, y = places[(abs(elevation - genome.genes[Gene.LUNGS]) + abs(chill)).argmin()].tolist()
    return x, y


def spawn_founder(
    sim: Simulation, stomach_genes: Array, rng: Rng, rules: Founders, place: Point | None = None
) -> None:
    """Without a `place` it goes in the water, unless three quarters of the map is land."""
    if place is None:
        places, elevation = _sites(sim, rng)
        wet = elevation <= BEACH
        anywhere = rules.land_spawns or np.count_nonzero(wet) < _SITES_TRIED / 4
        place = tuple(places[0 if anywhere else wet.argmax()].tolist())
    if (
        row := add_agent(sim, random_genome(sim, place, stomach_genes, rng, rules), place, rng)
    ) >= 0:
        found_lineage(sim, row)


@system(Phase.PREPARE, every=2)
def spawn_founders(
    sim: Simulation,
    clock: Clock,
    random: Random,
    rules: Spawning,
    founders: Founders,
    closed: Closed,
    day_length: DayLength,
) -> None:
    """Keep an open world from emptying, and trickle new brains into a sparse one."""
    agents = sim["agents"]
    due = max(rules.least_agents - len(agents), 0)
    if len(agents) < rules.trickle_below:
        due += math.floor((clock.age + 2) * rules.trickle) - math.floor(clock.age * rules.trickle)
    if due and not closed:
        rng = maths.generator(random)
        carnivores = clock.age >= DAYS_IN_AN_EPOCH * day_length
        for _ in range(min(due, agents.limit - len(agents))):
            if rules.meat_eaters and rng.random() < rules.meat_eaters:
                spawn_founder(sim, stomachs(Diet.CARNIVORE, rng), rng, founders)
            else:
                spawn_founder(sim, _shared_stomachs(rng, carnivores), rng, founders)
