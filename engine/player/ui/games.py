"""The games that can be continued, by world."""

import threading
import time
from pathlib import Path
from typing import NamedTuple

from imgui_bundle import icons_fontawesome_6 as icons
from imgui_bundle import imgui

from ...naming import label
from .. import autosave_index, save_paths
from ..game import Game
from . import theme
from .widgets import heading, hint, paragraph

_ROWS_AT_FIRST = 4


class _Row(NamedTuple):
    path: Path
    notes: autosave_index.Notes
    details: str
    written: float


def _row(path: Path, *earlier: Path) -> _Row:
    notes = autosave_index.read_notes(path)
    written = save_paths.written_at(path) / 1e9
    when = time.strftime("%d %b %Y, %H:%M", time.localtime(written))
    megabytes = save_paths.size_of([path, *earlier]) / (1 << 20)
    details = (f"tick {notes.tick:,}", notes.why, when, f"{max(megabytes, 0.1):,.1f} MB")
    return _Row(path, notes, "  ·  ".join(filter(None, details)), written)


def _rows(world: str) -> list[_Row]:
    return [_row(*line) for line in autosave_index.with_earlier(*autosave_index.to_continue(world))]


class Games:
    def __init__(self, game: Game) -> None:
        self._game = game
        self._lists: dict[str, list[_Row]] = {}
        """By world. A fresh reading may replace them between any two clicks."""
        self._read_for: object = None
        self._all_shown: set[str] = set()
        self._to_delete: Path | None = None

    @property
    def worlds(self) -> list[str]:
        return [world for world, rows in self._lists.items() if rows]

    @property
    def latest(self) -> str:
        """A few words on the game that Continue opens, which is another than the present one."""
        stage = self._game.session.stage
        rows = [row for rows in self._lists.values() for row in rows]
        rows = [row for row in rows if row.path != (stage and stage.autosave)]
        rows.sort(key=lambda row: (autosave_index.is_end(row.path), -row.written))
        return f"{rows[0].notes.title}  ·  {rows[0].details}" if rows else ""

    def update(self, is_due: bool) -> None:
        """Reads the disk again, on a thread of its own, if there may be news."""
        shelves = self._game.shelves
        names = [shelf.world.name for shelf in shelves.worlds]
        names += [example.target.rpartition("/")[2] for example in shelves.examples]
        if (state := (names, self._game.session.autosaver.written)) != self._read_for or is_due:
            self._read_for = state
            threading.Thread(target=self._read, args=[state, names], daemon=True).start()

    def _read(self, state: object, names: list[str]) -> None:
        lists = {name: _rows(name) for name in names}
        self._lists = lists if state is self._read_for else self._lists

    def draw(self) -> None:
        paragraph("Each game is saved by itself, and comes back as you left it.", theme.MUTED)
        paragraph("There is none yet." * (not self.worlds))
        titles = {shelf.world.name: shelf.world.heading for shelf in self._game.shelves.worlds}
        for name, rows in self._lists.items():
            if rows:
                imgui.push_id(name)
                imgui.spacing()
                heading(titles.get(name, label(name)), 20)
                self._draw_list(name, rows)
                imgui.pop_id()

    def _draw_list(self, world: str, rows: list[_Row]) -> None:
        longest = max(rows, key=lambda row: row.notes.tick)
        shown = [
            row
            for number, row in enumerate(rows)
            if world in self._all_shown or number < _ROWS_AT_FIRST or row is longest
        ]
        hidden = len(rows) - len(shown)
        for row in shown:
            self._draw_row(row, rows)
        if hidden and imgui.small_button(f"{hidden} more###more games"):
            self._all_shown.add(world)

    def _draw_row(self, row: _Row, rows: list[_Row]) -> None:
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
            rows.remove(row)
            self._read_for = None  # a reading that is under way may still have it
