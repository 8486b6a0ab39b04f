"""The tools down the left edge: a few with icons, and drawers for the rest and for disasters."""

import math
from typing import NamedTuple

from imgui_bundle import ImVec2, imgui
from imgui_bundle import icons_fontawesome_6 as icons

from ...ecs.declarations import Action, Tool
from ...ecs.params import Effect
from ...ecs.world import World
from ...missions.referee import Mission
from ...naming import label
from ..game import SELECT, Game
from ..layout import GAP, Area
from . import theme
from .parameters import LABEL_WIDTH, Parameters
from .sliders import slider_float
from .tool_icons import icon_of
from .widgets import (
    Buttons,
    badge,
    beside,
    box,
    card,
    centred,
    fitted,
    font,
    heading,
    hint,
    is_any_popup_open,
    paragraph,
    styled,
)

_TILE, _PADDING = ImVec2(58, 52), 4
RAIL_WIDTH = int(_TILE.x) + 2 * _PADDING
_MOST_TOOLS, _CARD_WIDTH = 6, 330
_LINGER_SECONDS = 0.5


class Choice(NamedTuple):
    command: str
    name: str
    icon: str
    help: str
    is_disaster: bool = False

    @property
    def colour(self) -> str:
        return theme.DANGER if self.is_disaster else theme.ACCENT


def choices_of(world: World) -> list[Choice]:
    parts: list[tuple[str, Tool | Action]] = [("tool", tool) for tool in world.tools]
    parts += [("action", action) for action in world.buttons]
    return [
        Choice(f"{kind}.{part.name}", part.name, icon_of(part), part.help, bool(part.disaster))
        for kind, part in parts
    ]


def budget_of(mission: Mission, name: str) -> tuple[str, float]:
    """What is left, in a few characters and as a share. The text is empty if there is no limit."""
    left, whole = mission.left(name), mission.allowance(name)
    if 0 < whole.length < math.inf:
        share = left.length / whole.length * (left.uses >= 1)
        return f"{math.ceil(100 * share)}%", share
    if 0 < whole.uses < math.inf:
        return f"{left.uses:,.0f}", left.uses / whole.uses
    return "", 1


