"""The stepping thread. It alone touches the simulation; the window sends jobs and reads frames."""

import contextlib
import dataclasses
import queue
import threading
import time
from collections import deque
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from ..chronicle.record import Chronicle, Entry
from ..ecs.params import Value
from ..ecs.simulation import Simulation
from ..ecs.world import World
from ..errors import DamagedFileError, InputError, SystemFailure
from ..mods.finding import Source
from ..render.camera import Camera, Size
from ..render.frame import Frame, compose, place_of, replayed_view, status_line, with_overlays
from ..space.extent import Space
from . import keeping
from .autosaver import Autosaver
from .filming import Filming
from .modding import LiveMods
from .request import Request
from .stage import Debut, Stage

_MOST_LAG_SECONDS = 0.1


@dataclass(frozen=True)
class Wishes:
    """What the window wants in the next frame. Watchers copy out what its panels need."""

    debut: Debut | None = None
    camera: Camera = field(default_factory=Camera)
    size: Size = (640, 360)
    scale: float = 1.0
    overlays: Sequence[str] = ()
    following: bool = False
    directed: bool = False
    """A replay's own camera is in charge."""
    watchers: Mapping[str, Callable[[Simulation], Any]] = field(default_factory=dict)


@dataclass(frozen=True)
class Published:
    debut: Debut
    world: World
    preset: str | None
    space: Space
    frame: Frame
    camera: Camera
    overlays: Sequence[str]
    status: str
    params: Mapping[str, Value]
    pending: Mapping[str, Value]
    selected: int
    span: tuple[int, int]
    story: Sequence[Entry]
    replaying: bool
    seen: Mapping[str, Any]


