"""Three-sensor chemotaxis, after Jones (2010), with rival colonies."""

import enum
import math
from typing import Annotated, Any, NamedTuple

import numpy as np

from animalcule import (
    Array,
    Heading,
    Id,
    Param,
    Phase,
    Position,
    Random,
    Read,
    Rows,
    Space,
    Write,
    kernel,
    system,
)
from animalcule.vectors import (
    LANES,
    gather_lanes,
    lanes_of,
    load_lanes,
    multiply_add,
    no_overlap,
    sum_lanes,
)

from ..physics.angles import QUARTER, cosine, folded, sine, sine_ratio
from ..physics.batches import BATCH, fetch_next, rank
from .appeal import Appeal
from .field import Colony, Trail
from .lattice import Lattice, fetch_field, in_squares, lap, lattice_of, layer_of, square_at
from .response import Response, read_levels, vary
from .turning import (
    FEW_TORN,
    Waiting,
    choose,
    list_torn,
    toss_coins,
    turn_as_for_heads,
    turn_with_dice,
)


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


class _Agents(NamedTuple):
    ids: Read[Id]
    position: Read[Position]
    heading: Write[Heading]
    colony: Read[Colony]


class _Rules(NamedTuple):
    sensors: Sensors
    steering: Steering
    response: Response


class _Batch(NamedTuple):
    """Working values lie end to end, so that one register finds them all."""

    work: Array
    marks: Array
    """Those that are whole numbers."""
    waiting: Waiting


_OFFSETS, _X, _Y, _COSINE, _SINE = range(0, 5 * BATCH, BATCH)
_LEVEL, _REACH, _SPREAD, _TURN, _ACROSS, _DOWN = range(5 * BATCH, 11 * BATCH, BATCH)
_TALLY = _OFFSETS + 6
_LAYER, _DICE, _SQUARE, _RIGHT, _BELOW, _BELOW_RIGHT = range(0, 6 * BATCH, BATCH)
_SENSOR = 5 * BATCH
"""From one sensor's squares and weights to the next one's."""
_ONE = np.float32(1)


@system(Phase.STEER, parallel=True, block=2048)
def follow_trails(
    rows: Rows,
    agents: _Agents,
    trail: Read[Trail],
    appeal: Read[Appeal],
    space: Space,
    random: Random,
    rules: _Rules,
) -> None:
    """Sample the trail to the left, ahead and to the right, and turn towards the strongest."""
    work = np.zeros(_ACROSS + 3 * _SENSOR, np.float32)
    work[_TURN : _TURN + BATCH] = rules.steering.turn_angle
    for sensor in range(3):
        angle = np.float32(sensor - 1) * rules.sensors.sensor_angle
        work[_OFFSETS + 2 * sensor] = rules.sensors.sensor_distance * math.cos(angle)
        work[_OFFSETS + 2 * sensor + 1] = rules.sensors.sensor_distance * math.sin(angle)
    room = len(rows) // FEW_TORN
    waiting = Waiting(np.empty(room, np.uint32), np.empty(room, np.float32))
    batch = _Batch(work, np.zeros(_SQUARE + 3 * _SENSOR, np.uint32), waiting)
    _follow(rows, agents, trail, appeal, space, random, rules, batch)


