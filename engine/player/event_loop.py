"""Runs pyglet's event loop, and hears of each way in which a system can end it."""

import contextlib
import ctypes
import importlib
import signal
import sys
import threading
from collections.abc import Callable
from typing import Any

import pyglet

from ..terminal.signals import handle

_WM_ENDSESSION, _CTRL_CLOSE_EVENT = 0x16, 2
_COCOA_TIMER_SECONDS = 1 / 240
_callbacks: list[object] = []
"""ctypes keeps no reference to them."""


def run(window: Any, save: Callable[[], None]) -> None:
    """Returns when the game is closed. Where the process ends with no return, `save` is called."""
    interrupted = threading.Event()

    def end(number: int, _: object) -> None:
        if number == signal.SIGINT:
            interrupted.set()
        pyglet.app.exit()

    # An exception would be lost, since macOS and Windows may call us from C.
    handle(end, "SIGINT", "SIGTERM", "SIGHUP", "SIGBREAK")
    if sys.platform == "win32":
        _prepare_windows(window, save)
    elif sys.platform == "darwin":
        pace_cocoa_timer(pyglet.app.platform_event_loop)
        with contextlib.suppress(Exception):  # the game is playable without
            _prepare_macos(save)
    else:
        _prepare_x11(save)
    try:
        pyglet.app.run(None)  # arcade schedules the frames
    finally:
        handle(signal.default_int_handler, "SIGINT")
    if interrupted.is_set():
        raise KeyboardInterrupt


def _prepare_x11(save: Callable[[], None]) -> None:
    """When the X server goes, Xlib calls this handler and then ends the process."""
    xlib = importlib.import_module("pyglet.libs.x11.xlib")

    def on_loss(_: object) -> int:
        save()
        return 0

    _callbacks.append(handler := xlib.XIOErrorHandler(on_loss))
    xlib.XSetIOErrorHandler(handler)


def _prepare_windows(window: Any, save: Callable[[], None]) -> None:
    """After a log-out or a closed console, the process ends as soon as the handler returns."""

    def on_session_end(_message: int, is_ending: int, _reason: int) -> int:
        if is_ending:
            save()
            pyglet.app.exit()
        return 0

    def on_console_event(event: int) -> bool:
        if event == _CTRL_CLOSE_EVENT:
            save()
        return False

    window._event_handlers[_WM_ENDSESSION] = on_session_end
    if sys.platform == "win32":
        handler = ctypes.WINFUNCTYPE(ctypes.c_int, ctypes.c_uint)(on_console_event)
        _callbacks.append(handler)
        ctypes.WinDLL("kernel32").SetConsoleCtrlHandler(handler, True)


def pace_cocoa_timer(loop: Any) -> None:
    """On an M1, pyglet polls its clock by a timer, and would do so every 0.1 ms."""
    start = loop.nsapp_start
    loop.nsapp_start = lambda interval: start(interval or _COCOA_TIMER_SECONDS)


def _prepare_macos(save: Callable[[], None]) -> None:
    """Cmd+Q closes the window. The Dock's Quit and a log-out end the process, after a notice."""
    cocoapy = importlib.import_module("pyglet.libs.darwin.cocoapy")
    application = cocoapy.ObjCClass("NSApplication").sharedApplication()
    menu = application.mainMenu().itemAtIndex_(0).submenu()
    last = menu.itemAtIndex_(menu.numberOfItems() - 1)
    last.setAction_(cocoapy.get_selector("performClose:"))

    def save_(_self: object, _notice: object) -> None:
        save()

    subclass = cocoapy.ObjCSubclass("NSObject", "AnimalculeSaver")
    subclass.method("v@")(save_)
    saver = cocoapy.ObjCClass("AnimalculeSaver").alloc().init()
    _callbacks.extend((subclass, saver))
    notice = cocoapy.get_NSString("NSApplicationWillTerminateNotification")
    centre = cocoapy.ObjCClass("NSNotificationCenter").defaultCenter()
    centre.addObserver_selector_name_object_(saver, cocoapy.get_selector("save:"), notice, None)
