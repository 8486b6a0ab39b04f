"""The bar along the bottom: the controls of time, a timeline to scrub, and the status line."""

import functools
import math
import time

from imgui_bundle import ImVec2, imgui
from imgui_bundle import icons_fontawesome_6 as icons

from ...chronicle.kinds import kinds_told
from ...chronicle.record import Chronicle
from ...naming import label
from ..game import Game
from ..layout import GAP
from ..view_state import SPEEDS
from . import theme
from .sliders import slider_int
from .story_panel import kind_colour
from .widgets import Buttons, box, dropping, fitted, font, hint, menu, toolbar, write, write_to

TIMELINE_HEIGHT, _SPEED_WIDTH = 48, 96
_CHANGES = {
    "undo": icons.ICON_FA_ARROW_ROTATE_LEFT,
    "redo": icons.ICON_FA_ARROW_ROTATE_RIGHT,
    "restart": icons.ICON_FA_ARROWS_ROTATE,
}
_kinds_told = functools.lru_cache(maxsize=1)(kinds_told)


class Timeline:
    def __init__(self, game: Game, buttons: Buttons) -> None:
        self._game, self._button = game, buttons
        self._sampled = (time.monotonic(), 0, 0)
        self._rates = (0.0, 0.0)

    def draw(self) -> None:
        game, button, session = self._game, self._button, self._game.session
        tells = Chronicle in game.world.record_kinds or bool(game.now.story)
        imgui.set_cursor_pos(ImVec2(GAP, 9))
        with toolbar():
            icon = icons.ICON_FA_PLAY if session.paused else icons.ICON_FA_PAUSE
            button("pause", icon, True, theme.CHOSEN if session.paused else theme.FIELD, 66)
            imgui.same_line(spacing=6)
            button("step", icons.ICON_FA_FORWARD_STEP, width=32)
            imgui.same_line()
            button("skip", icons.ICON_FA_FORWARD_FAST, session.skipping, width=32)
            left = imgui.get_item_rect_max().x + 6
            right = imgui.get_window_width() - GAP - 34 * (3 + tells)
            imgui.same_line(right)
            corner = menu(icons.ICON_FA_BELL, "pause on", bool(session.pause_on)) if tells else None
            hint("Pause when the chronicle tells of something" * tells)
            for number, (command, icon) in enumerate(_CHANGES.items()):
                if number or tells:
                    imgui.same_line()
                button(command, icon, width=32)
        if corner and dropping("pause on", corner, rises=True):
            self._pause_on()
            imgui.end_popup()
        imgui.set_cursor_pos(ImVec2(left, 13))
        self._speed()
        left += _SPEED_WIDTH + 14
        imgui.set_cursor_pos(ImVec2(left, 4))
        self._track(right - 10 - left)
        button.note("timeline")
        self._status(imgui.get_item_rect_min() + ImVec2(6, 24), right - 22 - left)

    def _speed(self) -> None:
        speed = self._game.speed
        text = "flat out" if math.isinf(speed) else f"{speed:g}×"
        text = text if speed >= 1 else f"1/{1 / speed:g}×"
        notch, flags = SPEEDS.index(speed), imgui.SliderFlags_.no_input
        imgui.set_next_item_width(_SPEED_WIDTH)
        moved, notch = slider_int("##speed", notch, 0, len(SPEEDS) - 1, text, flags)
        hint("Speed, from slow motion to flat out")
        if moved:
            self._game.set_speed(SPEEDS[notch])

    def _status(self, corner: ImVec2, width: float) -> None:
        game, speed = self._game, self.speed_text()
        with font(13.5):
            status = fitted(game.now.status, width)
            write(status, corner, theme.PALE)
            if imgui.calc_text_size(status + speed).x + 12 < width:
                write_to(speed, corner + ImVec2(width, 0), theme.MUTED)

    def speed_text(self) -> str:
        now = time.monotonic(), self._game.now.frame.tick, self._game.frames
        seconds, ticks, frames = (new - old for new, old in zip(now, self._sampled, strict=True))
        if seconds > 1:
            self._sampled, self._rates = now, (max(ticks, 0) / seconds, frames / seconds)
        pace = "paused" if self._game.session.paused else f"{self._rates[0]:,.0f} ticks/s"
        return f"{pace}  ·  {self._rates[1]:.0f} frames/s"

    def _track(self, width: float) -> None:
        now, canvas = self._game.now, imgui.get_window_draw_list()
        (first, last), corner = now.span, imgui.get_cursor_screen_pos()
        left, reach, middle = corner.x + 6, width - 12, corner.y + 11

        def place(tick: int) -> float:
            return left + reach * ((tick - first) / (last - first) if last > first else 1)

        imgui.invisible_button("timeline", ImVec2(width, 22))
        mouse = imgui.get_mouse_pos().x
        pointed = first + round(min(max((mouse - left) / reach, 0), 1) * (last - first))
        if imgui.is_item_active() and pointed != now.frame.tick:
            self._game.scrub(pointed)
        handle = place(pointed if imgui.is_item_active() else now.frame.tick)
        for end, code in ((left + reach, theme.RAISED), (handle, theme.CHOSEN)):
            box(ImVec2(left, middle - 2), ImVec2(end - left, 4), code)
        marks = {round(place(e.tick) / 3) * 3: e for e in now.story if e.tick >= first}
        for x, entry in marks.items():
            box(ImVec2(x - 1, middle - 6), ImVec2(2, 12), kind_colour(entry.kind))
        canvas.add_circle_filled(ImVec2(handle, middle), 6, theme.ink(theme.ACCENT))
        if imgui.is_item_hovered():
            near = [entry.text for x, entry in marks.items() if abs(x - mouse) <= 4]
            hint("\n".join([f"Rewind to tick {pointed:,}", *near]))

    def _pause_on(self) -> None:
        session = self._game.session
        imgui.text_disabled("Pause on")
        told = (entry.kind for entry in self._game.now.story)
        for kind in sorted({*_kinds_told(self._game.world), *told, *session.pause_on}):
            if imgui.checkbox(label(kind), kind in session.pause_on)[0]:
                session.pause_on ^= {kind}
