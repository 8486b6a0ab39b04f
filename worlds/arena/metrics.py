"""What the arena measures, and its status line."""

import numpy as np

from animalcule import Clock, Read, Simulation, counted, metric
from animalcule.systems.chronicle import max_generation
from animalcule.systems.life import Generation

from .dish import TICKS_A_SECOND
from .rules.components import Hatched, HatchSize, Piles


@metric
def time(clock: Clock) -> float:
    """Simulated seconds since the start."""
    return clock.age / TICKS_A_SECOND


@metric
def cells(sim: Simulation) -> int:
    """Loose cells left."""
    return len(sim["cells"])


@metric
def bots(sim: Simulation) -> int:
    """Bots alive."""
    return len(sim["bots"])


@metric
def hatches(sim: Simulation) -> int:
    """Piles that have become bots."""
    return sim.total(Hatched)


@metric
def largest_pile(piles: Read[Piles]) -> int:
    """The cells in the heaviest pile at the last scan, be it in a mouth or at rest."""
    return int(piles["mass"].max())


@metric
def generations(generation: Read[Generation]) -> dict[str, int]:
    """Bots of each generation."""
    numbers, counts = np.unique(generation, return_counts=True)
    return {"0": 0} | dict(zip(map(str, numbers), counts.tolist(), strict=True))


def status(sim: Simulation, hatch_size: HatchSize) -> str:
    return (
        f"{sim.call(time):,.1f} s · {counted(sim.call(cells), 'loose cell')} · "
        f"{counted(sim.call(bots), 'bot')} · generation {sim.call(max_generation)} · "
        f"largest pile {sim.call(largest_pile):,} / {hatch_size:,}"
    )


METRICS = (time, cells, bots, hatches, max_generation, largest_pile, generations)
