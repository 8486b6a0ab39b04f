"""Gives a world a story, named lineages and a family tree.

`with_chronicle(World(...))` tells of genesis, booms, crashes, extinction and restarts. For lineages
too, list `Lineage` among the table's components, and emit `Founded` to start a branch. A serial
system that names `Write[Lineage]` and a `Nursery` must copy the parent's lineage itself. Set-up and
tools call `sim.emit(Founded, id, x, y, parent, hint)` or, to keep a name that a player gave,
`chronicle.lineages.found(sim.tick, id, name=text)`. To start a crowd as one lineage, set the column
to the first one's id.

A world tells its own news from a plain system in Phase.RECORD, where new lineages already have
their names. The chronicle is not hashed, so nothing simulated may depend on it.
"""

from animalcule import Chronicle, Epithet

from .lineages import Founded, Lineage, commonest, found_stray_lineages
from .look import largest_lineages, lineage_colours, lineage_legend
from .narrator import max_generation, tell_of_generations
from .recipe import refound, with_chronicle

__all__ = [
    "Chronicle",
    "Epithet",
    "Founded",
    "Lineage",
    "commonest",
    "found_stray_lineages",
    "largest_lineages",
    "lineage_colours",
    "lineage_legend",
    "max_generation",
    "refound",
    "tell_of_generations",
    "with_chronicle",
]
