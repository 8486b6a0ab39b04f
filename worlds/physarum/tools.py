"""Seed, Trail and Dissolve."""

import math
from typing import Annotated

import numpy as np

from ...engine.public import Array, Brush, Param, Position, Simulation, Space, tool
from ...systems.trails.field import MOST_COLONIES, Trail
from ...systems.trails.laying import DepositCap

BrushColony = Annotated[
    int, Param(1, MOST_COLONIES, "The colony to seed or paint. The right button takes the next.", 1)
]


def _colony(sim: Simulation, brush: Brush, brush_colony: int) -> int:
    return (brush_colony - 1 + brush.erase) % len(sim[Trail])


def _under_stroke(x: Array, y: Array, brush: Brush, space: Space) -> Array:
    """Which points lie within the brush's radius of its path, across the seam too."""
    path_x, path_y = brush.x - brush.last_x, brush.y - brush.last_y
    dx, dy = x - (brush.x - path_x / 2), y - (brush.y - path_y / 2)
    dx = dx - space.width * np.rint(dx / space.width)
    dy = dy - space.height * np.rint(dy / space.height)
    along = ((dx * path_x + dy * path_y) / (path_x**2 + path_y**2 or 1)).clip(-0.5, 0.5)
    return np.asarray(np.hypot(dx - along * path_x, dy - along * path_y) <= brush.radius)


def _squares_under(sim: Simulation, brush: Brush) -> tuple[Array, Array]:
    space, (_, rows, columns) = sim.space, sim[Trail].shape
    step_x, step_y = float(space.width) / columns, float(space.height) / rows
    brush = brush._replace(radius=max(brush.radius, 0.71 * max(step_x, step_y)))

    def near(first: float, second: float, step: float, count: int) -> Array:
        start = math.floor((min(first, second) - brush.radius) / step)
        stop = math.ceil((max(first, second) + brush.radius) / step)
        return np.arange(start, min(stop, start + count)) % count

    xs, ys = near(brush.x, brush.last_x, step_x, columns), near(brush.y, brush.last_y, step_y, rows)
    under = _under_stroke((xs + 0.5) * step_x, (ys[:, None] + 0.5) * step_y, brush, space)
    row, column = under.nonzero()
    return ys[row], xs[column]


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
    layer, squares = sim[Trail][_colony(sim, brush, brush_colony)], _squares_under(sim, brush)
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
    sim[Trail][:, *_squares_under(sim, brush)] = 0
    x, y = sim["agents"][Position].T
    caught = np.flatnonzero(_under_stroke(x, y, brush, sim.space))
    sim["agents"].kill(caught[rng.random(len(caught)) < dissolve_chance])