@kernel
def _follow(
    rows: Rows,
    agents: _Agents,
    trail: Array,
    appeal: Array,
    space: Space,
    random: Random,
    rules: _Rules,
    batch: _Batch,
) -> None:
    """Apart from the system, since its many slices would cost that a count of references each."""
    (sensors, steering, response), (work, marks, waiting) = rules, batch
    lattice = lattice_of(trail, appeal, space)
    xy, ids = agents.position.reshape(-1), agents.ids.view(np.uint32)
    responds = (
        response.sensor_distance_gain or response.sensor_angle_gain or response.turn_angle_gain
    )
    reach = np.float32(1.01) * (sensors.sensor_distance + abs(response.sensor_distance_gain))
    choices, listed = work[_X:], np.int64(0)  # places are done with by the time of a choice
    for start in range(rows.start, rows.stop, BATCH):
        stop = min(start + BATCH, rows.stop)
        heading, colony = agents.heading[start:stop], agents.colony[start:stop]
        is_inland = _face(xy[2 * start : 2 * stop], heading, colony, lattice, reach, work, marks)
        fetch_next(xy, 2 * start, 2 * BATCH)
        if responds:
            levels = work[_LEVEL : _LEVEL + len(colony)]
            read_levels(xy[2 * start :], colony, trail, space, response.deposit_cap, levels)
            _respond(levels, rules, work)
        for sensor in range(3):
            offset: tuple[Any, Any] = work[_OFFSETS + 2 * sensor], work[_OFFSETS + 2 * sensor + 1]
            if responds:
                _aim(heading, np.float32(sensor - 1), work)
                offset = np.float32(1), np.float32(0)
            found, layers = marks[sensor * _SENSOR :], marks[_LAYER : _LAYER + len(heading)]
            if sensors.sampling == Sampling.BILINEAR:
                _find_corners(work, layers, offset, lattice, found, work[sensor * _SENSOR :])
            elif is_inland:
                _find_inland(work, layers, offset, lattice, found)
            else:
                _find_nearest(work, layers, offset, lattice, found)
        fetch_next(agents.heading, start, BATCH)
        fetch_next(agents.colony, start, BATCH if lattice.last_colony else 0)
        fetch_field(appeal, start, len(agents.heading), np.int64(6))  # type: ignore[arg-type]
        if sensors.sampling == Sampling.BILINEAR:
            _choose_by_corners(len(heading), appeal, work, marks)
        else:
            _choose_by_nearest(len(heading), appeal, work, marks)
        if steering.random_turn or work[_TALLY] * FEW_TORN > len(heading):
            turn_with_dice(
                heading, choices, ids[2 * start :], random, steering.random_turn, marks[_DICE:]
            )
            fetch_next(ids, 2 * start, 2 * BATCH)
            continue
        if work[_TALLY]:
            listed = list_torn(heading, choices, agents.ids, start, waiting, listed)  # type: ignore[arg-type, assignment]
        turn_as_for_heads(heading, choices)
    toss_coins(agents.heading, agents.ids, random, waiting, listed)  # type: ignore[arg-type]


@kernel
def _face(
    xy: Array,
    heading: Array,
    colony: Array,
    lattice: Lattice,
    reach: Any,
    work: Array,
    marks: Array,
) -> bool:
    """Return whether every sensor is sure to be clear of the seams."""
    no_overlap()
    margin_x, margin_y = reach * lattice.scale_x + _ONE, reach * lattice.scale_y + _ONE
    east = south = np.uint32(0)
    for k in range(len(heading)):
        x, y = work[_X + k], work[_Y + k] = in_squares(xy, k, lattice)
        work[_COSINE + k], work[_SINE + k] = folded(heading[k] + QUARTER), folded(heading[k])
        east, south = max(east, rank(x - margin_x)), max(south, rank(y - margin_y))
    for k in range(len(heading) if lattice.last_colony else 0):
        marks[_LAYER + k] = layer_of(lattice, colony[k])
    for k in range(_COSINE, _SINE + BATCH):
        work[k] *= sine_ratio(work[k])
    width, height = lattice.columns - 2 * margin_x, lattice.rows - 2 * margin_y
    return bool(min(width, height) > 0 and east < rank(width) and south < rank(height))


@kernel
def _respond(levels: Array, rules: _Rules, work: Array) -> None:
    """Give each agent its own sensor distance, sensor angle and turn."""
    sensors, steering, by = rules
    for place, usual, gain, power in (
        (_REACH, sensors.sensor_distance, by.sensor_distance_gain, by.sensor_distance_power),
        (_SPREAD, sensors.sensor_angle, by.sensor_angle_gain, by.sensor_angle_power),
        (_TURN, steering.turn_angle, by.turn_angle_gain, by.turn_angle_power),
    ):
        vary(usual, gain, power, levels, work[place:])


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
    work: Array, layers: Array, offset: tuple[float, float], lattice: Lattice, marks: Array
) -> None:
    no_overlap()
    for k in range(len(layers)):
        x, y = _probe(work, k, offset, lattice, np.float32(0))
        column, row = lap(x, lattice.columns)[0], lap(y, lattice.rows)[0]
        marks[_SQUARE + k] = square_at(lattice, layers[k], row, column)


