"""The bar along the bottom: a timeline to scrub, marked with the chronicle, and the status line."""

import functools
import time

from imgui_bundle import ImVec2, imgui
from imgui_bundle import icons_fontawesome_6 as icons

from ...chronicle.kinds import kinds_told
from ...chronicle.record import Chronicle
from ...naming import label
from ..game import Game
from . import theme
from .story_panel import kind_colour
from .widgets import hint, toggle

_kinds_told = functools.lru_cache(maxsize=1)(kinds_told)


class Timeline:
    def __init__(self, game: Game) -> None:
        self._game = game
        self._sampled = (time.monotonic(), 0)
        self._rate = 0.0

    def draw(self) -> None:
        now = self._game.now
        tells = Chronicle in now.world.record_kinds or bool(now.story)
        self._track(imgui.get_content_region_avail().x - 36 * tells)
        if tells:
            imgui.same_line()
            self._pause_on()
        imgui.text(("Replay  ·  " if now.replaying else "") + now.status)
        pace = "paused" if self._game.session.paused else f"{self._ticks_a_second():,.0f} ticks/s"
        speed = f"{pace}  ·  {imgui.get_io().framerate:.0f} frames/s"
        imgui.same_line()
        spare = imgui.get_content_region_avail().x - imgui.calc_text_size(speed).x
        imgui.set_cursor_pos_x(imgui.get_cursor_pos_x() + max(spare, 12))
        imgui.text_disabled(speed)

    def _ticks_a_second(self) -> float:
        (then, tick), now = self._sampled, (time.monotonic(), self._game.now.frame.tick)
        if now[0] - then > 1:
            self._sampled, self._rate = now, max(now[1] - tick, 0) / (now[0] - then)
        return self._rate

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
            canvas.add_rect_filled(
                ImVec2(left, middle - 2), ImVec2(end, middle + 2), theme.ink(code)
            )
        marks = {round(place(e.tick) / 3) * 3: e for e in now.story if e.tick >= first}
        for x, entry in marks.items():
            ink = theme.ink(kind_colour(entry.kind))
            canvas.add_rect_filled(ImVec2(x - 1, middle - 6), ImVec2(x + 1, middle + 6), ink)
        canvas.add_circle_filled(ImVec2(handle, middle), 6, theme.ink(theme.ACCENT))
        if imgui.is_item_hovered():
            near = [entry.text for x, entry in marks.items() if abs(x - mouse) <= 4]
            hint("\n".join([f"Rewind to tick {pointed:,}", *near]))

    def _pause_on(self) -> None:
        session = self._game.session
        if toggle(f"{icons.ICON_FA_BELL}###pause on", bool(session.pause_on), width=30):
            imgui.open_popup("pause on")
        hint("Pause when the chronicle tells of something")
        if imgui.begin_popup("pause on"):
            imgui.text_disabled("Pause on")
            told = (entry.kind for entry in self._game.now.story)
            for kind in sorted({*_kinds_told(self._game.world), *told, *session.pause_on}):
                if imgui.checkbox(label(kind), kind in session.pause_on)[0]:
                    session.pause_on ^= {kind}
            imgui.end_popup()
