"""What agents do to each other at close quarters: collide, stab, bite, grab and give."""

import math
from typing import Annotated, NamedTuple

import numpy as np

from animalcule import (
    Array,
    Emit,
    Heading,
    Id,
    Neighbours,
    Param,
    Phase,
    Position,
    Random,
    Read,
    Space,
    Write,
    kernel,
    system,
)
from animalcule.systems.life import Age
from animalcule.systems.physics import COINCIDENT, bearing, cosine, parting, signed_angle, sine

from .body import (
    FULL_HEALTH,
    SPIKE_REACH,
    Bit,
    Body,
    Catch,
    Cause,
    Collided,
    DayLength,
    Harm,
    Health,
    Killed,
    Stabbed,
    State,
)
from .genes import LARGEST_RADIUS, Gene, Genes
from .wear import maturity

BITE_REACH, BITE_ARC = 12.0, math.pi / 6
GRAB_REACH, _GRAB_ARC = 40.0, math.pi / 4
_GIFT_REACH = 60.0
_HARMLESS_OVERLAP = 8.0
_BLEEDING_TICKS = 50


class Violence(NamedTuple):
    collision_damage: Annotated[float, Param(0, 20, "scale of harm from deep overlaps")] = 2.0
    spike_damage: Annotated[float, Param(0, 20, "of a full spike at a speed of 1")] = 4.0
    bite_damage: Annotated[float, Param(0, 50, "of a full bite on an equal")] = 3.0
    generosity: Annotated[float, Param(0, 0.5, "most health given in one contact")] = 0.1


class _Agents(NamedTuple):
    ids: Read[Id]
    position: Write[Position]
    heading: Write[Heading]
    genes: Read[Genes]
    age: Read[Age]
    body: Write[Body]
    health: Write[Health]
    harm: Write[Harm]
    catch: Write[Catch]
    random: Random


class _News(NamedTuple):
    collided: Emit[Collided]
    stabbed: Emit[Stabbed]
    bit: Emit[Bit]
    killed: Emit[Killed]


class _Meeting(NamedTuple):
    """Agent `j` as agent `i` finds it."""

    i: int
    j: int
    dx: float
    dy: float
    distance: float
    overlap: float
    off_heading: float


@kernel(inline=True)
def _meet(agents: _Agents, i: int, j: int, space: Space) -> _Meeting:
    here, there = agents.position[i], agents.position[j]
    dx, dy = space.shortest(there[0] - here[0], there[1] - here[1])
    if dx * dx + dy * dy < COINCIDENT:
        dx, dy = parting(agents.random, agents.ids[i], agents.ids[j], 0.01)
    distance = math.hypot(dx, dy)
    overlap = agents.genes[i, Gene.RADIUS] + agents.genes[j, Gene.RADIUS] - distance
    return _Meeting(
        i, j, dx, dy, distance, overlap, signed_angle(bearing(dx, dy) - agents.heading[i])
    )


@kernel(inline=True)
def _hurt(agents: _Agents, row: int, damage: float, cause: int) -> float:
    lost = min(damage, max(agents.health[row], 0.0))
    agents.health[row] -= lost
    agents.harm[row, cause] += lost
    return lost


@kernel
def _strike(
    agents: _Agents, i: int, j: int, damage: float, cause: int, killed: Emit[Killed]
) -> float:
    lost = _hurt(agents, j, damage, cause)
    agents.body[j, State.TICKS_OF_BLEEDING] = _BLEEDING_TICKS
    if agents.health[j] <= 0:
        killed.emit(
            agents.ids[i], agents.position[i, 0], agents.position[i, 1], agents.ids[j], cause
        )
    return lost


@kernel(inline=True)
def _collide(agents: _Agents, met: _Meeting, shove: Array, damage: float) -> float:
    """Only `i` is pushed and hurt: `j` has its own turn."""
    own, other = agents.genes[met.i, Gene.RADIUS], agents.genes[met.j, Gene.RADIUS]
    push = met.overlap * min(0.1 * other / own, 1.0) / met.distance
    shove[met.i, 0] -= push * met.dx
    shove[met.i, 1] -= push * met.dy
    if met.overlap <= _HARMLESS_OVERLAP:
        return 0.0
    damage *= met.overlap * 10 / ((own + other) * own)
    return _hurt(agents, met.i, damage, Cause.COLLISION.value)


@kernel(inline=True)
def _stab_depth(agents: _Agents, met: _Meeting) -> float:
    """Length times closing speed, blunted by the target's bulk; 0 for a miss."""
    own, other = agents.body[met.i], agents.body[met.j]
    reach, bulk = SPIKE_REACH * own[State.SPIKE], agents.genes[met.j, Gene.RADIUS]
    if reach < agents.genes[met.i, Gene.RADIUS] or met.distance >= bulk + reach:
        return 0.0
    if abs(met.off_heading) >= math.pi / 2 or met.distance * abs(sine(met.off_heading)) >= bulk:
        return 0.0
    heading = agents.heading[met.i]
    closing = (own[State.VELOCITY_X] - other[State.VELOCITY_X]) * cosine(heading)
    closing += (own[State.VELOCITY_Y] - other[State.VELOCITY_Y]) * sine(heading)
    return own[State.SPIKE] * closing / (1 + math.exp(bulk / 2 - 10)) if closing > 0.2 else 0.0


