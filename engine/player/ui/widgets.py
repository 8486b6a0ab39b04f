"""Small pieces that several panels share."""

import contextlib
from collections.abc import Iterator

from imgui_bundle import ImVec2, imgui

from ...render.fonts import font_path
from ..game import Game
from ..hotkeys import Hotkeys
from ..keys import as_labelled
from ..pointer import Area
from . import system_fonts, theme

_MONOSPACE, _CODE_SIZE = "Inconsolata-Medium.ttf", 14
FIXED = (
    imgui.WindowFlags_.no_title_bar
    | imgui.WindowFlags_.no_resize
    | imgui.WindowFlags_.no_move
    | imgui.WindowFlags_.no_bring_to_front_on_focus
    | imgui.WindowFlags_.no_focus_on_appearing
    | imgui.WindowFlags_.no_background  # the cleared window shows through, at no cost
)
NO_SCROLLING = imgui.WindowFlags_.no_scrollbar | imgui.WindowFlags_.no_scroll_with_mouse


@contextlib.contextmanager
def docked(name: str, area: Area, flags: int = 0) -> Iterator[None]:
    imgui.set_next_window_pos(ImVec2(area.left, area.top))
    imgui.set_next_window_size(ImVec2(area.width, area.height))
    imgui.begin(name, None, FIXED | flags)
    yield
    imgui.end()


@contextlib.contextmanager
def font(size: float, face: imgui.ImFont | None = None) -> Iterator[None]:
    imgui.push_font(face, size)
    yield
    system_fonts.note_lacking()
    imgui.pop_font()


def verbatim(text: str) -> str:
    """For a label made of someone's own words: ImGui would hide whatever follows "##"."""
    return text.replace("#", "#\N{ZERO WIDTH SPACE}") if "##" in text else text


def fitted(text: str, width: float) -> str:
    """Cut short, if need be, to one line of this width."""
    while len(text) > 1 and (over := imgui.calc_text_size(text).x / max(width, 1)) > 1:
        text = text[: min(int(len(text) / over), len(text) - 2)] + "…"
    return text


def paragraph(text: str, colour: str = theme.TEXT) -> None:
    """Text that wraps, and is never taken for a format."""
    imgui.push_style_color(imgui.Col_.text, theme.colour(colour))
    imgui.text_wrapped(text)
    imgui.pop_style_color()


def hint(text: str) -> None:
    """A tooltip for the last item."""
    if text and not imgui.is_item_active() and imgui.begin_item_tooltip():
        imgui.push_text_wrap_pos(340)
        imgui.text_unformatted(text)
        imgui.pop_text_wrap_pos()
        imgui.end_tooltip()


def toggle(text: str, on: bool, colour: str = theme.CHOSEN, width: float = 0) -> bool:
    for part in (imgui.Col_.button, imgui.Col_.button_hovered) if on else ():
        imgui.push_style_color(part, theme.colour(colour))
    pressed = imgui.button(text, ImVec2(width, 0))
    imgui.pop_style_color(2 * on)
    return pressed


def menu(text: str, name: str) -> bool:
    """A button whose menu drops below it. If it is open, fill it and call `imgui.end_popup`."""
    if imgui.button(f"{text}###{name}"):
        imgui.open_popup(name)
    imgui.set_next_window_pos(imgui.get_item_rect_max() + ImVec2(0, 4), pivot=ImVec2(1, 0))
    return imgui.begin_popup(name)


def flow(text: str) -> None:
    """Stay on this line if a button with `text` still fits."""
    imgui.same_line()
    needed = imgui.calc_text_size(text, hide_text_after_double_hash=True).x + 16
    if imgui.get_content_region_avail().x < needed:
        imgui.new_line()


class Buttons:
    """Buttons for named commands, with the command's help and present key as their hint."""

    def __init__(self, game: Game, hotkeys: Hotkeys) -> None:
        self._game, self.run = game, hotkeys.run

    def __call__(
        self,
        command: str,
        text: str,
        on: bool = False,
        colour: str = theme.CHOSEN,
        width: float = 0,
    ) -> None:
        pressed = toggle(f"{text}###{command}", on, colour, width)
        binding = next(b for b in self._game.keymap.bindings if b.name == command)
        hint(binding.help + (f"  ({as_labelled(binding.key)})" if binding.key else ""))
        if pressed:
            self.run(command)

    def palette(self, entries: list[tuple[str, str, bool]]) -> None:
        """Rows of (command, text, on), each with its key in small type."""
        for number, (command, text, on) in enumerate(entries):
            key = as_labelled(self._game.keymap.key_for(command) or "")
            width = imgui.calc_text_size(f"{text}  {key}".strip()).x + 16
            if number:
                flow(f"{text}  {key}")
            imgui.push_style_var(imgui.StyleVar_.button_text_align, ImVec2(0, 0.5))
            self(command, text, on, width=width)
            imgui.pop_style_var()
            corner = imgui.get_item_rect_max()
            place = ImVec2(corner.x - imgui.calc_text_size(key).x - 6, corner.y - 17)
            ink = theme.ink(theme.TEXT if on else theme.MUTED)
            imgui.get_window_draw_list().add_text(imgui.get_font(), 12, place, ink, key)

    def menu_item(self, command: str, text: str, on: bool = False) -> None:
        if imgui.menu_item(text, as_labelled(self._game.keymap.key_for(command) or ""), on)[0]:
            self.run(command)


def monospace() -> contextlib.AbstractContextManager[None]:
    """Inside the block, text is in a font for code."""
    atlas = imgui.get_io().fonts
    loaded = [face for face in atlas.fonts if face.get_debug_name() == _MONOSPACE]
    loaded = loaded or [atlas.add_font_from_file_ttf(str(font_path(_MONOSPACE)), _CODE_SIZE)]
    return font(_CODE_SIZE, loaded[0])
