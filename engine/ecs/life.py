"""The parents with each birth and the cause with each death, and the counts that follow."""

import functools
from dataclasses import replace
from typing import TYPE_CHECKING, cast

import numpy as np

from .components import Dead, LifeStory
from .declarations import metric
from .services import Host

if TYPE_CHECKING:
    from .simulation import BaseSimulation
    from .world import World

UNNAMED = "other"
"""The cause of a death that came by `Dead` alone."""


class Cause(Dead):
    """A way to die: declare `class Starved(Cause)`, list it in a table, and set it to kill.

    It sets `Dead`, at the latest when the system ends. Of two causes, the first listed counts.
    """

    def __init_subclass__(cls, *, on: str | tuple[str, ...] = ()) -> None:
        super().__init_subclass__(dtype=np.bool_, scratch=True, on=on)

    @classmethod
    def equip(cls, world: "World", table: str) -> "World":
        return world.giving(table, LifeStory)


def with_counts(world: "World", table: str) -> "World":
    def born(sim: Host) -> int:
        """Children born since the start."""
        return cast("BaseSimulation", sim).births(table)

    def died(sim: Host) -> dict[str, int]:
        """Deaths since the start, by cause."""
        return cast("BaseSimulation", sim).deaths(table)

    counts = [metric(f).using(name=f"{table}_{f.__name__}") for f in (born, died)]
    counted = world.including(*counts)
    return world if counted is world else replace(counted, charts=world.charts)


def add_up(sim: "BaseSimulation") -> None:
    """Add the births, deaths and events that kernels have tallied to the totals."""
    store, totals = sim.layout.store, sim.events.totals
    if not store.moment.has_counts:
        return
    store.moment.has_counts = 0
    for outbox in sim.layout.outboxes.values():
        if count := outbox.uncounted.item():
            totals[outbox.kind.name] = totals.get(outbox.kind.name, 0) + count
            outbox.uncounted[0] = 0
    for table in store.tables.values():
        if LifeStory in table.columns:
            counts = [table.head.uncounted_births, *table.uncounted_deaths.tolist()]
            table.head.uncounted_births = table.uncounted_deaths[:] = 0
            for name, count in zip(_totals_of(table.name, *table.cause_names), counts, strict=True):
                if count:
                    totals[name] = totals.get(name, 0) + count


@functools.cache
def _totals_of(table: str, *causes: str) -> list[str]:
    return [f"{table}.born", *(f"{table}.died.{cause}" for cause in (*causes, UNNAMED))]
