"""Three-sensor chemotaxis, after Jones (2010), with rival colonies."""

import enum
import math
from typing import Annotated, NamedTuple

import numpy as np

from ...engine.public import (
    Array,
    Field,
    Heading,
    Id,
    Param,
    Phase,
    Position,
    Random,
    Read,
    Rows,
    RowsOf,
    Space,
    Write,
    kernel,
    system,
)
from ..physics.angles import cosine, signed_angle, sine
from .field import (
    BATCH,
    Colony,
    Lattice,
    Trail,
    find_squares,
    flat_square,
    lap,
    lattice_of,
    to_squares,
    trail_shape,
)


class Appeal(Field, shape=trail_shape, scratch=True):
    """What each colony senses when it has rivals: its own trail less a share of theirs."""


class Sampling(enum.IntEnum):
    BILINEAR = 0
    NEAREST = 1


class Sensors(NamedTuple):
    sensor_distance: Annotated[
        float, Param(0, 1000, "How far ahead an agent reads the trail.", slider=(1, 48))
    ] = 9.0
    sensor_angle: Annotated[
        float, Param(0, math.pi, "Radians from the forward sensor to each side one.")
    ] = 0.6
    sampling: Annotated[Sampling, Param(help="Blend four squares, or read the nearest.")] = (
        Sampling.BILINEAR
    )


class Steering(NamedTuple):
    turn_angle: Annotated[float, Param(0, math.pi, "Radians turned towards a trail.")] = 0.6
    random_turn: Annotated[
        float, Param(0, math.pi, "The largest random turn in a tick, in radians.", slider=(0, 1))
    ] = 0.1


@system(Phase.SENSE, parallel=True, block=128)
def weigh_rivals(
    rows: RowsOf[Trail],
    trail: Read[Trail],
    appeal: Write[Appeal],
    rival_weight: Annotated[
        float,
        Param(
            -10,
            10,
            "Rival repulsion: how much other colonies' trails count against a route.",
            slider=(0, 3),
        ),
    ] = 1.0,
) -> None:
    """Subtract the rivals' trails from each colony's own, once a square and not once a sensor."""
    if len(trail) == 1:
        return
    for y in rows:
        for own in range(len(trail)):
            _copy(trail[own, y], appeal[own, y])
            for rival in range(len(trail)):
                if rival != own:
                    _subtract_scaled(trail[rival, y], rival_weight, appeal[own, y])


@kernel
def _copy(source: Array, target: Array) -> None:
    for x in range(len(target)):
        target[x] = source[x]


@kernel
def _subtract_scaled(source: Array, weight: float, target: Array) -> None:
    for x in range(len(target)):
        target[x] -= weight * source[x]


class _Agents(NamedTuple):
    ids: Read[Id]
    position: Read[Position]
    heading: Write[Heading]
    colony: Read[Colony]


@system(Phase.STEER, parallel=True, block=2048)
def follow_trails(
    rows: Rows,
    agents: _Agents,
    trail: Read[Trail],
    appeal: Read[Appeal],
    space: Space,
    random: Random,
    sensors: Sensors,
    steering: Steering,
) -> None:
    """Sample the trail to the left, ahead and to the right, and turn towards the strongest."""
    lattice, xy = lattice_of(trail, space), agents.position.reshape(-1)
    sensed = (trail if len(trail) == 1 else appeal).reshape(-1)
    body, probe = np.empty((4, BATCH), np.float32), np.empty((2, BATCH), np.float32)
    smelt, corners = np.empty((3, BATCH), np.float32), np.empty((4, BATCH), np.uint32)
    for start in range(rows.start, rows.stop, BATCH):
        stop = min(start + BATCH, rows.stop)
        heading, colony = agents.heading[start:stop], agents.colony[start:stop]
        to_squares(xy[2 * start : 2 * stop], lattice, body[0], body[1])
        _face(heading, body[2], body[3])
        for sensor in range(3):
            angle = np.float32(sensor - 1) * sensors.sensor_angle
            _reach(body, len(heading), angle, sensors.sensor_distance, lattice, probe)
            if sensors.sampling == Sampling.NEAREST:
                find_squares(probe[0], probe[1], colony, lattice, corners[0])
                _read_nearest(sensed, corners[0, : len(heading)], smelt[sensor])
            else:
                _find_corners(probe, colony, lattice, corners)
                _read_bilinear(sensed, corners, probe, smelt[sensor, : len(heading)])
        _turn(heading, agents.ids[start:stop], smelt, corners[0], random, steering)


