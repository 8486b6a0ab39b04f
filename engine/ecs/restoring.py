"""Copies a snapshot's arrays into a recipe's empty tables, and sets aside those with no place."""

from collections.abc import Mapping
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np

from .components import Array, Births, Data, Id, Pool
from .unclaimed import Parcel
from .validation import check_place
from .write_tracking import Place

if TYPE_CHECKING:
    from .simulation import BaseSimulation

MOST_STATE_BYTES = 8 << 30


def name_of(place: Place, former: str = "") -> str:
    """The array's name in a save."""
    name = former or place.kind.name
    if place.table is None:
        return f"fields/{name}"
    return f"{'pools' if place.pooled else 'tables'}/{place.table}/{name}"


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
            _fill(sim, place, parcels, lenient)
    return [parcel for parcel in parcels if parcel.arrays]


def _fill(sim: "BaseSimulation", place: Place, parcels: list[Parcel], lenient: bool) -> None:
    """From the newest parcel that holds something that fits, which then holds it no longer."""
    names = {name_of(place), name_of(place._replace(pooled=place.table is not None))}
    for age in reversed(range(len(parcels))):
        parcel = _migrated(sim, place, parcels[age])
        if name_of(place) in parcel.arrays:
            trusting = age == len(parcels) - 1 and not lenient
            if _claim(sim, place, parcel, trusting):
                parcels[age] = parcel.without(names)
                return
            if trusting:
                raise ValueError(f"{name_of(place)} has the wrong shape or type")


def _migrated(sim: "BaseSimulation", place: Place, parcel: Parcel) -> Parcel:
    """The same parcel, with the place's arrays under today's name and in today's form."""
    kind, arrays = place.kind, dict(parcel.arrays)
    held = place._replace(pooled=issubclass(kind, Pool))
    saved_as = next((n for n in (kind.name, *kind.was) if name_of(held, n) in arrays), None)
    if saved_as is None:
        return parcel
    for part in {place, held}:
        arrays[name_of(part)] = arrays.pop(name_of(part, saved_as))
    values, target = arrays[name_of(held)], sim.layout.store.at(held)
    axes = slice(place.table is not None, None)  # a table may have any number of rows
    fits = _can_hold(target.dtype, values) and values.shape[axes] == target.shape[axes]
    if saved_as != kind.name or not fits:
        upgraded = np.asarray(kind.upgrade(values.copy()))
        # What a class says that it has upgraded is taken as it comes, even in a wider type.
        is_own = kind.upgrade.__func__ is not Data.upgrade.__func__  # type: ignore[attr-defined]
        arrays[name_of(held)] = upgraded.astype(kind.dtype) if is_own else upgraded
    return replace(parcel, arrays=arrays)


def _is_id_column(name: str) -> bool:
    return name.startswith("tables/") and name.endswith(f"/{Id.name}")


def _size_tables(sim: "BaseSimulation", parcels: list[Parcel]) -> None:
    ids: dict[str, Any] = {}
    for parcel in parcels:
        ids |= {t: parcel.arrays[n] for t in sim.tables if (n := f"tables/{t}/id") in parcel.arrays}
    if sum(len(ids[name]) * sim.tables[name].row_bytes() for name in ids) > 2 * MOST_STATE_BYTES:
        raise ValueError("it claims more rows than any save holds")
    for name, values in ids.items():
        if _as(values, Id.dtype) is None or values.ndim != 1:
            raise ValueError(f"tables/{name}/id has the wrong shape or type")
        sim.tables[name].refill(values)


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


def _can_hold(dtype: np.dtype[Any], values: Array) -> bool:
    """A later version may widen a type."""
    return bool(np.can_cast(values.dtype, dtype, "equiv" if dtype.names else "safe"))


def _as(values: Array | None, dtype: np.dtype[Any]) -> Array | None:
    fits = values is not None and _can_hold(dtype, values)
    return np.asarray(values, dtype) if fits else None
