"""Seed, Trail and Dissolve, and the brushes for food, walls and light."""

import math
from typing import Annotated

import numpy as np

from animalcule import Brush, InputError, Param, Simulation, maths, tool
from animalcule.systems.places import rows_under, squares_under
from animalcule.systems.trails import MOST_COLONIES, DepositCap, Trail

from .maps import clear_walls, raise_walls
from .rules.terrain import BRIGHTEST, HELPING, FoodMap, LightMap, WallMap, squares_of
from .rules.war import FoodSupply, back, backed_colony, draw_supply, holders

BrushColony = Annotated[
    int, Param(1, MOST_COLONIES, "The colony to seed or paint: purple, orange, teal, pink.", 1)
]


def _colony(sim: Simulation, brush: Brush, brush_colony: int) -> int:
    return (brush_colony - 1 + brush.erase) % len(sim[Trail])


@tool(radius=10)
def seed(
    sim: Simulation,
    brush: Brush,
    rng: np.random.Generator,
    brush_colony: BrushColony,
    food_supply: FoodSupply,
    seed_count: Annotated[
        int, Param(1, 100_000, "Agents that each dab of Seed adds.", slider=(1, 1000))
    ] = 20,
) -> None:
    """Add agents around the pointer; the right button takes the next colony."""
    colony = _colony(sim, brush, brush_colony)
    seed_count = draw_supply(sim, np.ones(seed_count, int), food_supply)
    if food_supply and backed_colony(sim) is None:
        back(sim, colony)
    angle, heading = rng.uniform(-math.pi, math.pi, (2, seed_count))
    distance = brush.radius * np.sqrt(rng.random(seed_count))
    x = (brush.x + distance * maths.cos(angle)) % sim.space.width
    y = (brush.y + distance * maths.sin(angle)) % sim.space.height
    sim["agents"].spawn(seed_count, position=np.stack([x, y], 1), heading=heading, colony=colony)


@tool(radius=3, icon="route")
def trail(
    sim: Simulation,
    brush: Brush,
    brush_colony: BrushColony,
    deposit_cap: DepositCap,
    trail_strength: Annotated[
        float, Param(0, 1e6, "Trail that each dab adds to a square.", slider=(1, 300))
    ] = 40.0,
) -> None:
    """Paint a colony's trail. It is a signal, not food."""
    layer = sim[Trail][_colony(sim, brush, brush_colony)]
    squares = squares_under(sim, layer.shape, brush)
    layer[squares] = np.minimum(layer[squares] + trail_strength, deposit_cap)


@tool(radius=18, icon="eraser")
def dissolve(
    sim: Simulation,
    brush: Brush,
    rng: np.random.Generator,
    dissolve_chance: Annotated[
        float, Param(0, 1, "The chance that each dab removes an agent under it.")
    ] = 0.25,
) -> None:
    """Clear every colony's trail, and remove some of the agents."""
    sim[Trail][:, *squares_under(sim, sim[Trail].shape[1:], brush)] = 0
    caught = rows_under(sim, sim["agents"], brush)
    sim["agents"].kill(caught[rng.random(len(caught)) < dissolve_chance])


@tool(radius=4, icon="wheat-awn")
def place_food(sim: Simulation, brush: Brush, food_supply: FoodSupply) -> None:
    """Lay food; the right button clears it. In a war, you back the colony that you first feed."""
    food = sim[FoodMap]
    y, x = squares_under(sim, food.shape, brush)
    if brush.erase:
        if food_supply:
            raise InputError("While the supply is limited, food cannot be cleared away.")
        food[y, x] = 0
        return
    y, x = np.stack([y, x])[:, ~sim[WallMap][y, x]]
    paid = draw_supply(sim, HELPING - food[y, x], food_supply)
    if food_supply and backed_colony(sim) is None:
        held = holders(sim)
        back(sim, held[squares_of(np.array([[brush.x, brush.y]]), sim.space, held.shape)].item())
    food[y[:paid], x[:paid]] = HELPING


@tool(radius=4)
def build_wall(sim: Simulation, brush: Brush, rng: np.random.Generator) -> None:
    """Build walls; the right button knocks them down."""
    if brush.erase:
        sim[WallMap][squares_under(sim, sim[WallMap].shape, brush)] = False
    else:
        raise_walls(sim, brush)
        clear_walls(sim, rng)


@tool(radius=16)
def shine_light(
    sim: Simulation,
    brush: Brush,
    light_level: Annotated[float, Param(0, 1, "How bright a light to paint.")] = 1.0,
) -> None:
    """Light the ground, which the slime then shuns; the right button darkens it."""
    level = 0 if brush.erase else round(light_level * BRIGHTEST)
    sim[LightMap][squares_under(sim, sim[LightMap].shape, brush)] = level
