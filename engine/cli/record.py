"""`animalcule record`: film a world without a window."""

import math
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from ..errors import InputError
from ..terminal.signals import INTERRUPTED, interruption, on_sudden_stop
from ..terminal.streams import say
from . import options

if TYPE_CHECKING:
    from threading import Event

    from ..film.offscreen import Shot
    from ..film.video import Video
    from ..loading.simulation import Simulation
    from ..loading.targets import Opened
    from ..render.frame import Frame

_USUAL_SECONDS, _MOST_SECONDS = 10, 86_400


def record(
    target: options.Target,
    output: Annotated[Path, typer.Option("--output", "-o", help=".mp4, .webm, .gif or .png")],
    seconds: Annotated[
        float | None, typer.Option(help="The film's length: 10, or the whole of a replay.")
    ] = None,
    fps: Annotated[int, typer.Option(min=1, max=240, help="Frames in a second of film.")] = 30,
    size: Annotated[str, typer.Option(metavar="WxH", help="In pixels.")] = "1280x720",
    skip: Annotated[int, typer.Option(min=0, help="Ticks to step before the first frame.")] = 0,
    ticks_per_frame: Annotated[
        int | None,
        typer.Option(min=1, help="Raise it for a time-lapse. The default is life speed."),
    ] = None,
    overlay: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="Switch an overlay on.")
    ] = None,
    zoom: Annotated[float | None, typer.Option(help="1 fits the whole world.")] = None,
    follow: Annotated[
        int, typer.Option(metavar="ID", help="Keep an entity in the middle.", show_default=False)
    ] = -1,
    captions: Annotated[bool, typer.Option("--captions", help="Show the chronicle.")] = False,
    status: Annotated[bool, typer.Option(help="Show the status line.")] = True,
    seed: options.Seed = None,
    settings: options.Settings = None,
    mods: options.Mods = None,
    no_mods: options.NoMods = False,
    no_jit: options.NoJit = False,
    threads: options.Threads = None,
) -> None:
    """Write a video, or one picture. On Linux it needs no screen."""
    threads = options.choose_compiler(no_jit, threads)
    from ..files.disk import discard_scratch_files, user_path
    from ..files.outputs import Inputs, Output
    from ..film.offscreen import Shot, render_frame
    from ..film.video import Video, check_film, parse_size, write_png
    from ..render.context import offscreen_window
    from ..render.frame import with_overlays
    from ..terminal.progress import progress
    from .compiling import compile_with_progress
    from .slow_ticks import explaining_slow_ticks

    if seconds is not None and not 0 < seconds <= _MOST_SECONDS:
        raise InputError(f"--seconds must be above 0 and at most {_MOST_SECONDS}, not {seconds}.")
    if zoom is not None and not 0.01 <= zoom <= 10_000:
        raise InputError(f"--zoom must be from 0.01 to 10000, not {zoom}.")
    output = user_path(output)
    check_film(output, parse_size(size), fps)
    film = Output(output, inputs := Inputs())
    opened = options.open_with(target, seed, settings, mods, threads, no_mods)
    inputs.refuse([output])
    sim = opened.sim
    overlays = with_overlays(sim.world, overlay or ())
    rate = ticks_per_frame or (opened.view.pace or sim.world.pace) / fps
    shot = Shot(parse_size(size), fps, rate, status, captions, follow)
    offscreen_window()
    compile_with_progress(sim)

    def compose() -> "Frame":
        return _frame(opened, shot, overlays, zoom)

    with (
        interruption() as interrupted,
        on_sudden_stop(discard_scratch_files),
        explaining_slow_ticks(),
    ):
        with progress("Skipping", skip) as show:
            for done in range(skip):
                if interrupted.is_set():
                    say(f"Interrupted at tick {sim.tick:,}, before the first frame.")
                    raise typer.Exit(INTERRUPTED)
                sim.step()
                show(done)
        if follow >= 0 and sim.find(follow) is None:
            raise InputError(f"--follow: no entity has the id {follow} at tick {sim.tick}.")
        if output.suffix.lower() == ".png":
            written = film.write(lambda path: write_png(path, render_frame(compose(), shot.size)))
        else:
            frames = max(1, round((seconds or _USUAL_SECONDS) * fps))
            end = sim.tick + shot.tick_of(frames - 1)
            if sim.script and seconds is None:
                end = max(sim.script.end, sim.tick)
                frames = 1 + math.ceil((end - sim.tick) / rate)
            video = Video(film, shot.size, fps)
            _film(video, _composed(sim, shot, frames, end, compose, interrupted), frames, shot)
            video.close(finished=video.frames == frames and sim.tick >= end)
            written = video.path
    if written not in (output, film.target):
        say(f"{output} was left as it is.")
    say(f"Wrote {written} (seed {sim.seed}, up to tick {sim.tick:,}).")
    if interrupted.is_set():
        raise typer.Exit(INTERRUPTED)


def _composed(
    sim: "Simulation",
    shot: "Shot",
    frames: int,
    end: int,
    compose: Callable[[], "Frame"],
    interrupted: "Event",
) -> Iterator["Frame"]:
    """A tick that lasts several frames gives the same one again."""
    start, frame = sim.tick, None
    for number in range(frames):
        for _ in range(min(start + shot.tick_of(number), end) - sim.tick):
            if interrupted.is_set():  # a time-lapse's frame can take minutes
                break
            sim.step()
            frame = None
        yield (frame := frame or compose())
        if interrupted.is_set():
            return


def _film(video: "Video", composed: Iterator["Frame"], frames: int, shot: "Shot") -> None:
    from ..film.offscreen import render_frames
    from ..terminal.progress import progress

    def keep_partial_film() -> None:
        video.abandon()
        if video.path.is_file():
            say(f"The film so far is in {video.path}.")

    with on_sudden_stop(keep_partial_film), progress("Recording", frames) as show:
        try:
            for pixels in render_frames(composed, shot.size):
                if video.has_failed:
                    break
                video.add(pixels)
                show(video.frames)
        except BaseException:
            keep_partial_film()
            raise


def _frame(opened: "Opened", shot: "Shot", overlays: list[str], zoom: float | None) -> "Frame":
    """A replay is filmed as its player saw it, except where an option says otherwise."""
    from dataclasses import replace

    from ..render.camera import Camera
    from ..render.frame import replayed_view, with_overlays

    sim = opened.sim
    camera, shown = replayed_view(sim) or (Camera(zoom=opened.view.zoom), opened.view.overlays)
    camera = replace(camera, zoom=zoom or camera.zoom)
    return shot.frame(sim, camera, with_overlays(sim.world, shown, overlays), opened.title)
