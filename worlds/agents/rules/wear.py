"""Health lost each tick to upkeep, age, crowding and the environment."""

import math
from typing import Annotated, NamedTuple

import numpy as np

from animalcule import Array, Param, Phase, Position, Read, Rows, Space, Write, kernel, system
from animalcule.systems.life import Age
from animalcule.vectors import prefetch

from .body import FULL_HEALTH, Body, Cause, Corpse, DayLength, Harm, Health, Remains, State
from .climate import Climate, temperature_at
from .genes import Gene, Genes
from .ground import CLASSIC_CELLS, LIGHTNING, Ground, cell_ahead, cell_at
from .wheels import terrain_gap


def _loss(meaning: str, usual: float) -> Param:
    return Param(0, 1, f"health per tick {meaning}", slider=(0, usual))


class Hardship(NamedTuple):
    upkeep: Annotated[float, _loss("for being alive", 0.005)] = 0.0
    ageing: Annotated[float, _loss("for each day of age", 0.002)] = 1e-7
    exhaustion_loss: Annotated[float, _loss("at an exhaustion of 1", 0.002)] = 1e-4
    crowding_loss: Annotated[float, _loss("at one body in 30 cells", 0.002)] = 1e-4
    temperature_loss: Annotated[float, _loss("at full discomfort", 0.02)] = 0.008
    terrain_loss: Annotated[float, _loss("on the worst terrain", 0.05)] = 0.021
    hazard_loss: Annotated[float, _loss("on full hazard", 0.01)] = 0.003


class _Agents(NamedTuple):
    position: Read[Position]
    genes: Read[Genes]
    body: Write[Body]
    age: Write[Age]
    health: Write[Health]
    harm: Write[Harm]


@kernel(inline=True)
def maturity(age: int, day_length: int) -> float:
    """A tenth at birth, and 1 from nine tenths of a day."""
    return min(age / day_length + 0.1, 1.0)


@kernel(inline=True)
def _discomfort(body: Array, genes: Array, temperature: float) -> float:
    """A large body takes longer to warm and cool."""
    felt = body[State.DISCOMFORT]
    felt += 0.1 / (10 + 2 * genes[Gene.RADIUS]) * (temperature - genes[Gene.WARMTH] - felt)
    body[State.DISCOMFORT] = felt
    return abs(felt) if abs(felt) >= 0.005 else 0.0


@kernel(inline=True)
def _exposure(hazard: float, age: int, day_length: int) -> float:
    sensitivity = 0.5 + 0.5 * min(age / day_length, 1.0)
    return math.sqrt(hazard) * sensitivity * (4 if hazard > LIGHTNING else 1)


@system(Phase.LIVE, parallel=True, block=64)
def wear(
    rows: Rows,
    agents: _Agents,
    corpses: Read[Remains, Corpse],
    ground: Ground,
    climate: Read[Climate],
    space: Space,
    rules: Hardship,
    day_length: DayLength,
) -> None:
    """Age, and lose health to exhaustion, crowding, temperature, terrain and hazard."""
    bodies = (len(agents.age) + len(corpses)) * CLASSIC_CELLS / ground.hazard.size
    crowding = rules.crowding_loss * max(bodies - 50, 0.0) / 2400
    _wear_rows(rows, agents, ground, climate, space.height, crowding, rules, day_length)


@kernel
def _wear_rows(
    rows: Rows,
    agents: _Agents,
    ground: Ground,
    climate: Array,
    height: float,
    crowding: float,
    rules: Hardship,
    day_length: int,
) -> None:
    for i in rows:
        prefetch(ground.hazard, cell_ahead(ground.hazard, agents.position, i + 8))
        body, genes, age = agents.body[i], agents.genes[i], agents.age[i]
        cell = cell_at(ground.hazard, agents.position[i, 0], agents.position[i, 1])
        gap = terrain_gap(ground.elevation[cell], genes[Gene.LUNGS], body[State.ALTITUDE])
        discomfort = _discomfort(
            body, genes, temperature_at(climate, agents.position[i, 1] / height)
        )
        exposure = _exposure(ground.hazard[cell], age, day_length) * (body[State.ALTITUDE] <= 0)
        losses = (  # in the order of Cause
            np.float64(rules.upkeep),
            np.float64(rules.exhaustion_loss * body[State.EXHAUSTION] ** 2),
            rules.ageing * age / day_length * (1 + 3 * body[State.BOOSTING]),
            crowding,
            rules.temperature_loss * discomfort,
            rules.terrain_loss * gap * gap * (gap >= 0.0999),
            rules.hazard_loss * exposure,
        )
        total = 0.0
        for cause in range(Cause.HAZARD + 1):
            agents.harm[i, cause] += losses[cause]
            total += losses[cause]
        agents.health[i] = max(min(agents.health[i], FULL_HEALTH) - total, 0.0)
        agents.age[i] = age + 1
        body[State.TICKS_OF_BLEEDING] = max(body[State.TICKS_OF_BLEEDING] - 1, 0.0)


@system(Phase.LIVE, every=128, python=True)
def forget_harm(harm: Write[Harm]) -> None:
    """Halve the tally of harm, so that a death is put down to what happened lately."""
    harm *= 0.5
