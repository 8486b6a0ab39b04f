"""Turns an agent's outputs into posture, effort and motion."""

import math
from typing import Annotated, NamedTuple

import numpy as np

from animalcule import (
    Array,
    Heading,
    Param,
    Phase,
    Position,
    Read,
    ReadPool,
    Rows,
    Space,
    Write,
    kernel,
    system,
)
from animalcule.systems.life import Age
from animalcule.systems.physics import PI, cosine, signed_angle, sine
from animalcule.vectors import prefetch

from .body import Body, DayLength, Fertility, State
from .brain_state import BOXES, HIDDEN, OUTPUTS, BoxChanges, Output, Outputs, Wiring
from .genes import TINY_RADIUS, USUAL_RADIUS, Gene, Genes
from .ground import BEACH, Elevation, cell_ahead, cell_at

_GRAVITY = 0.01
_SPIKE_GROWTH = 0.003
_MOST_EXHAUSTION = 500.0


class Effort(NamedTuple):
    stamina: Annotated[float, Param(0, 100, "load borne without tiring", slider=(5, 25))] = 12.0
    connection_load: Annotated[float, Param(0, 0.2, "load of each connection")] = 0.02
    biting_age: Annotated[float, Param(0, 10, "days before a jaw works", slider=(0, 2))] = 1.0
    gnawing: Annotated[float, Param(0, 1, "strength of the bites of a jaw that is held high")] = 0.0
    wheel_speed: Annotated[float, Param(0, 10, "greatest step of each wheel")] = 1.5
    agility: Annotated[float, Param(0, 1, "multiplies the rate of turning")] = 1.0


class _Agents(NamedTuple):
    position: Write[Position]
    heading: Write[Heading]
    body: Write[Body]
    genes: Read[Genes]
    outputs: Read[Outputs]
    changes: Read[BoxChanges]
    age: Read[Age]
    fertility: Read[Fertility]
    elevation: Read[Elevation]


@kernel(inline=True)
def is_courting(projection: float) -> bool:
    """Lower, an agent buds. Higher, it cannot breed at all."""
    return 0.5 < projection <= 0.9


@kernel(inline=True)
def terrain_gap(elevation: float, lungs: float, altitude: float) -> float:
    """How ill the ground suits an agent. A leap carries it clear of the water."""
    # Both choices are float64, or the subtraction's precision would depend on Python's version.
    ground = max(elevation, min(BEACH, lungs)) if altitude > 0 else np.float64(elevation)
    return abs(ground - lungs)


@kernel(inline=True)
def _update_exhaustion(body: Array, outputs: Array, connections: int, effort: Effort) -> None:
    load = effort.connection_load * np.float32(connections)
    for k in range(OUTPUTS):
        load += outputs[k]
    wheels = outputs[0] + outputs[1] + outputs[2] + outputs[3]
    excess = load + wheels * (1 + 0.2 * body[State.BOOSTING]) - effort.stamina
    body[State.EXHAUSTION] = min(max(body[State.EXHAUSTION] + excess, 0.0) / 3, _MOST_EXHAUSTION)


@kernel(inline=True)
def _signal(body: Array, genes: Array, outputs: Array, energy: float) -> None:
    """Colour, voice, generosity, courtship and the third clock."""
    for k in range(3):
        natural = genes[Gene.RED + k]
        wanted = natural + genes[Gene.CAMOUFLAGE] * (outputs[Output.RED + k] - natural)
        body[State.RED + k] += np.float32(0.2) * (wanted - body[State.RED + k])
    body[State.VOLUME] = outputs[Output.VOLUME] * energy
    body[State.TONE] += energy * (outputs[Output.TONE] - body[State.TONE])
    body[State.GIVING] = outputs[Output.GIVE] * energy
    body[State.PROJECTION] = outputs[Output.PROJECTION] + genes[Gene.SEXUAL_BIAS]
    period = body[State.CLOCK_PERIOD]
    period = max(period + 0.05 * (100 - 95 * outputs[Output.CLOCK_3] - period), 5.0)
    body[State.CLOCK_PERIOD] = period
    body[State.CLOCK_PHASE] = signed_angle(body[State.CLOCK_PHASE] + 1 / period)


@kernel(inline=True)
def _move_weapons(body: Array, genes: Array, outputs: Array, snap: float, energy: float) -> None:
    """Spike, jaw and grabbing arm."""
    longest = outputs[Output.SPIKE] * (genes[Gene.RADIUS] > TINY_RADIUS)
    body[State.SPIKE] = min(body[State.SPIKE] + _SPIKE_GROWTH * energy, longest)
    closure, bite = body[State.JAW], snap * energy
    fires = (closure <= 0) & (bite > 0.01)
    body[State.JAW] = bite if fires else max(closure - 0.01 * (2 - min(closure, 1.0)), 0.0)
    body[State.BITE] = bite if fires else body[State.BITE]
    body[State.GRIP] = outputs[Output.GRAB] * energy
    swing = math.tau * outputs[Output.GRAB_ANGLE] - body[State.GRAB_ANGLE]
    body[State.GRAB_ANGLE] += 0.2 * energy * swing


