"""Float32 trigonometry as short polynomials, which are several times quicker than `math.sin`."""

import math
from typing import Any

import numpy as np

from animalcule import kernel
from animalcule.vectors import at_most, lanes_of, larger, multiply_add, smaller

PI = np.float32(math.pi)
"""π as a float32, which does not widen the sum that it is in."""
TURN = np.float32(math.tau)
"""2π as a float32."""
QUARTER = np.float32(math.pi / 2)
_SINE = tuple(np.float32((-1) ** k / math.factorial(2 * k + 1)) for k in range(5))
# Abramowitz and Stegun, 4.4.47.
_ARCTANGENT = tuple(map(np.float32, (0.999866, -0.3302995, 0.180141, -0.085133, 0.0208351)))


@kernel(inline=True)
def signed_angle(angle: float) -> float:
    """The same direction, between -π and π."""
    angle = np.float32(angle)  # type: ignore[assignment]
    return multiply_add(-TURN, np.rint(angle * (np.float32(1) / TURN)), angle)  # type: ignore[no-any-return]


@kernel(inline=True)
def _even_polynomial(terms: tuple[np.float32, ...], x: float) -> float:
    square = x * x
    tail = multiply_add(square, multiply_add(square, terms[4], terms[3]), terms[2])
    return multiply_add(square, multiply_add(square, tail, terms[1]), terms[0])  # type: ignore[no-any-return]


@kernel(inline=True)
def folded(angle: float) -> float:
    """The angle between -π/2 and π/2 that has the same sine."""
    angle = signed_angle(angle)
    return max(min(angle, PI - angle), -PI - angle)  # type: ignore[return-value]


@kernel(inline=True)
def sine_ratio(angle: float) -> float:
    """The sine of a `folded` angle, over that angle."""
    return _even_polynomial(_SINE, angle)


@kernel(inline=True)
def sine(angle: float) -> float:
    """Good to 1e-5 within a few turns of zero."""
    angle = folded(angle)
    return angle * sine_ratio(angle)


@kernel(inline=True)
def cosine(angle: float) -> float:
    """Good to 1e-5 within a few turns of zero."""
    return sine(np.float32(angle) + QUARTER)  # type: ignore[arg-type]


@kernel(inline=True)
def bearing(dx: float, dy: float) -> float:
    """`atan2(dy, dx)`, good to 2e-5."""
    across, down = abs(np.float32(dx)), abs(np.float32(dy))
    long, short = (across, down) if across > down else (down, across)
    slope: Any = short / (long + np.float32(1e-20))
    angle: float = slope * _even_polynomial(_ARCTANGENT, slope)
    angle = QUARTER - angle if down > across else angle  # type: ignore[assignment]
    angle = PI - angle if dx < 0 else angle  # type: ignore[assignment]
    return -angle if dy < 0 else angle


@kernel(inline=True)
def bearings(dx: Any, dy: Any) -> Any:
    """`bearing` for lanes, from 0 to 2π."""
    across, down, zero = abs(dx), abs(dy), lanes_of(0)
    slope = smaller(across, down) / (larger(across, down) + lanes_of(1e-20))
    square, share = slope * slope, lanes_of(_ARCTANGENT[4])
    for k in range(3, -1, -1):
        share = multiply_add(square, share, lanes_of(_ARCTANGENT[k]))
    angle = abs(at_most(across, down) * lanes_of(QUARTER) - slope * share)
    angle = abs(at_most(dx, zero) * lanes_of(PI) - angle)
    return abs(at_most(dy, zero) * lanes_of(TURN) - angle)
