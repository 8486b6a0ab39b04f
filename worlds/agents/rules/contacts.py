"""What agents do to each other at close quarters: collide, stab, bite, grab and give."""

import math
from typing import Annotated, NamedTuple

import numpy as np

from animalcule import (
    Array,
    Emit,
    Heading,
    Id,
    LifeStory,
    Neighbours,
    Param,
    Phase,
    Position,
    Random,
    Read,
    Space,
    Vital,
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
    Fertility,
    Food,
    Harm,
    Health,
    Intake,
    Killed,
    Stabbed,
    State,
)
from .feeding import Feeding, appetite_for, digest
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


class Predation(NamedTuple):
    blood_value: Annotated[
        float,
        Param(0, 100, "intake from each unit of health bitten or stabbed away", slider=(0, 8)),
    ] = 0.0
    teeth: Annotated[float, Param(0, 1, "share of a wound that needs an appetite for meat")] = 0.0
    mercy: Annotated[float, Param(0, 1, "share of a wound that kin are spared")] = 0.0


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
    fertility: Write[Fertility]
    intake: Write[Intake]
    story: Write[LifeStory]
    random: Random
    feeding: Feeding
    predation: Predation
    killed: Emit[Killed]


class _Fray(NamedTuple):
    near: Neighbours
    collided: Emit[Collided]
    stabbed: Emit[Stabbed]
    bit: Emit[Bit]
    rules: Violence
    day_length: DayLength


class _Contact(NamedTuple):
    """Agent `j` as agent `i` finds it."""

    i: int
    j: int
    dx: float
    dy: float
    distance: float
    overlap: float
    off_heading: float


@kernel(inline=True)
def _contact_with(agents: _Agents, i: int, j: int, space: Space) -> _Contact:
    here, there = agents.position[i], agents.position[j]
    dx, dy = space.shortest(there[0] - here[0], there[1] - here[1])
    if dx * dx + dy * dy < COINCIDENT:
        dx, dy = parting(agents.random, agents.ids[i], agents.ids[j], 0.01)
    distance = math.sqrt(dx * dx + dy * dy)
    overlap = agents.genes[i, Gene.RADIUS] + agents.genes[j, Gene.RADIUS] - distance
    off_heading = signed_angle(bearing(dx, dy) - agents.heading[i])
    return _Contact(i, j, dx, dy, distance, overlap, off_heading)


@kernel(inline=True)
def _hurt(agents: _Agents, row: int, damage: float, cause: int) -> float:
    lost = min(damage, max(agents.health[row], 0.0))
    agents.health[row] -= lost
    agents.harm[row, cause] += lost
    return lost


@kernel(inline=True)
def _is_kin(genes: Array, i: int, j: int) -> bool:
    """As `i` sees it."""
    return bool(abs(genes[i, Gene.SPECIES] - genes[j, Gene.SPECIES]) <= genes[i, Gene.KIN_RANGE])


@kernel
def _strike(agents: _Agents, i: int, j: int, damage: float, cause: int) -> float:
    genes, rules = agents.genes[i], agents.predation
    appetite = appetite_for(genes, Food.MEAT.value, agents.feeding.specialisation)
    damage *= (1 - rules.teeth * (1 - appetite)) * (1 - rules.mercy * _is_kin(agents.genes, i, j))
    lost = _hurt(agents, j, damage, cause)
    # Meat eaters make poor meals, or cannibals would feed one another for ever.
    meal = rules.blood_value * lost * appetite * (1 - agents.genes[j, Gene.MEAT_STOMACH])
    if meal > 0:
        agents.intake[i, Food.MEAT] += meal
        digest(meal, i, genes, agents.fertility, agents.health, agents.feeding)
    agents.body[j, State.TICKS_OF_BLEEDING] = _BLEEDING_TICKS
    if agents.health[j] <= 0:
        agents.story[j, Vital.KILLER], agents.story[j, Vital.CAUSE] = agents.ids[i], cause
        x, y = agents.position[i, 0], agents.position[i, 1]
        agents.killed.emit(agents.ids[i], x, y, agents.ids[j], cause)
    return lost


