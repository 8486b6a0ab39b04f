"""One searchable list of every command, tool, overlay, parameter, preset and mission."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import NamedTuple

from imgui_bundle import ImVec2, imgui
from imgui_bundle import icons_fontawesome_6 as icons

from ...naming import label
from ..game import Game
from ..request import Request
from . import theme
from .tool_rail import choices_of
from .widgets import Buttons, box, fitted, font, text_field, write, write_to

_WIDTH, _ROW, _MOST_ROWS = 640, 30, 12
_PROMPT = "Search commands, parameters, worlds and missions"
_ICONS = {
    "Time": icons.ICON_FA_CLOCK,
    "View": icons.ICON_FA_EYE,
    "Panels": icons.ICON_FA_WINDOW_RESTORE,
    "Species": icons.ICON_FA_PAW,
    "Keeping": icons.ICON_FA_FLOPPY_DISK,
    "Films": icons.ICON_FA_FILM,
    "Steering": icons.ICON_FA_GAMEPAD,
    "Tools": icons.ICON_FA_PAINTBRUSH,
    "Overlays": icons.ICON_FA_LAYER_GROUP,
}


class Command(NamedTuple):
    title: str
    group: str
    icon: str
    run: Callable[[], None]
    about: str = ""
    key: str = ""
    name: str = ""


def matching(commands: list[Command], query: str) -> list[Command]:
    """Those with every word of the query. A word counts most at the start of a title's word."""

    def rank(command: Command) -> tuple[int, bool, bool]:
        title = f" {command.title} {label(command.name)}".casefold()
        misses = sum((f" {word}" not in title) + (word not in title) for word in words)
        whole = " ".join(words)
        return misses, label(command.name).casefold() != whole, not title.startswith(f" {whole}")

    def has_words(command: Command) -> bool:
        text = f"{command.title} {command.about} {command.name}".casefold()
        return all(word in text or f" {word}" in f" {command.group}".casefold() for word in words)

    words = query.casefold().split()
    return sorted(filter(has_words, commands), key=rank) if words else commands


class CommandPalette:
    def __init__(self, game: Game, buttons: Buttons, find_parameter: Callable[[str], None]) -> None:
        self._game, self._buttons, self._find_parameter = game, buttons, find_parameter
        self.is_open = self._is_opening = False
        self._query, self._chosen = "", 0
        self._listed: tuple[object, list[Command]] = None, []

    def open(self) -> None:
        self.is_open = self._is_opening = True
        self._query, self._chosen, self._listed = "", 0, (None, [])
        self._game.shelves.restock()

    def _commands(self) -> Iterator[Command]:
        game, own = self._game, {one.command: one for one in choices_of(self._game.world)}
        for binding in game.keymap.bindings:
            if (choice := own.get(binding.name)) is None or game.allows(choice.name):
                icon = choice.icon if choice else _ICONS.get(binding.group, icons.ICON_FA_BOLT)
                run = partial(self._buttons.run, binding.name)
                about = binding.help * (binding.help != binding.title)
                key = game.keymap.keys_for(binding.name)
                yield Command(binding.title, binding.group, icon, run, about, key, binding.name)
        for name, parameter in game.world.parameters.items():
            run, about = partial(self._find_parameter, name), parameter.spec.help
            yield Command(label(name), "Parameter", icons.ICON_FA_SLIDERS, run, about, name=name)
        for shelf in game.shelves.worlds:
            for item in shelf.presets:
                run, world = partial(game.open, Request(item.target)), shelf.world.heading
                yield Command(item.title, world, icons.ICON_FA_EARTH_EUROPE, run, item.description)
        for listed in game.shelves.missions:
            run, terms = partial(game.open, Request(listed.target)), listed.terms
            yield Command(terms.mission, "Mission", icons.ICON_FA_FLAG, run, terms.brief)

    def draw(self) -> None:
        size = imgui.get_io().display_size
        if self._is_opening:
            imgui.open_popup("commands")
        imgui.set_next_window_pos(ImVec2(size.x / 2, size.y / 9), pivot=ImVec2(0.5, 0))
        imgui.set_next_window_size(ImVec2(_WIDTH, 0))
        self.is_open, self._is_opening = imgui.begin_popup("commands"), False
        if not self.is_open:
            return
        imgui.get_background_draw_list().add_rect_filled(ImVec2(0, 0), size, theme.ink("#06080c80"))
        if not imgui.is_any_item_active() and not imgui.is_mouse_down(imgui.MouseButton_.left):
            imgui.set_keyboard_focus_here()
        with font(19):
            query = text_field("##command", _PROMPT, self._query)
        changed, self._query = query != self._query, query
        if self._listed[0] != (asked := (self._query, id(self._game.shelves.worlds))):
            self._listed = asked, matching(list(self._commands()), self._query)
        found = self._listed[1]
        step = imgui.is_key_pressed(imgui.Key.down_arrow) - imgui.is_key_pressed(imgui.Key.up_arrow)
        self._chosen = 0 if changed else (self._chosen + step) % max(len(found), 1)
        rows = int(min(_MOST_ROWS, size.y * 0.7 // _ROW))
        picked = self._list(found, rows, bool(step or changed))
        if found and imgui.is_key_pressed(imgui.Key.enter):
            picked = found[self._chosen]
        if picked:
            imgui.close_current_popup()
        imgui.end_popup()
        if picked:
            if picked.group not in ("Panels", "Species") and self._game.screen:
                self._game.toggle_panel(self._game.screen)
            picked.run()

    def _list(self, found: list[Command], rows: int, has_moved: bool) -> Command | None:
        if not found:
            imgui.text_disabled("Nothing matches.")
            return None
        imgui.push_style_var(imgui.StyleVar_.item_spacing, ImVec2(0, 0))
        imgui.begin_child("found", ImVec2(0, _ROW * min(rows, len(found))))
        if has_moved:
            top = self._chosen * _ROW
            imgui.set_scroll_y(min(max(imgui.get_scroll_y(), top - (rows - 1) * _ROW), top))
        picked, clipper = None, imgui.ListClipper()
        clipper.begin(len(found), _ROW)
        while clipper.step():
            for number in range(clipper.display_start, clipper.display_end):
                picked = found[number] if self._row(number, found[number]) else picked
        imgui.end_child()
        imgui.pop_style_var()
        return picked

    def _row(self, number: int, command: Command) -> bool:
        corner = imgui.get_cursor_screen_pos()
        size = ImVec2(imgui.get_content_region_avail().x, _ROW)
        is_pressed = imgui.invisible_button(f"###found.{number}", size)
        if number == self._chosen or imgui.is_item_hovered():
            box(corner, size, theme.CHOSEN if number == self._chosen else theme.FIELD, 6)
        colour = theme.DANGER if command.group == "Disasters" else theme.ACCENT
        write(command.icon, corner + ImVec2(9, 7), colour)
        title, tag = fitted(command.title, size.x - 150), command.key or command.group
        write(title, corner + ImVec2(36, 7))
        start, muted = 48 + imgui.calc_text_size(title).x, "#aab4c8"
        with font(13):
            end = size.x - 10
            end -= write_to(tag, corner + ImVec2(end, 8), theme.WARNING if command.key else muted)
            if end - start > 60:
                about = fitted(" ".join(command.about.split()), end - start - 16)
                write(about, corner + ImVec2(start, 9), muted)
        return is_pressed
