"""Opens what begins from a seed: a preset, a file that a world imports, or a creature's home."""

import contextlib
from dataclasses import replace
from pathlib import Path
from typing import Any

from ..ecs.params import check_values
from ..ecs.snapshot import fitting_params
from ..ecs.world import Imported, World
from ..errors import InputError, log
from ..files.creatures import read_creature
from ..files.presets import Opening, Preset
from ..mods.merging import preset_values, with_mods
from ..naming import canonical
from .opening import Opened, Options


def open_preset(preset: Preset, options: Options) -> Opened:
    mods, view = options.mods, preset.view
    lacking = options.lacks(preset.mods, preset.world, preset.path)
    world = with_mods(base := options.worlds[preset.world], mods)
    owners = (mod.name for mod in mods if preset.path and preset.path.parent == mod.presets)
    values = preset_values(preset.params, [*preset.mods, *owners], base, world, mods)
    values = {k: v for k, v in values.items() if not lacking or k in world.parameters}
    sim = options.start(world, replace(preset, params=values).checked_params(world), preset.name)
    if lacking or world is not base:
        shown = {canonical(overlay.name) for overlay in world.overlays}
        view = replace(view, overlays=tuple(n for n in view.overlays if canonical(n) in shown))
    return Opened(sim, preset.title, view)


def open_creature(path: Path, options: Options) -> Opened:
    """Its home, founded by copies of it."""
    creature = read_creature(path, (with_mods(w, options.mods) for w in options.worlds.working()))
    world = with_mods(options.worlds[creature.world], options.mods)
    home = fitting_params(world, dict(creature.home), lenient=True)
    return Opened(options.start(world, home, scene=creature.scene), creature.name)


def open_imported(path: Path, options: Options) -> Opened | None:
    """Several worlds may share a suffix, so one's refusal counts only if none accepts."""
    suffix, refusals = path.suffix.lower(), []
    # What the user brought is the likelier owner.
    for world in sorted(options.worlds.working(), key=lambda w: not _is_modded(w, options)):
        if suffix in world.importers:
            try:
                imported = world.importers[suffix](path, _settings_for(world, options))
            except InputError as error:
                refusals.append(str(error))
                continue
            if imported is not None:
                return _begin_with(imported, world, path, options)
    if refusals:
        raise InputError("\n".join(dict.fromkeys(refusals)))
    return None


def _is_modded(world: World, options: Options) -> bool:
    lenders = (mod for mod in options.mods if mod.manifest.importers)
    return bool(world.mods) or any(mod.is_for(world.name) for mod in lenders)


def _settings_for(world: World, options: Options) -> dict[str, Any]:
    """The file and the settings may be another world's, so `start` is left to refuse them."""
    fitting: dict[str, Any] = {}
    routines = (r for mod in options.mods if mod.is_for(world.name) for r in mod.routines)
    known = {p.name: p for routine in routines for p in routine.parameters} | world.parameters
    for name, value in options.settings.items():
        with contextlib.suppress(InputError):
            fitting |= check_values(known, {name: value})
    return fitting


def _begin_with(imported: Imported, base: World, path: Path, options: Options) -> Opened:
    for warning in imported.warnings:
        log.warning("%s: %s", path, warning)
    world = with_mods(base, options.mods)
    values = preset_values(imported.params, world.mods, base, world, options.mods)
    shown = tuple(overlay.name for overlay in world.overlays if overlay.name in imported.overlays)
    return Opened(options.start(world, values, scene=imported.scene), path.stem, Opening(shown))
