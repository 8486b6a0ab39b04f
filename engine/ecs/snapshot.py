"""A simulation's whole state as plain data: the stuff of saves, copies and rewind."""

from copy import deepcopy
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar

import numpy as np

from ..errors import MALFORMED, InputError
from ..naming import canonical
from .charts import Charts
from .components import Array, Births, Parent, Pool
from .creatures import with_clipboard
from .events import EVENT_DTYPE, Event, EventLog, check_events
from .hashing import CONTEXT
from .params import check_values
from .records import Record
from .restoring import name_of, refill
from .unclaimed import Unclaimed, is_unclaimed, read_unclaimed
from .world import World

if TYPE_CHECKING:
    from .simulation import BaseSimulation

S = TypeVar("S", bound="BaseSimulation")
_MOST_COUNT = 1 << 53
"""Any reader of JSON holds it exactly, and counting on from it never overflows."""


@dataclass(frozen=True)
class Snapshot:
    facts: dict[str, Any]
    """What JSON can hold."""
    arrays: dict[str, Array]

    @property
    def tick(self) -> int:
        return int(self.facts["tick"])

    @property
    def size(self) -> int:
        return sum(array.nbytes for array in self.arrays.values())


def take(sim: "BaseSimulation", *, copy: bool = True) -> Snapshot:
    if sim.is_ticking:
        raise InputError("a simulation can be copied only between ticks, not by its own system.")
    with sim.in_control():
        store = sim.layout.store
        arrays = {
            name_of(place): store.at(place).copy() if copy else store.at(place)
            for place in store.places()
            if not place.kind.scratch or (place.kind is Births and store.at(place).any())
        }
    arrays.update(sim.unclaimed.arrays())
    facts = {
        "world": sim.world.name,
        "preset": sim.preset,
        "mods": dict(sim.world.mods),
        "seed": sim.seed,
        "tick": sim.tick,
        "started": sim.started,
        "next_id": int(sim.next_id[0]),
        "interventions": sim.interventions,
        "params": dict(sim.params),
        "pending": dict(sim.pending),
        "selected": sim.selected,
        "held": list(sim.held),
        "scene": sim.scene,
        "event_totals": dict(sorted(sim.events.totals.items())),
        "unheard_events": sim.events.unheard(),
        "records": {name: record.to_data() for name, record in sim.records.items()},
        "unclaimed": sim.unclaimed.facts(),
        "also_hashed": [CONTEXT],
        "arrays": list(arrays),
    }
    return Snapshot(facts, arrays)


def restore(
    sim: "BaseSimulation", snapshot: Snapshot, world: World | None = None, *, lenient: bool = False
) -> None:
    """Put a simulation into a snapshot's state, under its own recipe or another.

    State that the recipe lacks is carried along unclaimed, and state that the snapshot lacks takes
    its default. What both have, in forms that do not fit, raises ValueError. When mods differ, be
    `lenient`: that too is then carried along.
    """
    with sim.access.starting_over(sim):
        _restore(sim, snapshot, world or sim.world, lenient)


def _restore(sim: "BaseSimulation", snapshot: Snapshot, world: World, lenient: bool) -> None:
    facts, unclaimed = snapshot.facts, read_unclaimed(snapshot.facts, snapshot.arrays)
    params = fitting_params(world, unclaimed.params, lenient=True)
    params |= fitting_params(world, facts["params"], lenient)
    pending = fitting_params(world, facts["pending"], lenient)
    offered = (unclaimed.params | facts["params"]).items()
    unclaimed.params = {n: v for n, v in offered if not _is_parameter(world, n)}
    sim.originate(*origin_of(snapshot))
    sim.tick, sim.started = (checked_count(facts[key], key) for key in ("tick", "started"))
    if sim.started > sim.tick:
        raise ValueError("it started after its tick")
    sim.lay_out(world, {name: p.default for name, p in world.parameters.items()} | params)
    sim.next_id[0] = checked_count(facts["next_id"], "next_id")
    sim.interventions = checked_count(facts["interventions"], "interventions")
    forward, turn, action = (int(np.sign(key)) for key in facts["held"])
    sim.selected, sim.held = checked_entity(facts["selected"]), (forward, turn, action)
    sim.pending = pending
    current = {name: array for name, array in snapshot.arrays.items() if not is_unclaimed(name)}
    unclaimed.parcels = refill(sim, current, unclaimed.parcels, lenient)
    unclaimed.mods |= {n: source for n, source in facts["mods"].items() if n not in world.mods}
    _restore_events(sim, facts)
    _restore_records(sim, facts, unclaimed, lenient)


