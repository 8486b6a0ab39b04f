"""Lets files be dropped on the window, which arcade has no option for."""

import ctypes
import sys
from typing import Any

from pyglet.window import Window

if sys.platform == "linux":
    from pyglet.libs.x11 import xlib


class DropTarget(Window):  # type: ignore[misc]
    """List it after `arcade.Window` among a class's bases, and define `on_file_drop`."""

    def __init__(self, **options: Any) -> None:
        super().__init__(file_drops=True, **options)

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
