"""The panels' frames: dragging one out of a dock or into one, folding it and resizing it."""

import contextlib
from collections.abc import Callable, Iterator, Mapping
from dataclasses import asdict, replace
from typing import NamedTuple

from imgui_bundle import ImVec2, imgui
from imgui_bundle import icons_fontawesome_6 as icons

from ..game import Game
from ..layout import FLOATING, GAP, HEADER, LEAST_WIDTH, LEFT, RIGHT, Area, Place, arrange
from . import theme
from .tool_icons import icon_named
from .widgets import CARD, NO_SCROLLING, fitted, hint, place_window, strong, styled, write

_EDGE, _GRIP, _LEAST_HEIGHT = 70, 16, 120
MISSION = "mission"
"""This panel has a dock to itself."""


class Dockable(NamedTuple):
    title: str
    icon: str
    draw: Callable[[], None]
    size: tuple[int, int]
    anchor: tuple[float, float]
    """It is first docked on the side that this is nearer to."""


class Docks:
    def __init__(self, game: Game) -> None:
        self._game = game
        kept = game.preferences.get("panels")
        rows = kept.items() if isinstance(kept, dict) else ()
        self._places = {name: place for name, row in rows if (place := Place.from_data(row))}
        self._room = nowhere = Area(0, 0, 1, 1)
        self.arrangement = arrange({}, nowhere, nowhere)
        self._dragged: tuple[str, ImVec2] | None = None
        """With the point of it that is held."""

    def reset(self) -> None:
        self._places.clear()
        self._keep()

    def _keep(self) -> None:
        self._game.prefer(panels={name: asdict(place) for name, place in self._places.items()})

    def lay_out(self, panels: Mapping[str, Dockable], stage: Area, room: Area) -> Area:
        """Returns what is left for the world."""
        game, self._room = self._game, room
        for name in panels.keys() - self._places.keys():
            size, (x, y) = panels[name].size, (min(max(a, 0), 1) for a in panels[name].anchor)
            self._places[name] = Place(LEFT if x < 0.5 else RIGHT, *size, x, y)
        if game.raised in panels:
            self._places[game.raised].folded = False
        places = {name: self._places[name] for name in panels}
        if (taken := MISSION in places and places[MISSION].side) in (LEFT, RIGHT):
            other = RIGHT if taken == LEFT else LEFT
            for name, place in places.items():
                if name != MISSION and place.side == taken:
                    places[name] = replace(place, side=other)
        if not imgui.is_mouse_down(imgui.MouseButton_.left) and not imgui.is_any_item_active():
            self._dragged = None
        self.arrangement = arrange(places, stage, room, game.following and not self._dragged)
        return self.arrangement.world

    @contextlib.contextmanager
    def frame(
        self, name: str, panel: Dockable, close: Callable[[], object] | None
    ) -> Iterator[bool]:
        """Gives whether the panel is unfolded, and so to be filled."""
        area, side = self.arrangement.panels[name], self.arrangement.sides[name]
        place_window(area)
        if side == FLOATING and name == self._game.raised:
            imgui.set_next_window_focus()
        with styled(window_padding=ImVec2(0, 0)):
            imgui.begin(name, None, CARD | NO_SCROLLING)
        self._header(name, panel, area, side, close)
        if is_unfolded := area.height > HEADER:
            imgui.set_cursor_pos(ImVec2(0, HEADER))
            imgui.begin_child("body", ImVec2(0, 0), imgui.ChildFlags_.always_use_window_padding)
        yield is_unfolded
        if is_unfolded:
            imgui.end_child()
            self._grip(name, area, side)
        imgui.end()

    def _header(
        self, name: str, panel: Dockable, area: Area, side: str, close: Callable[[], object] | None
    ) -> None:
        place, corner = self._places[name], ImVec2(area.left, area.top)
        canvas, is_folded = imgui.get_window_draw_list(), area.height == HEADER
        corners = 0 if is_folded else imgui.ImDrawFlags_.round_top
        far = corner + ImVec2(area.width - 1, HEADER - 1)
        canvas.add_rect_filled(corner + ImVec2(1, 1), far, theme.ink(theme.FIELD), 9, corners)
        write(icon_named(panel.icon), corner + ImVec2(12, 8), theme.ACCENT)
        with strong():
            write(fitted(panel.title, area.width - 104), corner + ImVec2(36, 8))
        width = area.width - 4 - 28 * (2 if close else 1)
        is_pressed = imgui.invisible_button(f"###header.{name}", ImVec2(width, HEADER))
        hint("Drag to move it, or click to " + ("unfold it" if is_folded else "fold it"))
        if imgui.is_item_active() and imgui.is_mouse_dragging(imgui.MouseButton_.left):
            self._drag(name, area)
        elif imgui.is_item_deactivated() and self._dragged:
            place.side, self._dragged = self._side_under_mouse(), None
            self._keep()
        elif is_pressed:
            place.folded = not is_folded
            if is_folded and name != MISSION:
                self._game.bring_panel(name)
        is_floating = place.side == FLOATING
        icon = icons.ICON_FA_THUMBTACK if is_floating else icons.ICON_FA_WINDOW_RESTORE
        if _small_button(icon, f"dock.{name}", "Dock it" if is_floating else "Let it float"):
            place.side = (LEFT if place.x < 0.5 else RIGHT) if is_floating else FLOATING
            place.x = place.x if is_floating else 0.15 if side == LEFT else 0.85
            self._keep()
        if close and _small_button(icons.ICON_FA_XMARK, f"close.{name}", "Close it"):
            close()

    def _side_under_mouse(self) -> str:
        """A dock takes a panel that is dropped on it, or at its edge of the window."""
        x, room, world = imgui.get_mouse_pos().x, self._room, self.arrangement.world
        if x < max(room.left + _EDGE, world.left):
            return LEFT
        return RIGHT if x > min(room.right - _EDGE, world.right) else FLOATING

    def _drag(self, name: str, area: Area) -> None:
        place, room, mouse = self._places[name], self._room, imgui.get_mouse_pos()
        if not self._dragged:
            held = mouse - imgui.get_mouse_drag_delta() - ImVec2(area.left, area.top)
            self._dragged, place.side = (name, held), FLOATING
        self._float_at(place, mouse - self._dragged[1])
        if (side := self._side_under_mouse()) != FLOATING:
            left = room.left if side == LEFT else room.right - place.width
            corners = ImVec2(left, room.top), ImVec2(left + place.width, room.bottom)
            canvas = imgui.get_foreground_draw_list()
            canvas.add_rect_filled(*corners, theme.ink(f"{theme.ACCENT}30"), 10)
            canvas.add_rect(*corners, theme.ink(theme.ACCENT), rounding=10, thickness=2)

    def _float_at(self, place: Place, corner: ImVec2) -> None:
        room = self._room
        place.x = min(max((corner.x - room.left) / max(room.width - place.width, 1), 0), 1)
        place.y = min(max((corner.y - room.top) / max(room.height - place.height, 1), 0), 1)

    def _grip(self, name: str, area: Area, side: str) -> None:
        """A floating panel's lower right corner, or a docked one's edge toward the world."""
        corner, size = ImVec2(area.right - _GRIP, area.bottom - _GRIP), ImVec2(_GRIP, _GRIP)
        if side != FLOATING:
            corner = ImVec2(area.right - 3 if side == LEFT else area.left, area.top + HEADER)
            size = ImVec2(3 if side == LEFT else GAP, area.height - HEADER)
        imgui.set_cursor_screen_pos(corner)
        imgui.begin_child("grip", size)  # which lies over the body
        imgui.invisible_button(f"###grip.{name}", size)
        is_lit = imgui.is_item_hovered() or imgui.is_item_active()
        canvas = imgui.get_window_draw_list()
        ink = theme.ink(theme.ACCENT if is_lit else theme.MUTED)
        if side == FLOATING:
            for reach in (4, 9):
                canvas.add_line(corner + ImVec2(reach, 12), corner + ImVec2(12, reach), ink)
        if is_lit:
            cursors = imgui.MouseCursor_
            imgui.set_mouse_cursor(cursors.resize_nwse if side == FLOATING else cursors.resize_ew)
        if imgui.is_item_active() and imgui.is_mouse_dragging(imgui.MouseButton_.left):
            self._resize(name, area, side)
        elif imgui.is_item_deactivated():
            self._keep()
        imgui.end_child()

    def _resize(self, name: str, area: Area, side: str) -> None:
        mouse, room = imgui.get_mouse_pos(), self._room
        x, y = min(max(int(mouse.x), room.left), room.right), min(int(mouse.y), room.bottom)
        width = max(area.right - x if side == RIGHT else x - area.left, LEAST_WIDTH)
        if side == FLOATING:
            place = self._places[name]
            place.width, place.height = width, max(y - area.top, _LEAST_HEIGHT)
            self._float_at(place, ImVec2(area.left, area.top))
            return
        for other in (n for n, its_side in self.arrangement.sides.items() if its_side == side):
            self._places[other].width = width


def _small_button(icon: str, name: str, about: str) -> bool:
    imgui.same_line(spacing=0)
    imgui.set_cursor_pos_y(3)
    with styled(button=theme.CLEAR, text=theme.MUTED):
        is_pressed = imgui.button(f"{icon}###{name}", ImVec2(28, HEADER - 6))
    hint(about)
    return is_pressed
