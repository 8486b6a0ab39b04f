"""What a mod can say about itself, and a mod as it was read."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, fields
from pathlib import Path
from types import ModuleType
from typing import Any

from ..ecs.components import Component, Data
from ..ecs.declarations import Function
from ..ecs.params import Value
from ..ecs.system import Routine, plain
from ..ecs.world import Experiment, Importer, Panel, Population, World
from ..errors import InputError
from ..naming import canonical

INLINE = "<inline>"
"""The name of a mod that is made of objects, and has no file."""


@dataclass(frozen=True, kw_only=True)
class Mod:
    """What a mod's declarations cannot say for themselves. It is optional: `MOD = Mod(...)`."""

    worlds: Sequence[str] = ()
    """The worlds that it is for. Left out, it joins any."""
    disable: Sequence[str] = ()
    """The names of systems, metrics, layers, overlays, tools or actions to take out."""
    replace: Sequence[str] = ()
    """The names of its parts that are meant to take the place of the world's."""
    setup: Sequence[Function] = ()
    """Run after the world's own at each start, and once when the mod joins a running world."""
    components: Mapping[str, Sequence[type[Component]]] = field(default_factory=dict)
    """Borrowed components, by the table that gains them. The mod's own can say `on=`."""
    tables: Mapping[str, Population] = field(default_factory=dict)
    """New populations."""
    defaults: Mapping[str, Value] = field(default_factory=dict)
    """Values of parameters. They beat a preset's, unless the preset names this mod."""
    changes: Sequence[Callable[[World], World]] = ()
    """Each returns the joined world, changed as it likes. `with_chronicle` is one."""
    notes: str = ""
    """Field notes, to follow the world's."""
    presets: str | Path = ""
    """A folder of TOML files, by its path from the mod's own."""
    experiments: Sequence[Experiment] = ()
    """They are offered after the world's."""
    importers: Mapping[str, Importer] = field(default_factory=dict)
    """As a `World` has. They are asked before the world's."""

    def __post_init__(self) -> None:
        if not isinstance(self.notes, str) or not isinstance(self.presets, str | Path):
            raise InputError("Mod's notes and presets must be text, in quotes.")
        for option in (option for option in fields(self) if option.name in _ITEMS):
            value, listed = getattr(self, option.name), option.default == ()
            if not isinstance(value, list | tuple if listed else Mapping):
                form = "a list, in [ ]" if listed else "a dict, in { }"
                raise InputError(f"Mod's {option.name} must be {form}.")
            fits, wanted = _ITEMS[option.name]
            for item in value.items() if isinstance(value, Mapping) else value:
                if not fits(item):
                    raise InputError(f"Mod's {option.name} holds {wanted}, not {item!r:.60}.")
        if (self.presets or self.experiments or self.importers) and len(self.worlds) != 1:
            raise InputError(
                "presets, experiments and importers belong to one world. "
                'Name it, as in Mod(worlds=["physarum"]).'
            )


def _are_components(kinds: object) -> bool:
    return isinstance(kinds, list | tuple) and all(
        isinstance(kind, type) and issubclass(kind, Component) for kind in kinds
    )


def _is_table(table: object) -> bool:
    return isinstance(table, Population) and _are_components(table.components)


def _named(fits: Callable[[object], bool]) -> Callable[[Any], bool]:
    return lambda item: isinstance(item[0], str) and fits(item[1])


_ITEMS: dict[str, tuple[Callable[[Any], bool], str]] = {
    "worlds": (lambda name: isinstance(name, str), "names in quotes"),
    "disable": (lambda name: isinstance(name, str), "names in quotes"),
    "replace": (lambda name: isinstance(name, str), "names in quotes"),
    "setup": (lambda item: callable(item) or isinstance(item, Routine), "functions"),
    "components": (_named(_are_components), '"table": [Component, ...]'),
    "tables": (_named(_is_table), '"name": Population([Component, ...])'),
    "defaults": (_named(lambda _: True), '"parameter": value'),
    "changes": (callable, "functions"),
    "experiments": (lambda item: isinstance(item, Experiment), "Experiment(...)"),
    "importers": (
        lambda item: _named(callable)(item) and item[0][:1] == ".",
        '".suffix": function',
    ),
}


@dataclass(frozen=True, eq=False)
class ModFile:
    """One version of one mod."""

    name: str
    path: Path
    source: str
    source_hash: str
    module: ModuleType | None = None
    description: str = ""
    installed: bool = False
    """It was found, not asked for, so it passes quietly over worlds that it does not fit."""
    manifest: Mod = field(default_factory=Mod)
    parts: Sequence[Routine] = ()
    data: Sequence[type[Data]] = ()
    panels: Sequence[Panel] = ()
    worlds: Sequence[World] = ()
    """With any, the file defines worlds and adds nothing to others."""
    cells: Sequence[str] = ()
    """For an inline mod, the notebook cells or scripts that its functions are in."""
    members: Sequence[str] = ()
    """For an inline mod, a name for each of its parts, so that a save can say which it lacks."""

    @property
    def stamps(self) -> dict[str, str]:
        """What a world that it joins records of it."""
        return dict.fromkeys([self.name, *self.members], self.source_hash)

    @property
    def routines(self) -> list[Routine]:
        if self.worlds:
            return [routine for world in self.worlds for routine in world.routines]
        return [*self.parts, *map(plain, self.manifest.setup)]

    @property
    def presets(self) -> Path | None:
        return self.path.parent / self.manifest.presets if self.manifest.presets else None

    def is_for(self, world: str) -> bool:
        meant = map(canonical, self.manifest.worlds or [world])
        return not self.worlds and canonical(world) in meant
