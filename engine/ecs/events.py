"""Events: how systems report what happened, to the chronicle, the splashes and the charts."""

import zlib
from collections import deque
from typing import Any, ClassVar, Generic, NamedTuple, TypeVar

import numpy as np

from ..jit.compile import is_mod_code, kernel, with_compiled_methods
from ..jit.intrinsics import take_ticket
from ..naming import snake_case, summary
from .components import Array
from .heads import Moment

EVENT_DTYPE = np.dtype(
    [("subject", "i8"), ("other", "i8"), ("x", "f4"), ("y", "f4"), ("value", "f8")]
)
DATED_DTYPE = np.dtype([*EVENT_DTYPE.descr, ("tick", "i8")])
"""As a `batched` system hears them."""
_LEAST_ROOM = 4096
_SPLASHES_KEPT = 512
_NO_EVENTS, _NONE_DATED = np.empty(0, EVENT_DTYPE), np.empty(0, DATED_DTYPE)


class Event:
    """A kind of happening. With a `splash` colour, each is drawn as a ring that fades.

    `splash_radius` is in world units, or 3% of the world's width if left out. A system may emit
    `per_entity` events for each row of its table in one tick, and 4,096 more. An event is known by
    its name, so a subclass of the same name gives a shared event one world's splash.
    """

    name: ClassVar[str]
    help: ClassVar[str]
    splash: ClassVar[str | None]
    splash_radius: ClassVar[float | None]
    per_entity: ClassVar[int]
    _bit: ClassVar[int]

    def __init_subclass__(
        cls, *, splash: str | None = None, splash_radius: float | None = None, per_entity: int = 4
    ) -> None:
        cls.name, cls.help = snake_case(cls.__name__), summary(cls)
        cls.splash, cls.splash_radius, cls.per_entity = splash, splash_radius, per_entity
        cls._bit = 4 << zlib.crc32(cls.name.encode()) % 61


def bits_of(*kinds: type[Event]) -> int:
    """For a quick test of what has happened. Kinds may share a bit, and the two lowest are free."""
    return sum({kind._bit for kind in kinds})


E = TypeVar("E", bound=Event)


@with_compiled_methods
class Emit(NamedTuple, Generic[E]):
    """Where a system reports events of one kind. Parallel systems may use it too."""

    records: Array
    tickets: Array

    def emit(self, subject: int, x: float, y: float, other: int, value: float) -> None:
        """`subject` and `other` are ids or -1. The event's docstring says what each means."""
        slot = take_ticket(self.tickets)
        if slot < len(self.records):
            record = self.records[slot]
            record["subject"] = subject
            record["other"] = other
            record["x"] = x
            record["y"] = y
            record["value"] = value + 0  # numba will not store an IntEnum as it is


def _joined(*parts: Array) -> Array:
    """A new array. numpy copies records field by field, and bytes many times faster."""
    return np.frombuffer(bytearray().join([part.tobytes() for part in parts]), EVENT_DTYPE)


def check_events(kind: type[Event], events: Array) -> None:
    """Animalcule's own systems trust the events of its own kinds."""
    if not is_mod_code(kind) and not all(np.isfinite(events[p]).all() for p in ("x", "y", "value")):
        raise ValueError(f"the event {kind.name} holds NaN or infinity")


class Outbox:
    """One system's buffer for one kind of event."""

    def __init__(self, kind: type[Event]) -> None:
        self.kind = kind
        self.tickets, self.uncounted = np.zeros((2, 1), np.int64)
        self.emitter: Emit[Event] = Emit(_NO_EVENTS, self.tickets)

    def _room_for(self, entities: int) -> int:
        return _LEAST_ROOM + entities * self.kind.per_entity

    def open(self, most_entities: int) -> Emit[Event]:
        if len(self.emitter.records) < (room := self._room_for(most_entities)):
            self.emitter = Emit(np.empty(room, EVENT_DTYPE), self.tickets)
        return self.emitter

    def close(self, entities: int, parallel: bool) -> Array:
        count, self.tickets[0] = self.tickets.item(), 0
        if count > min(self._room_for(entities), len(self.emitter.records)):
            raise OverflowError(f"{count} {self.kind.__name__} events at once; raise per_entity")
        events = _joined(self.emitter.records[:count])
        if parallel and count > 1:
            events.sort()  # threads took their slots in no fixed order
        return events


@kernel
def must_post(moment: Moment, tickets: Array, uncounted: Array, is_wanted: bool) -> bool:
    """Events that nothing listens for, shows or records are only counted, without Python."""
    if tickets[0] and not (is_wanted or moment.is_watched or tickets[0] > _LEAST_ROOM):
        uncounted[0] += tickets[0]
        tickets[0], moment.has_counts = 0, 1
    return bool(tickets[0] != 0)


class EventLog:
    """This tick's events, the recent ones that splash, and totals since the last restart."""

    def __init__(self) -> None:
        self.totals: dict[str, int] = {}
        self.splashes: deque[tuple[int, type[Event], Array]] = deque(maxlen=_SPLASHES_KEPT)
        self.current: dict[str, Array] = {}
        self.bits = 0
        """Of the kinds in `current`."""

    def copy(self) -> "EventLog":
        twin = EventLog()
        twin.totals, twin.splashes = dict(self.totals), self.splashes.copy()
        twin.current, twin.bits = dict(self.current), self.bits
        return twin

    def post(self, kind: type[Event], events: Array, tick: int) -> None:
        earlier = self.current.get(kind.name)
        heard = events if earlier is None else _joined(earlier, events)
        self.current[kind.name] = heard
        self.bits |= kind._bit
        self.totals[kind.name] = self.totals.get(kind.name, 0) + len(events)
        if kind.splash:
            self.splashes.append((tick, kind, events[:_SPLASHES_KEPT]))

    def this_tick(self, kind: type[Event]) -> Array:
        return self.current.get(kind.name, _NO_EVENTS)

    def dated(self, kind: type[Event], tick: int) -> Array:
        if (events := self.current.get(kind.name)) is None:
            return _NONE_DATED
        words = np.full((len(events), DATED_DTYPE.itemsize // 8), tick, np.int64)
        words[:, :-1] = events.view(np.int64).reshape(-1, words.shape[1] - 1)
        return words.ravel().view(DATED_DTYPE)

    def unheard(self) -> dict[str, list[Any]]:
        """Events from set-up or commands, which the next tick's systems have yet to see."""
        return {name: events.tolist() for name, events in self.current.items()}

    def end_tick(self) -> None:
        self.current.clear()
        self.bits = 0
