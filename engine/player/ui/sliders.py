"""ImGui's sliders, with the handle on a track under the number in place of across it."""

import contextlib
from collections.abc import Iterator

from imgui_bundle import ImVec2, imgui

from . import theme
from .widgets import box, styled, write

RATIOS = imgui.SliderFlags_.logarithmic | imgui.SliderFlags_.always_clamp
"""Flags for a range that spans powers of ten."""
_TRACK = 6
"""The frame's lowest pixels, in which the handle is left to be seen."""


def slider_int(
    label: str, value: int, low: int, high: int, form: str = "%d", flags: int = 0
) -> tuple[bool, int]:
    """ImGui's, in the game's look."""
    with _raised_number() as number:
        moved, value = imgui.slider_int(label, value, low, high, form, flags)
        number.append(form % value if "%" in form else form)
    return moved, value


def slider_float(
    label: str, value: float, low: float, high: float, form: str, flags: int = 0
) -> tuple[bool, float]:
    """ImGui's, in the game's look."""
    with _raised_number() as number:
        moved, value = imgui.slider_float(label, value, low, high, form, flags)
        number.append(form % value)
    return moved, value


@contextlib.contextmanager
def _raised_number() -> Iterator[list[str]]:
    """Paints over all but the foot of the slider inside, and writes its number again."""
    corner, number = imgui.get_cursor_screen_pos(), list[str]()
    size = ImVec2(imgui.calc_item_width(), imgui.get_frame_height() - _TRACK)
    with styled(slider_grab=theme.ACCENT, slider_grab_active=theme.TEXT):
        yield number
    if imgui.internal.temp_input_is_active(imgui.get_item_id()) or not imgui.is_item_visible():
        return
    canvas, lit = imgui.get_window_draw_list(), imgui.is_item_hovered() or imgui.is_item_active()
    ground = theme.ink(theme.RAISED if lit else theme.FIELD)
    canvas.add_rect_filled(corner, corner + size, ground, 4, imgui.ImDrawFlags_.round_top)
    box(corner + ImVec2(4, size.y + 1), ImVec2(size.x - 8, 2), f"{theme.ACCENT}38")
    left = max(size.x - imgui.calc_text_size(number[0]).x, 0) / 2
    write(number[0], corner + ImVec2(left, 2))
