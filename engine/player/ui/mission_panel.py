"""A mission's brief, goals, clock, budget and hints."""

import math
import re

from imgui_bundle import ImVec2, imgui
from imgui_bundle import icons_fontawesome_6 as icons

from ...missions.referee import Mission, Standing
from ...missions.terms import Goal
from ...naming import canonical, counted, label
from ..game import Game
from . import theme
from .parameters import Parameters
from .tool_rail import budget_of, choices_of
from .verdict import Verdict
from .widgets import (
    Buttons,
    call_to_action,
    flow,
    font,
    heading,
    hint,
    meter,
    paragraph,
    section,
    write,
)

_LEVELS = ("A lesson", "Easy", "A puzzle", "Hard", "Very hard")
_FREEDOMS = {"edit": "Editing in the inspector", "restart": "Restarting the world"}
_FOOT, _INDENT = 74, 24


def difficulty(level: int, corner: ImVec2, colour: str = theme.MUTED) -> None:
    """Five pips and a word."""
    canvas = imgui.get_window_draw_list()
    for pip in range(len(_LEVELS)):
        ink = theme.ink(theme.WARNING if pip < level else "#ffffff30")
        canvas.add_circle_filled(corner + ImVec2(4 + 10 * pip, 7), 3.2, ink)
    with font(13):
        write(_LEVELS[level - 1], corner + ImVec2(56, 0), colour)


