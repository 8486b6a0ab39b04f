"""State that no loaded code claims, such as that of a mod which is switched off.

It is carried through snapshots and saves as it was, and goes back to its entities by their ids.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from .components import Array

_PREFIX = "unclaimed"


@dataclass(frozen=True)
class Parcel:
    """Arrays that were left over at one moment, under their names in a save."""

    arrays: Mapping[str, Array]
    ids: Mapping[str, Array]
    """Of every table at that moment: a column's rows, and any link's values, refer to these."""

    def without(self, names: set[str]) -> "Parcel":
        return replace(self, arrays={n: a for n, a in self.arrays.items() if n not in names})

    def rows_now(self, table: str, ids: Array) -> Array:
        """For each row that the table had then, its row among `ids`, or -1."""
        then = self.ids.get(table, ids[:0])
        rows = np.full(len(then), -1, np.int32)
        _, old, new = np.intersect1d(then, ids, return_indices=True)
        rows[old] = new
        return rows


@dataclass
class Unclaimed:
    parcels: list[Parcel] = field(default_factory=list)
    """The oldest first."""
    params: dict[str, Any] = field(default_factory=dict)
    records: dict[str, Any] = field(default_factory=dict)
    mods: dict[str, str] = field(default_factory=dict)
    """The absent mods that have already been set up in this life."""

    def __bool__(self) -> bool:
        return bool(self.parcels or self.params or self.records or self.mods)

    def names(self) -> list[str]:
        """Such as `agents.mood`, in the order columns, fields, parameters, records."""
        paths = (name.split("/")[1:] for parcel in self.parcels for name in parcel.arrays)
        arrays = sorted({".".join(path) for path in paths}, key=lambda n: ("." not in n, n))
        return [*arrays, *self.params, *self.records]

    def facts(self) -> dict[str, Any]:
        return {"params": dict(self.params), "records": dict(self.records), "mods": dict(self.mods)}

    def arrays(self) -> Iterator[tuple[str, Array]]:
        for number, parcel in enumerate(self.parcels):
            yield from ((f"{_PREFIX}/{number}/{n}", a) for n, a in parcel.arrays.items())
            yield from ((f"{_PREFIX}/{number}/ids/{n}", a) for n, a in parcel.ids.items())


def read_unclaimed(facts: Mapping[str, Any], arrays: Mapping[str, Array]) -> Unclaimed:
    parts: dict[int, tuple[dict[str, Array], dict[str, Array]]] = {}
    for name, values in arrays.items():
        if is_unclaimed(name):
            _, number, path = name.split("/", 2)
            carried, ids = parts.setdefault(int(number), ({}, {}))
            if not path.startswith("ids/"):
                carried[path] = values
            elif values.ndim == 1 and values.dtype == np.int64:
                ids[path.removeprefix("ids/")] = values
            else:
                raise ValueError(f"{name} has the wrong shape or type")
    listed = facts.get(_PREFIX, {})
    params, records, mods = (dict(listed.get(key, {})) for key in ("params", "records", "mods"))
    return Unclaimed([Parcel(*parts[number]) for number in sorted(parts)], params, records, mods)


def is_unclaimed(name: str) -> bool:
    return name.startswith(f"{_PREFIX}/")
