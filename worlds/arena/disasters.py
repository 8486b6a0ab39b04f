"""A meteor, a quake, a downpour and a plague."""

import numpy as np

from animalcule import Brush, Position, Simulation, maths
from animalcule.systems.disasters import disaster
from animalcule.systems.places import in_disc, rows_under, xy

from .dish import BOT_RADIUS, TICKS_A_SECOND, add_cells

_SHOWERS, _DROP_CELLS, _DROP_RADIUS = 6, 150, 0.04
_REMAINS = 400
"""Too few to hatch again by themselves."""


@disaster("A meteor strikes the dish.", radius=0.25, cause="a meteor")
def meteor(sim: Simulation, brush: Brush, rng: np.random.Generator) -> None:
    """Kill the bots that it hits, and throw the cells out into a crater's wall."""
    sim["bots"].kill(rows_under(sim, sim["bots"], brush), "a meteor")
    position, hit = sim["cells"][Position], rows_under(sim, sim["cells"], brush)
    centre = complex(brush.x, brush.y)
    outward = maths.rotated(1, maths.angle(position[hit] @ [1, 1j] - centre))
    landing = centre + outward * brush.radius * rng.uniform(1, 1.15, len(hit))
    landing /= maths.magnitude(landing).clip(1)
    position[hit] = xy(landing)


@disaster(
    "A quake shakes the dish.",
    ticks=5 * TICKS_A_SECOND,
    hold={"jiggle": 0.05},
    colour="#d9a441",
    watch=("largest_pile", "cells of the largest pile"),
)
def quake() -> None:
    """Shake every heap apart for five seconds. It frees the cells that are stranded at the rim."""


@disaster(
    "Cells rain on the dish.",
    ticks=6 * TICKS_A_SECOND,
    repeat=True,
    colour="#6fb7ff",
    icon="cloud-rain",
    watch=("cells", "loose cells"),
)
def downpour(sim: Simulation, rng: np.random.Generator) -> None:
    """Rain about 16,000 fresh cells in six seconds."""
    drops = in_disc(rng, _SHOWERS, 1).repeat(_DROP_CELLS, axis=0)
    add_cells(sim, drops + in_disc(rng, len(drops), _DROP_RADIUS))


@disaster("A plague breaks out among the bots.", colour="#a6e05a", cause="the plague")
def plague(sim: Simulation, rng: np.random.Generator) -> None:
    """Half of the bots fall apart, each into 400 loose cells."""
    bots = sim["bots"]
    sick = rng.permutation(len(bots))[: -(-len(bots) // 2)]
    remains = bots[Position][sick].repeat(_REMAINS, axis=0)
    bots.kill(sick, "the plague")
    add_cells(sim, remains + in_disc(rng, len(remains), BOT_RADIUS))
