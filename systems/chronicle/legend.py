"""The colours of lineages in the world, which are those of the tree, and their legend."""

import numpy as np

from animalcule import Array, Branch, Chronicle, rgba
from animalcule.species import colour_of

_MOST_NAMED = 6
_UNKNOWN = "#98a0b0"


def lineage_colours(chronicle: Chronicle, lineage: Array) -> Array:
    """For each, its colour on its card, in the tree and in the charts. Kin look alike."""
    distinct, which = np.unique(lineage, return_inverse=True)
    branches = map(chronicle.lineages.get, distinct.tolist())
    codes = "".join((colour_of(branch) if branch else _UNKNOWN)[1:] for branch in branches)
    return rgba(np.frombuffer(bytes.fromhex(codes), np.uint8).reshape(-1, 3))[which]


def largest_lineages(chronicle: Chronicle) -> list[Branch]:
    """At the last census. The oldest is first, so that they keep their places in a list."""
    living = (chronicle.lineages[lineage] for lineage in chronicle.lineages.living)
    return sorted(sorted(living, key=lambda branch: (-branch.members, branch.id))[:_MOST_NAMED])


def lineage_legend(chronicle: Chronicle) -> dict[str, Array]:
    """For an overlay that draws `lineage_colours`."""
    return {branch.name: rgba(colour_of(branch)) for branch in largest_lineages(chronicle)}