@kernel(inline=True)
def _give(agents: _Agents, met: _Meeting, generosity: float) -> None:
    giving, genes = agents.body[met.i, State.GIVING], agents.genes
    gap = abs(genes[met.i, Gene.SPECIES] - genes[met.j, Gene.SPECIES])
    if giving <= 0.01 or agents.health[met.j] >= 1.9 or gap > genes[met.i, Gene.KIN_RANGE]:
        return
    if met.overlap > 0:
        gift = generosity * min(2 * giving, 1.0)
    else:
        gift = generosity * giving * (giving > 0.5 and met.distance <= _GIFT_REACH)
    gift = min(gift, FULL_HEALTH - agents.health[met.j])
    gift = _hurt(agents, met.i, gift, Cause.GENEROSITY.value)
    agents.health[met.j] = min(agents.health[met.j] + gift, FULL_HEALTH)
    agents.harm[met.j, Cause.GENEROSITY] -= min(gift, agents.harm[met.j, Cause.GENEROSITY])


@kernel(inline=True)
def _can_grab(agents: _Agents, met: _Meeting) -> bool:
    seeking = agents.body[met.i, State.GRIP] > 0.5
    return seeking and met.distance <= GRAB_REACH + agents.genes[met.i, Gene.RADIUS]  # type: ignore[no-any-return]


@kernel(inline=True)
def _off_arm(agents: _Agents, met: _Meeting) -> float:
    return signed_angle(met.off_heading - agents.body[met.i, State.GRAB_ANGLE])


@kernel
def _haul(agents: _Agents, i: int, space: Space, shove: Array) -> None:
    """Draw a catch and the end of the arm together, or let go."""
    met = _meet(agents, i, np.int64(agents.catch[i]), space)  # type: ignore[arg-type]
    if not _can_grab(agents, met):
        agents.catch[i] = -1
        return
    own, other = agents.genes[i, Gene.RADIUS], agents.genes[met.j, Gene.RADIUS]
    arm, length = agents.heading[i] + agents.body[i, State.GRAB_ANGLE], own + other + 1.5
    gap_x, gap_y = met.dx - length * cosine(arm), met.dy - length * sine(arm)
    pull = 0.1 * agents.body[i, State.GRIP]
    for row, share in ((i, min(pull * other / own, 0.5)), (met.j, -min(pull * own / other, 0.5))):
        shove[row, 0] += share * gap_x
        shove[row, 1] += share * gap_y
    agents.heading[i] += min(max(_off_arm(agents, met), -0.08), 0.08)


@kernel
def _encounter(
    agents: _Agents,
    i: int,
    others: Array,
    space: Space,
    shove: Array,
    news: _News,
    rules: Violence,
    day_length: int,
) -> None:
    body, who = agents.body[i], agents.ids[i]
    x, y = agents.position[i, 0], agents.position[i, 1]
    bruised, bitten, victim = 0.0, 0.0, -1
    for j in others:
        if j == i:
            continue
        met = _meet(agents, i, np.int64(j), space)  # type: ignore[arg-type]
        grounded = body[State.ALTITUDE] <= 0 and agents.body[j, State.ALTITUDE] <= 0
        if grounded and met.overlap > 0:
            damage = rules.collision_damage * maturity(agents.age[i], day_length)
            bruised += _collide(agents, met, shove, damage)
        if agents.health[j] <= 0 or agents.health[i] <= 0:
            continue
        _give(agents, met, rules.generosity)
        stab = rules.spike_damage * _stab_depth(agents, met) * grounded
        if stab > 0:
            lost = _strike(agents, i, met.j, stab, Cause.SPIKE.value, news.killed)
            news.stabbed.emit(who, x, y, agents.ids[j], lost)
            body[State.SPIKE] = 0
        in_jaws = met.overlap >= -BITE_REACH and abs(met.off_heading) <= BITE_ARC
        bite = rules.bite_damage * body[State.BITE] * in_jaws
        if bite > 0 and agents.health[j] > 0:
            bite *= agents.genes[i, Gene.RADIUS] / agents.genes[j, Gene.RADIUS]
            bitten += _strike(agents, i, met.j, bite, Cause.BITE.value, news.killed)
            victim = agents.ids[j]
        if (
            agents.catch[i] < 0
            and _can_grab(agents, met)
            and abs(_off_arm(agents, met)) <= _GRAB_ARC
        ):
            agents.catch[i] = j
    if bruised > 0:
        news.collided.emit(who, x, y, -1, bruised)
    if victim >= 0:
        news.bit.emit(who, x, y, victim, bitten)


@system(Phase.INTERACT, every=2)
def touch(
    agents: _Agents, near: Neighbours, news: _News, rules: Violence, day_length: DayLength
) -> None:
    """Let each agent collide with, stab, bite, grab and give to those within reach."""
    found, shove = near.buffer(), np.zeros((len(agents.ids), 2), np.float32)
    _touch_all(agents, near, news, rules, day_length, found, shove)


@kernel
def _touch_all(
    agents: _Agents,
    near: Neighbours,
    news: _News,
    rules: Violence,
    day_length: int,
    found: Array,
    shove: Array,
) -> None:
    position, space = agents.position, near.space
    for i in range(len(position)):
        own = agents.genes[i, Gene.RADIUS]
        reach = max(own + BITE_REACH, SPIKE_REACH) + LARGEST_RADIUS
        count = near.gather(position[i, 0], position[i, 1], reach, found)
        if count > 1:
            _encounter(agents, i, found[:count], space, shove, news, rules, day_length)
        if agents.catch[i] >= 0:
            _haul(agents, i, space, shove)
        agents.body[i, State.BITE] = 0
    for i in range(len(position)):
        if shove[i, 0] or shove[i, 1]:
            moved = space.confine(position[i, 0] + shove[i, 0], position[i, 1] + shove[i, 1])
            position[i, 0], position[i, 1] = moved
