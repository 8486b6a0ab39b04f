"""The genome of a world that says nothing about its own: the columns that children inherit.

It describes itself, so that it can be read and compared away from its world:
`{"speed": 0.4, "coat": "spotted", "genes": {"size": 1.5}, "mind": [0.1, -0.3]}`.
"""

import enum
import math
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import numpy as np

from ..errors import InputError, unknown
from .components import Array, Component, Pool

if TYPE_CHECKING:
    from .table import Table

_MOST_NAMED = 4


def genes_of(table: "Table") -> list[type[Component]]:
    inherited = (kind for kind in table.columns if kind.inherit and kind.genetic)
    return [kind for kind in inherited if not kind.link and kind.dtype.kind in "biuf"]


def capture(table: "Table", row: int) -> dict[str, Any]:
    genome = {}
    for kind in genes_of(table):
        value = (table.run(kind.name, row) if issubclass(kind, Pool) else table[kind][row]).tolist()
        if isinstance(kind.within, enum.EnumType) and isinstance(value, int):
            value = {choice.value: choice.name.lower() for choice in kind.within}.get(value, value)
        elif (slots := kind.slot_names()) and not issubclass(kind, Pool):
            value = dict(zip(slots, value, strict=True))
        genome[kind.name] = value
    return genome


def columns_for(table: "Table", genome: dict[str, Any]) -> dict[str, Any]:
    """What `spawn` takes. A gene that the genome lacks gets its default."""
    kinds, columns = {kind.name: kind for kind in genes_of(table)}, {}
    for name, value in genome.items():
        if name not in kinds:
            raise unknown(f"gene of {table.name}", name, kinds)
        kind, pool = kinds[name], table.pools.get(kinds[name])
        try:
            if isinstance(value, str) and isinstance(kind.within, enum.EnumType):
                value = kind.within[value.upper()]
            elif isinstance(value, dict):
                value = [value[slot] for slot in kind.slot_names() or ()]
            values = np.array(value, float).clip(*kind.bounds() or (-1e15, 1e15)).astype(kind.dtype)
            shape = (len(values), *pool.shape) if pool else table.columns[kind].shape[1:]
            columns[name] = [values.reshape(shape)]
        except (KeyError, TypeError, ValueError):
            raise InputError(f"its gene {name} does not fit this world's.") from None
    return columns


def traits(table: "Table", kinds: list[type[Component]] | None = None) -> dict[str, Array]:
    """Each gene's value, or its labelled slots, or else its mean. A pool gives its length."""
    found = {}
    for kind in genes_of(table) if kinds is None else kinds:
        values, name = table.column(kind), kind.name
        if issubclass(kind, Pool):
            found[f"length of {name}"] = values[:, 1]
        elif slots := kind.slot_names():
            found |= {f"{name} {slot}": values[:, k] for k, slot in enumerate(slots)}
        else:
            found["mean " * (values.ndim > 1) + name] = values.mean(tuple(range(1, values.ndim)))
    return {name.replace("_", " "): values for name, values in found.items()}


def check(genome: Any) -> dict[str, Any]:
    if not isinstance(genome, dict):
        raise InputError(f"a genome is a table of genes, not {genome!r:.40}.")
    for name, value in entries(genome):
        try:
            sound = isinstance(value, str) or np.isfinite(np.array(value, float)).all()
        except (TypeError, ValueError, OverflowError):
            sound = False
        if not sound:
            raise InputError(f"its gene {name:.40} must hold numbers, not {value!r:.40}.")
    return genome


def entries(genome: dict[str, Any]) -> Iterator[tuple[str, Any]]:
    """Its genes by their names in prose, with labelled slots taken one by one."""
    for name, value in genome.items():
        slots = value.items() if isinstance(value, dict) else [("", value)]
        yield from ((f"{name} {slot}".strip().replace("_", " "), part) for slot, part in slots)


def describe(genome: dict[str, Any]) -> str:
    named = [f"{name} {_shown(v)}" for name, v in entries(genome) if not isinstance(v, list)]
    return f"{', '.join(named[:_MOST_NAMED]).capitalize()}." if named else ""


def changes(parent: dict[str, Any], child: dict[str, Any]) -> list[str]:
    before, found = dict(entries(parent)), []
    for name, new in entries(child):
        if (old := before.get(name, new)) == new:
            continue
        if isinstance(old, list) or isinstance(new, list):
            if np.shape(old) != np.shape(new):
                found.append((1.0, f"{name} went from {np.size(old)} values to {np.size(new)}"))
            else:
                moved = np.count_nonzero(np.not_equal(old, new))
                size = np.abs(np.subtract(old, new, dtype=float)).sum() / np.abs([old, new]).sum()
                found.append((size, f"{moved} of the {np.size(new)} values of {name} changed"))
        elif isinstance(old, str | bool) or isinstance(new, str | bool):
            found.append((math.inf, f"{name} went from {_shown(old)} to {_shown(new)}"))
        elif _shown(old) != _shown(new):
            way = "rose" if new > old else "fell"
            size = abs(new - old) / (abs(new) + abs(old))
            found.append((size, f"{name} {way} from {_shown(old)} to {_shown(new)}"))
    return [text for _, text in sorted(found, reverse=True)]


def _shown(value: object) -> str:
    return f"{value:.3g}" if isinstance(value, float) else str(value).lower().replace("_", " ")
