"""What the worlds' own panels share."""

from collections.abc import Callable
from pathlib import Path

from imgui_bundle import ImVec2, imgui

from ...naming import file_stem
from ..panel import PanelHost
from . import theme


def ask_to_save(
    game: PanelHost, kind: str, name: str, suffix: str, write: Callable[[Path], object]
) -> None:
    """Ask where to write a `kind` of thing, such as "agent", suggesting its name."""

    def save(path: Path) -> None:
        write(path)
        game.say(f"Saved {path.name}.")

    game.ask_for_file(f"Save the {kind}", suffix, save, file_stem(name, kind) + suffix)


def gauge(
    share: float, text: str, colour: str = theme.ACCENT, width: float = 0, height: float = 0
) -> None:
    """A labelled bar, filled from 0 to 1. Unless sized, it is one line high and fills the row."""
    canvas, corner = imgui.get_window_draw_list(), imgui.get_cursor_screen_pos()
    line = imgui.get_text_line_height()
    size = ImVec2(width or imgui.get_content_region_avail().x, height or line)
    imgui.dummy(size)
    canvas.add_rect_filled(corner, corner + size, theme.ink(theme.GROUND), 3)
    filled = ImVec2(size.x * min(max(float(share), 0), 1), size.y)
    canvas.add_rect_filled(corner, corner + filled, theme.ink(f"{colour}70"), 3)
    canvas.add_text(corner + ImVec2(line / 3, (size.y - line) / 2), theme.ink(theme.TEXT), text)
