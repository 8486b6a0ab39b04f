"""A simulation's whole state as plain data: the stuff of saves, rewind and the hash."""

import hashlib
import json
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from .charts import Charts
from .components import Array
from .events import EVENT_DTYPE, Event, EventLog
from .params import Effect, check_values
from .services import Record
from .world import World

if TYPE_CHECKING:
    from .simulation import Simulation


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


def state_hash(sim: "Simulation") -> str:
    simulated = {
        name: value
        for name, value in sim.params.items()
        if sim.world.parameters[name].effect in (Effect.LIVE, Effect.RESTART)
    }
    facts = [sim.world.name, sim.seed, sim.tick, sim.started, int(sim.next_id[0]), simulated]
    digest = hashlib.sha256(json.dumps(facts, sort_keys=True).encode())
    for name, array in sorted(_arrays(sim).items()):
        digest.update(f"{name}{array.shape}".encode())
        digest.update(array.reshape(-1).view(np.uint8).data)
    return digest.hexdigest()[:32]


def take(sim: "Simulation", *, copy: bool = True) -> Snapshot:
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
    }
    arrays = {name: array.copy() if copy else array for name, array in _arrays(sim).items()}
    return Snapshot(facts, arrays)


def restore(
    sim: "Simulation", snapshot: Snapshot, world: World | None = None, *, lenient: bool = False
) -> None:
    """Put a simulation into a snapshot's state, under its own recipe or another.

    When mods differ, be `lenient`: state that the recipe lacks is dropped, and state that the
    snapshot lacks takes its default. Otherwise a mismatch raises ValueError.
    """
    world, facts = world or sim.world, snapshot.facts
    params, pending = (_fitting(world, facts[key], lenient) for key in ("params", "pending"))
    sim.seed, sim.tick, sim.started = (_count(facts, key) for key in ("seed", "tick", "started"))
    sim.lay_out(world, {name: p.default for name, p in world.parameters.items()} | params)
    sim.next_id[0], sim.interventions = _count(facts, "next_id"), _count(facts, "interventions")
    sim.preset, sim.scene, sim.pending = facts["preset"], facts["scene"], pending
    forward, turn, action = (int(np.sign(key)) for key in facts["held"])
    sim.selected, sim.held = int(facts["selected"]), (forward, turn, action)
    _restore_arrays(sim, snapshot.arrays, lenient)
    _restore_events(sim, facts)
    sim.records = {}
    kinds: list[type[Record]] = [Charts, *world.record_kinds]
    for kind in kinds:
        if kind.name in facts["records"]:
            sim.record(kind).from_data(facts["records"][kind.name])


def _count(facts: dict[str, Any], key: str) -> int:
    if not isinstance(facts[key], int) or not 0 <= facts[key] < 1 << 63:
        raise ValueError(f"its {key} is not a whole number")
    return int(facts[key])


def _fitting(world: World, values: dict[str, Any], lenient: bool) -> dict[str, Any]:
    fitting: dict[str, Any] = {}
    for name, value in values.items():
        try:
            fitting |= check_values(world.parameters, {name: value})
        except ValueError:
            if not lenient:
                raise
    return fitting


def _restore_events(sim: "Simulation", facts: dict[str, Any]) -> None:
    sim.events = EventLog()
    kinds: dict[str, type[Event]] = {kind.name: kind for kind in sim.world.event_kinds}
    for name, events in facts["unheard_events"].items():
        if name in kinds:
            sim.events.post(kinds[name], np.array(list(map(tuple, events)), EVENT_DTYPE), sim.tick)
    sim.events.totals = {str(name): int(count) for name, count in facts["event_totals"].items()}


def _restore_arrays(sim: "Simulation", saved: dict[str, Array], lenient: bool) -> None:
    unfit: set[str] = set()
    for table in sim.tables.values():
        table.refill(len(saved.get(f"tables/{table.name}/id", ())))
        for kind, pool in table.pools.items():
            values = saved.get(f"pools/{table.name}/{kind.name}")
            if values is not None and (values.dtype, values.shape[1:]) == (kind.dtype, pool.shape):
                pool.replace(values)
            else:
                unfit.add(f"tables/{table.name}/{kind.name}")
    wanted = _arrays(sim)
    for name, array in wanted.items():
        values = None if name in unfit else saved.get(name)
        if values is not None and (values.dtype, values.shape) == (array.dtype, array.shape):
            array[...] = values
        elif not lenient:
            raise ValueError(f"{name} is missing or has the wrong shape")
    if not lenient and (strange := saved.keys() - wanted.keys()):
        raise ValueError(f"{min(strange)} is no part of {sim.world.name}")