@kernel(inline=True)
def _collide(agents: _Agents, contact: _Contact, displacement: Array, damage: float) -> float:
    """Only `i` is pushed and hurt: `j` has its own turn."""
    own, other = agents.genes[contact.i, Gene.RADIUS], agents.genes[contact.j, Gene.RADIUS]
    push = contact.overlap * min(0.1 * other / own, 1.0) / contact.distance
    displacement[contact.i, 0] -= push * contact.dx
    displacement[contact.i, 1] -= push * contact.dy
    if contact.overlap <= _HARMLESS_OVERLAP:
        return 0.0
    damage *= contact.overlap * 10 / ((own + other) * own)
    return _hurt(agents, contact.i, damage, Cause.COLLISION.value)


@kernel(inline=True)
def _stab_depth(agents: _Agents, contact: _Contact) -> float:
    """Length times closing speed, blunted by the target's bulk; 0 for a miss."""
    own, other = agents.body[contact.i], agents.body[contact.j]
    reach, bulk = SPIKE_REACH * own[State.SPIKE], agents.genes[contact.j, Gene.RADIUS]
    if reach < agents.genes[contact.i, Gene.RADIUS] or contact.distance >= bulk + reach:
        return 0.0
    off = contact.off_heading
    if abs(off) >= math.pi / 2 or contact.distance * abs(sine(off)) >= bulk:
        return 0.0
    heading = agents.heading[contact.i]
    closing = (own[State.VELOCITY_X] - other[State.VELOCITY_X]) * cosine(heading)
    closing += (own[State.VELOCITY_Y] - other[State.VELOCITY_Y]) * sine(heading)
    return own[State.SPIKE] * closing / (1 + math.exp(bulk / 2 - 10)) if closing > 0.2 else 0.0


@kernel(inline=True)
def _give(agents: _Agents, contact: _Contact, generosity: float) -> None:
    giving, kin = agents.body[contact.i, State.GIVING], _is_kin(agents.genes, contact.i, contact.j)
    if giving <= 0.01 or agents.health[contact.j] >= 1.9 or not kin:
        return
    if contact.overlap > 0:
        gift = generosity * min(2 * giving, 1.0)
    else:
        gift = generosity * giving * (giving > 0.5 and contact.distance <= _GIFT_REACH)
    gift = min(gift, FULL_HEALTH - agents.health[contact.j])
    gift = _hurt(agents, contact.i, gift, Cause.GENEROSITY.value)
    agents.health[contact.j] = min(agents.health[contact.j] + gift, FULL_HEALTH)
    agents.harm[contact.j, Cause.GENEROSITY] -= min(gift, agents.harm[contact.j, Cause.GENEROSITY])


@kernel(inline=True)
def _can_grab(agents: _Agents, contact: _Contact) -> bool:
    seeking = agents.body[contact.i, State.GRIP] > 0.5
    return seeking and contact.distance <= GRAB_REACH + agents.genes[contact.i, Gene.RADIUS]  # type: ignore[no-any-return]


@kernel(inline=True)
def _off_arm(agents: _Agents, contact: _Contact) -> float:
    return signed_angle(contact.off_heading - agents.body[contact.i, State.GRAB_ANGLE])


@kernel
def _pull_catch(agents: _Agents, i: int, space: Space, displacement: Array) -> None:
    """Draw a catch and the end of the arm together, or let go."""
    contact = _contact_with(agents, i, np.int64(agents.catch[i]), space)  # type: ignore[arg-type]
    if not _can_grab(agents, contact):
        agents.catch[i] = -1
        return
    own, other = agents.genes[i, Gene.RADIUS], agents.genes[contact.j, Gene.RADIUS]
    arm, length = agents.heading[i] + agents.body[i, State.GRAB_ANGLE], own + other + 1.5
    gap_x, gap_y = contact.dx - length * cosine(arm), contact.dy - length * sine(arm)
    pull = 0.1 * agents.body[i, State.GRIP]
    forward, back = min(pull * other / own, 0.5), -min(pull * own / other, 0.5)
    for row, share in ((i, forward), (contact.j, back)):
        displacement[row, 0] += share * gap_x
        displacement[row, 1] += share * gap_y
    agents.heading[i] += min(max(_off_arm(agents, contact), -0.08), 0.08)