@kernel
def _face(heading: Array, cosines: Array, sines: Array) -> None:
    for k in range(len(heading)):
        cosines[k], sines[k] = cosine(heading[k]), sine(heading[k])


@kernel(fastmath=True)
def _reach(
    body: Array, count: int, angle: np.float32, distance: float, lattice: Lattice, probe: Array
) -> None:
    """Where one sensor lies, in squares. `body` holds x, y, cosine and sine."""
    ahead, aside = distance * math.cos(angle), distance * math.sin(angle)
    for k in range(count):
        probe[0, k] = body[0, k] + (ahead * body[2, k] - aside * body[3, k]) * lattice.scale_x
    for k in range(count):
        probe[1, k] = body[1, k] + (ahead * body[3, k] + aside * body[2, k]) * lattice.scale_y


@kernel
def _read_nearest(field: Array, squares: Array, smelt: Array) -> None:
    for k in range(len(squares)):
        smelt[k] = field[squares[k]]


@kernel(fastmath=True)
def _find_corners(probe: Array, colony: Array, lattice: Lattice, corners: Array) -> None:
    """Index the four squares whose centres surround each probe, and leave its weights in it."""
    half, zero = np.float32(0.5), np.int32(0)
    for k in range(len(colony)):
        column, probe[0, k] = lap(probe[0, k] - half, lattice.columns)
        corners[0, k] = column
        corners[1, k] = np.int32(column + 1) if np.int32(column + 1) < lattice.columns else zero
    for k in range(len(colony)):
        row, probe[1, k] = lap(probe[1, k] - half, lattice.rows)
        below = np.int32(row + 1) if np.int32(row + 1) < lattice.rows else zero
        corners[2, k] = flat_square(lattice, colony[k], row, 0)
        corners[3, k] = flat_square(lattice, colony[k], below, 0)  # type: ignore[arg-type]


@kernel(fastmath=True)
def _read_bilinear(field: Array, corners: Array, weights: Array, smelt: Array) -> None:
    for k in range(len(smelt)):
        left, right, above, below = corners[0, k], corners[1, k], corners[2, k], corners[3, k]
        top = field[above + left] + weights[0, k] * (field[above + right] - field[above + left])
        bottom = field[below + left] + weights[0, k] * (field[below + right] - field[below + left])
        smelt[k] = top + weights[1, k] * (bottom - top)


@kernel
def _turn(
    heading: Array, ids: Array, smelt: Array, rolls: Array, random: Random, steering: Steering
) -> None:
    # The 64-bit ids would halve the width of the second loop, so they get a loop of their own.
    for k in range(len(heading)):
        rolls[k] = random.bits(ids[k], 0)
    turn, straight = np.float32(steering.turn_angle), np.float32(0)
    for k in range(len(heading)):
        left, ahead, right = smelt[0, k], smelt[1, k], smelt[2, k]
        # One hash serves twice: its lowest bit is the coin and the rest is the wobble.
        bits = rolls[k]
        wobble = np.float32(np.int32(bits >> 8)) * np.float32(2.0**-23) - np.float32(1)
        change = turn if right > left else straight
        change = -turn if left > right else change
        change = straight if (ahead > left) & (ahead > right) else change
        coin = turn if bits & 1 else -turn
        change = coin if (ahead < left) & (ahead < right) else change
        heading[k] = signed_angle(heading[k] + change + wobble * steering.random_turn)
