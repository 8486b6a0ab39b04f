"""A world is a recipe: populations, set-up, systems, look, tools and metrics."""

import functools
import sys
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from operator import attrgetter
from pathlib import Path
from typing import Any, TypeVar

from ..errors import InputError, unknown, within
from ..naming import label, snake_case
from ..space.extent import Space
from .charts import Charts
from .components import ON_DEMAND, Component, Data, Field, Shape
from .creatures import Creatures
from .declarations import Action, Function, Layer, Metric, Overlay, Tool, Variation
from .events import Event
from .exports import declarations_of
from .ordering import in_order
from .params import Effect, Parameter, Value, check_values, find_parameter
from .records import Record
from .services import Clock
from .signature import Role
from .system import Routine, System, plain

T = TypeVar("T")
PART_LISTS: dict[type, str] = {System: "systems", Metric: "metrics", Layer: "layers"}
PART_LISTS |= {Overlay: "overlays", Tool: "tools", Action: "actions", Variation: "variations"}
"""Where a `World` keeps each kind of part."""


@dataclass(frozen=True)
class Population:
    """A table. Births past `limit` fail. `bin_size` is the side of its neighbour grid's bins.

    Either may be a function of parameters. Without a `bin_size`, a bin holds about four.
    `causes` names the ways to die that systems write into a `LifeStory`, such as "old age".
    Unless it is `ordered`, the last rows take the places of the dead, which is quicker.
    """

    components: Sequence[type[Component]]
    limit: int | Callable[..., int] = 20_000_000
    bin_size: float | Callable[..., float] | None = None
    causes: Sequence[str] = ()
    ordered: bool = True


@dataclass(frozen=True)
class Panel:
    """A world's own `WorldPanel`, as "module:Class". Only the window imports it.

    A mod's names its own file, a file beside it, or an installed module.
    """

    title: str
    source: str
    key: str | None = None
    opens_on_select: bool = False
    size: tuple[int, int] = (460, 520)
    """In pixels, when it first opens."""
    anchor: tuple[float, float] = (0.5, 0.5)
    """From (0, 0) at the top left to (1, 1). It first docks on the side that this is nearer to."""


@dataclass(frozen=True)
class Imported:
    """What an importer makes of a file. Set-up finds the JSON data `scene` as `sim.scene`."""

    scene: Any
    params: Mapping[str, Any] = field(default_factory=dict)
    warnings: Sequence[str] = ()
    overlays: Sequence[str] = ()
    """Those that it opens with."""


Importer = Callable[[Path, Mapping[str, Any]], Imported | None]


@dataclass(frozen=True)
class Experiment:
    """A guided experiment: one click opens `preset`, applies `params` and shows `text`."""

    title: str
    text: str
    preset: str
    params: Mapping[str, Value] = field(default_factory=dict)
    overlays: Sequence[str] = ()
    tool: str | None = None


