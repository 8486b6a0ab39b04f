"""The end of a mission: won or lost, the score, the lesson, and what to do next."""

import os
import time
from dataclasses import replace

from imgui_bundle import ImVec2, imgui
from imgui_bundle import icons_fontawesome_6 as icons

from ...missions.referee import Mission
from ..film_editor import FilmEditor
from ..game import Game
from ..layout import Area
from ..request import Request
from . import theme
from .widgets import (
    call_to_action,
    card,
    centred,
    corners_of,
    font,
    hint,
    paragraph,
    section,
    strong,
)

_WIDTH, _COUNTING_SECONDS = 460, 0.9


class Verdict:
    def __init__(self, game: Game, editor: FilmEditor) -> None:
        self._game, self._editor = game, editor
        self._since = 0.0
        self._name, self._tries = "", 0

    def draw(self, area: Area) -> None:
        game, mission = self._game, self._game.now.mission
        if mission and mission.terms.name != self._name:
            self._name, self._tries = mission.terms.name, 0
            game.shelves.restock()
        if not mission or game.in_mission or not game.verdict_shown:
            self._since = time.monotonic()
            return
        age = min((time.monotonic() - self._since) / _COUNTING_SECONDS, 1)
        imgui.get_background_draw_list().add_rect_filled(*corners_of(area), int(110 * age) << 24)
        middle, padding = ImVec2(*area.middle), ImVec2(22, 18)
        with card("verdict", middle, ImVec2(0.5, 0.5), _WIDTH, padding, in_front=True):
            self._banner(mission, age)
            hints, is_won = mission.terms.hints or [""], mission.verdict == "won"
            if text := mission.terms.lesson if is_won else hints[self._tries % len(hints)]:
                section("The lesson" if is_won else "A hint")
                imgui.set_next_window_size_constraints(ImVec2(0, 0), ImVec2(1e4, area.height / 4))
                imgui.begin_child("lesson", child_flags=imgui.ChildFlags_.auto_resize_y)
                paragraph(text.strip())
                imgui.end_child()
            imgui.dummy(ImVec2(0, 6))
            self._buttons(mission)

    def _banner(self, mission: Mission, age: float) -> None:
        game, is_won = self._game, mission.verdict == "won"
        canvas, width = imgui.get_window_draw_list(), imgui.get_content_region_avail().x
        top = imgui.get_cursor_screen_pos() + ImVec2(width / 2, 0)
        colour, badge = theme.WARNING if is_won else theme.MUTED, top + ImVec2(0, 38)
        for radius, opacity in ((32 + 12 * age, "14"), (32, "30")):
            canvas.add_circle_filled(badge, radius, theme.ink(colour + opacity))
        has_failed = any(standing.met for standing in mission.state.failures)
        lost = icons.ICON_FA_SKULL if has_failed else icons.ICON_FA_HOURGLASS_END
        with font(38):
            centred(icons.ICON_FA_TROPHY if is_won else lost, badge, colour)
        is_watched = game.now.initial_view.request.is_replay
        title = f"{'Replay' if is_watched else 'Mission'} {mission.verdict}"
        with strong(26):
            centred(title, top + ImVec2(0, 102))
        imgui.dummy(ImVec2(0, 118))
        reason = mission.state.reason
        imgui.set_cursor_pos_x(22 + max(width - imgui.calc_text_size(reason).x, 0) / 2)
        paragraph(reason, theme.MUTED)
        top.y, score = imgui.get_cursor_screen_pos().y, mission.state.score
        with strong(34):
            centred(f"{round(score * (1 - (1 - age) ** 3))}", top + ImVec2(0, 22), colour)
        best = game.session.results.get(mission.terms.name)
        note = f"Your best is {best.score}" if best and best.won else ""
        note = "Your best so far" if best == (True, score) and not is_watched else note
        note = f"points of 1,000{'  ·  ' * bool(note)}{note}"
        with font(13):
            centred(note, top + ImVec2(0, 50), theme.MUTED)
        imgui.dummy(ImVec2(width, 58))
        hint(
            "A win scores 500, and up to 500 more for the time and the budget that are left. "
            "A loss scores up to 400, for how near the goals were."
        )

    def _buttons(self, mission: Mission) -> None:
        game, width = self._game, imgui.get_content_region_avail().x
        is_watched = game.now.initial_view.request.is_replay
        goes_on = mission.verdict == "won" and not is_watched
        again = f"{icons.ICON_FA_ROTATE_LEFT}  {'Try it yourself' if is_watched else 'Try again'}"
        if call_to_action(f"{again}###again", width / 2 - 3, not goes_on):
            self._tries += 1
            game.retry()
        imgui.same_line()
        listed = game.shelves.missions
        here = next((n for n, one in enumerate(listed) if one.target == self._name), -1)
        won = {target for target, result in game.session.results.items() if result.won}
        others = listed[here + 1 :] + listed[: max(here, 0)]
        later = [one for one in others if one.target not in won]
        text = "Next mission" if later else "All missions"
        if call_to_action(f"{text}  {icons.ICON_FA_ARROW_RIGHT}###next", width / 2 - 3, goes_on):
            if later:
                game.open(Request(later[0].target))
            else:
                game.bring_panel("missions")
        hint(later[0].terms.mission if later else "")
        width = (width - 12) / 3
        renders = self._editor.renders
        text = f"Filming: {renders[-1].share:.0%}" if renders else "Film it"
        if call_to_action(f"{icons.ICON_FA_FILM}  {text}###film", width) and not renders:
            self._editor.film_attempt(mission)
        hint("Make a video of this attempt, and keep its replay")
        imgui.same_line()
        self.solution_button(f"{icons.ICON_FA_EYE}  A solution", width)
        imgui.same_line()
        if call_to_action(f"{icons.ICON_FA_SEEDLING}  Stay here###stay", width):
            game.verdict_shown = False
        hint("Look around, and play on with every tool")

    def solution_button(self, text: str, width: float) -> None:
        game, name = self._game, self._name
        listed = (one.solution for one in game.shelves.missions if one.target == name)
        path = next(listed, os.path.splitext(name)[0] + ".replay")
        exists = bool(path and os.path.isfile(path))
        imgui.begin_disabled(not exists)
        if call_to_action(f"{text}###solution", width):
            view = replace(game.now.initial_view.view, paused=False)
            game.open(Request(str(path), keeps_example=True, view=view))
        hint("Watch a game that wins" if exists else "This mission comes with no solution")
        imgui.end_disabled()
