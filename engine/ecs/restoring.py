"""Copies a snapshot's arrays into a recipe's empty tables, and sets aside those with no place."""

import math
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import numpy as np

from .components import Array, Births, Id
from .table import Table
from .unclaimed import Parcel
from .validation import check_place
from .write_tracking import Place

if TYPE_CHECKING:
    from .simulation import BaseSimulation

MOST_STATE_BYTES = 8 << 30


def name_of(place: Place) -> str:
    """The array's name in a save."""
    if place.table is None:
        return f"fields/{place.kind.name}"
    return f"{'pools' if place.pooled else 'tables'}/{place.table}/{place.kind.name}"


def refill(
    sim: "BaseSimulation", saved: Mapping[str, Array], carried: list[Parcel], lenient: bool
) -> list[Parcel]:
    """Returns what is still unclaimed. Unless `lenient`, an array that does not fit is an error."""
    store = sim.layout.store
    ids = {name.split("/")[1]: v for name, v in saved.items() if _is_id_column(name)}
    parcels = [*carried, Parcel(saved, ids)]
    _size_tables(sim, parcels)
    for place in store.places():
        if not place.pooled and (not place.kind.scratch or place.kind is Births):
            names = {name_of(place), name_of(place._replace(pooled=place.table is not None))}
            for age, parcel in reversed(list(enumerate(parcels))):
                if name_of(place) not in parcel.arrays:
                    continue
                is_current = age == len(carried)
                if _claim(sim, place, parcel, trusting=is_current and not lenient):
                    parcels[age] = parcel.without(names)
                    break
                if is_current and not lenient:
                    raise ValueError(f"{name_of(place)} has the wrong shape or type")
    return [parcel for parcel in parcels if parcel.arrays]


def _is_id_column(name: str) -> bool:
    return name.startswith("tables/") and name.endswith(f"/{Id.name}")


def _size_tables(sim: "BaseSimulation", parcels: list[Parcel]) -> None:
    ids: dict[str, Any] = {}
    for parcel in parcels:
        ids |= {t: parcel.arrays[n] for t in sim.tables if (n := f"tables/{t}/id") in parcel.arrays}
    if sum(len(ids[name]) * _row_bytes(sim.tables[name]) for name in ids) > 2 * MOST_STATE_BYTES:
        raise ValueError("it claims more rows than any save holds")
    for name, values in ids.items():
        if _as(values, Id.dtype) is None or values.ndim != 1:
            raise ValueError(f"tables/{name}/id has the wrong shape or type")
        sim.tables[name].refill(values)


def _row_bytes(table: Table) -> int:
    return sum(math.prod(column.shape[1:]) * column.itemsize for column in table.columns.values())


def _claim(sim: "BaseSimulation", place: Place, parcel: Parcel, trusting: bool) -> bool:
    """A snapshot of this very recipe is `trusting`: its rows are where they were."""
    store, kind = sim.layout.store, place.kind
    target = store.at(place)
    table = store.tables.get(place.table or "")
    values = _as(parcel.arrays[name_of(place)], target.dtype)
    rows = len(parcel.ids.get(table.name, ())) if table is not None else len(target)
    if values is None or values.shape != (rows, *target.shape[1:]):
        return False
    if kind is Id:
        return True
    pool = table.pools.get(kind) if table is not None else None  # type: ignore[arg-type]
    if pool:
        runs = _as(parcel.arrays.get(name_of(place._replace(pooled=True))), kind.dtype)
        if runs is None or runs.shape[1:] != pool.shape:
            return False
        pool.replace(runs)
    if trusting:
        target[...] = values
        return True
    try:
        _put_back(sim, place, parcel, values)
        if bounds := kind.bounds():  # they may have been narrowed
            held = store.values_at(place)
            held[...] = held.clip(*bounds)
        check_place(sim, place)
    except (ValueError, IndexError):  # such as plain numbers in what has become a link
        target[...] = 0 if pool else kind.default
        if pool:
            pool.replace(pool.data[:0])
        return False
    return True


def _put_back(sim: "BaseSimulation", place: Place, parcel: Parcel, values: Array) -> None:
    """Entities have been born, have died and have changed rows since the parcel was made."""
    store = sim.layout.store
    if place.table is None:
        store.at(place)[...] = values
    else:
        rows = parcel.rows_now(place.table, store.tables[place.table].column(Id))
        store.at(place)[rows[rows >= 0]] = values[rows >= 0]
    if (linked := store.linked_table(place)) is not None:
        links = store.values_at(place)
        links[links >= 0] = parcel.rows_now(linked.name, linked.column(Id))[links[links >= 0]]


def _as(values: Array | None, dtype: np.dtype[Any]) -> Array | None:
    """A later version may widen a type."""
    if values is None or not np.can_cast(values.dtype, dtype, "equiv" if dtype.names else "safe"):
        return None
    return values.astype(dtype, copy=False)
