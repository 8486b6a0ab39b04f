"""Small pieces that several panels share."""

import contextlib
from collections.abc import Iterator, Mapping
from typing import TypeVar

from imgui_bundle import ImVec2, imgui

from ...render.fonts import font_path
from ..game import Game
from ..hotkeys import Hotkeys
from ..layout import GAP, Area
from . import system_fonts, theme

_Choice = TypeVar("_Choice")
_MONOSPACE, _CODE_SIZE = "Inconsolata-Medium.ttf", 14
CARD = (
    imgui.WindowFlags_.no_title_bar
    | imgui.WindowFlags_.no_resize
    | imgui.WindowFlags_.no_move
    | imgui.WindowFlags_.no_focus_on_appearing
)
_FIXED = (
    CARD
    | imgui.WindowFlags_.no_bring_to_front_on_focus
    | imgui.WindowFlags_.no_background  # the cleared window shows through, at no cost
)
NO_SCROLLING = imgui.WindowFlags_.no_scrollbar | imgui.WindowFlags_.no_scroll_with_mouse


def is_any_popup_open() -> bool:
    return imgui.is_popup_open("", imgui.PopupFlags_.any_popup)


def elapsed() -> float:
    """Seconds since the panels were last laid out, but for a stall."""
    return min(imgui.get_io().delta_time, 0.5)


@contextlib.contextmanager
def styled(**style: str | float | ImVec2) -> Iterator[None]:
    """Within it, these of ImGui's colours and style variables are changed."""
    colours = sum(isinstance(value, str) for value in style.values())
    for name, value in style.items():
        if isinstance(value, str):
            imgui.push_style_color(getattr(imgui.Col_, name), theme.ink(value))
        else:
            imgui.push_style_var(getattr(imgui.StyleVar_, name), value)
    yield
    imgui.pop_style_var(len(style) - colours)
    imgui.pop_style_color(colours)


def corners_of(area: Area) -> tuple[ImVec2, ImVec2]:
    return ImVec2(area.left, area.top), ImVec2(area.right, area.bottom)


def place_window(area: Area) -> None:
    """The next one."""
    imgui.set_next_window_pos(ImVec2(area.left, area.top))
    imgui.set_next_window_size(ImVec2(area.width, area.height))


@contextlib.contextmanager
def docked(name: str, area: Area, flags: int = 0) -> Iterator[None]:
    place_window(area)
    imgui.begin(name, None, _FIXED | flags)
    yield
    imgui.end()


@contextlib.contextmanager
def card(
    name: str,
    at: ImVec2,
    pivot: ImVec2 | None = None,
    width: float = 0,
    padding: ImVec2 | None = None,
    *,
    in_front: bool = False,
    flags: int = 0,
) -> Iterator[None]:
    """A window over the world, as high as its contents. `pivot` says which point of it is `at`."""
    furthest = imgui.get_io().display_size.x - GAP - width * (1 - pivot.x if pivot else 1)
    imgui.set_next_window_pos(ImVec2(min(at.x, furthest), at.y), imgui.Cond_.always, pivot)
    imgui.set_next_window_size(ImVec2(width, 0))
    with styled(window_padding=padding or imgui.get_style().window_padding):
        imgui.begin(name, None, CARD | NO_SCROLLING | imgui.WindowFlags_.always_auto_resize | flags)
    if in_front and not is_any_popup_open():
        imgui.internal.bring_window_to_display_front(imgui.internal.get_current_window())
    yield
    imgui.end()


@contextlib.contextmanager
def font(size: float, face: imgui.ImFont | None = None) -> Iterator[None]:
    imgui.push_font(face, size)
    yield
    system_fonts.note_lacking()
    imgui.pop_font()


def strong(size: float = theme.FONT_SIZE) -> contextlib.AbstractContextManager[None]:
    return font(size, imgui.get_io().fonts.fonts[1])


def heading(text: str, size: float, colour: str = theme.TEXT) -> None:
    with strong(size):
        paragraph(text, colour)


def section(title: str) -> None:
    imgui.spacing()
    heading(title.upper(), 12, theme.MUTED)


def write(text: str, at: ImVec2, colour: str = theme.TEXT, wrap: float = 0) -> None:
    """Anywhere in the window. Like `box`, it takes no room in the layout."""
    face, size = imgui.get_font(), imgui.get_font_size()
    imgui.get_window_draw_list().add_text(face, size, at, theme.ink(colour), text, wrap)


