"""Arranges a family tree for drawing: time runs to the right, and each lineage has a row."""

import heapq
from operator import attrgetter

from ...chronicle.phylogeny import Branch, in_family_order, skeleton
from ...chronicle.record import Chronicle

_BY_MEMBERS, _BY_ABUNDANCE = attrgetter("members", "depth"), attrgetter("abundance")
_NOTABLE = 30


def is_junction(chronicle: Chronicle, branch: Branch) -> bool:
    """Whether it was too rare to leave a fossil. One from before fossils were kept is not."""
    history = chronicle.species.history
    surveyed = bool(history) and branch.founded >= history[0].tick
    lost = not branch.alive and branch.id not in chronicle.species.fossils
    return surveyed and lost and branch.peak < _NOTABLE


def arrange(chronicle: Chronicle, most: int, living_only: bool) -> list[Branch]:
    """The most notable lineages and the forks between them, from the top row down.

    A parent's later children lie nearer to it, so no line of descent crosses a lineage.
    """
    branches = chronicle.lineages.branches()
    living = [branch for branch in branches if branch.alive]
    # Half the room is for the living, whom the long dead would otherwise crowd out.
    notable = heapq.nlargest(most if living_only else most // 2, living, _BY_MEMBERS)
    wanted = {branch.id for branch in notable}
    if not living_only:
        others = (b for b in branches if b.id not in wanted and not is_junction(chronicle, b))
        wanted |= {
            branch.id for branch in heapq.nlargest(most - len(wanted), others, _BY_ABUNDANCE)
        }
    return in_family_order(skeleton(branches, wanted | {chronicle.highlighted}).values())
