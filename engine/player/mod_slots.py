"""Every mod that the game knows of, with its versions and its latest mistake, and their watcher."""

import contextlib
import sys
import threading
from collections.abc import Callable, Container, Mapping
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import watchfiles

from ..errors import InputError, printable
from ..files.disk import read_text
from ..mods.blame import ModError
from ..mods.discovery import Source, example_mods, folder_mods, installed_mods, mods_folder
from ..mods.manifest import ModFile
from ..mods.scripts import has_changed_inputs

_SWITCHED_OFF = "It is switched off until you save it again."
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
    """It failed in this world, and is left out until it is saved or switched on again."""
    failed_in: frozenset[str] = frozenset()
    """The worlds in which it is benched."""
    problem: str = ""
    text: str | None = None
    """The file as last seen, good or bad."""

    @property
    def mod(self) -> ModFile | None:
        return self.versions[-1] if self.on and self.versions and not self.benched else None


class ModSlots:
    """`all` is replaced and never changed, so that other threads may read it."""

    def __init__(self, wanted: Mapping[str, Source], complain: Callable[[str], None]) -> None:
        unwanted = {name: s for name, s in installed_mods().items() if name not in wanted}
        self.all = {name: Slot(source, False) for name, source in unwanted.items()}
        self.all |= {name: Slot(source, True) for name, source in wanted.items()}
        self._examples = {n: s for n, s in example_mods().items() if n not in wanted}
        self._complain = complain

    def __getitem__(self, name: str) -> Slot:
        return self.all[name]

    @property
    def active(self) -> list[ModFile]:
        return [slot.mod for slot in self.all.values() if slot.mod]

    def update(self, name: str, **changes: object) -> None:
        self.all = self.all | {name: replace(self[name], **changes)}  # type: ignore[arg-type]

    def add_installed(self, on: bool) -> None:
        new = {name: Slot(s, on) for name, s in installed_mods().items() if name not in self.all}
        self.all = self.all | new

    def keep_examples(self, names: Container[str]) -> None:
        """An example is on only for the game that it was opened with."""
        for name in self._examples.keys() & self.all.keys():
            self.update(name, on=name in names)

    def add_examples(self, names: Container[str]) -> None:
        new = (name for name in self._examples if name in names and name not in self.all)
        self.all = self.all | {name: Slot(self._examples[name], False) for name in new}

    def edited(self) -> list[str]:
        """Wanted mods whose files have changed. An editor may empty one as it saves."""
        return [
            name
            for name, slot in self.all.items()
            if slot.on and (text := _text_of(slot.source.path))
            if text != slot.text or has_changed_inputs(slot.source.path)
        ]

    def read(self, name: str) -> None:
        slot = self[name]
        self.update(name, text=_text_of(slot.source.path))
        mod = slot.source.read()
        good = () if slot.benched else slot.versions
        older = [version for version in good if version.source_hash != mod.source_hash]
        self.update(name, versions=(*older[-_VERSIONS_KEPT:], mod), problem="")
        self.update(name, benched=False, failed_in=frozenset())

    def first_read(self, name: str) -> None:
        try:
            self.read(name)
        except ModError as error:
            self.tell(error, _SWITCHED_OFF)

    def bench(self, error: ModError, outcome: str = _SWITCHED_OFF) -> None:
        self.update(error.mod, benched=True)
        self.tell(error, outcome)

    def leave(self, world: str) -> None:
        """Remember which mods have failed in it."""
        for name, slot in self.all.items():
            if slot.benched:
                self.update(name, failed_in=slot.failed_in | {world})

    def enter(self, world: str) -> bool:
        """Bench the mods that failed in it and no others, and say whether that changed any."""
        before = self.active
        for name, slot in self.all.items():
            if slot.failed_in:
                self.update(name, benched=world in slot.failed_in)
        return self.active != before

    def tell(self, error: ModError, outcome: str) -> None:
        if self[error.mod].problem != str(error):
            # There an editor can follow the path.
            print(printable(f"{error}\n{outcome}"), file=sys.stderr)
        self.update(error.mod, problem=str(error))
        self._complain(f"{error}\n{outcome}")


def _text_of(path: Path) -> str:
    try:
        return read_text(path)
    except InputError:
        return ""


class ModWatcher:
    """`on_change` is called from a thread of the watcher's own."""

    def __init__(self, slots: ModSlots, on_change: Callable[[], None]) -> None:
        self._slots, self._on_change = slots, on_change
        self._stop = threading.Event()
        self._thread = threading.Thread(target=self._watch, name="mod watcher", daemon=True)

    def start(self) -> None:
        if self._thread.ident is None:
            self._thread.start()

    def close(self) -> None:
        self._stop.set()
        if self._thread.is_alive():
            self._thread.join()

    def _watch(self) -> None:
        with contextlib.suppress(OSError):
            mods_folder().mkdir(parents=True, exist_ok=True)
        files = (slot.source.path.resolve() for slot in self._slots.all.values())
        folders = {mods_folder(), *(file.parent for file in files)}
        watch = partial(
            watchfiles.watch,
            *(folder for folder in folders if folder.is_dir()),
            watch_filter=lambda _, path: path.lower().endswith(".py"),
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
                    if changes or self._slots.edited() or folder_mods().keys() - self._slots.all:
                        self._on_change()
                return
