"""`animalcule record`: film a world without a window."""

from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from ..errors import InputError
from ..terminal.signals import INTERRUPTED, interruption, on_sudden_stop
from . import options

if TYPE_CHECKING:
    from ..loading.opening import Opened

_Target = Annotated[str, typer.Argument(metavar="TARGET", help="As for `run`, or a FILM.toml.")]


def record(
    target: _Target,
    output: Annotated[Path, typer.Option("--output", "-o", help=".mp4, .webm, .gif or .png")],
    seconds: Annotated[
        float | None,
        typer.Option(help="The film's length: 10, the whole of a replay, or 60 with --director."),
    ] = None,
    fps: Annotated[
        int | None, typer.Option(min=1, max=240, help="Frames in a second of film: 30.")
    ] = None,
    size: Annotated[
        str | None, typer.Option(metavar="WxH", help="1280x720. Or 16:9, 9:16 or square.")
    ] = None,
    director: Annotated[
        bool, typer.Option("--director", help="Run the world, and film its best moments.")
    ] = False,
    ticks: Annotated[
        int | None, typer.Option(min=1, max=10**12, help="How far --director runs the world.")
    ] = None,
    audio: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Lay your own music or voice under it.")
    ] = None,
    skip: Annotated[int, typer.Option(min=0, help="Ticks to step before the first frame.")] = 0,
    ticks_per_frame: Annotated[
        float | None,
        typer.Option(help="More for a time-lapse, under 1 for slow motion. Else it is life speed."),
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
    from ..film.shots import MOST_SECONDS, PlainShot
    from ..loading.films import film_file_at
    from .filming import Filming
    from .waiting import explaining_slow_ticks

    limits = {"seconds": MOST_SECONDS, "ticks-per-frame": 10**18}
    for (name, most), value in zip(limits.items(), (seconds, ticks_per_frame), strict=True):
        if value is not None and not 0 < value <= most:
            raise InputError(f"--{name} must be above 0 and at most {most}, not {value}.")
    if zoom is not None and not 0.01 <= zoom <= 10_000:
        raise InputError(f"--zoom must be from 0.01 to 10000, not {zoom}.")
    if ticks and not director:
        raise InputError("--ticks is for --director. Give a film's length in --seconds.")
    filming, values = Filming(user_path(output), size, fps, audio), options.parse_settings(settings)
    film = film_file_at(target)
    of_camera = {"ticks-per-frame": ticks_per_frame, "zoom": zoom, "follow": follow >= 0}
    of_shots = {"director": director, "seconds": seconds, "skip": skip, "overlay": overlay}
    if film:
        _refuse(of_camera | of_shots | {"captions": captions}, f"{target}, whose shots settle that")
    elif director:
        _refuse(of_camera, "--director. Edit the film file that it writes")

    def open_run(name: str, seed: int | None, values: Mapping[str, object]) -> "Opened":
        return options.open_with(name, seed, values, mods, threads, no_mods)

    if film:
        filming.load_film(film, user_path(target), open_run, seed, values, status)
    else:
        filming.load(open_run(target, seed, values), overlay)
    with (
        interruption() as interrupted,
        on_sudden_stop(discard_scratch_files),
        explaining_slow_ticks(),
    ):
        filming.heed(interrupted)
        if film:
            filming.rehearse()
        else:
            filming.skip(skip)
            if director:
                filming.direct(target, values, seconds, ticks, overlay)
            else:
                who = follow if follow >= 0 else None
                shot = PlainShot(
                    zoom=zoom, follow=who, overlays=overlay, news=captions, status=status
                )
                filming.plan(shot, seconds, ticks_per_frame)
        filming.render()
    if interrupted.is_set():
        raise typer.Exit(INTERRUPTED)


def _refuse(given: Mapping[str, object], other: str) -> None:
    for name in (name for name, value in given.items() if value):
        raise InputError(f"--{name} does not go with {other}.")
