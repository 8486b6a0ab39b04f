"""Sizes the window in nominal pixels, which pyglet does in a different way on each system."""

import sys
from typing import Any

from pyglet import clock, display
from pyglet.window import Window

from ..render.camera import Size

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


class Sized(Window):  # type: ignore[misc]
    """List it after `arcade.Window` among a class's bases."""

    def __init__(self, **options: Any) -> None:
        super().__init__(**options)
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
