"""Joins ImGui to a pyglet window. Input is passed on here, and ImGui's own C++ renderer draws.

The backend that ships for pyglet needs PyOpenGL, which is slow to import and to draw with.
"""

import string
import sys

from imgui_bundle import ImVec2, imgui, implot
from pyglet.window import BaseWindow, key, mouse

from . import system_fonts, theme

_KEYS = {
    **{getattr(key, c.upper()): getattr(imgui.Key, c) for c in string.ascii_lowercase},
    **{
        getattr(key, name.upper()): getattr(imgui.Key, name)
        for name in ("tab", "backspace", "enter", "escape", "insert", "delete", "home", "end")
    },
    key.LEFT: imgui.Key.left_arrow,
    key.RIGHT: imgui.Key.right_arrow,
    key.UP: imgui.Key.up_arrow,
    key.DOWN: imgui.Key.down_arrow,
    key.PAGEUP: imgui.Key.page_up,
    key.PAGEDOWN: imgui.Key.page_down,
    key.NUM_ENTER: imgui.Key.enter,
    **dict.fromkeys((key.LCTRL, key.RCTRL), imgui.Key.mod_ctrl),
    **dict.fromkeys((key.LSHIFT, key.RSHIFT), imgui.Key.mod_shift),
    **dict.fromkeys((key.LALT, key.RALT, key.LOPTION, key.ROPTION), imgui.Key.mod_alt),
    **dict.fromkeys((key.LCOMMAND, key.RCOMMAND), imgui.Key.mod_super),
}
_MODIFIERS = (imgui.Key.mod_ctrl, imgui.Key.mod_shift, imgui.Key.mod_alt, imgui.Key.mod_super)
_BUTTONS = {mouse.LEFT: 0, mouse.RIGHT: 1, mouse.MIDDLE: 2}
_CURSORS = {
    imgui.MouseCursor_.text_input: BaseWindow.CURSOR_TEXT,
    imgui.MouseCursor_.resize_ns: BaseWindow.CURSOR_SIZE_UP_DOWN,
    imgui.MouseCursor_.resize_ew: BaseWindow.CURSOR_SIZE_LEFT_RIGHT,
    imgui.MouseCursor_.resize_nesw: BaseWindow.CURSOR_SIZE_DOWN_LEFT,
    imgui.MouseCursor_.resize_nwse: BaseWindow.CURSOR_SIZE_DOWN_RIGHT,
    imgui.MouseCursor_.hand: BaseWindow.CURSOR_HAND,
}


class Backend:
    """pyglet calls each `on_` method with the event of that name."""

    _first_half = ""

    def __init__(self, window: BaseWindow) -> None:
        imgui.create_context()
        implot.create_context()
        theme.install()
        if not imgui.backends.opengl3_init("#version 330"):
            raise RuntimeError("ImGui found no OpenGL")
        self._window, self._io = window, imgui.get_io()
        self._scale = 1.0
        self._cursor: str | None = None
        self._just_pressed: list[imgui.Key] = []
        self._io.backend_flags |= imgui.BackendFlags_.has_mouse_cursors
        if sys.platform != "win32":  # there ImGui has its own, and pyglet's cuts an emoji short
            system = imgui.get_platform_io()
            system.platform_get_clipboard_text_fn = lambda _: window.get_clipboard_text()
            system.platform_set_clipboard_text_fn = lambda _, text: window.set_clipboard_text(text)
        window.push_handlers(self)

    def begin_frame(self, seconds: float, density: float, scale: float) -> None:
        """`density` is in real pixels to one of the interface's, and `scale` in nominal ones."""
        self._scale = scale
        self._io.delta_time = max(seconds, 1e-4)
        self._io.display_size = ImVec2(*self._window.get_size()) / scale
        self._io.display_framebuffer_scale = ImVec2(density, density)
        system_fonts.lend()
        imgui.backends.opengl3_new_frame()
        imgui.new_frame()
        self._just_pressed.clear()

    def end_frame(self) -> None:
        system_fonts.note_lacking()
        imgui.render()

    def draw(self) -> None:
        imgui.backends.opengl3_render_draw_data(imgui.get_draw_data())
        cursor = _CURSORS.get(imgui.MouseCursor_(imgui.get_mouse_cursor()))
        if cursor != self._cursor:
            self._cursor, window = cursor, self._window
            window.set_mouse_cursor(window.get_system_mouse_cursor(cursor) if cursor else None)

    def on_key_press(self, symbol: int, modifiers: int) -> None:
        if symbol not in _KEYS:
            return
        self._io.add_key_event(_KEYS[symbol], True)
        if _KEYS[symbol] not in _MODIFIERS:
            self._just_pressed.append(_KEYS[symbol])
            if modifiers & key.MOD_COMMAND:  # macOS tells of no release while Cmd is down
                self._io.add_key_event(_KEYS[symbol], False)

    def on_key_release(self, symbol: int, _: int) -> None:
        """ImGui would miss Ctrl+A if A went down and Ctrl came up within one frame.

        It ends a frame's input at a key's second change, so A is released first.
        """
        if symbol in _KEYS:
            for pressed in self._just_pressed if _KEYS[symbol] in _MODIFIERS else ():
                self._io.add_key_event(pressed, False)
            for held in _KEYS.values() if _KEYS[symbol] == imgui.Key.mod_super else ():
                if held not in _MODIFIERS:  # it may have gone down before Cmd did
                    self._io.add_key_event(held, False)
            self._io.add_key_event(_KEYS[symbol], False)

    def on_deactivate(self) -> None:
        """Alt would stay held after Alt+Tab, since another window sees it go up."""
        self._io.clear_input_keys()

    def on_text(self, text: str) -> None:
        """Windows sends an emoji as its two halves, and either alone would spoil a field."""
        if len(text) == 1 and "\ud800" <= text < "\udc00":
            self._first_half = text
            return
        units, self._first_half = (self._first_half + text).encode("utf-16", "surrogatepass"), ""
        self._io.add_input_characters_utf8(units.decode("utf-16", "replace"))

    def on_mouse_motion(self, x: float, y: float, *_: float) -> None:
        self._io.add_mouse_pos_event(x / self._scale, (self._window.height - y) / self._scale)

    on_mouse_drag = on_mouse_motion

    def on_mouse_press(self, x: float, y: float, button: int, _: int) -> None:
        if button in _BUTTONS:
            self.on_mouse_motion(x, y)
            self._io.add_mouse_button_event(_BUTTONS[button], True)

    def on_mouse_release(self, x: float, y: float, button: int, _: int) -> None:
        if button in _BUTTONS:
            self._io.add_mouse_button_event(_BUTTONS[button], False)

    def on_mouse_scroll(self, x: float, y: float, across: float, up: float) -> None:
        self._io.add_mouse_wheel_event(across, up)