def write_to(text: str, end: ImVec2, colour: str) -> float:
    """By its upper right corner. Returns its width."""
    write(text, end - ImVec2(width := imgui.calc_text_size(text).x, 0), colour)
    return width


def box(corner: ImVec2, size: ImVec2, colour: str, rounding: float = 0) -> None:
    imgui.get_window_draw_list().add_rect_filled(corner, corner + size, theme.ink(colour), rounding)


def badge(text: str, right: ImVec2, padding: ImVec2, colour: str) -> None:
    """Dark text on a pill, by its upper right corner."""
    size = imgui.calc_text_size(text) + padding
    box(corner := right - ImVec2(size.x, 0), size, colour, size.y / 2)
    centred(text, corner + size * 0.5, theme.GROUND)


def centred(
    text: str, middle: ImVec2, colour: str = theme.TEXT, canvas: imgui.ImDrawList | None = None
) -> None:
    corner = middle - imgui.calc_text_size(text) * 0.5
    (canvas or imgui.get_window_draw_list()).add_text(corner, theme.ink(colour), text)


def meter(share: float, colour: str, text: str, note: str = "") -> None:
    """A thin bar across the window, with words under each end."""
    corner, width = imgui.get_cursor_screen_pos(), imgui.get_content_region_avail().x
    for part, code in ((1, theme.RAISED), (min(share, 1), colour)):
        if part > 0:
            box(corner, ImVec2(max(width * part, 6), 6), code, 3)
    with font(13):
        start = width - write_to(note, corner + ImVec2(width, 10), theme.MUTED)
        write(text, corner + ImVec2(0, 10), theme.PALE, wrap := max(start - 8, 40))
        imgui.dummy(ImVec2(width, 12 + imgui.calc_text_size(text, wrap_width=wrap).y))


def gauge(
    share: float, text: str, colour: str = theme.ACCENT, width: float = 0, height: float = 0
) -> None:
    """A labelled bar, filled from 0 to 1. Unless sized, it is one line high and fills the row."""
    corner, line = imgui.get_cursor_screen_pos(), imgui.get_text_line_height()
    size = ImVec2(width or imgui.get_content_region_avail().x, height or line)
    imgui.dummy(size)
    box(corner, size, theme.GROUND, 3)
    box(corner, ImVec2(size.x * min(max(float(share), 0), 1), size.y), f"{colour}70", 3)
    write(text, corner + ImVec2(line / 3, (size.y - line) / 2))


def call_to_action(text: str, width: float = 0, is_main: bool = False) -> bool:
    """A large button. The main one of a card is bright."""
    with styled(frame_padding=ImVec2(0 if width else 14, 8)):
        if not is_main:
            return imgui.button(text, ImVec2(width, 0))
        with styled(button=theme.ACCENT, button_hovered="#86ccf4", text=theme.GROUND), strong():
            return imgui.button(text, ImVec2(width, 0))


def toolbar() -> contextlib.AbstractContextManager[None]:
    """Within it, buttons are taller and have no ground of their own."""
    return styled(button=theme.CLEAR, frame_padding=ImVec2(9, 8), item_spacing=ImVec2(2, 0))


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
    with styled(text=colour):
        imgui.text_wrapped(text)


def hint(text: str) -> None:
    """A tooltip for the last item."""
    if text and not imgui.is_item_active() and imgui.begin_item_tooltip():
        imgui.push_text_wrap_pos(340)
        imgui.text_unformatted(text)
        imgui.pop_text_wrap_pos()
        imgui.end_tooltip()


def toggle(text: str, on: bool, colour: str = theme.CHOSEN, width: float = 0) -> bool:
    grounds = {"button": colour, "button_hovered": colour} if on else {}
    with styled(**grounds):
        return imgui.button(text, ImVec2(width, 0))


def text_field(name: str, prompt: str, text: str, width: float = -1) -> str:
    """Unless given a width, it fills the rest of the line."""
    imgui.set_next_item_width(width)
    return imgui.input_text_with_hint(name, prompt, text)[1]


def is_entered() -> bool:
    """Whether the last field was left by pressing Enter."""
    return imgui.is_item_deactivated() and imgui.is_key_pressed(imgui.Key.enter)


def choose(name: str, chosen: _Choice, titles: Mapping[_Choice, str]) -> _Choice:
    """From a list that drops down. One that is not in it gives way to the first."""
    choices = list(titles)
    place = choices.index(chosen) if chosen in titles else 0
    return choices[imgui.combo(name, place, list(titles.values()), 16)[1]]