@kernel
def _find_inland(
    work: Array, layers: Array, offset: tuple[float, float], lattice: Lattice, marks: Array
) -> None:
    """The same, away from the seams. A wild heading must still not lead out of the field."""
    no_overlap()
    last = np.uint32((lattice.last_colony + 1) * lattice.colony_size - 1)
    for k in range(len(layers)):
        x, y = _probe(work, k, offset, lattice, np.float32(0))
        marks[_SQUARE + k] = min(square_at(lattice, layers[k], np.int32(y), np.int32(x)), last)


@kernel
def _find_corners(
    work: Array,
    layers: Array,
    offset: tuple[float, float],
    lattice: Lattice,
    marks: Array,
    weights: Array,
) -> None:
    """Index the four squares whose centres surround each sensor, and note their weights."""
    no_overlap()
    zero = np.int32(0)
    for k in range(len(layers)):
        x, y = _probe(work, k, offset, lattice, np.float32(0.5))
        left, weights[_ACROSS + k] = lap(x, lattice.columns)
        above, weights[_DOWN + k] = lap(y, lattice.rows)
        right = np.int32(left + 1) if np.int32(left + 1) < lattice.columns else zero
        below = np.int32(above + 1) if np.int32(above + 1) < lattice.rows else zero
        marks[_SQUARE + k] = square_at(lattice, layers[k], above, left)
        marks[_RIGHT + k] = square_at(lattice, layers[k], above, right)
        marks[_BELOW + k] = square_at(lattice, layers[k], below, left)
        marks[_BELOW_RIGHT + k] = square_at(lattice, layers[k], below, right)


@kernel(inline=True)
def _blend(field: Array, marks: Array, work: Array, k: int) -> Any:
    across, down = load_lanes(work, _ACROSS + k, LANES), load_lanes(work, _DOWN + k, LANES)
    upper, lower = gather_lanes(field, marks, _SQUARE + k), gather_lanes(field, marks, _BELOW + k)
    top = multiply_add(across, gather_lanes(field, marks, _RIGHT + k) - upper, upper)
    fall = multiply_add(across, gather_lanes(field, marks, _BELOW_RIGHT + k) - lower, lower - top)
    return multiply_add(down, fall, top)


@kernel(apart=True)
def _choose_by_corners(count: int, field: Array, work: Array, marks: Array) -> None:
    """Lanes past the count are an earlier batch's, and may overstate the tally of the torn."""
    torn = lanes_of(0)
    for k in range(0, count, LANES):
        left, ahead = _blend(field, marks, work, k), _blend(field, marks, work, _SENSOR + k)
        right, turn = (
            _blend(field, marks, work, 2 * _SENSOR + k),
            load_lanes(work, _TURN + k, LANES),
        )
        torn = torn + choose(left, ahead, right, turn, work, _X + k)
    work[_TALLY] = sum_lanes(torn)


@kernel(apart=True)
def _choose_by_nearest(count: int, field: Array, work: Array, marks: Array) -> None:
    """Compiled apart, since inside its caller the loop would run out of registers."""
    torn = lanes_of(0)
    for k in range(0, count, LANES):
        left = gather_lanes(field, marks, _SQUARE + k)
        ahead = gather_lanes(field, marks, _SQUARE + _SENSOR + k)
        right = gather_lanes(field, marks, _SQUARE + 2 * _SENSOR + k)
        torn = torn + choose(left, ahead, right, load_lanes(work, _TURN + k, LANES), work, _X + k)
    work[_TALLY] = sum_lanes(torn)
