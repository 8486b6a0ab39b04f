"""The player's saves, replays, presets, screenshots and videos."""

from collections import deque
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

from PIL import Image

from ..ecs.components import Array
from ..errors import InputError
from ..files.disk import replacing, unused_path
from ..files.presets import user_presets, write_preset
from ..files.replays import write_replay
from ..film.offscreen import THUMBNAIL
from ..film.video import write_png
from ..naming import file_stem
from ..render.canvas import Canvas
from ..render.frame import Frame
from . import save_paths
from .game import Game
from .recording import Footage, Recording
from .request import Request
from .stage import Stage


class Exports:
    def __init__(self, game: Game, canvas: Canvas) -> None:
        self.shot, self.suffix = Footage(), ".mp4"
        self.time_lapse, self.films = 1, 0
        self._saved: dict[str, Path] = {}
        self._game, self._session, self._canvas = game, game.session, canvas
        self._stills: deque[tuple[Frame, Footage, Callable[[Array], None]]] = deque()

    def _new(self, suffix: str) -> Path:
        return save_paths.new_output(self._game.world.name, suffix)

    def save(self, path: Path | None = None) -> None:
        def write(stage: Stage) -> None:
            # Named only now, so that two in one second do not get the same name.
            world = stage.sim.world.name
            stage.sim.save(target := path or save_paths.new_output(world, ".world"))
            self._saved[world] = target
            self._game.say(f"Saved {target}")

        self._session.submit(write)

    def save_as(self) -> None:
        self._game.ask_for_file("Save the world", ".world", self.save, self._game.world.name)

    def save_replay(self) -> None:
        def write(stage: Stage) -> None:
            path = save_paths.new_output(stage.sim.world.name, ".replay")
            write_replay(stage.history.replay(), path)
            self._game.say(f"Saved {path}")

        self._session.submit(write)

    def save_preset(self, title: str) -> None:
        now, overlays = self._game.now, list(self._game.overlays)
        stem = file_stem(title)
        folders = filter(None, (now.world.presets, *now.world.mod_presets))
        shipped = any((folder / f"{stem}.toml").exists() for folder in folders)
        path = unused_path(user_presets(now.world.name) / f"{'my-' * shipped}{stem}.toml")
        write_preset(path, now.world, title, {**now.params, **now.pending}, overlays)
        self._take_still(Footage(THUMBNAIL, status=False), partial(_write_thumbnail, path))
        self._game.say(f"Saved the preset {path}")

    def load_latest(self) -> None:
        def load(stage: Stage) -> None:  # after any save that is still being written
            world = stage.sim.world
            if (path := save_paths.latest_save(world.name, self._saved.get(world.name))) is None:
                raise InputError(f"There is no save of {world.heading} yet.")
            self._session.open(Request(str(path)))

        self._game.clear_front()
        self._session.submit(load)

    def open_file(self) -> None:
        self._game.ask_for_file("Open", "", lambda path: self._game.open(Request(str(path))))

    def screenshot(self) -> None:
        def write(pixels: Array) -> None:
            write_png(path := self._new(".png"), pixels)
            self._game.say(f"Saved {path}")

        self._take_still(self.shot, write)

    def _take_still(self, shot: Footage, then: Callable[[Array], None]) -> None:
        def compose(stage: Stage) -> None:
            self._stills.append((self._session.shoot(stage, shot), shot, then))

        self._session.submit(compose)

    def toggle_recording(self) -> None:
        if self._session.recording:
            self.stop_recording()
            return
        ticks = self._game.natural_pace * self.time_lapse / self.shot.fps
        shot = replace(self.shot, ticks_per_frame=ticks)
        self._session.recording = Recording(self._new(self.suffix), shot)

    def stop_recording(self) -> None:
        recording, self._session.recording = self._session.recording, None
        if recording:
            recording.finish(self._canvas)
            self.films += bool(recording.video.frames)
            video, empty = recording.video, "Nothing moved, so nothing was filmed."
            self._game.say(f"Saved {video.path}" if video.frames else empty)

    def draw_pending(self) -> None:
        """Draw what the stepping thread has composed. Call it in each of the window's frames."""
        while self._stills:
            frame, shot, then = self._stills.popleft()
            then(self._canvas.pixels_of(frame, shot.size))
        if (recording := self._session.recording) and not recording.video.is_busy:
            try:
                recording.draw_pending(self._canvas, most=2)
            except InputError:
                self._session.recording = None
                raise


def _write_thumbnail(preset: Path, pixels: Array) -> None:
    with replacing(preset.with_suffix(".jpg")) as partial_file:
        Image.fromarray(pixels[..., :3]).save(partial_file, quality=85)
