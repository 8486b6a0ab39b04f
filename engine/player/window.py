"""The arcade window: it passes events on, and draws the world with the interface around it."""

import contextlib
import math
import time
from pathlib import Path
from typing import Any

import arcade
from imgui_bundle import imgui
from pyglet import gl

from ..errors import InputError
from ..jit.thread_pool import sparing_a_core
from ..mods.discovery import mods_folder
from ..render.backdrop import blit
from ..render.camera import Size
from ..render.canvas import Canvas
from ..render.colours import rgba
from ..render.frame import Frame
from .exports import Exports
from .film_editor import FilmEditor
from .game import Game
from .hotkeys import Hotkeys
from .keyboard import Keyboard, mend_pyglet
from .native_window import LEAST_SIZE, NativeWindow, fitted
from .pacing import Pacing
from .pointer import Pointer
from .request import Request
from .ui import theme
from .ui.backend import Backend
from .ui.interface import Interface

_MAGNIFICATIONS = (0.8, 0.9, 1, 1.1, 1.25, 1.5, 2)
_SOFTWARE_RENDERERS = ("llvmpipe", "softpipe", "Software", "Basic Render")
_USUAL_FPS = 60
_SOFTWARE_FPS = 34
"""Where the processor does the drawing, more frames would only starve the simulation."""
_MOST_SOFTWARE_PIXELS = 2_200_000
"""Beyond these it draws the world at half the resolution, or a third, unless that is paused."""


