"""What pyglet does differently on each system: sizes in nominal pixels, and dropped files."""

import ctypes
import sys
from typing import Any

from pyglet import clock, display
from pyglet.window import Window

from ..render.camera import Size

if sys.platform == "linux":
    from pyglet.libs.x11 import xlib

LEAST_SIZE = (800, 500)


def fitted(size: Size, room: Size | None = None, density: float = 1) -> Size:
    """The nearest size that fits in `room`, or else on the screen."""
    if room is None:
        screen = display.get_display().get_default_screen()
        room = screen.width, screen.height
        density = 1 if sys.platform == "darwin" else screen.get_scale()
    limits = zip(size, LEAST_SIZE, room, strict=True)
    width, height = (max(min(wanted, int(most / density)), least) for wanted, least, most in limits)
    return width, height


class NativeWindow(Window):  # type: ignore[misc]
    """List it after `arcade.Window` among a class's bases, and define `on_file_drop`."""

    def __init__(self, **options: Any) -> None:
        super().__init__(file_drops=True, **options)
        self.on_scale(self.scale, self.dpi)
        if sys.platform == "win32":
            self.fit_to(self.get_size())

    def on_scale(self, scale: float, dpi: int) -> None:
        density = 1 if sys.platform == "darwin" else scale
        self.set_minimum_size(*(round(side * density) for side in LEAST_SIZE))

    def toggle_full_screen(self) -> None:
        clock.schedule_once(self._toggle_full_screen, 0)  # not in the midst of an event or a frame

    def _toggle_full_screen(self, _: float) -> None:
        """The system's window may be made anew, and then no key's release is heard."""
        self.set_fullscreen(not self.fullscreen)
        getattr(self, "pressed_keys", set()).clear()
        self.dispatch_event("on_deactivate")

    def get_requested_size(self) -> Size:
        """The size on leaving full screen, which would otherwise be the first and not the last."""
        width, height = self._windowed_size or super().get_requested_size()
        return width, height

    def fit_to(self: Any, size: Size) -> None:
        if sys.platform == "win32":  # which lets a window reach under the taskbar
            free = self.get_window_screen()._get_monitor_info().rcWork
            across, down = self._client_to_window_size_dpi(0, 0)
            room = free.right - free.left - across, free.bottom - free.top - down
            self.set_size(*fitted(size, room, self.scale))
            (x, y), (width, height) = self.get_location(), self.get_framebuffer_size()
            border = across // 2
            x = max(min(x, free.right - border - width), free.left + border)
            y = max(min(y, free.bottom - border - height), free.top + down - border)
            self.set_location(x, y)
        else:
            density = self.scale if sys.platform == "linux" else 1
            self.set_size(*(round(side * density) for side in fitted(size)))

    if sys.platform == "linux":
        # pyglet's own handlers raise if a source offers under four types, or offers no file, and
        # never tell it that the drop is over.

        def _event_drag_enter(self: Any, event: Any) -> None:
            source, flags, *offered = event.xclient.data.l
            if flags & 1:
                atoms = self._xdnd_atoms["XdndTypeList"]
                data, count, _ = self.get_single_property(source, atoms, xlib.AnyPropertyType)
                offered = ctypes.cast(data, ctypes.POINTER(xlib.Atom))[:count]
                xlib.XFree(data)
            files = self._xdnd_atoms["text/uri-list"]
            self._xdnd_source, self._xdnd_version = source, flags >> 24
            self._xdnd_format = files if files in offered else None

        def _event_drag_drop(self: Any, event: Any) -> None:
            if self._xdnd_format:
                Window._event_drag_drop(self, event)
            else:
                self.finish_drop()

        def dispatch_event(self, event_type: str, *arguments: Any) -> Any:
            if event_type == "on_file_drop":
                self.finish_drop()
            return super().dispatch_event(event_type, *arguments)

        def finish_drop(self: Any) -> None:
            event, taken = xlib.XEvent(), bool(self._xdnd_format)
            message, atoms = event.xclient, self._xdnd_atoms
            message.type, message.format = xlib.ClientMessage, 32
            message.window, message.message_type = self._xdnd_source, atoms["XdndFinished"]
            message.data.l[:3] = self._window, taken, atoms["XdndActionCopy"] * taken
            xlib.XSendEvent(self._x_display, self._xdnd_source, False, 0, ctypes.byref(event))
