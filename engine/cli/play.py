"""`animalcule play`: open the game."""

from pathlib import Path
from typing import Annotated

import typer

from ..errors import InputError
from ..terminal.signals import raise_on_ctrl_c
from ..terminal.streams import say
from . import options


def play(
    target: options.Target,
    size: Annotated[str, typer.Option(metavar="WxH", help="The window's size.")] = "1280x720",
    as_left: options.AsLeft = False,
    seed: options.Seed = None,
    settings: options.Settings = None,
    mods: options.Mods = None,
    no_mods: options.NoMods = False,
    no_jit: options.NoJit = False,
    threads: options.Threads = None,
) -> None:
    """Open the game on a target."""
    threads = options.choose_compiler(no_jit, threads)
    from ..film.video import parse_size
    from ..mods.discovery import wanted_mods
    from ..player.launch import launch
    from ..player.request import Request
    from ..render.context import has_screen

    values, wanted = options.parse_settings(settings), wanted_mods(mods or (), no_mods)
    if not has_screen():
        raise InputError(
            f"there is no screen to play on (DISPLAY is not set). To film instead: "
            f"animalcule record {target} -o film.mp4"
        )
    raise_on_ctrl_c()
    request = Request(target, seed, values, as_left=as_left)
    launch(request, wanted, threads, parse_size(size), no_mods=no_mods)


def play_or_record(no_mods: bool) -> None:
    """What plain `animalcule` does."""
    from ..files.catalogue import Catalogue
    from ..files.disk import unused_path
    from ..render.context import has_screen

    first_world = next(iter(Catalogue()))
    if has_screen():
        from ..mods.discovery import wanted_mods
        from ..player.launch import launch
        from ..player.request import Request

        wanted = wanted_mods((), no_mods)
        raise_on_ctrl_c()
        launch(Request(first_world), wanted, None, (1280, 720), welcome=True, no_mods=no_mods)
        return

    from .record import record

    film = unused_path(Path(f"{first_world}.mp4"))
    say(f"There is no screen here, so recording a short video instead: {film}")
    record(first_world, film, seconds=8, no_mods=no_mods)
