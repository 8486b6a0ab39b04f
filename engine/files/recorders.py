"""Recorders: lives, the columns of a table, or events, as rows in a file or in memory."""

import weakref
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple, Self

import numpy as np

from ..chronicle.goals import EVENTS
from ..chronicle.ledger import Ledger, living_tables
from ..ecs.components import Array
from ..ecs.events import EVENT_DTYPE, Event
from ..ecs.params import Value
from ..ecs.simulation import BaseSimulation
from ..ecs.table import Table
from ..errors import InputError, log
from ..naming import canonical, snake_case, spelt
from .outputs import Output
from .row_files import Batch, RowFile, joined, length_of

LIVES = "lives"
_MOST_CHARACTERS = 20_000
_TICKS_BETWEEN_BURIALS, _MOST_UNBURIED = 100, 20_000


class Subject(NamedTuple):
    """What a recorder is to record, held against a world."""

    name: str
    """Such as "lives", "lives.cells", "organisms" or "events.born"."""
    parts: list[str]
    """The tables, the columns or the kinds of event. No events means all."""


def read_subject(sim: BaseSimulation, text: str) -> Subject:
    """From "lives", "lives.TABLE", "events", "events.KIND", "TABLE" or "TABLE: COLUMN, ..."."""
    if not isinstance(text, str) or len(text) > _MOST_CHARACTERS:
        raise InputError(f'say what to record in a short text, such as "{LIVES}".')
    name, _, listed = (part.strip() for part in text.partition(":"))
    head, dot, part = (word.strip() for word in name.partition("."))
    if (head := canonical(head)) not in (LIVES, EVENTS):
        if dot and not listed and head in map(canonical, sim.tables):
            raise InputError(f'a colon goes before the columns, as in "{head}: {part:.80}".')
        table = sim[spelt("thing to record", name, [*sim.tables, LIVES, EVENTS])]
        return Subject(table.name, _columns_of(table, listed))
    if listed:
        raise InputError(f"the columns of {head} are fixed. Remove the colon and what follows.")
    if head == EVENTS:
        kinds = [spelt("event", snake_case(part), _event_names(Event))] if dot else []
        return Subject(".".join([EVENTS, *kinds]), kinds)
    if dot:
        return Subject(f"{LIVES}.{(part := spelt('table', part, sim.tables))}", [part])
    if not sim.tables:
        raise InputError(f"{sim.world.name} has no entities, and so no lives.")
    return Subject(LIVES, living_tables(sim))


def _event_names(kind: type[Event]) -> list[str]:
    """Of all that are declared: plain Python can emit one that no signature names."""
    return [name for one in kind.__subclasses__() for name in (one.name, *_event_names(one))]


def _columns_of(table: Table, listed: str) -> list[str]:
    """By default all that are saved. The id is always among them."""
    flat = {kind: list(table.flattened(kind, slice(0))) for kind in table.columns}
    choices = {name: [name] for names in flat.values() for name in names}
    choices |= {kind.name: names for kind, names in flat.items()}
    asked = [name.strip() for name in listed.replace(";", ",").split(",") if name.strip()]
    asked = asked or [kind.name for kind in flat if not kind.scratch]
    found = (spelt(f"column of {table.name}", name, choices) for name in ("id", *asked))
    return list(dict.fromkeys(column for name in found for column in choices[name]))


class Recorder:
    """What `sim.recorder` returns. It records until it is closed, as a `with` block does."""

    def __init__(
        self,
        sim: BaseSimulation,
        subject: Subject,
        output: Output | None,
        every: int,
        label: Mapping[str, Value],
    ) -> None:
        """`label` holds columns that are the same in every row."""
        if sim.access.is_working:
            raise InputError("a recorder starts between ticks, and not in a system or a tool.")
        self._sim, self._subject, self._every, self._label = weakref.ref(sim), subject, every, label
        self._first_tick = self._now = sim.tick
        self._batches: list[Batch] = []
        self._file: RowFile | None = None
        self._is_open = True
        with sim.in_control():
            self._file = RowFile(output) if output else None
            self._begin(sim)
        if self._file:
            self._file.write()
        sim.observers.append(self)

    @property
    def path(self) -> Path | None:
        """Of its file: a numbered one, if a recording cut short would have replaced another."""
        return self._file.path if self._file else None

    def to_dict(self) -> dict[str, Array]:
        """The columns of a recorder with no file, as `pandas.DataFrame` takes them."""
        if self._file or self._is_open:
            raise InputError(
                f"its rows are in {self.path}." if self._file else "close the recorder first."
            )
        return {name: _unmasked(column) for name, column in joined(self._batches).items()}

    def close(self, finished: bool = True) -> None:
        """Write what is left. Unless it is `finished`, it replaces no earlier file."""
        if not self._is_open:
            return
        self._is_open, sim = False, self._sim()
        try:
            if sim and not sim.access.failure and not sim.is_ticking:
                with sim.in_control():
                    self.catch_up(sim)
                    self._last_look(sim)
        finally:
            if sim:
                sim.observers.remove(self)
            self._end()
            if self._file:
                self._file.close(finished)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: type[BaseException] | None, *_: object) -> None:
        self.close(finished=kind is None)
        if kind and self.path:
            log.warning("the rows so far are in %s.", self.path)

    def _add(self, batch: Batch, **same: Value) -> None:
        rows, columns = length_of(batch), {}
        label = {f"param.{n}" if n in batch or n in same else n: v for n, v in self._label.items()}
        for name, value in (label | same).items():
            one = np.array(value, object if isinstance(value, str) else None)
            columns[name] = np.broadcast_to(one, rows)
        (self._file.add if self._file else self._batches.append)(columns | batch)

    # As an observer

    def before_tick(self, sim: BaseSimulation) -> None:
        self.catch_up(sim)
        self._now = sim.tick + 1

    def after_tick(self, sim: BaseSimulation) -> None:
        if self._file:
            self._file.write_if_due()

    def catch_up(self, sim: BaseSimulation) -> None: ...
    def restarted(self, sim: BaseSimulation) -> None: ...
    def _begin(self, sim: BaseSimulation) -> None: ...
    def _last_look(self, sim: BaseSimulation) -> None: ...
    def _end(self) -> None: ...


