"""Where the game puts what it keeps: the player's files, autosaves and rescue saves."""

import contextlib
import re
import time
from collections.abc import Iterable
from pathlib import Path

from ..files.disk import is_same_file, unused_path
from ..folders import output_folder, state_folder
from ..naming import file_stem


def _stamped(folder: Path, world: str, ending: str) -> Path:
    return unused_path(folder / f"{file_stem(world)}-{time.strftime('%Y%m%d-%H%M%S')}{ending}")


def new_output(world: str, suffix: str) -> Path:
    return _stamped(output_folder(), world, suffix)


def new_rescue(world: str) -> Path:
    return _stamped(state_folder() / "rescued", world, ".world")


def new_autosave(world: str, ending: str) -> Path:
    return _stamped(state_folder() / "autosaves", world, f"{ending}.world")


def written_at(path: Path) -> int:
    """In nanoseconds, or 0 for a file that another game has just removed."""
    with contextlib.suppress(OSError):
        return path.stat().st_mtime_ns
    return 0


def size_of(paths: Iterable[Path]) -> int:
    size = 0
    for path in paths:
        with contextlib.suppress(OSError):
            size += path.stat().st_size
    return size


def _newest_first(folder: Path, world: str | None, stamp: str = r"\d{8}-\d{6}") -> list[Path]:
    start = rf"{re.escape(file_stem(world))}-{stamp}" if world else r"[^.]"
    saves = (path for path in folder.glob("*.world") if re.match(start, path.name))
    return sorted(saves, key=written_at, reverse=True)


def latest_save(world: str, elsewhere: Path | None) -> Path | None:
    """`elsewhere` is a save that the player gave a name of their own."""
    own = (output_folder() / f"{file_stem(world)}.world", elsewhere)
    saves = [*_newest_first(output_folder(), world, r"\d"), *(p for p in own if p and p.exists())]
    return max(saves, key=written_at, default=None)


def autosaves(world: str | None = None) -> list[Path]:
    return _newest_first(state_folder() / "autosaves", world)


def unfinished_autosaves() -> list[Path]:
    """What a game is writing now, or was when it was killed."""
    return list((state_folder() / "autosaves").glob(".*.partial.world"))


def is_autosave(path: Path) -> bool:
    return path.suffix == ".world" and is_same_file(path.parent, state_folder() / "autosaves")


def rescues() -> list[Path]:
    return _newest_first(state_folder() / "rescued", None)
