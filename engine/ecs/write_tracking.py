"""Remembers the state that Python or a mod has had in its hands, to check it or to undo it."""

import weakref
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from .components import Array, Data

if TYPE_CHECKING:
    from .simulation import BaseSimulation
    from .store import Store


class Place(NamedTuple):
    """A column, the values of a pool or, with no table, a field."""

    table: str | None
    kind: type[Data]
    pooled: bool = False


class UndoLog:
    """The state as it was before it was handed out."""

    def __init__(self, next_id: Array) -> None:
        self.arrays: dict[Place, Array] = {}
        self.counts: dict[str, int] = {}
        self._next_id, self._first_id = next_id, int(next_id[0])

    def changes(self, store: "Store") -> list[Place]:
        changed = [
            place
            for place, before in self.arrays.items()
            if _differ(_bytes_of(before), _bytes_of(store.at(place)))
        ]
        for name, count in self.counts.items():
            if len(table := store.tables[name]) != count:
                changed += [Place(name, kind) for kind in table.columns if not kind.scratch]
        return list(dict.fromkeys(changed))

    def undo(self, store: "Store") -> None:
        for place, before in self.arrays.items():
            if place.pooled:
                store.tables[str(place.table)].pools[place.kind].replace(before)  # type: ignore[index]
            else:
                store.at(place)[: len(before)] = before
        for name, count in self.counts.items():
            store.tables[name].truncate(count)
        self._next_id[0] = self._first_id
        for table in store.tables.values():
            table.head.moves += 1


class WriteTracker:
    """While it is open, an array is copied before it is first handed out.

    The engine and Animalcule's own systems work with it closed, and pay nothing.
    """

    def __init__(self, next_id: Array) -> None:
        self.is_open = self.is_ticking = False
        self.owner: Callable[[], BaseSimulation | None] = lambda: None
        """A weak reference."""
        self._next_id = next_id
        self._undo_log: UndoLog | None = None
        self._views: dict[Place, list[weakref.ref[Array]]] = {}

    def _open_undo_log(self) -> UndoLog:
        self._undo_log = self._undo_log or UndoLog(self._next_id)
        return self._undo_log

    def note(self, place: Place, values: Array) -> None:
        if self.is_open and place not in (arrays := self._open_undo_log().arrays):
            arrays[place] = values.copy()

    def note_births(self, table: str, count: int) -> None:
        if self.is_open:
            self._open_undo_log().counts.setdefault(table, count)

    def lend(self, place: Place, values: Array) -> Array:
        if not self.is_open or not values.size:
            return values
        self.note(place, values)
        # Every view made from this one keeps it alive, so a view that is kept stays tracked.
        views = self._views.setdefault(place, [])
        root = views[-1]() if views else None
        if root is None or (root.ctypes.data, root.nbytes) != (values.ctypes.data, values.nbytes):
            root = np.frombuffer(_bytes_of(values).data, np.uint8)
            views[:] = [*_alive(views), weakref.ref(root)]
        return root.view(values.dtype).reshape(values.shape)

    def reopen(self, store: "Store") -> None:
        self.is_open = True
        if self._views:
            self._views = {p: kept for p, views in self._views.items() if (kept := _alive(views))}
            for place in self._views:
                self.note(place, store.at(place))

    def close(self, store: "Store") -> UndoLog | None:
        undo_log, self._undo_log, self.is_open = self._undo_log, None, False
        for place in self._views.keys() & undo_log.arrays.keys() if undo_log else ():
            # A view kept from before some deaths reaches rows that must hold their defaults.
            longest = max(getattr(view(), "nbytes", 0) for view in self._views[place])
            if place.table is not None and longest > store.at(place).nbytes:
                store.tables[place.table].clear_past_end(place.kind)
        return undo_log


def _differ(before: Array, now: Array) -> bool:
    return len(before) != len(now) or bool(np.count_nonzero(before != now))


def _bytes_of(values: Array) -> Array:
    return values.reshape(-1).view(np.uint8)


def _alive(views: list[Any]) -> list[Any]:
    return [view for view in views if view() is not None]
