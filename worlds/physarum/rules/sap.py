"""Sap flows from food to food, and the slime moves into the veins that carry it.

This is the feedback of Tero and others (2010), with agents for the tubes' walls. The world is a
mesh of pipes, each as wide as the trail on it. Sap is pumped between random pairs of foods, and
Kirchhoff's laws give the flow in every pipe. Some agents then leave their places, and join others
where the flow is strong. A dead end carries none, and the longer of two branches less.
"""

import math
from typing import Annotated

import numpy as np

from animalcule import Array, Heading, Param, Phase, Position, Read, Space, Write, maths, system
from animalcule.systems.trails import Colony, Trail

from .pressure import pressures
from .terrain import BRIGHTEST, Terrain, TerrainFound, blocks_of, squares_of

_EVERY, _PAIRS = 40, 16
_MOST_JOINTS = 40_000
_SEEPAGE = 0.01
"""The width of a pipe where there is no trail, as a share of the mean."""
_STEEPNESS = 1.8
"""Tero's γ."""

Streaming = Annotated[
    float, Param(0, 1, "The chance in a tick that an agent goes where sap flows.", 0.0, (0, 0.05))
]


def _pipes(walls: Array, pitch: int) -> tuple[Array, Array]:
    """The joints at the ends of each pipe that no wall cuts. A joint is the middle of a block."""
    centred = np.roll(walls, (-(pitch // 2), -(pitch // 2)), (0, 1))
    blocked = centred[::pitch, ::pitch]
    joints = np.arange(blocked.size).reshape(blocked.shape)
    starts, ends = [], []
    for axis, lines in enumerate((centred[:, ::pitch], centred[::pitch])):
        cut = np.logical_or.reduceat(lines, np.arange(0, walls.shape[axis], pitch), axis)
        whole = ~(cut | np.roll(blocked, -1, axis))
        starts.append(joints[whole])
        ends.append(np.roll(joints, -1, axis)[whole])
    return np.concatenate(starts), np.concatenate(ends)


def flow_of(level: Array, terrain: Terrain, pitch: int, rng: np.random.Generator) -> Array:
    """The share of the pumped sap that passes through each block, as a root mean square."""
    from scipy import ndimage

    start, end = _pipes(terrain.walls, pitch)
    patches = ndimage.label(blocks_of(terrain.food, pitch, np.maximum))[0]
    shape, patches = patches.shape, patches.ravel()
    patches[np.bincount(np.r_[start, end], minlength=len(patches)) == 0] = 0
    foods, sizes = np.unique(patches[patches > 0], return_counts=True)
    if len(foods) < 2 or not level.any():
        return np.zeros(shape)
    width = blocks_of(level, pitch, np.add).ravel().astype(float)
    shade = 1 - 0.99 * blocks_of(terrain.light, pitch, np.minimum).ravel() / BRIGHTEST
    width = (width / width.mean() + _SEEPAGE) * shade
    width[patches > 0] = width.max()
    bore = np.sqrt(width[start] * width[end])

    pairs = np.array([rng.choice(len(foods), 2, replace=False) for _ in foods[1 : _PAIRS + 1]])
    source, sink = ((patches[:, None] == foods[chosen]) / sizes[chosen] for chosen in pairs.T)
    pressure = pressures(shape, start, end, bore, source - sink)
    squared = bore**2 * np.square(pressure[start] - pressure[end]).mean(axis=1)
    through = np.bincount(np.r_[start, end], np.tile(squared, 2), len(width))
    return np.asarray(np.sqrt(through / 2).reshape(shape))


@system(Phase.LIVE, when=TerrainFound, every=_EVERY)
def follow_sap(
    position: Write[Position],
    heading: Write[Heading],
    colony: Read[Colony],
    trail: Read[Trail],
    terrain: Terrain,
    space: Space,
    rng: np.random.Generator,
    streaming: Streaming,
    ample_flow: Annotated[
        float, Param(0.001, 10, "The share of all sap that half fills a vein.")
    ] = 1.0,
    sap_mesh: Annotated[
        float, Param(1, 100, "A pipe's length. Sap misses narrower corridors.", slider=(2, 10))
    ] = 4.0,
) -> None:
    """Move some agents into the veins that carry sap between foods."""
    if not streaming:
        return
    finest = math.ceil(math.sqrt(trail[0].size / _MOST_JOINTS))
    pitch = max(round(sap_mesh * trail.shape[2] / space.width), finest)
    y, x = squares_of(position, space, trail.shape)
    for own, level in enumerate(trail):
        flow, rows = flow_of(level, terrain, pitch, rng), np.flatnonzero(colony == own)
        block = np.ravel_multi_index((y[rows] // pitch, x[rows] // pitch), flow.shape)
        demand = maths.power(flow / ample_flow, _STEEPNESS).ravel()[block]
        share = demand / (1 + demand) / np.bincount(block)[block]
        if share.any():
            leaving = rows[rng.random(len(rows)) > maths.power(1 - streaming, _EVERY)]
            joined = rng.choice(rows, len(leaving), p=share / share.sum())
            position[leaving], heading[leaving] = position[joined], heading[joined]
