"""The gallery's list of one world's games to continue."""

import time
from pathlib import Path
from typing import NamedTuple

from imgui_bundle import icons_fontawesome_6 as icons
from imgui_bundle import imgui

from .. import autosave_index, save_paths
from ..game import Game
from .widgets import hint

_ROWS_AT_FIRST = 4


class _Row(NamedTuple):
    path: Path
    notes: autosave_index.Notes
    details: str


def _row(path: Path, *earlier: Path) -> _Row:
    notes = autosave_index.read_notes(path)
    when = time.strftime("%d %b %Y, %H:%M", time.localtime(save_paths.written_at(path) / 1e9))
    megabytes = save_paths.size_of([path, *earlier]) / (1 << 20)
    details = (f"tick {notes.tick:,}", notes.why, when, f"{max(megabytes, 0.1):,.1f} MB")
    return _Row(path, notes, "  ·  ".join(filter(None, details)))


class GameList:
    """Making one reads the disk, so do it off the window's thread."""

    def __init__(self, world: str, game: Game) -> None:
        self._game = game
        self._rows = [
            _row(*line) for line in autosave_index.with_earlier(*autosave_index.to_continue(world))
        ]
        self._all_shown = False
        self._to_delete: Path | None = None

    def __bool__(self) -> bool:
        return bool(self._rows)

    def draw(self) -> None:
        longest = max(self._rows, key=lambda row: row.notes.tick, default=None)
        shown = [
            row
            for number, row in enumerate(self._rows)
            if self._all_shown or number < _ROWS_AT_FIRST or row is longest
        ]
        hidden = len(self._rows) - len(shown)
        for row in shown:
            self._draw_row(row)
        if hidden and imgui.small_button(f"{hidden} more###more games"):
            self._all_shown = True

    def _draw_row(self, row: _Row) -> None:
        name = row.path.name
        icon = icons.ICON_FA_CODE_BRANCH if autosave_index.is_end(row.path) else icons.ICON_FA_PLAY
        if imgui.button(f"{icon}###{name}", imgui.ImVec2(30, 0)):
            self._game.resume(row.path)
        hint(f"Continue from {row.path}")
        imgui.same_line()
        imgui.text_unformatted(row.notes.title)
        imgui.same_line(spacing=14)
        imgui.text_disabled(row.details)
        imgui.same_line(spacing=14)
        if self._to_delete != row.path:
            if imgui.small_button(f"{icons.ICON_FA_TRASH_CAN}###delete {name}"):
                self._to_delete = row.path
            hint("Delete this game")
            return
        if imgui.small_button("Keep"):  # under the pointer, so that a double click deletes nothing
            self._to_delete = None
        imgui.same_line()
        if imgui.small_button("Delete for good"):
            autosave_index.delete(row.path)
            self._rows = [other for other in self._rows if other is not row]
