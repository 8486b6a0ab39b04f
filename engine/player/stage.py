"""One opened world with its history, and what a player can do to it. No threads, no OpenGL."""

import contextlib
import math
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from ..chronicle.record import Entry, story_of, told_by
from ..ecs import snapshot
from ..ecs.world import World
from ..errors import InputError
from ..files.presets import Opening
from ..loading.opening import Opened
from ..loading.simulation import Simulation
from ..render.camera import Camera
from ..render.motion import Motion
from .history import History
from .request import Request
from .undo import End, UndoStack
from .view_state import ViewState

_WORTH_SAVING_SECONDS = 10
_ROUTINE, _SHOWN_ELSEWHERE = ("fall", "losses", "restart", "genesis"), ("mission", "contest")


def is_important(entry: Entry) -> bool:
    """Whether it is news that is worth breaking in for."""
    return entry.kind not in (*_ROUTINE, *_SHOWN_ELSEWHERE)


@dataclass(frozen=True, eq=False)
class InitialView:
    """How to show a world that has just been opened, or returned to."""

    title: str
    view: Opening
    request: Request = field(repr=False)
    left: ViewState | None = None
    """How it was left, if it has been played before."""

    @property
    def view_state(self) -> ViewState:
        view, request = self.view, self.request
        overlays = (*view.overlays, *request.overlays)
        return self.left or ViewState(
            Camera(zoom=view.zoom), overlays, view.paused, tool=request.tool, directed=True
        )

    def natural_pace(self, world: World) -> float:
        """Ticks a second, at a speed of 1."""
        return self.view.pace or world.pace


