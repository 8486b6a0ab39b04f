"""Which of the chronicle's entries are worth breaking in for, and where to look for one."""

from ..chronicle.creature import creatures_of
from ..chronicle.highlights import member_of
from ..chronicle.record import Entry
from ..ecs.components import Id
from ..loading.simulation import Simulation

_ROUTINE = ("fall", "losses", "restart", "genesis")
_SHOWN_ELSEWHERE = ("mission", "contest")


def is_important(entry: Entry) -> bool:
    return entry.kind not in (*_ROUTINE, *_SHOWN_ELSEWHERE)


def witness_of(sim: Simulation, lineage: int) -> int:
    """The id of a living member of a species, from the midst of its kind, or -1."""
    row = member_of(sim, lineage)
    return int(sim[creatures_of(sim.world).table][Id][row]) if row >= 0 else -1
