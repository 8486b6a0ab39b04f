"""A simulation's whole state as plain data: the stuff of saves, rewind and the hash."""

import hashlib
import json
import math
from collections.abc import Container
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from ..errors import InputError
from ..naming import canonical
from .charts import Charts
from .components import Array, Id
from .events import EVENT_DTYPE, Event, EventLog
from .params import Effect, check_values
from .services import Record
from .table import Table
from .world import World

if TYPE_CHECKING:
    from .simulation import Simulation

MOST_STATE_BYTES = 8 << 30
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


def _arrays(sim: "Simulation") -> dict[str, Array]:
    arrays = {f"fields/{k.name}": v for k, v in sim.layout.store.fields.items() if not k.scratch}
    for table in sim.tables.values():
        for kind in table.columns:
            if not kind.scratch:
                arrays[f"tables/{table.name}/{kind.name}"] = table[kind]
                if kind in table.pools:
                    arrays[f"pools/{table.name}/{kind.name}"] = table.pools[kind].used
    return arrays


def state_hash(sim: "Simulation", covers: Container[str] | None = None) -> str:
    """`covers` names the arrays and parameters of an earlier version, to leave out newer ones."""
    simulated = {
        name: value
        for name, value in sim.params.items()
        if sim.world.parameters[name].effect in (Effect.LIVE, Effect.RESTART)
        and (covers is None or name in covers)
    }
    facts = [sim.world.name, sim.seed, sim.tick, sim.started, int(sim.next_id[0]), simulated]
    digest = hashlib.sha256(json.dumps(facts, sort_keys=True).encode())
    for name, array in sorted(_arrays(sim).items()):
        if covers is None or name in covers:
            digest.update(f"{name}{array.shape}".encode())
            digest.update(array.reshape(-1).view(np.uint8).data)
    return digest.hexdigest()[:32]


def take(sim: "Simulation", *, copy: bool = True) -> Snapshot:
    arrays = {name: array.copy() if copy else array for name, array in _arrays(sim).items()}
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
        "event_totals": dict(sim.events.totals),
        "unheard_events": sim.events.unheard(),
        "records": {name: record.to_data() for name, record in sim.records.items()},
        "arrays": list(arrays),
    }
    return Snapshot(facts, arrays)


def restore(
    sim: "Simulation", snapshot: Snapshot, world: World | None = None, *, lenient: bool = False
) -> None:
    """Put a simulation into a snapshot's state, under its own recipe or another.

    State that the recipe lacks is dropped, and state that the snapshot lacks takes its default.
    What both have, in forms that do not fit, raises ValueError. When mods differ, be `lenient`:
    that too then takes its default.
    """
    world, facts = world or sim.world, snapshot.facts
    params, pending = (fitting_params(world, facts[key], lenient) for key in ("params", "pending"))
    sim.seed, sim.preset, sim.scene = origin_of(snapshot)
    sim.tick, sim.started = (checked_count(facts[key], key) for key in ("tick", "started"))
    if sim.started > sim.tick:
        raise ValueError("it started after its tick")
    sim.lay_out(world, {name: p.default for name, p in world.parameters.items()} | params)
    sim.next_id[0] = checked_count(facts["next_id"], "next_id")
    sim.interventions = checked_count(facts["interventions"], "interventions")
    forward, turn, action = (int(np.sign(key)) for key in facts["held"])
    sim.selected, sim.held = checked_entity(facts["selected"]), (forward, turn, action)
    sim.pending = pending
    _restore_arrays(sim, snapshot.arrays, lenient)
    _restore_events(sim, facts)
    sim.records = {}
    kinds: list[type[Record]] = [Charts, *world.record_kinds]
    for kind in kinds:
        if kind.name in facts["records"]:
            sim.record(kind).from_data(facts["records"][kind.name])


def origin_of(snapshot: Snapshot) -> tuple[int, str | None, Any]:
    """Its seed, preset and scene."""
    seed, preset, scene = (snapshot.facts[key] for key in ("seed", "preset", "scene"))
    if not isinstance(preset, str | None):
        raise ValueError("its preset is not a name")
    return checked_count(seed, "seed", 1 << 63), preset, scene


def left_behind(sim: "Simulation", snapshot: Snapshot) -> list[str]:
    """The parameters and arrays of a snapshot for which a simulation has no place."""
    saved = {*snapshot.facts["params"], *snapshot.arrays}
    return sorted(saved - sim.params.keys() - _arrays(sim).keys())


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
            if name in world.parameters or canonical(name) in world.parameters:
                fitting |= check_values(world.parameters, {name: value})
        except InputError:
            if not lenient:
                raise
    return fitting


def _restore_events(sim: "Simulation", facts: dict[str, Any]) -> None:
    sim.events = EventLog()
    kinds: dict[str, type[Event]] = {kind.name: kind for kind in sim.world.event_kinds}
    for name, listed in facts["unheard_events"].items():
        if name in kinds:
            with np.errstate(over="ignore"):
                events = np.array(list(map(tuple, listed)), EVENT_DTYPE)
            if not all(np.isfinite(events[part]).all() for part in ("x", "y", "value")):
                raise ValueError(f"its event {name} holds NaN or infinity")
            sim.events.post(kinds[name], events, sim.tick)
    totals = facts["event_totals"].items()
    sim.events.totals = {name: checked_count(count, f"total of {name}") for name, count in totals}


def _restore_arrays(sim: "Simulation", saved: dict[str, Array], lenient: bool) -> None:
    counts = {name: len(saved.get(f"tables/{name}/{Id.name}", ())) for name in sim.tables}
    if sum(counts[name] * _row_bytes(t) for name, t in sim.tables.items()) > 2 * MOST_STATE_BYTES:
        raise ValueError("it claims more rows than any save holds")
    unfit: set[str] = set()
    for table in sim.tables.values():
        table.refill(counts[table.name])
        for kind, pool in table.pools.items():
            values = _as(saved.get(f"pools/{table.name}/{kind.name}"), kind.dtype)
            if values is not None and values.shape[1:] == pool.shape:
                pool.replace(values)
            else:
                unfit.add(f"tables/{table.name}/{kind.name}")
    for name, array in _arrays(sim).items():
        values = None if name in unfit else _as(saved.get(name), array.dtype)
        if values is not None and values.shape == array.shape:
            array[...] = values
        elif name in saved and not lenient:
            raise ValueError(f"{name} has the wrong shape or type")


def _row_bytes(table: Table) -> int:
    return sum(math.prod(column.shape[1:]) * column.itemsize for column in table.columns.values())


def _as(values: Array | None, dtype: np.dtype[Any]) -> Array | None:
    """A later version may widen a type."""
    if values is None or not np.can_cast(values.dtype, dtype, "equiv" if dtype.names else "safe"):
        return None
    return values.astype(dtype, copy=False)
