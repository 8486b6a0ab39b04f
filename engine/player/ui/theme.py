"""The game's one visual identity."""

import functools

from imgui_bundle import ImVec2, ImVec4, imgui, implot

from ...render.colours import rgba
from ...render.fonts import font_path

GROUND, PANEL, FIELD, RAISED = "#12161f", "#181d29", "#232a3a", "#303a50"
TEXT, MUTED, ACCENT, WARNING, DANGER = "#e3e7ef", "#8f9ab0", "#56b4e9", "#f0b44c", "#f0703c"
CHOSEN, GOOD, PALE, CLEAR = "#2a6089", "#3ed6a8", "#c3cbdb", "#00000000"
FONT_SIZE = 15.0

_COLOURS = {
    TEXT: "text",
    MUTED: "text_disabled",
    PANEL: "window_bg popup_bg title_bg title_bg_collapsed table_header_bg",
    FIELD: "frame_bg button header title_bg_active tab separator table_border_light",
    RAISED: "frame_bg_hovered frame_bg_active button_hovered header_hovered tab_hovered border "
    "scrollbar_grab resize_grip table_border_strong",
    CHOSEN: "button_active header_active tab_selected text_selected_bg slider_grab "
    "slider_grab_active",
    ACCENT: "text_link check_mark plot_histogram plot_lines",
    CLEAR: "scrollbar_bg child_bg",
    "#06080ca0": "modal_window_dim_bg",
}


def colour(code: str) -> ImVec4:
    return ImVec4(*(rgba(code) / 255).tolist())


@functools.lru_cache(maxsize=1024)
def ink(code: str) -> int:
    """A colour for a draw list."""
    return int.from_bytes(rgba(code).tobytes(), "little")


def faint_ink(code: str, opacity: float) -> int:
    return ink(code) & 0xFFFFFF | int(255 * opacity) << 24


def install() -> None:
    io = imgui.get_io()
    io.set_ini_filename("")
    io.config_windows_move_from_title_bar_only = True
    io.config_error_recovery_enable_assert = io.config_debug_highlight_id_conflicts = False
    merged = imgui.ImFontConfig()
    merged.merge_mode = True
    for face in (font_path(), font_path("Roboto/Roboto-Bold.ttf")):
        io.fonts.add_font_from_file_ttf(str(face), FONT_SIZE)
        for name, size in (("Font_Awesome_6_Free-Solid-900.otf", 13), ("DroidSans.ttf", FONT_SIZE)):
            io.fonts.add_font_from_file_ttf(str(font_path(name)), size, merged)

    style = imgui.get_style()
    style.font_size_base = FONT_SIZE
    style.window_rounding, style.popup_rounding, style.window_min_size = 10, 10, ImVec2(8, 8)
    style.frame_rounding = style.grab_rounding = style.tab_rounding = 5
    style.window_padding, style.frame_padding = ImVec2(12, 10), ImVec2(8, 4)
    style.item_spacing, style.scrollbar_size = ImVec2(6, 5), 10
    style.separator_text_border_size, style.separator_text_padding = 1, ImVec2(0, 3)
    for code, names in _COLOURS.items():
        for name in names.split():
            style.set_color_(getattr(imgui.Col_, name), colour(code))

    plots = implot.get_style()
    plots.plot_padding, plots.legend_padding = ImVec2(2, 4), ImVec2(4, 4)
    plots.legend_inner_padding = ImVec2(2, 0)
    for unseen in ("legend_bg", "legend_border", "frame_bg", "plot_bg"):
        plots.set_color_(getattr(implot.Col_, unseen), colour(CLEAR))
    plots.set_color_(implot.Col_.axis_text, colour(MUTED))
    plots.set_color_(implot.Col_.axis_grid, colour("#ffffff18"))
