"""Food, Stamp, Push and Erase."""

import math
from typing import Annotated

import numpy as np

from animalcule import (
    Brush,
    Clipboard,
    Id,
    InputError,
    LifeStory,
    Param,
    Position,
    Simulation,
    Vital,
    maths,
    tool,
)
from animalcule.systems.places import distances, in_disc, nearest, rows_under

from .blueprint import Blueprint
from .rules.census import Fate
from .rules.softbody.bonds import unbond_all
from .rules.softbody.matter import CONTACT, Energy, Skeleton, Velocity
from .rules.softbody.springs import TOP_SPEED
from .rules.tokens.state import Body, Host
from .stamping import Food, Model, blueprint_of, flake, place, posed

_FLAKES_A_DAB = 3
_PUSH_GAIN = 0.15
_GENTLE_SPEED = 0.35


def pick(sim: Simulation, brush: Brush) -> int:
    row = nearest(sim, sim["cells"], brush.x, brush.y, max(brush.radius, 0.6))
    return int(sim["cells"][Id][row]) if row >= 0 else -1


def skeleton(body: Skeleton) -> Skeleton:
    """For `sim.call`: fresh views, since a tool's own go stale when it adds a cell."""
    return body


def remove_cells(sim: Simulation, rows: list[int]) -> None:
    """Take cells and their tokens out of the world, energy and all."""
    body = sim.call(skeleton)
    for row in rows:
        unbond_all(body, row)
    take_out_tokens(sim, rows)
    sim["cells"][Energy][rows] = 0
    sim["cells"].kill(rows)


def take_out_tokens(sim: Simulation, cells: list[int]) -> None:
    """Remove the tokens on these cells, energy and all."""
    tokens, machines = sim["tokens"], sim["machines"]
    stopped = np.isin(machines[Body], sim["cells"][Body][cells])
    machines[LifeStory][stopped, Vital.CAUSE] = Fate.THE_PLAYER
    riding = np.isin(tokens[Host], cells)
    tokens[Energy][riding] = 0
    tokens.kill(riding)


@tool(name="food", radius=6)
def scatter_food(sim: Simulation, brush: Brush, rng: np.random.Generator, food: Food) -> None:
    """Scatter flakes of food wherever there is room."""
    piece = flake(food)
    for x, y in (in_disc(rng, _FLAKES_A_DAB, brush.radius) + np.array([brush.x, brush.y])).tolist():
        if nearest(sim, sim["cells"], x, y, piece.radius + CONTACT) < 0:
            place(sim, piece, (x, y), rng.uniform(0, math.tau))


def clear_ground(sim: Simulation, machine: Blueprint, x: float, y: float) -> None:
    """Remove the cells that lie where a machine is to go."""
    covered = np.flatnonzero(distances(sim, sim["cells"], x, y) < machine.radius + 1)
    remove_cells(sim, covered.tolist())


@tool(drag=False)
def stamp(
    sim: Simulation,
    brush: Brush,
    rng: np.random.Generator,
    clipboard: Clipboard,
    blueprint: Annotated[Model, Param(help="the machine to stamp")] = Model.LOOP,
    stamp_turn: Annotated[float, Param(-180, 180, "degrees to turn it, clockwise")] = 0.0,
) -> None:
    """Put down a machine, in place of any cells that lie under it."""
    machine, cells = blueprint_of(sim, blueprint), sim["cells"]
    spot, turn = (brush.x, brush.y), math.radians(stamp_turn)
    if len(cells) + len(machine) > cells.limit:
        raise InputError("the world is at its cell limit. Erase something first.")
    # One that has lived somewhere keeps its name. A mere design joins the machines that it is like.
    if blueprint is Model.CARRIED and "origin" in clipboard.label and len(machine.tokens[Host]):
        if clipboard.put(sim, rng, *spot) >= 0:
            cells[Position][-len(machine) :] = posed(sim, machine, spot, turn)
    else:
        clear_ground(sim, machine, *spot)
        place(sim, machine, spot, turn)


@tool(radius=6)
def push(sim: Simulation, brush: Brush) -> None:
    """Sweep cells along with the pointer. The right button brings them to rest."""
    cells, stroke = sim["cells"], np.array([brush.x - brush.last_x, brush.y - brush.last_y])
    away = distances(sim, cells, brush.x, brush.y)
    rows = np.flatnonzero(away <= brush.radius)
    velocity = cells[Velocity][rows]
    if brush.erase:
        cells[Velocity][rows] = velocity / 2
        return
    # Soft at the rim, and never so fast that a sweep alone tears a body apart.
    kick = stroke * min(_PUSH_GAIN, _GENTLE_SPEED / (maths.hypot(*stroke) or 1))
    velocity = velocity + kick * (1 - (away[rows] / (brush.radius or 1)) ** 2)[:, None]
    cells[Velocity][rows] = velocity.clip(-TOP_SPEED, TOP_SPEED)


@tool(radius=4)
def erase(sim: Simulation, brush: Brush) -> None:
    """Remove cells, tokens and particles."""
    remove_cells(sim, rows_under(sim, sim["cells"], brush).tolist())
    sim["particles"].kill(rows_under(sim, sim["particles"], brush))
