"""The order of a tick: by phase, then as listed, but for systems that name their neighbour."""

import functools
import graphlib
import itertools
from collections.abc import Sequence

from ..errors import InputError, unknown
from .system import Phase, System


def in_order(systems: Sequence[System]) -> list[System]:
    """Those with `before` or `after` go as near to that system as they can. No others move."""
    # In DEATH a mod's go first: whatever else they kill must still meet the world's rules.
    listed = sorted(systems, key=lambda s: (s.phase, s.phase is Phase.DEATH and not s.checked))
    named = {system.name: system for system in listed}
    graph = graphlib.TopologicalSorter[System](dict.fromkeys(listed, ()))
    for earlier, later in itertools.pairwise(s for s in listed if not (s.before or s.after)):
        graph.add(later, earlier)
    for system in listed:
        if system.after:
            graph.add(system, _neighbour(system, system.after, named))
        if system.before:
            graph.add(_neighbour(system, system.before, named), system)
    try:
        graph.prepare()
    except graphlib.CycleError as error:
        circle = error.args[1]
        culprit = next(system for system in circle if system.before or system.after)
        raise InputError(
            f"{culprit.name}: the order goes in a circle, "
            f"{' before '.join(system.name for system in circle)}. Drop one before= or after=."
        ) from None

    @functools.cache
    def place(system: System) -> int:
        if system.after:
            return -1  # as soon as it may
        return place(named[system.before]) if system.before else listed.index(system)

    order, ready = list[System](), list[System]()
    while ready := [*ready, *graph.get_ready()]:
        order.append(first := min(ready, key=lambda s: (s.phase, place(s), listed.index(s))))
        ready.remove(first)
        graph.done(first)
    return order


def _neighbour(system: System, name: str, named: dict[str, System]) -> System:
    if name not in named:
        raise InputError(f"{system.name}: {unknown('system', name, named)}")
    if (phase := named[name].phase) is not system.phase:
        raise InputError(
            f"{system.name}: {name} runs in Phase.{phase.name}, and before= and after= order only "
            f"one phase. Give {system.name} that phase, or leave the order to the phases."
        )
    return named[name]
