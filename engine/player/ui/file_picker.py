"""A small file dialogue that works alike on every system."""

import os
from pathlib import Path

from imgui_bundle import ImVec2, imgui
from imgui_bundle import icons_fontawesome_6 as icons

from ...errors import printable
from ...files.disk import reason
from ...folders import output_folder
from ..game import FileQuestion, Game
from . import theme
from .widgets import is_entered, paragraph, text_field, toggle, verbatim

_ENTRY = imgui.SelectableFlags_.allow_double_click | imgui.SelectableFlags_.no_auto_close_popups


class FilePicker:
    def __init__(self, game: Game) -> None:
        self._game = game
        self._question: FileQuestion | None = None
        self._folder, self._name = output_folder(), ""
        self._entries: list[tuple[str, bool]] = []
        self._problem = ""

    def draw(self) -> None:
        question = self._game.file_question
        if question and question is not self._question:
            self._question, self._name = question, question.save_as or ""
            self._enter(self._folder)
            imgui.open_popup("###files")
        imgui.set_next_window_size(ImVec2(560, 400), imgui.Cond_.appearing)
        imgui.set_next_window_size_constraints(ImVec2(300, 200), imgui.get_io().display_size)
        imgui.set_next_window_pos(imgui.get_io().display_size * 0.5, pivot=(0.5, 0.5))
        if imgui.begin_popup_modal(f"{question.title if question else ''}###files")[0]:
            chosen = self._browse(question) if question else None
            if chosen or not question:
                self._game.file_question = None
                imgui.close_current_popup()
            imgui.end_popup()
            if chosen and question:
                question.then(chosen)

    def _enter(self, folder: Path) -> None:
        assert self._question is not None
        suffix, self._folder, self._problem = self._question.suffix.lower(), folder, ""
        try:
            found = [(entry.name, entry.is_dir()) for entry in os.scandir(folder)]
        except OSError as error:
            found, self._problem = [], reason(error) * folder.exists()
        shown = [(n, d) for n, d in found if n[0] != "." and (d or n.lower().endswith(suffix))]
        self._entries = [("..", True), *sorted(shown, key=lambda e: (not e[1], e[0].casefold()))]

    def _browse(self, question: FileQuestion) -> Path | None:
        paragraph(f"{printable(str(self._folder))}  {self._problem}", theme.MUTED)
        confirmed = False
        imgui.begin_child("entries", ImVec2(0, -2 * imgui.get_frame_height_with_spacing() - 4))
        for name, is_folder in self._entries:
            icon = icons.ICON_FA_FOLDER if is_folder else icons.ICON_FA_FILE
            text = f"{icon}  {verbatim(printable(name))}"
            if imgui.selectable(text, name == self._name, _ENTRY)[0]:
                if is_folder:
                    self._enter((self._folder / name).resolve())
                else:
                    self._name, confirmed = printable(name), imgui.is_mouse_double_clicked(0)
        imgui.end_child()

        if imgui.is_window_appearing():
            imgui.set_keyboard_focus_here()
        self._name = text_field("##name", "A name, or a whole path", self._name)
        confirmed |= is_entered()
        path = self._folder / os.path.expanduser(self._name.strip().strip('"'))
        if os.path.isdir(path):
            if confirmed:
                self._name = ""
                self._enter(path.resolve())
            confirmed, path = False, self._folder
        elif question.save_as is not None and path.suffix.lower() != question.suffix.lower():
            path = path.with_name(path.name + question.suffix)

        # Replacing a file takes a click on a button that says so: Enter is not enough.
        replaces = question.save_as is not None and os.path.isfile(path)
        verb = "Replace it" if replaces else "Open" if question.save_as is None else "Save"
        pressed = toggle(f"{verb}###confirm", True, "#b5432a" if replaces else theme.CHOSEN)
        imgui.same_line()
        if imgui.button("Cancel"):
            self._game.file_question = None
        return path if path != self._folder and (pressed or (confirmed and not replaces)) else None
