"""Which news matters most, and where in the world to look for it."""

import itertools

import numpy as np

from ..ecs.components import Position
from ..ecs.simulation import BaseSimulation
from .record import Chronicle, Entry
from .species import LINEAGE

_WEIGHTS = {
    **dict.fromkeys(("disaster", "extinction", "mission", "contest"), 10),
    **dict.fromkeys(("arms race", "convergence", "arrival"), 8),
    **dict.fromkeys(("trend", "sweep", "niche", "crash"), 7),
    **dict.fromkeys(("dynasty", "genesis"), 5),
    **dict.fromkeys(("boom", "generation", "turnover"), 4),
    **dict.fromkeys(("fall", "losses", "restart", "relief"), 2),
}
_WORLDS_OWN = 6
_OF_EVOLUTION = ("arms race", "convergence", "trend", "sweep", "niche")
_SURVEYS_IN_THE_NEWS = 8


def weight_of(entry: Entry) -> int:
    """From 1 to 10. A kind that only one world tells is likely to be what that world is about."""
    return _WEIGHTS.get(entry.kind, _WORLDS_OWN)


def latest_finding(chronicle: Chronicle) -> Entry | None:
    """What is evolving now: the last recent finding about a species that lives."""
    if not (recent := chronicle.species.recent[-_SURVEYS_IN_THE_NEWS:]):
        return None
    news = itertools.takewhile(lambda e: e.tick >= recent[0].tick, reversed(chronicle.entries))
    living = chronicle.lineages.living
    return next((e for e in news if e.kind in _OF_EVOLUTION and e.lineage in living), None)


def member_of(sim: BaseSimulation, lineage: int, near: tuple[float, float] | None = None) -> int:
    """The row of a species' member that is nearest to a place, or to the midst of them. Or -1."""
    if not sim.world.creatures or lineage < 0:
        return -1
    table = sim[sim.world.creatures.table]
    rows = np.flatnonzero(table[LINEAGE] == lineage)
    if len(rows) and Position in table:
        places = table[Position][rows]
        rows = rows[[np.square(places - (near or np.median(places, axis=0))).sum(axis=1).argmin()]]
    return int(rows[0]) if len(rows) else -1
