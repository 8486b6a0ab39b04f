"""Plants spread, fruit ripens, meat rots and lightning strikes."""

from typing import Annotated, NamedTuple

import numpy as np

from animalcule import (
    Array,
    Field,
    Param,
    Phase,
    Random,
    Read,
    RowsOf,
    Space,
    Write,
    kernel,
    system,
)

from .climate import Climate, Weather, temperature_at
from .ground import (
    BAND,
    CLASSIC_CELLS,
    LIGHTNING,
    MOST_WASTE,
    FoodLayers,
    HazardUnderLightning,
    Plant,
    cells_of,
    wrapped,
)

_TICKS = 4
_LIGHTNING_TICKS = 64
_SPARSE_COVER = 2000 / CLASSIC_CELLS
_TRIES_FOR_FRUIT = 16

Closed = Annotated[bool, Param(help="spawn no agents, and sow only a bare map", default=False)]


def _lines(space: Space) -> int:
    return cells_of(space)[0]


class Covered(Field, dtype=np.int32, shape=_lines, default=-1, scratch=True):
    """How many cells of each line are well covered by plants, or -1 once that has been used."""


def _rate(meaning: str, usual: float, most: float = 0.01) -> Param:
    return Param(0, most, meaning, slider=(0, usual))


class Vegetation(NamedTuple):
    plant_regrowth: Annotated[float, _rate("share of the gap to full cover, per tick", 5e-4)] = 0.0
    plant_decay: Annotated[float, _rate("per tick", 1e-4)] = 4e-6
    plant_manuring: Annotated[float, _rate("growth per tick from full hazard", 1e-3)] = 3e-6
    plant_spread: Annotated[float, _rate("chance that a lush cell seeds another", 1e-3)] = 1.2e-4
    fruiting: Annotated[float, _rate("chance per cell and tick", 1e-4)] = 0.5 / CLASSIC_CELLS
    fruit_decay: Annotated[float, _rate("per tick; doubled on bare ground", 1e-3)] = 3e-6
    meat_decay: Annotated[float, _rate("per tick", 1e-3)] = 2e-5
    hazard_decay: Annotated[float, _rate("per tick", 1e-3)] = 1e-6
    lightning: Annotated[float, _rate("chance per cell and tick", 1e-5)] = 1 / 30 / CLASSIC_CELLS


@kernel(inline=True)
def _how_many(expected: float, dice: Random) -> int:
    return int(expected + dice.uniform(-1, 0))


@kernel(inline=True)
def _random_cell(layer: Array, dice: Random, who: int) -> tuple[int, int]:
    return dice.below(layer.shape[0], who, 1), dice.below(layer.shape[1], who, 2)


@kernel
def _age_line(cells: FoodLayers, line: int, rules: Vegetation, growth: float, heat: float) -> int:
    """Return how many of the line's cells are well covered by plants."""
    harshness = 1 + 2 * max(0.1 - min(heat, 1 - heat), 0.0)
    wilting = np.float32(_TICKS * rules.plant_decay * harshness)
    manuring = np.float32(_TICKS * rules.plant_manuring * growth)
    regrowth = np.float32(_TICKS * rules.plant_regrowth * growth)
    spoiling = np.float32(_TICKS * rules.fruit_decay)
    rotting = np.float32(_TICKS * rules.meat_decay)
    zero, one = np.float32(0), np.float32(1)
    plant, fruit, meat = cells.plant[line], cells.fruit[line], cells.meat[line]
    hazard = cells.hazard[line]
    covered = np.int32(0)
    for x in range(len(plant)):
        gain = regrowth * (one - plant[x]) + (manuring * hazard[x] if plant[x] > zero else zero)
        cover = min(max(plant[x] + gain - wilting, zero), one)
        plant[x] = cover
        spoilt = spoiling if cover > np.float32(0.1) else spoiling + spoiling
        fruit[x] = max(fruit[x] - spoilt, zero)
        meat[x] = max(meat[x] - rotting, zero)
        covered = np.int32(covered + np.int32(cover >= np.float32(0.25)))
    return int(covered)


