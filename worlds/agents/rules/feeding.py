"""Agents eat from the cell beneath them, and leave their waste there."""

import math
from typing import Annotated, NamedTuple

from animalcule import Array, Id, Param, Phase, Position, Random, Read, Write, kernel, system
from animalcule.systems.physics import cosine, sine
from animalcule.vectors import prefetch

from .body import FULL_HEALTH, Body, Fertility, Food, Health, Intake, State
from .brain_state import Output, Outputs
from .genes import USUAL_RADIUS, Gene, Genes
from .ground import MOST_WASTE, FoodLayers, cell_ahead, cell_at

_MOST_TICKS_OF_WASTE = 200


class Feeding(NamedTuple):
    mouthful: Annotated[float, Param(0, 0.1, "most of a cell eaten in a tick")] = 0.0023
    size_advantage: Annotated[float, Param(0, 1, "share of a mouthful that grows with radius")] = (
        0.0
    )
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
            appetite *= 1 - specialisation * genes[Gene.PLANT_STOMACH + other]
    return appetite  # type: ignore[no-any-return]


@kernel(inline=True)
def digest(
    meal: float, i: int, genes: Array, fertility: Array, health: Array, rules: Feeding
) -> None:
    """Share a meal between the next litter and health, as the metabolism gene says."""
    for_young, size = genes[Gene.METABOLISM] / 2, genes[Gene.RADIUS] / USUAL_RADIUS
    litter_cost = rules.baby_cost * int(genes[Gene.LITTER]) * math.sqrt(size)
    paid = meal * for_young / max(litter_cost, rules.least_litter_cost)
    fertility[i] = min(fertility[i] + paid, 2.0)
    health[i] = min(health[i] + meal * (1 - for_young), FULL_HEALTH)


@kernel(inline=True)
def _take(layer: Array, cell: tuple[int, int], wanted: float, share: float) -> float:
    left = layer[cell] - min(layer[cell], wanted) * share
    # Decay finishes the crumbs; eating them away would end in slow, subnormal floats.
    taken = layer[cell] - left if left > 1e-9 else layer[cell]
    layer[cell] -= taken
    return taken  # type: ignore[no-any-return]


@kernel(inline=True)
def _eat(agents: _Agents, i: int, cells: FoodLayers, random: Random, rules: Feeding) -> None:
    body, genes = agents.body[i], agents.genes[i]
    out = genes[Gene.RADIUS] * math.sqrt(random.uniform(agents.ids[i], 0))
    around = math.tau * random.uniform(agents.ids[i], 1)
    x, y = agents.position[i, 0] + out * cosine(around), agents.position[i, 1] + out * sine(around)
    cell = cell_at(cells.plant, x, y)
    stillness = max(1.0 - max(abs(body[State.LEFT_WHEEL]), abs(body[State.RIGHT_WHEEL])), 0.0)
    calm = stillness**3 / (1 + body[State.EXHAUSTION])
    size = genes[Gene.RADIUS] / USUAL_RADIUS
    mouthful = rules.mouthful * (1 + rules.size_advantage * (size - 1))
    plant = mouthful * appetite_for(genes, 0, rules.specialisation) * calm
    fruit = mouthful * appetite_for(genes, 1, rules.specialisation) * max(2 * calm - 1, 0.0)
    meat = mouthful * appetite_for(genes, 2, rules.specialisation) * calm
    plant = rules.plant_value * _take(cells.plant, cell, plant, max(cells.plant[cell], 0.1))
    fruit = rules.fruit_value * _take(cells.fruit, cell, fruit, 1.0)
    meat = rules.meat_value * _take(cells.meat, cell, meat, 1.0)
    agents.intake[i, Food.PLANT] += plant
    agents.intake[i, Food.FRUIT] += fruit
    agents.intake[i, Food.MEAT] += meat
    digest(plant + fruit + meat, i, genes, agents.fertility, agents.health, rules)


@kernel(inline=True)
def _excrete(agents: _Agents, i: int, hazard: Array, waste: float) -> None:
    """The waste output sets how often, and so how much at once; the mean rate is the same."""
    held = agents.body[i, State.TICKS_OF_WASTE] + 1
    if held >= _MOST_TICKS_OF_WASTE * (1 - agents.outputs[i, Output.WASTE]):
        cell = cell_at(hazard, agents.position[i, 0], agents.position[i, 1])
        if hazard[cell] < MOST_WASTE:
            hazard[cell] = min(hazard[cell] + waste * max(held, 0.0) * agents.health[i], MOST_WASTE)
        held = 0
    agents.body[i, State.TICKS_OF_WASTE] = held


@kernel
def _feed_all(agents: _Agents, cells: FoodLayers, random: Random, rules: Feeding) -> None:
    for i in range(len(agents.ids)):
        soon = cell_ahead(cells.plant, agents.position, i + 6)
        prefetch(cells.plant, soon)
        prefetch(cells.fruit, soon)
        prefetch(cells.meat, soon)
        busy = (agents.body[i, State.BOOSTING] > 0) | (agents.body[i, State.ALTITUDE] > 0)
        if agents.health[i] > 0 and not busy:
            _eat(agents, i, cells, random, rules)
        _excrete(agents, i, cells.hazard, rules.waste)


@system(Phase.LIVE)
def feed(agents: _Agents, cells: FoodLayers, random: Random, rules: Feeding) -> None:
    """Eat from under a random point of the body, faster when calm, and drop waste."""
    _feed_all(agents, cells, random, rules)
