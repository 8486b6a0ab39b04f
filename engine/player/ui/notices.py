"""What appears over the world for a while: messages, progress and an experiment's text."""

import time

from imgui_bundle import ImVec2, imgui
from imgui_bundle import icons_fontawesome_6 as icons

from ..game import Game
from ..layout import Area
from . import theme
from .swimmers import draw_swimmers
from .widgets import card, heading, paragraph

_MOST_MESSAGES = 4


def draw_experiment(game: Game, room: Area) -> None:
    assert game.experiment is not None
    foot = ImVec2(room.middle[0], room.bottom)
    with card("experiment", foot, ImVec2(0.5, 1), min(620, room.width)):
        heading(f"{icons.ICON_FA_FLASK}  {game.experiment.title}", 16, theme.ACCENT)
        paragraph(game.experiment.text)
        if imgui.small_button("Done"):
            game.experiment = None


class Notices:
    def __init__(self, game: Game) -> None:
        self._game = game
        self._messages: dict[tuple[str, bool], float] = {}

    def draw(self, area: Area, taken: int) -> None:
        """Messages keep clear of so much as is `taken` on the right."""
        if progress := self._game.session.progress:
            self._progress(area, *progress)
        self._draw_messages(area._replace(width=max(area.width - taken, 320)))

    def _progress(self, area: Area, doing: str, share: float) -> None:
        middle = ImVec2(*area.middle)
        with card("progress", middle, ImVec2(0.5, 0.5), 440, ImVec2(20, 16), in_front=True):
            heading("Animalcule", 26, theme.ACCENT)
            draw_swimmers(170)
            imgui.text(doing)
            imgui.progress_bar(share, ImVec2(-1, 6), "")
            text = "A world is compiled for this computer once. Later starts are quick."
            paragraph(text, theme.MUTED)

    def _draw_messages(self, area: Area) -> None:
        now, arriving = time.monotonic(), self._game.session.messages
        while arriving:
            text, problem = arriving.popleft()
            text = text[0].upper() + text[1:] if text.partition(" ")[0].isalpha() else text
            self._messages[text, problem] = now + (8 if problem else 3) + len(text) / 50
        recent = list(self._messages.items())[-_MOST_MESSAGES:]
        self._messages = {message: until for message, until in recent if until > now}
        if self._messages:
            width = max(imgui.calc_text_size(text).x for text, _ in self._messages) + 26
            is_low = bool(self._game.screen)
            at = ImVec2(area.middle[0], area.bottom - 16 if is_low else 56)
            width = min(width, 680, max(area.width - 24, 300))
            flags = imgui.WindowFlags_.no_inputs
            with card("messages", at, ImVec2(0.5, is_low), width, in_front=True, flags=flags):
                for text, problem in self._messages:
                    paragraph(text, theme.WARNING if problem else theme.TEXT)
