"""Makes the map: continents, lakes, islands and a crater, stocked with food."""

from typing import Annotated

import numpy as np

from animalcule import Array, Param, Write, maths

from .rules.ground import BEACH, DEEP, MOST_WASTE, PLAINS, SHALLOWS, Elevation, FoodLayers

_SHALLOW_SHARE, _BEACH_SHARE = 0.3, 0.1
"""Of the water."""


def _hills(shape: tuple[int, ...], rng: np.random.Generator, wavelength: float) -> Array:
    """Noise that wraps round the torus, falling off for waves shorter than `wavelength` cells."""
    frequency = maths.hypot(np.fft.fftfreq(shape[0])[:, None], np.fft.rfftfreq(shape[1]))
    strength = maths.power(1 + (frequency * wavelength) ** 2, -1.1)
    strength *= maths.exp(-((4 * frequency) ** 2))
    noise = np.fft.irfft2(np.fft.rfft2(rng.normal(size=shape)) * strength, shape, axes=(0, 1))
    return np.asarray((noise - noise.mean()) / noise.std())


def _distance(shape: tuple[int, ...], line: float, column: float) -> Array:
    down, across = abs(np.arange(shape[0]) - line), abs(np.arange(shape[1]) - column)
    down, across = np.minimum(down, shape[0] - down), np.minimum(across, shape[1] - across)
    return np.asarray(maths.hypot(down[:, None], across))


def raise_land(
    elevation: Write[Elevation],
    rng: np.random.Generator,
    water: Annotated[float, Param(0, 1, "share of the map, beaches included")] = 0.65,
    continents: Annotated[int, Param(0, 12, "0 leaves only islands")] = 2,
) -> None:
    shape, span = elevation.shape, np.sqrt(elevation.size)
    height = _hills(shape, rng, span / 2.5)
    for k in range(continents):
        line, column = rng.uniform(0.3, 0.7), (k + rng.uniform(0.35, 0.65)) / continents
        reach = _distance(shape, line * shape[0], column * shape[1]) / span
        height += 2.2 * maths.exp(-12 * continents * reach**2)
    crater = _distance(shape, *rng.random(2) * shape) / (0.05 * span)
    height += 0.9 * maths.exp(-4 * (crater - 1.3) ** 2) - 1.8 * maths.exp(-(crater**2))

    # Only the order is kept, so the last digits of the transform, which vary by computer, are lost.
    rank = (height.ravel().argsort(kind="stable").argsort().reshape(shape) + 0.5) / height.size
    shores = water * np.array([1 - _SHALLOW_SHARE - _BEACH_SHARE, 1 - _BEACH_SHARE, 1])
    heights = water + (1 - water) * np.array([0.4, 0.68, 0.86, 0.96])
    levels = np.array([DEEP, SHALLOWS, BEACH, PLAINS, 0.7, 0.8, 0.9, 1])
    elevation[:] = levels[np.searchsorted([*shores, *heights], rank)]


def stock_cells(
    cells: FoodLayers,
    rng: np.random.Generator,
    starting_plant: Annotated[float, Param(0, 1, "mean cover at the start")] = 0.8,
    starting_fruit: Annotated[float, Param(-3, 1, "centre of a draw with deviation 0.6")] = 0.4,
) -> None:
    shape = cells.plant.shape
    cells.plant[:] = rng.normal(starting_plant, 0.2, shape).clip(0, 1)
    cells.fruit[:] = rng.normal(starting_fruit, 0.6, shape).clip(0, 1)
    cells.meat[:] = rng.random(shape) < 0.001
    cells.hazard[:] = MOST_WASTE * (rng.random(shape) < 0.003)
