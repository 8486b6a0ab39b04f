"""The state hash. Equal hashes mean equal futures, under one recipe."""

import hashlib
import json
from collections.abc import Container
from typing import TYPE_CHECKING, Any

import numpy as np

from ..jit.compile import is_mod_code
from .components import Births
from .params import Effect, Value
from .restoring import name_of
from .services import Host
from .signature import Need, Role

if TYPE_CHECKING:
    from .simulation import BaseSimulation

CONTEXT = "(context)"
"""In `covers`, it stands for all that is hashed besides the arrays and simulated parameters."""


def state_hash(sim: "BaseSimulation", covers: Container[str] | None = None) -> str:
    """`covers` names what an earlier version hashed, to leave out what is newer."""
    params = {name: v for name, v in sim.params.items() if covers is None or name in covers}
    dormant, declared = sim.world.dormant, sim.world.parameters
    simulated = {
        name: value
        for name, value in params.items()
        if declared[name].effect in (Effect.LIVE, Effect.RESTART)
        and (name not in dormant or value != declared[name].default)
    }
    facts = [sim.world.name, sim.seed, sim.tick, sim.started, int(sim.next_id[0]), simulated]
    digest = hashlib.sha256(json.dumps(facts, sort_keys=True).encode())
    store = sim.layout.store
    read = {need.kind for need in _needs_of_mods(sim)}
    places = (p for p in store.places() if not p.kind.recorded or p.kind in read)
    places = (p for p in places if p.kind.name not in dormant or store.at(p).any())
    arrays = {name_of(place): store.at(place) for place in places if not place.kind.scratch}
    for name, array in sorted(arrays.items()):
        if covers is None or name in covers:
            digest.update(f"{name}{array.shape}".encode())
            digest.update(_with_one_nan(array).reshape(-1).view(np.uint8).data)
    if (covers is None or CONTEXT in covers) and (context := _context(sim, params)):
        digest.update(json.dumps(context, sort_keys=True).encode())
    return digest.hexdigest()[:32]


def _with_one_nan(array: Any) -> Any:
    """The NaN that arithmetic gives has one sign on x86, and the other on ARM."""
    has_nan = array.dtype.kind == "f" and np.isnan(array.max(initial=0))
    return np.where(np.isnan(array), np.nan, array) if has_nan else array


def _needs_of_mods(sim: "BaseSimulation") -> list[Need]:
    return [n for system in sim.world.systems if system.checked for n in system.flat_needs]


def _context(sim: "BaseSimulation", params: dict[str, Value]) -> dict[str, Any]:
    """What else the next tick can depend on. In a world left to itself there is none."""
    heard = {kind.name for kind in sim.world.event_kinds}
    context: dict[str, Any] = {
        "selected": sim.selected + 1,
        "held": any(sim.held) and sim.held,
        "pending": sim.pending,
        "interventions": sim.interventions,
        "events": {name: listed for name, listed in sim.events.unheard().items() if name in heard},
        "births": {
            name: hashlib.sha256(table.column(Births).data).hexdigest()
            for name, table in sim.tables.items()
            if table.has_births
        },
    }
    needs = _needs_of_mods(sim)
    if any(need.kind is Host for need in needs):  # such a system can read anything
        context |= {"params": params, "totals": sim.events.totals}
        changers = [*sim.world.setup_routines, *sim.world.tools, *sim.world.actions]
        needs += [need for routine in changers for need in routine.flat_needs]
    records = {need.kind for need in needs if need.role is Role.RECORD and is_mod_code(need.kind)}
    records |= {k for k in sim.world.record_kinds if k.hashed and sim.record(k).to_data()}
    for kind in records:
        # What JSON cannot hold is for a save to complain of.
        context[f"record {kind.name}"] = json.dumps(sim.record(kind).to_data(), default=lambda _: 0)
    return {name: value for name, value in context.items() if value}
