"""The bar along the top: worlds and presets, time, panels and files."""

import math
from dataclasses import replace

from imgui_bundle import icons_fontawesome_6 as icons
from imgui_bundle import imgui

from ...files.presets import preset_paths
from ...naming import canonical, label
from ..exports import Exports
from ..game import Game
from ..request import Request
from ..view_state import SPEEDS
from .sliders import slider_int
from .widgets import Buttons, hint, menu, verbatim

_FILM_SIZES = ((854, 480), (1280, 720), (1920, 1080), (2560, 1440), (3840, 2160))
_ROOMY_WIDTH, _CRAMPED_WIDTH = 1150, 900


class TopBar:
    def __init__(self, game: Game, exports: Exports, buttons: Buttons) -> None:
        self._game, self._exports, self._button = game, exports, buttons
        self._preset_title = ""
        self._right_width = 0.0

    def draw(self) -> None:
        game, button = self._game, self._button
        gallery = f"{icons.ICON_FA_TABLE_CELLS_LARGE}  {game.world.heading}"
        button("gallery", gallery, "gallery" in game.open_panels)
        imgui.same_line()
        self._presets()
        imgui.same_line(spacing=18)
        self._time()
        imgui.same_line()
        imgui.set_cursor_pos_x(
            max(imgui.get_cursor_pos_x(), imgui.get_window_width() - self._right_width - 12)
        )
        start = imgui.get_cursor_screen_pos().x
        self._panels_and_files(roomy=imgui.get_window_width() >= _ROOMY_WIDTH)
        self._right_width = imgui.get_item_rect_max().x - start

    def _presets(self) -> None:
        game = self._game
        imgui.set_next_item_width(180 if imgui.get_window_width() >= _CRAMPED_WIDTH else 120)
        title = verbatim(game.now.initial_view.title.encode(errors="replace").decode())
        if imgui.begin_combo("##preset", title, imgui.ComboFlags_.height_large):
            for name in preset_paths(game.world):
                if imgui.selectable(label(name), name == game.now.preset)[0]:
                    game.open(Request(f"{game.world.name}/{name}", keeps_example=True))
            imgui.end_combo()

    def _time(self) -> None:
        game, button, paused = self._game, self._button, self._game.session.paused
        button("pause", icons.ICON_FA_PLAY if paused else icons.ICON_FA_PAUSE, paused, width=36)
        for command, icon in (
            ("step", icons.ICON_FA_FORWARD_STEP),
            ("restart", icons.ICON_FA_ARROWS_ROTATE),
            ("undo", icons.ICON_FA_ARROW_ROTATE_LEFT),
            ("redo", icons.ICON_FA_ARROW_ROTATE_RIGHT),
        ):
            imgui.same_line()
            button(command, icon, width=30)
        imgui.same_line()
        imgui.set_next_item_width(120)
        speed = game.speed
        text = "flat out" if math.isinf(speed) else f"{speed:g}×"
        text = text if speed >= 1 else f"1/{1 / speed:g}×"
        notch, flags = SPEEDS.index(speed), imgui.SliderFlags_.no_input
        moved, notch = slider_int("##speed", notch, 0, len(SPEEDS) - 1, text, flags)
        hint("Speed, from slow motion to flat out")
        if moved:
            game.set_speed(SPEEDS[notch])

    def _panels_and_files(self, roomy: bool) -> None:
        game, button = self._game, self._button
        button(
            "notes", f"{icons.ICON_FA_BOOK_OPEN}{'  Notes' * roomy}", "notes" in game.open_panels
        )
        imgui.same_line()
        text = f"{icons.ICON_FA_PAW}{'  Bestiary' * roomy}"
        button("bestiary", text, "bestiary" in game.open_panels)
        imgui.same_line()
        if menu(f"{icons.ICON_FA_WINDOW_RESTORE}{'  Panels' * roomy}", "panels"):
            for panel in game.world.panels:
                command = f"panel.{canonical(panel.title)}"
                button.menu_item(command, panel.title, panel.title in game.open_panels)
            for name in ("evolution", "species", "life") if game.world.creatures else ():
                button.menu_item(name, label(name), name in game.open_panels)
            if game.world.creatures:
                button.menu_item("species_bar", "Species bar", game.species_bar_shown)
            for name in ("inspector", "charts", "profiler", "mods"):
                button.menu_item(name, label(name), name in game.open_panels)
            imgui.end_popup()
        imgui.same_line()
        if menu(f"{icons.ICON_FA_FLOPPY_DISK}{'  Files' * roomy}", "files"):
            self._file_menu()
            imgui.end_popup()
        imgui.same_line()
        button("screenshot", icons.ICON_FA_CAMERA, width=30)
        imgui.same_line()
        if recording := game.session.recording:
            seconds = recording.video.frames / recording.shot.fps
            button("record", f"{icons.ICON_FA_STOP}  {seconds:.0f} s", True, "#b5432a")
        else:
            button("record", f"{icons.ICON_FA_VIDEO}{'  Record' * roomy}")
        imgui.same_line()
        button("help", icons.ICON_FA_QUESTION, "help" in game.open_panels, width=30)

    def _file_menu(self) -> None:
        game, exports, button = self._game, self._exports, self._button
        button.menu_item("save", "Save")
        if imgui.menu_item("Save as…", "", False)[0]:
            game.ask_for_file("Save the world", ".world", exports.save, game.world.name)
        button.menu_item("save_replay", "Save a replay")
        button.menu_item("load", "Load the latest save")
        button.menu_item("open", "Open…")

        imgui.separator_text("Keep these settings as a preset")
        imgui.set_next_item_width(200)
        _, self._preset_title = imgui.input_text_with_hint(
            "##title", "Its name", self._preset_title
        )
        entered = imgui.is_item_deactivated() and imgui.is_key_pressed(imgui.Key.enter)
        imgui.same_line()
        if (imgui.button("Keep") or entered) and self._preset_title.strip():
            imgui.close_current_popup()
            exports.save_preset(self._preset_title.strip())

        imgui.separator_text("Videos and screenshots")
        self._film_options()

    def _film_options(self) -> None:
        exports, shot = self._exports, self._exports.shot
        for suffix in (".mp4", ".webm", ".gif"):
            if imgui.radio_button(suffix, exports.suffix == suffix):
                exports.suffix = suffix
            imgui.same_line()
        imgui.new_line()
        imgui.set_next_item_width(160)
        sizes = [f"{width}×{height}" for width, height in _FILM_SIZES]
        size = _FILM_SIZES[imgui.combo("Size", _FILM_SIZES.index(shot.size), sizes)[1]]
        imgui.set_next_item_width(160)
        flags = imgui.SliderFlags_.logarithmic | imgui.SliderFlags_.always_clamp
        _, lapse = slider_int("Time-lapse", exports.time_lapse, 1, 200, "%d×", flags)
        exports.time_lapse = lapse
        status = imgui.checkbox("Status line", shot.status)[1]
        captions = imgui.checkbox("Captions from the chronicle", shot.captions)[1]
        exports.shot = replace(shot, size=size, status=status, captions=captions)
