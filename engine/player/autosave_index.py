"""The autosaves on disk: which are games to continue, and which may go when there are too many.

Each autosave's name says which one it follows. One that nothing follows is a game's last, or an
abandoned end. So several games can share the folder, with no lock and no index to fall behind.
"""

import contextlib
import functools
import re
import secrets
import time
import zlib
from pathlib import Path
from typing import Any, NamedTuple

from ..ecs.snapshot import Snapshot
from ..errors import InputError
from ..files.saves import SAVE_FORMAT, SAVE_VERSION, open_archive, write_save
from ..naming import label
from . import save_paths
from .view_state import ViewState

BUDGET_BYTES = 2 << 30
"""For all but the last autosave of each game."""
MOST_ENDS = 100
_KEPT_OF_A_GAME = 3
_DAY_SECONDS = 86_400


class Notes(NamedTuple):
    """What an autosave says of its game. One from the first release says nothing."""

    title: str
    tick: int = 0
    why: str = ""
    seconds: float = 0
    pace: float | None = None
    view_state: ViewState | None = None


@functools.lru_cache(maxsize=4096)  # an autosave is never rewritten
def read_notes(path: Path) -> Notes:
    try:
        with open_archive(path, SAVE_FORMAT, SAVE_VERSION) as archive:
            manifest = archive.manifest
            notes = manifest.get("game", {})
            return Notes(
                str(notes.get("title") or label(manifest["preset"] or manifest["world"]))[:200],
                int(manifest["tick"]),
                str(notes.get("why", ""))[:200],
                float(notes.get("seconds", 0)),
                min(max(float(notes["pace"]), 0.1), 1e6) if notes.get("pace") else None,
                ViewState.from_data(notes.get("view")),
            )
    except InputError:
        return Notes(path.stem)


def _token(path: Path) -> str:
    return f"{zlib.crc32(path.stem.encode(errors='replace')):08x}"


def _follows(path: Path) -> str | None:
    return match[1] if (match := re.search(r"-after-([0-9a-f]{8})$", path.stem)) else None


def is_end(path: Path) -> bool:
    return path.stem.endswith("-end")


def to_continue(world: str | None = None) -> list[Path]:
    """Each game's last autosave and then the abandoned ends, the newest first."""
    paths = save_paths.autosaves(world)
    followed = set(map(_follows, paths))
    return sorted((path for path in paths if _token(path) not in followed), key=is_end)


def with_earlier(*paths: Path) -> list[list[Path]]:
    """For each autosave: itself, the one that it follows, and so on."""
    by_token = {_token(other): other for other in save_paths.autosaves()}
    lines = [[path] for path in paths]
    for line in lines:
        while (earlier := by_token.get(_follows(line[-1]) or "")) and earlier not in line:
            line.append(earlier)
    return lines


def write_game(state: Snapshot, notes: dict[str, Any], after: Path | None) -> Path:
    path = _write(state, notes, f"-after-{_token(after)}" if after else "")
    for old in reversed(with_earlier(path)[0][_KEPT_OF_A_GAME:]):
        _remove(old)
    return path


def write_end(state: Snapshot, notes: dict[str, Any]) -> Path:
    """The same end, left twice, is kept once."""
    digest = zlib.crc32(repr(state.facts).encode(errors="replace"))
    for array in state.arrays.values():
        digest = zlib.crc32(array.tobytes(), digest)
    ending = f"-{state.tick}-{digest:08x}-end"
    twins = [old for old in save_paths.autosaves(state.facts["world"]) if old.stem.endswith(ending)]
    seconds = max([notes["seconds"], *(read_notes(twin).seconds for twin in twins)])
    path = _write(state, notes | {"seconds": seconds}, ending)
    for twin in set(twins) & set(to_continue()):
        _remove(twin)
    return path


def _write(state: Snapshot, notes: dict[str, Any], ending: str) -> Path:
    path = save_paths.new_autosave(state.facts["world"], f"-{secrets.token_hex(3)}{ending}")
    write_save(Snapshot(state.facts | {"game": notes}, state.arrays), path)
    return path


def delete(path: Path) -> None:
    """A game goes with its earlier autosaves, except those that another game also follows."""
    own, *others = with_earlier(path, *(last for last in to_continue() if last != path))
    for old in reversed(own):
        if not any(old in line for line in others):
            _remove(old)


def fit_budget(spared: Path | None = None) -> None:
    """Earlier autosaves go first, then rescue saves, then the ends with the least play in them."""
    for partial in save_paths.unfinished_autosaves():
        if _age(partial) > _DAY_SECONDS:
            _remove(partial)
    last = to_continue()
    ends = [path for path in last if is_end(path)]
    earlier = [path for path in save_paths.autosaves() if path not in last]
    if (
        len(ends) > MOST_ENDS
        or save_paths.size_of([*ends, *earlier, *save_paths.rescues()]) > BUDGET_BYTES
    ):
        ends.sort(key=lambda path: (path == spared, _worth(path)), reverse=True)
        for path in ends[MOST_ENDS:]:
            _remove(path)
        ranked = [*ends[:MOST_ENDS], *save_paths.rescues(), *earlier]
        excess = save_paths.size_of(ranked) - BUDGET_BYTES
        while excess > 0 and ranked and (path := ranked.pop()) != spared:
            excess -= save_paths.size_of([path])
            _remove(path)


def _worth(end: Path) -> float:
    return (read_notes(end).seconds + 1) / (_age(end) + _DAY_SECONDS)


def _age(path: Path) -> float:
    return max(time.time() - save_paths.written_at(path) / 1e9, 0)


def _remove(path: Path) -> None:
    with contextlib.suppress(OSError):  # another game may have got there first
        path.unlink()
