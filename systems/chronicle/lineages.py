"""Lineages: how they are carried, founded and counted."""

import numpy as np

from animalcule import (
    Array,
    Chronicle,
    Component,
    Emit,
    Event,
    Happened,
    Id,
    Phase,
    Read,
    World,
    Write,
    system,
)


class Lineage(Component, dtype=np.int64, default=-1, inherit=True):
    """The id of the entity that founded this one's line, or -1."""

    genetic = False

    @classmethod
    def equip(cls, world: World, table: str) -> World:
        from .recipe import with_lineages  # noqa: PLC0415 - the recipe builds on this module

        return with_lineages(world, table)


class Founded(Event):
    """The lineage `subject` branched from `other`, or from none at -1. `value` is an `Epithet`."""


@system(Phase.PREPARE)
def found_stray_lineages(ids: Read[Id], lineage: Write[Lineage], founded: Emit[Founded]) -> None:
    """Whatever has no lineage founds its own."""
    signs = 0
    for i in range(len(ids)):  # this vectorises, and there is seldom a stray
        signs |= lineage[i]
    for i in range(len(ids) if signs < 0 else 0):
        if lineage[i] < 0:
            lineage[i] = ids[i]
            founded.emit(ids[i], 0.0, 0.0, -1, 0.0)


@system(Phase.RECORD, when=Founded, batched=True)
def name_lineages(chronicle: Chronicle, founded: Happened[Founded]) -> None:
    """Give new lineages their names and their places in the family tree."""
    chronicle.lineages.announce(founded)


def count_members(lineage: Array) -> dict[int, int]:
    """The members of each lineage, leaving out entities that have none."""
    lineages, members = np.unique(lineage[lineage >= 0], return_counts=True)
    return dict(zip(lineages.tolist(), members.tolist(), strict=True))


def commonest(lineage: Array) -> int:
    """The lineage with the most of these members, of whom there must be one at least."""
    lineages, members = np.unique(lineage, return_counts=True)
    return int(lineages[members.argmax()])
