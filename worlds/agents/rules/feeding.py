"""Agents eat from a cell beneath them, and leave their waste there.

Each thread has a band of the map, and serves in row order the agents whose cells lie in it. No two
threads share a cell or an agent, so the result is that of one loop over all the rows.
"""

import math
from typing import Annotated, NamedTuple

import numpy as np

from animalcule import (
    Array,
    Id,
    Param,
    Phase,
    Position,
    Random,
    Read,
    RowsOf,
    Space,
    Write,
    kernel,
    system,
)
from animalcule.systems.physics import TURN, cosine, sine
from animalcule.vectors import prefetch

from .body import FULL_HEALTH, Body, Fertility, Food, Health, Intake, State
from .brain_state import Output, Outputs
from .genes import LARGEST_RADIUS, USUAL_RADIUS, Gene, Genes
from .ground import BAND, CELL, MOST_WASTE, FoodLayers, Plant, cell_at

_F = np.float32
_ZERO, _ONE = _F(0), _F(1)
_MOST_TICKS_OF_WASTE = _F(200)


class Feeding(NamedTuple):
    mouthful: Annotated[float, Param(0, 0.1, "most of a cell eaten in a tick")] = 0.0023
    size_advantage: Annotated[float, Param(0, 1, "share of a mouthful that grows with size")] = 0.0
    plant_value: Annotated[float, Param(0, 100, "intake from a whole cell", slider=(0, 10))] = 4.35
    fruit_value: Annotated[float, Param(0, 100, "intake from a whole cell", slider=(0, 30))] = 13.0
    meat_value: Annotated[float, Param(0, 100, "intake from a whole cell", slider=(0, 50))] = 26.0
    specialisation: Annotated[float, Param(0, 1, "how much one stomach hampers the others")] = 0.8
    baby_cost: Annotated[float, Param(0, 20, "intake for each baby of radius 10")] = 3.0
    least_litter_cost: Annotated[float, Param(0.01, 50, "intake for the cheapest litter")] = 8.0
    waste: Annotated[float, Param(0, 0.01, "hazard per tick and health", slider=(0, 1e-3))] = 6e-5


class _Agents(NamedTuple):
    ids: Read[Id]
    position: Read[Position]
    genes: Read[Genes]
    outputs: Read[Outputs]
    body: Write[Body]
    health: Write[Health]
    fertility: Write[Fertility]
    intake: Write[Intake]


@kernel(inline=True)
def appetite_for(genes: Array, food: int, specialisation: float) -> float:
    appetite = genes[Gene.PLANT_STOMACH + food]
    for other in range(3):
        if other != food:
            appetite *= _ONE - specialisation * genes[Gene.PLANT_STOMACH + other]
    return appetite  # type: ignore[no-any-return]


@kernel(inline=True)
def digest(
    meal: float, i: int, genes: Array, fertility: Array, health: Array, rules: Feeding
) -> None:
    """Share a meal between the next litter and health, as the metabolism gene says."""
    for_young, size = _F(0.5) * genes[Gene.METABOLISM], genes[Gene.RADIUS] * _F(1 / USUAL_RADIUS)
    litter_cost = rules.baby_cost * np.floor(genes[Gene.LITTER]) * math.sqrt(size)
    paid = meal * for_young / max(litter_cost, rules.least_litter_cost)
    fertility[i] = min(fertility[i] + paid, _F(2))
    health[i] = min(health[i] + meal * (_ONE - for_young), _F(FULL_HEALTH))


@kernel(inline=True)
def _take(layer: Array, cell: tuple[int, int], wanted: float, share: float) -> float:
    before = layer[cell]
    left = before - min(before, wanted) * share
    # Decay finishes the crumbs; eating them away would end in slow, subnormal floats.
    layer[cell] = left = left * _F(left > _F(1e-9))
    return before - left  # type: ignore[no-any-return]


