"""Offsets and bearings on the torus. A bearing is in degrees, clockwise from straight up."""

import math

import numpy as np

from animalcule import Array, Space, kernel

_HALF = np.float32(0.5)


@kernel(inline=True)
def across_seam(difference: float, span: float) -> float:
    if abs(difference) > span * _HALF:
        return difference - math.copysign(span, difference)
    return difference


@kernel(inline=True)
def round_torus(coordinate: float | np.float32, span: float) -> float:
    """Bring a coordinate to at least 0 and under `span`."""
    inside = coordinate - span * np.floor(coordinate / span)
    return inside if (inside > np.float32(0)) & (inside < span) else np.float32(0)  # type: ignore[return-value]


@kernel(inline=True)
def offset(position: Array, space: Space, start: int, end: int) -> tuple[float, float]:
    """The shortest way from one row to another."""
    return (
        across_seam(position[end, 0] - position[start, 0], space.width),
        across_seam(position[end, 1] - position[start, 1], space.height),
    )


@kernel
def bearing(position: Array, space: Space, start: int, end: int) -> float:
    dx, dy = offset(position, space, start, end)
    return math.degrees(math.atan2(np.float64(dx), -np.float64(dy)))


@kernel
def direction(degrees: float) -> tuple[float, float]:
    """The unit vector along a bearing."""
    return math.sin(math.radians(degrees)), -math.cos(math.radians(degrees))


@kernel
def settle(position: Array, space: Space, row: int, x: float, y: float) -> None:
    """Put a row at a point, brought round the torus."""
    position[row, 0] = round_torus(np.float32(x), space.width)
    position[row, 1] = round_torus(np.float32(y), space.height)
