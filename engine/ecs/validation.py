"""Checks state that came from outside before a kernel, which trusts every index, sees it."""

from typing import TYPE_CHECKING

import numpy as np

from .components import Array, Data, Id, Position
from .table import Table

if TYPE_CHECKING:
    from .simulation import Simulation


def validate(sim: "Simulation") -> None:
    """Raise ValueError, naming the first thing that is wrong."""
    for table in sim.tables.values():
        _check_table(sim, table)
    for field, values in sim.layout.store.fields.items():
        check_values_of(sim, field, values, None)
    if sim.world.check:
        sim.call(sim.world.check)


def _check_table(sim: "Simulation", table: Table) -> None:
    if len(table) > table.limit:
        raise ValueError(f"it has more than {table.limit:,} {table.name}")
    ids = np.sort(table[Id])
    if len(ids) and (ids[0] < 0 or ids[-1] >= sim.next_id[0] or (ids[1:] == ids[:-1]).any()):
        raise ValueError(f"the ids of its {table.name} are not distinct")
    for kind, pool in table.pools.items():
        starts, lengths = table[kind].astype(np.int64).T
        if (table[kind] < 0).any() or (starts + lengths > pool.top[0]).any():
            raise ValueError(f"a run of {kind.name} lies outside its pool")
        if lengths.sum() > pool.top[0]:
            raise ValueError(f"the runs of {kind.name} overlap")
    for kind in table.columns:
        check_values_of(sim, kind, table.values(kind), table)
    if Position in table and len(table):
        space = sim.space
        corner, size = np.array([space.left, space.top]), np.array([space.width, space.height])
        if (np.abs(table[Position] - corner - size / 2) > 1.5 * size).any():
            raise ValueError(f"one of its {table.name} is far outside the world")


def check_values_of(sim: "Simulation", kind: type[Data], values: Array, own: Table | None) -> None:
    if kind.scratch or not values.size:
        return
    for part in [values[name] for name in values.dtype.names or ()] or [values]:
        if part.dtype.kind == "f" and not np.isfinite(part).all():
            raise ValueError(f"{kind.name} holds NaN or infinity")
        # A kernel may use a truth value as an index.
        if part.dtype.kind == "b" and part.view(np.uint8).max() > 1:
            raise ValueError(f"{kind.name} must be true or false")
    bounds = kind.bounds()
    if kind.link:
        target = sim.layout.store.table_with(kind.link) if isinstance(kind.link, type) else own
        bounds = (-1, len(target or ()) - 1)
    if bounds:
        low, high = np.array(bounds, values.dtype) if values.dtype.kind == "f" else bounds
        if values.min() < low or values.max() > high:
            raise ValueError(f"{kind.name} must lie between {bounds[0]:g} and {bounds[1]:g}")
