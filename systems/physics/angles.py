"""Float32 trigonometry as polynomials, which vectorise where calls to the C library cannot."""

import math

import numpy as np

from animalcule import kernel

PI = np.float32(math.pi)
"""π as a float32, which does not widen the sum that it is in."""
TURN = np.float32(math.tau)
"""2π as a float32."""
QUARTER = np.float32(math.pi / 2)
_SINE = tuple(np.float32((-1) ** k / math.factorial(2 * k + 1)) for k in range(5))
# Abramowitz and Stegun, 4.4.47.
_ARCTANGENT = tuple(map(np.float32, (0.999866, -0.3302995, 0.180141, -0.085133, 0.0208351)))


@kernel(inline=True, fastmath=True)
def signed_angle(angle: float) -> float:
    """The same direction, between -π and π."""
    angle = np.float32(angle)  # type: ignore[assignment]
    return angle - TURN * np.rint(angle * (np.float32(1) / TURN))  # type: ignore[no-any-return]


@kernel(inline=True, fastmath=True)
def _odd_polynomial(terms: tuple[np.float32, ...], x: float) -> float:
    square = x * x
    tail = terms[2] + square * (terms[3] + square * terms[4])
    return x * (terms[0] + square * (terms[1] + square * tail))  # type: ignore[return-value]


@kernel(inline=True, fastmath=True)
def sine(angle: float) -> float:
    """Good to 1e-5 within a few turns of zero."""
    angle = signed_angle(angle)
    return _odd_polynomial(_SINE, max(min(angle, PI - angle), -PI - angle))  # type: ignore[arg-type]


@kernel(inline=True, fastmath=True)
def cosine(angle: float) -> float:
    """Good to 1e-5 within a few turns of zero."""
    return sine(np.float32(angle) + QUARTER)  # type: ignore[arg-type]


@kernel(inline=True, fastmath=True)
def bearing(dx: float, dy: float) -> float:
    """`atan2(dy, dx)`, good to 2e-5."""
    across, down = abs(np.float32(dx)), abs(np.float32(dy))
    long, short = (across, down) if across > down else (down, across)
    angle = _odd_polynomial(_ARCTANGENT, short / (long + np.float32(1e-20)))  # type: ignore[arg-type]
    angle = QUARTER - angle if down > across else angle  # type: ignore[assignment]
    angle = PI - angle if dx < 0 else angle  # type: ignore[assignment]
    return -angle if dy < 0 else angle
