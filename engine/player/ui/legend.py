"""An overlay's legend. A click on a swatch, or on a stop of a ramp, highlights its class."""

from collections.abc import Mapping

from imgui_bundle import ImVec2, imgui
from imgui_bundle import icons_fontawesome_6 as icons

from ...ecs.declarations import Overlay
from ...naming import label
from ...render.spotlight import Spotlight
from ..game import Game
from ..layout import CLEARING, GAP
from . import theme
from .widgets import box, card, flow, font, heading, hint

_BAR = 8


def draw_legends(game: Game, corner: ImVec2, width: float, middle: tuple[float, float]) -> float:
    """Of the overlays that are on, in a card with this lower right corner. Returns its top."""
    if not (shown := [overlay for overlay in game.world.overlays if overlay.name in game.overlays]):
        return corner.y
    if game.following and (last := imgui.internal.find_window_by_name("legends")):
        reach = corner - last.size - ImVec2(*middle)
        if max(reach.x, reach.y) < CLEARING:  # it would cover the creature
            return corner.y
    with card("legends", corner, ImVec2(1, 1), width), font(13.5):
        for overlay in shown:
            heading(label(overlay.name), 14)
            hint(overlay.help)
            imgui.same_line(width - 32)
            if imgui.small_button(f"{icons.ICON_FA_XMARK}###hide.{overlay.name}"):
                game.toggle_overlay(overlay.name)
            hint("Switch it off")
            legend = game.now.legends.get(overlay.name, {})
            (_ramp if overlay.ramp and len(legend) > 1 else _swatches)(game, overlay, legend)
        return imgui.get_window_pos().y - GAP


def _button(game: Game, spotlight: Spotlight, size: ImVec2) -> int:
    """Returns the ink for its text."""
    chosen = game.spotlight == spotlight
    if imgui.invisible_button(f"###legend.{spotlight.overlay}.{spotlight.meaning}", size):
        game.spotlight = None if chosen else spotlight
    hint("Click to show all again." if chosen else "Click to highlight.")
    if chosen or imgui.is_item_hovered():
        box(imgui.get_item_rect_min(), size, theme.CHOSEN if chosen else theme.RAISED, 4)
    aside = not chosen and game.spotlight is not None
    return theme.ink(theme.MUTED if aside else theme.TEXT)


def _swatches(game: Game, overlay: Overlay, legend: Mapping[str, str]) -> None:
    canvas, line = imgui.get_window_draw_list(), imgui.get_text_line_height()
    for number, (text, code) in enumerate(legend.items()):
        if number:
            flow(f"  {text}")
        corner = imgui.get_cursor_screen_pos()
        size = ImVec2(imgui.calc_text_size(text).x + 21, line)
        ink = _button(game, Spotlight(overlay.name, text), size)
        centre = corner + ImVec2(8, line / 2)
        canvas.add_circle_filled(centre, 6, theme.ink("#ffffff50"))  # a rim, for dark colours
        canvas.add_circle_filled(centre, 5, theme.ink(code))
        canvas.add_text(corner + ImVec2(17, 0), ink, text)


def _ramp(game: Game, overlay: Overlay, legend: Mapping[str, str]) -> None:
    canvas, line = imgui.get_window_draw_list(), imgui.get_text_line_height()
    corner, width = imgui.get_cursor_screen_pos(), max(imgui.get_content_region_avail().x, 1)
    step, texts = width / (len(legend) - 1), []
    for k, text in enumerate(legend):
        if k:
            imgui.same_line(spacing=0)
        size = ImVec2(step if 0 < k < len(legend) - 1 else step / 2, _BAR + 3 + line)
        texts.append((text, _button(game, Spotlight(overlay.name, text), size)))
    inks = list(map(theme.ink, legend.values()))
    for k, (text, ink) in enumerate(texts):
        room = imgui.calc_text_size(text).x
        left = min(max(k * step - room / 2, 0), width - room)
        canvas.add_text(corner + ImVec2(left, _BAR + 2), ink, text)
        if k:
            corners = corner + ImVec2((k - 1) * step, 0), corner + ImVec2(k * step, _BAR)
            canvas.add_rect_filled_multi_color(*corners, inks[k - 1], inks[k], inks[k], inks[k - 1])
