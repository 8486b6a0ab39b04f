"""Names the lineages that an overlay colours."""

from animalcule import Array, Branch, Chronicle, hues

_MOST_NAMED = 6


def largest_lineages(chronicle: Chronicle) -> list[Branch]:
    """At the last census. The oldest is first, so that they keep their places in a list."""
    living = (chronicle.lineages[lineage] for lineage in chronicle.lineages.living)
    return sorted(sorted(living, key=lambda branch: (-branch.members, branch.id))[:_MOST_NAMED])


def lineage_legend(chronicle: Chronicle) -> dict[str, Array]:
    """For an overlay that draws `hues(lineage)`."""
    return {branch.name: hues(branch.id) for branch in largest_lineages(chronicle)}
