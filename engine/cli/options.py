"""The arguments that several commands share."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from ..errors import InputError

if TYPE_CHECKING:
    from ..files.targets import Opened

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
Threads = Annotated[int | None, typer.Option(help="The default is one for each core.")]
Json = Annotated[bool, typer.Option("--json", help="Print one JSON object and nothing else.")]


def parse_settings(settings: list[str] | None) -> dict[str, str]:
    values = {}
    for setting in settings or ():
        name, equals, value = setting.partition("=")
        if not equals:
            raise InputError(f"--set takes NAME=VALUE, as in --set speed=2, not '{setting}'.")
        values[name.strip()] = value.strip()
    return values


def open_with(
    target: str,
    seed: int | None,
    settings: list[str] | None,
    mods: list[Path] | None,
    threads: int | None,
) -> "Opened":
    from ..files.mods import read_mod
    from ..files.targets import open_target
    from .terminal import status

    values = parse_settings(settings)
    with status(f"Opening {target}"):
        return open_target(target, seed, values, [read_mod(mod) for mod in mods or ()], threads)
