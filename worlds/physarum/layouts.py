"""Where the agents start."""

import enum
import math
from typing import Annotated

import numpy as np

from animalcule import Array, Param, Simulation, maths
from animalcule.systems.trails import Colonies

from .maps import TownTable
from .towns import read_towns

MOST_AGENTS = 50_000_000
_AT_A_TIME = 1 << 20  # bounds the temporary arrays


class Layout(enum.IntEnum):
    MULTI_SCOUT = 0
    RADIAL = 1
    BRANCHING_FRONT = 2
    SPARSE_SCOUT = 3
    DUAL_STREAM = 4
    UNIFORM = 5
    FIRST_TOWN = 6
    HOMELANDS = 7


class _Start:
    """Each layout returns offsets from the centre, as complex numbers, and headings."""

    def __init__(
        self, width: float, height: float, colonies: int, towns: str, rng: np.random.Generator
    ) -> None:
        self.width, self.height, self.side = width, height, min(width, height)
        self.colonies, self.towns, self.rng = colonies, towns, rng
        self.camps = self._anywhere(12 * colonies)

    def _angles(self, count: int) -> Array:
        return self.rng.uniform(-math.pi, math.pi, count)

    def _anywhere(self, count: int) -> Array:
        points = np.empty(count, complex)
        points.real = self.rng.uniform(-0.5, 0.5, count) * self.width
        points.imag = self.rng.uniform(-0.5, 0.5, count) * self.height
        return points

    def _disc(self, count: int, radius: float) -> Array:
        distance = radius * self.side * np.sqrt(self.rng.random(count))
        return np.asarray(maths.rotated(distance, self._angles(count)))

    def _on_ellipse(self, turns: Array, reach: float) -> Array:
        angle = math.tau * turns
        return np.asarray(
            reach * (self.width * maths.cos(angle) + 1j * self.height * maths.sin(angle))
        )

    def multi_scout(self, index: Array) -> tuple[Array, Array]:
        """Scattered camps, whose scouts leave in all directions."""
        camps = self.camps[index % len(self.camps)]
        return camps + self._disc(len(index), 0.12), self._angles(len(index))

    def radial(self, index: Array) -> tuple[Array, Array]:
        """A ring of hubs, each facing outwards."""
        hubs = 6 if self.colonies < 4 else 8
        spokes = self._disc(len(index), 0.09)
        return self._on_ellipse(index % hubs / hubs, 0.3) + spokes, maths.angle(spokes)

    def branching_front(self, index: Array) -> tuple[Array, Array]:
        """One compact seed, heading outwards with a wide spread."""
        spokes = self._disc(len(index), 0.2)
        return spokes, maths.angle(spokes) + self.rng.normal(0, 0.9, len(index))

    def sparse_scout(self, index: Array) -> tuple[Array, Array]:
        """Loners, each placed in a square of its own so that none starts in company."""
        golden = (math.sqrt(5) - 1) / 2
        x, y = (index + 0.5) / (index[-1] + 1), (index * golden + self.rng.random()) % 1
        return (x - 0.5) * self.width + 1j * (y - 0.5) * self.height, self._angles(len(index))

    def dual_stream(self, index: Array) -> tuple[Array, Array]:
        """Broad streams that meet head on: two, or one for each colony."""
        streams = max(2, self.colonies)
        source = self._on_ellipse(0.5 + index % streams / streams, 0.25)
        spread = self._anywhere(len(index))
        spread = spread.real * 0.9 / streams + 1j * spread.imag * 2 / streams
        return source + spread, maths.angle(-source) + self.rng.normal(0, 0.7, len(index))

    def uniform(self, index: Array) -> tuple[Array, Array]:
        return self._anywhere(len(index)), self._angles(len(index))

    def homelands(self, index: Array) -> tuple[Array, Array]:
        """A disc for each colony, evenly spaced round the torus, so that none has an advantage."""
        share = (index % self.colonies + 0.5) / self.colonies - 0.5
        spokes = self._disc(len(index), min(0.4, 0.38 * self.width / self.side / self.colonies))
        return share * self.width + spokes, self._angles(len(index))

    def first_town(self, index: Array) -> tuple[Array, Array]:
        """A blob on the first of the towns, or in the middle if there are none."""
        x, y = read_towns(self.towns).fitted()[0][0] - 0.5 if self.towns.strip() else (0, 0)
        spokes = self._disc(len(index), 0.1)
        return x * self.width + 1j * y * self.height + spokes, maths.angle(spokes)


def place_agents(
    sim: Simulation,
    rng: np.random.Generator,
    colonies: Colonies,
    towns: TownTable,
    agents: Annotated[
        int, Param(0, MOST_AGENTS, "Agents at the start, in all colonies.", slider=(100, 1_000_000))
    ] = 6000,
    layout: Annotated[Layout, Param(help="Where the agents start.")] = Layout.MULTI_SCOUT,
) -> None:
    size = np.array([sim.space.width, sim.space.height])
    start = _Start(float(size[0]), float(size[1]), colonies, towns, rng)
    arrange = getattr(start, layout.name.lower())
    for first in range(0, agents, _AT_A_TIME):
        index = np.arange(first, min(first + _AT_A_TIME, agents), dtype=np.int32)
        offset, heading = arrange(index)
        position = offset.view(float).reshape(-1, 2)  # in place: set-up is the peak of memory
        position += size / 2
        position %= size
        sim["agents"].spawn(len(index), position=position, heading=heading, colony=index % colonies)
