"""Every world, preset and example, as pictures to click."""

import ast
import threading
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from imgui_bundle import ImVec2, imgui
from imgui_bundle import icons_fontawesome_6 as icons
from PIL import Image

from ...errors import InputError, log
from ...files.disk import read_text
from ...files.presets import preset_paths, read_preset
from ...loading.targets import catalogue_with
from ...mods.discovery import Source, example_mods
from ...naming import label
from ..game import Game
from ..request import Request
from . import theme
from .games import GameList
from .widgets import font, hint, paragraph

_LEAST_CARD_WIDTH, _GAP = 190, 10


class _Card(NamedTuple):
    target: str
    title: str
    description: str = ""
    beside: Path | None = None
    """The file that its picture is named after."""


class _Shelf(NamedTuple):
    heading: str
    description: str
    cards: list[_Card]
    games: list[GameList]
    world: str | None = None


def _example_card(source: Source) -> _Card:
    """An example runs only when it is opened."""
    about = ast.get_docstring(ast.parse(read_text(source.path))) or ""
    about = " ".join(about.split("\n\n")[0].split())
    return _Card(source.name, label(source.path.stem), about, source.path)


class Gallery:
    def __init__(self, game: Game, context: Any) -> None:
        self._game, self._gl = game, context
        self._shelves: list[_Shelf] = []
        self._pictures: dict[Path, Any] = {}
        self._written = 0

    def _stock(self) -> None:
        """Importing every world takes a moment, so it has a thread of its own."""
        shelves = []
        for shelf in self._fresh_shelves():
            shelves.append(shelf)
            if len(shelves) >= len(self._shelves):
                self._shelves = list(shelves)
        self._shelves = shelves

    def _fresh_shelves(self) -> Iterator[_Shelf]:
        examples = example_mods()
        mods = [mod for mod in self._game.session.mods.slots.active if mod.name not in examples]
        worlds, files = catalogue_with(mods), {w.name: mod.path for mod in mods for w in mod.worlds}
        for world in worlds.working():
            cards = []
            for name, path in preset_paths(world).items():
                try:
                    preset = read_preset(path, worlds)
                    cards.append(
                        _Card(f"{world.name}/{name}", preset.title, preset.description, path)
                    )
                except InputError as error:
                    log.warning("%s", error)
            cards = cards or [_Card(f"{world.name}/", world.heading, "", files.get(world.name))]
            games = [GameList(world.name, self._game)]
            yield _Shelf(world.heading, world.description, cards, games, world.name)
        names = (source.path.stem for source in examples.values())
        games = [GameList(name, self._game) for name in names if name not in worlds]
        about = "Each is one short mod. The Mods panel shows where its file is, to copy and change."
        yield _Shelf("Examples", about, list(map(_example_card, examples.values())), games)

    def draw(self) -> None:
        written = self._game.session.autosaver.written
        if imgui.is_window_appearing() or written != self._written:
            self._written = written
            threading.Thread(target=self._stock, name="gallery", daemon=True).start()
        room = imgui.get_content_region_avail().x + _GAP
        across = max(1, int(room // (_LEAST_CARD_WIDTH + _GAP)))
        for shelf in self._shelves:
            imgui.push_id(shelf.world or shelf.heading)
            with font(24):
                imgui.text(shelf.heading)
            if shelf.world and any(shelf.games):
                imgui.same_line(spacing=14)
                if imgui.button(f"{icons.ICON_FA_PLAY}  Continue"):
                    self._game.resume(shelf.world)
            paragraph(shelf.description, theme.MUTED)
            for number, games in enumerate(shelf.games):
                imgui.push_id(number)
                games.draw()
                imgui.pop_id()
            for number, card in enumerate(shelf.cards):
                if number % across:
                    imgui.same_line(spacing=_GAP)
                self._card(card, room / across - _GAP)
            imgui.dummy(ImVec2(0, 14))
            imgui.pop_id()

    def _card(self, card: _Card, width: float) -> None:
        corner, canvas = imgui.get_cursor_screen_pos(), imgui.get_window_draw_list()
        if imgui.invisible_button(card.target, ImVec2(width, width * 9 / 16 + 26)):
            self._game.open(Request(card.target))
        hovered = imgui.is_item_hovered()
        if not imgui.is_item_visible():
            return
        hint(card.description)
        far = ImVec2(corner.x + width, corner.y + width * 9 / 16)
        if texture := card.beside and self._picture(card.beside.with_suffix(".jpg")):
            picture, white = imgui.ImTextureRef(texture.glo.value), theme.ink("#ffffff")
            canvas.add_image_rounded(picture, corner, far, ImVec2(0, 0), ImVec2(1, 1), white, 6)
        else:
            canvas.add_rect_filled(corner, far, theme.ink(theme.FIELD), 6)
        border = theme.ink(theme.ACCENT if hovered else theme.RAISED)
        canvas.add_rect(corner, far, border, rounding=6, thickness=1 + hovered)
        ink = theme.ink(theme.ACCENT if hovered else theme.TEXT)
        canvas.push_clip_rect(corner, ImVec2(far.x, far.y + 26), True)
        canvas.add_text(ImVec2(corner.x + 2, far.y + 4), ink, card.title)
        canvas.pop_clip_rect()

    def _picture(self, path: Path) -> Any:
        if path not in self._pictures:
            try:
                image = Image.open(path).convert("RGBA")
            except OSError:
                self._pictures[path] = None
            else:
                self._pictures[path] = self._gl.texture(image.size, data=image.tobytes())
        return self._pictures[path]