def _restore_records(
    sim: "BaseSimulation", facts: dict[str, Any], unclaimed: Unclaimed, lenient: bool
) -> None:
    saved = unclaimed.records | facts["records"]
    if sim.world.creatures:
        saved = with_clipboard(saved, sim.world.creatures)
    sim.records, sim.unclaimed = {}, unclaimed
    kinds: list[type[Record]] = [Charts, *sim.referee_kinds, *sim.world.record_kinds]
    for kind in (kind for kind in kinds if kind.name in saved):
        try:
            (record := kind()).from_data(saved[kind.name])
        except MALFORMED:
            if not lenient:
                raise
            record = kind()
        sim.records[kind.name] = record
    unclaimed.records = {name: data for name, data in saved.items() if name not in sim.records}


def origin_of(snapshot: Snapshot) -> tuple[int, str | None, Any]:
    """Its seed, preset and scene."""
    seed, preset, scene = (snapshot.facts[key] for key in ("seed", "preset", "scene"))
    if not isinstance(preset, str | None):
        raise ValueError("its preset is not a name")
    return checked_count(seed, "seed", 1 << 63), preset, scene


def checked_count(value: object, name: str, limit: int = _MOST_COUNT) -> int:
    if type(value) is not int or not 0 <= value < limit:
        raise ValueError(f"its {name} is not a whole number from 0 to {limit - 1}")
    return value


def checked_entity(entity: Any) -> int:
    """An id, or -1 for a number that no entity could have."""
    return int(entity) if 0 <= entity < _MOST_COUNT else -1


def fitting_params(world: World, values: dict[str, Any], lenient: bool) -> dict[str, Any]:
    fitting: dict[str, Any] = {}
    for name, value in values.items():
        try:
            if _is_parameter(world, name):
                fitting |= check_values(world.parameters, {name: value})
        except InputError:
            if not lenient:
                raise
    return fitting


def _is_parameter(world: World, name: str) -> bool:
    return name in world.parameters or canonical(name) in world.parameters


def _restore_events(sim: "BaseSimulation", facts: dict[str, Any]) -> None:
    sim.events = EventLog()
    kinds: dict[str, type[Event]] = {kind.name: kind for kind in sim.world.event_kinds}
    for name, listed in facts["unheard_events"].items():
        if name in kinds:
            with np.errstate(over="ignore"):
                events = np.array(list(map(tuple, listed)), EVENT_DTYPE)
            check_events(kinds[name], events)
            sim.events.post(kinds[name], events, sim.tick)
    totals = facts["event_totals"].items()
    sim.events.totals = {name: checked_count(count, f"total of {name}") for name, count in totals}


class WholeState(NamedTuple):
    """Everything that a copy of a simulation needs, beyond its recipe."""

    state: Snapshot
    scratch: dict[str, Array]
    """No tick reads it, but overlays and the inspector show it."""
    attributes: dict[str, Any]


def whole_state(sim: "BaseSimulation") -> WholeState:
    """Its arrays are the simulation's own, so use it at once."""
    state, store = take(sim, copy=False), sim.layout.store
    scratch = {name_of(p): store.at(p) for p in store.places() if p.kind.scratch and not p.pooled}
    attributes = {name: getattr(sim, name) for name in ("threads", "entity_ticks", "start")}
    script = deepcopy(sim.script)
    return WholeState(state, scratch, attributes | {"log": [*sim.log], "script": script})


def rebuild(kind: type[S], world: World, whole: WholeState) -> S:
    sim = kind(world, empty=True)
    restore(sim, whole.state)
    store = sim.layout.store
    for place in store.places():
        if name_of(place) in whole.scratch and not issubclass(place.kind, Pool):
            store.at(place)[...] = whole.scratch[name_of(place)]
    for table in store.tables.values():
        table.head.knows_parents = Parent in table.columns
    vars(sim).update(whole.attributes)
    return sim
