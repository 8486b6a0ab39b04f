"""A glider swims through a smooth Game of Life. After Bert Chan's Lenia (2019) and its Orbium."""

from typing import Annotated

import numpy as np

import animalcule as ac
from animalcule import maths
from animalcule.systems import fields

Y, X = np.mgrid[:72, :128] + 0.5
DISTANCE = maths.hypot(*np.mgrid[-13:14, -13:14]).clip(0, 13) / 13
RING = maths.power(DISTANCE * (1 - DISTANCE), 4)
Ideal = Annotated[float, ac.Param(0.1, 0.2, "The crowding at which life grows best.", 0.15)]
Tolerance = Annotated[float, ac.Param(0.01, 0.03, "How far from that it still grows.", 0.017)]


class Life(ac.Field, shape=X.shape, within=(0, 1)):
    """How alive each square is."""


@ac.kernel
def bell(offset, width):
    return np.exp(-((offset / width) ** 2) / 2)


@ac.system(ac.Phase.LIVE, python=True)
def grow(life: ac.Write[Life], space: ac.Space, ideal: Ideal, tolerance: Tolerance):
    """Grow where the ring around is neither too empty nor too full, and fade elsewhere."""
    crowding = fields.convolve(life, space, RING / RING.sum())
    life[:] = (life + 0.1 * (2 * bell(crowding - ideal, tolerance) - 1)).clip(0, 1)


def sow(life: ac.Write[Life], rng: np.random.Generator, *, x=64, y=36):
    """A core, a bump ahead of it and a faint halo: a seed that grows into a glider."""
    z = (X - x + 64) % 128 - 64 + 1j * ((Y - y + 36) % 72 - 36)
    z = maths.rotated(z, rng.uniform(0, 2 * np.pi))
    core, bump, halo = maths.magnitude([z, z - 4.3, z + 0.5])
    seed = 1.08 * bell(core, 2.4) + 0.5 * bell(bump, 3.9) + 0.135 * bell(halo - 9.7, 1)
    life[:] = (life + seed).clip(0, 1)


@ac.tool(drag=False)
def glider(life: ac.Write[Life], rng: np.random.Generator, brush: ac.Brush):
    """Release another. When two meet they may die, merge or overrun the world."""
    sow(life, rng, x=brush.x, y=brush.y)


@ac.metric
def mass(life: ac.Read[Life]):
    """About 77 for each glider."""
    return life.sum()


@ac.layer
def glow(life: ac.Read[Life]):
    return ac.Picture(ac.ramp(life, 0, 1, ["#0b0e14", *ac.HEAT]))


WORLD = ac.World(
    name="lenia",
    space=ac.Space(128, 72),
    setup=[sow],
    systems=[grow],
    tools=[glider],
    metrics=[mass],
    layers=[glow],
    chart_every=5,
    pace=30,
)
