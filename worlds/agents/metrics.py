"""What is measured of the agents, and the status line."""

import enum
import math

import numpy as np

from animalcule import Array, Clock, Read, ReadPool, Simulation, counted, metric
from animalcule.systems.chronicle import max_generation
from animalcule.systems.life import Age, Generation, TopGeneration

from .rules.body import Born, Cause, DayLength, Hybrid, Intake, Killed, Spawned
from .rules.brain_state import Wiring
from .rules.climate import DROUGHT, OVERGROWTH, Climate, Weather
from .rules.deaths import Deaths
from .rules.genes import Diet, Gene, Genes, Habitat, diet_of, habitat_of
from .rules.ground import Ground


def _by_name(kinds: type[enum.IntEnum], values: Array) -> dict[str, float]:
    return dict(zip((kind.name.lower() for kind in kinds), values.tolist(), strict=True))


def _mean(values: Array) -> float:
    return float(values.sum() / len(values)) if len(values) else math.nan


@metric
def agents(age: Read[Age]) -> int:
    """Living agents."""
    return len(age)


@metric
def births(sim: Simulation) -> int:
    """Agents born since the start."""
    return sim.total(Born)


@metric
def spawns(sim: Simulation) -> int:
    """Agents that appeared without a parent, the first ones included."""
    return sim.total(Spawned)


@metric
def kills(sim: Simulation) -> int:
    """Agents stabbed or bitten to death since the start."""
    return sim.total(Killed)


@metric
def mean_generation(generation: Read[Generation]) -> float:
    """The mean generation of the living."""
    return _mean(generation)


@metric
def species(genes: Read[Genes]) -> int:
    """Groups whose species tags lie too far apart for the nearest of them to mate."""
    ranked = genes[genes[:, Gene.SPECIES].argsort(kind="stable")]
    tags, reach = ranked[:, Gene.SPECIES], ranked[:, Gene.KIN_RANGE]
    gaps = np.diff(tags) >= np.maximum(reach[1:], reach[:-1]).clip(1e-3)
    return int(gaps.sum()) + 1 if len(tags) else 0


@metric
def diet(genes: Read[Genes]) -> dict[str, float]:
    """Agents, by their largest stomach."""
    return _by_name(Diet, np.bincount(diet_of(genes), minlength=len(Diet)))


@metric
def habitat(genes: Read[Genes]) -> dict[str, float]:
    """Agents, by their lungs."""
    return _by_name(Habitat, np.bincount(habitat_of(genes), minlength=len(Habitat)))


@metric
def hybrids(hybrid: Read[Hybrid]) -> int:
    """Living agents that had two parents."""
    return int(hybrid.sum())


@metric
def appetite(intake: Read[Intake], age: Read[Age]) -> float:
    """What the living have eaten for each thousand ticks of their lives."""
    lived = int(age.sum())
    return 1000 * float(intake.sum()) / lived if lived else math.nan


@metric
def connections(wiring: ReadPool[Wiring]) -> float:
    """Working connections in the mean brain."""
    return _mean(wiring.spans[:, 1])


@metric
def deaths(tally: Read[Deaths]) -> dict[str, float]:
    """Deaths since the start, by cause."""
    return _by_name(Cause, tally)


@metric
def cover(ground: Ground) -> dict[str, float]:
    """The mean of each layer over the map."""
    return {name: float(getattr(ground, name).mean()) for name in ground._fields[1:]}


@metric
def climate(weather: Read[Climate]) -> dict[str, float]:
    """Warmth, its contrast between equator and poles, and the factors on growth and mutation."""
    return _by_name(Weather, weather)


def status(
    age: Read[Age],
    top: Read[TopGeneration],
    weather: Read[Climate],
    clock: Clock,
    day_length: DayLength,
) -> str:
    growth = weather[Weather.GROWTH]
    season = " · drought" if growth < DROUGHT else " · overgrowth" if growth > OVERGROWTH else ""
    count = counted(len(age), "agent")
    return f"day {clock.age // day_length + 1} · {count} · generation {top[0]}{season}"


METRICS = [
    agents,
    births,
    spawns,
    max_generation,
    mean_generation,
    species,
    diet,
    habitat,
    hybrids,
    appetite,
    connections,
    kills,
    deaths,
    cover,
    climate,
]