@kernel(inline=True)
def _encounter(agents: _Agents, i: int, others: Array, fray: _Fray, displacement: Array) -> None:
    body, who, rules = agents.body[i], agents.ids[i], fray.rules
    x, y = agents.position[i, 0], agents.position[i, 1]
    collision_harm, bitten, victim = 0.0, 0.0, -1
    for j in others:
        if j == i:
            continue
        contact = _contact_with(agents, i, np.int64(j), fray.near.space)  # type: ignore[arg-type]
        grounded = body[State.ALTITUDE] <= 0 and agents.body[j, State.ALTITUDE] <= 0
        if grounded and contact.overlap > 0:
            damage = rules.collision_damage * maturity(agents.age[i], fray.day_length)
            collision_harm += _collide(agents, contact, displacement, damage)
        if agents.health[j] <= 0 or agents.health[i] <= 0:
            continue
        _give(agents, contact, rules.generosity)
        stab = rules.spike_damage * _stab_depth(agents, contact) * grounded
        if stab > 0:
            lost = _strike(agents, i, contact.j, stab, Cause.SPIKE.value)
            fray.stabbed.emit(who, x, y, agents.ids[j], lost)
            body[State.SPIKE] = 0
        in_jaws = contact.overlap >= -BITE_REACH and abs(contact.off_heading) <= BITE_ARC
        bite = rules.bite_damage * body[State.BITE] * in_jaws
        if bite > 0 and agents.health[j] > 0:
            bite *= agents.genes[i, Gene.RADIUS] / agents.genes[j, Gene.RADIUS]
            bitten += _strike(agents, i, contact.j, bite, Cause.BITE.value)
            victim = agents.ids[j]
        reaches = agents.catch[i] < 0 and _can_grab(agents, contact)
        if reaches and abs(_off_arm(agents, contact)) <= _GRAB_ARC:
            agents.catch[i] = j
    body[State.BITE] = 0
    if collision_harm > 0:
        fray.collided.emit(who, x, y, -1, collision_harm)
    if victim >= 0:
        fray.bit.emit(who, x, y, victim, bitten)


@system(Phase.INTERACT, every=2)
def touch(agents: _Agents, fray: _Fray) -> None:
    """Let each agent collide with, stab, bite, grab and give to those within reach."""
    displacement = np.zeros((len(agents.ids), 2), np.float32)
    _touch_all(agents, fray, fray.near.buffer(), fray.near.buffer(), displacement)


@kernel(inline=True)
def _gather_within_reach(agents: _Agents, i: int, near: Neighbours, found: Array) -> int:
    own = max(agents.genes[i, Gene.RADIUS] + np.float32(BITE_REACH), np.float32(SPIKE_REACH))
    x, y = agents.position[i, 0], agents.position[i, 1]
    return near.gather(x, y, own + np.float32(LARGEST_RADIUS), found)  # type: ignore[arg-type]


@kernel
def _touch_all(
    agents: _Agents, fray: _Fray, found: Array, busy: Array, displacement: Array
) -> None:
    """Most agents are alone. The others are listed first, to spare all of them a branch."""
    position, near, space, listed = agents.position, fray.near, fray.near.space, 0
    for i in range(len(position)):
        busy[listed] = i
        listed += (_gather_within_reach(agents, i, near, found) > 1) | (agents.catch[i] >= 0)
    for k in range(listed):
        i = max(np.int64(busy[k]), 0)  # type: ignore[assignment]
        count = _gather_within_reach(agents, i, near, found)
        _encounter(agents, i, found[:count], fray, displacement)
        if agents.catch[i] >= 0:
            _pull_catch(agents, i, space, displacement)
    for i in range(len(position)):
        if displacement[i, 0] or displacement[i, 1]:
            x, y = position[i, 0] + displacement[i, 0], position[i, 1] + displacement[i, 1]
            position[i, 0], position[i, 1] = space.confine(x, y)
