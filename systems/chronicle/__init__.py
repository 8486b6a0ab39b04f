"""Gives a world a story, named lineages and a family tree.

    WORLD = with_chronicle(World(...))

That tells of genesis, booms, crashes, extinction and restarts in the main population, or in
`table="bots"`, and adds the panels. For lineages too, list `Lineage` among that table's
components. Children inherit it. An entity that has none, because set-up or a tool made it,
founds its own; pass `found_strays=False` if -1 should mean "not alive" instead.

To branch, give the founder its own id and announce it, from any system:

    @system(Phase.BIRTH)
    def speciate(rows: Newborn, ids: Read[Id], lineage: Write[Lineage], founded: Emit[Founded]):
        for i in rows:
            if ...:
                founded.emit(ids[i], x, y, lineage[i], Epithet.HUNTING)
                lineage[i] = ids[i]

The last argument hints at the name (Vortella rapax); 0 is no hint. A serial system that names
`Write[Lineage]` and a `Nursery` must copy the parent's lineage itself. Set-up and tools call
`sim.emit(Founded, id, x, y, parent, hint)` or, to keep a name that a player gave,
`chronicle.lineages.found(sim.tick, id, name=text)`. To start a crowd as one lineage, set the
column to the first one's id.

To tell the world's own news, write a plain system in Phase.RECORD, where new lineages already
have their names:

    @system(Phase.RECORD, every=120)
    def tell_of_minds(chronicle: Chronicle, clock: Clock, eyes: Read[Eyes], kin: Read[Lineage]):
        if eyes.any() and chronicle.first("mind"):
            who = kin[eyes.argmax()]
            chronicle.tell(clock.tick, "mind", f"{chronicle.name_of(who)} opens an eye.", who)

`tell(..., quiet=1000)` keeps one kind from repeating too soon, and `chronicle.notes` holds a
narrator's numbers until the next restart. `chronicle.lineages[id]` has a lineage's name, parent
and members at the last census. `lineage_colours` gives its colour in the tree. The chronicle is not
hashed, so nothing simulated may depend on it.
"""

from animalcule import Chronicle, Epithet

from .generations import max_generation, tell_of_generations
from .legend import largest_lineages, lineage_colours, lineage_legend
from .lineages import Founded, Lineage, commonest, found_stray_lineages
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
