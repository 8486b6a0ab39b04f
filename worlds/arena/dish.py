"""The dish, and what is in it at the start."""

import math
from typing import Annotated, Any

import numpy as np

from animalcule import (
    Array,
    Boundary,
    Field,
    Param,
    Phase,
    Read,
    Simulation,
    Space,
    Write,
    maths,
    system,
)
from animalcule.systems.places import in_disc

from .rules.components import Mouth, Piles, Sculpted
from .rules.swimming import FASTEST_ARC, SLOWEST_ARC

DISH = Space(2, 2, Boundary.DISH, left=-1, top=-1)
TICKS_A_SECOND = 30
CELL_RADIUS = 0.005
BOT_RADIUS = 0.045
MOST_CELLS = 200_000
MOST_BOTS = 300
"""About as many as can still move."""
_STARTING_CIRCLE = 0.7
WIDEST_MOUTH = 70.0
MouthDegrees = Annotated[
    float, Param(0, WIDEST_MOUTH, "half the parents' opening, in degrees; 0 is a sphere", 60.0)
]


class CarvedMouth(Field, within=(0, WIDEST_MOUTH)):
    """The mouth parameter as it was last applied."""


def clear_of_rim(x: float, y: float) -> Array:
    """The nearest point that a bot's centre can reach."""
    shrink: float = max(1, maths.hypot(x, y) / (1 - BOT_RADIUS))
    return np.array([x / shrink, y / shrink])


def add_bots(sim: Simulation, rng: np.random.Generator, position: Array, **shape: Any) -> int:
    """Bots of generation 0, each with a heading and an arc of its own. Returns the first row."""
    count = len(position)
    rows = sim["bots"].spawn(
        count,
        position=position,
        heading=rng.uniform(-math.pi, math.pi, count),
        arc=rng.uniform(SLOWEST_ARC, FASTEST_ARC, count) * rng.choice([-1, 1], count),
        **shape,
    )
    return int(rows.start)


def add_cells(sim: Simulation, spots: Array) -> None:
    """Those that land in the dish, as far as it has room."""
    spots = spots[maths.hypot(*spots.T) < 1][: sim["cells"].limit - len(sim["cells"])]
    sim["cells"].spawn(len(spots), position=spots)


def fill_dish(
    sim: Simulation,
    rng: np.random.Generator,
    mouth: MouthDegrees,
    cells: Annotated[
        int, Param(0, MOST_CELLS, "the loose cells at the start", slider=(10_000, 80_000))
    ] = 40_000,
    parents: Annotated[int, Param(0, 100, "the bots at the start", slider=(1, 20))] = 6,
) -> None:
    # The bots are drawn first, so that one seed gives them one start whatever the cell count.
    places = in_disc(rng, parents, _STARTING_CIRCLE)
    add_bots(sim, rng, places, mouth=math.radians(mouth), sculpted=True)
    sim["cells"].spawn(cells, position=in_disc(rng, cells, 1.0))
    sim[CarvedMouth][0] = mouth


@system(Phase.PREPARE)
def carve_mouths(
    mouths: Write[Mouth], sculpted: Read[Sculpted], carved: Write[CarvedMouth], mouth: MouthDegrees
) -> None:
    """Reshape the parents when the mouth parameter changes. Until then an edited mouth stays."""
    if carved[0] != mouth:
        carved[0] = mouth
        for i in range(len(mouths)):
            if sculpted[i]:
                mouths[i] = math.radians(mouth)


def check(piles: Read[Piles]) -> None:
    if max(abs(piles[part]).max() for part in ("x", "y", "radius")) > DISH.width:
        raise ValueError("piles must lie in the dish")
    if piles["mass"].min() < 0:
        raise ValueError("piles cannot have a negative mass")
