"""The screens that fill the window: worlds, missions, the bestiary, games, examples and help."""

import functools
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any, TypeVar

import arcade
from imgui_bundle import ImVec2, imgui
from imgui_bundle import icons_fontawesome_6 as icons
from PIL import Image

from ...missions.files import Listed
from ..game import SCREENS, Game
from ..layout import Area
from ..request import Request
from ..shelves import Item, Shelf
from . import theme
from .bestiary_panel import BestiaryPanel
from .games import Games
from .mission_panel import difficulty
from .notes import draw_help
from .widgets import (
    NO_SCROLLING,
    Buttons,
    badge,
    box,
    call_to_action,
    centred,
    docked,
    fitted,
    font,
    heading,
    hint,
    paragraph,
    strong,
    write,
)

_T = TypeVar("_T")
_TITLES = {"gallery": "Worlds", "games": "Your games"}
_MOST_ROOMY_ROWS = 8
_HEAD, _MOST_WIDTH, _LEAST_COLUMN, _GAP = 58, 1560, 135, 14


class Gallery:
    def __init__(self, game: Game, buttons: Buttons) -> None:
        self._game, self._games = game, Games(game)
        self._pages: dict[str, Callable[[], None]] = {
            "gallery": self._worlds,
            "missions": self._missions,
            "bestiary": BestiaryPanel(game).draw,
            "games": self._games.draw,
            "examples": self._examples,
            "help": functools.partial(draw_help, game, buttons),
        }

    def draw(self, screen: str, size: tuple[int, int]) -> None:
        width = min(size[0] - 16, _MOST_WIDTH)
        left = (size[0] - width) // 2
        with docked("screens", Area(left, 4, width, _HEAD), NO_SCROLLING):
            if is_new := imgui.is_window_appearing():
                self._game.shelves.restock()
                self._game.collection.rescan()
            self._games.update(is_new)
            self._tabs(screen)
        with docked(f"screen {screen}", Area(left, _HEAD, width, size[1] - _HEAD - 4)):
            self._pages[screen]()

    def _tabs(self, screen: str) -> None:
        right = imgui.get_window_width() - 12
        if right > 900:
            imgui.set_cursor_pos_y(12)
            heading("Animalcule", 26, theme.ACCENT)
            imgui.same_line(spacing=28)
        for name in SCREENS:
            imgui.set_cursor_pos_y(10)
            with strong(16):
                text, corner = _TITLES.get(name, name.capitalize()), imgui.get_cursor_screen_pos()
                size = ImVec2(imgui.calc_text_size(text).x + 22, 34)
                if imgui.invisible_button(f"###screen.{name}", size):
                    self._game.bring_panel(name)
                is_lit = name == screen or imgui.is_item_hovered()
                centred(text, corner + size * 0.5, theme.TEXT if is_lit else theme.MUTED)
            if name == screen:
                box(corner + ImVec2(11, 32), ImVec2(size.x - 22, 3), theme.ACCENT, 2)
            imgui.same_line(spacing=0)
        imgui.set_cursor_pos(ImVec2(right - 150, 10))
        if call_to_action(f"{icons.ICON_FA_XMARK}  Back to the game###back", 150):
            self._game.toggle_panel(screen)

    def _worlds(self) -> None:
        game, missions = self._game, self._game.shelves.missions
        won = sum(game.session.results.get(one.target, (False,))[0] for one in missions)
        latest, kept = self._games.latest, len(game.collection.pages)
        game_before = latest or f"Back to {game.now.initial_view.title}"
        lessons = f"Lessons and puzzles: {won} of {len(missions)} won"
        creatures = f"Creatures to place and to set in contests: {kept:,}"
        doors = {
            "Continue": (icons.ICON_FA_PLAY, theme.GOOD, game_before),
            "Missions": (icons.ICON_FA_FLAG, theme.WARNING, lessons),
            "Bestiary": (icons.ICON_FA_PAW, theme.ACCENT, creatures),
        }
        for title, width in _columns(list(doors), len(doors)):
            if not _door(title, *doors[title], width):
                continue
            if title == "Continue":
                game.resume(None)
            else:
                game.bring_panel(title.lower())
        imgui.dummy(ImVec2(0, 4))
        for shelf, width in _columns(game.shelves.worlds):
            self._world(shelf, width)

    def _world(self, shelf: Shelf, width: float) -> None:
        world, (first, *others) = shelf.world, shelf.presets
        size = ImVec2(width, min(width * 0.72, 220))
        self._card(first, size, world.heading, 22 if width > 190 else 16)
        with font(14):
            wrap, blurbs = width - 4, (one.world.description for one in self._game.shelves.worlds)
            room = max(imgui.calc_text_size(text, wrap_width=wrap).y for text in blurbs)
            at = imgui.get_cursor_screen_pos() + ImVec2(2, 2)
            write(world.description, at, theme.MUTED, wrap)
        imgui.dummy(ImVec2(width, room + 6))
        if self._games.by_world.get(world.name):
            text = f"{icons.ICON_FA_PLAY}  Continue###continue.{world.name}"
            if call_to_action(text, width):
                self._game.resume(world.name)
        row = 36 if len(others) <= _MOST_ROOMY_ROWS else 22
        for item in others:
            corner, size = imgui.get_cursor_screen_pos(), ImVec2(width, row)
            is_pressed = imgui.invisible_button(item.target, size)
            if imgui.is_item_hovered():
                box(corner, size, theme.RAISED, 6)
            if imgui.is_item_visible():
                _paint(item.picture, corner, ImVec2(54, row), 6)
                write(fitted(item.title, width - 66), corner + ImVec2(64, row / 2 - 8))
            self._open_on(is_pressed, item)

    def _card(self, item: Item, size: ImVec2, title: str, height: int, spared: int = 0) -> None:
        """A picture that darkens toward its foot, with a title above what is `spared` there."""
        canvas, corner = imgui.get_window_draw_list(), imgui.get_cursor_screen_pos()
        is_pressed, is_lit = imgui.invisible_button(item.target, size), imgui.is_item_hovered()
        if imgui.is_item_visible():
            _paint(item.picture, corner, size, 10, 1.08 if is_lit else 1)
            top, foot = theme.ink(f"{theme.GROUND}00"), theme.ink(f"{theme.GROUND}f0")
            start = corner + ImVec2(0, max(size.y - 80, 0))
            canvas.add_rect_filled_multi_color(start, corner + size, top, top, foot, foot)
            rim = theme.ink(theme.ACCENT if is_lit else theme.RAISED)
            canvas.add_rect(corner, corner + size, rim, rounding=10, thickness=1 + is_lit)
        with strong(height):
            write(fitted(title, size.x - 22), corner + ImVec2(12, size.y - spared - height - 12))
        self._open_on(is_pressed, item)

    def _open_on(self, is_pressed: bool, item: Item) -> None:
        hint(f"{item.title}\n{item.description}".strip())
        if is_pressed:
            self._game.open(Request(item.target))

    def _missions(self) -> None:
        shelves = [shelf for shelf in self._game.shelves.worlds if shelf.missions]
        if not shelves:
            imgui.text_disabled("No world has a mission yet." * bool(self._game.shelves.examples))
        for shelf, width in _columns(shelves):
            with strong(18 if width > 170 else 15):
                imgui.text(fitted(shelf.world.heading, width))
            for listed, picture in shelf.missions:
                self._mission(listed, picture, ImVec2(width, max(width * 0.46, 84)))

    def _mission(self, listed: Listed, picture: Path | None, size: ImVec2) -> None:
        corner, terms = imgui.get_cursor_screen_pos(), listed.terms
        item = Item(listed.target, terms.mission, terms.brief, picture)
        self._card(item, size, item.title, 17, spared=19)
        difficulty(terms.level, corner + ImVec2(12, size.y - 24), theme.PALE)
        if result := self._game.session.results.get(listed.target):
            text = f"{icons.ICON_FA_TROPHY}  {result.score}" if result.won else "Tried"
            colour = theme.WARNING if result.won else theme.MUTED
            with strong(14):
                badge(text, corner + ImVec2(size.x - 8, 8), ImVec2(16, 8), colour)
        imgui.spacing()

    def _examples(self) -> None:
        about = "Each is one short mod. The Mods panel shows where its file is, to copy and change."
        paragraph(about, theme.MUTED)
        for item, width in _columns(self._game.shelves.examples):
            self._card(item, ImVec2(width, width * 0.66), item.title, 17)
            imgui.spacing()


