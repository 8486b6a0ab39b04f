"""Single lives: a note of each recent death, and the story of one creature, living or dead."""

import enum
from typing import NamedTuple

import numpy as np

from ..ecs.components import Array, Field, Id, LifeStory, Vital
from ..ecs.life import UNNAMED
from ..ecs.simulation import BaseSimulation
from ..jit.compile import kernel
from .creature import creatures_of
from .species import LINEAGE

_KEPT = 8192


class Noted(enum.IntEnum):
    """The slots of an obituary that follow those of the `LifeStory`."""

    ID = len(Vital)
    LINEAGE = enum.auto()
    DIED = enum.auto()
    KILLER_LINEAGE = enum.auto()


class Obituaries(
    Field,
    dtype=np.int64,
    shape=(1 + _KEPT, len(Vital) + len(Noted)),
    default=-1,
    within=(-1, 1 << 60),
    recorded=True,
):
    """The last death of a selected creature, and then a ring of the latest deaths."""


class ObituaryCounts(Field, dtype=np.int64, shape=2, within=(0, 1 << 60), recorded=True):
    """Deaths noted in all, and by the last census."""


@kernel
def note_deaths(
    dead: Array,
    ids: Array,
    lineage: Array,
    story: Array,
    notes: Array,
    counts: Array,
    selected: int,
    tick: int,
) -> None:
    """Credit each kill to its killer, and then write the obituaries."""
    for i in range(len(dead)):
        if dead[i] and story[i, Vital.KILLER.value] >= 0:
            killer = _row_of(ids, story[i, Vital.KILLER.value])
            if killer >= 0:
                story[killer, Vital.KILLS.value] += 1
    for i in range(len(dead)):
        if dead[i]:
            line, killer = 1 + counts[0] % _KEPT, _row_of(ids, story[i, Vital.KILLER.value])
            counts[0] += 1
            for slot in range(story.shape[1]):
                notes[line, slot] = story[i, slot]
            notes[line, Noted.ID.value], notes[line, Noted.DIED.value] = ids[i], tick
            notes[line, Noted.LINEAGE.value] = max(lineage[i], -1)
            notes[line, Noted.KILLER_LINEAGE.value] = (
                max(lineage[killer], -1) if killer >= 0 else -1
            )
            for slot in range(notes.shape[1] if i == selected else 0):
                notes[0, slot] = notes[line, slot]


@kernel
def _row_of(ids: Array, entity: int) -> int:
    """Most tables are in the order of their ids, so a bisection is tried first."""
    if entity < 0:
        return -1
    low, high = 0, len(ids) - 1
    while low < high:
        middle = (low + high) // 2
        low, high = (middle + 1, high) if ids[middle] < entity else (low, middle)
    if ids[low] == entity:
        return low
    for row in range(len(ids)):
        if ids[row] == entity:
            return row
    return -1


def take_obituaries(sim: BaseSimulation) -> Array:
    """Those since this was last called. Of more than 8,192, the latest stand for all."""
    counts = sim[ObituaryCounts]
    serials = np.arange(max(counts[1], counts[0] - _KEPT), counts[0])
    counts[1] = counts[0]
    notes: Array = sim[Obituaries].take(1 + serials % _KEPT, axis=0)
    return notes


class Life(NamedTuple):
    """One creature's story. An id or a tick that is not known is -1."""

    id: int
    lineage: int
    parent: int
    mate: int
    born: int
    children: int
    kills: int
    died: int = -1
    cause: str = ""
    killer: int = -1
    killer_lineage: int = -1


def life_of(sim: BaseSimulation, creature: int) -> Life | None:
    """By the id of its row in the creatures' table. None if it died too long ago."""
    table = sim[creatures_of(sim.world).table]
    if (row := table.row_of(creature)) >= 0:
        story = table[LifeStory][row].tolist()
        return Life(creature, int(table[LINEAGE][row]), *story[: Vital.KILLER])
    notes = sim[Obituaries]
    for note in notes[notes[:, Noted.ID] == creature][: creature >= 0].tolist():
        cause = dict(enumerate(table.cause_names)).get(note[Vital.CAUSE], UNNAMED)
        death = note[Noted.DIED], cause, note[Vital.KILLER], note[Noted.KILLER_LINEAGE]
        return Life._make([creature, note[Noted.LINEAGE], *note[: Vital.KILLER], *death])
    return None


def selected_row(sim: BaseSimulation) -> int:
    """Of the creature that is selected, or of which a part is. Otherwise -1."""
    creatures = sim.world.creatures
    return creatures.row_of(sim, sim.selected) if creatures and sim.selected >= 0 else -1


def living_children(sim: BaseSimulation, creature: int) -> list[int]:
    """Their ids, the youngest first."""
    table = sim[creatures_of(sim.world).table]
    own = (table[LifeStory][:, : Vital.BORN] == creature).any(axis=1) & (creature >= 0)
    return sorted(table[Id][own].tolist(), reverse=True)