class ToolRail:
    def __init__(self, game: Game, buttons: Buttons) -> None:
        self._game, self._buttons, self._parameters = game, buttons, Parameters(game)
        self._options_at: float | None = None
        """The height at which the present tool's card is shown, until the pointer leaves it."""
        self._away = 0.0

    def draw(self, room: Area) -> None:
        game = self._game
        choices = [one for one in choices_of(game.world) if game.allows(one.name)]
        most = max(min(_MOST_TOOLS, int(room.height // _TILE.y) - 2), 1)
        disasters = [one for one in choices if one.is_disaster and not game.in_mission]
        choices = [one for one in choices if one not in disasters]
        shown = [one for one in choices if game.in_mission or one.command.startswith("tool.")]
        shown = shown[: most - (len(choices) > len(shown[:most]))]
        select = Choice(f"tool.{SELECT}", SELECT, icons.ICON_FA_ARROW_POINTER, "")
        with card("tools", ImVec2(GAP, room.top), padding=ImVec2(_PADDING, _PADDING)):
            for choice in (select, *shown):
                if self._tile(choice.command, choice):
                    self._choose(choice, imgui.get_item_rect_min().y)
                if self._options_at is None or choice.name != game.tool:
                    self._buttons.explain(choice.command)
            more = Choice("more tools", "more", icons.ICON_FA_ELLIPSIS, "More tools and actions")
            self._drawer(more, [one for one in choices if one not in shown])
            about = "Disasters. Each can be undone."
            drawer = Choice("disasters", "disasters", icons.ICON_FA_VOLCANO, about, True)
            self._drawer(drawer, disasters)
        if self._away > _LINGER_SECONDS or game.tool == SELECT:
            self._options_at = None
        if (tool := game.current_tool) and self._options_at is not None:
            self._options(tool, ImVec2(room.left, min(self._options_at, room.bottom - 220)))

    def _choose(self, choice: Choice, height: float) -> None:
        was_shown = self._options_at is not None and self._game.tool == choice.name
        self._buttons.run(choice.command)
        is_wanted = choice.command.startswith("tool.") and not was_shown
        self._options_at, self._away = height if is_wanted else None, 0

    def _tile(self, name: str, choice: Choice) -> bool:
        game = self._game
        corner, is_on = imgui.get_cursor_screen_pos(), choice.command == f"tool.{game.tool}"
        with styled(item_spacing=ImVec2(0, 0)):
            is_pressed = imgui.invisible_button(f"###{name}", _TILE)
        if is_on or imgui.is_item_hovered():
            box(corner, _TILE, f"{choice.colour}50" if is_on else "#ffffff18", 7)
        mission = game.now.mission if game.in_mission and "." in choice.command else None
        left, share = budget_of(mission, choice.name) if mission else ("", 1)
        ink = "#ffffff" if is_on else theme.DANGER if choice.is_disaster else theme.PALE
        with font(23):
            centred(choice.icon, corner + ImVec2(_TILE.x / 2, 19), ink if share else theme.RAISED)
        with font(12.5):
            text = fitted(label(choice.name), _TILE.x - 2)
            centred(text, corner + ImVec2(_TILE.x / 2, 41), theme.TEXT if is_on else theme.MUTED)
            if left.endswith("%"):
                start, length = corner + ImVec2(8, _TILE.y - 4), _TILE.x - 16
                for part, fill in ((1, theme.RAISED), (share, theme.WARNING)):
                    box(start, ImVec2(length * part, 3), fill)
            elif left:
                fill = theme.WARNING if share else theme.MUTED
                badge(left, corner + ImVec2(_TILE.x, 0), ImVec2(8, 2), fill)
        return is_pressed

    def _drawer(self, drawer: Choice, choices: list[Choice]) -> None:
        """Its tile shows whichever of its tools is in hand."""
        if not choices:
            return
        in_hand = (one for one in choices if one.command == f"tool.{self._game.tool}")
        if self._tile(drawer.command, next(in_hand, drawer)):
            self._options_at = None
            imgui.open_popup(drawer.command)
        self._buttons.note(drawer.command)
        hint(drawer.help)
        top, most = imgui.get_item_rect_min().y, imgui.get_io().display_size.y - 2 * GAP
        imgui.set_next_window_pos(ImVec2(RAIL_WIDTH + 2 * GAP, top), pivot=ImVec2(0, top / most))
        imgui.set_next_window_size_constraints(ImVec2(0, 0), ImVec2(1e4, most))
        if imgui.begin_popup(drawer.command):
            for choice in choices:
                parts = choice.icon, label(choice.name), choice.help, choice.colour
                if self._buttons.row(choice.command, *parts, width=_CARD_WIDTH + 30):
                    imgui.close_current_popup()
                    self._choose(choice, top)
            imgui.end_popup()

    def _options(self, tool: Tool, corner: ImVec2) -> None:
        game = self._game
        with card("tool options", corner, width=_CARD_WIDTH, in_front=True):
            (x, y), height = imgui.get_mouse_pos(), int(imgui.get_window_height())
            near = Area(0, int(corner.y), int(corner.x + _CARD_WIDTH), height)
            is_used = imgui.is_any_item_active() or is_any_popup_open()
            is_near = is_used or near.holds(x, y, 12) or x < corner.x
            self._away = 0 if is_near else self._away + imgui.get_io().delta_time
            heading(f"{icon_of(tool)}  {label(tool.name)}", 16)
            paragraph(tool.help, theme.MUTED)
            if game.radius is not None:
                beside("Brush radius", imgui.get_cursor_pos_x() + LABEL_WIDTH)
                limits, flags = game.radius_limits, imgui.SliderFlags_.logarithmic
                moved, radius = slider_float("##radius", game.radius, *limits, "%.3g", flags)
                if moved:
                    game.resize_brush(radius)
            own = (game.world.parameters[parameter.name] for parameter in tool.parameters)
            self._parameters.draw(
                p for p in own if p.effect is Effect.TOOL and game.allows_setting(p.name)
            )