class GameWindow(arcade.Window, NativeWindow):
    def __init__(self, game: Game, size: Size) -> None:
        mend_pyglet()
        self._pacing = Pacing(game)
        width, height = fitted(size)
        super().__init__(width, height, "Animalcule", resizable=True, antialiasing=False)
        software = any(name in self.ctx.info.RENDERER for name in _SOFTWARE_RENDERERS)
        self.set_vsync(not software)
        self.set_update_rate(1 / (_SOFTWARE_FPS if software else _USUAL_FPS))
        self.set_draw_rate(1 / (_SOFTWARE_FPS if software else _USUAL_FPS))
        self._imgui = Backend(self)
        self.game, self.pointer = game, Pointer(game)
        self.exports = Exports(game, offscreen := Canvas(self.ctx, (16, 16)))
        self.editor = FilmEditor(game, self.exports, offscreen)
        own = {
            **self.editor.commands,
            "quit": self.on_close,
            "full_screen": self.toggle_full_screen,
            "enlarge": lambda: self._magnify(1),
            "shrink": lambda: self._magnify(-1),
            "commands": lambda: self.interface.commands.open(),
            "guide": lambda: self.interface.guide.begin(),
            "reset_panels": lambda: self.interface.docks.reset(),
        }
        self.hotkeys = Hotkeys(game, self.exports, self.pointer, own)
        self.interface: Interface = Interface(game, self.editor, self.hotkeys, self.pointer)
        self._keyboard = Keyboard(self._press, self.hotkeys.release)
        self.push_handlers(self._keyboard)
        self.failure: Exception | None = None
        """What ended the game. It is kept, since macOS and Windows drop what a handler raises."""
        self._canvas = Canvas(self.ctx, (16, 16), is_software=software)
        self._most_pixels = _MOST_SOFTWARE_PIXELS if software else math.inf
        self._drawn: Frame | None = None
        self._while_drawing = sparing_a_core if software else contextlib.nullcontext

    @property
    def interface_scale(self) -> float:
        """Nominal pixels to one of the interface's: more on a large screen that is not scaled."""
        size = self.get_size()
        usual = max(1, round(4 * min(size[0] / 1920, size[1] / 1080)) / 4)
        most = max(1, min(size[0] / LEAST_SIZE[0], size[1] / LEAST_SIZE[1]))
        return float(min(usual * _MAGNIFICATIONS[self._magnification], most))

    @property
    def _magnification(self) -> int:
        chosen = self.game.preferences.get("magnification")
        return _MAGNIFICATIONS.index(chosen if chosen in _MAGNIFICATIONS else 1)

    def _magnify(self, notches: int) -> None:
        notch = min(max(self._magnification + notches, 0), len(_MAGNIFICATIONS) - 1)
        self.game.prefer(magnification=_MAGNIFICATIONS[notch])
        self.game.say(f"The interface is at {_MAGNIFICATIONS[notch]:.0%}.")

    def dispatch_event(self, event_type: str, *arguments: Any) -> Any:
        if event_type.startswith(("on_key", "on_text", "on_mouse", "on_resize")):
            self._pacing.last_input = time.perf_counter()
        return super().dispatch_event(event_type, *arguments)

    def draw(self, delta_time: float) -> None:
        if not self._pacing.is_frame_due:
            return
        try:
            with self._while_drawing():
                super().draw(delta_time)
        except Exception as error:
            self.failure = self.failure or error
        self._pacing.drawn()
        if self.failure or self.game.session.fatal:
            arcade.exit()

    def on_draw(self) -> None:
        game, pacing, now = self.game, self._pacing, time.perf_counter()
        seconds, pacing.last_draw = now - pacing.last_draw, now
        game.refresh()
        self._keep_size()
        if game.shown:
            with game.session.forgiving("Input"):
                self.hotkeys.update(seconds)
                self.pointer.update()
            with game.session.forgiving("Recording"):
                self.exports.draw_pending()
                self.editor.update(self.pointer.area[2:])
        density = self.get_framebuffer_size()[0] / max(self.width, 1) * self.interface_scale
        if pacing.is_layout_due:
            self._imgui.begin_frame(now - pacing.last_layout, density, self.interface_scale)
            game.watchers, pacing.last_layout = {}, now
            self.interface.draw()
            self._imgui.end_frame()

        left, top, width, height = (round(side * density) for side in self.pointer.area)
        most = math.inf if game.session.paused else self._most_pixels
        coarseness = max(math.ceil(math.sqrt(width * height / most)), 1)
        size = max(width // coarseness, 1), max(height // coarseness, 1)
        if not (is_left_alone := pacing.is_left_alone):
            game.ask_for_frame(size, density / coarseness)
        shows_world = game.shown and not self.interface.covers_world
        if shows_world:
            self._draw_world((self.editor.preview and self.editor.preview.frame) or game.now.frame)
        if is_left_alone:  # so that one core composes the next frame while another fills this one
            game.ask_for_frame(size, density / coarseness)
        self.ctx.screen.use(force=True)
        gl.glClearColor(*rgba(theme.GROUND) / 255)
        gl.glClear(gl.GL_COLOR_BUFFER_BIT)  # arcade's own would clear the unused depth too
        if shows_world:
            self._place_world(left, self.get_framebuffer_size()[1] - top - height, width, height)
        self._imgui.draw()

    def _keep_size(self) -> None:
        wanted, self.game.wanted_size = self.game.wanted_size, None
        if not self.fullscreen:
            if wanted and wanted != self.get_size():
                self.fit_to(wanted)
            self.game.window_size = self.get_size()

    def _draw_world(self, frame: Frame) -> None:
        if frame is not self._drawn:
            view, self._drawn = frame.view, frame
            with self.game.session.forgiving("Drawing"):
                size = round(view.width / view.pixel), round(view.height / view.pixel)
                self._canvas.resize(size)
                self._canvas.draw(frame)

    def _place_world(self, left: int, bottom: int, width: int, height: int) -> None:
        blit(self._canvas.target, (left, bottom, left + width, bottom + height))
        gl.glBindFramebuffer(gl.GL_READ_FRAMEBUFFER, 0)

    def _press(self, symbol: int, name: str) -> bool:
        """Whether a command took the key."""
        for_imgui = imgui.get_io().want_text_input or self.interface.commands.is_open
        for_imgui |= name == "Escape" and self.interface.popup_open
        if self.game.shown and not for_imgui:
            with self.game.session.forgiving(f"The key {name}"):
                return self.hotkeys.press(symbol, name)
        return False

    def on_mouse_motion(self, x: int, y: int, *_: int) -> None:
        self.pointer.move(x / self.interface_scale, (self.height - y) / self.interface_scale)

    on_mouse_drag = on_mouse_motion  # type: ignore[assignment]

    def on_mouse_press(self, x: int, y: int, button: int, modifiers: int) -> None:
        self.on_mouse_motion(x, y)
        if self.game.shown and self.interface.is_world_at(self.pointer.x, self.pointer.y):
            self.pointer.press(button)

    def on_mouse_release(self, x: int, y: int, button: int, modifiers: int) -> None:
        if self.game.shown:
            self.pointer.release(button)

    def on_mouse_scroll(self, x: int, y: int, scroll_x: float, scroll_y: float) -> None:
        if self.game.shown and self.interface.is_world_at(self.pointer.x, self.pointer.y):
            self.pointer.scroll(scroll_y)

    def on_file_drop(self, x: int, y: int, paths: list[str]) -> None:
        """A file answers an open picker. Otherwise creatures are kept, and another file opens."""
        game, question, files = self.game, self.game.file_question, list(map(Path, paths))
        if not (files and game.shown):
            return

        def play(others: list[Path]) -> None:
            if len(others) > 1:
                game.say(f"Files open one at a time. This is {others[0].name}.")
            if others:
                game.open(Request(str(others[0])))
            else:
                game.clear_front()
                game.bring_panel("bestiary")

        game.file_question = None
        with game.session.forgiving(f"Opening {files[0].name}"):
            if files[0].suffix == ".py":
                raise InputError(f"A mod runs code. If you trust it, put it in {mods_folder()}")
            if question and question.save_as is None:
                question.then(files[0])
            elif all(file.suffix in (".world", ".replay") for file in files):
                play(files)
            else:
                game.collection.sort_out(files, play)

    def on_close(self) -> None:
        arcade.exit()
