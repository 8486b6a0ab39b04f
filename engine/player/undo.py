"""Undo and redo. Each line of play that is left stays within reach, in memory and as an `End`."""

from collections import deque
from typing import Any, NamedTuple

from ..ecs.snapshot import Snapshot
from .checkpoints import Moment
from .history import History, Line

_MOST_REDOS = 100
_WORTH_KEEPING_SECONDS = 5


class End(NamedTuple):
    """A state that the game has left behind."""

    state: Snapshot
    why: str | None
    """How it came to be abandoned, or None where a whole game has ended."""
    seconds: float
    """The play that would be lost with it."""


class _Branch(NamedTuple):
    line: Line
    changes: tuple["_Change", ...]


class _Change(NamedTuple):
    before: Moment
    replaced: _Branch | None = None
    """For a redo, where the player was."""


class UndoStack:
    def __init__(self, history: History) -> None:
        self._history = history
        self.ends: list[End] = []
        self._changes: list[_Change] = []
        self._left: deque[_Branch] = deque(maxlen=_MOST_REDOS)
        self._dragged: object = None
        self._has_unkept_changes = False
        self._ticks, self._seconds = 1, 1 / 60

    @property
    def redos(self) -> int:
        return len(self._left) + self._history.has_future

    def stepped(self, ticks: int, seconds: float) -> None:
        self._ticks, self._seconds = self._ticks + ticks, self._seconds + seconds

    def seconds(self, ticks: int) -> float:
        """About how long so many ticks took to play."""
        return ticks * self._seconds / self._ticks

    def applied(self, command: str, arguments: dict[str, Any], before: Moment) -> None:
        """The pieces of a stroke, or of a slider's drag, are one change."""
        dragged = list(arguments["values"]) if command == "set" else None
        if not (arguments.get("last") or (dragged and dragged == self._dragged)):
            self._changes.append(_Change(before))
        self._dragged, self._has_unkept_changes = dragged, True

    def undo(self) -> bool:
        if not (earlier := self._earlier_changes()):
            return False
        if replaced := earlier[-1].replaced:
            del self._changes[len(earlier) - 1]
            self._left.append(self._switch_to(replaced, "undone"))
        else:
            self._history.go_to(*earlier[-1].before)
            self.leave_future("undone")
        return True

    def redo(self) -> bool:
        if self._history.has_future:
            self._history.follow(self._history.line())
        elif self._left:
            branch = self._left.pop()
            left = self._switch_to(branch, "left by redo")
            self._changes.append(_Change(branch.line.end, left))
        else:
            return False
        return True

    def leave_future(self, why: str) -> None:
        if self._history.has_future:
            self.keep_future(why)
            self._left.append(_Branch(self._history.line(), tuple(self._changes)))
            self._history.forget_future()
            self._changes, self._dragged = self._earlier_changes(), None

    def keep_future(self, why: str) -> None:
        if self._history.has_future:
            self._keep_end(self._history.line(), self._history.now, why)

    def keep(self, state: Snapshot, why: str, ticks: int, *, changed: bool | None = None) -> None:
        """Make an end of a state, unless the last so many ticks of it hold next to nothing."""
        changed = self._has_unkept_changes if changed is None else changed
        if changed or self.seconds(ticks) >= _WORTH_KEEPING_SECONDS:
            self.ends.append(End(state, why, self.seconds(ticks)))
            self._has_unkept_changes = False

    def _keep_end(self, line: Line, parting: Moment, why: str) -> None:
        later = any(c.before.commands >= parting.commands and not c.replaced for c in self._changes)
        state, ticks = self._history.checkpoints.present[-1].state, line.tick - parting.tick
        self.keep(state, why, ticks, changed=later and self._has_unkept_changes)

    def _switch_to(self, branch: _Branch, why: str) -> _Branch:
        left = _Branch(self._history.line(), tuple(self._changes))
        self._keep_end(left.line, left.line.parting_from(branch.line), why)
        self._changes, self._dragged = list(branch.changes), None
        self._history.follow(branch.line)
        return left

    def _earlier_changes(self) -> list[_Change]:
        now = self._history.now
        return [c for c in self._changes if c.before < now or (c.replaced and c.before == now)]
