"""Agents bud or mate, and mutate at birth and in life."""

import math
from typing import Annotated, NamedTuple

import numpy as np

from animalcule import (
    Array,
    Component,
    Emit,
    Epithet,
    Event,
    Happened,
    Heading,
    Id,
    LifeStory,
    Mate,
    Neighbours,
    Param,
    Phase,
    Position,
    Random,
    Read,
    Simulation,
    Table,
    Vital,
    kernel,
    maths,
    system,
)
from animalcule.systems.chronicle import Founded, Lineage
from animalcule.systems.life import Generation

from .body import (
    FULL_HEALTH,
    Body,
    Born,
    Budded,
    Cause,
    Fertility,
    Harm,
    Health,
    Hybrid,
    Mated,
    Mutated,
    State,
)
from .brain_heredity import Reflexes, cross_brains, mutate_brain, mutate_living_brain
from .climate import Climate, Weather
from .gene_heredity import cross_traits, mutate_traits
from .genes import TINY_RADIUS, USUAL_RADIUS, Diet, Gene, Genes, Habitat, diet_of, habitat_of
from .genome import Genome
from .wheels import is_courting

MATING_REACH = 60.0
_LEAST_HEALTH = 0.25
_LINEAGE_GAP = 450
"""The mean kin range of founders."""
_MUTATE_EVERY = 16

MaxAgents = Annotated[
    int, Param(1, 200_000, "at this many, births and spawns wait", 20_000, slider=(100, 20_000))
]


class Heredity(NamedTuple):
    budding_cost: Annotated[float, Param(0, 2, "health, for a mother of radius 10")] = 0.2
    species_drift: Annotated[float, Param(0, 100, "multiplies steps of the species tag")] = 1.0
    sprouting: Annotated[float, Param(0, 200, "multiplies tries at a new connection")] = 1.0
    reflexes: Reflexes = 0.0


class LineageType(Component, shape=2, default=(0, -1), within=(-1e6, 1e6)):
    """The species tag and the diet of its lineage's founder. A newcomer's diet is -1."""


class Conceived(Event):
    """`subject` is about to give birth. `other` is the father, or -1."""


@kernel
def _find_mate(
    i: int, others: Array, genes: Array, body: Array, fertility: Array, health: Array
) -> int:
    for j in others:
        ready = fertility[j] >= 1 and health[j] > 0 and is_courting(body[j, State.PROJECTION])
        gap = abs(genes[i, Gene.SPECIES] - genes[j, Gene.SPECIES])
        if j != i and ready and gap < genes[i, Gene.KIN_RANGE]:
            return int(j)
    return -1


@system(Phase.LIVE, every=2)
def conceive(
    ids: Read[Id],
    position: Read[Position],
    genes: Read[Genes],
    body: Read[Body],
    fertility: Read[Fertility],
    health: Read[Health],
    near: Neighbours,
    conceived: Emit[Conceived],
    max_agents: MaxAgents,
) -> None:
    """Those who have paid for a litter bud or, if they project for a mate, look for one."""
    found = near.buffer()
    for i in range(len(ids) if len(ids) < max_agents else 0):
        if fertility[i] < 1 or health[i] < _LEAST_HEALTH:
            continue
        x, y = position[i, 0], position[i, 1]
        if body[i, State.PROJECTION] <= 0.5:
            conceived.emit(ids[i], x, y, -1, 0.0)
        elif is_courting(body[i, State.PROJECTION]):
            others = near.within(x, y, MATING_REACH, found)
            mate = _find_mate(i, others, genes, body, fertility, health)
            if mate >= 0:
                conceived.emit(ids[i], x, y, ids[mate], 0.0)


@system(Phase.BIRTH, every=2)
def give_birth(
    sim: Simulation, conceived: Happened[Conceived], random: Random, rules: Heredity
) -> None:
    """Make each litter, with crossover and mutation."""
    if len(conceived):
        agents, rng = sim["agents"], maths.generator(random)
        fathers = {agents.row_of(her): agents.row_of(him) for her, him, *_ in conceived.tolist()}
        for mother in birth_order(agents, list(fathers), rng):
            make_litter(sim, mother, fathers[mother], rng, rules)


def birth_order(agents: Table, mothers: list[int], rng: np.random.Generator) -> list[int]:
    """If the world has no room for every litter, the mothers draw lots."""
    litters = agents[Genes][:, Gene.LITTER]
    crowded = sum(int(litters[mother]) for mother in mothers) > agents.limit - len(agents)
    return rng.permutation(mothers).tolist() if crowded else mothers


def make_litter(
    sim: Simulation, mother: int, father: int, rng: np.random.Generator, rules: Heredity
) -> None:
    """`mother` and `father` are rows; to bud, the father is -1. A full world cuts it short."""
    agents = sim["agents"]
    litter = min(int(agents[Genes][mother, Gene.LITTER]), agents.limit - len(agents))
    if litter < 1:
        return
    radius = float(agents[Genes][mother, Gene.RADIUS])
    bonus = max(agents[Fertility][mother] - 1, 0)
    health = min(agents[Health][mother] / (litter + 1) + bonus, FULL_HEALTH)
    cost = rules.budding_cost * radius / USUAL_RADIUS if father < 0 else 0
    agents[Health][mother], agents[Fertility][mother] = max(health - cost, 0), 0
    agents[Harm][mother, Cause.CHILDBIRTH] += cost
    for baby in range(litter):
        row = _make_child(
            sim, mother, father, birth_position(sim, mother, baby, litter), rng, rules
        )
        agents[Health][row] = health
    if father < 0:
        emit_at(sim, Budded, mother, value=litter)
    else:
        emit_at(sim, Mated, mother, agents[Id][father], litter)
        emit_at(sim, Mated, father, agents[Id][mother], litter)


