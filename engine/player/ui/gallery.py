"""Every world and preset, as pictures to click."""

import logging
import threading
from pathlib import Path
from typing import Any

from imgui_bundle import ImVec2, imgui
from imgui_bundle import icons_fontawesome_6 as icons
from PIL import Image

from ...ecs.world import World
from ...errors import InputError
from ...files.presets import Preset, preset_paths, read_preset
from ...loading.targets import catalogue_with
from ..exports import Exports
from ..game import Game
from ..request import Request
from . import theme
from .games import GameList
from .widgets import font, hint, paragraph

_LEAST_CARD_WIDTH, _GAP = 190, 10


class Gallery:
    def __init__(self, game: Game, exports: Exports, context: Any) -> None:
        self._game, self._exports, self._gl = game, exports, context
        self._shelves: list[tuple[World, list[Preset], GameList]] = []
        self._pictures: dict[Path, Any] = {}
        self._written = 0

    def _stock(self) -> None:
        """Importing every world takes a moment, so it has a thread of its own."""
        worlds, shelves = catalogue_with(self._game.session.mods.slots.active), []
        for world in worlds.working():
            presets = []
            for path in preset_paths(world).values():
                try:
                    presets.append(read_preset(path, worlds))
                except InputError as error:
                    logging.getLogger("animalcule").warning("%s", error)
            presets = presets or [Preset(world.name, "", world.heading)]
            shelves.append((world, presets, GameList(world.name, self._exports)))
            if len(shelves) >= len(self._shelves):
                self._shelves = list(shelves)

    def draw(self) -> None:
        written = self._game.session.autosaver.written
        if imgui.is_window_appearing() or written != self._written:
            self._written = written
            threading.Thread(target=self._stock, name="gallery", daemon=True).start()
        room = imgui.get_content_region_avail().x + _GAP
        across = max(1, int(room // (_LEAST_CARD_WIDTH + _GAP)))
        for world, presets, games in self._shelves:
            imgui.push_id(world.name)
            with font(24):
                imgui.text(world.heading)
            if games:
                imgui.same_line(spacing=14)
                if imgui.button(f"{icons.ICON_FA_PLAY}  Continue"):
                    self._exports.resume(world.name)
            paragraph(world.description, theme.MUTED)
            games.draw()
            for number, preset in enumerate(presets):
                if number % across:
                    imgui.same_line(spacing=_GAP)
                self._card(preset, room / across - _GAP)
            imgui.dummy(ImVec2(0, 14))
            imgui.pop_id()

    def _card(self, preset: Preset, width: float) -> None:
        corner, canvas = imgui.get_cursor_screen_pos(), imgui.get_window_draw_list()
        if imgui.invisible_button(
            f"{preset.world}/{preset.name}", ImVec2(width, width * 9 / 16 + 26)
        ):
            self._game.open(Request(f"{preset.world}/{preset.name}"))
        hovered = imgui.is_item_hovered()
        if not imgui.is_item_visible():
            return
        hint(preset.description)
        far = ImVec2(corner.x + width, corner.y + width * 9 / 16)
        if texture := preset.path and self._picture(preset.path.with_suffix(".jpg")):
            picture, white = imgui.ImTextureRef(texture.glo.value), theme.ink("#ffffff")
            canvas.add_image_rounded(picture, corner, far, ImVec2(0, 0), ImVec2(1, 1), white, 6)
        else:
            canvas.add_rect_filled(corner, far, theme.ink(theme.FIELD), 6)
        border = theme.ink(theme.ACCENT if hovered else theme.RAISED)
        canvas.add_rect(corner, far, border, rounding=6, thickness=1 + hovered)
        ink = theme.ink(theme.ACCENT if hovered else theme.TEXT)
        canvas.push_clip_rect(corner, ImVec2(far.x, far.y + 26), True)
        canvas.add_text(ImVec2(corner.x + 2, far.y + 4), ink, preset.title)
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
