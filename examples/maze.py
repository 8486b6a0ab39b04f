"""Walls and food for Physarum. The slime fills a maze, then keeps only the way between the foods.

Sap flows from food to food through the slime, most where its trail is thickest, and agents leave
the places where it stands still. The experiment is Nakagaki, Yamada and Tóth's (2000), and the
feedback between flow and thickness follows Tero and colleagues (2010).
"""

import math
from typing import Annotated

import numpy as np

import animalcule as ac
from animalcule import Heading, Id, Param, Phase, Position, Random, Read, Space, Write

trails = ac.systems.trails
OPEN, WALL, FOOD = range(3)
COARSE = 3  # the sap's squares are this many of the trail's across
PLAN = """
#################
#F    #       # #
##### # ##### # #
#     #   #     #
# ### ### # #####
#   #     #     #
# ####### ##### #
#       #   #  F#
#################
"""


def squares(space: Space, resolution: trails.Resolution):
    return trails.trail_shape(space, 1, resolution)[1:]


def coarse_squares(space: Space, resolution: trails.Resolution):
    return tuple(math.ceil(count / COARSE) for count in squares(space, resolution))


class Ground(ac.Field, dtype=np.uint8, shape=squares, within=(OPEN, FOOD)):
    """What is in each square: nothing, wall or food."""


class Pressure(ac.Field, shape=coarse_squares):
    """The pressure of the sap."""


class Flow(ac.Field, shape=coarse_squares):
    """How much sap passes through each square."""


def build_maze(sim: ac.Simulation, ground: Write[Ground], rng: np.random.Generator):
    """Stretch the plan over the world, and scatter the agents through its corridors."""
    plan = np.array([[" #F".index(mark) for mark in line] for line in PLAN.strip().splitlines()])
    y, x = np.indices(ground.shape)
    ground[:] = plan[y * len(plan) // len(ground), x * plan.shape[1] // ground.shape[1]]
    sim[Pressure][:] = np.indices(sim[Pressure].shape).sum(axis=0)
    places = rng.choice(np.argwhere(ground != WALL), len(sim["agents"]))[:, ::-1] + 0.5
    sim["agents"][Position][:] = places * sim.space.height / len(ground)


def under(field, space, x, y):
    rows, columns = field.shape
    return field[int(y / space.height * rows) % rows, int(x / space.width * columns) % columns]


@ac.system(Phase.MOVE)
def walk(
    ids: Read[Id],
    at: Write[Position],
    heading: Write[Heading],
    ground: Read[Ground],
    space: Space,
    random: Random,
    speed: Annotated[float, Param(0, 50, "Distance in a tick.", slider=(0, 4))] = 1.0,
):
    """Step ahead, or turn at random before a wall. Its name makes it replace Physarum's walk."""
    for i in range(len(ids)):
        x, y = at[i, 0] + speed * math.cos(heading[i]), at[i, 1] + speed * math.sin(heading[i])
        if under(ground, space, x, y) == WALL != under(ground, space, at[i, 0], at[i, 1]):
            heading[i] = math.tau * random.uniform(ids[i], 0)
        else:
            at[i] = x, y


@ac.system(Phase.INTERACT, python=True)
def scent_food(trail: Write[trails.Trail], ground: Read[Ground]):
    """Food smells of trail, and walls hold none."""
    np.copyto(trail, np.float32(20) * (ground == FOOD), where=ground != OPEN)


@ac.system(Phase.INTERACT)
def pump_sap(
    trail: Read[trails.Trail], ground: Read[Ground], pressure: Write[Pressure], flow: Write[Flow]
):
    """Each food holds a pressure of its own, and the slime evens out the pressure between."""
    plot, (rows, columns) = ground[::COARSE, ::COARSE], pressure.shape
    bore = np.sqrt(trail[0, ::COARSE, ::COARSE] + 2) * (plot != WALL)  # a little seeps anywhere
    for _ in range(6):
        for y in range(rows):
            for x in range(columns):
                flow[y, x] = width = push = 0.0
                if plot[y, x] != OPEN:
                    pressure[y, x] = x + y
                    continue
                for v, u in (y - 1, x), (y + 1 - rows, x), (y, x - 1), (y, x + 1 - columns):
                    stream = bore[v, u] * (pressure[v, u] - pressure[y, x])
                    width, push = width + bore[v, u], push + stream
                    flow[y, x] += abs(stream)
                pressure[y, x] += 1.93 * push / (width + 1e-9)  # overshooting settles sooner


@ac.system(Phase.LIVE)
def withdraw(
    ids: Read[Id],
    at: Write[Position],
    flow: Read[Flow],
    space: Space,
    random: Random,
    withdrawal: Annotated[float, Param(0, 1, "Chance in a tick of leaving still sap.")] = 0.15,
):
    """Now and then an agent moves over to another that has far more sap flowing past it."""
    for i in range(len(ids)):
        if random.uniform(ids[i], 0) < withdrawal:
            x, y = at[random.below(len(ids), ids[i], 1)]
            if under(flow, space, x, y) > 5 * under(flow, space, at[i, 0], at[i, 1]):
                at[i] = x, y


def paint(ground, space, brush, kind):
    y, x = (np.indices(ground.shape) + 0.5) * space.height / len(ground)
    for along in np.linspace(0, 1, 8):
        dx = x - brush.x + along * (brush.x - brush.last_x)
        dy = y - brush.y + along * (brush.y - brush.last_y)
        ground[ac.maths.hypot(dx, dy) < brush.radius] = OPEN if brush.erase else kind


@ac.tool(radius=6)
def wall(ground: Write[Ground], space: Space, brush: ac.Brush):
    """Build walls. The right button clears the ground."""
    paint(ground, space, brush, WALL)


@ac.tool(radius=5)
def food(ground: Write[Ground], space: Space, brush: ac.Brush):
    """Put food down. The right button clears the ground."""
    paint(ground, space, brush, FOOD)


@ac.layer
def maze(ground: Read[Ground]):
    return ac.Picture(ac.categories(ground, ["#00000000", "#283044", "#f4f1e8"]), smooth=False)


@ac.overlay("M", legend={"flowing sap": "#56b4e9"})
def sap(flow: Read[Flow]):
    """Where sap is flowing."""
    return ac.Picture(ac.ramp(flow, 0, np.percentile(flow, 98), ["#56b4e900", "#56b4e9"]))


MOD = ac.Mod(
    worlds=["physarum"],
    replace=["walk"],
    setup=[build_maze],
    defaults={"width": 238, "height": 126, "resolution": 1, "colonies": 1, "agents": 2000}
    | {"speed": 1, "sensor_distance": 7, "sensor_angle": 0.8, "turn_angle": 0.3}
    | {"random_turn": 0.1, "deposit": 5, "deposit_cap": 20, "diffusion": 0.5, "retention": 0.92},
)
