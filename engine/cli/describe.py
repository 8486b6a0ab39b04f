"""`animalcule describe`: everything that a target declares."""

import json
import math
from typing import TYPE_CHECKING, Any

from ..terminal.streams import show, show_table
from . import options

if TYPE_CHECKING:
    from ..ecs.params import Parameter
    from ..loading.simulation import Simulation


def describe(
    target: options.Target,
    as_json: options.Json = False,
    settings: options.Settings = None,
    mods: options.Mods = None,
    no_mods: options.NoMods = False,
) -> None:
    """Show a target's parameters, schedule, components, metrics, overlays, tools and keys."""
    sim = options.open_with(target, None, settings, mods, None, no_mods).sim
    world, sections = sim.world, _sections(sim)
    if as_json:
        about = {"description": world.description, "credit": world.credit}
        show(json.dumps({"world": world.name, "preset": sim.preset, **about, **sections}))
        return
    show(f"{world.heading}: {world.description}\n{world.credit}")
    for title, rows in sections.items():
        if rows:
            columns = [name for name in rows[0] if name not in ("default", "type")]
            cells = ([_cell(row[name]) for name in columns] for row in rows)
            show_table(columns, cells, title.capitalize())


def _cell(value: Any) -> str:
    if isinstance(value, list):
        return (", " if value and isinstance(value[0], str) else " to ").join(map(_cell, value))
    return f"{value:g}" if isinstance(value, float) else "" if value is None else str(value)


def _allowed(parameter: "Parameter") -> list[Any] | None:
    limits = [parameter.spec.low, parameter.spec.high]
    return list(parameter.choices) or (limits if all(map(math.isfinite, limits)) else None)


def _sections(sim: "Simulation") -> dict[str, list[dict[str, Any]]]:
    from ..player.keys import Keymap

    world, keymap = sim.world, Keymap.load(sim.world)
    return {
        "parameters": [
            {
                "name": name,
                "value": sim.params[name],
                "default": parameter.default,
                "type": "choice" if parameter.choices else parameter.kind.__name__,
                "allowed": _allowed(parameter),
                "effect": parameter.effect.value,
                "help": parameter.spec.help,
            }
            for name, parameter in world.parameters.items()
        ],
        "schedule": [
            {"phase": s.phase.name.lower(), "name": s.name, "every": s.every, "help": s.help}
            for s in world.schedule
        ],
        "variations": [
            {"name": v.name, "parameter": v.parameter, "help": v.help} for v in world.variations
        ],
        "components": [
            {"table": table.name, "name": name, "help": kind.help}
            for table in sim.tables.values()
            for name, kind in table.components.items()
        ],
        "fields": [{"name": kind.name, "help": kind.help} for kind in sim.layout.store.fields],
        "metrics": [{"name": metric.name, "help": metric.help} for metric in world.metrics],
        "overlays": [
            {"name": part.name, "key": keymap.key_for(f"overlay.{part.name}"), "help": part.help}
            for part in world.overlays
        ],
        "tools": [
            {"name": part.name, "key": keymap.key_for(f"tool.{part.name}"), "help": part.help}
            for part in world.tools
        ],
        "keys": [{"key": b.key, "name": b.name, "help": b.help} for b in keymap.bindings if b.key],
    }
