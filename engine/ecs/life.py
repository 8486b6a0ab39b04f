"""The parents with each birth and the cause with each death, and the counts that follow."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any, cast

import numpy as np

from .components import Array, Dead, ParentIds
from .declarations import metric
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
        return world.giving(table, ParentIds)


def with_counts(world: "World", table: str) -> "World":
    def born(sim: Host) -> int:
        """Children born since the start."""
        return cast("BaseSimulation", sim).births(table)

    def died(sim: Host) -> dict[str, int]:
        """Deaths since the start, by cause."""
        return cast("BaseSimulation", sim).deaths(table)

    return world.including(*(metric(f).using(name=f"{table}_{f.__name__}") for f in (born, died)))


def causes_of_death(table: Table) -> dict[str, Array]:
    """The rows that are about to go, by the name of their cause."""
    left, found = np.flatnonzero(table.column(Dead)), {}
    for cause in table.causes:
        struck = table.column(cause)[left]
        found[cause.name], left = left[struck], left[~struck]
    return found | {UNNAMED: left}


def count_deaths(sim: "BaseSimulation", tables: Iterable[Table]) -> None:
    for table in tables:
        if table.has_dead:
            for cause, rows in causes_of_death(table).items():
                _add(sim, f"{table.name}.died.{cause}", len(rows))


def count_births(sim: "BaseSimulation", tables: Iterable[Table]) -> None:
    for table in tables:
        if ParentIds in table.columns and table.first_newborn < len(table):
            parents = table.column(ParentIds)[table.first_newborn :, 0]
            _add(sim, f"{table.name}.born", np.count_nonzero(parents >= 0))


def _add(sim: "BaseSimulation", name: str, count: Any) -> None:
    sim.events.totals[name] = sim.events.totals.get(name, 0) + int(count)
