"""Mods in a running game: switching, reloading, and surviving their mistakes."""

import traceback
from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING

from ..errors import InputError
from ..loading.creatures import open_round
from ..loading.opening import Opened, catalogue_with
from ..loading.simulation import Simulation
from ..loading.targets import open_target
from ..mods.blame import ModError, blaming_any, explain
from ..mods.discovery import MissingModsError, Source, remember_switch
from ..mods.manifest import ModFile
from ..mods.merging import set_up_new_mods, with_mods
from .mod_slots import ModSlots, ModWatcher
from .request import Request
from .stage import Stage

if TYPE_CHECKING:
    from .session import Session

_PAUSED = "Paused at the last good state. Mend it and save it"


class LiveMods:
    """The window's thread reads `slots` and `refused`. All else runs on the stepping thread."""

    def __init__(self, session: "Session", wanted: Mapping[str, Source], clean: bool) -> None:
        self._session, self._clean = session, clean
        self.slots = ModSlots(wanted, lambda text: session.say(text, problem=True))
        self.refused: tuple[Request, MissingModsError] | None = None
        """A file that did not open for want of a mod."""
        self._watcher = ModWatcher(self.slots, lambda: session.submit(lambda _: self.rescan()))

    def close(self) -> None:
        self._watcher.close()

    # Opening a world

    def open(
        self, request: Request, threads: int | None, prepare: Callable[[Simulation], None]
    ) -> Opened:
        """Open with every wanted mod that works."""
        self._leave()
        before, self.refused = self.slots.all, None
        if not request.keeps_example:
            self.slots.keep_examples(())
        for name, slot in self.slots.all.items():
            if slot.on and slot.text is None:
                self.slots.first_read(name)
        try:
            opened = self._open_without_failures(request, threads, prepare)
        except Exception:
            self.slots.all = before
            raise
        self._watcher.start()
        return opened

    def _leave(self) -> None:
        if stage := self._session.stage:
            self.slots.leave(stage.sim.world.name)

    def return_to(self, stage: Stage) -> None:
        """Mods may have changed while it was away. It takes them up when it next steps."""
        self._leave()
        self.slots.keep_examples(stage.sim.world.mods)
        self.slots.enter(stage.sim.world.name)
        stage.recipe = None

    def _open_without_failures(
        self, request: Request, threads: int | None, prepare: Callable[[Simulation], None]
    ) -> Opened:
        require = not (self._clean or request.without_missing_mods)
        failed = {name for name, slot in self.slots.all.items() if slot.benched}
        while True:
            try:
                with blaming_any(mods := self.slots.active):
                    target, seed, settings = request.target, request.seed, request.settings
                    if request.match:
                        opened = open_round(request.match, target, seed, mods, threads)
                    else:
                        opened = open_target(
                            target, seed, settings, mods, threads, require, request.as_left
                        )
                    # Which world it is, and so which mods have failed in it, is known only now.
                    if self.slots.enter(opened.sim.world.name):
                        continue
                    prepare(opened.sim)
                return opened
            except MissingModsError as error:
                self.slots.add_examples(error.names)
                asleep = [n for n in error.names if n in self.slots.all and not self.slots[n].on]
                if not asleep and require and failed.issuperset(error.names):
                    require = False  # their state is carried
                elif not asleep:
                    self.refused = request, error
                    raise self._root_of(error) from None
                for name in asleep:
                    self.slots.update(name, on=True)
                    self.slots.first_read(name)
            except ModError as error:
                if not (mod := self.slots[error.mod].mod) or mod.worlds:
                    raise
                self.slots.bench(error)
                self.slots.update(error.mod, failed_in=frozenset())
            except InputError as error:
                raise self._root_of(error) from None

    def _root_of(self, error: InputError) -> InputError:
        """No window will stay to show why a mod failed, and its world may be what is missing."""
        problems = [] if self._session.stage else [s.problem for s in self.slots.all.values()]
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
            self.slots.update(name, on=False, problem="")
            self.settle()
        if slot.source.installed:
            remember_switch(name, on)

    def rescan(self) -> None:
        """Take up saved files, and new ones in the mods folder."""
        self.slots.add_installed(on=not self._clean)
        for name in self.slots.edited():
            self._load(name, "Reloaded" if self.slots[name].versions else "Loaded")

    def _load(self, name: str, done: str) -> None:
        before = self.slots[name]
        self.slots.update(name, on=True)
        try:
            self.slots.read(name)
            self._swap()
        except ModError as error:
            self.slots.update(name, versions=before.versions, benched=before.mod is None)
            kept = "The last good version goes on." if before.mod else "It stays switched off."
            if error.mod != name:
                error = ModError(name, f"{error}\nThat came of the change to {name}.")
            self.slots.tell(error, kept)
        else:
            self._session.say(f"{done} {name}.")

    def _swap(self) -> None:
        if stage := self._session.stage:
            swap_mods(stage, self.slots.active)

    def settle(self) -> None:
        """Swap, leaving out any mod that cannot do without the one that has just gone."""
        while True:
            try:
                return self._swap()
            except ModError as error:
                if not self.slots[error.mod].mod or self._defines_world(error.mod):
                    raise
                self.slots.bench(error)

    def _defines_world(self, name: str) -> bool:
        mod, stage = self.slots[name].mod, self._session.stage
        return bool(mod and stage and stage.sim.world.name in (w.name for w in mod.worlds))

    def _running(self) -> list[ModFile]:
        """In the world as it stands, which after a failure or a rewind are not the wanted ones."""
        joined = stage.sim.world.mods if (stage := self._session.stage) else {}
        known = (mod for slot in self.slots.all.values() for mod in slot.versions)
        return [mod for mod in known if joined.get(mod.name) == mod.source_hash]

    def _mistake_in(self, error: Exception) -> ModError | None:
        running = self._running()
        if isinstance(error, ModError) or _is_refusal(error, running):
            return None
        return explain(error, running)

    def recover_later(self, error: Exception) -> bool:
        """For the middle of a frame, when the recipe must not change."""
        if (mistake := self._mistake_in(error)) is None:
            return False
        slot = self.slots[mistake.mod]
        if len(slot.versions) == 1 and self._defines_world(mistake.mod):
            self.slots.tell(mistake, "It is left out of the picture.")
        elif slot.mod in self._running():
            self._session.submit(lambda _: self.slots[mistake.mod] is slot and self.recover(error))
        return True

    def recover(self, error: Exception) -> bool:
        """If a running mod is at fault, fall back or pause, and return True."""
        session = self._session
        if (mistake := self._mistake_in(error)) is None or (stage := session.stage) is None:
            return False
        name, slot = mistake.mod, self.slots[mistake.mod]
        if slot.mod not in self._running():
            self.slots.tell(mistake, "That version leaves the world when you play on.")
        elif len(slot.versions) > 1:
            self.slots.update(name, versions=slot.versions[:-1])
            self.slots.tell(mistake, "The last good version goes on.")
            try:
                self.settle()
            except Exception as further:
                session.halt()
                session.say(str(further), problem=True)
        elif self._defines_world(name):
            self.slots.tell(mistake, f"{_PAUSED} and play on. {session.halt_for(error)}")
        else:
            way_on = "or play on with it switched off and its state kept"
            self.slots.bench(mistake, f"{_PAUSED}, {way_on}. {session.halt_for(error)}")
            stage.recipe = None
        return True


def _is_refusal(error: Exception, mods: list[ModFile]) -> bool:
    """A tool or an action may raise InputError on purpose, to turn the player down."""
    frames = traceback.extract_tb(error.__traceback__)
    files = [str(mod.path) for mod in mods]
    return isinstance(error, InputError) and bool(frames) and frames[-1].filename in files


def swap_mods(stage: Stage, mods: Sequence[ModFile]) -> None:
    """Give a running world other mods. On any failure it raises, and leaves the world as it was."""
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
            set_up_new_mods(sim, mods, old.mods)
            sim.metrics()

        stage.change_recipe(new, prepare)
