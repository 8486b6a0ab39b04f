"""The arguments that several commands share."""

import glob
import os
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from ..errors import InputError
from ..terminal.streams import say

if TYPE_CHECKING:
    from ..ecs.world import World
    from ..loading.opening import Opened
    from ..mods.manifest import ModFile

Target = Annotated[
    str,
    typer.Argument(
        metavar="TARGET",
        help="A world, world/preset, or the path of a preset, save, replay or importable file.",
    ),
]
Seed = Annotated[int | None, typer.Option(help="Without it, one is drawn and shown.")]
Settings = Annotated[
    list[str] | None, typer.Option("--set", metavar="NAME=VALUE", help="Set a parameter.")
]
Mods = Annotated[list[Path] | None, typer.Option("--mod", metavar="FILE", help="Load a mod.")]
NoMods = Annotated[
    bool, typer.Option("--no-mods", help="Load only what --mod names, even if a save needs more.")
]
NoJit = Annotated[bool, typer.Option("--no-jit", help="Run systems uncompiled, for a debugger.")]
Threads = Annotated[int | None, typer.Option(help="The default is one for each core.")]
AsLeft = Annotated[
    bool, typer.Option("--as-left", help="Open a replay in its last state, as a save.")
]
Json = Annotated[bool, typer.Option("--json", help="Print one JSON object and nothing else.")]


def parse_settings(settings: list[str] | None) -> dict[str, str]:
    values = {}
    for setting in settings or ():
        name, equals, value = setting.partition("=")
        if not equals:
            raise InputError(f"--set takes NAME=VALUE, as in --set speed=2, not '{setting}'.")
        values[name.strip()] = value.strip()
    return values


def expand_wildcards(names: Iterable[str]) -> list[str]:
    """Windows' shells leave `*` and `?` to the program. Brackets are only ever part of a name."""
    files = []
    for name in names:
        found = [] if os.path.exists(name) else sorted(glob.glob(name.replace("[", "[[]")))
        files += found or [name]
    return files


def choose_compiler(no_jit: bool, threads: int | None) -> int | None:
    """Call it before numba is imported. Returns the threads to use: a debugger wants one."""
    if no_jit:
        os.environ["NUMBA_DISABLE_JIT"] = "1"
    return 1 if no_jit else threads


def read_mods(mods: list[Path] | None, no_mods: bool) -> list["ModFile"]:
    from ..mods.discovery import wanted_mods

    return [source.read() for source in wanted_mods(mods or (), no_mods).values()]


def tell_of_unasked(mods: list["ModFile"], world: "World") -> None:
    if unasked := [mod.name for mod in mods if mod.installed and mod.name in world.mods]:
        say(f"With the installed mods {', '.join(unasked)}. --no-mods leaves them out.")


def open_with(
    target: str,
    seed: int | None,
    settings: list[str] | Mapping[str, object] | None,
    mods: list[Path] | None,
    threads: int | None,
    no_mods: bool = False,
    as_left: bool = False,
) -> "Opened":
    from ..loading.targets import open_with_needed_mods
    from ..terminal.progress import status

    values = settings if isinstance(settings, Mapping) else parse_settings(settings)
    with status(f"Opening {target}"):
        loaded = read_mods(mods, no_mods)
        opened = open_with_needed_mods(target, seed, values, loaded, threads, not no_mods, as_left)
    tell_of_unasked(loaded, opened.sim.world)
    return opened
