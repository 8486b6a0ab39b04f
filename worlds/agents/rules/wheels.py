"""Turns an agent's outputs into posture, effort and motion."""

import math
from typing import Annotated, NamedTuple

import numpy as np

from animalcule import (
    Array,
    Clock,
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
from animalcule.systems.physics import PI, TURN, signed_angle, sine
from animalcule.vectors import LANES, load_lanes, prefetch, sum_lanes

from .body import Body, DayLength, Fertility, State
from .brain_state import BOXES, HIDDEN, OUTPUTS, BoxChanges, Output, Outputs, Wiring
from .genes import TINY_RADIUS, USUAL_RADIUS, Gene, Genes
from .ground import BEACH, Elevation, cell_ahead, cell_at

_F = np.float32
"""A plain literal would widen the sum that it is in."""
_ZERO, _HALF, _ONE = _F(0), _F(0.5), _F(1)
_GRAVITY, _SPIKE_GROWTH, _MOST_EXHAUSTION = _F(0.01), _F(0.003), _F(500)
_GEARS = np.cumprod([1] + [0.3] * 11).astype(np.float32)
"""For each degree of burden."""
_LEFT, _RIGHT, _HEADING, _ANGLES = 0, 2, 4, 6
"""An agent's step needs the sine of each of these, and after it the cosine."""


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
    return abs((max(elevation, min(_F(BEACH), lungs)) if altitude > 0 else elevation) - lungs)  # type: ignore[operator]


@kernel(inline=True)
def _tire(body: Array, outputs: Array, connections: int, effort: Effort) -> float:
    """Update the exhaustion, and return the energy that it leaves."""
    every = load_lanes(outputs, 0, LANES) + load_lanes(outputs, LANES, LANES)
    load = sum_lanes(every + load_lanes(outputs, 2 * LANES, OUTPUTS - 2 * LANES))
    wheels = (outputs[0] + outputs[1]) + (outputs[2] + outputs[3])
    thought = effort.connection_load * _F(connections)
    load += wheels * (_ONE + _F(0.2) * body[State.BOOSTING]) + thought
    exhaustion = max(body[State.EXHAUSTION] - effort.stamina + load, _ZERO) * _F(1 / 3)
    body[State.EXHAUSTION] = min(exhaustion, _MOST_EXHAUSTION)
    return _ONE / (_ONE + body[State.EXHAUSTION])  # type: ignore[no-any-return]


@kernel(inline=True)
def _signal(body: Array, genes: Array, outputs: Array, energy: float) -> None:
    """Colour, voice, generosity, courtship and the third clock."""
    for k in range(3):
        natural = genes[Gene.RED + k]
        wanted = natural + genes[Gene.CAMOUFLAGE] * (outputs[Output.RED + k] - natural)
        body[State.RED + k] += _F(0.2) * (wanted - body[State.RED + k])
    body[State.VOLUME] = outputs[Output.VOLUME] * energy
    body[State.TONE] += energy * (outputs[Output.TONE] - body[State.TONE])
    body[State.GIVING] = outputs[Output.GIVE] * energy
    body[State.PROJECTION] = outputs[Output.PROJECTION] + genes[Gene.SEXUAL_BIAS]
    period, wanted = body[State.CLOCK_PERIOD], _F(100) - _F(95) * outputs[Output.CLOCK_3]
    period = max(period + _F(0.05) * (wanted - period), _F(5))
    body[State.CLOCK_PERIOD] = period
    body[State.CLOCK_PHASE] = signed_angle(body[State.CLOCK_PHASE] + _ONE / period)


@kernel(inline=True)
def _move_weapons(body: Array, genes: Array, outputs: Array, snap: float, energy: float) -> None:
    """Spike, jaw and grabbing arm."""
    longest = outputs[Output.SPIKE] * _F(genes[Gene.RADIUS] > _F(TINY_RADIUS))
    body[State.SPIKE] = min(body[State.SPIKE] + _SPIKE_GROWTH * energy, longest)
    closure, bite = body[State.JAW], snap * energy
    fires = (closure <= 0) & (bite > _F(0.01))
    opening = max(closure - _F(0.01) * (_F(2) - min(closure, _ONE)), _ZERO)
    body[State.JAW] = bite if fires else opening
    body[State.BITE] = bite if fires else body[State.BITE]
    body[State.GRIP] = outputs[Output.GRAB] * energy
    swing = TURN * outputs[Output.GRAB_ANGLE] - body[State.GRAB_ANGLE]
    body[State.GRAB_ANGLE] += _F(0.2) * energy * swing


@kernel(inline=True)
def _spin_wheels(body: Array, genes: Array, outputs: Array) -> None:
    for side in range(2):
        gap = outputs[2 * side] - outputs[2 * side + 1] - body[State.LEFT_WHEEL + side]
        body[State.LEFT_WHEEL + side] += genes[Gene.STRENGTH] * gap
    body[State.BOOSTING] = outputs[Output.BOOST] > _HALF


@kernel(inline=True)
def _fly(body: Array, spring: float) -> None:
    if body[State.ALTITUDE] > 0:
        body[State.CLIMB] = max(body[State.CLIMB] - _GRAVITY, -_ONE)
    else:
        body[State.CLIMB] = max(spring - _HALF, _ZERO)
    body[State.ALTITUDE] = min(max(body[State.ALTITUDE] + body[State.CLIMB], _ZERO), _F(100))


@kernel
def _pose(
    rows: Rows, agents: _Agents, spans: Array, clock: Clock, effort: Effort, day_length: int
) -> None:
    biting_age, unspent = int(effort.biting_age * day_length), _F(clock.age % 2 == 0)
    for i in rows:
        prefetch(agents.changes, (i + 8) * BOXES + HIDDEN + Output.JUMP.value)
        prefetch(agents.changes, (i + 8) * BOXES + HIDDEN + Output.JAW.value)
        prefetch(agents.elevation, cell_ahead(agents.elevation, agents.position, i))
        body, genes, outputs = agents.body[i], agents.genes[i], agents.outputs[i]
        energy = _tire(body, outputs, spans[i, 1], effort)
        _signal(body, genes, outputs, energy)
        body[State.BITE] *= unspent  # it has landed or missed by the end of an even tick
        snap = agents.changes[i, HIDDEN + Output.JAW] + effort.gnawing * outputs[Output.JAW]
        _move_weapons(body, genes, outputs, snap * _F(agents.age[i] > biting_age), energy)
        if body[State.ALTITUDE] <= 0:
            _spin_wheels(body, genes, outputs)
        _fly(body, agents.changes[i, HIDDEN + Output.JUMP] * _F(10 * agents.age[i] >= day_length))


@kernel(inline=True)
def _turn(agents: _Agents, i: int, angles: Array, effort: Effort) -> float:
    """Note the angles of its step, turn it, and return its pace."""
    body, genes, airborne = agents.body[i], agents.genes[i], agents.body[i, State.ALTITUDE] > 0
    cell = cell_at(agents.elevation, agents.position[i, 0], agents.position[i, 1])
    gap = terrain_gap(agents.elevation[cell], genes[Gene.LUNGS], body[State.ALTITUDE])
    courting = agents.fertility[i] >= 1 and is_courting(body[State.PROJECTION])
    burden = int(_F(10) * gap * gap) + courting
    gear = _GEARS[min(np.uint64(burden), np.uint64(len(_GEARS) - 1))]
    gear = gear * _HALF / (_ONE + body[State.EXHAUSTION])
    gear *= math.sqrt(genes[Gene.RADIUS] * _F(1 / USUAL_RADIUS))
    left, right = body[State.LEFT_WHEEL] * gear, body[State.RIGHT_WHEEL] * gear
    for k, angle in ((_LEFT, PI * left), (_RIGHT, PI * right), (_HEADING, agents.heading[i])):
        angles[k], angles[k + 1] = angle, angle + _HALF * PI
    pace = _ONE + _F((airborne | (body[State.BOOSTING] > 0)) & (burden == 0))
    if not airborne:
        agents.heading[i] = signed_angle(agents.heading[i] + pace * effort.agility * (left - right))
    return pace * effort.wheel_speed  # type: ignore[return-value]


@kernel
def _roll(
    rows: Rows, agents: _Agents, space: Space, effort: Effort, work: Array, paces: Array
) -> None:
    """In three loops, so that the sines are taken eight at a time."""
    for k, i in enumerate(rows):
        paces[k] = _turn(agents, i, work[np.uint64(k * _ANGLES) :], effort)
    for k in range(len(work)):
        work[k] = sine(work[k])
    for k, i in enumerate(rows):
        sines = work[np.uint64(k * _ANGLES) :]
        forward = paces[k] * (sines[_LEFT] + sines[_RIGHT])
        sideways = paces[k] * (sines[_RIGHT + 1] - sines[_LEFT + 1])
        ahead_x, ahead_y = sines[_HEADING + 1], sines[_HEADING]
        dx, dy = forward * ahead_x - sideways * ahead_y, forward * ahead_y + sideways * ahead_x
        agents.body[i, State.VELOCITY_X], agents.body[i, State.VELOCITY_Y] = dx, dy
        position = agents.position[i]
        position[0], position[1] = space.wrap(position[0] + dx, position[1] + dy)


@system(Phase.MOVE, parallel=True, block=32, per_thread=True)
def act(
    rows: Rows,
    agents: _Agents,
    wiring: ReadPool[Wiring],
    space: Space,
    clock: Clock,
    effort: Effort,
    day_length: DayLength,
) -> None:
    """Carry out the outputs, each as far as exhaustion allows, and roll on two wheels."""
    work, paces = np.empty(len(rows) * _ANGLES, np.float32), np.empty(len(rows), np.float32)
    _pose(rows, agents, wiring.spans, clock, effort, day_length)
    _roll(rows, agents, space, effort, work, paces)
