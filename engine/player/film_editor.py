"""Shots marked on the timeline: their preview, and their film, which another process renders."""

import math
import os
import re
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from ..ecs import snapshot
from ..ecs.services import View
from ..errors import InputError
from ..files.disk import unused_path, write_text
from ..files.presets import Opening
from ..files.replays import write_replay
from ..film.editing import Edit, Projector, Scene
from ..film.runs import Run
from ..film.shots import MAIN, film_text, read_film
from ..film.video import check_film
from ..missions.referee import Mission
from ..render.camera import Camera, Size
from ..render.canvas import Canvas
from ..render.drawables import Picture
from ..render.frame import Frame
from . import save_paths
from .exports import Exports
from .game import Game
from .stage import Stage

_LAST_SECONDS, _MOST_ATTEMPT_SECONDS, _VERDICT_SECONDS = 30, 20, 3
_PREVIEW_SIDE, _PREVIEW_FPS = 640, 15
_Table = dict[str, Any]


@dataclass
class MarkedShot:
    start: int
    overlays: Sequence[str]
    follow: int | None
    keys: dict[int, Camera]
    """By tick."""
    end: int | None = None
    speed: float = 1.0
    words: dict[str, str] = field(default_factory=lambda: {"title": "", "caption": ""})
    inset: _Table = field(default_factory=dict)
    fades: bool = False

    def seconds(self, pace: float) -> float:
        return max(round(((self.end or self.start) - self.start) / pace / self.speed, 2), 0.1)


class Render:
    """`animalcule record`, in the background. It goes on if the game is closed."""

    def __init__(self, arguments: Sequence[object], film: Path, say: Callable[..., None]) -> None:
        self.film, self.share, self.note = film, 0.0, "Starting"
        command = [sys.executable, "-P", "-m", "animalcule", "record", *map(str, arguments)]
        self.process = subprocess.Popen(
            [*command, "-o", str(film)],
            stdin=subprocess.DEVNULL,
            stderr=subprocess.PIPE,
            encoding="utf-8",
            errors="replace",
            env=os.environ | {"PYTHONIOENCODING": "utf-8"},
            creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
        )
        threading.Thread(target=self._listen, args=[say], name="render", daemon=True).start()

    def _listen(self, say: Callable[..., None]) -> None:
        last = ""
        with self.process as process:
            for line in process.stderr or ():
                if found := re.fullmatch(r"[\w ]+: (\d+)%, .* left\n", line):
                    self.share, self.note = int(found[1]) / 100, line.strip()
                else:
                    last = line.strip() or last
        if process.returncode == 0:
            say(f"Saved {self.film}")
        else:
            say(f"The film was not finished. {last}", problem=self.note != "Stopping")

    def stop(self) -> None:
        self.note = "Stopping"
        try:  # Windows' terminate would not let it end the file
            self.process.send_signal(getattr(signal, "CTRL_BREAK_EVENT", signal.SIGTERM))
        except OSError:  # there is no console to send it through
            self.process.terminate()


