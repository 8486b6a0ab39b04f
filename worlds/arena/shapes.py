"""Outlines apart from any dish. A corner is complex: radii ahead, and j times radii rightwards."""

import functools
import math
from dataclasses import dataclass

import numpy as np

from animalcule import Array, maths

from .rules.components import CORNERS
from .rules.outline import trace

MAP_REACH = 1.125
"""A depth map runs this many radii each way from the centre."""
SPOKES = 9
_MAP_SIDE = 90
_SHORTEST_SPOKE = 0.15
_SLIVER = 1e-3


@dataclass(frozen=True, eq=False)
class Shape:
    corners: Array
    depth: Array
    """How far inside the outline each point of a square lies, in radii."""
    heart: complex
    """A point deep inside."""
    traits: dict[str, float]


def shape_of(outline: Array, mouth: float) -> Shape:
    """Of a bot with these two columns."""
    return _shape(np.asarray(outline, np.float32).tobytes(), float(mouth))


@functools.lru_cache(512)
def _shape(outline: bytes, mouth: float) -> Shape:
    traced = np.empty((CORNERS, 2), np.float32)
    trace(np.frombuffer(outline, np.float32).reshape(CORNERS, 2).copy(), mouth, traced)
    corners = traced.view(np.complex64)[:, 0]
    corners = corners[(corners != np.roll(corners, 1)) | (np.arange(CORNERS) == 0)]
    steps = ((np.arange(_MAP_SIDE) + 0.5) * 2 / _MAP_SIDE - 1).astype(np.float32) * MAP_REACH
    points = steps + np.complex64(1j) * steps[:, None]
    depth = depth_at(points, corners)
    depth.flags.writeable = False
    heart = points.flat[(depth - 0.01 * np.abs(points.imag)).argmax()]
    return Shape(corners, depth, complex(heart), _measure(depth > 0))


def crossings(corners: Array, heights: Array) -> Array:
    """Where each level line crosses the outline, in order. Infinity fills each list up."""
    start, end, heights = corners, np.roll(corners, -1), heights[..., None]
    spans = (start.imag > heights) != (end.imag > heights)
    along = (heights - start.imag) / np.where(spans, (end - start).imag, 1)
    return np.sort(np.where(spans, start.real + along * (end - start).real, np.inf))


def _dot(first: Array, second: Array) -> Array:
    return np.asarray(first.real * second.real + first.imag * second.imag)


def depth_at(points: Array, corners: Array) -> Array:
    """The distance to the outline, negative outside it. `points` has level lines as its rows."""
    edges, offsets = np.roll(corners, -1) - corners, points[..., None] - corners
    along = (_dot(offsets, edges) / _dot(edges, edges).clip(1e-18)).clip(0, 1)
    offsets -= along * edges
    distance = np.sqrt(_dot(offsets, offsets).min(axis=-1))
    passed = (crossings(corners, points[:, :1].imag) < points.real[..., None]).sum(axis=-1)
    return np.where(passed % 2, distance, -distance)  # type: ignore[no-any-return]


def _measure(body: Array) -> dict[str, float]:
    """Lengths are in radii, and areas in discs. A scoop is what would hold water, facing up."""
    step = 2 * MAP_REACH / _MAP_SIDE
    front = (body * np.arange(1, _MAP_SIDE + 1)).max(axis=1)
    level = np.minimum(np.maximum.accumulate(front), np.maximum.accumulate(front[::-1])[::-1])
    water = level - front
    found = {
        "body area": body.sum() * step**2 / math.pi,
        "width": body.any(axis=1).sum() * step,
        "length": body.any(axis=0).sum() * step,
        "scoop width": np.count_nonzero(water) * step,
        "scoop depth": water.max() * step,
        "lopsidedness": (body & ~body[::-1]).sum() / max(body.sum(), 1),
    }
    return {name: round(float(value), 2) for name, value in found.items()}


def from_spokes(lengths: Array) -> Array:
    """A mirrored outline. Its `SPOKES`, from 0 to 1, run from straight ahead to straight behind."""
    angles = np.arange(CORNERS) * math.tau / CORNERS
    spoke, part = np.divmod(np.minimum(angles, math.tau - angles) * ((SPOKES - 1) / math.pi), 1)
    before, after = (np.take(lengths, spoke.astype(int) + k, mode="clip") for k in (0, 1))
    share = before + part * (after - before)
    return maths.rotated(_SHORTEST_SPOKE + (1 - _SHORTEST_SPOKE) * share, angles)  # type: ignore[no-any-return]


def simplified(stroke: Array) -> Array:
    """Drop the corner that cuts off the least, until the rest matter and fit in an `Outline`."""
    while len(stroke) > 3:
        cut = np.abs(((np.roll(stroke, 1) - stroke) * (np.roll(stroke, -1) - stroke).conj()).imag)
        if len(stroke) <= CORNERS and cut.min() > _SLIVER:
            break
        stroke = np.delete(stroke, cut.argmin())
    return stroke
