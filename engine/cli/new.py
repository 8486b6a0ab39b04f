"""`animalcule new`: write a small working file to start from."""

import os
import re
from pathlib import Path
from typing import Annotated

import typer

from ...assets import MOD_TEMPLATE_WORLD, asset_text
from ..errors import InputError
from ..terminal.streams import say

new = typer.Typer(help="Write a small working mod or world to start from.", no_args_is_help=True)
File = Annotated[Path, typer.Argument(metavar="PATH.py", help="The file to write.")]


@new.command()
def mod(path: File) -> None:
    """Write a mod that changes how agents move."""
    _write(path, "mod", MOD_TEMPLATE_WORLD)


@new.command()
def world(path: File) -> None:
    """Write a small world, named after the file."""
    from ..files.catalogue import Catalogue

    if path.stem in Catalogue():
        raise InputError(f"there is already a world named {path.stem}. Choose another file name.")
    if not re.fullmatch(r"\w[\w -]*", path.stem):
        raise InputError(
            f"'{path.stem}' cannot name a world. Use letters, digits, spaces, '-' and '_'."
        )
    _write(path, "world", path.stem)


def _write(path: Path, template: str, target: str) -> None:
    from ..files.disk import user_path, write_text
    from ..terminal.progress import command_line

    path = user_path(path)
    if path.suffix != ".py":
        raise InputError(
            f"a {template} is a Python file, so its name ends in .py: {path} does not."
        )
    if os.path.lexists(path):
        raise InputError(f"{path} already exists, and was left as it is. Choose another name.")
    write_text(path, asset_text(f"templates/{template}.py.txt").replace("WORLD_NAME", target))
    command = command_line("play", target, "--mod", str(path))
    say(f"Wrote {path}. Run this, then edit the file and save it:\n  {command}")
