"""How far the editor's tools reach, drawn while one is in hand."""

from collections.abc import Iterator

import numpy as np

from animalcule import Array, Discs, Drawable, Labels, Position, Simulation, View, layer

from .anatomy import neighbours_of
from .rules.softbody.matter import LONGEST_BOND, MOST_BONDS, BondCount
from .stamping import Workshop

GRIP = 0.7
"""A click this near a cell takes hold of it."""
CHAIN_REACH = 1.8
"""A cell added this near the selected one is bonded to it."""
_COLOUR = "#7be0a0"


def _ring(centre: Array, radius: float, text: str, view: View) -> Iterator[Drawable]:
    yield Discs(centre, radius, f"{_COLOUR}c0", outline=1.5)
    yield Labels(centre - np.array([0, radius + 11 * view.pixel]), [text], _COLOUR)


@layer
def chain_range(sim: Simulation, view: View) -> Iterator[Drawable]:
    cells = sim["cells"]
    if (row := cells.row_of(sim.selected)) >= 0 and cells[BondCount][row] < MOST_BONDS:
        yield Discs(cells[Position][row], CHAIN_REACH, f"{_COLOUR}24", hollow=GRIP / CHAIN_REACH)
        yield from _ring(cells[Position][row], CHAIN_REACH, "bonding range", view)


@layer
def bond_range(sim: Simulation, workshop: Workshop, view: View) -> Iterator[Drawable]:
    if (row := sim["cells"].row_of(workshop.held)) >= 0:
        yield from _ring(sim["cells"][Position][row], LONGEST_BOND, "longest bond", view)


@layer
def drag_range(sim: Simulation) -> Iterator[Drawable]:
    """The cell can go only where all the rings overlap."""
    cells = sim["cells"]
    if (row := cells.row_of(sim.selected)) >= 0:
        partners = cells[Position][neighbours_of(cells, row)]
        yield Discs(partners, LONGEST_BOND, f"{_COLOUR}70", outline=1.2)
