"""Random founders: the search that finds a first brain able to live."""

import math
from typing import Annotated, NamedTuple

import numpy as np

from animalcule import (
    Array,
    Clock,
    Emit,
    Field,
    Heading,
    Nursery,
    Param,
    Phase,
    Position,
    Random,
    Read,
    Simulation,
    Write,
    kernel,
    system,
)

from .births import MaxAgents
from .body import Body, DayLength, Health, Spawned
from .brain_heredity import Reflexes, draw_boxes, draw_wiring, pruned, set_wiring
from .brain_state import CONNECTION, MOST_CONNECTIONS
from .chance import happens, normal
from .climate import DAYS_IN_AN_EPOCH, Climate, temperature_at
from .genes import EARS, EYES, FOUNDERS, HIGHEST, LOWEST, Diet, Gene
from .ground import BEACH, CELL, Elevation, cell_at
from .growth import Closed
from .newcomers import Lineages, colour_in, found_lineage
from .spare_slots import list_spares
from .variation import Genomes

Point = tuple[float, float]

_FROM, _TO = FOUNDERS.T.copy()
SITES_TRIED = 64
_ANY = -1


class Founders(NamedTuple):
    founder_connections: Annotated[
        int, Param(0, MOST_CONNECTIONS, "drawn for a random brain", slider=(0, 500))
    ] = 360
    reflexes: Reflexes = 0.0
    eye_spread: Annotated[float, Param(0, 360, "most degrees off ahead of a founder's eye")] = 360.0
    brain_mutation_chance: Annotated[float, Param(0, 1, "a founder's gene", slider=(0, 0.3))] = 0.03
    brain_mutation_size: Annotated[float, Param(0, 1, "a founder's gene")] = 0.01
    gene_mutation_chance: Annotated[float, Param(0, 1, "a founder's gene", slider=(0, 0.3))] = 0.05
    gene_mutation_size: Annotated[float, Param(0, 1, "a founder's gene", slider=(0, 0.3))] = 0.03
    land_spawns: Annotated[bool, Param(help="let founders appear on land too")] = False
    meat_eaters: Annotated[float, Param(0, 1, "share of later founders made for meat alone")] = 0.0


class Spawning(NamedTuple):
    least_agents: Annotated[
        int, Param(0, 100_000, "an open world is topped up to this", slider=(0, 1000))
    ] = 50
    trickle_below: Annotated[
        int, Param(0, 100_000, "with fewer, founders trickle in", slider=(0, 2000))
    ] = 600
    trickle: Annotated[float, Param(0, 1, "founders per tick", slider=(0, 0.1))] = 0.5 / 75


class Vacancies(Field, shape=4, scratch=True):
    """How many founders are due, their diet, and their x and y. A -1 leaves it to the dice."""


class Unfilled(Field, dtype=np.int64, scratch=True):
    """How many of them the nursery, or the pool of wiring, had no room for."""


class _Founder(NamedTuple):
    nursery: Nursery
    position: Write[Position]
    heading: Write[Heading]
    health: Write[Health]
    body: Write[Body]
    spawned: Emit[Spawned]
    elevation: Read[Elevation]
    climate: Read[Climate]


@system(Phase.PREPARE)
def count_vacancies(
    agents: Read[Health],
    vacancies: Write[Vacancies],
    clock: Clock,
    rules: Spawning,
    closed: Closed,
    max_agents: MaxAgents,
) -> None:
    """On even ticks, keep an open world from emptying, and trickle brains into a sparse one."""
    due, trickle = max(rules.least_agents - len(agents), 0), np.float64(rules.trickle)
    if len(agents) < rules.trickle_below:
        due += math.floor((clock.age + 2) * trickle) - math.floor(clock.age * trickle)
    vacancies[:] = 0
    if due and clock.age % 2 == 0 and not closed and len(agents) < max_agents:
        vacancies[:], vacancies[0] = _ANY, due


@kernel
def _find_site(elevation: Array, dice: Random, on_land: bool) -> Point:
    """In the water, unless three quarters of the map is land."""
    lines, columns = elevation.shape
    site, wet = 0, 0
    for k in range(0 if on_land else SITES_TRIED):
        is_wet = elevation[dice.below(lines, k, 0), dice.below(columns, k, 1)] <= BEACH
        site, wet = k if is_wet else site, wet + is_wet
    site = site if wet >= SITES_TRIED / 4 else 0
    x = dice.below(columns, site, 1) + 0.999 * dice.uniform(site, 2)
    return CELL * x, CELL * (dice.below(lines, site, 0) + 0.999 * dice.uniform(site, 3))


@kernel
def _draw_stomachs(stomachs: Array, diet: int, dice: Random, carnivores: bool) -> None:
    """A specialist's or, for any diet, a budget shared out at random."""
    shares = dice.uniform(0, 0), dice.uniform(1, 0), dice.uniform(2, 0)
    if diet == _ANY and not carnivores and shares[2] > max(shares[0], shares[1]):
        diet = dice.below(2, 0, 1)
    for food in range(3):
        if diet == _ANY:
            stomachs[food] = 1.5 * shares[food] / (shares[0] + shares[1] + shares[2] + 1e-9)
        else:
            roll = dice.uniform(food, 2)
            stomachs[food] = 0.75 + 0.25 * roll if food == diet else 0.6 * roll - 0.3


