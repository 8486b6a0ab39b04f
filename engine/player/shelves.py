"""All that can be opened: each world with its presets, missions and games, and the examples."""

import ast
import threading
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from ..ecs.world import World
from ..errors import InputError, log
from ..files.disk import read_text
from ..files.presets import preset_paths, read_preset, user_presets
from ..loading.opening import catalogue_with
from ..missions.files import Listed, mission_paths, missions_of
from ..mods.discovery import Source, example_mods
from ..naming import label
from .session import Session


class Item(NamedTuple):
    target: str
    title: str
    description: str = ""
    picture: Path | None = None


class Shelf(NamedTuple):
    world: World
    presets: list[Item]
    """The usual one first."""
    missions: list[tuple[Listed, Path | None]]
    """Each with its picture."""


def playable_presets(world: World) -> dict[str, Path]:
    """The usual one, the player's own, and then the rest."""
    paths, own = preset_paths(world), user_presets(world.name)
    names = sorted(paths, key=lambda n: (n != world.default_preset, paths[n].parent != own, n))
    return {name: paths[name] for name in names if name != "bench"}


def _picture_beside(path: Path | None) -> Path | None:
    return picture if path and (picture := path.with_suffix(".jpg")).is_file() else None


def _example(source: Source) -> Item:
    """An example runs only when it is opened."""
    about = ast.get_docstring(ast.parse(read_text(source.path))) or ""
    about = " ".join(about.split("\n\n")[0].split())
    return Item(source.name, label(source.path.stem), about, _picture_beside(source.path))


class Shelves:
    def __init__(self, session: Session) -> None:
        self.worlds: list[Shelf] = []
        self.examples: list[Item] = []
        self._session = session

    @property
    def missions(self) -> list[Listed]:
        return [listed for shelf in self.worlds for listed, _ in shelf.missions]

    def restock(self) -> None:
        """Importing every world takes a moment, so it has a thread of its own."""
        threading.Thread(target=self._stock, name="shelves", daemon=True).start()

    def _stock(self) -> None:
        shelves = []
        for shelf in self._fresh():
            shelves.append(shelf)
            if len(shelves) >= len(self.worlds):
                self.worlds = list(shelves)
        self.worlds, self.examples = shelves, list(map(_example, example_mods().values()))

    def _fresh(self) -> Iterator[Shelf]:
        examples = example_mods()
        mods = [mod for mod in self._session.mods.slots.active if mod.name not in examples]
        worlds, files = catalogue_with(mods), {w.name: mod.path for mod in mods for w in mod.worlds}
        for world in worlds.working():
            items, (missions, problems) = [], missions_of(world)
            for name, path in playable_presets(world).items():
                try:
                    preset, target = read_preset(path, worlds), f"{world.name}/{name}"
                    picture = _picture_beside(path)
                    items.append(Item(target, preset.title, preset.description, picture))
                except InputError as error:
                    problems.append(str(error))
            for problem in problems:
                log.warning("%s", problem)
            picture = _picture_beside(files.get(world.name))
            items = items or [Item(f"{world.name}/", world.heading, "", picture)]
            starts, paths = {item.target: item for item in items}, mission_paths(world)
            pictures = (
                _picture_beside(paths.get(one.target))
                or starts.get(one.terms.target, items[0]).picture
                for one in missions
            )
            yield Shelf(world, items, list(zip(missions, pictures, strict=True)))