class Stage:
    """A step or command that fails leaves the world as it was before."""

    def __init__(self, opened: Opened, request: Request, left: ViewState | None = None) -> None:
        self.sim = opened.sim
        self.initial_view = InitialView(opened.title, request.view or opened.view, request, left)
        self.view_state = self.initial_view.view_state
        """The window's thread keeps it up to date."""
        self.history = History(self.sim, from_seed=opened.from_seed)
        self.motion = Motion()
        self.marked_shots: list[Any] = []
        """The film editor's."""
        self.undo_stack = UndoStack(self.history)
        """Its `ends` wait to be written to disk."""
        self.news: Sequence[Entry] = ()
        """What the chronicle told in the last step."""
        self.tick_seconds = math.inf
        """What each tick of that step took. After a command there is no telling."""
        self.autosave: Path | None = None
        """The one that the next autosave follows."""
        self.saved_as: ViewState | None = None
        """The view in that autosave, or None if the world has changed since."""
        self.recipe: World | None = self.sim.world
        """With the mods that are wanted now. A world that differs is settled before it steps."""
        self.settle_mods: Callable[[], None] = lambda: None
        self._played_seconds, self._edited = 0.0, False
        self._life_has_work = not opened.from_seed
        """Whether a restart would lose more than running time."""
        self._restarted_at, self._mods_changed_at = self.sim.started, self.sim.tick
        self._keys = {"forward": 0, "turn": 0, "action": 0}
        self._pending_selection: int | None = None

    @property
    def is_replaying(self) -> bool:
        return self.sim.script is not None and self.sim.tick < self.sim.script.end

    @property
    def is_worth_saving(self) -> bool:
        """A world that was only glanced at is not, nor is a replay, which has its own file."""
        played = self._edited or self._played_seconds >= _WORTH_SAVING_SECONDS
        return bool(played or self.autosave) and self.sim.script is None

    def step(self, ticks: int = 1, pace: float = math.inf) -> None:
        """`pace` is the ticks a second that the player is watching."""
        if self.sim.world is not self.recipe:
            self.settle_mods()
            self.recipe = self.sim.world
        if not self.is_replaying:
            self._go_live()
        start, told = time.perf_counter(), told_by(self.sim)
        self.saved_as = None
        self.history.step(ticks)
        seconds, fresh = time.perf_counter() - start, told_by(self.sim) - told
        self.news = story_of(self.sim)[-fresh:] if fresh > 0 else ()
        self.history.stepped(seconds)
        self.tick_seconds = seconds / ticks
        seconds = max(seconds, ticks / min(pace, self.initial_view.natural_pace(self.sim.world)))
        self.undo_stack.stepped(ticks, seconds)
        self._played_seconds += seconds

    def apply(self, command: str, arguments: dict[str, Any]) -> Any:
        """The player's own command. In a replay or after a rewind it begins a new future.

        There a selection or a held key only waits, so that looking around loses nothing.
        """
        if command in ("select", "hold"):
            self._keys |= arguments if command == "hold" else {}
            self._pending_selection = arguments.get("entity", self._pending_selection)
            if self.sim.script is None and not self.history.has_future:
                self._go_live()
            return None
        self._go_live()
        before, end = self.history.now, self._ended_by(command)
        try:
            result = self.sim.apply(command, **arguments)
        except InputError:
            raise
        except Exception:
            self.history.roll_back(before)
            raise
        self.undo_stack.applied(command, arguments, before)
        self.undo_stack.ends += [end] if end else []
        self.saved_as, self._edited, self.tick_seconds = None, True, math.inf
        if command == "restart":
            self._life_has_work, self._restarted_at = False, self.sim.tick
        elif command != "set":
            self._life_has_work = True
        return result

    def _ended_by(self, command: str) -> End | None:
        """What a command is about to throw away."""
        seconds = self.undo_stack.seconds(max(self.sim.tick - self._restarted_at, 0))
        if command == "restart" and (self._life_has_work or seconds >= _WORTH_SAVING_SECONDS):
            return End(snapshot.take(self.sim), None, seconds)
        if command == "discard":
            return End(snapshot.take(self.sim), "before a discard", seconds)
        return None

    def _go_live(self) -> None:
        """Leave any other future, and apply the selection and keys that were waiting."""
        sim, sim.script = self.sim, None
        self.undo_stack.leave_future("rewound")
        if self._pending_selection is not None:
            sim.apply("select", entity=self._pending_selection)
            self._pending_selection = None
        if sim.held != tuple(self._keys.values()):
            sim.apply("hold", **self._keys)

    @contextlib.contextmanager
    def as_seen(self) -> Iterator[None]:
        """Show a selection that is still waiting."""
        real = self.sim.selected
        self.sim.selected = real if self._pending_selection is None else self._pending_selection
        try:
            yield
        finally:
            self.sim.selected = real

    def go_to(self, tick: int) -> None:
        self.history.go_to(tick)
        self._moved()

    def undo(self) -> bool:
        """Go back to just before the latest stroke, slider drag, restart, edit, action or redo."""
        return self.undo_stack.undo() and self._moved()

    def redo(self) -> bool:
        """Go to the end of what the latest undo or rewind left."""
        return self.undo_stack.redo() and self._moved()

    def _moved(self) -> bool:
        self.saved_as, self._life_has_work = None, self._life_has_work or self._edited
        return True

    def change_recipe(self, world: World, prepare: Callable[[Simulation], None]) -> None:
        """Carry the state into a recipe with other mods. The timeline goes on across the change."""
        sim, old, state = self.sim, self.sim.world, snapshot.take(self.sim)

        def change() -> None:
            logged = len(sim.log)
            try:
                snapshot.restore(sim, snapshot.take(sim), world, lenient=True)
                sim.compile()
                prepare(sim)
            finally:
                del sim.log[logged:]

        try:
            change()
        except Exception:
            snapshot.restore(sim, state, old)
            raise
        if sim.script is None and not self.history.has_future:
            self.undo_stack.keep(state, "before its mods changed", sim.tick - self._mods_changed_at)
        sim.script, self.recipe, self._mods_changed_at = None, world, sim.tick
        self.undo_stack.leave_future("rewound")
        self.history.changed_recipe(change)
        self.saved_as = None
