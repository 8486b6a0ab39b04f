"""The parents with each birth and the cause with each death, and the counts that follow."""

from collections.abc import Iterable
from dataclasses import replace
from typing import TYPE_CHECKING, cast

import numpy as np

from .components import Dead, LifeStory, Vital
from .declarations import metric
from .life_kernels import tally_causes
from .services import Host
from .table import Table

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


def note_causes(tables: Iterable[Table]) -> None:
    """Write each `Cause` that was set into the victim's story."""
    for table in tables:
        table.heed_causes()
        for cause in reversed(table.causes):
            place = table.cause_names.index(cause.name)
            table.column(LifeStory)[table.column(cause), Vital.CAUSE] = place


def count_deaths(sim: "BaseSimulation", tables: Iterable[Table]) -> None:
    for table in tables:
        tally = np.zeros(len(table.cause_names) + 1, np.int64)
        tally_causes(table.columns[LifeStory], table.column(Dead), tally)
        for cause, count in zip((*table.cause_names, UNNAMED), tally.tolist(), strict=True):
            if count:
                _add(sim, f"{table.name}.died.{cause}", count)


def count_births(sim: "BaseSimulation", tables: Iterable[Table]) -> None:
    for table in tables:
        if table.uncounted_births:
            _add(sim, f"{table.name}.born", table.uncounted_births)
            table.uncounted_births = 0


def _add(sim: "BaseSimulation", name: str, count: int) -> None:
    sim.events.totals[name] = sim.events.totals.get(name, 0) + count
