"""Mods in a running game: switching, reloading, and surviving their mistakes."""

import contextlib
import sys
import threading
import traceback
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import watchfiles

from ..ecs.simulation import Simulation
from ..errors import InputError
from ..files.disk import read_text
from ..files.targets import Opened, catalogue_with, open_target
from ..mods.blame import ModError, blaming_any, explain
from ..mods.finding import MissingModsError, Source, installed_mods, mods_folder, remember_switch
from ..mods.joining import welcome, with_mods
from ..mods.manifest import ModFile
from .request import Request

if TYPE_CHECKING:
    from .session import Session

_VERSIONS_KEPT = 8


@dataclass(frozen=True)
class Slot:
    """One line of the mods panel."""

    source: Source
    on: bool
    """What the player wants. A mod that has failed stays wanted, so that saving it revives it."""
    versions: tuple[ModFile, ...] = ()
    """The last is in use, and the others are there to fall back on."""
    benched: bool = False
    """It failed in this world, and is left out until it is saved again or a world is opened."""
    problem: str = ""
    text: str | None = None
    """The file as last seen, good or bad."""

    @property
    def mod(self) -> ModFile | None:
        return self.versions[-1] if self.on and self.versions and not self.benched else None


class LiveMods:
    """The window's thread reads `slots` and `refused`. All else runs on the stepping thread."""

    def __init__(self, session: "Session", wanted: Mapping[str, Source], clean: bool) -> None:
        self._session, self._clean = session, clean
        unwanted = {name: s for name, s in installed_mods().items() if name not in wanted}
        self.slots = {name: Slot(source, False) for name, source in unwanted.items()}
        self.slots |= {name: Slot(source, True) for name, source in wanted.items()}
        self.refused: tuple[Request, MissingModsError] | None = None
        """A file that did not open for want of a mod."""
        self._stop = threading.Event()
        self._watcher = threading.Thread(target=self._watch, name="mod watcher", daemon=True)

    @property
    def active(self) -> list[ModFile]:
        return [slot.mod for slot in self.slots.values() if slot.mod]

    def _update(self, name: str, **changes: object) -> None:
        self.slots = self.slots | {name: replace(self.slots[name], **changes)}  # type: ignore[arg-type]

    def _tell(self, error: ModError, outcome: str) -> None:
        if self.slots[error.mod].problem != str(error):
            print(f"{error}\n{outcome}", file=sys.stderr)  # where an editor can follow the path
        self._update(error.mod, problem=str(error))
        self._session.say(f"{error}\n{outcome}", problem=True)

    # Opening a world

    def open(
        self, request: Request, threads: int | None, prepare: Callable[[Simulation], None]
    ) -> Opened:
        """Open with every wanted mod that works."""
        before, self.refused = self.slots, None
        for name, slot in before.items():
            self._update(name, benched=False)
            if slot.on and slot.text is None:
                self._first_read(name)
        try:
            opened = self._open_without_failures(request, threads, prepare)
        except Exception:
            self.slots = before
            raise
        if self._watcher.ident is None:
            self._watcher.start()
        return opened

    def _first_read(self, name: str) -> None:
        try:
            self._read(name)
        except ModError as error:
            self._tell(error, "It is switched off until you save it again.")

    def _open_without_failures(
        self, request: Request, threads: int | None, prepare: Callable[[Simulation], None]
    ) -> Opened:
        require = not (self._clean or request.without_missing_mods)
        while True:
            try:
                with blaming_any(mods := self.active):
                    target, seed, settings = request.target, request.seed, request.settings
                    opened = open_target(target, seed, settings, mods, threads, require)
                    prepare(opened.sim)
                return opened
            except MissingModsError as error:
                asleep = [n for n in error.names if n in self.slots and not self.slots[n].on]
                if not asleep:
                    self.refused = request, error
                    raise self._root_of(error) from None
                for name in asleep:
                    self._update(name, on=True)
                    self._first_read(name)
            except ModError as error:
                if not (mod := self.slots[error.mod].mod) or mod.worlds:
                    raise
                self._update(error.mod, benched=True)
                self._tell(error, "It is switched off until you save it again.")
            except InputError as error:
                raise self._root_of(error) from None

    def _root_of(self, error: InputError) -> InputError:
        """No window will stay to show why a mod failed, and its world may be what is missing."""
        problems = [] if self._session.stage else [s.problem for s in self.slots.values()]
        story = [*filter(None, problems), str(error)]
        return InputError("\n".join(story)) if len(story) > 1 else error

    # Changing a running world

    def switch(self, name: str, on: bool) -> None:
        slot, stage = self.slots[name], self._session.stage
        if not on and stage and self._defines_world(name):
            raise InputError(f"This world comes from {name}. Open another to switch it off.")
        if on:
            self._load(name, "Switched on")
        else:
            self._update(name, on=False, problem="")
            self.settle()
        if slot.source.installed:
            remember_switch(name, on)

    def rescan(self) -> None:
        """Take up saved files, and new ones in the mods folder."""
        for name, source in installed_mods().items():
            if name not in self.slots:
                self.slots = self.slots | {name: Slot(source, not self._clean)}
        for name, slot in self.slots.items():
            # An editor may empty or remove a file for a moment as it saves.
            text = _text_of(slot.source.path)
            if slot.on and text and text != slot.text:
                self._load(name, "Reloaded" if slot.versions else "Loaded")

    def _read(self, name: str) -> None:
        slot = self.slots[name]
        self._update(name, text=_text_of(slot.source.path))
        mod = slot.source.read()
        older = [version for version in slot.versions if version.source != mod.source]
        self._update(name, versions=(*older[-_VERSIONS_KEPT:], mod), benched=False, problem="")

    def _load(self, name: str, done: str) -> None:
        before = self.slots[name]
        self._update(name, on=True)
        try:
            self._read(name)
            self._swap()
        except ModError as error:
            self._update(name, versions=before.versions, benched=before.mod is None)
            kept = "The last good version goes on." if before.mod else "It stays switched off."
            if error.mod != name:
                error = ModError(name, f"{error}\nThat came of the change to {name}.")
            self._tell(error, kept)
        else:
            self._session.say(f"{done} {name}.")

    def _swap(self) -> None:
        """Bring the running world into line with the slots, or raise and leave it as it was."""
        stage, mods = self._session.stage, self.active
        if stage is None:
            return
        old, worlds = stage.sim.world, catalogue_with(mods)
        if old.name not in worlds:
            owner = next(iter(old.mods))
            raise ModError(owner, f"mod {owner} no longer defines this world, {old.name}.")
        with blaming_any(mods):
            new = with_mods(worlds[old.name], (mod for mod in mods if mod.is_for(old.name)))
            if new.mods == old.mods:
                return

            def prepare(sim: Simulation) -> None:
                # An edited default is meant to be seen, unless the player has moved its slider.
                shared = new.parameters.keys() & old.parameters.keys()
                untouched = (n for n in shared if sim.params[n] == old.parameters[n].default)
                sim.set(**{n: new.parameters[n].default for n in untouched if n not in sim.pending})
                welcome(sim, mods, old.mods)
                sim.metrics()

            stage.change_recipe(new, prepare)

    def settle(self) -> None:
        """Swap, leaving out any mod that cannot do without the one that has just gone."""
        while True:
            try:
                return self._swap()
            except ModError as error:
                if not self.slots[error.mod].mod or self._defines_world(error.mod):
                    raise
                self._update(error.mod, benched=True)
                self._tell(error, "It is switched off until you save it again.")

    def _defines_world(self, name: str) -> bool:
        mod, stage = self.slots[name].mod, self._session.stage
        return bool(mod and stage and stage.sim.world.name in (w.name for w in mod.worlds))

    def _mistake_in(self, error: Exception) -> ModError | None:
        stage = self._session.stage
        running = [mod for mod in self.active if stage and mod.name in stage.sim.world.mods]
        if isinstance(error, ModError) or _is_refusal(error, running):
            return None
        return explain(error, running)

    def recover_later(self, error: Exception) -> bool:
        """For the middle of a frame, when the recipe must not change."""
        if (mistake := self._mistake_in(error)) is None:
            return False
        slot = self.slots[mistake.mod]
        if len(slot.versions) == 1 and self._defines_world(mistake.mod):
            self._tell(mistake, "It is left out of the picture.")
        else:
            self._session.submit(lambda _: self.slots[mistake.mod] is slot and self.recover(error))
        return True

    def recover(self, error: Exception) -> bool:
        """If a running mod is at fault, fall back or switch it off, and return True."""
        if (mistake := self._mistake_in(error)) is None:
            return False
        name, versions = mistake.mod, self.slots[mistake.mod].versions
        if len(versions) > 1:
            self._update(name, versions=versions[:-1])
            self._tell(mistake, "The last good version goes on.")
        elif self._defines_world(name):
            self._session.halt()
            self._tell(mistake, "Paused at the last good state. Mend it, save it and play on.")
        else:
            self._update(name, benched=True)
            self._tell(mistake, "It is switched off until you save it again.")
        try:
            self.settle()
        except Exception as further:
            self._session.halt()
            self._session.say(str(further), problem=True)
        return True

    # Watching the files

    def _watch(self) -> None:
        with contextlib.suppress(OSError):
            mods_folder().mkdir(parents=True, exist_ok=True)
        folders = {mods_folder(), *(s.source.path.resolve().parent for s in self.slots.values())}
        watch = partial(
            watchfiles.watch,
            *(folder for folder in folders if folder.is_dir()),
            watch_filter=lambda _, path: path.endswith(".py"),
            recursive=False,
            stop_event=self._stop,
            raise_interrupt=False,
            # Also look now and then: a file saved while the world opened raised no event.
            rust_timeout=2000,
            yield_on_timeout=True,
        )
        for polling in (None, True):  # the system may have no watches to spare
            with contextlib.suppress(OSError, RuntimeError):
                for changes in watch(force_polling=polling):
                    if changes or self._is_stale():
                        self._session.submit(lambda _: self.rescan())
                return

    def _is_stale(self) -> bool:
        wanted = (slot for slot in self.slots.values() if slot.on)
        return any(_text_of(slot.source.path) not in ("", slot.text) for slot in wanted)

    def close(self) -> None:
        self._stop.set()
        if self._watcher.is_alive():
            self._watcher.join()


def _text_of(path: Path) -> str:
    try:
        return read_text(path)
    except InputError:
        return ""


def _is_refusal(error: Exception, mods: list[ModFile]) -> bool:
    """A tool or an action may raise InputError on purpose, to turn the player down."""
    frames = traceback.extract_tb(error.__traceback__)
    files = [str(mod.path) for mod in mods]
    return isinstance(error, InputError) and bool(frames) and frames[-1].filename in files
