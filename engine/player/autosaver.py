"""Autosaves and abandoned ends, written from a copy while the world goes on."""

import threading
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

from ..ecs import snapshot
from ..errors import InputError
from . import autosave_index, save_paths
from .stage import Stage
from .undo import End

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
        is_behind = stage.is_worth_saving and stage.saved_as != stage.view_state
        if is_behind:
            stage.undo_stack.keep_future("rewound")
        self.write_ends(stage)
        if is_behind:
            stage.saved_as, state, notes = stage.view_state, snapshot.take(stage.sim), _notes(stage)

            def write() -> Path:
                stage.autosave = autosave_index.write_game(state, notes, stage.autosave)
                return stage.autosave

            self._start(write, lambda: setattr(stage, "saved_as", None))

    def write_ends(self, stage: Stage) -> None:
        ends, stage.undo_stack.ends = stage.undo_stack.ends, []
        for end in ends:
            self._write_end(stage, end, _notes(stage))

    def _write_end(self, stage: Stage, end: End, notes: dict[str, Any]) -> None:
        def write() -> Path:
            if end.why:
                facts = {"why": end.why, "seconds": end.seconds}
                return autosave_index.write_end(end.state, notes | facts)
            after, stage.autosave = stage.autosave, None  # what comes next is another game
            return autosave_index.write_game(end.state, notes, after)

        self._start(write, lambda: None)

    def wait(self) -> None:
        if self._writer:
            self._writer.join()

    def _start(self, write: Callable[[], Path], on_failure: Callable[[], None]) -> None:
        def run() -> None:
            try:
                autosave_index.fit_budget(spared=write())
            except (InputError, OSError) as error:
                on_failure()
                self.failure = f"Autosave failed: {error}"
                self._complain(self.failure)
            else:
                self.failure, self.written = None, self.written + 1
                self._warn_if_too_large()

        self.wait()
        writer = threading.Thread(target=run, name="autosave")
        writer.start()
        self._writer = writer

    def _warn_if_too_large(self) -> None:
        size = save_paths.size_of(
            path for path in autosave_index.to_continue() if not autosave_index.is_end(path)
        )
        if size > autosave_index.BUDGET_BYTES and not self._has_warned:
            self._has_warned = True
            self._complain(
                f"Your games take {size / (1 << 30):.1f} GB. "
                "In the gallery, delete those that you have finished with."
            )


def _notes(stage: Stage) -> dict[str, Any]:
    title, pace = stage.initial_view.title, stage.initial_view.view.pace
    return {"title": title, "pace": pace, "view": stage.view_state.to_data()}