class Session:
    def __init__(
        self, mods: Mapping[str, Source], threads: int | None, no_mods: bool = False
    ) -> None:
        self.mods, self._threads = LiveMods(self, mods, no_mods), threads
        self.paused = False
        self.pace = 60.0
        """Ticks a second; infinity is flat out."""
        self.pause_on: frozenset[str] = frozenset()
        self.filming: Filming | None = None
        self.published: Published | None = None
        self.progress: tuple[str, float] | None = None
        self.messages: deque[tuple[str, bool]] = deque()
        """Each with whether it is a problem."""
        self.fatal: Exception | None = None
        """Why the very first world did not open."""
        self.stage: Stage | None = None
        self._previous: Stage | None = None
        self._wishes, self._wanted, self._changed = Wishes(), False, True
        self._owed_ticks = 0
        self._next_tick = 0.0
        self._jobs: queue.SimpleQueue[Callable[[], object] | None] = queue.SimpleQueue()
        self._closing = False
        self._autosaver = Autosaver(lambda text: self.say(text, problem=True))
        self._thread = threading.Thread(target=self._run, name="stepper", daemon=True)
        self._thread.start()

    # From the window's thread

    @property
    def is_idle(self) -> bool:
        return self._jobs.qsize() <= 1

    def submit(self, job: Callable[[Stage], object]) -> None:
        self._jobs.put(lambda: self.stage and job(self.stage))

    def open(self, request: Request) -> None:
        self._jobs.put(lambda: self._open(request))

    def resume(self, world: str | None) -> None:
        """Open the newest sound autosave of a world, or of any."""
        self._jobs.put(lambda: self._resume(world))

    def step(self, ticks: int) -> None:
        self.paused = True
        self.submit(lambda _: setattr(self, "_owed_ticks", self._owed_ticks + ticks))

    def undo(self) -> None:
        self.submit(self._undo)

    def wish(self, wishes: Wishes) -> None:
        if wishes != self._wishes:
            self._wishes, self._changed = wishes, True
        self._wanted = True
        if self._jobs.empty():
            self._jobs.put(None)  # only to wake the thread

    def say(self, text: str, *, problem: bool = False) -> None:
        self.messages.append((text, problem))

    def close(self) -> None:
        self._closing = True
        self.mods.close()
        self._jobs.put(None)
        while self._thread.is_alive() and not self.progress:  # a compile is not waited for
            self._thread.join(0.1)
        self._autosaver.wait()

    # On the stepping thread

    def halt(self) -> None:
        self.paused, self._owed_ticks = True, 0

    def _run(self) -> None:
        while not (self._closing and self._jobs.empty()):
            try:
                self._turn()
            except Exception as error:
                self._report(error)
        self._autosaver.save(self.stage)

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
                self.published = self._publish(stage)
            if self._autosaver.is_due:
                self._autosaver.save(stage)

    def _do(self, job: Callable[[], object] | None) -> None:
        if job:
            self._changed = True
            job()

    def _seconds_to_next_tick(self) -> float:
        if self.stage is None or (self.filming and self.filming.is_behind):
            return 0.1
        if self._owed_ticks:
            return 0
        return 0.1 if self.paused else min(max(self._next_tick - time.monotonic(), 0), 0.1)

    def _tick(self, stage: Stage) -> None:
        now, sim = time.monotonic(), stage.sim
        self._next_tick = max(self._next_tick, now - _MOST_LAG_SECONDS) + 1 / self.pace
        self._owed_ticks, self._changed = max(self._owed_ticks - 1, 0), True
        stage.step()
        stage.played_seconds += max(time.monotonic() - now, 1 / self.pace)
        if sim.script and not stage.is_replaying:
            self.paused = True
            self.say("The replay has ended. Play on from here if you like.")
        story = _story(sim)
        if self.pause_on and story and story[-1].tick >= sim.tick - 1:
            news = [e for e in story if e.tick == sim.tick - 1 and e.kind in self.pause_on]
            if news:
                self.paused = True
                self.say(f"Paused: {news[0].text}")
        if filming := self.filming:
            filming.ticks_to_next -= 1
            if filming.ticks_to_next <= 0:
                filming.ticks_to_next = filming.shot.ticks_per_frame
                filming.frames.append(filming.shot.frame(sim, *self.viewpoint(), stage.debut.title))

    def viewpoint(self) -> tuple[Camera, list[str]]:
        assert self.stage is not None
        sim, debut, wishes = self.stage.sim, self.stage.debut, self._wishes
        camera, names = wishes.camera, wishes.overlays
        if wishes.debut is not debut:
            camera, names = (
                Camera(zoom=debut.view.zoom),
                (*debut.view.overlays, *debut.request.overlays),
            )
        if wishes.directed or wishes.debut is not debut:
            camera, names = replayed_view(sim) or (camera, names)
        if wishes.following and (place := place_of(sim, sim.selected)):
            camera = camera.centred(sim.space, *place)
        known = [overlay.name for overlay in sim.world.overlays]
        return camera, with_overlays(sim.world, (name for name in names if name in known))

    def _publish(self, stage: Stage) -> Published:
        with stage.as_seen():
            return self._observe(stage)

    def _observe(self, stage: Stage) -> Published:
        sim, wishes = stage.sim, self._wishes
        camera, overlays = self.viewpoint()
        stage.history.note_camera({**dataclasses.asdict(camera), "overlays": overlays})
        frame = compose(
            sim, camera, wishes.size, overlays, scale=wishes.scale, on_failure=self._complain
        )
        seen = {}
        for name, watch in wishes.watchers.items() if wishes.debut is stage.debut else ():
            try:
                seen[name] = watch(sim)
            except Exception as error:
                self._complain(SystemFailure(name, sim.tick, error))
        return Published(
            debut=stage.debut,
            world=sim.world,
            preset=sim.preset,
            space=sim.space,
            frame=frame,
            camera=camera,
            overlays=overlays,
            status=status_line(sim),
            params=dict(sim.params),
            pending=dict(sim.pending),
            selected=sim.selected,
            span=stage.history.span,
            story=tuple(_story(sim)),
            replaying=sim.script is not None,
            seen=seen,
        )

    def _complain(self, failure: SystemFailure) -> None:
        if not self.mods.recover_later(failure):
            self.say(f"{failure.system} cannot be drawn: {failure.cause}", problem=True)

    def _open(self, request: Request) -> None:
        def show(system: str, done: int, total: int) -> None:
            self.progress = (f"Compiling {system.replace('_', ' ')}", (done + 0.5) / (total + 1))

        try:
            self._autosaver.save(self.stage)
            self.progress = ("Opening", 0)
            opened = self.mods.open(request, self._threads, lambda sim: sim.compile(show))
            with_overlays(opened.sim.world, opened.view.overlays)
            self._previous = self.stage
            self._show(Stage(opened, request))
        except Exception as error:
            if self.stage:
                raise
            self.fatal = error
        finally:
            self.progress = None

    def _resume(self, world: str | None) -> None:
        for path in keeping.autosaves(world):
            try:
                self._open(Request(str(path)))
            except DamagedFileError:
                aside = path.replace(path.with_suffix(".damaged"))
                self.say(f"A damaged autosave was set aside as {aside}", problem=True)
            else:
                return

    def _show(self, stage: Stage) -> None:
        self.stage, self._owed_ticks = stage, 0
        self.paused, self.pace = stage.debut.view.paused, natural_pace(stage.debut, stage.sim.world)
        self.published = self._publish(stage)

    def _undo(self, stage: Stage) -> None:
        if stage.undo():
            self.say(f"Undone: back at tick {stage.sim.tick:,}.")
        elif previous := self._previous:
            self._autosaver.save(stage)
            self._previous = stage
            self._show(previous)
            self.mods.settle()
            self.say(f"Back in {previous.debut.title}.")
        else:
            self.say("There is nothing to undo.")

    def _report(self, error: Exception) -> None:
        if self.mods.recover(error):
            return
        if isinstance(error, InputError):
            self.say(str(error), problem=True)
            return
        self.halt()
        left = keeping.rescue(self.stage.sim if self.stage else None, error)
        self.say(f"Paused at the last good state: {str(error)[:400]}\n{left}", problem=True)


def natural_pace(debut: Debut, world: World) -> float:
    return debut.view.pace or world.pace


def _story(sim: Simulation) -> Sequence[Entry]:
    chronicle = sim.records.get(Chronicle.name)
    return chronicle.entries if isinstance(chronicle, Chronicle) else ()
