"""Diffusion, decay and convolution, on a torus or within walls.

A field's last two axes, (y, x), span the world. A dish counts as the square around it.
"""

import math
from typing import Annotated

import numpy as np

from animalcule import (
    Array,
    Boundary,
    Field,
    InputError,
    Param,
    Phase,
    Space,
    System,
    Write,
    kernel,
    system,
)
from animalcule.vectors import LANES, add_lanes, lanes_of, store_lanes

__all__ = ["convolve", "decay", "diffuse", "spreading", "square_at"]

_STRETCH = 4 * LANES
_FAINTEST = np.float32(1e-30)
"""Below this, float32 arithmetic turns denormal and many times slower."""


@kernel(inline=True)
def square_at(field: Array, space: Space, x: float, y: float) -> tuple[int, int]:
    """The (line, column) under a point, as in `scent[square_at(scent, space, x, y)] += 1`."""
    x, y = space.confine(x, y)
    lines, columns = field.shape[-2:]
    line = math.floor((y - space.top) * (lines / space.height))
    column = math.floor((x - space.left) * (columns / space.width))
    return min(line, lines - 1), min(column, columns - 1)


@kernel(allocates=True)
def diffuse(field: Array, space: Space, rate: float) -> None:
    """Move each square `rate` of the way to the mean of the nine around it. The total is kept."""
    _check(field, rate)
    (lines, columns), share = field.shape[-2:], np.float32(rate / 9)
    for plane in field.reshape(-1, lines, columns):
        old = _padded(plane, space, 1, 1, True)
        for y in range(lines):
            line, threes = plane[y], old[y]
            for x in range(columns + 2):
                threes[x] += old[y + 1, x] + old[y + 2, x]
            for x in range(columns):
                nine = threes[x] + threes[x + 1] + threes[x + 2]
                line[x] = _flushed(line[x] + share * (nine - np.float32(9) * line[x]))


@kernel(allocates=True)
def decay(field: Array, rate: float) -> None:
    """Take the share `rate` from every square."""
    _check(field, rate)
    values, share = field.reshape(-1), np.float32(rate)
    for k in range(len(values)):
        values[k] = _flushed(values[k] - share * values[k])


@kernel(allocates=True)
def convolve(field: Array, space: Space, weights: Array) -> Array:
    """A new float32 field, in which each square has stamped `weights` times its value around it.

    Both are two-dimensional, and the sides of `weights` are odd. Beyond a wall there is nothing.
    """
    (lines, columns), (tall, wide) = field.shape, weights.shape
    if tall % 2 == 0 or wide % 2 == 0:
        raise ValueError("the weights need a middle: give them odd sides, such as 3 by 3")
    old = _padded(field, space, tall // 2, wide // 2, False)
    taps = np.empty(weights.size, np.int64)
    factors, count = np.empty(weights.size, np.float32), 0
    for k in range(weights.size):
        down, across = divmod(k, wide)
        taps[count] = down * old.shape[1] + across
        factors[count] = weights[tall - 1 - down, wide - 1 - across]
        count += factors[count] != 0
    # The last stretch of a line runs over: it reads spare zeros, and is cut off the result.
    source = np.zeros(old.size + _STRETCH, np.float32)
    for k, value in enumerate(old.ravel()):
        source[k] = value
    result = np.empty((lines, columns + _STRETCH), np.float32)
    for y in range(lines):
        for x in range(0, columns, _STRETCH):
            _stamp(source[y * old.shape[1] + x :], taps[:count], factors, result[y, x:])
    return result[:, :columns].copy()


@kernel(inline=True)
def _stamp(source: Array, taps: Array, factors: Array, result: Array) -> None:
    """Each tap is added to a stretch of sums that stay in registers."""
    a = b = c = d = lanes_of(0)
    for k in range(len(taps)):
        a = add_lanes(source, taps[k], LANES, factors[k], a)
        b = add_lanes(source, taps[k] + LANES, LANES, factors[k], b)
        c = add_lanes(source, taps[k] + 2 * LANES, LANES, factors[k], c)
        d = add_lanes(source, taps[k] + 3 * LANES, LANES, factors[k], d)
    for k, sums in enumerate((a, b, c, d)):
        store_lanes(result, k * LANES, LANES, sums)


def spreading(field: type[Field], diffusion: float = 0.5, loss: float = 0.02) -> System:
    """A system that diffuses and decays a field, with the sliders NAME_diffusion and NAME_loss."""
    if not (isinstance(field, type) and issubclass(field, Field) and field.dtype.kind == "f"):
        raise InputError(f"spreading takes a Field class that holds floats, not {field!r:.60}.")
    blurring = Param(0, 1, "How far a square moves to the mean of the nine around it.", diffusion)
    fading = Param(0, 1, "The share that is lost in a tick.", loss, slider=(0, max(loss, 0.2)))

    def spread(
        values: Write[field],  # type: ignore[valid-type]
        space: Space,
        diffusion: Annotated[float, blurring],
        loss: Annotated[float, fading],
    ) -> None:
        """Let the field spread and fade."""
        diffuse(values, space, diffusion)
        decay(values, loss)

    renamed = {"diffusion": f"{field.name}_diffusion", "loss": f"{field.name}_loss"}
    return system(Phase.INTERACT)(spread).using(name=f"spread_{field.name}", renamed=renamed)


@kernel
def _check(field: Array, rate: float) -> None:
    if field.dtype.kind != "f":
        raise ValueError("only a field of floats can diffuse or decay")
    if not 0 <= rate <= 1:
        raise ValueError("a rate of diffusion or decay lies between 0 and 1")


@kernel(inline=True)
def _flushed(value: np.float32) -> np.float32:
    return np.float32(0) if abs(value) < _FAINTEST else value


@kernel(allocates=True)
def _padded(plane: Array, space: Space, down: int, across: int, reflects: bool) -> Array:
    """A copy with a margin: the far side of a torus, a wall's nearest square, or zeros."""
    (lines, columns), wraps = plane.shape, space.boundary == Boundary.TORUS
    padded = np.zeros((lines + 2 * down, columns + 2 * across), plane.dtype)
    for y in range(-down, lines + down):
        if wraps or reflects or 0 <= y < lines:
            source = plane[y % lines if wraps else min(max(y, 0), lines - 1)]
            line = padded[y + down]
            middle = line[across:]
            for x in range(columns):
                middle[x] = source[x]
            for k in range(across if wraps or reflects else 0):
                line[across - 1 - k] = source[(-1 - k) % columns if wraps else 0]
                middle[columns + k] = source[k % columns if wraps else columns - 1]
    return padded