@dataclass(frozen=True, kw_only=True, eq=False)
class World:
    name: str
    space: Space | Callable[..., Space]
    tables: Mapping[str, Population] = field(default_factory=dict)
    """The first is the main population. A world of fields alone has none."""
    setup: Sequence[Function | Routine]
    systems: Sequence[System]
    variations: Sequence[Variation] = ()
    """Parameters that vary in time. Several for one parameter apply in this order."""
    fields: Mapping[type[Field], Shape | None] = field(default_factory=dict)
    """Shapes that differ from the class's own. A field named in a signature needs no entry."""
    time_step: float = 1.0
    defaults: Mapping[str, Value] = field(default_factory=dict)
    """Other defaults for the parameters of borrowed systems."""
    dormant: Collection[str] = ()
    """Parameters and fields that the hash leaves out while at their defaults, or all zero.

    So a rule that is off until it is asked for changes no hash.
    """
    check: Function | None = None
    """Raises ValueError for loaded or edited state that `within` and `link` cannot rule out."""
    importers: Mapping[str, Importer] = field(default_factory=dict)
    """By suffix. Each is given a path and the `--set` values; None means another world's file.

    An importer's InputError is shown only if no other world accepts the file.
    """
    exporters: Mapping[str, Function] = field(default_factory=dict)
    """By suffix, for `sim.export`. Each is given its arguments as a metric is, and returns text."""
    creatures: Creatures | None = None
    """How to capture, place and draw one. A table with a `Lineage` gets a plain `Creatures`."""

    metrics: Sequence[Metric] = ()
    charts: Sequence[str] = ()
    """The metrics charted at first."""
    chart_every: int = 60
    status: Function | None = None
    """Returns the world's part of the status line."""

    layers: Sequence[Layer] = ()
    overlays: Sequence[Overlay] = ()
    background: str = "#0b0e14"
    repeats: Function | None = None
    """Returns False while a torus is to be drawn only once, as a map that is walled in is."""
    tools: Sequence[Tool] = ()
    starts_on_select: bool = False
    """Open with the Select tool in hand, in place of the first of `tools`."""
    actions: Sequence[Action] = ()
    panels: Sequence[Panel] = ()
    pick: Function | None = None
    """Returns the id under a `Brush`, or -1, where the nearest `Position` would be wrong."""
    main_params: Sequence[str] = ()
    pace: float = 60.0
    """Ticks a second at normal speed."""
    step_ticks: int = 1
    """Ticks in one press of Step."""

    title: str = ""
    description: str = ""
    credit: str = ""
    notes: str = ""
    """Field notes: paragraphs, under headings that start with '# '."""
    experiments: Sequence[Experiment] = ()
    presets: Path | None = None
    """A folder of TOML files."""
    mod_presets: Sequence[Path] = ()
    """The folders that mods have added."""
    default_preset: str | None = None
    mods: Mapping[str, str] = field(default_factory=dict)
    """The name and source hash of each mod that went into this recipe."""

    def __post_init__(self) -> None:
        for kind in ("systems", "metrics", "tools", "actions", "overlays", "variations"):
            names = [part.name for part in getattr(self, kind)]
            if twice := {name for name in names if names.count(name) > 1}:
                raise InputError(f"{self.name} has two {kind} named {min(twice)}; rename one.")

    def derived(self, make: Callable[["World"], T]) -> T:
        """What `make` makes of this recipe alone. It is made once, for all its simulations."""
        made = vars(self).setdefault("_derived", {})
        if make not in made:
            made.setdefault(make, make(self))  # another thread may have been quicker
        return made[make]  # type: ignore[no-any-return]

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "_derived"}

    def exports(self, module: str) -> tuple[Callable[[str], Any], Callable[[], list[str]]]:
        """Let mods import its declarations: `__getattr__, __dir__ = WORLD.exports(__name__)`.

        They are its components, fields, events, records, enums and systems, by name, and `params`,
        which has an annotation for each parameter.
        """
        declared = functools.cache(lambda: declarations_of(self))

        def find(name: str) -> Any:
            if name.startswith("_") or name not in declared():
                raise AttributeError(f"module {module!r} has no attribute {name!r}")
            return declared()[name]

        return find, lambda: [*{*vars(sys.modules[module]), *declared()}]

    def exporter_for(self, path: Path) -> Function:
        if (exporter := self.exporters.get(path.suffix.lower())) is None:
            kinds = " and ".join(self.exporters) or "no files of its own"
            raise InputError(f"cannot write {path}: {self.name} exports {kinds}.")
        return exporter

    @property
    def heading(self) -> str:
        return self.title or label(self.name)

    @functools.cached_property
    def buttons(self) -> list[Action]:
        """The actions that need no arguments."""
        return [action for action in self.actions if not action.function.__code__.co_kwonlyargcount]

    @property
    def disasters(self) -> list[Tool | Action]:
        parts: list[Tool | Action] = [*self.tools, *self.actions]
        return [part for part in parts if part.disaster]

    @functools.cached_property
    def schedule(self) -> list[System]:
        return in_order(self.systems)

    @functools.cached_property
    def setup_routines(self) -> list[Routine]:
        return [plain(function) for function in self.setup]

    @functools.cached_property
    def hooks(self) -> list[Function]:
        """Its plain functions that only look at the state."""
        legends = (overlay.legend for overlay in self.overlays)
        hooks: list[Any] = [self.status, self.pick, self.check, self.repeats, *legends]
        return [hook for hook in hooks if hook and not isinstance(hook, Mapping)]

    @functools.cached_property
    def routines(self) -> list[Routine]:
        """Everything that is given state, leaving out the functions that size it."""
        guides = (tool.guide for tool in self.tools if tool.guide)
        looks = (*self.metrics, *self.layers, *self.overlays, *map(plain, self.hooks), *guides)
        rules = (*self.setup_routines, *self.schedule, *self.variations)
        return [*rules, *self.tools, *self.actions, *looks]

    @functools.cached_property
    def named_data(self) -> list[type[Data]]:
        """Components and fields that are listed or that a signature names."""
        listed = [kind for table in self.tables.values() for kind in table.components]
        needs = (need for routine in self.routines for need in routine.flat_needs)
        named = [n.kind for n in needs if isinstance(n.kind, type) and issubclass(n.kind, Data)]
        signals = [system.signal for system in self.systems if system.signal]
        return list(dict.fromkeys([*listed, *self.fields, *named, *signals]))

    def has(self, kind: type[Data]) -> bool:
        """Whether a table lists it, or a signature names it."""
        return kind in self.named_data

    def writes(self, kind: type[Data], table: str | None = None) -> bool:
        """Whether some system's signature writes this field, or this column of a table."""
        held = {*self.tables[table].components, *ON_DEMAND} if table else set()
        for system in self.systems:
            needs = system.flat_needs
            own = (n.kind for n in needs if n.role in (Role.COLUMN, Role.POOL) and not n.other)
            runs_here = system.on in (None, table) and all(k in held or table in k.on for k in own)
            for need in (need for need in needs if need.kind is kind and need.writes):
                if table is None or (need.other in held if need.other else runs_here):
                    return True
        return False

    def including(self, *parts: Routine | Panel, first: bool = False) -> "World":
        """For `equip`: the world with these systems, metrics, layers, overlays and panels.

        It keeps its own part of the same name. With `first`, the new ones go before its own.
        A new metric is charted.
        """
        changes: dict[str, Any] = {}
        for kind, name in (PART_LISTS | {Panel: "panels"}).items():
            key, held = attrgetter("title" if kind is Panel else "name"), getattr(self, name)
            if new := [p for p in parts if type(p) is kind and key(p) not in map(key, held)]:
                changes[name] = [*new, *held] if first else [*held, *new]
        if "metrics" in changes:
            charts = self.charts or [metric.name for metric in self.metrics[:2]]
            new = [metric.name for metric in changes["metrics"] if metric not in self.metrics]
            changes["charts"] = [*new, *charts] if first else [*charts, *new]
        return replace(self, **changes) if changes else self

    def giving(self, table: str, *kinds: type[Component]) -> "World":
        """For `equip`: the world, in which a table has these components and all that they need."""
        world = self
        for kind in kinds:
            if kind not in (held := world.tables[table]).components:
                grown = replace(held, components=[*held.components, kind])
                world = kind.equip(replace(world, tables={**world.tables, table: grown}), table)
        return world

    def ready_for_disasters(self) -> "World":
        """The world, with whatever shows its disasters and tells of them."""
        world = self
        for disaster in filter(None, (part.disaster for part in self.disasters)):
            world = disaster.equip(world)
        return world

    def shape_of(self, kind: type[Data]) -> Shape:
        given = self.fields.get(kind) if issubclass(kind, Field) else None
        return kind.shape if given is None else given

    @functools.cached_property
    def sizers(self) -> dict[Function, Routine]:
        sizes = [size for table in self.tables.values() for size in (table.limit, table.bin_size)]
        sizes = [self.space, *sizes, *map(self.shape_of, self.named_data)]  # type: ignore[list-item]
        return {
            size: plain(size) for size in sizes if callable(size) and not isinstance(size, type)
        }

    @functools.cached_property
    def parameters(self) -> dict[str, Parameter]:
        found: dict[str, Parameter] = {}
        readers: dict[str, set[Effect]] = {}
        sizing = list(self.sizers.values())
        self._check_adjustments()
        for routine in (*self.routines, *sizing):
            for parameter in routine.parameters:
                group = label(snake_case(parameter.group or routine.name))
                if found.setdefault(parameter.name, replace(parameter, group=group)) != parameter:
                    first = found[parameter.name]
                    rival = next(r for r in (*self.routines, *sizing) if first in r.parameters)
                    raise InputError(
                        f"{routine.name}: parameter '{parameter.name}' is already declared "
                        f"differently by {rival.name}: {parameter.differences(first)}. "
                        "Share one declaration, or rename it."
                    )
                readers.setdefault(parameter.name, set()).add(self._effect_of(routine))
        held_back = {parameter.name for sizer in sizing for parameter in sizer.parameters}
        defaults = check_values(found, self.defaults)
        for name, parameter in found.items():
            strongest = next(effect for effect in Effect if effect in readers[name])
            found[name] = replace(
                parameter,
                effect=Effect.RESTART if name in held_back or parameter.spec.restart else strongest,
                default=defaults.get(name, parameter.default),
            )
        for variation in self.variations:
            _check_variation(variation, found)
        return {name: find_parameter(found, name) for name in (*self.main_params, *found)}

    def _check_adjustments(self) -> None:
        """Each name in `fixed` or `renamed` must be a parameter of some part that was given it."""
        given = [(part, name) for part in self.routines for name in (*part.fixed, *part.renamed)]
        fitting = {name for part, name in given if name in part.own_parameters}
        for part, name in given:
            if name not in fitting:
                raise InputError(f"{part.name}: {unknown('parameter', name, part.own_parameters)}")

    def _effect_of(self, routine: Routine) -> Effect:
        if routine in self.setup_routines:
            return Effect.RESTART
        if isinstance(routine, Tool | Action):
            return Effect.TOOL
        return Effect.LIVE if isinstance(routine, System | Variation) else Effect.VIEW

    def kinds_in(self, role: Role) -> list[Any]:
        needs = (need for routine in self.routines for need in routine.flat_needs)
        return list(dict.fromkeys(need.kind for need in needs if need.role is role))

    @functools.cached_property
    def record_kinds(self) -> list[type[Record]]:
        kinds = self.kinds_in(Role.RECORD)
        names = [kind.name for kind in {Charts, *kinds}]
        if twice := {name for name in names if names.count(name) > 1}:
            raise InputError(f"{self.name} has two records named '{min(twice)}'; rename one.")
        return kinds

    @functools.cached_property
    def event_kinds(self) -> list[type[Event]]:
        """The kinds that some system listens for."""
        awaited = (system.awaited for system in self.systems if system.awaited)
        return list(dict.fromkeys([*self.kinds_in(Role.HAPPENED), *awaited]))


def _check_variation(variation: Variation, parameters: Mapping[str, Parameter]) -> None:
    name, needs = variation.parameter, variation.flat_needs
    if name not in parameters:
        raise InputError(f"{variation.name}: {unknown('parameter', name, parameters)}")
    if parameters[name].effect is Effect.RESTART:
        raise InputError(f"{variation.name}: {name} changes only at a restart. Vary a live one.")
    with within(f"{variation.name}:"):
        for value in variation.takes:
            parameters[name].check(value)
    if any(need.role is not Role.PARAMETER and need.kind not in (Clock, Space) for need in needs):
        raise InputError(
            f"{variation.name}: a variation takes only a Clock, the Space and parameters. "
            "To follow the state, call sim.set in a system."
        )
