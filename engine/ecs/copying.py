"""Everything that a copy of a simulation needs, beyond its recipe."""

import copy
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar

from . import snapshot
from .components import Array, Parent, Pool
from .restoring import name_of
from .world import World

if TYPE_CHECKING:
    from .simulation import BaseSimulation

S = TypeVar("S", bound="BaseSimulation")


class WholeState(NamedTuple):
    state: snapshot.Snapshot
    scratch: dict[str, Array]
    """No tick reads it, but overlays and the inspector show it."""
    attributes: dict[str, Any]


def whole_state(sim: "BaseSimulation") -> WholeState:
    """Its arrays are the simulation's own, so use it at once."""
    state, store = snapshot.take(sim, copy=False), sim.layout.store
    scratch = {name_of(p): store.at(p) for p in store.places() if p.kind.scratch and not p.pooled}
    attributes = {name: getattr(sim, name) for name in ("threads", "entity_ticks", "start")}
    script = copy.deepcopy(sim.script)
    return WholeState(state, scratch, attributes | {"log": [*sim.log], "script": script})


def rebuild(kind: type[S], world: World, whole: WholeState) -> S:
    sim = kind(world, empty=True)
    snapshot.restore(sim, whole.state)
    store = sim.layout.store
    for place in store.places():
        if (values := whole.scratch.get(name_of(place))) is not None and not issubclass(
            place.kind, Pool
        ):
            store.at(place)[...] = values
    for table in store.tables.values():
        table.head.knows_parents = Parent in table.columns
    vars(sim).update(whole.attributes)
    return sim
