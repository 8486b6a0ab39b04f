"""The stepping thread. It alone touches the simulation; the window sends jobs and reads frames."""

import contextlib
import gc
import itertools
import math
import queue
import threading
import time
from collections import deque
from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from pathlib import Path

from ..chronicle.contest import match_of
from ..errors import DamagedFileError, InputError, SystemFailure
from ..files.disk import user_path
from ..loading.compiling import is_helped, warm_worlds
from ..loading.opening import Opened
from ..loading.simulation import Simulation
from ..missions.referee import Mission
from ..mods.discovery import Source
from ..render.camera import Camera
from ..render.frame import Frame, compose, with_overlays
from ..render.motion import Motion
from . import autosave_index, save_paths
from .autosaver import Autosaver, rescue
from .live_mods import LiveMods
from .preferences import Result, best_results, keep_result
from .publishing import FrameRequest, Published, publish, viewpoint, watch
from .recording import Footage, Recording
from .request import Request
from .stage import Stage, is_important

_MOST_LAG_SECONDS = 0.1
_BATCH_SECONDS, _MOST_IN_A_BATCH = 0.004, 32
"""Ticks are cheaper together, but a job waits for them all."""
_GLIDING_PACE = 45
"""At fewer ticks a second than this, the eye would see each one."""
_OBJECTS_BETWEEN_COLLECTIONS = 200_000


