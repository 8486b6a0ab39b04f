"""Which of the chronicle's entries are worth breaking in for, and where to look for one."""

import numpy as np

from ..chronicle.record import Entry
from ..chronicle.species import LINEAGE
from ..ecs.components import Id, Position
from ..loading.simulation import Simulation

_ROUTINE = ("fall", "losses", "restart", "genesis")
_SHOWN_ELSEWHERE = ("mission", "contest")


def is_important(entry: Entry) -> bool:
    return entry.kind not in (*_ROUTINE, *_SHOWN_ELSEWHERE)


def witness_of(sim: Simulation, lineage: int) -> int:
    """The id of a living member of a species, from the midst of its kind, or -1."""
    if not sim.world.creatures or lineage < 0:
        return -1
    table = sim[sim.world.creatures.table]
    rows = np.flatnonzero(table[LINEAGE] == lineage)
    if len(rows) and Position in table:
        places = table[Position][rows]
        rows = rows[np.square(places - np.median(places, axis=0)).sum(axis=1).argsort()]
    return int(table[Id][rows[0]]) if len(rows) else -1
