"""Keeps the camera on one entity, or on one member of a species after another."""

import math

import numpy as np

from ..chronicle.abundance import leaders_of
from ..chronicle.creature import creatures_of
from ..chronicle.highlights import member_of
from ..chronicle.record import Chronicle
from ..ecs.simulation import BaseSimulation
from ..errors import InputError, unknown
from ..naming import canonical
from ..render.camera import Point
from ..render.frame import place_of
from .shots import LEADER

_LAG_SECONDS = 0.3
_MOST_NAMED = 12


def species_of(sim: BaseSimulation, subject: int | str) -> int:
    """The lineage that has this id or name, or that leads now. -1 if there is no leader."""
    tree = (chronicle := sim.record(Chronicle)).lineages
    if isinstance(subject, int):
        if subject not in tree:
            raise InputError(f"no species has the id {subject} at tick {sim.tick:,}.")
        return subject
    leaders = leaders_of(chronicle, _MOST_NAMED)
    if canonical(subject) == LEADER:
        return leaders[0].id if leaders else -1
    for branch in reversed(tree.branches()):
        if canonical(branch.name) == canonical(subject):
            return branch.id
    names = [LEADER, *(branch.name for branch in leaders)]
    raise InputError(f"at tick {sim.tick:,}, {unknown('species', subject, names)}")


def centre_of(sim: BaseSimulation, entity: int) -> Point | None:
    """The middle of the creature that the entity is, or is a part of."""
    place, creatures = place_of(sim, entity), sim.world.creatures
    if place and creatures and (row := creatures.row_of(sim, entity)) >= 0:
        return creatures.centre(sim, row) or place
    return place


class Follower:
    def __init__(self, sim: BaseSimulation, subject: int | str) -> None:
        self.lineage = -1 if isinstance(subject, int) else species_of(sim, subject)
        self.place: Point | None = None
        """Of the one that is followed, while there is one."""
        self._entity = subject if isinstance(subject, int) else -1
        self._aim: Point | None = None
        self._slack = 0.0
        if isinstance(subject, int) and sim.find(subject) is None:
            raise InputError(f"follow: no entity has the id {subject} at tick {sim.tick:,}.")

    def aim(self, sim: BaseSimulation, seconds: float, leash: float) -> Point | None:
        """Where to look, so many `seconds` on. It trails by `leash` at most, to hide jolts."""
        self.place = centre_of(sim, self._entity)
        if self.place is None and (row := member_of(sim, self.lineage, self._aim)) >= 0:
            self._entity = creatures_of(sim.world).entity_of(sim, row)
            self.place, self._slack = centre_of(sim, self._entity), math.inf
        if self.place and self._aim and leash:
            kept = math.exp(-seconds / _LAG_SECONDS)
            lag = kept * np.array(sim.space.shortest(*np.subtract(self._aim, self.place)))
            self._slack = min(math.hypot(*lag), max(kept * self._slack, leash))
            x, y = (self.place + lag * self._slack / (math.hypot(*lag) or 1)).tolist()
            self._aim = x, y
        else:
            self._aim, self._slack = self.place or self._aim, 0
        return self._aim
