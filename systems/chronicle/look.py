"""Lineages on screen: their colours, which are those of the tree, and rings that mark them."""

from collections.abc import Iterator
from typing import Annotated

import numpy as np

from animalcule import (
    Array,
    Branch,
    Chronicle,
    Discs,
    Drawable,
    InputError,
    Param,
    Picture,
    Position,
    Read,
    Simulation,
    action,
    categories,
    layer,
    rgba,
)
from animalcule.species import Contest, colour_of

from .lineages import Lineage

_MOST_NAMED = 6
_UNKNOWN = "#98a0b0"
_MOST_RINGS = 3000
_Ring = Annotated[float, Param(0, 1e9, "radius in world units", 0.0)]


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


def veil(opacity: int) -> Picture:
    """Dims the world, so that marks stand out in a crowd."""
    return Picture(np.array([[[0, 0, 0, opacity]]], np.uint8))


@action()
def highlight_lineage(chronicle: Chronicle, *, lineage: int) -> None:
    """Ring a lineage and its descendants in the world, or none at -1."""
    if type(lineage) is not int or (lineage != -1 and lineage not in chronicle.lineages):
        raise InputError(f"there is no lineage {lineage!r} in the family tree.")
    chronicle.highlighted = lineage


@layer
def highlight(
    chronicle: Chronicle, position: Read[Position], lineages: Read[Lineage], ring: _Ring
) -> Iterator[Drawable]:
    """White rings mark the highlighted lineage, and amber ones its descendants."""
    if (chosen := chronicle.highlighted) < 0:
        return
    descendants = np.isin(lineages, list(chronicle.lineages.clade(chosen) - {chosen}))
    own = lineages == chosen
    if own.any() or descendants.any():
        yield veil(110)
    for members, colour in ((descendants, "#ffc857d0"), (own, "#ffffff")):
        if len(places := position[members]):
            places = places[:: 1 + len(places) // _MOST_RINGS]
            yield Discs(places, ring, colour, outline=1.5, least_pixels=5.0)


@layer
def team_colours(
    sim: Simulation, contest: Contest, position: Read[Position], ring: _Ring
) -> Iterator[Drawable]:
    """In a contest, each creature wears the colour of its side."""
    if contest.match:
        teams = contest.teams(sim)
        places, colours = position[teams >= 0], categories(teams[teams >= 0])
        yield veil(60)
        yield Discs(places, ring, colours, outline=1.5, least_pixels=5.0)
