"""Health lost each tick to upkeep, age, crowding and the environment."""

import math
from typing import Annotated, NamedTuple

import numpy as np

from animalcule import Array, Param, Phase, Position, Read, Rows, Space, Write, kernel, system
from animalcule.systems.life import Age
from animalcule.vectors import prefetch

from .body import FULL_HEALTH, Body, Corpse, DayLength, Harm, Health, Remains, State
from .climate import Climate, temperature_at
from .genes import Gene, Genes
from .ground import CLASSIC_CELLS, LIGHTNING, Ground, cell_ahead, cell_at
from .wheels import terrain_gap

_F = np.float32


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
    felt, slowness = body[State.DISCOMFORT], _F(100) + _F(20) * genes[Gene.RADIUS]
    felt += (temperature - genes[Gene.WARMTH] - felt) / slowness
    body[State.DISCOMFORT] = felt
    return abs(felt) * _F(abs(felt) >= _F(0.005))  # type: ignore[no-any-return]


@kernel(inline=True)
def _exposure(hazard: float, days: float) -> float:
    sensitivity = _F(0.5) + _F(0.5) * min(days, _F(1))  # type: ignore[operator]
    return math.sqrt(hazard) * sensitivity * (_F(4) if hazard > _F(LIGHTNING) else _F(1))  # type: ignore[no-any-return]


@system(Phase.LIVE, parallel=True, block=32, per_thread=True)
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
    crowding = _F(rules.crowding_loss * max(bodies - 50, 0.0) / 2400)
    pole, equator = _F(temperature_at(climate, 0.0)), _F(temperature_at(climate, 0.5))
    for i in rows:
        soon = cell_ahead(ground.hazard, agents.position, i + 8)
        prefetch(ground.hazard, soon)
        prefetch(ground.elevation, soon)
        body, genes = agents.body[i], agents.genes[i]
        x, y = agents.position[i, 0], agents.position[i, 1]
        cell, days = cell_at(ground.hazard, x, y), _F(agents.age[i]) * _F(1 / day_length)
        gap = terrain_gap(ground.elevation[cell], genes[Gene.LUNGS], body[State.ALTITUDE])
        temperature = equator + (pole - equator) * abs(y * _F(2 / space.height) - _F(1))
        exposure = _exposure(ground.hazard[cell], days)  # type: ignore[arg-type]
        losses = (  # in the order of Cause
            rules.upkeep,
            rules.exhaustion_loss * body[State.EXHAUSTION] * body[State.EXHAUSTION],
            rules.ageing * days * (_F(1) + _F(3) * body[State.BOOSTING]),
            crowding,
            rules.temperature_loss * _discomfort(body, genes, temperature),
            rules.terrain_loss * gap * gap * _F(gap >= _F(0.0999)),
            rules.hazard_loss * exposure * _F(body[State.ALTITUDE] <= 0),
        )
        total = _F(0)
        for cause in range(len(losses)):
            agents.harm[i, cause] += losses[cause]
            total += losses[cause]
        agents.health[i] = max(min(agents.health[i], _F(FULL_HEALTH)) - total, _F(0))
        agents.age[i] += 1
        body[State.TICKS_OF_BLEEDING] = max(body[State.TICKS_OF_BLEEDING] - _F(1), _F(0))


@system(Phase.LIVE, every=128, python=True)
def forget_harm(harm: Write[Harm]) -> None:
    """Halve the tally of harm, so that a death is put down to what happened lately."""
    harm *= 0.5