class Session:
    def __init__(
        self, mods: Mapping[str, Source], threads: int | None, no_mods: bool = False
    ) -> None:
        self.mods, self._threads = LiveMods(self, mods, no_mods), threads
        self.paused = False
        self.pace = 60.0
        """Ticks a second; infinity is flat out."""
        self.pause_on: frozenset[str] = frozenset()
        self.skipping = False
        """It runs flat out until there is news."""
        self.results = best_results()
        self.recording: Recording | None = None
        self.published: Published | None = None
        self.publishing_seconds = 0.0
        self.progress: tuple[str, float] | None = None
        self.messages: deque[tuple[str, bool]] = deque()
        """Each with whether it is a problem."""
        self.fatal: Exception | None = None
        """Why the very first world did not open."""
        self.stage: Stage | None = None
        self._previous: Stage | None = None
        self._redos_at_return: int | None = None
        """Set when undo has come back to this world: how much it had to redo of its own."""
        self._request, self._wanted, self._changed = FrameRequest(), False, True
        self._owed_ticks = 0
        self._next_tick = 0.0
        self._jobs: queue.SimpleQueue[Callable[[], object] | None] = queue.SimpleQueue()
        self._closing = False
        self.at_close: list[Callable[[], object]] = []
        self._rescues: dict[object, str] = {}
        self.autosaver = Autosaver(lambda text: self.say(text, problem=True))
        self._thread = threading.Thread(target=self._run, name="stepper", daemon=True)
        self._thread.start()

    # From the window's thread

    @property
    def is_idle(self) -> bool:
        return self._jobs.qsize() <= 1

    @property
    def is_flat_out(self) -> bool:
        """Not while recording, when the world waits for the window to draw."""
        return not (self.paused or self.recording) and (self.skipping or self.pace == math.inf)

    def submit(self, job: Callable[[Stage], object]) -> None:
        self._jobs.put(lambda: self.stage and job(self.stage))

    def open(self, request: Request) -> None:
        self._jobs.put(lambda: self._open(request))

    def resume(self, source: str | Path | None) -> None:
        """Open an autosave, or the newest game of a world or of any, besides the present one."""
        self._jobs.put(lambda: self._resume(source))

    def step(self, ticks: int) -> None:
        self.paused = True
        self.submit(lambda _: setattr(self, "_owed_ticks", self._owed_ticks + ticks))

    def skip(self) -> None:
        """Run to the next important news and pause there, or stop doing so."""

        def toggle(_: Stage) -> None:
            self.paused, self.skipping = False, not self.skipping

        self.submit(toggle)

    def undo(self) -> None:
        self.submit(self._undo)

    def redo(self) -> None:
        self.submit(self._redo)

    @property
    def previous_title(self) -> str | None:
        """Of the game that was left for this one. A contest's rounds all leave the same."""
        return self._previous.initial_view.title if self._previous else None

    def go_back(self) -> None:
        self.submit(lambda _: self._return_to(self._previous) if self._previous else None)

    def request_frame(self, request: FrameRequest) -> None:
        if (stage := self.stage) and stage.initial_view is request.initial_view:
            stage.view_state = request.view_state
        before, self._request = self._request, request
        if request != before:
            self._changed = True
        self._wanted = True
        if self._jobs.empty():
            self._jobs.put(None)  # only to wake the thread

    def say(self, text: str, *, problem: bool = False) -> None:
        self.messages.append((text, problem))

    def survive(self, what: str, error: BaseException) -> None:
        """Leave a rescue save and a report for an error that the world can run on after."""

        def leave(stage: Stage) -> None:
            left = self._rescue_once(what, error)
            self.say(f"{what}: {type(error).__name__}: {str(error)[:400]}\n{left}", problem=True)

        self.submit(leave)

    @contextlib.contextmanager
    def forgiving(self, doing: str) -> Iterator[None]:
        try:
            yield
        except InputError as error:
            self.say(str(error), problem=True)
        except Exception as error:
            self.survive(f"{doing} failed", error)

    def close(self) -> None:
        self._closing = True
        self.mods.close()
        self._jobs.put(None)
        while self._thread.is_alive() and not self.progress:  # a compile is not waited for
            self._thread.join(0.1)
        self.autosaver.wait()
        for end in self.at_close:
            end()

    # On the stepping thread

    def halt(self) -> None:
        self.paused, self.skipping, self._owed_ticks = True, False, 0

    def _run(self) -> None:
        while not (self._closing and self._jobs.empty()):
            try:
                self._turn()
            except Exception as error:
                self._report(error)
        self.autosaver.save(self._previous)  # in case that failed when it was left
        self._autosave()

    def _autosave(self) -> None:
        if stage := self.stage:
            stage.view_state = replace(stage.view_state, paused=self.paused)
        self.autosaver.save(stage)

    def _turn(self) -> None:
        """Do every job that waits before the next tick, however slow ticks are."""
        with contextlib.suppress(queue.Empty):
            self._do(self._jobs.get(timeout=self._seconds_to_next_tick()))
        for _ in range(self._jobs.qsize()):
            self._do(self._jobs.get())
        if stage := self.stage:
            if self._seconds_to_next_tick() == 0:
                self._tick(stage)
            if self._wanted and self._changed:
                self._wanted = self._changed = False
                self._publish(stage)
            elif self._wanted and self.published:
                self._wanted = False
                with stage.as_seen():
                    seen = watch(stage, self._request, self._complain)
                self.published = replace(self.published, seen=seen)
            self.autosaver.write_ends(stage)
            if self.autosaver.is_due:
                self._autosave()

    def _do(self, job: Callable[[], object] | None) -> None:
        if job:
            self._changed = True
            job()

    def _seconds_to_next_tick(self) -> float:
        if self.stage is None or (self.recording and self.recording.is_behind):
            return 0.1
        self.skipping &= not self.paused
        if self._owed_ticks or self.skipping:
            return 0
        return 0.1 if self.paused else min(max(self._next_tick - time.perf_counter(), 0), 0.1)

    def _batch(self, stage: Stage, pace: float, late: float) -> int:
        """The ticks that are due. It is one wherever any tick might be filmed, or be the last."""
        is_watched = self.recording or self.skipping or self.pause_on or self.paused
        if is_watched or stage.sim.script or stage.sim.mission:
            return 1
        due = 1 + late * pace if late > 0 else 1
        return int(max(min(due, _BATCH_SECONDS / stage.tick_seconds, _MOST_IN_A_BATCH), 1))

    def _tick(self, stage: Stage) -> None:
        now, sim, pace = time.perf_counter(), stage.sim, math.inf if self.skipping else self.pace
        due = max(self._next_tick, now - _MOST_LAG_SECONDS)
        ticks = self._batch(stage, pace, now - due)
        self._next_tick = due + ticks / pace
        self._owed_ticks, self._changed = max(self._owed_ticks - 1, 0), True
        was_open = sim.mission and sim.mission.verdict == "open"
        if pace < _GLIDING_PACE and not self.paused:
            stage.motion.note(sim)
        if recording := self.recording:
            recording.before_tick(sim)
        try:
            stage.step(ticks, pace)
        except InputError:
            self.halt()  # or it would be refused again at every tick
            raise
        if recording := self.recording:
            recording.after_tick(lambda shot: self.shoot(stage, shot))
        if was_open and sim.mission and sim.mission.verdict != "open":
            self._end_mission(stage, sim.mission)
        elif sim.script and not stage.is_replaying:
            self.paused = True
            if sim.script.diverged_at is not None and sim.script.has_last and not self.recording:
                self.open(replace(stage.initial_view.request, as_left=True, view=None))
                self.say("The replay had diverged, so this is the game as it was left.")
            else:
                self.say("The replay has ended. Play on from here if you like.")
        for entry in stage.news:
            if entry.kind in self.pause_on or (self.skipping and is_important(entry)):
                self.halt()
                if not is_important(entry):  # else it is shown over the world
                    self.say(f"Paused: {entry.text}")

    def _end_mission(self, stage: Stage, mission: Mission) -> None:
        self.halt()
        if not stage.initial_view.request.is_replay:
            result = Result(mission.verdict == "won", mission.state.score)
            self.results = self.results | keep_result(mission.terms.name, result)

    def shoot(self, stage: Stage, shot: Footage) -> Frame:
        """What the player sees, composed for a film or a still."""
        shot, view = replace(shot, spotlight=self._request.spotlight), self._request.view_of(stage)
        sim, motion = stage.sim, self.recording.motion if self.recording else Motion()
        with motion.at(sim, shot.share):
            return shot.frame(sim, *viewpoint(sim, view), stage.initial_view.title, motion)

    def _publish(self, stage: Stage) -> None:
        """In slow motion, the last tick is spread over the time until the next."""
        is_slow, now = self.pace < _GLIDING_PACE and not self.paused, time.perf_counter()
        share = max(1 - (self._next_tick - now) * self.pace, 0) if is_slow else 1
        self._changed |= share < 1
        with stage.as_seen(), stage.motion.at(stage.sim, share):
            self.published = publish(stage, self._request, self._complain)
        self.publishing_seconds = time.perf_counter() - now

    def _complain(self, failure: SystemFailure) -> None:
        if self.mods.recover_later(failure):
            return
        if isinstance(failure.cause, InputError):
            self.say(str(failure.cause), problem=True)
        else:
            self.survive(f"{failure.system} cannot be drawn", failure.cause)

    def _open(self, request: Request) -> None:
        try:
            self._autosave()
            self.progress = ("Opening", 0)
            with collecting_rarely():
                opened = self.mods.open(request, self._threads, self._compile)
                with_overlays(opened.sim.world, opened.view.overlays)
                left, stage = self.stage, _staged(opened, request)
                if not (left and request.match and match_of(left.sim)):
                    self._previous, self._redos_at_return = left, None
                elif request.match.results:  # the rounds of a contest are one game
                    self.autosaver.wait()
                    view = replace(stage.view_state, speed=left.view_state.speed)
                    stage = Stage(opened, request, view)
                    stage.autosave = left.autosave
                is_fresh = not (stage.autosave or request.is_replay)
                if left and is_fresh and _is_retry(left.sim, stage.sim):
                    self.autosaver.wait()
                    stage.autosave = left.autosave  # so are a row of attempts at a mission
                self._show(stage)
            if not left and self._threads != 1:
                warm_worlds(stage.sim.world.name)
        except Exception as error:
            if self.stage:
                raise
            self.fatal = error
        finally:
            self.progress = None

    def _compile(self, sim: Simulation) -> None:
        drawn = False

        def show(system: str, done: int, total: int) -> None:
            nonlocal drawn
            if not drawn and is_helped(sim.world):  # so its kernels do not come after all others
                compose(sim, Camera(), self._request.size, on_failure=lambda _: None)
                drawn = True
            self.progress = (f"Compiling {system.replace('_', ' ')}", (done + 0.5) / (total + 1))

        sim.compile_with_help(show, hurried=True)

    def _resume(self, source: str | Path | None) -> None:
        self.autosaver.wait()
        games = [source] if isinstance(source, Path) else autosave_index.to_continue(source)
        games.sort(key=lambda path: path == (self.stage and self.stage.autosave))
        for path in itertools.chain(*autosave_index.with_earlier(*games)):
            if self.stage and path == self.stage.autosave:
                return  # it is the game being played, which is further on
            try:
                self._open(Request(str(path)))
            except DamagedFileError:
                aside = path.replace(path.with_suffix(".damaged"))
                self.say(f"A damaged autosave was set aside as {aside}", problem=True)
            else:
                return

    def _show(self, stage: Stage) -> None:
        view_state, stage.settle_mods = stage.initial_view.view_state, self.mods.settle
        self.halt()
        self.stage, self.paused = stage, view_state.paused
        self.pace = stage.initial_view.natural_pace(stage.sim.world) * view_state.speed
        self._publish(stage)

    def _undo(self, stage: Stage) -> None:
        if stage.undo():
            self.say(f"Undone: back at tick {stage.sim.tick:,}.")
        elif previous := self._previous:
            self._return_to(previous)
            self._redos_at_return = previous.undo_stack.redos
        else:
            self.say("There is nothing to undo.")

    def _redo(self, stage: Stage) -> None:
        returned = self._redos_at_return
        if self._previous and returned is not None and stage.undo_stack.redos <= returned:
            self._redos_at_return = None
            self._return_to(self._previous)
        elif stage.redo():
            self.say(f"Redone: at tick {stage.sim.tick:,}.")
        else:
            self.say("There is nothing to redo.")

    def _return_to(self, stage: Stage) -> None:
        self._autosave()
        self.mods.return_to(stage)
        self._previous = self.stage
        stage.initial_view = replace(stage.initial_view, left=stage.view_state)
        self._show(stage)
        self.say(f"Back in {stage.initial_view.title}.")

    def _report(self, error: Exception) -> None:
        if self.mods.recover(error):
            return
        if isinstance(error, InputError):
            self.say(str(error), problem=True)
            return
        left = self.halt_for(error)
        self.say(f"Paused at the last good state: {str(error)[:400]}\n{left}", problem=True)

    def halt_for(self, error: Exception) -> str:
        """Pause, leave a rescue save and a report, and say where they are."""
        self.halt()
        return self._rescue_once(self.stage and self.stage.sim.tick, error)

    def _rescue_once(self, occasion: object, error: BaseException) -> str:
        """An error that comes again in every frame leaves one pair of files, and not thousands."""
        stage = self.stage
        if (key := (stage and stage.initial_view, occasion, type(error))) not in self._rescues:
            self._rescues[key] = rescue(stage.sim if stage else None, error)
        return self._rescues[key]


def _is_retry(left: Simulation, sim: Simulation) -> bool:
    """Not if the player has played on after the verdict, which is a game of its own."""
    old, new = left.mission, sim.mission
    return bool(
        old
        and new
        and old.terms == new.terms
        and old.state.ended in (-1, left.tick)
        and sim.tick == new.state.began
    )


def _staged(opened: Opened, request: Request) -> Stage:
    """An autosave comes back as it was left, and its game goes on."""
    if not save_paths.is_autosave(path := user_path(request.target)):
        return Stage(opened, request)
    notes = autosave_index.read_notes(path)
    view = replace(opened.view, pace=notes.pace)
    stage = Stage(replace(opened, title=notes.title, view=view), request, notes.view_state)
    stage.autosave, stage.saved_as = path, stage.view_state
    return stage


@contextlib.contextmanager
def collecting_rarely() -> Iterator[None]:
    """Importing and compiling make many objects that last, and the collector would revisit each."""
    usual = gc.get_threshold()
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    try:
        yield
    finally:
        gc.set_threshold(*usual)
