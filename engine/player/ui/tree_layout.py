"""Arranges a family tree for drawing: time runs to the right, and each lineage has a row."""

import heapq
from operator import attrgetter

from ...chronicle.phylogeny import Branch, Phylogeny, in_family_order, skeleton

_BY_MEMBERS, _BY_ABUNDANCE = attrgetter("members", "depth"), attrgetter("abundance")


def arrange(tree: Phylogeny, most: int, living_only: bool, highlighted: int = -1) -> list[Branch]:
    """The most notable lineages and the forks between them, from the top row down.

    A parent's later children lie nearer to it, so no line of descent crosses a lineage.
    """
    branches = tree.branches()
    living = [branch for branch in branches if branch.alive]
    # Half the room is for the living, whom the long dead would otherwise crowd out.
    notable = heapq.nlargest(most if living_only else most // 2, living, _BY_MEMBERS)
    wanted = {branch.id for branch in notable}
    if not living_only:
        others = (branch for branch in branches if branch.id not in wanted)
        wanted |= {
            branch.id for branch in heapq.nlargest(most - len(wanted), others, _BY_ABUNDANCE)
        }
    return in_family_order(skeleton(branches, wanted | {highlighted}).values())
