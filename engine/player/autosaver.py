"""Autosaves and abandoned ends, written while the world goes on, and the rescue after an error."""

import contextlib
import platform
import threading
import time
import traceback
from collections.abc import Callable
from functools import partial
from importlib.metadata import version
from pathlib import Path
from typing import Any

from ..ecs import snapshot
from ..errors import InputError
from ..files.disk import write_text
from ..loading.simulation import Simulation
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
            self._start(partial(_write_end, stage, end, _notes(stage)), lambda: None)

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


def _write_end(stage: Stage, end: End, notes: dict[str, Any]) -> Path:
    if end.why:
        return autosave_index.write_end(end.state, notes | {"why": end.why, "seconds": end.seconds})
    after, stage.autosave = stage.autosave, None  # what comes next is another game
    return autosave_index.write_game(end.state, notes, after)


def _notes(stage: Stage) -> dict[str, Any]:
    title, pace = stage.initial_view.title, stage.initial_view.view.pace
    return {"title": title, "pace": pace, "view": stage.view_state.to_data()}


def rescue(sim: Simulation | None, error: BaseException) -> str:
    """Write a save and a report with the seed and tick, if possible, and say where they are."""
    save = save_paths.new_rescue(sim.world.name if sim else "game")
    report, left = save.with_suffix(".txt"), []
    facts = f"Animalcule {version('animalcule')}, Python {platform.python_version()}, "
    facts += f"{platform.platform()}\n"
    facts += f"{sim.world.name}/{sim.preset}, seed {sim.seed}, tick {sim.tick}\n" if sim else ""
    with contextlib.suppress(InputError):
        write_text(report, facts + "".join(traceback.format_exception(error)))
        left.append(f"a report in {report}")
    if sim:
        with contextlib.suppress(Exception):
            sim.save(save)
            left.append(f"a rescue save in {save}")
    return f"There is {' and '.join(left)}." if left else ""