class _Lives(Recorder):
    def _begin(self, sim: BaseSimulation) -> None:
        self._ledgers = {table: Ledger(sim, table) for table in self._subject.parts}
        self._bury()

    def _bury(self) -> None:
        for table, ledger in self._ledgers.items():
            self._add(ledger.take_dead(), table=table)

    def before_tick(self, sim: BaseSimulation) -> None:
        for ledger in self._ledgers.values():
            ledger.enrol(sim)
            ledger.now = sim.tick + 1

    def catch_up(self, sim: BaseSimulation) -> None:
        for ledger in self._ledgers.values():
            ledger.enrol(sim)

    def restarted(self, sim: BaseSimulation) -> None:
        for ledger in self._ledgers.values():
            ledger.restarted(sim)

    def after_tick(self, sim: BaseSimulation) -> None:
        self.catch_up(sim)
        dead = sum(ledger.dead for ledger in self._ledgers.values())
        # By ticks and counts, so that the order of the rows does not depend on the clock.
        if dead > _MOST_UNBURIED or (dead and sim.tick % _TICKS_BETWEEN_BURIALS == 0):
            self._bury()
        super().after_tick(sim)

    def _end(self) -> None:
        for table, ledger in self._ledgers.items():
            self._add(ledger.close(), table=table)


class _Events(Recorder):
    def _begin(self, sim: BaseSimulation) -> None:
        self.restarted(sim)
        self._write(EVENTS, np.empty(0, EVENT_DTYPE))

    def restarted(self, sim: BaseSimulation) -> None:
        waiting = sim.events.current
        self._written = {n: k - len(waiting.get(n, ())) for n, k in sim.events.totals.items()}

    def catch_up(self, sim: BaseSimulation) -> None:
        for name, events in sim.events.current.items():
            total = sim.events.totals[name]
            if name in (self._subject.parts or [name]) and total > self._written.get(name, 0):
                self._write(name, events[self._written.get(name, 0) - total :])
                self._written[name] = total

    def _write(self, name: str, events: Array) -> None:
        batch: Batch = {field: events[field] for field in EVENT_DTYPE.names or ()}
        batch |= {field: np.ma.masked_equal(events[field], -1) for field in ("subject", "other")}
        self._add(batch, tick=self._now, event=name)


class _Columns(Recorder):
    def _begin(self, sim: BaseSimulation) -> None:
        self._sampled = -1
        self._last_look(sim)

    def after_tick(self, sim: BaseSimulation) -> None:
        if (sim.tick - self._first_tick) % self._every == 0:
            self._last_look(sim)
        super().after_tick(sim)

    def _last_look(self, sim: BaseSimulation) -> None:
        if self._sampled != sim.tick:
            self._sampled = sim.tick
            self._add(dict(self._columns(sim[self._subject.name])), tick=sim.tick)

    def _columns(self, table: Table) -> Iterator[tuple[str, Array]]:
        wanted, kinds = set(self._subject.parts), table.components
        for kind in dict.fromkeys(kinds[name.partition(".")[0]] for name in self._subject.parts):
            for name, values in table.flattened(kind).items():
                if name in wanted:
                    is_taken = name in ("tick", "run", "seed")
                    yield f"{table.name}.{name}" if is_taken else name, values


def start_recorder(
    sim: BaseSimulation,
    subject: Subject,
    output: Output | None = None,
    every: int = 1,
    label: Mapping[str, Value] | None = None,
) -> Recorder:
    kind = {LIVES: _Lives, EVENTS: _Events}.get(subject.name.partition(".")[0], _Columns)
    return kind(sim, subject, output, every, label or {})


def _unmasked(column: Any) -> Array:
    """A missing number is NaN, and missing text is None."""
    if not np.ma.is_masked(column):
        return np.asarray(column)
    missing: Any = None if column.dtype.kind == "O" else np.nan
    return np.asarray(np.where(column.mask, missing, column.data))
