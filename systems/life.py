"""What the living have in common in every world. Mods borrow it as `animalcule.systems.life`."""

from typing import Any

import numpy as np

from animalcule import (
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

__all__ = [
    "COUNT",
    "Age",
    "Born",
    "Generation",
    "Killed",
    "TopGeneration",
    "draw_lots",
    "room_in",
    "shuffled",
]

COUNT = (0, 1 << 60)
"""Bounds for a count that must never overflow."""


class Age(Component, dtype=np.int64, within=COUNT):
    """Ticks lived. It counts by itself in a table where no system counts it."""

    @classmethod
    def equip(cls, world: World, table: str) -> World:
        if world.writes(Age, table):
            return world
        first, last = (
            s.using(on=table, name=f"{s.name}_in_{table}") for s in (note_ages, grow_older)
        )
        return world.giving(table, AgeAtDawn).including(first, first=True).including(last)


class AgeAtDawn(Component, dtype=np.int64, default=-1, scratch=True):
    """Its age when the tick began, or -1 for a newborn."""


class Generation(Component, dtype=np.int64, within=COUNT, inherit=True):
    """0 for a founder, and otherwise one more than its parent's."""

    genetic = False

    @classmethod
    def pass_on(cls, column: Array, parents: Array) -> Array:
        return np.minimum(column[parents] + 1, COUNT[1])  # type: ignore[no-any-return]

    @classmethod
    def equip(cls, world: World, table: str) -> World:
        if world.writes(TopGeneration) or not world.has(TopGeneration):
            return world
        return world.including(note_top_generation, first=True)


class TopGeneration(Field, dtype=np.int64, within=COUNT):
    """The highest generation reached since the last restart."""


class Born(Event):
    """`subject` was born to `other`."""


class Killed(Event):
    """`subject` killed `other`."""


@system(Phase.PREPARE)
def note_ages(age: Read[Age], at_dawn: Write[AgeAtDawn]) -> None:
    """Remember each age, since plain Python may count it without saying so."""
    for i in range(len(age)):
        at_dawn[i] = age[i]


@system(Phase.RECORD)
def grow_older(age: Write[Age], at_dawn: Read[AgeAtDawn]) -> None:
    """Add a tick to each age that nothing else has changed."""
    for i in range(len(age)):
        age[i] += age[i] == at_dawn[i] < COUNT[1]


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


@kernel(allocates=True)
def shuffled(count: int, random: Random) -> Array:
    """The rows below `count` in this tick's random order, for entities that act one by one."""
    rows, dice = np.empty(count, np.uint32), random.fork(-1, -1)
    for row in range(count):  # on their own, the draws vectorise
        rows[row] = dice.below(row + 1, row, 0)
    for row in range(count):
        drawn = rows[row]
        rows[row], rows[drawn] = rows[drawn], row
    return rows
