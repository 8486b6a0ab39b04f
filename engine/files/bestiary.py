"""The bestiary: a folder of creatures' files, beside those that come with Animalcule."""

import os
from collections.abc import Callable, Iterable
from pathlib import Path

from ...assets import ASSETS
from ..chronicle.creature import Creature
from ..ecs.world import World
from ..errors import unknown
from ..folders import output_folder
from .creatures import read_creature
from .disk import user_path

SHIPPED = ASSETS / "bestiary"


def bestiary_folder() -> Path:
    return output_folder() / "bestiary"


def find_creature(name: str | os.PathLike[str], worlds: Callable[[], Iterable[World]]) -> Creature:
    """By its path, or by its name in the bestiary."""
    if (path := user_path(name)).exists():
        return read_creature(path, worlds())
    files = {p.stem: p for folder in (SHIPPED, bestiary_folder()) for p in folder.glob("[!.]*")}
    if str(name) not in files:
        raise unknown("file or creature", name, files)
    return read_creature(files[str(name)], worlds())
