"""Disasters: a meteor, a flood, a drought and a plague."""

import numpy as np

from animalcule import Brush, Simulation, Write
from animalcule.systems.chronicle import Lineage
from animalcule.systems.disasters import disaster
from animalcule.systems.places import rows_under, squares_under

from .rules.ground import BEACH, DEEP, MOST_WASTE, SHALLOWS, Elevation, FoodLayers

_LAKE = 0.45
"""The share of a crater's radius that fills with water."""
_PLAGUE_TOLL = 0.04
"""The chance to die in 10 ticks, for one of a species that makes up the whole world."""
_NO_RAIN = {"plant_regrowth": 0.0, "plant_spread": 0.0, "fruiting": 0.0, "plant_decay": 3e-4}


@disaster("A meteor strikes.", radius=400.0, cause="a meteor")
def meteor(sim: Simulation, elevation: Write[Elevation], cells: FoodLayers, brush: Brush) -> None:
    """Kill all that it hits, and leave a lake in a ring of poisoned ground."""
    crater = squares_under(sim, elevation.shape, brush)
    lake = squares_under(sim, elevation.shape, brush._replace(radius=_LAKE * brush.radius))
    cells.plant[crater], cells.fruit[crater], cells.hazard[crater] = 0, 0, MOST_WASTE
    elevation[lake], cells.hazard[lake] = DEEP, 0
    sim["agents"].kill(rows_under(sim, sim["agents"], brush), "a meteor")


@disaster("The sea breaks in.", radius=700.0, colour="#3d8bff")
def flood(sim: Simulation, elevation: Write[Elevation], brush: Brush) -> None:
    """Sink the ground for good: land becomes shallows, and water deepens. Lungs must adapt."""
    sunk = squares_under(sim, elevation.shape, brush)
    elevation[sunk] = np.where(elevation[sunk] > BEACH, SHALLOWS, DEEP)


@disaster("The rains fail.", ticks=1500, hold=_NO_RAIN, colour="#d9a441")
def drought() -> None:
    """For 1,500 ticks nothing grows, and plants wither."""


@disaster("A plague breaks out.", ticks=600, repeat=True, cause="plague", colour="#9be04a")
def plague(sim: Simulation, rng: np.random.Generator) -> None:
    """For 600 ticks it kills agents, the faster the commoner their species is."""
    agents = sim["agents"]
    _, species, members = np.unique(agents[Lineage], return_inverse=True, return_counts=True)
    agents.kill(rng.random(len(agents)) * len(agents) < _PLAGUE_TOLL * members[species], "plague")
