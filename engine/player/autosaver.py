"""Autosaves and abandoned ends, written from a copy while the world goes on."""

import threading
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

from ..ecs import snapshot
from ..errors import InputError
from . import keeping, kept_games
from .stage import Stage
from .undoing import End

_EVERY_SECONDS = 120


class Autosaver:
    def __init__(self, complain: Callable[[str], None]) -> None:
        self._complain = complain
        self._last = time.monotonic()
        self._writer: threading.Thread | None = None
        self._has_warned = False
        self.written = 0
        self.failure: str | None = None
        """Why the latest write failed, if it did."""

    @property
    def is_due(self) -> bool:
        return time.monotonic() > self._last + _EVERY_SECONDS

    def save(self, stage: Stage | None) -> None:
        """Whatever of this game is not on disk yet, the future of a rewound one included."""
        self._last = time.monotonic()
        self.wait()
        if stage is None:
            return
        is_behind = stage.is_worth_saving and stage.saved_as != stage.outlook
        if is_behind:
            stage.undoing.keep_future("rewound")
        self.write_ends(stage)
        if is_behind:
            stage.saved_as, state, notes = stage.outlook, snapshot.take(stage.sim), _notes(stage)

            def write() -> Path:
                stage.autosave = kept_games.write_game(state, notes, stage.autosave)
                return stage.autosave

            self._start(write, lambda: setattr(stage, "saved_as", None))

    def write_ends(self, stage: Stage) -> None:
        ends, stage.undoing.ends = stage.undoing.ends, []
        for end in ends:
            self._write_end(stage, end, _notes(stage))

    def _write_end(self, stage: Stage, end: End, notes: dict[str, Any]) -> None:
        def write() -> Path:
            if end.why:
                return kept_games.write_end(
                    end.state, notes | {"why": end.why, "seconds": end.seconds}
                )
            after, stage.autosave = stage.autosave, None  # what comes next is another game
            return kept_games.write_game(end.state, notes, after)

        self._start(write, lambda: None)

    def wait(self) -> None:
        if self._writer:
            self._writer.join()

    def _start(self, write: Callable[[], Path], on_failure: Callable[[], None]) -> None:
        def run() -> None:
            try:
                kept_games.fit_budget(spared=write())
            except (InputError, OSError) as error:
                on_failure()
                self.failure = f"Autosave failed: {error}"
                self._complain(self.failure)
            else:
                self.failure, self.written = None, self.written + 1
                self._mind_the_size()

        self.wait()
        writer = threading.Thread(target=run, name="autosave")
        writer.start()
        self._writer = writer

    def _mind_the_size(self) -> None:
        size = keeping.size_of(
            path for path in kept_games.to_continue() if not kept_games.is_end(path)
        )
        if size > kept_games.BUDGET_BYTES and not self._has_warned:
            self._has_warned = True
            self._complain(
                f"Your games take {size / (1 << 30):.1f} GB. "
                "In the gallery, delete those that you have finished with."
            )


def _notes(stage: Stage) -> dict[str, Any]:
    debut = stage.debut
    return {"title": debut.title, "pace": debut.view.pace, "view": stage.outlook.to_data()}
