"""The stages of `animalcule record`, each with its progress bar."""

import contextlib
import itertools
import math
import os
from collections.abc import Iterator, Mapping
from pathlib import Path
from threading import Event
from typing import Any

import typer

from ..ecs.params import check_values
from ..errors import InputError, within
from ..files.disk import path_from, user_path
from ..files.outputs import Inputs, Output
from ..film.director import LIFE_FILMED, Director
from ..film.editing import Clip, Edit, Scene, contact_sheet
from ..film.film import Reel, write_beside
from ..film.offscreen import one_ahead
from ..film.runs import Run
from ..film.shots import MAIN, FilmFile, Shot, Span, film_text, read_film
from ..film.video import USUAL_FPS, USUAL_SIZE, check_film, parse_size, write_png
from ..loading.films import Open, open_runs, run_of
from ..loading.opening import Opened
from ..loading.titles import preset_of
from ..render.context import offscreen_window
from ..render.frame import with_overlays
from ..terminal.progress import progress
from ..terminal.signals import INTERRUPTED, on_sudden_stop
from ..terminal.streams import say
from .waiting import compile_with_progress

_USUAL_SECONDS, _DIRECTED_SECONDS = 10, 60


class Filming:
    def __init__(self, path: Path, size: str | None, fps: int | None, audio: Path | None) -> None:
        """What is given here overrules a film file."""
        self._asked, self._inputs = (size, fps), Inputs()
        self._size, self._fps = parse_size(size) if size else USUAL_SIZE, fps or USUAL_FPS
        self._audio = audio and user_path(audio)
        check_film(path, self._size, self._fps, self._audio)
        self._output = Output(path, self._inputs)
        self._runs: dict[str, Run] = {}
        self._film_file, self._place = "", ""
        self._stopped = Event()

    def load(self, opened: Opened, overlays: list[str] | None) -> None:
        with_overlays(opened.sim.world, overlays or ())
        self._opened, self._runs = opened, {MAIN: run_of(opened)}
        self._prepare()

    def load_film(
        self,
        film: FilmFile,
        path: Path,
        open_run: Open,
        seed: int | None,
        settings: Mapping[str, object],
        status: bool,
    ) -> None:
        self._place, (size, fps) = f"{path}:", self._asked
        with within(self._place):
            self._size, self._fps = parse_size(size or film.size), fps or film.fps
            is_silent = self._output.path.suffix.lower() in (".gif", ".png")
            if film.audio.strip() and not (self._audio or is_silent):
                self._audio = path_from(path.parent, film.audio.strip())
            check_film(self._output.path, self._size, self._fps, self._audio)
        self._runs = open_runs(film, path, open_run, seed, settings)
        for shot in film.shots:
            shot.status &= status
        with within(self._place):
            self._edit = Edit.of(film.shots, self._runs, self._size, self._fps, film.fade_out)
        self._prepare()

    def _prepare(self) -> None:
        self._inputs.refuse([self._output.path])
        offscreen_window()
        for run in self._runs.values():
            compile_with_progress(run.sim)

    def heed(self, stopped: Event) -> None:
        self._stopped = stopped
        for run in self._runs.values():
            run.goes_on = lambda: not stopped.is_set()

    @contextlib.contextmanager
    def _stepping(self, doing: str, ticks: float) -> Iterator[None]:
        """A stage before the first frame, which takes about so many ticks of all the runs."""
        counter = itertools.count()
        with progress(doing, math.ceil(ticks), logs=True) as show:

            def goes_on() -> bool:
                show(next(counter))
                return not self._stopped.is_set()

            for run in self._runs.values():
                run.goes_on = goes_on
            yield
        self.heed(self._stopped)
        if self._stopped.is_set():
            say(f"Interrupted at tick {self._runs[MAIN].sim.tick:,}, before the first frame.")
            raise typer.Exit(INTERRUPTED)

    def skip(self, ticks: int) -> None:
        run = self._runs[MAIN]
        with self._stepping("Skipping", ticks):
            run.go_to(run.first + ticks)

    def rehearse(self) -> None:
        """As far as it takes to find everyone whom the shots name, and then to the first frame."""
        named = {take.run: take.span.start - take.run.first for _, take in self._edit.to_rehearse}
        with self._stepping("Checking", sum(named.values())), within(self._place):
            self._edit.rehearse()
        takes = self._edit.clips[0].takes
        with self._stepping("Skipping", sum(max(t.span.start - t.run.time, 0) for t in takes)):
            for take in takes:
                take.run.go_to(take.span.start)

    def plan(self, shot: Shot, seconds: float | None, rate: float | None) -> None:
        """One shot, from the present tick."""
        run, fps = self._runs[MAIN], self._fps
        sim, rate = run.sim, rate or run.pace / fps
        if isinstance(shot.follow, int) and sim.find(shot.follow) is None:
            raise InputError(f"--follow: no entity has the id {shot.follow} at tick {sim.tick}.")
        span = Span(sim.tick, math.inf, rate, max(1, round((seconds or _USUAL_SECONDS) * fps)))
        if self._output.path.suffix.lower() == ".png":
            span = span._replace(frames=1)
        elif sim.script and seconds is None:
            end = max(sim.script.end, sim.tick)
            span = span._replace(end=end, frames=1 + math.ceil((end - sim.tick) / rate))
        self._edit = Edit([Clip(shot, span, self._runs, self._size, fps)], fps)

    def direct(
        self,
        target: str,
        settings: Mapping[str, object],
        seconds: float | None,
        ticks: int | None,
        overlays: list[str] | None,
    ) -> None:
        run, seconds = self._runs[MAIN], seconds or _DIRECTED_SECONDS
        sim = run.sim
        replayed = sim.script.end - sim.tick if sim.script else 0
        ticks = ticks or max(replayed, 0) or math.ceil(LIFE_FILMED * seconds * run.pace)
        director = Director(run, self._opened.description or preset_of(sim).description)
        with self._stepping("Running the world", ticks):
            director.scout(ticks)
        table: dict[str, Any] = {"target": self._seen_from_output(target)}
        table |= {"seed": sim.seed} if self._opened.from_seed else {}
        table |= {"size": "x".join(map(str, self._size)), "fps": self._fps}
        table |= {"audio": self._seen_from_output(str(self._audio))} if self._audio else {}
        table |= {"fade_out": min(1.0, seconds / 10)}
        table |= {"params": check_values(sim.world.parameters, settings)} if settings else {}
        shots = director.shots(seconds, is_narrow=self._size[0] <= self._size[1] * 0.8)
        shots = [({"overlays": overlays} if overlays else {}) | shot for shot in shots]
        self._film_file = film_text(table, shots)
        film = read_film(table | {"shots": shots})
        self._edit = Edit.of(film.shots, self._runs, self._size, self._fps, film.fade_out)

    def _seen_from_output(self, name: str) -> str:
        if not ((path := user_path(name)).suffix and os.path.isfile(path)):
            return name
        path, folder = path.resolve(), self._output.target.resolve().parent
        return (path.relative_to(folder) if path.is_relative_to(folder) else path).as_posix()

    def render(self) -> None:
        output, edit = self._output, self._edit
        if output.path.suffix.lower() == ".png":
            with progress("Drawing", len(edit.clips), logs=True) as show:
                sheet = contact_sheet(edit.storyboard(), len(edit.clips), self._size, show)
            written = output.write(lambda path: write_png(path, sheet), not self._stopped.is_set())
            shots = self._film_file
            beside = [write_beside(written.with_suffix(".toml"), shots)] if shots else []
        else:
            reel = Reel(output, self._size, self._fps, self._audio, edit.frames / self._fps)
            self._shoot(reel)
            beside = reel.close(edit.is_whole and reel.video.frames == edit.frames, self._film_file)
            written = reel.video.path
        if written not in (output.path, output.target):
            say(f"{output.path} was left as it is.")
        sim = self._runs[MAIN].sim
        say(f"Wrote {written} (seed {sim.seed}, up to tick {sim.tick:,}).")
        what = {".srt": "Its subtitles", ".toml": "Its shots, to edit and record again,"}
        for path in beside:
            say(f"{what[path.suffix]} are in {path}.")

    def _shoot(self, reel: Reel) -> None:
        video = reel.video

        def scenes() -> Iterator[Scene]:
            for scene in self._edit.scenes():
                yield scene
                if self._stopped.is_set():
                    return

        def keep_partial_film() -> None:
            video.abandon()
            if video.path.is_file():
                say(f"The film so far is in {video.path}.")

        with (
            on_sudden_stop(keep_partial_film),
            progress("Recording", self._edit.frames, logs=True) as show,
        ):
            try:
                for scene in one_ahead(scenes()):
                    if video.has_failed:
                        break
                    reel.add(scene)
                    show(video.frames)
            except BaseException:
                keep_partial_film()
                raise
