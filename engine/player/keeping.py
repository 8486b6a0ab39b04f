"""Where the game puts what it keeps: the player's files, autosaves and rescue saves."""

import time
from pathlib import Path

from ..ecs.snapshot import Snapshot
from ..files.disk import unused_path
from ..files.saves import write_save
from ..folders import output_folder, state_folder
from ..naming import file_stem

_AUTOSAVES_KEPT = 3


def _stamped(folder: Path, world: str, suffix: str) -> Path:
    return unused_path(folder / f"{file_stem(world)}-{time.strftime('%Y%m%d-%H%M%S')}{suffix}")


def new_output(world: str, suffix: str) -> Path:
    return _stamped(output_folder(), world, suffix)


def new_rescue(world: str) -> Path:
    return _stamped(state_folder() / "rescued", world, ".world")


def _newest_first(folder: Path, world: str | None) -> list[Path]:
    saves = folder.glob(f"{file_stem(world)}-[0-9]*.world" if world else "[!.]*.world")
    return sorted(saves, key=lambda path: path.stat().st_mtime_ns, reverse=True)


def latest_save(world: str, elsewhere: Path | None) -> Path | None:
    """`elsewhere` is a save that the player gave a name of their own."""
    own = (output_folder() / f"{file_stem(world)}.world", elsewhere)
    saves = [*_newest_first(output_folder(), world), *(p for p in own if p and p.exists())]
    return max(saves, key=lambda path: path.stat().st_mtime_ns, default=None)


def autosaves(world: str | None = None) -> list[Path]:
    return _newest_first(state_folder() / "autosaves", world)


def autosave(snapshot: Snapshot) -> None:
    world = snapshot.facts["world"]
    write_save(snapshot, _stamped(state_folder() / "autosaves", world, ".world"))
    for old in autosaves(world)[_AUTOSAVES_KEPT:]:
        old.unlink(missing_ok=True)
