"""The order that keeps cells quick to visit."""

import numpy as np

from animalcule import Dead, Field, Phase, Read, Simulation, Space, Write, system

from .softbody.flags import flagged
from .softbody.matter import MOST_BONDS, BondCount, Cell

_LARGE = 10_000
_RUN = 1024


def bin_size(space: Space) -> float:
    """Where the unit squares outgrow the cache, cells are best visited in the squares' order."""
    return 1 if space.width * space.height > 100_000 else 16


@system(Phase.PREPARE, every=1000)
def sort_cells(sim: Simulation) -> None:
    """Keep neighbours together in memory.

    In a large world they are then grouped by their number of bonds, since a batch of cells costs
    as much as if each had the most that any of them has.
    """
    if len(cells := sim["cells"]) <= _LARGE:
        sim.sort_by_place("cells")
        return
    order = sim.neighbours("cells").order
    groups = np.arange(len(cells)) // _RUN * (MOST_BONDS + 1) + cells[BondCount][order]
    cells.reorder(order[np.argsort(groups.astype(np.uint16), kind="stable")], sim.threads)


class MustSink(Field, dtype=np.bool_, shape=1, scratch=True):
    """The world is large, and cells have died in this tick."""


@system(Phase.BIRTH)
def note_dead_cells(dead: Read[Dead, Cell], must_sink: Write[MustSink]) -> None:
    """Call for `sink_dead_cells` only when it has work, since it takes Python."""
    must_sink[0] = len(dead) > _LARGE and len(flagged(dead)) > 0


@system(Phase.BIRTH, when=MustSink)
def sink_dead_cells(sim: Simulation) -> None:
    """In a large world, spare the living from moving up a row for every death."""
    sim["cells"].sink_dead()
