"""Taking a creature out of a world, carrying it, and putting it into one."""

from dataclasses import replace
from typing import Any

import numpy as np

from ..ecs.components import Id, Position
from ..ecs.creatures import Genome
from ..ecs.records import Record
from ..ecs.simulation import BaseSimulation
from ..ecs.snapshot import checked_entity
from ..errors import InputError
from .creature import FOUNDER, Creature, creatures_of
from .record import Chronicle
from .species import LINEAGE

_DIFFERENCES_TOLD = 3


class Clipboard(Record):
    """The creature that a world's placing tool puts down. The command `take_up` loads it."""

    def __init__(self) -> None:
        self.genome: Genome = {}
        self.label: dict[str, Any] = {}
        self.lineage = -1
        """That of the copies put down so far, which the next will join."""

    def hold(self, creature: Creature, lineage: int = -1) -> None:
        """Take up a creature. Its copies will join `lineage`, or else found their own."""
        self.genome, self.label, self.lineage = creature.genome, creature.label, int(lineage)

    def held(self, sim: BaseSimulation) -> Creature | None:
        """It may have come from a save, so it is checked."""
        if self.genome or self.label:
            return Creature.labelled(sim.world, self.genome, self.label)
        return None

    def put(self, sim: BaseSimulation, rng: np.random.Generator, x: float, y: float) -> int:
        """Place a copy, and return its row, or -1 if it does not fit there."""
        if (creature := self.held(sim)) is None:
            noun = creatures_of(sim.world).noun
            raise InputError(f"no {noun} is carried. Take one from a species card or the bestiary.")
        if (row := introduce(sim, rng, creature, x, y, self.lineage)) >= 0:
            self.lineage = int(sim[creatures_of(sim.world).table][LINEAGE][row])
        return row

    def from_data(self, data: Any) -> None:
        super().from_data(data)
        if type(self.lineage) is not int or checked_entity(self.lineage) != self.lineage:
            raise ValueError("its clipboard is damaged")


def introduce(
    sim: BaseSimulation,
    rng: np.random.Generator,
    creature: Creature,
    x: float,
    y: float,
    lineage: int = -1,
) -> int:
    """Place a creature under its own name, and return its row, or -1 if it does not fit there.

    It joins `lineage`, or else one that the world gave it, or founds its own.
    """
    creatures, chronicle = creatures_of(sim.world), sim.record(Chronicle)
    table = sim[creatures.table]
    if (row := creatures.place(sim, rng, creature.genome, x, y)) < 0:
        return -1
    known = (lineage, table[LINEAGE][row], table[Id][row])
    table[LINEAGE][row] = lineage = int(next(one for one in known if one >= 0))
    is_news = lineage not in chronicle.lineages.living
    name = chronicle.lineages.found(sim.tick, lineage, name=creature.name).name
    if is_news and creature.origin and chronicle.first(f"guest.{lineage}"):
        chronicle.notes[f"guest.{lineage}"] = sim.tick
        text = f"{name} arrives from {creature.origin}."
        if differences := creature.far_from_home(sim):
            more = len(differences) - _DIFFERENCES_TOLD
            text += f" Here {'; '.join(differences[:_DIFFERENCES_TOLD])}"
            text += f"; and {more} more differ." if more > 0 else "."
        chronicle.tell(sim.tick, "arrival", text, lineage)
    return row


def found_from_scene(sim: BaseSimulation, rng: np.random.Generator) -> None:
    """In a world that was opened from a creature's file, it takes the place of each founder."""
    if not isinstance(sim.scene, dict) or FOUNDER not in sim.scene:
        return
    founder = Creature.labelled(sim.world, **sim.scene[FOUNDER])
    table, lineage = sim[creatures_of(sim.world).table], -1
    places = table[Position].tolist() if Position in table else [(0, 0)] * len(table)
    table.kill(slice(None))
    table.land_deaths()
    for x, y in places:
        if (row := introduce(sim, rng, replace(founder, origin=""), x, y, lineage)) >= 0:
            lineage = int(table[LINEAGE][row])


def capture(sim: BaseSimulation, row: int) -> Creature:
    """A living creature, under the name of its species."""
    creatures = creatures_of(sim.world)
    branch = sim.record(Chronicle).lineages.get(int(sim[creatures.table][LINEAGE][row]))
    name = branch.name if branch else ""
    return Creature.found_in(sim, creatures.capture(sim, row), name, sim.tick)


def specimen(sim: BaseSimulation, lineage: int) -> Creature | None:
    """A species' fossil, or else a living member. None if it was too rare to leave either."""
    creatures, chronicle = creatures_of(sim.world), sim.record(Chronicle)
    if fossil := chronicle.species.fossils.get(lineage):
        name = chronicle.name_of(lineage)
        return Creature.found_in(sim, fossil.genome(creatures), name, fossil.tick)
    members = np.flatnonzero(sim[creatures.table][LINEAGE] == lineage)
    return capture(sim, int(members[0])) if len(members) else None
