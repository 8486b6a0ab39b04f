"""The arcade window: it passes events on, and draws the world with the interface around it."""

import contextlib
import time
from collections.abc import Iterator

import arcade
from imgui_bundle import imgui, implot
from imgui_bundle.python_backends.pyglet_backend import create_renderer  # type: ignore[attr-defined]
from pyglet import gl
from pyglet.window import key

from ..errors import InputError
from ..render.camera import Size
from ..render.canvas import Canvas
from ..render.colours import rgba
from ..render.frame import Frame
from .game import Game
from .hotkeys import Hotkeys
from .keeper import Keeper
from .keys import SYMBOLS
from .pointer import Pointer
from .ui import theme
from .ui.interface import Interface

_KEY_NAMES = {getattr(key, symbol): name for name, symbol in SYMBOLS.items()}
_KEY_NAMES |= {key.PLUS: "=", key.NUM_ADD: "=", key.NUM_SUBTRACT: "-"}
_MODIFIERS = {"Ctrl+": key.MOD_CTRL | key.MOD_COMMAND, "Alt+": key.MOD_ALT, "Shift+": key.MOD_SHIFT}
_LEAST_SIZE = (800, 500)
_SOFTWARE_FPS = 34
"""Where the processor does the drawing, more frames would only starve the simulation."""


class GameWindow(arcade.Window):
    def __init__(self, game: Game, size: Size) -> None:
        limits = zip(size, _LEAST_SIZE, arcade.get_display_size(), strict=True)
        width, height = (max(min(wish, screen), least) for wish, least, screen in limits)
        super().__init__(width, height, "Animalcule", resizable=True, antialiasing=False)
        self.set_minimum_size(*_LEAST_SIZE)
        if any(name in self.ctx.info.RENDERER for name in ("llvmpipe", "softpipe", "Software")):
            self.set_update_rate(1 / _SOFTWARE_FPS)
            self.set_draw_rate(1 / _SOFTWARE_FPS)
        imgui.create_context()
        implot.create_context()
        theme.install()
        self._imgui = create_renderer(self)
        self.game, self.pointer = game, Pointer(game)
        self.keeper = Keeper(game, Canvas(self.ctx, (16, 16)))
        own = {
            "quit": self.on_close,
            "full_screen": lambda: self.set_fullscreen(not self.fullscreen),
        }
        self.hotkeys = Hotkeys(game, self.keeper, self.pointer, own)
        self.interface = Interface(game, self.keeper, self.hotkeys, self.pointer, self.ctx)
        self._canvas = Canvas(self.ctx, (16, 16))
        self._drawn: Frame | None = None
        self._last_draw = time.monotonic()

    @contextlib.contextmanager
    def _forgiving(self) -> Iterator[None]:
        try:
            yield
        except InputError as error:
            self.game.session.say(str(error), problem=True)

    def on_draw(self) -> None:
        game, now = self.game, time.monotonic()
        seconds, self._last_draw = now - self._last_draw, now
        if game.session.fatal:
            arcade.exit()
            return
        game.refresh()
        if game.shown:
            with self._forgiving():
                self.hotkeys.update(seconds)
                self.pointer.update()
                self.keeper.develop()
        imgui.get_io().delta_time = max(seconds, 1e-4)
        imgui.new_frame()
        self.interface.draw()
        imgui.render()

        density = self.get_framebuffer_size()[0] / max(self.width, 1)
        left, top, width, height = (round(side * density) for side in self.pointer.area)
        game.ask_for_frame((max(width, 1), max(height, 1)), density)
        self.clear(color=tuple(rgba(theme.GROUND).tolist()))
        if game.shown and not self.interface.covers_world:
            bottom = self.get_framebuffer_size()[1] - top - height
            self._draw_world(game.shown.frame, left, bottom, width, height)
        self._imgui.render(imgui.get_draw_data())

    def _draw_world(self, frame: Frame, left: int, bottom: int, width: int, height: int) -> None:
        if frame is not self._drawn:
            view, self._drawn = frame.view, frame
            self._canvas.resize((round(view.width / view.pixel), round(view.height / view.pixel)))
            self._canvas.draw(frame)
        gl.glBindFramebuffer(gl.GL_READ_FRAMEBUFFER, self._canvas.target.glo)
        target = (left, bottom, left + width, bottom + height)
        gl.glBlitFramebuffer(
            0, 0, *self._canvas.size, *target, gl.GL_COLOR_BUFFER_BIT, gl.GL_NEAREST
        )
        gl.glBindFramebuffer(gl.GL_READ_FRAMEBUFFER, 0)

    def on_key_press(self, symbol: int, modifiers: int) -> None:
        if self.game.shown and symbol in _KEY_NAMES and not imgui.get_io().want_text_input:
            modifiers &= ~key.MOD_SHIFT if symbol == key.PLUS else ~0
            held = "".join(name for name, mask in _MODIFIERS.items() if modifiers & mask)
            with self._forgiving():
                self.hotkeys.press(symbol, held + _KEY_NAMES[symbol])

    def on_key_release(self, symbol: int, modifiers: int) -> None:
        self.hotkeys.release(symbol)

    def on_deactivate(self) -> None:
        self.hotkeys.release_all()

    def on_mouse_motion(self, x: int, y: int, *_: int) -> None:
        self.pointer.move(x, self.height - y)

    on_mouse_drag = on_mouse_motion  # type: ignore[assignment]

    def on_mouse_press(self, x: int, y: int, button: int, modifiers: int) -> None:
        self.pointer.move(x, self.height - y)
        if self.game.shown and self.interface.is_world_at(self.pointer.x, self.pointer.y):
            self.pointer.press(button)

    def on_mouse_release(self, x: int, y: int, button: int, modifiers: int) -> None:
        if self.game.shown:
            self.pointer.release(button)

    def on_mouse_scroll(self, x: int, y: int, scroll_x: float, scroll_y: float) -> None:
        if self.game.shown and self.interface.is_world_at(self.pointer.x, self.pointer.y):
            self.pointer.scroll(scroll_y)

    def on_close(self) -> None:
        arcade.exit()
