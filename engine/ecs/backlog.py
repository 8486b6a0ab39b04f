"""Events for `batched` systems, which wait over many ticks until the program needs Python anyway.

No Python can tell that they waited. Before any runs, each listener has heard those that came before
its last turn, and those that it has yet to hear in this tick are posted as usual.
"""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from ..errors import SystemFailure
from ..jit.compile import kernel
from .components import Array
from .events import DATED_DTYPE, EVENT_DTYPE, Event, Outbox, bits_of
from .heads import Moment
from .steps import Chore, Step
from .system import Phase, Routine, System

if TYPE_CHECKING:
    from .binding import Binding
    from .simulation import BaseSimulation
    from .world import World

_ROOM = 1024
_WORDS = EVENT_DTYPE.itemsize // 8


class Backlog(NamedTuple):
    kind: type[Event]
    listeners: list[System]
    held: Array
    """A row for each event: its words, and then its tick."""
    length: Array


def holding(
    world: "World",
    emitter: Routine,
    kind: type[Event],
    outbox: Callable[["BaseSimulation"], Outbox],
) -> list[Step]:
    """Nothing, unless all that listen for the event are batched, and come after the emitter."""
    order = world.schedule
    listeners = [system for system in order if system.hears(kind)]
    if not isinstance(emitter, System) or emitter.phase is Phase.DEATH:  # which may come again
        return []
    if not listeners or not all(listener.batched for listener in listeners):
        return []
    if order.index(listeners[0]) < order.index(emitter):
        return []

    def arguments(sim: "BaseSimulation") -> tuple[object, ...]:
        empty = np.empty((_ROOM, _WORDS + 1), np.int64), np.zeros(1, np.int64)
        backlog = sim.layout.backlogs.setdefault(kind.name, Backlog(kind, listeners, *empty))
        records, tickets = outbox(sim).emitter
        words = records.view(np.int64).reshape(-1, _WORDS)
        return sim.layout.store.moment, bits_of(kind), words, tickets, backlog.held, backlog.length

    return [Chore(_hold, arguments)]


@kernel
def _hold(
    moment: Moment, bit: int, words: Array, tickets: Array, held: Array, length: Array
) -> None:
    """None may overtake an event of its kind that was posted in this tick."""
    can_wait = not moment.is_watched and not moment.heard & bit
    if tickets[0] and length[0] + tickets[0] <= len(held) and can_wait:
        for k in range(tickets[0]):
            for word in range(_WORDS):
                held[length[0] + k, word] = words[k, word]
            held[length[0] + k, _WORDS] = moment.tick
        length[0] += tickets[0]
        tickets[0], moment.has_backlog = 0, 1


def hand_over(sim: "BaseSimulation", coming: Sequence["Binding | None"]) -> None:
    """`coming` has the owners of the steps that are left of this tick."""
    for name, (kind, listeners, held, length) in sim.layout.backlogs.items():
        count, length[0] = length.item(), 0
        dated = np.frombuffer(held[:count].tobytes(), DATED_DTYPE)
        past, due = count, list[Routine]()
        if count and held.item(count - 1, _WORDS) == sim.tick:
            due = [owner.routine for owner in coming if owner and owner.routine in listeners]
        if due:
            past = int(dated["tick"].searchsorted(sim.tick))
            sim.events.post(kind, held[past:count, :_WORDS].flatten().view(EVENT_DTYPE), sim.tick)
        if past:
            sim.events.totals[name] = sim.events.totals.get(name, 0) + past
        for listener in listeners:
            try:
                if len(events := dated[:past] if listener in due else dated):
                    sim.runner.binding_of(sim.world, listener).hear(sim, events)
            except Exception as error:
                raise SystemFailure(listener.name, sim.tick, error) from error
    sim.layout.store.moment.has_backlog = 0