@kernel
def _draw_organs(eyes: Array, ears: Array, dice: Random, eye_spread: float) -> None:
    """In mirrored pairs."""
    for eye in range(EYES):
        direction = math.tau * eye_spread / 360 * dice.uniform(eye // 2, 0)
        eyes[eye, 0] = math.tau - direction if eye % 2 else direction
        eyes[eye, 1] = min(abs(0.3 * normal(dice, eye // 2, 1)), math.pi / 2)
    for ear in range(EARS):
        direction = math.tau * dice.uniform(ear // 2, 2)
        ears[ear, 0] = math.tau - direction if ear % 2 else direction
        one, other = dice.uniform(ear // 2, 3), dice.uniform(ear // 2, 4)
        ears[ear, 1], ears[ear, 2] = min(one, other), max(one, other)


@kernel
def _draw_genes(founder: _Founder, row: int, genes: Array, dice: Random, rules: Founders) -> None:
    """All but the stomachs. Its lungs and its preferred warmth suit its place."""
    for gene in range(len(genes)):
        genes[gene] = _FROM[gene] + (_TO[gene] - _FROM[gene]) * dice.uniform(gene, 0)
    genes[Gene.BRAIN_MUTATION_CHANCE] = rules.brain_mutation_chance
    genes[Gene.BRAIN_MUTATION_SIZE] = rules.brain_mutation_size
    genes[Gene.GENE_MUTATION_CHANCE] = rules.gene_mutation_chance
    genes[Gene.GENE_MUTATION_SIZE] = rules.gene_mutation_size
    x, y, elevation = founder.position[row, 0], founder.position[row, 1], founder.elevation
    warmth = temperature_at(founder.climate, y / (CELL * len(elevation)))
    genes[Gene.WARMTH] = warmth + 0.02 * normal(dice, -1, 0)
    genes[Gene.LUNGS] = elevation[cell_at(elevation, x, y)] + 0.05 * normal(dice, -1, 1)


@system(Phase.PREPARE, when=Vacancies)
def spawn_founders(
    founder: _Founder,
    genomes: Genomes,
    line: Lineages,
    vacancies: Read[Vacancies],
    unfilled: Write[Unfilled],
    clock: Clock,
    random: Random,
    rules: Founders,
    day_length: DayLength,
) -> None:
    """Fill the vacancies with random genomes."""
    wiring, runs = np.empty(rules.founder_connections, CONNECTION), genomes.wiring
    carnivores = clock.age >= DAYS_IN_AN_EPOCH * day_length
    due, wanted, place = int(vacancies[0]), int(vacancies[1]), (vacancies[2], vacancies[3])
    unfilled[0] = due
    for _ in range(due):
        row = founder.nursery.claim(-1) if runs.top[0] + len(wiring) <= runs.limit else -1
        if row < 0:
            break
        unfilled[0] -= 1
        dice, genes, (x, y) = random.fork(line.ids[row], 0), genomes.genes[row], place
        if x == _ANY:
            x, y = _find_site(founder.elevation, dice.fork(0, 0), rules.land_spawns)
        is_hunter = wanted == _ANY and happens(dice, 1, 0, rules.meat_eaters)
        diet = Diet.CARNIVORE.value if is_hunter else wanted
        founder.position[row, 0], founder.position[row, 1] = x, y
        founder.heading[row] = math.tau * dice.uniform(1, 1) - math.pi
        founder.health[row] = 1.5 + 0.25 * dice.uniform(1, 2)

        _draw_genes(founder, row, genes, dice.fork(0, 1), rules)
        _draw_stomachs(genes[Gene.PLANT_STOMACH.value :], diet, dice.fork(0, 2), carnivores)
        for gene in range(len(genes)):
            genes[gene] = min(max(genes[gene], LOWEST[gene]), HIGHEST[gene])
        colour_in(founder.body[row], genes)
        _draw_organs(genomes.eyes[row], genomes.ears[row], dice.fork(0, 3), rules.eye_spread)
        draw_boxes(genomes.boxes[row], dice.fork(0, 4))
        draw_wiring(wiring, dice.fork(0, 5), genomes.spares, rules.reflexes)
        set_wiring(runs, row, pruned(wiring))
        founder.spawned.emit(line.ids[row], x, y, -1, 0.0)
        found_lineage(line, row)


@system(Phase.PREPARE, when=Unfilled)
def spawn_the_rest(sim: Simulation, unfilled: Read[Unfilled]) -> None:
    """A great many founders come in several batches."""
    add_founders(sim, int(unfilled[0]), _ANY)


def add_founders(sim: Simulation, count: int, diet: int, place: Point = (_ANY, _ANY)) -> None:
    """As many as the world has room for."""
    sim.call(list_spares)
    total = min(len(sim["agents"]) + count, sim["agents"].limit)
    while (due := total - len(sim["agents"])) > 0:
        sim[Vacancies][:] = due, diet, *place
        sim.call(spawn_founders)
    sim[Vacancies][:] = sim[Unfilled][:] = 0
