"""Autosaves, written from a copy while the world goes on."""

import threading
import time
from collections.abc import Callable

from ..ecs import snapshot
from ..errors import InputError
from . import keeping
from .stage import Stage

_EVERY_SECONDS, _WORTH_SAVING_SECONDS = 120, 10


class Autosaver:
    def __init__(self, complain: Callable[[str], None]) -> None:
        self._complain = complain
        self._last = time.monotonic()
        self._writer: threading.Thread | None = None

    @property
    def is_due(self) -> bool:
        return time.monotonic() > self._last + _EVERY_SECONDS

    def save(self, stage: Stage | None) -> None:
        """A world that was only glanced at does not push out the autosaves of a long game."""
        self._last = time.monotonic()
        if (
            stage
            and stage.unsaved
            and (stage.edited or stage.played_seconds >= _WORTH_SAVING_SECONDS)
        ):
            stage.unsaved, state = False, snapshot.take(stage.sim)
            self.wait()
            writer = threading.Thread(target=self._write, args=(state,), name="autosave")
            writer.start()
            self._writer = writer

    def wait(self) -> None:
        if self._writer:
            self._writer.join()

    def _write(self, state: snapshot.Snapshot) -> None:
        try:
            keeping.autosave(state)
        except (InputError, OSError) as error:
            self._complain(f"Autosave failed: {error}")
