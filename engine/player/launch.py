"""Opens the window, and sees that nothing is lost when it closes."""

import gc
import logging
import sys
from collections.abc import Mapping

from ..errors import InputError, log
from ..loading.compiling import begin_early
from ..mods.discovery import Source
from ..render.camera import Size
from ..render.context import import_arcade, needing_opengl
from .autosaver import rescue
from .game import Game
from .request import Request
from .session import Session, collecting_rarely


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
    if not mods:  # which might replace the very systems that workers would begin on
        begin_early(request.target.partition("/")[0], threads)
    session = Session(mods, threads, no_mods)
    log.addHandler(_Toasts(session))
    game = Game(session)
    try:
        with needing_opengl(), collecting_rarely():
            import_arcade(headless=False)
            from . import event_loop
            from .window import GameWindow

            window = GameWindow(game, size)
            gc.freeze()  # what is imported never dies, so no collection need visit it
        game.open(request)
        if welcome:
            game.toggle_panel("welcome")
        try:
            event_loop.run(window, lambda: _save_at_once(session))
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


def _save_at_once(session: Session) -> None:
    session.close()
    if recording := session.recording:
        recording.video.close()
