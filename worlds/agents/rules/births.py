"""Agents bud or mate, and pay for their litters."""

from typing import Annotated, NamedTuple

import numpy as np

from animalcule import (
    Emit,
    Event,
    Happened,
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
    Vital,
    kernel,
    maths,
    system,
)

from .body import FULL_HEALTH, Body, Cause, Fertility, Harm, Health, State
from .genes import USUAL_RADIUS, Gene, Genes
from .newcomers import Father, take_in_newborn
from .variation import Heredity
from .wheels import is_courting

MATING_REACH = 60.0
_LEAST_HEALTH = 0.25

MaxAgents = Annotated[
    int, Param(1, 200_000, "at this many, births and spawns wait", 20_000, slider=(100, 20_000))
]


class Conceived(Event):
    """`subject` is about to give birth. `other` is the father, or -1."""


class Courting(Event):
    """Some agent is ready for a mate."""


class _Parents(NamedTuple):
    ids: Read[Id]
    position: Read[Position]
    genes: Read[Genes]
    body: Read[Body]
    fertility: Read[Fertility]
    health: Read[Health]
    conceived: Emit[Conceived]


@kernel(inline=True)
def _can_bear(agents: _Parents, i: int) -> bool:
    return bool(agents.fertility[i] >= 1 and agents.health[i] >= _LEAST_HEALTH)


@system(Phase.LIVE, every=2)
def conceive(agents: _Parents, courting: Emit[Courting], max_agents: MaxAgents) -> None:
    """Those who have paid for a litter bud, unless they project for a mate."""
    ids, position, suitors = agents.ids, agents.position, 0
    for i in range(len(ids) if len(ids) < max_agents else 0):
        if _can_bear(agents, i):
            suitors += is_courting(agents.body[i, State.PROJECTION])
            if agents.body[i, State.PROJECTION] <= 0.5:
                agents.conceived.emit(ids[i], position[i, 0], position[i, 1], -1, 0.0)
    if suitors:
        courting.emit(-1, 0.0, 0.0, -1, 0.0)


@system(Phase.LIVE, when=Courting)
def find_mates(agents: _Parents, near: Neighbours) -> None:
    """Those who are ready for a mate take the first nearby that is of their kind, and ready too."""
    genes, body, found = agents.genes, agents.body, near.buffer()
    for i in range(len(genes)):
        if _can_bear(agents, i) and is_courting(body[i, State.PROJECTION]):
            x, y = agents.position[i, 0], agents.position[i, 1]
            for j in near.within(x, y, MATING_REACH, found):
                ready = j != i and agents.fertility[j] >= 1 and agents.health[j] > 0
                gap = abs(genes[i, Gene.SPECIES] - genes[j, Gene.SPECIES])
                if (
                    ready
                    and gap < genes[i, Gene.KIN_RANGE]
                    and is_courting(body[j, State.PROJECTION])
                ):
                    agents.conceived.emit(agents.ids[i], x, y, agents.ids[j], 0.0)
                    break


@system(Phase.BIRTH, every=2, when=Conceived)
def give_birth(
    sim: Simulation, conceived: Happened[Conceived], random: Random, rules: Heredity
) -> None:
    """Make each litter, with crossover and mutation."""
    agents = sim["agents"]
    fathers = {agents.row_of(her): agents.row_of(him) for her, him, *_ in conceived.tolist()}
    make_litters(sim, fathers, random, rules)


def make_litters(sim: Simulation, fathers: dict[int, int], random: Random, rules: Heredity) -> None:
    """`fathers` has a row, or -1 to bud, for each mother. In a full world the mothers draw lots."""
    agents, mothers = sim["agents"], list(fathers)
    genes, room = agents[Genes], agents.limit - len(agents)
    if sum(int(genes[mother, Gene.LITTER]) for mother in mothers) > room:
        mothers = maths.generator(random).permutation(mothers).tolist()
    young: list[tuple[int, int, float]] = []
    for mother in mothers:
        father, litter = fathers[mother], min(int(genes[mother, Gene.LITTER]), room - len(young))
        if litter > 0:
            cost = 0 if father >= 0 else rules.budding_cost * genes.item(mother, Gene.RADIUS)
            young += [(mother, father, _pay(sim, mother, litter, cost / USUAL_RADIUS))] * litter
            if Mate in agents:  # a mod's genes cross too, and the engine notes the father
                agents[Mate][mother] = father
    if young:
        born = agents.spawn(len(young), np.array([mother for mother, _, _ in young]))
        for row, (_, father, health) in enumerate(young, born.start):
            agents[Father][row], agents[Health][row] = father, health
            if father >= 0 and Mate not in agents:
                agents[LifeStory][row, Vital.MATE] = agents[Id][father]
                agents[LifeStory][father, Vital.CHILDREN] += 1
        sim.call(take_in_newborn)


def _pay(sim: Simulation, mother: int, litter: int, cost: float) -> float:
    """Share the mother's health with her litter, and return each share."""
    agents = sim["agents"]
    health, fertility = agents[Health], agents[Fertility]
    overpaid = max(fertility.item(mother) - 1, 0)
    share = min(health.item(mother) / (litter + 1) + overpaid, FULL_HEALTH)
    health[mother], fertility[mother] = max(share - cost, 0), 0
    agents[Harm][mother, Cause.CHILDBIRTH] += cost
    return float(share)