class MissionPanel:
    def __init__(self, game: Game, buttons: Buttons, verdict: Verdict) -> None:
        self._game, self._buttons, self._verdict = game, buttons, verdict
        self._parameters = Parameters(game)
        self._hints: dict[str, int] = {}
        """How many have been asked for, by mission."""
        self._scrolls = 0

    def draw(self) -> None:
        mission = self._game.now.mission
        assert mission
        terms = mission.terms
        imgui.begin_child(f"terms of {terms.name}", ImVec2(0, -_FOOT))
        heading(terms.mission, 21)
        difficulty(terms.level, imgui.get_cursor_screen_pos())
        imgui.dummy(ImVec2(0, 16))
        paragraph(terms.brief.strip())
        section("Goals" if len(terms.goals) > 1 else "Goal")
        for goal, standing in zip(terms.goals, mission.state.goals, strict=True):
            self._goal(mission, goal, standing)
        if terms.failures:
            section("Ways to lose")
        for goal, standing in zip(terms.failures, mission.state.failures, strict=True):
            colour = theme.DANGER if standing.met or standing.since >= 0 else theme.MUTED
            _bullet(icons.ICON_FA_SKULL, colour, goal.text, colour)
            hint(_signed(standing.reading))
        if mission.verdict == "open":
            self._budget(mission)
        elif mission.verdict == "won" and terms.lesson:
            section("The lesson")
            paragraph(terms.lesson.strip())
        self._draw_hints(mission)
        imgui.end_child()
        self._foot(mission)

    def _now(self, mission: Mission) -> int:
        return self._game.now.frame.tick if mission.verdict == "open" else mission.state.ended

    def _goal(self, mission: Mission, goal: Goal, standing: Standing) -> None:
        holds = standing.since >= 0
        note = "judged at the end" * goal.at_end
        share = standing.progress
        if goal.hold and not standing.met:
            held = min(self._now(mission) - standing.since, goal.hold) * holds
            note, share = f"held {held:,} of {goal.hold:,}", held / goal.hold if holds else share
        colour = theme.GOOD if holds else theme.ACCENT
        icon = icons.ICON_FA_CIRCLE_CHECK if standing.met else icons.ICON_FA_BULLSEYE
        _bullet(icon, colour, goal.text)
        imgui.indent(_INDENT)
        meter(share, colour, _worded(standing.reading), note)
        imgui.unindent(_INDENT)

    def _budget(self, mission: Mission) -> None:
        game, world = self._game, self._game.world
        section("You may use")
        for choice in (one for one in choices_of(world) if mission.allows(one.name)):
            _bullet(choice.icon, choice.colour, label(choice.name))
            hint(choice.help)
            _amount(mission, choice.name)
        allowed = (p for p in world.parameters.values() if mission.allows(p.name))
        for parameter in (p for p in allowed if game.allows_setting(p.name)):
            self._parameters.draw([parameter])
            if left := budget_of(mission, parameter.name)[0]:
                imgui.text_disabled(f"Changes left: {left}")
        ways = "forward", "left", "backward", "right"
        keys = " ".join(filter(None, map(game.keymap.key_for, ways)))
        edits = {a.name: a.title for a in world.actions if a not in world.buttons}
        for name, text in {"hold": f"Steering, with {keys}", **_FREEDOMS, **edits}.items():
            if mission.allows(name) and (name not in edits or mission.allowance(name).is_limited):
                _bullet(icons.ICON_FA_KEYBOARD, theme.ACCENT, text)
                _amount(mission, name)
        if any(map(mission.allows, [*edits, *([world.creatures.tool] if world.creatures else [])])):
            self._panels()

    def _panels(self) -> None:
        """Those in which a creature is made or chosen."""
        game = self._game
        own = [p for p in game.world.panels if not p.source.startswith(__package__)]
        for panel in (panel for panel in own if not panel.opens_on_select):
            command = f"panel.{canonical(panel.title)}"
            self._buttons(command, panel.title, panel.title in game.open_panels)
            flow("Bestiary")
        if game.world.creatures and game.allows(game.world.creatures.tool):
            self._buttons("bestiary", "Bestiary")
        else:
            imgui.new_line()

    def _draw_hints(self, mission: Mission) -> None:
        hints = mission.terms.hints[: self._hints.get(mission.terms.name, 0)]
        if hints:
            section("Hints")
        for text in hints:
            _bullet(icons.ICON_FA_LIGHTBULB, theme.WARNING, text)
        if self._scrolls:  # the new height is known only in the next frame
            self._scrolls -= 1
            imgui.set_scroll_here_y(1)

    def _foot(self, mission: Mission) -> None:
        game, terms, left = self._game, mission.terms, mission.deadline - self._now(mission)
        seconds = math.ceil(left / game.natural_pace)
        colour = theme.DANGER if left < terms.ticks / 5 else theme.WARNING
        clock = f"{icons.ICON_FA_HOURGLASS_HALF}  {seconds // 60}:{seconds % 60:02} left"
        meter(left / terms.ticks, colour, clock, counted(left, "tick"))
        imgui.spacing()
        width, paused = imgui.get_content_region_avail().x - 2 * 84, game.session.paused
        if mission.verdict != "open":
            text = f"{mission.verdict.capitalize()}: {mission.state.score}"
            game.verdict_shown |= call_to_action(f"{text}###verdict", width, is_main=True)
        else:
            text = "Pause" if not paused else "Start" if left == terms.ticks else "Go on"
            icon = icons.ICON_FA_PLAY if paused else icons.ICON_FA_PAUSE
            if call_to_action(f"{icon}  {text}###start mission", width, is_main=paused):
                game.session.paused = not paused
            hint("Tools work while the clock is stopped, too." * paused)
        imgui.same_line()
        asked = self._hints.get(terms.name, 0)
        if asked < len(terms.hints):
            if call_to_action(f"{icons.ICON_FA_LIGHTBULB}  Hint###hint", 78):
                self._hints[terms.name], self._scrolls = asked + 1, 2
            hint(f"Show hint {asked + 1} of {len(terms.hints)}. It costs nothing.")
        else:
            self._verdict.solution_button("Solution", 78)
        imgui.same_line()
        if call_to_action(f"{icons.ICON_FA_ROTATE_LEFT}  Retry###retry", 78):
            game.retry()


def _worded(reading: str) -> str:
    reached = re.sub(r"\(>= ([\d,]+)\)", r"of \1", reading)
    return _signed(re.sub(r"\((\S+ \S+)\)", r"(needs \1)", reached).replace("needs == ", "needs "))


def _signed(reading: str) -> str:
    return reading.replace(">=", "≥").replace("<=", "≤").replace("==", "=").replace("!=", "≠")


def _bullet(icon: str, colour: str, text: str, text_colour: str = theme.TEXT) -> None:
    write(icon, imgui.get_cursor_screen_pos(), colour)
    imgui.indent(_INDENT)
    paragraph(text, text_colour)
    imgui.unindent(_INDENT)


def _amount(mission: Mission, name: str) -> None:
    """At the right of the last line."""
    left, share = budget_of(mission, name)
    text = f"{left} left" if left else "no limit"
    imgui.same_line()
    spare = imgui.get_content_region_avail().x - imgui.calc_text_size(text).x
    imgui.set_cursor_pos_x(imgui.get_cursor_pos_x() + spare)
    imgui.text_colored(theme.colour(theme.WARNING if left and share else theme.MUTED), text)
