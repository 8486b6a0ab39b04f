"""Bots swim in arcs, make room for each other and bounce off the rim."""

import math
from typing import Annotated, NamedTuple

import numpy as np

from animalcule import (
    Clock,
    Component,
    Heading,
    Id,
    Newborn,
    Param,
    Phase,
    Player,
    Position,
    Random,
    Read,
    Rows,
    Space,
    Write,
    kernel,
    system,
)
from animalcule.systems.physics import parting

from .components import BotRadius

SLOWEST_ARC, FASTEST_ARC = 0.1, 0.4
_HAND_TURN = 4.0
"""Radians a second: tight enough that a steered bot cannot orbit its waypoint."""


class Arc(Component, within=(-10, 10)):
    """The steady part of a bot's turning, in radians a second. Clockwise is positive."""


class Rebound(Component, within=(-4, 4)):
    """The turn that a bot has still to make after meeting the rim, in radians."""


class Waypoint(Component, shape=2, within=(-1e9, 1e9)):
    """Where the player has sent this bot."""


class Steered(Component, dtype=np.bool_):
    """Whether it is on its way to its waypoint."""


class Swimming(NamedTuple):
    bot_radius: BotRadius
    swim_speed: Annotated[float, Param(0, 0.3, "dish radii a second")] = 0.12
    wander: Annotated[float, Param(0, 5, "rotational diffusion, in rad² a second")] = 0.4
    rim_turn: Annotated[
        float, Param(0.5, 1e3, "radians a second in a rebound; 100 is at once", slider=(1, 100))
    ] = 100.0


@system(Phase.BIRTH, when=Newborn)
def set_course(
    rows: Newborn, ids: Read[Id], heading: Write[Heading], arc: Write[Arc], random: Random
) -> None:
    """Give each hatchling a direction and an arc of its own."""
    for i in rows:
        heading[i], arc[i] = random_course(random, ids[i])


@kernel(inline=True)
def random_course(random: Random, bot: int) -> tuple[float, float]:
    """A heading and an arc."""
    rate = SLOWEST_ARC + (FASTEST_ARC - SLOWEST_ARC) * random.uniform(bot, 1)
    return math.tau * random.uniform(bot, 0), rate if random.below(2, bot, 2) else -rate


@kernel(inline=True)
def _wrapped(angle: float) -> float:
    return (angle + math.pi) % math.tau - math.pi


@system(Phase.STEER)
def turn_bots(
    rows: Rows,
    ids: Read[Id],
    position: Read[Position],
    heading: Write[Heading],
    arc: Read[Arc],
    waypoint: Read[Waypoint],
    steered: Write[Steered],
    player: Player,
    clock: Clock,
    random: Random,
    swimming: Swimming,
) -> None:
    """Turn along the arc and at random, unless the player is steering."""
    most = _HAND_TURN * clock.dt
    for i in rows:
        dx, dy = waypoint[i, 0] - position[i, 0], waypoint[i, 1] - position[i, 1]
        at_the_keys = i == player.selected and (player.turn != 0 or player.forward != 0)
        if at_the_keys or math.hypot(dx, dy) < 1.5 * swimming.bot_radius:
            steered[i] = False
        if at_the_keys:
            turn = player.turn * most / 2
        elif steered[i]:
            turn = min(max(_wrapped(math.atan2(dy, dx) - heading[i]), -most), most)
        else:
            spread = math.sqrt(2 * swimming.wander * clock.dt)
            turn = arc[i] * clock.dt + spread * random.normal(ids[i], 0)
        heading[i] = _wrapped(heading[i] + turn)


@system(Phase.MOVE)
def swim(
    rows: Rows,
    ids: Read[Id],
    position: Write[Position],
    heading: Read[Heading],
    random: Random,
    player: Player,
    clock: Clock,
    swimming: Swimming,
) -> None:
    """Swim ahead at a constant speed, and push overlapping bots apart."""
    for i in rows:
        backing = i == player.selected and player.forward < 0
        stride = swimming.swim_speed * clock.dt * (-1 if backing else 1)
        position[i, 0] += stride * math.cos(heading[i])
        position[i, 1] += stride * math.sin(heading[i])
    radius = swimming.bot_radius
    for i in rows:
        for j in range(i):
            dx, dy = position[i, 0] - position[j, 0], position[i, 1] - position[j, 1]
            if dx * dx + dy * dy < 4 * radius * radius:
                away, shift = math.atan2(dy, dx), radius - math.hypot(dx, dy) / 2
                if dx == 0 and dy == 0:
                    dx, dy = parting(random, ids[j], ids[i], 1.0)
                    away = math.atan2(dy, dx)
                position[i, 0] += shift * math.cos(away)
                position[i, 1] += shift * math.sin(away)
                position[j, 0] -= shift * math.cos(away)
                position[j, 1] -= shift * math.sin(away)


@system(Phase.MOVE)
def rebound_from_rim(
    rows: Rows,
    position: Write[Position],
    heading: Write[Heading],
    rebound: Write[Rebound],
    space: Space,
    clock: Clock,
    swimming: Swimming,
) -> None:
    """Reflect the heading at the rim. The turn leaves a mouth's load behind."""
    middle_x, middle_y = space.left + space.width / 2, space.top + space.height / 2
    rim, most = space.width / 2 - swimming.bot_radius, swimming.rim_turn * clock.dt
    for i in rows:
        dx, dy = position[i, 0] - middle_x, position[i, 1] - middle_y
        if math.hypot(dx, dy) > rim:
            outward = math.atan2(dy, dx)
            position[i, 0] = middle_x + rim * math.cos(outward)
            position[i, 1] = middle_y + rim * math.sin(outward)
            if rebound[i] == 0 and math.cos(heading[i] - outward) > 0:
                rebound[i] = _wrapped(2 * (outward - heading[i]) + math.pi)
        turn = min(max(rebound[i], -most), most)
        heading[i] = _wrapped(heading[i] + turn)
        rebound[i] -= turn
