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
from .widgets import button, fitted, paragraph, strong, verbatim

_ROWS_AT_FIRST, _COLUMNS, _TITLE_WIDTH = 4, 6, 220


class _Row(NamedTuple):
    path: Path
    notes: autosave_index.Notes
    details: tuple[str, ...]
    written: float


def _row(path: Path, *earlier: Path) -> _Row:
    notes = autosave_index.read_notes(path)
    written = save_paths.written_at(path) / 1e9
    when = time.strftime("%d %b %Y, %H:%M", time.localtime(written))
    size = f"{max(save_paths.size_of([path, *earlier]) / (1 << 20), 0.1):,.1f} MB"
    return _Row(path, notes, (f"tick {notes.tick:,}", when, size, notes.why), written)


class Games:
    def __init__(self, game: Game) -> None:
        self._game = game
        self.by_world: dict[str, list[_Row]] = {}
        """A fresh reading may replace them between any two clicks."""
        self._read_for: object = None
        self._shown_whole: set[str] = set()
        self._to_delete: Path | None = None

    @property
    def latest(self) -> str:
        """A few words on the game that Continue opens, which is another than the present one."""
        present = (stage := self._game.session.stage) and stage.autosave
        rows = [row for rows in self.by_world.values() for row in rows if row.path != present]
        rows.sort(key=lambda row: (autosave_index.is_end(row.path), -row.written))
        return "  ·  ".join([rows[0].notes.title, *rows[0].details[:2]]) if rows else ""

    def update(self, is_due: bool) -> None:
        """Reads the disk again, on a thread of its own, if there may be news."""
        shelves = self._game.shelves
        names = [shelf.world.name for shelf in shelves.worlds]
        names += [example.target.rpartition("/")[2] for example in shelves.examples]
        if (state := (names, self._game.session.autosaver.written)) != self._read_for or is_due:
            self._read_for = state
            threading.Thread(target=self._read, args=[state, names], daemon=True).start()

    def _read(self, state: object, names: list[str]) -> None:
        lines = (autosave_index.with_earlier(*autosave_index.to_continue(name)) for name in names)
        found = dict(zip(names, ([_row(*line) for line in own] for own in lines), strict=True))
        self.by_world = found if state is self._read_for else self.by_world

    def draw(self) -> None:
        paragraph("Each game is saved by itself, and comes back as you left it.", theme.MUTED)
        paragraph("There is none yet." * (not any(self.by_world.values())))
        titles = {shelf.world.name: shelf.world.heading for shelf in self._game.shelves.worlds}
        if imgui.begin_table("games", _COLUMNS, imgui.TableFlags_.sizing_fixed_fit):
            for world, rows in self.by_world.items():
                if rows:
                    self._draw_world(world, titles.get(world, label(world)), rows)
            imgui.end_table()

    def _draw_world(self, world: str, title: str, rows: list[_Row]) -> None:
        _begin_row()
        with strong(20):
            imgui.text(title)
        longest = max(rows, key=lambda row: row.notes.tick)
        shown = [
            row for number, row in enumerate(rows) if number < _ROWS_AT_FIRST or row is longest
        ]
        for row in list(rows) if world in self._shown_whole else shown:
            self._draw_row(row, rows)
        if world not in self._shown_whole and len(rows) > len(shown):
            _begin_row()
            if imgui.small_button(f"{len(rows) - len(shown)} more###more of {world}"):
                self._shown_whole.add(world)

    def _draw_row(self, row: _Row, rows: list[_Row]) -> None:
        _begin_row()
        name = row.path.name
        icon = icons.ICON_FA_CODE_BRANCH if autosave_index.is_end(row.path) else icons.ICON_FA_PLAY
        text = f"{icon}  {verbatim(fitted(row.notes.title, _TITLE_WIDTH))}###{name}"
        if button(text, f"Continue from {row.path}", first=True):
            self._game.resume(row.path)
        for detail in row.details:
            imgui.table_next_column()
            imgui.text_disabled(f"{detail}   ")
        imgui.table_next_column()
        if self._to_delete != row.path:
            if button(f"{icons.ICON_FA_TRASH_CAN}###delete {name}", "Delete this game", first=True):
                self._to_delete = row.path
            return
        if imgui.button("Keep"):  # under the pointer, so that a double click deletes nothing
            self._to_delete = None
        imgui.same_line()
        if imgui.button("Delete for good"):
            autosave_index.delete(row.path)
            rows.remove(row)
            self._read_for = None  # a reading that is under way may still have it


def _begin_row() -> None:
    imgui.table_next_row()
    imgui.table_next_column()
