"""Settings that vary with the trail underfoot, as a + b × level^c. The idea is Sage Jenson's."""

import math
from typing import Annotated, Any, NamedTuple

import numpy as np

from animalcule import (
    Array,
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

from ..physics.angles import cosine, sine
from .field import Colony, DepositCap, Trail
from .lattice import clamp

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


@kernel(inline=True)
def level_at(trail: Array, colony: int, x: float, y: float, cap: float) -> Any:
    """A colony's trail, from 0 to 1 at the cap. `x` and `y` are in squares."""
    colonies, rows, columns = trail.shape
    here = max(trail[min(colony, colonies - 1), clamp(y, rows), clamp(x, columns)], np.float32(0))
    return here / cap if here < cap else np.float32(1)


@kernel(inline=True)
def gained(level: float, gain: float, power: float) -> Any:
    """The usual powers are many times quicker by name."""
    if not gain or power == 1:
        return gain * level
    if power == 2:
        return gain * level * level
    return gain * (math.sqrt(level) if power == 0.5 else level**power)


@system(Phase.MOVE, parallel=True, block=16_384)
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
    across, down = (
        np.float32(trail.shape[2] / space.width),
        np.float32(trail.shape[1] / space.height),
    )
    for i in rows:
        x, y = position[i, 0], position[i, 1]
        level = level_at(
            trail, colony[i], (x - space.left) * across, (y - space.top) * down, deposit_cap
        )
        step = gained(level, speed_gain, speed_power)
        x, y = x + step * cosine(heading[i]), y + step * sine(heading[i])
        position[i, 0], position[i, 1] = space.confine(x, y)
