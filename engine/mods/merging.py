"""Makes one recipe of a world and its mods."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from ..chronicle.panels import STORY_PANEL
from ..chronicle.record import Chronicle
from ..ecs.components import Component, Field
from ..ecs.declarations import Metric
from ..ecs.params import Effect, check_values
from ..ecs.simulation import BaseSimulation
from ..ecs.system import Routine
from ..ecs.world import PART_LISTS, Imported, Importer, Population, World
from ..errors import InputError, log, unknown
from ..files.presets import find_preset, preset_paths
from ..naming import canonical, spelt
from .blame import ModError, blaming_mod
from .manifest import ModFile

_MOST_MAIN_PARAMS = 3
"""Of one mod's sliders, so many join the world's main ones."""


def with_mods(world: World, mods: Iterable[ModFile]) -> World:
    """A mod's part replaces the world's part of the same name, or is added after the rest."""
    world = base = world.derived(_equipped)
    for mod in mods:
        if mod.is_for(world.name):
            try:
                with blaming_mod(mod):
                    world = _joined(world, _without_imports(mod, [*base.routines, *world.routines]))
            except ModError as error:
                if mod.manifest.worlds or not mod.installed:
                    raise
                log.warning("%s\nIt does not fit %s, so is left out.", error, world.name)
        elif not mod.worlds and not mod.installed:
            meant = " or ".join(mod.manifest.worlds)
            log.warning("mod %s is for %s, so %s runs without it.", mod.name, meant, world.name)
    return world


def with_files_of(mods: Sequence[ModFile], world: World) -> World:
    """A mod's presets and importers, which are needed before it is known which world opens."""
    for mod in (mod for mod in mods if mod.is_for(world.name)):
        if mod.presets:
            world = replace(world, mod_presets=[*world.mod_presets, mod.presets])
        for suffix, importer in mod.manifest.importers.items():
            both = partial(_import_either, importer, world.importers.get(suffix.lower()))
            world = replace(world, importers={**world.importers, suffix.lower(): both})
    return world


def _import_either(
    first: Importer, second: Importer | None, path: Path, settings: Mapping[str, Any]
) -> Imported | None:
    return first(path, settings) or (second(path, settings) if second else None)


def _without_imports(mod: ModFile, present: list[Routine]) -> ModFile:
    """A part of the world that the mod imports and does not adjust stays as the world has it."""

    def is_imported(part: Routine) -> bool:
        declared = getattr(part.function, "__globals__", {}).get(part.function.__name__)
        return any(p is part or (p.function is part.function and part is declared) for p in present)

    return replace(mod, parts=[part for part in mod.parts if not is_imported(part)])


def _joined(world: World, mod: ModFile) -> World:
    # Fields outlive the systems that named them, since a tool may still reach for one.
    fields = [kind for kind in (*world.named_data, *mod.data) if issubclass(kind, Field)]
    draft = replace(
        world,
        **_parts(world, mod),
        tables=_tables(world, mod),
        fields={**dict.fromkeys(fields), **world.fields},
        setup=[*world.setup, *mod.manifest.setup],
        mods={**world.mods, **mod.stamps},
        notes=f"{world.notes}\n\n{mod.manifest.notes}".strip(),
        defaults={},
        main_params=(),
    )
    for change in mod.manifest.changes:
        if not isinstance(draft := change(draft), World):
            raise InputError(f"each of its 'changes' must return the World, not {draft!r:.60}.")
    known, metrics = draft.parameters, [metric.name for metric in draft.metrics]
    new = [n for n, p in known.items() if n not in world.parameters and p.effect is Effect.LIVE]
    main = [*(draft.main_params or new[:_MOST_MAIN_PARAMS])]
    main += world.main_params or list(world.parameters)[:6]
    own_metrics = [part.name for part in mod.parts if isinstance(part, Metric)]
    charts = dict.fromkeys([*own_metrics, *draft.charts])
    starts_telling = Chronicle in draft.record_kinds and Chronicle not in world.record_kinds
    panels = (*draft.panels, *[STORY_PANEL] * starts_telling, *mod.panels)
    kept = _still_known(world.defaults, world, draft)
    possible = (e for e in draft.experiments if e.params.keys() <= known.keys())
    joined = replace(
        draft,
        defaults={**kept, **draft.defaults, **mod.manifest.defaults},
        main_params=[name for name in main if name in known],
        charts=[name for name in charts if name.partition(".")[0] in metrics],
        panels=list({panel.title: panel for panel in panels}.values()),
        experiments=[*possible, *mod.manifest.experiments],
    )
    joined = _equipped(joined, world.tables)
    _check_presets(joined, mod)
    # This finds a missing table or component while the culprit is known.
    BaseSimulation(joined, empty=True)
    return joined