def beside(text: str, width: float = 0) -> None:
    """A label, of this width or its own, for a control that fills the rest of the line."""
    imgui.align_text_to_frame_padding()
    imgui.text(text)
    imgui.same_line(width)
    imgui.set_next_item_width(-1)


def menu(text: str, name: str, on: bool = False) -> ImVec2:
    """A button that opens the popup `name`. Returns its lower right corner, for `dropping`."""
    if toggle(f"{text}###{name}", on):
        imgui.open_popup(name)
    return imgui.get_item_rect_max()


def dropping(name: str, corner: ImVec2, rises: bool = False) -> bool:
    """Whether a `menu` is open. If so, fill it and call `imgui.end_popup`."""
    room = corner.y - 50 if rises else imgui.get_io().display_size.y - corner.y - 16
    imgui.set_next_window_pos(corner + ImVec2(4, -40 if rises else 10), pivot=ImVec2(1, rises))
    imgui.set_next_window_size_constraints(ImVec2(0, 0), ImVec2(1e4, room))
    return imgui.begin_popup(name)


def flow(text: str) -> None:
    """Stay on this line if a button with `text` still fits."""
    imgui.same_line()
    needed = imgui.calc_text_size(text, hide_text_after_double_hash=True).x + 16
    if imgui.get_content_region_avail().x < needed:
        imgui.new_line()


def button(text: str, about: str = "", *, enabled: bool = True, first: bool = False) -> bool:
    """Whether it was pressed. It follows the last item if it fits, unless `first` in a row."""
    if not first:
        flow(text)
    imgui.begin_disabled(not enabled)
    is_pressed = imgui.button(text)
    imgui.end_disabled()
    hint(about)
    return is_pressed


def tabs(*titles: str) -> int:
    """A row of tabs. Returns the number of the one that is chosen."""
    chosen = 0
    if imgui.begin_tab_bar("tabs"):
        for number, title in enumerate(titles):
            if imgui.begin_tab_item(title)[0]:
                chosen = number
                imgui.end_tab_item()
        imgui.end_tab_bar()
    return chosen


class Buttons:
    """Buttons for named commands, with the command's help and present key as their hint."""

    def __init__(self, game: Game, hotkeys: Hotkeys) -> None:
        self._game, self.run = game, hotkeys.run
        self.places: dict[str, tuple[ImVec2, ImVec2]] = {}
        """The corners of each, for the guide to point at."""

    def __call__(
        self, command: str, text: str, on: bool = False, ink: str = theme.CHOSEN, width: float = 0
    ) -> None:
        pressed = toggle(f"{text}###{command}", on, ink, width)
        self.explain(command)
        if pressed:
            self.run(command)

    def explain(self, command: str) -> None:
        """The last item stands for this command."""
        self.note(command)
        if imgui.is_item_hovered():
            binding = next(b for b in self._game.keymap.bindings if b.name == command)
            keys = self._game.keymap.keys_for(command)
            hint(binding.help + f"  ({keys})" * bool(keys))

    def note(self, name: str) -> None:
        self.places[name] = imgui.get_item_rect_min(), imgui.get_item_rect_max()

    def row(
        self, command: str, icon: str, title: str, about: str, colour: str, width: float
    ) -> bool:
        """A line of a drawer: an icon, a title, a sentence and the key. It is not yet run."""
        corner = imgui.get_cursor_screen_pos()
        with font(13.5):
            size = ImVec2(width, 30 + imgui.calc_text_size(about, wrap_width=width - 54).y)
            is_pressed = imgui.invisible_button(f"###{command}", size)
            if imgui.is_item_hovered():
                box(corner, size, theme.FIELD, 7)
            write(about, corner + ImVec2(46, 24), theme.MUTED, width - 54)
            key = self._game.keymap.label_for(command)
            write_to(key, corner + ImVec2(width - 8, 6), theme.WARNING)
        with font(23):
            centred(icon, corner + ImVec2(23, 22), colour)
        with strong():
            write(title, corner + ImVec2(46, 5))
        return is_pressed

    def menu_item(self, command: str, text: str, on: bool = False) -> None:
        if imgui.menu_item(text, self._game.keymap.label_for(command), on)[0]:
            self.run(command)


def monospace() -> contextlib.AbstractContextManager[None]:
    """Inside the block, text is in a font for code."""
    atlas = imgui.get_io().fonts
    loaded = [face for face in atlas.fonts if face.get_debug_name() == _MONOSPACE]
    loaded = loaded or [atlas.add_font_from_file_ttf(str(font_path(_MONOSPACE)), _CODE_SIZE)]
    return font(_CODE_SIZE, loaded[0])
