"""What is asked of a TARGET, what comes of it, and starting a world from its seed."""

import contextlib
import secrets
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextvars import ContextVar
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

from ..ecs.params import check_values
from ..ecs.world import World
from ..errors import ShortfallError, log
from ..files.catalogue import Catalogue
from ..files.presets import Opening
from ..mods.discovery import MissingModsError, spoken, unknown_world
from ..mods.manifest import ModFile
from ..mods.merging import with_files_of
from .simulation import Simulation

_exact = ContextVar("exact", default=False)


@dataclass(frozen=True)
class Opened:
    sim: Simulation
    title: str
    view: Opening = field(default_factory=Opening)
    from_seed: bool = True
    """Whether the seed and parameters alone make this state."""
    save: Path | None = None
    """The file that it goes on from, if that and the parameters make this state."""
    description: str = ""
    """Of a preset that goes on from a save, which knows only the preset that it began as."""


@dataclass(frozen=True)
class Options:
    seed: int | None
    settings: Mapping[str, object]
    mods: Sequence[ModFile]
    worlds: Catalogue
    threads: int | None
    require_mods: bool
    branching: bool
    """The caller will reseed a save itself."""

    def lacks(self, needed: Iterable[str], world: str, path: Path | None) -> bool:
        """Whether a file has to do without a mod, where that is allowed."""
        missing = [name for name in needed if not any(name in mod.stamps for mod in self.mods)]
        if missing and (self.require_mods or world not in self.worlds):
            raise MissingModsError(path, missing, dispensable=world in self.worlds)
        if missing:
            names = " and ".join(spoken(missing))
            log.warning("%s was made with %s, and opens without.", path, names)
        return bool(missing)

    def start(
        self, world: World, params: Mapping[str, Any], preset: str | None = None, scene: Any = None
    ) -> Simulation:
        """A count in the settings is met or refused.

        One that only came with a preset or replay is lowered, so that the file still opens, a map
        can still be shrunk, and the parameter says what was placed.
        """
        asked = check_values(world.parameters, self.settings)
        seed = secrets.randbelow(1_000_000) if self.seed is None else self.seed
        origin: dict[str, Any] = {"seed": seed, "preset": preset, "scene": scene}
        values, causes = {**params, **asked}, dict[str, str]()
        while True:
            try:
                sim = Simulation(world, dict(values), threads=self.threads, **origin)
                break
            except ShortfallError as error:
                name = error.parameter
                is_stuck = name in causes and values[name] == error.fitting
                if _exact.get() or name in asked or is_stuck:
                    raise
                values[name] = error.fitting
                causes.setdefault(name, error.cause)
        for name, cause in causes.items():
            log.warning("%s Starting with %d.", cause, values[name])
        return sim


@contextlib.contextmanager
def exact_counts() -> Iterator[None]:
    """No count is lowered inside. An experiment's points must differ only as it says."""
    token = _exact.set(True)
    try:
        yield
    finally:
        _exact.reset(token)


def catalogue_with(mods: Sequence[ModFile], *given: World) -> Catalogue:
    worlds = (*(world for mod in mods for world in mod.worlds), *given)
    return Catalogue({w.name: w for w in worlds}, unknown_world, partial(with_files_of, mods))
