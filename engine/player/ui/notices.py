"""What appears over the world for a while: messages, progress, the welcome and an experiment."""

import time

from imgui_bundle import ImVec2, imgui
from imgui_bundle import icons_fontawesome_6 as icons

from .. import save_paths
from ..game import Game
from ..pointer import Area
from . import theme
from .widgets import Buttons, font, paragraph

_CARD = (
    imgui.WindowFlags_.no_decoration
    | imgui.WindowFlags_.always_auto_resize
    | imgui.WindowFlags_.no_move
    | imgui.WindowFlags_.no_focus_on_appearing
)
_MOST_MESSAGES = 4


def _begin_card(name: str, area: Area, height_share: float, width: float, flags: int = 0) -> None:
    place = ImVec2(area.left + area.width / 2, area.top + 12 + (area.height - 24) * height_share)
    imgui.set_next_window_pos(place, imgui.Cond_.always, ImVec2(0.5, height_share))
    imgui.set_next_window_size(ImVec2(min(width, area.width - 24), 0))
    imgui.begin(name, None, _CARD | flags)
    imgui.internal.bring_window_to_display_front(imgui.internal.get_current_window())


class Notices:
    def __init__(self, game: Game, buttons: Buttons) -> None:
        self._game, self._buttons = game, buttons
        self._messages: dict[tuple[str, bool], float] = {}
        self._resumable = bool(save_paths.autosaves())

    def draw(self, area: Area) -> None:
        game = self._game
        covered = "gallery" in game.open_panels or game.file_question
        if progress := game.session.progress:
            self._progress(area, *progress)
        elif game.shown and game.interface_shown and not covered:
            if "welcome" in game.open_panels:
                self._welcome(area)
            elif game.experiment:
                self._experiment(area)
        self._draw_messages(area)

    def _progress(self, area: Area, doing: str, share: float) -> None:
        _begin_card("progress", area, 0.5, 420)
        with font(22):
            imgui.text("Animalcule")
        imgui.text(doing)
        imgui.progress_bar(share, ImVec2(-1, 6), "")
        paragraph(
            "A world is compiled for this computer once. Later starts are quick.", theme.MUTED
        )
        imgui.end()

    def _welcome(self, area: Area) -> None:
        _begin_card("welcome", area, 1, 470)
        with font(20):
            imgui.text("Welcome to Animalcule")
        paragraph("This world is alive. Drag across it to join in, and scroll to look closer.")
        self._buttons("gallery", f"{icons.ICON_FA_TABLE_CELLS_LARGE}  All worlds", on=True)
        imgui.same_line()
        self._buttons("notes", f"{icons.ICON_FA_BOOK_OPEN}  What is this?")
        if self._resumable:
            imgui.same_line()
            if imgui.button(f"{icons.ICON_FA_PLAY}  Continue"):
                self._game.resume(None)
        imgui.same_line()
        if imgui.button("Close"):
            self._game.toggle_panel("welcome")
        imgui.end()

    def _experiment(self, area: Area) -> None:
        assert self._game.experiment is not None
        _begin_card("experiment", area, 1, 620)
        paragraph(f"{icons.ICON_FA_FLASK}  {self._game.experiment.title}", theme.ACCENT)
        paragraph(self._game.experiment.text)
        if imgui.small_button("Done"):
            self._game.experiment = None
        imgui.end()

    def _draw_messages(self, area: Area) -> None:
        now, arriving = time.monotonic(), self._game.session.messages
        while arriving:
            text, problem = arriving.popleft()
            self._messages[text, problem] = now + (8 if problem else 3) + len(text) / 50
        recent = list(self._messages.items())[-_MOST_MESSAGES:]
        self._messages = {message: until for message, until in recent if until > now}
        if self._messages:
            width = max(imgui.calc_text_size(text).x for text, _ in self._messages) + 26
            _begin_card("messages", area, 0, min(width, 680), imgui.WindowFlags_.no_inputs)
            for text, problem in self._messages:
                paragraph(text, theme.WARNING if problem else theme.TEXT)
            imgui.end()
