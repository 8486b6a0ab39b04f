"""Temperature, droughts and epochs of mutation."""

import enum
from collections.abc import Callable
from typing import Annotated, Any

import numpy as np

from animalcule import Array, Clock, Field, Param, Phase, Random, Write, kernel, maths, system

from .body import DayLength

DAYS_IN_AN_EPOCH = 50
DROUGHT, OVERGROWTH = 0.8, 1.2
_CHECK_EVERY = 100


class Weather(enum.IntEnum):
    WARMTH = 0
    CONTRAST = enum.auto()
    """Between the equator and the poles."""
    GROWTH = enum.auto()
    MUTAGEN = enum.auto()


class Climate(Field, shape=Weather, default=(0.5, 0.5, 1, 1), within=(0, 3)):
    """What drifts for the whole world: warmth, contrast, plant growth and live mutation."""


def draw_climate(climate: Write[Climate], rng: np.random.Generator) -> None:
    climate[Weather.WARMTH] = rng.uniform(0.3, 0.7)
    climate[Weather.CONTRAST] = rng.uniform(0.4, 0.8)


def temperatures(climate: Array, south: Any) -> Any:
    """`south` is a share of the world's height, or an array of them. The equator is the hottest."""
    contrast = float(climate[Weather.CONTRAST])
    return contrast * (1 - 2 * abs(south - 0.5)) + float(climate[Weather.WARMTH]) * (1 - contrast)


temperature_at: Callable[[Array, float], float] = kernel(inline=True)(temperatures)


@system(Phase.PREPARE, every=_CHECK_EVERY, python=True)
def drift_climate(
    climate: Write[Climate],
    clock: Clock,
    random: Random,
    day_length: DayLength,
    climate_drift: Annotated[float, Param(0, 0.1, "step in temperature every 5 days")] = 0.009,
    droughts: Annotated[bool, Param(help="let plant growth wander")] = True,
    mutation_epochs: Annotated[bool, Param(help="let epochs multiply live mutation")] = True,
) -> None:
    """Every fifth day, let temperature and growth wander. Each epoch brings a larger change."""
    day, ticks_into_day = divmod(clock.age, day_length)
    if day == 0 or day % 5 or ticks_into_day >= _CHECK_EVERY:
        return
    rng = maths.generator(random)
    new_epoch = day % DAYS_IN_AN_EPOCH == 0
    heat = climate[: Weather.CONTRAST + 1]
    heat[:] = (heat + rng.normal(0, climate_drift * (6 if new_epoch else 1), 2)).clip(0, 1)
    if climate_drift and day % (DAYS_IN_AN_EPOCH // 2) == 0:
        climate[Weather.CONTRAST] += (0.5 - climate[Weather.CONTRAST]) / 4
    climate[Weather.GROWTH] = _next_growth(climate[Weather.GROWTH], day, rng) if droughts else 1
    if new_epoch:
        climate[Weather.MUTAGEN] = rng.integers(1, 4) if rng.random() < 0.25 else 1
    if not mutation_epochs:
        climate[Weather.MUTAGEN] = 1


def _next_growth(growth: float, day: int, rng: np.random.Generator) -> float:
    if day >= DAYS_IN_AN_EPOCH and day % 25 == 0:
        growth += rng.normal(0, 0.3)
    if day % 10 == 0:
        growth += (rng.random() - growth) / 32
    if not 0.6 <= growth <= 1.5:
        growth += (1 - growth) / 3
    return min(max(growth, 0), 3)