@kernel(inline=True)
def _spin_wheels(body: Array, genes: Array, outputs: Array) -> None:
    for side in range(2):
        wanted = outputs[2 * side] - outputs[2 * side + 1]
        body[State.LEFT_WHEEL + side] += genes[Gene.STRENGTH] * (
            wanted - body[State.LEFT_WHEEL + side]
        )
    body[State.BOOSTING] = outputs[Output.BOOST] > 0.5


@kernel(inline=True)
def _fly(body: Array, spring: float) -> None:
    if body[State.ALTITUDE] > 0:
        body[State.CLIMB] = max(body[State.CLIMB] - _GRAVITY, -1.0)
    else:
        body[State.CLIMB] = max(spring - 0.5, 0.0)
    body[State.ALTITUDE] = min(max(body[State.ALTITUDE] + body[State.CLIMB], 0.0), 100.0)


@kernel(inline=True)
def _roll(agents: _Agents, i: int, space: Space, energy: float, effort: Effort) -> None:
    body, genes = agents.body[i], agents.genes[i]
    x, y, airborne = agents.position[i, 0], agents.position[i, 1], body[State.ALTITUDE] > 0
    ground = agents.elevation[cell_at(agents.elevation, x, y)]
    burden = int(10 * terrain_gap(ground, genes[Gene.LUNGS], body[State.ALTITUDE]) ** 2)
    burden += agents.fertility[i] >= 1 and is_courting(body[State.PROJECTION])
    gear = np.float32(0.3**burden if burden else 1.0)
    gear *= np.float32(0.5 * energy) * math.sqrt(genes[Gene.RADIUS] / np.float32(USUAL_RADIUS))
    left, right = body[State.LEFT_WHEEL] * gear, body[State.RIGHT_WHEEL] * gear
    hurrying = (airborne | (body[State.BOOSTING] > 0)) & (burden == 0)
    pace = np.float32(2) if hurrying else np.float32(1)
    forward = pace * effort.wheel_speed * (sine(PI * left) + sine(PI * right))
    sideways = pace * effort.wheel_speed * (cosine(PI * right) - cosine(PI * left))
    ahead_x, ahead_y = cosine(agents.heading[i]), sine(agents.heading[i])
    dx, dy = forward * ahead_x - sideways * ahead_y, forward * ahead_y + sideways * ahead_x
    body[State.VELOCITY_X], body[State.VELOCITY_Y] = dx, dy
    agents.position[i, 0], agents.position[i, 1] = space.confine(x + dx, y + dy)
    if not airborne:
        turn = pace * np.float32(effort.agility) * (left - right)
        agents.heading[i] = signed_angle(agents.heading[i] + turn)


@kernel
def _act_rows(
    rows: Rows, agents: _Agents, spans: Array, space: Space, effort: Effort, day_length: int
) -> None:
    biting_age, gnawing = effort.biting_age * day_length, np.float32(effort.gnawing)
    for i in rows:
        prefetch(agents.changes, (i + 6) * BOXES + HIDDEN + Output.JUMP.value)
        prefetch(agents.changes, (i + 6) * BOXES + HIDDEN + Output.JAW.value)
        prefetch(agents.elevation, cell_ahead(agents.elevation, agents.position, i))
        body, genes, outputs = agents.body[i], agents.genes[i], agents.outputs[i]
        _update_exhaustion(body, outputs, spans[i, 1], effort)
        energy = np.float32(1) / (np.float32(1) + body[State.EXHAUSTION])
        _signal(body, genes, outputs, energy)
        snap = agents.changes[i, HIDDEN + Output.JAW] + gnawing * outputs[Output.JAW]
        _move_weapons(body, genes, outputs, snap * (agents.age[i] > biting_age), energy)
        if body[State.ALTITUDE] <= 0:
            _spin_wheels(body, genes, outputs)
        _fly(body, agents.changes[i, HIDDEN + Output.JUMP] * (10 * agents.age[i] >= day_length))
    # A loop of its own is short enough for the processor to overlap one agent with the next.
    for i in rows:
        energy = np.float32(1) / (np.float32(1) + agents.body[i, State.EXHAUSTION])
        _roll(agents, i, space, energy, effort)


@system(Phase.MOVE, parallel=True, block=64)
def act(
    rows: Rows,
    agents: _Agents,
    wiring: ReadPool[Wiring],
    space: Space,
    effort: Effort,
    day_length: DayLength,
) -> None:
    """Carry out the outputs, each as far as exhaustion allows, and roll on two wheels."""
    _act_rows(rows, agents, wiring.spans, space, effort, day_length)
