"""The story, newest last."""

import zlib

from imgui_bundle import ImVec2, imgui

from ...chronicle.export import ChronicleCopy
from ...chronicle.record import Entry
from ...naming import label
from ...render.colours import PALETTE
from ..panel import PanelHost
from . import theme
from .chronicle_panel import ChroniclePanel, export_button, show_lineage_tooltip, toggle_highlight

_GOOD, _BAD, _GRAND, _MUTED = "#2fc79b", "#f0703c", "#f0e442", "#9aa4b5"
_COLOURS = {"genesis": _GOOD, "boom": _GOOD, "dynasty": _GRAND, "fall": _MUTED, "restart": _MUTED}
_COLOURS |= dict.fromkeys(("crash", "bottleneck", "extinction"), _BAD)


def kind_colour(kind: str) -> str:
    return _COLOURS.get(kind) or PALETTE[zlib.crc32(kind.encode()) % len(PALETTE)]


class StoryPanel(ChroniclePanel):
    def __init__(self) -> None:
        self._search = ""

    def draw(self, seen: ChronicleCopy, game: PanelHost) -> None:
        export_button(seen, game, ".md", seen.markdown)
        imgui.same_line()
        imgui.set_next_item_width(-1)
        _, self._search = imgui.input_text_with_hint("##search", "Search", self._search)
        height = max(imgui.get_content_region_avail().y, 160)
        if imgui.begin_child("story", ImVec2(0, height)):
            at_the_end = imgui.get_scroll_y() >= imgui.get_scroll_max_y()
            self._draw_entries(seen, game)
            if at_the_end:
                imgui.set_scroll_here_y(1.0)
        imgui.end_child()

    def _draw_entries(self, seen: ChronicleCopy, game: PanelHost) -> None:
        wanted = self._search.casefold()
        entries = [e for e in seen.chronicle.entries if wanted in f"{e.kind} {e.text}".casefold()]
        if not entries:
            imgui.text_disabled("Nothing matches." if wanted else "Nothing has happened yet.")
        epoch = 0 if seen.chronicle.epoch > 1 else 1
        for entry in entries:
            if entry.epoch != epoch:
                epoch = entry.epoch
                imgui.separator_text(f"Epoch {epoch}")
            _draw_entry(entry, seen, game)


def _draw_entry(entry: Entry, seen: ChronicleCopy, game: PanelHost) -> None:
    corner, width = imgui.get_cursor_screen_pos(), imgui.get_content_region_avail().x
    margin, line = 10, imgui.get_text_line_height()
    wrap = max(width - margin, line)
    size = ImVec2(width, line * 1.3 + imgui.calc_text_size(entry.text, wrap_width=wrap).y)
    imgui.dummy(size)
    if not imgui.is_item_visible():
        return
    canvas, far = imgui.get_window_draw_list(), corner + size
    branch = seen.chronicle.lineages.get(entry.lineage)
    hovered = branch is not None and imgui.is_item_hovered()
    if hovered or (branch and branch.id == seen.chronicle.highlighted):
        canvas.add_rect_filled(corner, far, imgui.IM_COL32(255, 255, 255, 22), 3)
    if branch and hovered:
        show_lineage_tooltip(seen, branch)
        if imgui.is_mouse_clicked(imgui.MouseButton_.left):
            toggle_highlight(seen, game, branch.id)

    colour = theme.ink(kind_colour(entry.kind))
    canvas.add_rect_filled(corner, ImVec2(corner.x + 3, far.y), colour, 1)
    start, tick = ImVec2(corner.x + margin, corner.y + line * 0.1), f"tick {entry.tick:,}"
    canvas.add_text(start, colour, label(entry.kind))
    right = ImVec2(far.x - imgui.calc_text_size(tick).x - margin / 2, start.y)
    canvas.add_text(right, imgui.get_color_u32(imgui.Col_.text_disabled), tick)
    ink, below = imgui.get_color_u32(imgui.Col_.text), ImVec2(start.x, start.y + line * 1.05)
    canvas.add_text(imgui.get_font(), imgui.get_font_size(), below, ink, entry.text, wrap)
