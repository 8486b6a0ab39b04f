"""Settings that vary with the trail underfoot, as a + b × level^c. The idea is Sage Jenson's."""

import math
from typing import Annotated, Any, NamedTuple

import numpy as np

from animalcule import (
    Array,
    Boundary,
    Heading,
    Param,
    Phase,
    Position,
    Read,
    Rows,
    Space,
    Write,
    kernel,
    system,
)
from animalcule.vectors import no_overlap

from ..physics.angles import cosine, sine
from ..physics.walking import wrap_all
from .field import Colony, DepositCap, Trail
from .lattice import clamp, in_squares, lattice_of, layer_of, square_at

AngleGain = Annotated[float, Param(-math.pi, math.pi, "Radians that a full trail adds.", 0.0)]
Power = Annotated[float, Param(0.1, 10, "Over 1, it takes a strong trail to bring the gain.", 1.0)]


class Response(NamedTuple):
    """The parameters by which the sensors and the turn vary with the trail underfoot."""

    sensor_distance_gain: Annotated[
        float, Param(-1000, 1000, "Sensor distance that a full trail adds.", 0.0, slider=(-40, 40))
    ]
    sensor_distance_power: Power
    sensor_angle_gain: AngleGain
    sensor_angle_power: Power
    turn_angle_gain: AngleGain
    turn_angle_power: Power
    deposit_cap: DepositCap


@kernel
def read_levels(
    xy: Array, colony: Array, trail: Array, space: Space, cap: float, levels: Array
) -> None:
    """Each agent's own trail underfoot, from 0 to 1 at the cap."""
    no_overlap()
    lattice, squares = lattice_of(trail, trail, space), trail.reshape(-1)
    for k in range(len(colony)):
        x, y = in_squares(xy, k, lattice)
        row, column = clamp(y, lattice.rows), clamp(x, lattice.columns)
        here = max(
            squares[square_at(lattice, layer_of(lattice, colony[k]), row, column)], np.float32(0)
        )
        levels[k] = here / cap if here < cap else np.float32(1)


@kernel(apart=True)
def vary(usual: Any, gain: float, power: float, levels: Array, varied: Array) -> None:
    """The common powers are many times quicker by name."""
    no_overlap()
    if not gain or power == 1:
        for k in range(len(levels)):
            varied[k] = usual + gain * levels[k]
    elif power == 2:
        for k in range(len(levels)):
            varied[k] = usual + gain * levels[k] * levels[k]
    elif power == 0.5:
        for k in range(len(levels)):
            varied[k] = usual + gain * math.sqrt(levels[k])
    else:
        for k in range(len(levels)):
            varied[k] = usual + gain * levels[k] ** power


@system(Phase.MOVE, parallel=True, block=4096)
def vary_step(
    rows: Rows,
    position: Write[Position],
    heading: Read[Heading],
    colony: Read[Colony],
    trail: Read[Trail],
    space: Space,
    deposit_cap: DepositCap,
    speed_gain: Annotated[
        float, Param(-50, 50, "Distance that a full trail adds to a step.", 0.0, slider=(-4, 4))
    ],
    speed_power: Power,
) -> None:
    """Lengthen or shorten each agent's step, by the trail underfoot."""
    if not speed_gain:
        return
    xy = position[rows.start : rows.stop].reshape(-1)
    levels, steps = np.empty(len(rows), np.float32), np.empty(len(rows), np.float32)
    read_levels(xy, colony[rows.start : rows.stop], trail, space, deposit_cap, levels)
    vary(np.float32(0), speed_gain, speed_power, levels, steps)
    _advance(xy, heading[rows.start : rows.stop], steps)
    if space.boundary == Boundary.TORUS:
        wrap_all(xy, space)
        return
    for i in rows:
        position[i, 0], position[i, 1] = space.confine(position[i, 0], position[i, 1])


@kernel
def _advance(xy: Array, heading: Array, steps: Array) -> None:
    no_overlap()
    for k in range(len(heading)):
        xy[2 * k] += steps[k] * cosine(heading[k])
        xy[2 * k + 1] += steps[k] * sine(heading[k])
