"""Opens the window, and sees that nothing is lost when it closes."""

import logging
import os
import sys
from collections.abc import Mapping

from ..errors import InputError
from ..mods.finding import Source
from ..render.camera import Size
from ..render.context import import_arcade, needing_opengl
from . import keeping
from .game import Game
from .request import Request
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
        with needing_opengl():
            arcade = import_arcade(headless=False)
            _prepare_pyopengl()
            from .window import GameWindow

            window = GameWindow(game, size)
        game.open(request)
        if welcome:
            game.toggle_panel("welcome")
        try:
            arcade.run()
        finally:
            window.keeper.stop_recording()
    except InputError:
        raise
    except Exception as error:
        session.close()
        print(keeping.rescue(session.stage.sim if session.stage else None, error), file=sys.stderr)
        raise
    finally:
        session.close()
    if session.fatal:
        raise session.fatal


def _prepare_pyopengl() -> None:
    """ImGui draws through PyOpenGL, which must share pyglet's X11 context even under Wayland."""
    if sys.platform == "linux":
        os.environ["PYOPENGL_PLATFORM"] = "glx"
    import OpenGL

    OpenGL.ERROR_CHECKING = False