@kernel(inline=True)
def _eat(agents: _Agents, i: int, cells: FoodLayers, cell: tuple[int, int], rules: Feeding) -> None:
    body, genes = agents.body[i], agents.genes[i]
    still = max(_ONE - max(abs(body[State.LEFT_WHEEL]), abs(body[State.RIGHT_WHEEL])), _ZERO)
    calm = still * still * still / (_ONE + body[State.EXHAUSTION])
    size = genes[Gene.RADIUS] * _F(1 / USUAL_RADIUS)
    mouthful = rules.mouthful * (_ONE + rules.size_advantage * (size - _ONE))
    plant = mouthful * appetite_for(genes, 0, rules.specialisation) * calm
    fruit = mouthful * appetite_for(genes, 1, rules.specialisation) * max(calm + calm - _ONE, _ZERO)
    meat = mouthful * appetite_for(genes, 2, rules.specialisation) * calm
    plant = rules.plant_value * _take(cells.plant, cell, plant, max(cells.plant[cell], _F(0.1)))  # type: ignore[arg-type]
    fruit = rules.fruit_value * _take(cells.fruit, cell, fruit, _ONE)  # type: ignore[arg-type]
    meat = rules.meat_value * _take(cells.meat, cell, meat, _ONE)  # type: ignore[arg-type]
    agents.intake[i, Food.PLANT] += plant
    agents.intake[i, Food.FRUIT] += fruit
    agents.intake[i, Food.MEAT] += meat
    digest(plant + fruit + meat, i, genes, agents.fertility, agents.health, rules)


@kernel(inline=True)
def _excrete(agents: _Agents, i: int, hazard: Array, cell: tuple[int, int], waste: float) -> None:
    """The waste output sets how often, and so how much at once; the mean rate is the same."""
    held = agents.body[i, State.TICKS_OF_WASTE] + _ONE
    if held >= _MOST_TICKS_OF_WASTE * (_ONE - agents.outputs[i, Output.WASTE]):
        if hazard[cell] < MOST_WASTE:
            hazard[cell] = min(hazard[cell] + waste * max(held, 0.0) * agents.health[i], MOST_WASTE)
        held = _ZERO
    agents.body[i, State.TICKS_OF_WASTE] = held


@kernel
def _list_near(lines: range, position: Array, height: float, rows: Array) -> int:
    """The agents whose bodies may reach into these lines."""
    middle, count = _F(CELL / 2 * (lines.start + lines.stop)), 0
    reach = _F(CELL / 2 * len(lines) + LARGEST_RADIUS + 1)
    for i in range(len(position)):
        gap = abs(position[i, 1] - middle)
        rows[np.uint32(count)] = i
        count += min(gap, height - gap) <= reach
    return count


@kernel
def _find_mouths(rows: Array, agents: _Agents, space: Space, random: Random, mouths: Array) -> None:
    """A random point of each body."""
    xs, ys = mouths[0], mouths[1]
    for k in range(len(rows)):
        i = rows[k]
        out = agents.genes[i, Gene.RADIUS] * math.sqrt(random.uniform(agents.ids[i], 0))
        around = TURN * random.uniform(agents.ids[i], 1)
        x, y = agents.position[i, 0], agents.position[i, 1]
        xs[k], ys[k] = space.wrap(x + out * cosine(around), y + out * sine(around))  # type: ignore[arg-type]


@kernel
def _feed_all(
    lines: range, rows: Array, mouths: Array, agents: _Agents, cells: FoodLayers, rules: Feeding
) -> None:
    """Those who can eat are listed first, since a branch would be a toss of a coin."""
    eaters = 0
    for k in range(len(rows)):
        i, x, y = rows[k], mouths[0, k], mouths[1, k]
        cell = cell_at(cells.plant, x, y)
        if lines.start <= cell[0] < lines.stop:
            for layer in (cells.plant, cells.fruit, cells.meat):
                prefetch(layer, cell[0] * layer.shape[1] + cell[1])
            _excrete(agents, i, cells.hazard, cell, rules.waste)
            at, body = np.uint32(eaters), agents.body[i]
            rows[at], mouths[0, at], mouths[1, at] = i, x, y
            eaters += (
                (agents.health[i] > 0) & (body[State.BOOSTING] <= 0) & (body[State.ALTITUDE] <= 0)
            )
    for k in range(eaters):
        _eat(agents, rows[k], cells, cell_at(cells.plant, mouths[0, k], mouths[1, k]), rules)


@system(Phase.LIVE, parallel=True, block=BAND, per_thread=True)
def feed(
    lines: RowsOf[Plant],
    agents: _Agents,
    cells: FoodLayers,
    space: Space,
    random: Random,
    rules: Feeding,
) -> None:
    """Drop waste and eat, faster when calm, under a random point of the body."""
    rows = np.empty(len(agents.ids), np.uint32)
    rows = rows[: _list_near(lines, agents.position, space.height, rows)]
    mouths = np.empty((2, len(rows)), np.float32)
    _find_mouths(rows, agents, space, random, mouths)
    _feed_all(lines, rows, mouths, agents, cells, rules)
