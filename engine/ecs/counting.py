"""Adds the births, deaths and events that kernels have tallied to a simulation's totals."""

import functools
from typing import TYPE_CHECKING

from .components import LifeStory

if TYPE_CHECKING:
    from .simulation import BaseSimulation

UNNAMED = "other"
"""The cause of a death that came by `Dead` alone."""


def add_up(sim: "BaseSimulation") -> None:
    store, totals = sim.layout.store, sim.events.totals
    if not store.moment.has_counts:
        return
    store.moment.has_counts = 0
    for outbox in sim.layout.outboxes.values():
        if count := outbox.uncounted.item():
            totals[outbox.kind.name], outbox.uncounted[0] = (
                totals.get(outbox.kind.name, 0) + count,
                0,
            )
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
