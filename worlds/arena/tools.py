"""Drop cells, drop a bot, and steer one."""

import math
from typing import Annotated

import numpy as np

from animalcule import Brush, Id, InputError, Param, Simulation, tool
from animalcule.systems.places import in_disc, nearest, rows_under

from .dish import BOT_RADIUS, WIDEST_MOUTH, add_bots, add_cells, clear_of_rim
from .rules.swimming import Steered, Waypoint


def pick(sim: Simulation, brush: Brush) -> int:
    """A click anywhere on a bot selects it, and not a cell in its mouth."""
    for table, reach in ((sim["bots"], BOT_RADIUS + brush.radius), (sim["cells"], brush.radius)):
        if (row := nearest(sim, table, brush.x, brush.y, reach)) >= 0:
            return int(table[Id][row])
    return -1


@tool(name="cells", radius=0.05, drag=False, icon="braille")
def drop_cells(
    sim: Simulation,
    brush: Brush,
    rng: np.random.Generator,
    handful: Annotated[int, Param(1, 10_000, "the cells in one drop", slider=(10, 1000))] = 250,
) -> None:
    """Drop a handful of fresh cells. The right button takes cells away."""
    cells = sim["cells"]
    if brush.erase:
        cells.kill(rows_under(sim, cells, brush))
    elif len(cells) >= cells.limit:
        raise InputError(f"the dish is full at {cells.limit:,} cells. Right-click to remove some.")
    else:
        add_cells(sim, in_disc(rng, handful, brush.radius) + np.array([brush.x, brush.y]))


@tool(name="bot", drag=False, icon="robot")
def drop_bot(
    sim: Simulation,
    brush: Brush,
    rng: np.random.Generator,
    dropped_mouth: Annotated[
        float, Param(0, WIDEST_MOUTH, "half the opening of a dropped bot, in degrees")
    ] = 60.0,
) -> None:
    """Drop a new parent. The right button takes a bot away."""
    bots = sim["bots"]
    if brush.erase:
        if (row := nearest(sim, bots, brush.x, brush.y, BOT_RADIUS)) >= 0:
            bots.kill(row, "the player")
    elif len(bots) >= bots.limit:
        raise InputError(f"the dish is full at {bots.limit} bots. Right-click to remove one.")
    else:
        add_bots(sim, rng, clear_of_rim(brush.x, brush.y)[None], mouth=math.radians(dropped_mouth))


@tool(icon="route")
def steer(sim: Simulation, brush: Brush) -> None:
    """Lead a bot to the pointer: the one pressed on, the selected one or the nearest.

    The right button lets every bot go.
    """
    bots = sim["bots"]
    if brush.erase or not len(bots):
        bots[Steered][:] = False
        return
    row = nearest(sim, bots, brush.x, brush.y, BOT_RADIUS) if brush.first else -1
    if row < 0:
        row = bots.row_of(sim.selected)
    if row < 0:
        row = nearest(sim, bots, brush.x, brush.y, math.inf)
    sim.selected = int(bots[Id][row])
    bots[Waypoint][row], bots[Steered][row] = clear_of_rim(brush.x, brush.y), True