def birth_position(sim: Simulation, mother: int, baby: int, litter: int) -> tuple[float, float]:
    """The young lie in an arc behind their mother."""
    agents = sim["agents"]
    distance = float(agents[Genes][mother, Gene.RADIUS]) * (2 + 0.3 * litter)
    facing = float(agents[Heading][mother]) + math.pi * (0.5 + (baby + 0.5) / litter)
    x, y = agents[Position][mother].tolist()
    return sim.space.confine(
        x + distance * float(maths.cos(facing)), y + distance * float(maths.sin(facing))
    )


def mutate_genome(
    sim: Simulation, genome: Genome, rng: np.random.Generator, rules: Heredity
) -> None:
    """The changes at birth."""
    mutate_brain(genome, rng, rules.sprouting, genome.names.spares(sim.world), rules.reflexes)
    mutate_traits(genome, rng, rules.species_drift)


def _make_child(
    sim: Simulation,
    mother: int,
    father: int,
    place: tuple[float, float],
    rng: np.random.Generator,
    rules: Heredity,
) -> int:
    agents = sim["agents"]
    genome = Genome.of(sim, mother)
    if father >= 0:
        mate = Genome.of(sim, father)
        cross_traits(genome, mate, rng)
        cross_brains(genome, mate, rng)
    mutate_genome(sim, genome, rng, rules)
    if Mate in agents:  # a mod's genes cross too
        agents[Mate][mother] = father
    row = genome.spawn_in(agents, place, rng.uniform(-math.pi, math.pi), mother)
    if father >= 0:
        after_father = Generation.pass_on(agents[Generation], np.array([father]))[0]
        agents[Generation][row] = max(agents[Generation][row], after_father)
        agents[Hybrid][row] = True
        if Mate not in agents:  # with it, the engine has noted him
            agents[LifeStory][row, Vital.MATE] = agents[Id][father]
            agents[LifeStory][father, Vital.CHILDREN] += 1
    agents[Body][row, State.DISCOMFORT] = agents[Body][mother, State.DISCOMFORT]
    register_birth(sim, row, agents[Id][mother], agents[LineageType][mother])
    return row


def register_birth(sim: Simulation, row: int, mother: int, lineage_type: Array) -> None:
    """Count a child, which stays in its lineage if it is of that type. `mother` is an id or -1."""
    agents = sim["agents"]
    emit_at(sim, Born, row, mother, agents[Generation][row])
    agents[LineageType][row] = lineage_type
    if not is_of_type(agents[Genes][row], lineage_type):
        found_lineage(sim, row)


def emit_at(
    sim: Simulation, kind: type[Event], row: int, other: int = -1, value: float = 0
) -> None:
    agents = sim["agents"]
    x, y = agents[Position][row].tolist()
    sim.emit(kind, agents[Id][row], x, y, other, value)


def is_of_type(genes: Array, lineage_types: Array) -> Array:
    """Whether these genes belong in each lineage."""
    tag, diet = lineage_types.T
    return np.asarray((abs(genes[Gene.SPECIES] - tag) <= _LINEAGE_GAP) & (diet_of(genes) == diet))


def found_lineage(sim: Simulation, row: int) -> None:
    agents = sim["agents"]
    genes = agents[Genes][row]
    emit_at(sim, Founded, row, agents[Lineage][row], _epithet(genes))
    agents[Lineage][row] = agents[Id][row]
    agents[LineageType][row] = genes[Gene.SPECIES], diet_of(genes)


def join_lineage(sim: Simulation, row: int) -> None:
    """Put an agent with no parent in the lineage of its kind, or found one."""
    agents = sim["agents"]
    kin = np.flatnonzero(is_of_type(agents[Genes][row], agents[LineageType]))
    if len(kin):
        for shared in (Lineage, LineageType):
            agents[shared][row] = agents[shared][kin[0]]
    else:
        found_lineage(sim, row)


def _epithet(genes: Array) -> Epithet:
    if int(diet_of(genes)) == Diet.CARNIVORE:
        return Epithet.HUNTING
    if not TINY_RADIUS < genes[Gene.RADIUS] < 2 * USUAL_RADIUS:
        return Epithet.TINY if genes[Gene.RADIUS] <= TINY_RADIUS else Epithet.HUGE
    return Epithet.SWIMMING if int(habitat_of(genes)) == Habitat.AQUATIC else Epithet.GRAZING


@system(Phase.LIVE, every=_MUTATE_EVERY)
def mutate_living(
    sim: Simulation,
    climate: Read[Climate],
    rng: np.random.Generator,
    live_mutation: Annotated[
        float, Param(0, 0.01, "chance per agent and tick", slider=(0, 0.001))
    ] = 1e-4,
) -> None:
    """Now and then, nudge a living agent's brain and genes."""
    agents = sim["agents"]
    for row in np.flatnonzero(rng.random(len(agents)) < _MUTATE_EVERY * live_mutation).tolist():
        genome = Genome.of(sim, row)
        mutate_living_brain(genome, rng, float(climate[Weather.MUTAGEN]))
        mutate_traits(genome, rng, alive=True)
        genome.give_to(agents, row)
        emit_at(sim, Mutated, row)
