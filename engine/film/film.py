"""A film being written, with its subtitles. A program gets one from `Simulation.film`."""

import contextlib
import math
import os
from collections.abc import Sequence
from pathlib import Path
from types import TracebackType
from typing import Any, Self

from ..ecs.params import Param, Parameter
from ..ecs.simulation import BaseSimulation
from ..errors import InputError
from ..files.disk import claim_path, read_text, write_text
from ..files.outputs import Output
from ..files.presets import Opening
from ..render.camera import Size
from ..render.context import offscreen_window
from .captions import Subtitles
from .editing import Clip, Projector, Scene
from .runs import Run
from .shots import MAIN, PlainShot, Shot, Span, read_shot
from .video import Video, parse_size

_BESIDE = "beside"


class Reel:
    """Takes scenes. The files beside a film that it replaces go too, unless they were edited."""

    def __init__(
        self, output: Output, size: Size, fps: int, audio: Path | None, seconds: float = math.inf
    ) -> None:
        self._output, self._older = output, _changed_at(output.target)
        self._projector, self._subtitles = Projector(size), Subtitles(fps)
        self.video = Video(output, size, fps, audio, seconds)

    def add(self, scene: Scene) -> None:
        self.video.add(self._projector.draw(scene))
        self._subtitles.add(scene.words)

    def close(self, finished: bool = True, film_file: str = "") -> list[Path]:
        """Returns what was written beside the film."""
        self.video.close(finished)
        film, written = self.video.path, []
        if (stamp := _changed_at(film)) is None:
            return []
        for suffix, text in {".srt": self._subtitles.srt(), ".toml": film_file}.items():
            path = film.with_suffix(suffix)
            was_replaced = self._older is not None and film == self._output.target
            is_older_films = was_replaced and _changed_at(path) == self._older
            if text:
                written.append(path := write_beside(path, text, replaces=is_older_films))
                with contextlib.suppress(OSError):  # the mark by which it is known as this film's
                    os.utime(path, ns=(stamp, stamp))
            elif is_older_films and suffix == ".srt":
                path.unlink(missing_ok=True)
        return written


def write_beside(path: Path, text: str, replaces: bool = False) -> Path:
    """Under a numbered name, if a file that says something else has to stay."""
    with contextlib.suppress(InputError):
        replaces |= path.is_file() and read_text(path) == text
    write_text(path := path if replaces else claim_path(path), text)
    return path


def _changed_at(path: Path) -> int | None:
    return path.stat().st_mtime_ns if path.is_file() else None


class Film:
    """Use it in a `with` block. If that fails, an older film of the same name stays."""

    def __init__(
        self,
        sim: BaseSimulation,
        title: str,
        pace: float | None,
        path: Path,
        size: Size | str,
        fps: int,
        audio: Path | None,
    ) -> None:
        self._size = parse_size(size if isinstance(size, str) else "x".join(map(str, size)))
        self._fps = int(Parameter("fps", int, Param(1, 240)).check(fps))
        if path.suffix.lower() == ".png":
            raise InputError(f"{path} is no film. For one picture, use sim.image().save().")
        offscreen_window()
        self._runs, self._is_open = {MAIN: Run(sim, title, Opening(pace=pace))}, True
        self._reel = Reel(Output(path), self._size, self._fps, audio)
        self._ended: tuple[int, float] | None = None

    @property
    def path(self) -> Path:
        """Where the film is. Until it is finished, that may be a numbered name."""
        return self._reel.video.path

    def frame(
        self,
        centre: Sequence[float] | None = None,
        zoom: float | None = None,
        overlays: Sequence[str] = (),
        *,
        beside: BaseSimulation | None = None,
        **keys: Any,
    ) -> None:
        """Add one frame of the present state. `keys` are a shot's, such as `caption` or `chart`."""
        for key in keys.keys() & {"start", "end", "seconds", "speed", "fade", "camera"}:
            raise InputError(f"one frame has no {key}. That is for film.shot().")
        keys |= {"centre": centre, "zoom": zoom, "overlays": overlays}
        tick = self._runs[MAIN].sim.tick
        self._add(self._read(PlainShot, keys, beside), Span(tick, tick, 0, 1))

    def shot(self, *, beside: BaseSimulation | None = None, **keys: Any) -> None:
        """Step the simulation through a shot that has the keys of one in a film file.

        Another simulation plays `beside` it, and is stepped too.
        """
        run, shot = self._runs[MAIN], self._read(Shot, keys, beside)
        if shot.start is not None and shot.start < run.sim.tick:
            raise InputError(f"tick {shot.start:,} is past. To go back, film a sim.copy() of then.")
        goes_on = self._ended and self._ended[0] == run.sim.tick
        start = self._ended[1] if self._ended and goes_on else run.sim.tick
        self._add(shot, span := shot.span(start, run.pace, self._fps))
        for name in shot.runs:
            self._runs[name].go_to(round(span.end + self._runs[name].first - run.first, 6))
        self._ended = run.sim.tick, span.end

    def _read(self, kind: type[Shot], keys: dict[str, Any], beside: BaseSimulation | None) -> Shot:
        if not self._is_open:
            raise InputError("this film has ended. Add to it inside its `with` block.")
        if "runs" in keys:
            raise InputError("from Python, a second run is given as beside=sim.")
        main = self._runs[MAIN]
        if beside is main.sim:
            raise InputError("a simulation cannot play beside itself. Pass sim.copy().")
        if beside and not (_BESIDE in self._runs and self._runs[_BESIDE].sim is beside):
            self._runs[_BESIDE] = Run(beside, beside.world.heading, Opening())
        for run in self._runs.values():
            run.first = run.sim.tick - 1
        return read_shot(keys | {"runs": [MAIN, _BESIDE][: 1 + bool(beside)]}, kind)

    def _add(self, shot: Shot, span: Span) -> None:
        for scene in Clip(shot, span, self._runs, self._size, self._fps).scenes():
            self._reel.add(scene)

    def __enter__(self) -> Self:
        return self

    def __exit__(
        self, kind: type[BaseException] | None, error: object, trace: TracebackType | None
    ) -> None:
        self._is_open = False
        with contextlib.suppress(*[InputError] * bool(kind)):
            self._reel.close(finished=kind is None)
