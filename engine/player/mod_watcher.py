"""Notices when a mod's file is saved."""

import contextlib
import threading
from collections.abc import Callable
from functools import partial

import watchfiles

from ..mods.discovery import folder_mods, mods_folder
from .mod_slots import ModSlots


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
