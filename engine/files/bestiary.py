"""The bestiary: a folder of creatures' files, beside those that come with Animalcule."""

import contextlib
import hashlib
import json
import os
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import NamedTuple

from ...assets import ASSETS
from ..chronicle.creature import Creature, creatures_of
from ..chronicle.names import one_line
from ..ecs.world import World
from ..errors import InputError, unknown
from ..folders import output_folder
from ..naming import file_stem
from .creatures import read_creature, write_creature
from .disk import attempting, check_writable, claim_path, copy_file, user_path

SHIPPED = ASSETS / "bestiary"
_LITTER = ("desktop.ini", "thumbs.db")


class Page(NamedTuple):
    """One file of the bestiary. It holds no genome, so that thousands take little memory."""

    path: Path
    world: str
    name: str
    digest: str
    """Of its genome."""

    @property
    def is_shipped(self) -> bool:
        return self.path.parent == SHIPPED


class Bestiary:
    """What `animalcule.bestiary()` returns. It never deletes or overwrites a file."""

    def __init__(self, worlds: Iterable[World]) -> None:
        self.worlds = {world.name: world for world in worlds if world.creatures}
        self.folder = output_folder() / "bestiary"
        self.skipped: list[str] = []
        """What was wrong with each file that `pages` last passed over."""
        self._known: dict[tuple[Path, int, int], Page | str] = {}

    def pages(self) -> Iterator[Page]:
        """Those that were kept, the newest first, and then those that are shipped."""
        known, skipped = {}, []
        for stamp in (*_files_in(self.folder), *sorted(_files_in(SHIPPED))):
            if (page := self._known.get(stamp)) is None:
                try:
                    page = self._page(stamp[0], self.read(stamp[0]))
                except InputError as error:
                    page = str(error)
            self._known[stamp] = known[stamp] = page
            if isinstance(page, str):
                skipped.append(page)
            else:
                yield page
        self._known, self.skipped = known, skipped

    def read(self, name: str | os.PathLike[str]) -> Creature:
        """By a path, or else by the name of a creature in the bestiary or of its file there."""
        if os.path.exists(path := user_path(name)) or not isinstance(name, str):
            return read_creature(path, self.worlds.values())
        files = [path for folder in (self.folder, SHIPPED) for path, *_ in _files_in(folder)]
        found = [file for file in files if name.lower() in (file.stem.lower(), file.name.lower())]
        found = found or [page.path for page in self.pages() if page.name.lower() == name.lower()]
        if len(found) > 1:
            raise InputError(f"'{name}' could be {found[0]} or {found[1]}. Give its path.")
        if not found and (path.suffix or path.parent.name):
            raise InputError(f"there is no file {path}.")
        if not found:
            raise unknown("creature", name, (page.name for page in self.pages()))
        return self.read(found[0])

    def keep(self, creature: Creature | str | os.PathLike[str]) -> tuple[Page, bool]:
        """Add a creature, or a copy of a file. Returns its page, and whether that is new."""
        source = None if isinstance(creature, Creature) else user_path(creature)
        creature = creature if isinstance(creature, Creature) else self.read(user_path(creature))
        page = self._page(source or Path(), creature)
        if twin := next((old for old in self.pages() if old.digest == page.digest), None):
            return twin, False
        if source is None:
            return self._write(creature), True
        # Many files hold no name but their own.
        wish = Path(source.name.lstrip(".")).with_suffix(self._suffix(creature))
        return page._replace(path=_new_file(self.folder / wish, partial(copy_file, source))), True

    def rename(self, page: Page, name: str) -> Page:
        """It gets a new file. The old one, which may hold more than we write, is retired."""
        if not (name := one_line(name)):
            raise InputError("it needs a name.")
        renamed = self._write(replace(self.read(page.path), name=name))
        self.retire(page)
        return renamed

    def retire(self, page: Page) -> Path:
        """Move a kept creature's file to the folder `retired`, and return its new path."""
        if page.is_shipped:
            raise InputError(f"{page.name} comes with Animalcule, and stays as it is.")
        return _new_file(self.folder / "retired" / page.path.name, page.path.replace)

    def _write(self, creature: Creature) -> Page:
        wish = self.folder / (file_stem(creature.name, "creature") + self._suffix(creature))
        world = self.worlds[creature.world]
        return self._page(_new_file(wish, lambda p: write_creature(creature, p, world)), creature)

    def _suffix(self, creature: Creature) -> str:
        return creatures_of(self.worlds[creature.world]).suffix

    def _page(self, path: Path, creature: Creature) -> Page:
        if creature.world not in self.worlds:
            raise unknown("world with creatures", creature.world, self.worlds)
        creatures = creatures_of(self.worlds[creature.world])
        # Some genomes hold their names, which packing makes alike.
        data = creature.world, creatures.pack(creatures.check(creature.genome), "any")
        digest = hashlib.sha256(json.dumps(data, sort_keys=True).encode()).hexdigest()
        return Page(path, creature.world, creature.name, digest)


def _files_in(folder: Path) -> list[tuple[Path, int, int]]:
    """Each with when it was written and its size, the newest first."""
    files = []
    with attempting("read", folder), contextlib.suppress(FileNotFoundError, NotADirectoryError):
        listed = [entry for entry in os.scandir(folder) if entry.is_file()]
        files = [(Path(one), one.stat().st_mtime_ns, one.stat().st_size) for one in listed]
    shown = (one for one in files if not one[0].name.lower().startswith((".", *_LITTER)))
    return sorted(shown, key=lambda one: (-one[1], one[0]))


def _new_file(wish: Path, write: Callable[[Path], object]) -> Path:
    """Under a name that no other file has."""
    check_writable(wish.with_name(".new"))
    with attempting("write", wish):
        path = claim_path(wish)
        try:
            write(path)
        except BaseException:
            if not path.stat().st_size:
                path.unlink()
            raise
    return path
