"""Opens the window, and sees that nothing is lost when it closes."""

import contextlib
import gc
import importlib
import logging
import signal
import sys
from collections.abc import Mapping

from ..errors import InputError, log
from ..mods.discovery import Source
from ..render.camera import Size
from ..render.context import import_arcade, needing_opengl
from ..terminal.signals import handle
from .game import Game
from .gc_tuning import collecting_rarely
from .request import Request
from .rescue import rescue
from .session import Session


class _Toasts(logging.Handler):
    def __init__(self, session: Session) -> None:
        super().__init__(logging.WARNING)
        self._session = session

    def emit(self, record: logging.LogRecord) -> None:
        self._session.say(record.getMessage(), problem=True)


def launch(
    request: Request,
    mods: Mapping[str, Source],
    threads: int | None,
    size: Size,
    welcome: bool = False,
    no_mods: bool = False,
) -> None:
    # The stepper takes the interpreter back after every kernel; by default that can take 5 ms.
    sys.setswitchinterval(0.0005)
    session = Session(mods, threads, no_mods)
    log.addHandler(_Toasts(session))
    game = Game(session)
    try:
        with needing_opengl(), collecting_rarely():
            arcade = import_arcade(headless=False)
            from .window import GameWindow

            window = GameWindow(game, size)
            gc.freeze()  # what is imported never dies, so no collection need visit it
        if sys.platform == "darwin":
            _quit_by_closing()
        elif sys.platform == "linux":
            _save_when_x11_ends(session)
        handle(lambda *_: arcade.exit(), "SIGTERM", "SIGHUP")  # a log-out, or a closed terminal
        game.open(request)
        if welcome:
            game.toggle_panel("welcome")
        try:
            arcade.run()
        finally:
            window.exports.stop_recording()
        if window.failure:
            raise window.failure
    except InputError:
        raise
    except Exception as error:
        session.close()
        print(rescue(session.stage.sim if session.stage else None, error), file=sys.stderr)
        raise
    finally:
        session.close()
    if session.fatal:
        raise session.fatal
    if session.autosaver.failure:  # no window is left to say so
        raise InputError(session.autosaver.failure)


_x11_handlers: list[object] = []


def _save_when_x11_ends(session: Session) -> None:
    """When the X server goes, Xlib calls this handler and then ends the process."""
    xlib = importlib.import_module("pyglet.libs.x11.xlib")

    def keep(_: object) -> int:
        session.close()
        if recording := session.recording:
            recording.video.close()
        return 0

    _x11_handlers.append(handler := xlib.XIOErrorHandler(keep))  # ctypes keeps no reference
    xlib.XSetIOErrorHandler(handler)


def _quit_by_closing() -> None:
    """On macOS pyglet lets Cmd+Q and Ctrl-C end the process at once, before it autosaves."""
    signal.signal(signal.SIGINT, signal.default_int_handler)
    with contextlib.suppress(Exception):  # the game is playable without
        cocoapy = importlib.import_module("pyglet.libs.darwin.cocoapy")
        application = cocoapy.ObjCClass("NSApplication").sharedApplication()
        menu = application.mainMenu().itemAtIndex_(0).submenu()
        last = menu.itemAtIndex_(menu.numberOfItems() - 1)
        last.setAction_(cocoapy.get_selector("performClose:"))
