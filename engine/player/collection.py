"""The player's bestiary, and the creatures that are chosen for a contest."""

import contextlib
import functools
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path

from ..chronicle.clipboard import capture
from ..chronicle.contest import MOST_ENTRANTS, check_one_world
from ..chronicle.creature import Creature, creatures_of
from ..chronicle.lives import selected_row
from ..errors import InputError
from ..files.bestiary import Bestiary, Page
from ..loading.creatures import bestiary_with
from .session import Session
from .stage import Stage

_MOST_GENOMES_HELD = 200


class Collection:
    """Files are read and written on a thread of its own, so that a large folder stalls nothing."""

    def __init__(self, session: Session) -> None:
        self.bestiary: Bestiary | None = None
        self.pages: list[Page] = []
        self.chosen: Page | None = None
        self.entrants: list[Creature] = []
        self.creature = functools.lru_cache(_MOST_GENOMES_HELD)(self._read)
        """That of a page: the same object every time, or None if its file has just changed."""
        self._session, self._mods = session, list[str]()
        self._worker = ThreadPoolExecutor(1, "bestiary")
        self._last_job: Future[None] | None = None

    @property
    def is_busy(self) -> bool:
        return bool(self._last_job and not self._last_job.done())

    def rescan(self) -> None:
        if not self.is_busy:
            self._submit(lambda _: None)

    def keep(self, creature: Creature | Path) -> None:
        self._submit(lambda bestiary: self._tell_kept(*bestiary.keep(creature)))

    def keep_selected(self, stage: Stage) -> None:
        noun = creatures_of(stage.sim.world).noun
        with stage.as_seen(), stage.sim.in_control():
            if (row := selected_row(stage.sim)) < 0:
                raise InputError(f"Select a living {noun} first, to keep it.")
            self.keep(capture(stage.sim, row))

    def sort_out(self, paths: list[Path], then: Callable[[list[Path]], None]) -> None:
        """Keep the files that hold creatures, and pass the others on."""

        def sort(bestiary: Bestiary) -> None:
            others = []
            for path in paths:
                try:
                    bestiary.read(path)
                except InputError:
                    others.append(path)
                else:
                    self._tell_kept(*bestiary.keep(path))
            then(others)

        self._submit(sort)

    def rename(self, page: Page, name: str) -> None:
        self._submit(lambda bestiary: setattr(self, "chosen", bestiary.rename(page, name)))

    def retire(self, page: Page) -> None:
        self._submit(lambda bestiary: self._session.say(f"Moved to {bestiary.retire(page)}"))

    def enter(self, creature: Creature) -> None:
        if creature not in self.entrants:
            check_one_world([*self.entrants, creature])
            if len(self.entrants) == MOST_ENTRANTS:
                raise InputError(f"A contest has room for {MOST_ENTRANTS} creatures.")
            self.entrants.append(creature)

    def _tell_kept(self, page: Page, is_new: bool) -> None:
        self.chosen = page
        news = f"Kept {page.name} in the bestiary." if is_new else ""
        self._session.say(news or f"The bestiary has it already, as {page.name}.")

    def _read(self, page: Page) -> Creature | None:
        with contextlib.suppress(InputError):
            return self.bestiary.read(page.path) if self.bestiary else None
        return None

    def _submit(self, job: Callable[[Bestiary], object]) -> None:
        self._last_job = self._worker.submit(self._run, job)

    def _run(self, job: Callable[[Bestiary], object]) -> None:
        with self._session.forgiving("The bestiary"):
            mods = self._session.mods.slots.active
            if self.bestiary is None or [mod.source_hash for mod in mods] != self._mods:
                self.bestiary, self._mods = bestiary_with(mods), [m.source_hash for m in mods]
            job(self.bestiary)
            pages: list[Page] = []
            self.pages = self.pages or pages  # at first they appear as they are read
            pages.extend(self.bestiary.pages())
            self.pages = pages