@kernel
def _clear_hazard(hazard: Array, before: Array, line: int, decay: float, dice: Random) -> None:
    cells, zero, loss = hazard[line], np.float32(0), np.float32(_TICKS * decay)
    flashing = False
    for x in range(len(cells)):
        struck = cells[x] > np.float32(LIGHTNING)
        cells[x] = max(cells[x] - (zero if struck else loss), zero)
        flashing |= struck
    if flashing:
        for x in range(len(cells)):
            if cells[x] > LIGHTNING and dice.uniform(line, x) < _TICKS / _LIGHTNING_TICKS:
                cells[x] = before[line, x]


@kernel
def _spread_plants(plant: Array, climate: Array, chance: float, dice: Random) -> None:
    """Visit only the few cells whose dice came up, at the chance of the mildest climate."""
    lines, columns = plant.shape
    for who in range(_how_many(2 * chance * plant.size, dice)):
        y, x = _random_cell(plant, dice, who)
        heat = temperature_at(climate, (y + 0.5) / lines)
        if plant[y, x] >= 0.5 and dice.uniform(who, 3) < 2 * min(heat, 1 - heat) - 0.1:
            y = wrapped(y + dice.below(7, who, 4) - 3, lines)
            x = wrapped(x + dice.below(7, who, 5) - 3, columns)
            if plant[y, x] <= 0.75:
                plant[y, x] += 0.25


@kernel
def _ripen_fruit(cells: FoodLayers, chance: float, dice: Random) -> None:
    for who in range(_how_many(chance * cells.fruit.size, dice)):
        for attempt in range(_TRIES_FOR_FRUIT):
            y, x = _random_cell(cells.fruit, dice, who * _TRIES_FOR_FRUIT + attempt)
            if cells.plant[y, x] > 0.1:
                cells.fruit[y, x] = 1
                break


@system(Phase.PREPARE, parallel=True, block=BAND, per_thread=True, every=_TICKS)
def grow_and_decay(
    lines: RowsOf[Plant],
    cells: FoodLayers,
    covered: Write[Covered],
    before_lightning: Read[HazardUnderLightning],
    climate: Read[Climate],
    random: Random,
    rules: Vegetation,
) -> None:
    """Update every cell by four ticks' worth of growth and decay."""
    for line in lines:
        heat = temperature_at(climate, (line + 0.5) / len(covered))
        covered[line] = _age_line(cells, line, rules, float(climate[Weather.GROWTH]), heat)
        _clear_hazard(cells.hazard, before_lightning, line, rules.hazard_decay, random)


@system(Phase.PREPARE, every=_TICKS)
def sow_and_strike(
    cells: FoodLayers,
    covered: Write[Covered],
    before_lightning: Write[HazardUnderLightning],
    climate: Read[Climate],
    random: Random,
    rules: Vegetation,
    closed: Closed,
) -> None:
    """After the cells have grown, scatter seeds, fruit and lightning on a few of them."""
    if covered[0] < 0:
        return
    growth, size, cover = float(climate[Weather.GROWTH]), cells.plant.size, covered.sum()
    covered[0] = -1
    _spread_plants(cells.plant, climate, _TICKS * rules.plant_spread * growth, random.fork(-1, 0))
    _ripen_fruit(cells, _TICKS * rules.fruiting * growth, random.fork(-1, 1))

    dice = random.fork(-1, 2)
    sowing = 1.0 if cover < _SPARSE_COVER * size else 0.0 if closed else 1 / 225
    for who in range(_how_many(_TICKS * sowing * size / CLASSIC_CELLS, dice)):
        cells.plant[_random_cell(cells.plant, dice, who)] = 1

    dice = random.fork(-1, 3)
    for who in range(_how_many(_TICKS * rules.lightning * size, dice)):
        cell = _random_cell(cells.hazard, dice, who)
        if cells.hazard[cell] <= LIGHTNING:
            before_lightning[cell], cells.hazard[cell] = min(cells.hazard[cell], MOST_WASTE), 1