def _check_presets(world: World, mod: ModFile) -> None:
    paths = preset_paths(world) if mod.presets else {}
    for path in mod.presets.glob("*.toml") if mod.presets else ():
        if paths.get(path.stem, path) != path:
            raise InputError(f"{world.name} has its own {path.name}. Rename the one in 'presets'.")
    for experiment in mod.manifest.experiments:
        check_values(world.parameters, experiment.params)
        if experiment.preset:
            find_preset(world, experiment.preset)


def _equipped(world: World, before: Mapping[str, Population] | None = None) -> World:
    """Let each component that a table has gained, and each disaster, bring what it needs."""
    for name, table in world.tables.items():
        had = before[name].components if before and name in before else ()
        joining = [kind for kind in world.named_data if name in kind.on]
        for kind in dict.fromkeys([*table.components, *joining]):
            if kind not in had and issubclass(kind, Component):
                world = kind.equip(world, name)
    return world.ready_for_disasters()


def _parts(world: World, mod: ModFile) -> dict[str, Any]:
    names = {canonical(part.name) for kind in PART_LISTS.values() for part in getattr(world, kind)}
    disabled = {spelt(f"part of {world.name} to disable", n, names) for n in mod.manifest.disable}
    lists = {}
    for kind, attribute in PART_LISTS.items():
        kept = [part for part in getattr(world, attribute) if canonical(part.name) not in disabled]
        added = [part for part in mod.parts if type(part) is kind]
        for part in added:
            _tell_of_replacing(world, mod, part, kept)
        lists[attribute] = list({part.name: part for part in (*kept, *added)}.values())
    return lists


def _tell_of_replacing(world: World, mod: ModFile, part: Routine, kept: list[Routine]) -> None:
    """A name in common may be an accident, unless the mod says so or only adjusts the part."""
    meant = canonical(part.name) in map(canonical, mod.manifest.replace)
    if not meant and any(o.name == part.name and o.function is not part.function for o in kept):
        log.warning(
            "mod %s's %s takes the place of the %s of that name in %s. Rename it to keep both, or "
            'say MOD = Mod(replace=["%s"]) if that is meant.',
            *(mod.name, part.name, type(part).__name__.lower(), world.name, part.name),
        )


def _tables(world: World, mod: ModFile) -> dict[str, Population]:
    if taken := world.tables.keys() & mod.manifest.tables.keys():
        raise InputError(f"{world.name} already has the table '{min(taken)}'. Use components=.")
    tables = {**world.tables, **mod.manifest.tables}
    own = [(name, [kind]) for kind in mod.data if issubclass(kind, Component) for name in kind.on]
    for name, kinds in (*mod.manifest.components.items(), *own):
        if name in tables:
            tables[name] = replace(tables[name], components=[*tables[name].components, *kinds])
        elif name in mod.manifest.components or not tables.keys() & set(kinds[0].on):
            raise unknown(f"table of {world.name}", name, tables)
    return tables


def _still_known(values: Mapping[str, Any], before: World, after: World) -> dict[str, Any]:
    gone = before.parameters.keys() - after.parameters.keys()
    return {name: value for name, value in values.items() if canonical(name) not in gone}


def preset_values(
    values: Mapping[str, Any],
    named: Collection[str],
    base: World,
    world: World,
    mods: Sequence[ModFile],
) -> dict[str, Any]:
    """Leave out what mods removed, and what is set by mods that the preset has not `named`."""
    louder = (mod for mod in mods if mod.name in world.mods and mod.name not in named)
    overruled = {canonical(name) for mod in louder for name in mod.manifest.defaults}
    kept = _still_known(values, base, world)
    return {name: value for name, value in kept.items() if canonical(name) not in overruled}


def set_up_new_mods(sim: BaseSimulation, mods: Sequence[ModFile], present: Collection[str]) -> None:
    """Set up the mods that have joined a world under way, which had only those `present`.

    One that comes back to the state that it left needs none.
    """
    for mod in mods:
        if mod.name not in sim.world.mods or mod.worlds:
            continue
        returning = [sim.unclaimed.mods.pop(name, "") for name in mod.stamps]
        if mod.name not in present and not any(returning):
            with blaming_mod(mod):
                if mod.manifest.defaults:
                    sim.set(**mod.manifest.defaults)
                for function in mod.manifest.setup:
                    sim.call(function)
    with sim.in_control():
        sim.land_deaths()
