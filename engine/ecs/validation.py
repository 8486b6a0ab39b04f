"""Checks state that came from outside before a kernel, which trusts every index, sees it."""

import functools
import math
from typing import TYPE_CHECKING

import numpy as np

from ..jit.compile import is_mod_code, kernel
from .components import Array, Data, Id, Pool, Position
from .table import Table
from .write_tracking import Place

if TYPE_CHECKING:
    from .simulation import BaseSimulation

_LARGEST = 1e15
"""In our own state that has no `within`, so that a sum of squares still fits in a float32."""


def validate(sim: "BaseSimulation") -> None:
    """Raise ValueError, naming the first thing that is wrong."""
    with sim.in_control():
        for place in sim.layout.store.places():
            if not place.pooled and not place.kind.scratch:
                check_place(sim, place)
        if sim.world.check:
            sim.call(sim.world.check)


def check_place(sim: "BaseSimulation", place: Place) -> None:
    store, kind = sim.layout.store, place.kind
    if kind.link and (linked := store.linked_table(place)) is not None:
        _check_values(kind, store.values_at(place), (-1, len(linked) - 1))
    elif not is_plain(kind) or _may_stray(kind, store.values_at(place)):
        _check_values(kind, store.values_at(place), None)
    if place.table is not None:
        table = store.tables[place.table]
        if kind is Id:
            _check_ids(table, int(sim.next_id[0]))
        elif kind is Position:
            _check_positions(sim, table)
        elif issubclass(kind, Pool):
            _check_runs(table, kind)


def is_plain(kind: type[Data]) -> bool:
    return kind.dtype.char in "fd?" or kind.dtype.kind in "iu"


def _may_stray(kind: type[Data], values: Array) -> bool:
    if (bounds := sound_range(kind)) is None:  # type: ignore[arg-type]
        return False
    return is_outside(values.reshape(-1).view(bounds.dtype), values.size, 1, bounds)


@kernel
def is_outside(values: Array, rows: int, width: int, bounds: Array) -> bool:
    low, high, inside = bounds[0], bounds[1], True
    for k in range(rows * width):
        inside &= (values[k] >= low) & (values[k] <= high)
    return not inside


def _check_ids(table: Table, next_id: int) -> None:
    if len(table) > table.limit:
        raise ValueError(f"it has more than {table.limit:,} {table.name}")
    (ids := table.column(Id).copy()).sort()
    if len(ids) and (ids[0] < 0 or ids[-1] >= next_id or np.count_nonzero(ids[1:] == ids[:-1])):
        raise ValueError(f"the ids of its {table.name} are not distinct")


def _check_positions(sim: "BaseSimulation", table: Table) -> None:
    space = sim.space
    corner, size = np.array([space.left, space.top]), np.array([space.width, space.height])
    if (np.abs(table.column(Position) - corner - size / 2) > 1.5 * size).any():
        raise ValueError(f"one of its {table.name} is far outside the world")


def _check_runs(table: Table, kind: type[Pool]) -> None:
    spans, top = table.column(kind), table.pools[kind].top[0]
    starts, lengths = spans.astype(np.int64).T
    if (spans < 0).any() or (starts + lengths > top).any():
        raise ValueError(f"a run of {kind.name} lies outside its pool")
    if lengths.sum() > top:
        raise ValueError(f"the runs of {kind.name} overlap")


@functools.lru_cache(maxsize=1024)
def sound_range(kind: type[Data]) -> Array | None:
    """Two numbers between which a plain value is surely sound, or None if any value is."""
    own, bounds = not is_mod_code(kind), kind.bounds()
    if (kind.scratch and not own) or (kind.dtype.kind in "iu" and not bounds):
        return None
    if kind.dtype.kind == "f":
        largest = _LARGEST if own and not bounds else float(np.finfo(kind.dtype).max)
        return np.clip(bounds or (-largest, largest), -largest, largest).astype(kind.dtype)
    dtype = np.dtype(np.uint8) if kind.dtype.kind == "b" else kind.dtype
    least, most = (0, 1) if kind.dtype.kind == "b" else (np.iinfo(dtype).min, np.iinfo(dtype).max)
    low, high = bounds or (least, most)
    low, high = math.ceil(max(low, least)), math.floor(min(high, most))
    return np.array((low, high) if low <= high else (1, 0), dtype)


def _check_values(kind: type[Data], values: Array, rows: tuple[int, int] | None) -> None:
    """`rows` bounds a link. A mod's scratch may hold anything else, such as infinity."""
    own = not is_mod_code(kind)
    if not values.size or (kind.scratch and not own and not rows):
        return
    for part in [values[name] for name in values.dtype.names or ()] or [values]:
        if part.dtype.kind == "f":
            largest = float(max(part.max(), -part.min()))
            if not math.isfinite(largest):
                raise ValueError(f"{kind.name} holds NaN or infinity")
            if own and kind.within is None and largest > _LARGEST:
                raise ValueError(f"{kind.name} holds {largest:.3g}, and the limit is {_LARGEST:g}")
        elif part.dtype.kind == "c" and not np.isfinite(part).all():
            raise ValueError(f"{kind.name} holds NaN or infinity")
        # A kernel may use a truth value as an index.
        elif part.dtype.kind == "b" and part.view(np.uint8).max() > 1:
            raise ValueError(f"{kind.name} must be true or false")
    if bounds := rows or kind.bounds():
        low, high = np.array(bounds, values.dtype) if values.dtype.kind == "f" else bounds
        if values.min() < low or values.max() > high:
            raise ValueError(f"{kind.name} must lie between {bounds[0]:g} and {bounds[1]:g}")
