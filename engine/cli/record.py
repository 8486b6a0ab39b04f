"""`animalcule record`: film a world without a window."""

import math
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from ..errors import InputError
from . import options

if TYPE_CHECKING:
    from ..files.targets import Opened
    from ..render.frame import Frame
    from ..render.studio import Shot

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
    from ..files.disk import user_path
    from ..render.context import offscreen_window
    from ..render.frame import with_overlays
    from ..render.studio import Shot, develop, developed
    from ..render.video import Video, check_film, parse_size, write_png
    from .terminal import compile_with_progress, interruption, progress, say

    if seconds is not None and not 0 < seconds <= _MOST_SECONDS:
        raise InputError(f"--seconds must be above 0 and at most {_MOST_SECONDS}, not {seconds}.")
    if zoom is not None and not 0.01 <= zoom <= 10_000:
        raise InputError(f"--zoom must be from 0.01 to 10000, not {zoom}.")
    output = user_path(output)
    check_film(output, parse_size(size))
    opened = options.open_with(target, seed, settings, mods, threads, no_mods)
    sim = opened.sim
    overlays = with_overlays(sim.world, overlay or ())
    stride = ticks_per_frame or max(1, round((opened.view.pace or sim.world.pace) / fps))
    shot = Shot(parse_size(size), fps, stride, status, captions, follow)
    offscreen_window()
    compile_with_progress(sim)

    with interruption() as interrupted:
        with progress("Skipping", skip) as show:
            for done in range(skip):
                if interrupted.is_set():
                    raise KeyboardInterrupt
                sim.step()
                show(done)
        if follow >= 0 and sim.find(follow) is None:
            raise InputError(f"--follow: no entity has the id {follow} at tick {sim.tick}.")
        if output.suffix.lower() == ".png":
            write_png(output, develop(_frame(opened, shot, overlays, zoom), shot.size))
        else:
            frames = max(1, round((seconds or _USUAL_SECONDS) * fps))
            if sim.script and seconds is None:
                frames = 1 + max(0, math.ceil((sim.script.end - sim.tick) / stride))

            def composed() -> Iterator["Frame"]:
                for number in range(frames):
                    for _ in range(stride if number else 0):
                        if interrupted.is_set():  # a time-lapse's frame can take minutes
                            break
                        sim.step()
                    yield _frame(opened, shot, overlays, zoom)
                    if interrupted.is_set():
                        return

            video = Video(output, shot.size, fps)
            try:
                with progress("Filming", frames) as show:
                    for pixels in developed(composed(), shot.size):
                        video.add(pixels)
                        show(video.frames)
                video.close()
            finally:
                video.abandon()
    say(f"Wrote {output} (seed {sim.seed}, up to tick {sim.tick:,}).")
    if interrupted.is_set():
        raise KeyboardInterrupt


def _frame(opened: "Opened", shot: "Shot", overlays: list[str], zoom: float | None) -> "Frame":
    """A replay is filmed as its player saw it, except where an option says otherwise."""
    from dataclasses import replace

    from ..render.camera import Camera
    from ..render.frame import replayed_view, with_overlays

    sim = opened.sim
    camera, shown = replayed_view(sim) or (Camera(zoom=opened.view.zoom), opened.view.overlays)
    camera = replace(camera, zoom=zoom or camera.zoom)
    return shot.frame(sim, camera, with_overlays(sim.world, shown, overlays), opened.title)
