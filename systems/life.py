"""What the living have in common in every world. Mods borrow it as `animalcule.systems.life`."""

from dataclasses import replace
from typing import Any

import numpy as np

from ..engine.ecs.signature import flatten
from ..engine.public import (
    Array,
    Component,
    Event,
    Field,
    Nursery,
    Phase,
    Random,
    Read,
    World,
    Write,
    kernel,
    system,
)

__all__ = ["Age", "Born", "Generation", "Killed", "TopGeneration"]

COUNT = (0, 1 << 60)
"""Bounds for a count that must never overflow."""


class Age(Component, dtype=np.int64, within=COUNT):
    """Ticks lived, as counted by whichever system ages its table."""


class Generation(Component, dtype=np.int64, within=COUNT, inherit=True):
    """0 for a founder, and otherwise one more than its parent's."""

    @classmethod
    def pass_on(cls, column: Array, parents: Array) -> Array:
        return np.minimum(column[parents] + 1, COUNT[1])  # type: ignore[no-any-return]

    @classmethod
    def equip(cls, world: World, table: str) -> World:
        needs = (need for part in world.systems for need in flatten(part.needs))
        kept = any(need.kind is TopGeneration and need.writes for need in needs)
        if kept or TopGeneration not in world.named_data:
            return world
        return replace(world, systems=[note_top_generation, *world.systems])


class TopGeneration(Field, dtype=np.int64, within=COUNT):
    """The highest generation reached since the last restart."""


class Born(Event):
    """`subject` was born to `other`."""


class Killed(Event):
    """`subject` killed `other`."""


@system(Phase.RECORD)
def note_top_generation(generation: Read[Generation], top: Write[TopGeneration]) -> None:
    """Keep the highest generation reached."""
    for i in range(len(generation)):
        top[0] = max(top[0], generation[i])


@kernel(inline=True)
def room_in(nursery: Nursery[Any]) -> int:
    """How many more rows can be claimed."""
    return nursery.counts[2] - nursery.counts[1]  # type: ignore[no-any-return]


@kernel
def draw_lots(rows: Array, random: Random) -> None:
    """Shuffle those who ask for more than there is room for, so that no row is favoured."""
    dice = random.fork(-1, -1)
    for last in range(len(rows) - 1, 0, -1):
        drawn = dice.below(last + 1, last, 0)
        rows[last], rows[drawn] = rows[drawn], rows[last]
