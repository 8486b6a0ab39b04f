"""Where the game puts what it keeps: the player's files, autosaves and rescue saves."""

import contextlib
import re
import time
import traceback
from pathlib import Path

from ..ecs.simulation import Simulation
from ..ecs.snapshot import Snapshot
from ..errors import InputError
from ..files.disk import unused_path, write_text
from ..files.saves import write_save
from ..folders import output_folder, state_folder

_AUTOSAVES_KEPT = 3


def file_stem(text: str) -> str:
    """Any script is kept; only what a file system would refuse or misread goes."""
    stem = re.sub(r'[\x00-\x20<>:"/\\|?*.]+', "-", text).strip("-")[:60].lower() or "untitled"
    return f"{stem}-1" if re.fullmatch(r"con|prn|aux|nul|(com|lpt)\d", stem) else stem


def _stamped(folder: Path, world: str, suffix: str) -> Path:
    return unused_path(folder / f"{file_stem(world)}-{time.strftime('%Y%m%d-%H%M%S')}{suffix}")


def new_output(world: str, suffix: str) -> Path:
    return _stamped(output_folder(), world, suffix)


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


def rescue(sim: Simulation | None, error: BaseException) -> str:
    """Leave a save and a report after an unexpected error, and say where."""
    save = _stamped(state_folder() / "rescued", sim.world.name if sim else "game", ".world")
    report, left = save.with_suffix(".txt"), []
    facts = f"{sim.world.name}/{sim.preset}, seed {sim.seed}, tick {sim.tick}\n" if sim else ""
    with contextlib.suppress(InputError):
        write_text(report, facts + "".join(traceback.format_exception(error)))
        left.append(f"a report in {report}")
    if sim:
        with contextlib.suppress(Exception):
            sim.save(save)
            left.append(f"a rescue save in {save}")
    return f"There is {' and '.join(left)}." if left else ""
