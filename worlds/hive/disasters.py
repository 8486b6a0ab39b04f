"""The hive's disasters."""

import numpy as np

from animalcule import Brush, Id, Simulation, maths
from animalcule.systems.chronicle import Lineage
from animalcule.systems.disasters import disaster

from .rules.bodies import Origin
from .rules.grid import Owners, Square, Squares
from .terrain import winding_line
from .tools import kill_ids, raise_walls, under

_RIM, _RUBBLE = 0.86, 0.55
"""Where a crater's rim begins, as a share of its radius, and how much of it is wall."""
_WARD, _CATCHING = 12, 0.012
"""The side of a square within which kin infect each other, and the chance from each of them."""


@disaster("A meteor strikes.", radius=22, cause="a meteor")
def meteor(sim: Simulation, rng: np.random.Generator, brush: Brush) -> None:
    """Burn away all life, food and walls, and leave a crater with a broken rim."""
    y, x = under(sim, brush)
    kill_ids(sim, sim[Owners][y, x], "a meteor")
    away, way = maths.hypot(x - brush.x, y - brush.y), maths.arctan2(y - brush.y, x - brush.x)
    standing = rng.random(17) < _RUBBLE
    rim = (away > _RIM * brush.radius) & standing[((way / np.pi + 1) * 8).astype(int)]
    sim[Squares][y, x] = np.where(rim, Square.WALL.value, Square.EMPTY.value)


@disaster("A ridge divides the land.", radius=4, colour="#9aa7c0", cause="a ridge")
def ridge(sim: Simulation, rng: np.random.Generator, brush: Brush) -> None:
    """Raise a wall from north to south, so that the two sides evolve apart."""
    raise_walls(sim, winding_line(rng, sim[Squares].shape, brush.x, brush.y), "a ridge")


@disaster("A plague breaks out.", ticks=400, repeat=True, colour="#9be15d", cause="plague")
def plague(sim: Simulation, rng: np.random.Generator) -> None:
    """For 400 ticks, members of one species infect each other. The rare and the lonely live."""
    ids, origin, lineage = (sim["organisms"][kind] for kind in (Id, Origin, Lineage))
    wards = np.column_stack([(origin + rng.integers(_WARD, size=2)) // _WARD, lineage])
    _, ward, kin = np.unique(wards, axis=0, return_inverse=True, return_counts=True)
    kill_ids(sim, ids[rng.random(len(ids)) > maths.power(1 - _CATCHING, kin[ward] - 1)], "plague")


@disaster(
    "An ice age begins.",
    ticks=1000,
    scale={"food_production": 0.4, "food_drop": 0.4},
    colour="#a8dcff",
)
def ice_age() -> None:
    """For 1,000 ticks, food grows and falls at 40% of its rate."""


@disaster(
    "The sun flares.",
    ticks=400,
    hold={"use_global_mutability": True, "global_mutability": 100},
    colour="#ffd24a",
)
def solar_flare() -> None:
    """For 400 ticks, every birth mutates."""


AIMED, EVERYWHERE = (meteor, ridge), (plague, ice_age, solar_flare)
