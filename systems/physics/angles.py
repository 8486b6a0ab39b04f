"""Sine and cosine in float32, by a polynomial that vectorises. The error is below 2e-6."""

import math

import numpy as np

from ...engine.public import kernel

_TURNS_PER_RADIAN = np.float32(1 / math.tau)
_QUARTER, _HALF = np.float32(0.25), np.float32(0.5)
# Least squares for sin(2 pi t) / t over a quarter turn, in powers of t squared.
_C0, _C1, _C2, _C3, _C4 = np.array([6.2831852, -41.341655, 81.601004, -76.549782, 39.536706], "f4")


@kernel(inline=True, fastmath=True)
def _sine_of_turns(turns: float) -> float:
    t = turns - np.rint(turns)
    t = math.copysign(min(abs(t), _HALF - abs(t)), t)
    square = t * t
    return t * (_C0 + square * (_C1 + square * (_C2 + square * (_C3 + square * _C4))))  # type: ignore[no-any-return]


@kernel(inline=True)
def direction(angle: float) -> tuple[float, float]:
    """The cosine and sine of a float32 angle of a few turns at most."""
    turns = angle * _TURNS_PER_RADIAN
    return _sine_of_turns(turns + _QUARTER), _sine_of_turns(turns)  # type: ignore[arg-type]


@kernel(inline=True)
def wrapped(angle: float) -> float:
    """The same direction, between minus and plus half a turn."""
    return angle - np.float32(math.tau) * np.rint(angle * _TURNS_PER_RADIAN)  # type: ignore[no-any-return]