def _columns(things: Sequence[_T], most: int = 5) -> Iterator[tuple[_T, float]]:
    """What is drawn for each thing is a column, so many to a row."""
    room = imgui.get_content_region_avail().x + _GAP
    across = int(min(max(room // (_LEAST_COLUMN + _GAP), 1), most))
    for number, thing in enumerate(things):
        if number % across:
            imgui.same_line(spacing=_GAP)
        imgui.begin_group()
        yield thing, (width := room // across - _GAP)
        imgui.dummy(ImVec2(width, 0))
        imgui.end_group()


def _door(title: str, icon: str, colour: str, about: str, width: float) -> bool:
    canvas, corner = imgui.get_window_draw_list(), imgui.get_cursor_screen_pos()
    size = ImVec2(width, 64)
    is_pressed, is_lit = imgui.invisible_button(f"###door.{title}", size), imgui.is_item_hovered()
    box(corner, size, theme.RAISED if is_lit else theme.FIELD, 10)
    canvas.add_circle_filled(corner + ImVec2(34, 32), 21, theme.ink(f"{colour}30"))
    with font(21):
        centred(icon, corner + ImVec2(34, 32), colour)
    with strong(18):
        write(title, corner + ImVec2(68, 12))
    with font(14):
        write(fitted(about, width - 78), corner + ImVec2(68, 36), theme.MUTED)
    return is_pressed


def _paint(path: Path | None, corner: ImVec2, size: ImVec2, rounding: int, zoom: float = 1) -> None:
    """The middle of a picture, as much as fills the size."""
    canvas = imgui.get_window_draw_list()
    if (texture := _texture(path) if path else None) is None:
        box(corner, size, theme.FIELD, rounding)
        return
    scale = max(size.x / texture.width, size.y / texture.height) * zoom
    half = ImVec2(size.x / texture.width, size.y / texture.height) / (2 * scale)
    shown = ImVec2(0.5, 0.5) - half, ImVec2(0.5, 0.5) + half
    picture, white = imgui.ImTextureRef(texture.glo.value), theme.ink("#ffffff")
    canvas.add_image_rounded(picture, corner, corner + size, *shown, white, rounding)


@functools.cache
def _texture(path: Path) -> Any:
    try:
        image = Image.open(path).convert("RGBA")
    except (OSError, Image.DecompressionBombError):
        return None
    image.thumbnail((768, 768))
    texture = arcade.get_window().ctx.texture(image.size, data=image.tobytes())
    texture.build_mipmaps()
    texture.filter = arcade.gl.LINEAR_MIPMAP_NEAREST, arcade.gl.LINEAR
    return texture
