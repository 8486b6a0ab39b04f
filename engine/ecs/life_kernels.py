"""Keeps each `LifeStory`. It is compiled because it runs in every tick, on a few rows."""

from ..jit.compile import kernel
from .components import Array, Vital


@kernel
def note_births(
    story: Array, ids: Array, mates: Array, first: int, parents: Array, tick: int
) -> int:
    """For the rows from `first` on. Returns how many of them have a parent."""
    children = 0
    for k, parent in enumerate(parents):
        story[first + k, Vital.BORN.value] = tick
        if parent >= 0:
            children += 1
            story[first + k, Vital.PARENT.value] = ids[parent]
            story[parent, Vital.CHILDREN.value] += 1
            if len(mates) and mates[parent] >= 0:
                story[first + k, Vital.MATE.value] = ids[mates[parent]]
                story[mates[parent], Vital.CHILDREN.value] += 1
    return children


@kernel
def tally_causes(story: Array, dead: Array, tally: Array) -> None:
    """The tally's last place is for deaths with no known cause."""
    for i in range(len(dead)):
        if dead[i]:
            tally[min(story[i, Vital.CAUSE.value], len(tally) - 1)] += 1