class FilmEditor:
    def __init__(self, game: Game, exports: Exports, canvas: Canvas) -> None:
        self.shots: list[MarkedShot] = []
        self.renders: list[Render] = []
        self.audio: Path | None = None
        self.preview: Preview | None = None
        self.exports, self._game, self._canvas = exports, game, canvas
        self.commands = {
            "mark_in": self.mark_in,
            "mark_out": self.mark_out,
            "camera_key": self.set_key,
            "preview_film": self.toggle_preview,
            "render_film": lambda: self._render(self._tables()),
            "keep_film": self.keep_last,
        }

    def update(self, area: Size) -> None:
        """Call it in each of the window's frames."""
        stage = self._game.session.stage
        self.shots = stage.marked_shots if stage else []
        self.renders = [render for render in self.renders if render.process.poll() is None]
        if preview := self.preview:
            is_touched = not self._game.session.paused or preview.strokes != self._game.strokes
            if preview.has_ended or is_touched:
                self.preview = None
            else:
                preview.advance(self._canvas, area)

    def mark_in(self) -> None:
        """Begin a shot, with the present view. One that has no end yet begins again here."""
        game, tick = self._game, self._game.now.frame.tick
        if self.shots and self.shots[-1].end is None:
            self.shots.pop()
        follow = game.now.selected if game.following and game.now.selected_at else None
        self.shots.append(MarkedShot(tick, list(game.overlays), follow, {tick: game.camera}))
        game.bring_panel("film")

    def mark_out(self) -> None:
        tick = self._game.now.frame.tick
        if not self.shots or tick <= self.shots[-1].start:
            raise InputError("Mark in first. Then play or scrub to a later tick, and mark out.")
        self.shots[-1].end = tick

    def set_key(self) -> None:
        tick = self._game.now.frame.tick
        around = [shot for shot in self.shots if shot.start <= tick <= (shot.end or math.inf)]
        if not around:
            raise InputError("A camera key goes between a shot's marks. Mark in first.")
        around[-1].keys[tick] = self._game.camera

    def _tables(self) -> list[_Table]:
        """As a film file has them."""
        space, tables = self._game.now.space, []
        for shot in self.shots:
            if (end := shot.end) is None:
                continue
            seconds, keys = shot.seconds(self._game.natural_pace), []
            for tick, camera in sorted(key for key in shot.keys.items() if key[0] <= end):
                key: _Table = {"at": round(seconds * (tick - shot.start) / (end - shot.start), 2)}
                if shot.follow is None:
                    key["centre"] = [round(at, 3) for at in camera.centre(space)]
                keys.append(key | {"zoom": round(camera.zoom, 3)})
            table = {"start": shot.start, "end": end, "seconds": seconds, "camera": keys}
            table |= {"overlays": list(shot.overlays), **shot.inset}
            table |= {name: text for name, text in shot.words.items() if text.strip()}
            table |= {"fade": min(0.5, seconds / 2)} if shot.fades else {}
            tables.append(table | ({} if shot.follow is None else {"follow": shot.follow}))
        if not tables:
            raise InputError("There is no shot yet. Mark in and out on the timeline.")
        return tables

    def keep_last(self) -> None:
        """As it was seen, at the present speed."""
        game, end = self._game, self._game.now.frame.tick
        pace = game.natural_pace * (game.speed if math.isfinite(game.speed) else 1)
        start = max(end - round(_LAST_SECONDS * pace), game.now.span[0])
        self._render([_as_played(start, end, pace) | {"news": self.exports.shot.captions}])

    def film_attempt(self, mission: Mission) -> None:
        """As it was seen, but faster if it is long. It lingers on the verdict."""
        game, state = self._game, mission.state
        start, end = max(state.began, game.now.span[0]), state.ended
        pace = max(game.natural_pace, (end - start) / _MOST_ATTEMPT_SECONDS)
        verdict = f"Mission {mission.verdict}, with {state.score} points."
        still = {"start": end, "end": end, "seconds": _VERDICT_SECONDS, "caption": verdict}
        played = _as_played(start, end, pace) | {"label": mission.terms.mission[:200], "news": True}
        self._render([played, still])

    def _render(self, shots: list[_Table]) -> None:
        """The replay and the film file stay beside the film."""
        footage, suffix, session = self.exports.shot, self.exports.suffix, self._game.session
        audio = self.audio if suffix != ".gif" else None

        def write(stage: Stage) -> None:
            world = stage.sim.world
            path = save_paths.new_output(world.name, ".replay")
            file, film = (unused_path(path.with_suffix(ending)) for ending in (".toml", suffix))
            check_film(film, footage.size, footage.fps, audio)
            top = {"target": path.name, "size": "{}x{}".format(*footage.size), "fps": footage.fps}
            top |= {"audio": audio.absolute().as_posix()} if audio else {}
            read_film(top | {"shots": shots})
            write_replay(stage.history.excerpt(*_ticks_of(shots)), path)
            write_text(file, film_text(top, shots))
            joined = (mod for mod in session.mods.slots.active if mod.name in world.mods)
            mods = (mod for mod in joined if not mod.installed)
            arguments = [file, *(word for mod in mods for word in ("--mod", mod.path))]
            self.renders = [*self.renders, Render(arguments, film, session.say)]
            session.say(f"Rendering {film.name} in the background. Its shots are in {file.name}.")

        session.submit(write)

    def toggle_preview(self) -> None:
        size = self.exports.shot.size
        self.preview = None if self.preview else Preview(self._game, self._tables(), size)


class Preview:
    """The film itself, small, in place of the world. The stepping thread plays a copy for it."""

    def __init__(self, game: Game, shots: list[_Table], size: Size) -> None:
        self.frame: Frame | None = None
        self.has_ended, self.strokes, game.session.paused = False, game.strokes, True
        width, height = (side * _PREVIEW_SIDE // max(size) for side in size)
        self._size, self._session = (width, height), game.session
        self._shots = read_film({"target": "", "shots": shots}).shots
        self._ticks, self._projector = _ticks_of(shots), Projector(self._size)
        self._scenes: Iterator[Scene] | None = None
        self._ready: Scene | None = None
        self._due = 0.0
        self._session.submit(self._compose)

    def _compose(self, stage: Stage) -> None:
        scene = None
        try:
            self._scenes = self._scenes or self._edit(stage).scenes()
            scene = next(self._scenes, None)
        finally:
            self._ready, self.has_ended = scene, scene is None

    def _edit(self, stage: Stage) -> Edit:
        replay, sim = stage.history.excerpt(*self._ticks), stage.sim.copy()
        snapshot.restore(sim, replay.start)
        sim.script = replay.script(sim.world.mods)
        sim.script.catch_up(sim)
        runs = {MAIN: Run(sim, stage.initial_view.title, Opening())}
        return Edit.of(self._shots, runs, self._size, _PREVIEW_FPS, 0)

    def advance(self, canvas: Canvas, area: Size) -> None:
        if (scene := self._ready) is None or (now := time.perf_counter()) < self._due:
            return
        self._ready, self._due = None, max(self._due + 1 / _PREVIEW_FPS, now)
        self._session.submit(self._compose)
        pixels = self._projector.draw(scene, lambda frame, size, _: canvas.pixels_of(frame, size))
        scale = 0.8 * min(room / side for room, side in zip(area, self._size, strict=True))
        width, height = (scale * side for side in self._size)
        rect = (area[0] - width) / 2, (area[1] - height) / 2, width, height
        self.frame = Frame(0, View(0, 0, *area, 1), "#000000", [Picture(pixels, rect=rect)])


def _as_played(start: int, end: int, pace: float) -> _Table:
    if start >= end:
        raise InputError("Nothing has happened yet.")
    return {"start": start, "end": end, "seconds": max(round((end - start) / pace, 2), 0.1)}


def _ticks_of(shots: list[_Table]) -> tuple[int, int]:
    return min(shot["start"] for shot in shots), max(shot["end"] for shot in shots)
