"""Seed, Trail and Dissolve."""

import math
from typing import Annotated

import numpy as np

from animalcule import Brush, Param, Simulation, tool
from animalcule.systems.places import rows_under, squares_under
from animalcule.systems.trails import MOST_COLONIES, DepositCap, Trail

BrushColony = Annotated[
    int, Param(1, MOST_COLONIES, "The colony to seed or paint. The right button takes the next.", 1)
]


def _colony(sim: Simulation, brush: Brush, brush_colony: int) -> int:
    return (brush_colony - 1 + brush.erase) % len(sim[Trail])


@tool(radius=10)
def seed(
    sim: Simulation,
    brush: Brush,
    rng: np.random.Generator,
    brush_colony: BrushColony,
    seed_count: Annotated[
        int, Param(1, 100_000, "Agents that each dab of Seed adds.", slider=(1, 1000))
    ] = 20,
) -> None:
    """Add agents around the pointer."""
    angle, heading = rng.uniform(-math.pi, math.pi, (2, seed_count))
    distance = brush.radius * np.sqrt(rng.random(seed_count))
    x = (brush.x + distance * np.cos(angle)) % sim.space.width
    y = (brush.y + distance * np.sin(angle)) % sim.space.height
    colony = _colony(sim, brush, brush_colony)
    sim["agents"].spawn(seed_count, position=np.stack([x, y], 1), heading=heading, colony=colony)


@tool(radius=3)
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


@tool(radius=18)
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
