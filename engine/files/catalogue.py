"""The installed worlds, found through the entry-point group `animalcule.worlds`."""

import functools
from collections.abc import Callable, Iterator, Mapping
from importlib.metadata import EntryPoint, entry_points

from ...presets import GALLERY_ORDER
from ..ecs.world import World
from ..errors import InputError, log, unknown
from ..naming import canonical


@functools.cache
def _entry_points() -> dict[str, EntryPoint]:
    found = {entry.name: entry for entry in entry_points(group="animalcule.worlds")}
    return {name: found[name] for name in (*GALLERY_ORDER, *sorted(found)) if name in found}


class Catalogue:
    """Worlds by name, each imported when first asked for. `extra` holds those that mods define."""

    def __init__(
        self,
        extra: Mapping[str, World] | None = None,
        explain: Callable[[str, InputError], InputError] = lambda _, refusal: refusal,
        finish: Callable[[World], World] = lambda world: world,
    ) -> None:
        """`explain` may know more about a name that is not here. `finish` sees each world."""
        self._extra, self._explain, self._finish = dict(extra or {}), explain, finish

    def __iter__(self) -> Iterator[str]:
        return iter(dict.fromkeys([*_entry_points(), *self._extra]))

    def __contains__(self, name: str) -> bool:
        return canonical(name) in map(canonical, self)

    def __getitem__(self, name: str) -> World:
        known = [name] if name in self._extra else self
        spelt = next((each for each in known if canonical(each) == canonical(name)), None)
        if spelt is None:
            raise self._explain(name, unknown("world", name, self))
        if spelt in self._extra:
            return self._finish(self._extra[spelt])
        try:
            world: World = _entry_points()[spelt].load()
        except Exception as error:
            raise InputError(f"the world {spelt} is installed but broken: {error!r}") from error
        return self._finish(world)

    def working(self) -> Iterator[World]:
        """Every world that imports, so that one broken plug-in does not hide the rest."""
        for name in self:
            try:
                yield self[name]
            except InputError as error:
                log.warning("%s", error)
