"""Shows where in the world a lineage lives."""

from collections.abc import Iterator
from typing import Annotated

import numpy as np

from animalcule import (
    Chronicle,
    Discs,
    Drawable,
    InputError,
    Param,
    Picture,
    Position,
    Read,
    action,
    layer,
)

from .lineages import Lineage

_MOST_RINGS = 3000
_VEIL = np.array([[[0, 0, 0, 110]]], np.uint8)
"""Dims the world, so that rings stand out in a crowd."""


@action()
def highlight_lineage(chronicle: Chronicle, *, lineage: int) -> None:
    """Ring a lineage and its descendants in the world, or none at -1."""
    if type(lineage) is not int or (lineage != -1 and lineage not in chronicle.lineages):
        raise InputError(f"there is no lineage {lineage!r} in the family tree.")
    chronicle.highlighted = lineage


@layer
def highlight(
    chronicle: Chronicle,
    position: Read[Position],
    lineages: Read[Lineage],
    ring: Annotated[float, Param(0, 1e9, "radius in world units")] = 0.0,
) -> Iterator[Drawable]:
    """White rings mark the highlighted lineage, and amber ones its descendants."""
    if (chosen := chronicle.highlighted) < 0:
        return
    descendants = np.isin(lineages, list(chronicle.lineages.clade(chosen) - {chosen}))
    own = lineages == chosen
    if own.any() or descendants.any():
        yield Picture(_VEIL)
    for members, colour in ((descendants, "#ffc857d0"), (own, "#ffffff")):
        if len(places := position[members]):
            places = places[:: 1 + len(places) // _MOST_RINGS]
            yield Discs(places, ring, colour, outline=1.5, least_pixels=5.0)
