"""Events that wait, over many ticks, until the program next needs Python anyway."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import numpy as np

from ..jit.compile import kernel
from .components import Array
from .events import EVENT_DTYPE, Event, Outbox, bits_of
from .heads import Moment
from .steps import Chore, Step

if TYPE_CHECKING:
    from .simulation import BaseSimulation
    from .world import World

Batched = Callable[[Any, list[int], Array], None]
"""Takes the simulation, and some events' ticks and records."""
_ROOM = 1024


def holding(world: "World", kind: type[Event], outbox: Callable[[Any], Outbox]) -> list[Step]:
    """Nothing, unless every system that listens for the event takes it in batches."""
    listeners = [system for system in world.systems if system.hears(kind)]
    takers = {
        system.batched if system.every == 1 and not system.checked else None for system in listeners
    }
    if len(takers) != 1 or (take := takers.pop()) is None:
        return []

    def arguments(sim: "BaseSimulation") -> tuple[object, ...]:
        empty = np.empty(_ROOM, EVENT_DTYPE), np.empty(_ROOM, np.int64), np.zeros(1, np.int64)
        backlog, own = sim.layout.backlogs.setdefault(take, empty), outbox(sim)
        return sim.layout.store.moment, bits_of(kind), *own.emitter, own.uncounted, *backlog

    return [Chore(_hold, arguments)]


@kernel
def _hold(
    moment: Moment,
    bit: int,
    records: Array,
    tickets: Array,
    uncounted: Array,
    held: Array,
    ticks: Array,
    count: Array,
) -> None:
    """None may overtake an event of its kind that was posted in this tick."""
    can_wait = not moment.is_watched and not moment.heard & bit
    if tickets[0] and count[0] + tickets[0] <= len(held) and can_wait:
        for k in range(tickets[0]):
            held[count[0] + k], ticks[count[0] + k] = records[k], moment.tick
        count[0] += tickets[0]
        uncounted[0] += tickets[0]
        tickets[0], moment.has_counts, moment.has_backlog = 0, 1, 1


def hand_over(sim: "BaseSimulation") -> None:
    sim.layout.store.moment.has_backlog = 0
    for take, (held, ticks, count) in sim.layout.backlogs.items():
        waiting, count[0] = count.item(), 0
        take(sim, ticks[:waiting].tolist(), held[:waiting])
