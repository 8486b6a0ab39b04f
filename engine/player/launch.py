"""Opens the window, and sees that nothing is lost when it closes."""

import contextlib
import gc
import importlib
import logging
import signal
import sys
from collections.abc import Mapping

from ..errors import InputError
from ..mods.finding import Source
from ..render.camera import Size
from ..render.context import import_arcade, needing_opengl
from .game import Game
from .haste import collecting_rarely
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
    logging.getLogger("animalcule").addHandler(_Toasts(session))
    game = Game(session)
    try:
        with needing_opengl(), collecting_rarely():
            arcade = import_arcade(headless=False)
            from .window import GameWindow

            window = GameWindow(game, size)
            gc.freeze()  # what is imported never dies, so no collection need visit it
        if sys.platform == "darwin":
            _quit_by_closing()
        signal.signal(signal.SIGTERM, lambda *_: arcade.exit())  # as at a log-out
        game.open(request)
        if welcome:
            game.toggle_panel("welcome")
        try:
            arcade.run()
        finally:
            window.keeper.stop_recording()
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


def _quit_by_closing() -> None:
    """On macOS pyglet lets Cmd+Q and Ctrl-C end the process at once, before it autosaves."""
    signal.signal(signal.SIGINT, signal.default_int_handler)
    with contextlib.suppress(Exception):  # the game is playable without
        cocoapy = importlib.import_module("pyglet.libs.darwin.cocoapy")
        application = cocoapy.ObjCClass("NSApplication").sharedApplication()
        menu = application.mainMenu().itemAtIndex_(0).submenu()
        last = menu.itemAtIndex_(menu.numberOfItems() - 1)
        last.setAction_(cocoapy.get_selector("performClose:"))
