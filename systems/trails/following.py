"""Three-sensor chemotaxis, after Jones (2010), with rival colonies."""

import enum
import math
from typing import Annotated, Any, NamedTuple

import numpy as np

from animalcule import (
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
from animalcule.vectors import LANES, add_lanes, load_lanes, move_items, multiply_add, store_lanes

from ..physics.angles import cosine, signed_angle, sine
from .field import Colony, Trail
from .response import Response, gained, level_at
from .strips import (
    BATCH,
    STRIP,
    Lattice,
    column_offset,
    in_squares,
    lap,
    lattice_of,
    row_offset,
    strips_shape,
    write_row,
)


class Appeal(Field, shape=strips_shape, scratch=True):
    """What each colony senses: its own trail, less a share of its rivals'."""


@kernel
def add_appeal(appeal: Array, y: int, line: Array) -> None:
    """Make a row of squares more attractive to every colony, after `weigh_trails`."""
    for strips in appeal:
        for strip in range(len(strips)):
            squares = strips[strip, y]
            for x in range(0, min(STRIP, len(line) - strip * STRIP), LANES):
                place, old = strip * STRIP + x, load_lanes(squares, x, LANES)
                count = min(LANES, len(line) - place)
                store_lanes(squares, x, LANES, add_lanes(line, place, count, np.float32(1), old))


class Sampling(enum.IntEnum):
    BILINEAR = 0
    NEAREST = 1


class Sensors(NamedTuple):
    """The parameters that place an agent's three sensors."""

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
def weigh_trails(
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
    """Work out what each colony senses, once a square and not once a sensor."""
    line = np.zeros(appeal.shape[1] * STRIP, np.float32)
    for own in range(len(trail)):
        for y in rows:
            move_items(line, 0, trail[own, y], 0, trail.shape[2])
            for rival in range(len(trail)):
                if rival != own:
                    _subtract_scaled(trail[rival, y], rival_weight, line)
            write_row(appeal[own], y, line)


@kernel
def _subtract_scaled(source: Array, weight: float, target: Array) -> None:
    for x in range(len(source)):
        target[x] -= weight * source[x]


class _Agents(NamedTuple):
    ids: Read[Id]
    position: Read[Position]
    heading: Write[Heading]
    colony: Read[Colony]


# A batch's working values lie end to end in one array, so that the compiler sees no overlap.
_X, _Y, _COSINE, _SINE, _ACROSS, _DOWN, _REACH, _SPREAD, _TURN, _SMELT = range(0, 10 * BATCH, BATCH)
_LEFT, _RIGHT, _ABOVE, _BELOW = range(0, 4 * BATCH, BATCH)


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
    response: Response,
) -> None:
    """Sample the trail to the left, ahead and to the right, and turn towards the strongest."""
    lattice, sensed = lattice_of(trail, appeal, space), appeal.reshape(-1)
    xy, ids = agents.position.reshape(-1), agents.ids.view(np.uint32)
    work, squares = np.empty(_SMELT + 3 * BATCH, np.float32), np.empty(4 * BATCH, np.uint32)
    work[_TURN:_SMELT] = steering.turn_angle
    responds = (
        response.sensor_distance_gain or response.sensor_angle_gain or response.turn_angle_gain
    )
    for start in range(rows.start, rows.stop, BATCH):
        stop = min(start + BATCH, rows.stop)
        heading, colony = agents.heading[start:stop], agents.colony[start:stop]
        _face(xy[2 * start : 2 * stop], heading, lattice, work)
        if responds:
            _respond(trail, colony, sensors, steering, response, work)
        for sensor in range(3):
            angle, reach = np.float32(sensor - 1) * sensors.sensor_angle, sensors.sensor_distance
            offset: tuple[Any, Any] = reach * math.cos(angle), reach * math.sin(angle)
            if responds:
                _aim(heading, np.float32(sensor - 1), work)
                offset = np.float32(1), np.float32(0)
            smelt = work[_SMELT + sensor * BATCH :][: stop - start]
            if sensors.sampling == Sampling.NEAREST:
                _find_nearest(work, colony, offset, lattice, squares)
                _read_nearest(sensed, squares, smelt)
            else:
                _find_corners(work, colony, offset, lattice, squares)
                _read_bilinear(sensed, squares, work, smelt)
        _turn(heading, ids[2 * start : 2 * stop], work, random, steering)


@kernel
def _face(xy: Array, heading: Array, lattice: Lattice, work: Array) -> None:
    for k in range(len(heading)):
        work[_X + k], work[_Y + k] = in_squares(xy, k, lattice)
        work[_COSINE + k], work[_SINE + k] = cosine(heading[k]), sine(heading[k])


@kernel
def _respond(
    trail: Array, colony: Array, sensors: Sensors, steering: Steering, by: Response, work: Array
) -> None:
    """Give each agent its own sensor distance, sensor angle and turn."""
    for k in range(len(colony)):
        level = level_at(trail, colony[k], work[_X + k], work[_Y + k], by.deposit_cap)
        reach = gained(level, by.sensor_distance_gain, by.sensor_distance_power)
        spread = gained(level, by.sensor_angle_gain, by.sensor_angle_power)
        turn = gained(level, by.turn_angle_gain, by.turn_angle_power)
        work[_REACH + k] = sensors.sensor_distance + reach
        work[_SPREAD + k] = sensors.sensor_angle + spread
        work[_TURN + k] = steering.turn_angle + turn


@kernel
def _aim(heading: Array, side: np.float32, work: Array) -> None:
    """Face each agent's own sensor, by a vector that is as long as it reaches."""
    for k in range(len(heading)):
        way, reach = heading[k] + side * work[_SPREAD + k], work[_REACH + k]
        work[_COSINE + k], work[_SINE + k] = reach * cosine(way), reach * sine(way)


@kernel(inline=True)
def _probe(
    work: Array, k: int, offset: tuple[Any, Any], lattice: Lattice, less: Any
) -> tuple[float, float]:
    """Where a sensor lies, in squares. `offset` is ahead of the agent, and to its side."""
    (ahead, aside), cos, sin = offset, work[_COSINE + k], work[_SINE + k]
    west = multiply_add(-ahead, cos, aside * sin)
    y = multiply_add(aside * lattice.scale_y, cos, work[_Y + k] - less)
    x = multiply_add(-west, lattice.scale_x, work[_X + k] - less)
    return x, multiply_add(ahead * lattice.scale_y, sin, y)


@kernel
def _find_nearest(
    work: Array, colony: Array, offset: tuple[float, float], lattice: Lattice, squares: Array
) -> None:
    for k in range(len(colony)):
        x, y = _probe(work, k, offset, lattice, np.float32(0))
        column, row = lap(x, lattice.columns)[0], lap(y, lattice.rows)[0]
        squares[k] = column_offset(lattice, column) + row_offset(lattice, colony[k], row)


@kernel
def _read_nearest(field: Array, squares: Array, smelt: Array) -> None:
    for k in range(len(smelt)):
        smelt[k] = field[squares[k]]


@kernel
def _find_corners(
    work: Array, colony: Array, offset: tuple[float, float], lattice: Lattice, squares: Array
) -> None:
    """Index the four squares whose centres surround each sensor, and note their weights."""
    zero = np.int32(0)
    for k in range(len(colony)):
        x, y = _probe(work, k, offset, lattice, np.float32(0.5))
        left, work[_ACROSS + k] = lap(x, lattice.columns)
        above, work[_DOWN + k] = lap(y, lattice.rows)
        right = np.int32(left + 1) if np.int32(left + 1) < lattice.columns else zero
        below = np.int32(above + 1) if np.int32(above + 1) < lattice.rows else zero
        squares[_LEFT + k] = column_offset(lattice, left)
        squares[_RIGHT + k] = column_offset(lattice, right)  # type: ignore[arg-type]
        squares[_ABOVE + k] = row_offset(lattice, colony[k], above)
        squares[_BELOW + k] = row_offset(lattice, colony[k], below)  # type: ignore[arg-type]


@kernel
def _read_bilinear(field: Array, squares: Array, work: Array, smelt: Array) -> None:
    for k in range(len(smelt)):
        left, right, across = squares[_LEFT + k], squares[_RIGHT + k], work[_ACROSS + k]
        above, below = squares[_ABOVE + k], squares[_BELOW + k]
        upper, lower = field[above + left], field[below + left]
        top = multiply_add(across, field[above + right] - upper, upper)
        fall = multiply_add(across, field[below + right] - lower, lower - top)
        smelt[k] = multiply_add(work[_DOWN + k], fall, top)


@kernel
def _turn(heading: Array, ids: Array, work: Array, random: Random, steering: Steering) -> None:
    """Each id comes in two halves, since 64-bit numbers would halve the width of the loop."""
    straight = np.float32(0)
    for k in range(len(heading)):
        turn = work[_TURN + k]
        left, ahead, right = (
            work[_SMELT + k],
            work[_SMELT + BATCH + k],
            work[_SMELT + 2 * BATCH + k],
        )
        # One hash serves twice: its lowest bit is the coin and the rest is the wobble.
        bits = random.bits(np.int64(ids[2 * k + 1]) << 32 | ids[2 * k], 0)
        wobble = np.float32(np.int32(bits >> 8)) * np.float32(2.0**-23) - np.float32(1)
        change = turn if right > left else straight
        change = -turn if left > right else change
        change = straight if (ahead > left) & (ahead > right) else change
        coin = turn if bits & 1 else -turn
        change = coin if (ahead < left) & (ahead < right) else change
        heading[k] = signed_angle(heading[k] + change + wobble * steering.random_turn)
