"""What can befall a slime."""

import math

import numpy as np

from animalcule import Array, Brush, Heading, Position, Simulation, maths
from animalcule.systems.disasters import disaster
from animalcule.systems.places import offsets, rows_under, squares_under, wrapped, xy
from animalcule.systems.trails import Colony, Trail

from .maps import clear_walls, raise_walls
from .rules.terrain import FoodMap, WallMap, squares_of
from .rules.war import armies

_COVERAGE = ("coverage", "share of the ground under trail")
_CONCENTRATION = ("concentration", "trail's concentration")
_TWIST = 1.5 * math.pi
"""Radians, at the eye of a whirlpool."""
_BENDS = 14


@disaster("A meteor strikes.", radius=36, watch=_COVERAGE)
def meteor(sim: Simulation, brush: Brush) -> None:
    """Kill all that it hits, and leave no trail, food or wall."""
    for field in (sim[Trail], sim[FoodMap], sim[WallMap]):
        field[..., *squares_under(sim, field.shape[-2:], brush)] = 0
    sim["agents"].kill(rows_under(sim, sim["agents"], brush))


@disaster("A whirlpool opens.", radius=80, colour="#4fb7ff", watch=_CONCENTRATION)
def whirlpool(sim: Simulation, brush: Brush, rng: np.random.Generator) -> None:
    """Wind the agents and their trails into a spiral."""
    agents, trail, eye = sim["agents"], sim[Trail], (brush.x, brush.y)

    def wound(points: Array, way: int) -> tuple[Array, Array]:
        spokes = offsets(sim, points, eye) @ (1, 1j)
        turn = way * _TWIST * (1 - maths.magnitude(spokes) / max(brush.radius, 1)).clip(0) ** 2
        spokes = maths.rotated(spokes, turn)
        return wrapped(sim, xy(spokes) + eye), turn

    y, x = squares_under(sim, trail.shape[1:], brush)
    middles = (np.stack([x, y], axis=1) + 0.5) * sim.space[:2] / trail.shape[:0:-1]
    trail[:, y, x] = trail[:, *squares_of(wound(middles, -1)[0], sim.space, trail.shape)]
    rows = rows_under(sim, agents, brush)
    agents[Position][rows], turn = wound(agents[Position][rows], 1)
    agents[Heading][rows] = (agents[Heading][rows] + turn + np.pi) % (2 * np.pi) - np.pi
    clear_walls(sim, rng)


@disaster("The ground splits.", radius=4, colour="#8fa3c8", watch=_COVERAGE)
def rift(sim: Simulation, brush: Brush, rng: np.random.Generator) -> None:
    """Raise a jagged wall through this place, from the top of the world to the bottom."""
    step = float(sim.space.height) / _BENDS
    drift = rng.normal(0, step / 2, _BENDS)
    x = brush.x + np.r_[0, (drift - drift.mean()).cumsum()]
    y = brush.y + step * np.arange(_BENDS + 1)
    for k in range(_BENDS):
        raise_walls(sim, Brush(x[k + 1], y[k + 1], x[k], y[k], brush.radius, False, False))
    clear_walls(sim, rng)


@disaster("A heat wave begins.", ticks=300, hold={"random_turn": 1.6}, watch=_CONCENTRATION)
def heat_wave() -> None:
    """For 300 ticks the agents stagger, and their veins melt."""


@disaster("A blight strikes the largest colony.", ticks=200, repeat=True, colour="#9bd14a")
def blight(sim: Simulation, rng: np.random.Generator) -> None:
    """For 200 ticks, whichever colony is largest loses 3% of its agents in every 10."""
    largest = sim["agents"][Colony] == armies(sim).argmax()
    sim["agents"].kill(np.flatnonzero(largest & (rng.random(len(largest)) < 0.03)))
