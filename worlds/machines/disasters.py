"""Disasters. None of them adds energy to the world or takes any away."""

import numpy as np

from animalcule import Brush, Position, Simulation, maths
from animalcule.systems.disasters import disaster
from animalcule.systems.places import offsets

from .rules.softbody.matter import Barrier, Velocity
from .rules.tokens.state import Body

_BLAST_SPEED = 0.6
_BLAST_REACH = 2.0
"""In radii of the crater."""


@disaster("A meteor strikes.", radius=14, cause="a meteor")
def meteor(sim: Simulation, brush: Brush) -> None:
    """Melt all that it hits into cells of random makeup, and throw the rest outwards."""
    cells, machines = sim["cells"], sim["machines"]
    away = offsets(sim, cells[Position], (brush.x, brush.y))
    distance = maths.hypot(*away.T).clip(1e-6)
    speed = _BLAST_SPEED * (1 - distance / (_BLAST_REACH * brush.radius or 1)).clip(0)
    cells[Velocity][:] += away * (speed / distance)[:, None]
    melted = (distance <= brush.radius) & ~cells[Barrier]
    machines.kill(np.isin(machines[Body], cells[Body][melted]), "a meteor")
    cells.kill(melted)


@disaster(
    "A solar flare scrambles the machines' code.",
    ticks=600,
    hold={"cell_mutation": 0.001},
    colour="#c792ff",
)
def solar_flare() -> None:
    """For 600 ticks cells mutate so fast that most machines are changed."""


@disaster("An ice age sets in.", ticks=2000, hold={"friction": 0.05}, colour="#9fd8ff")
def ice_age() -> None:
    """For 2,000 ticks friction is so high that swimmers stall, and so hardly feed."""


@disaster("A heat wave begins.", ticks=1200, hold={"radiation": 0.001}, colour="#ffb347")
def heat_wave() -> None:
    """For 1,200 ticks every cell radiates its energy, and lives by what it catches."""
