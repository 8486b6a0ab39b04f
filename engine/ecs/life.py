"""The parents with each birth and the cause with each death, and the counts that follow."""

from dataclasses import replace
from typing import TYPE_CHECKING, cast

import numpy as np

from .components import Dead, LifeStory
from .declarations import metric
from .services import Host

if TYPE_CHECKING:
    from .simulation import BaseSimulation
    from .world import World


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
