"""Presets: a world's name and numbers, in TOML."""

import os
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import tomli_w

from ..ecs.params import Param, Parameter, Value, check_values
from ..ecs.world import World
from ..errors import InputError, unknown, within
from ..folders import config_folder
from ..naming import canonical, label, spelt
from .catalogue import Catalogue
from .disk import is_same_file, path_from, read_toml, toml_files, write_text
from .parsing import advice_on_path
from .schemas import fold_keys

_KEYS = {
    "world": str,
    "title": str,
    "description": str,
    "extends": str,
    "save": str,
    "mods": list,
    "params": dict,
    "view": dict,
    "bench": dict,
}
MOST_ANCESTORS = 32
_BENCH_KEYS = {"ticks": Parameter("ticks", int, Param(1, 1e9))}
_VIEW_KEYS = {
    "paused": Parameter("paused", bool, Param()),
    "follow": Parameter("follow", bool, Param()),
    "pace": Parameter("pace", float, Param(0.1, 1e6)),
    "zoom": Parameter("zoom", float, Param(0.1, 1000)),
    "portrait_tick": Parameter("portrait_tick", int, Param(0, 1_000_000)),
}


@dataclass(frozen=True)
class Opening:
    """A preset's `[view]` table: how it is first shown. None of it changes the simulation."""

    overlays: tuple[str, ...] = ()
    paused: bool = False
    pace: float | None = None
    zoom: float = 1.0
    portrait_tick: int = 300
    """When the gallery's picture of it is taken."""
    follow: bool = False
    """Whether the camera sets off after what is selected, once the clock runs."""


@dataclass(frozen=True)
class Preset:
    world: str
    name: str
    title: str
    description: str = ""
    params: Mapping[str, Any] = field(default_factory=dict)
    mods: tuple[str, ...] = ()
    view: Opening = Opening()
    path: Path | None = None
    bench_ticks: int | None = None
    """`[bench] ticks`: how long `animalcule bench` runs it."""
    save: Path | None = None
    """A saved world to go on from, in place of a fresh start."""

    def checked_params(self, world: World) -> dict[str, Value]:
        with within(f"{self.path}: in [params],"):
            return check_values(world.parameters, self.params)


def preset_paths(world: World) -> dict[str, Path]:
    """The world's presets, its default first, then the user's own, and the benchmark last."""
    files = toml_files(preset_folders(world))
    files.sort(key=lambda path: (path.stem != world.default_preset, path.stem == "bench"))
    paths: dict[str, Path] = {}
    for path in files:
        paths.setdefault(path.stem, path)
    return paths


def preset_folders(world: World) -> list[Path]:
    return [*filter(None, [world.presets, *world.mod_presets]), user_presets(world.name)]


def user_presets(world: str) -> Path:
    return config_folder() / "presets" / world


def find_preset(world: World, name: str) -> Path:
    paths = preset_paths(world)
    return paths[spelt(f"preset of {world.name}", name, paths)]


def is_preset(table: Mapping[str, Any]) -> bool:
    return any(canonical(key) in ("world", "extends") for key in table)


def read_preset(path: Path, worlds: Catalogue, descendants: tuple[Path, ...] = ()) -> Preset:
    if any(is_same_file(path, descendant) for descendant in descendants):
        raise InputError(f"{path} extends itself. Remove one of the `extends` lines.")
    if len(descendants) > MOST_ANCESTORS:
        raise InputError(f"{descendants[0]} extends a chain of over {MOST_ANCESTORS} presets.")
    written = read_toml(path)
    with within(f"{path}:"):
        _check_keys(table := fold_keys(written))
        parent = _parent_path(path, table, worlds) if "extends" in table else None
    base = read_preset(parent, worlds, (*descendants, path)) if parent else None
    with within(f"{path}:"):
        world = worlds[table.get("world") or (base.world if base else "")].name
        if base and base.world != world:
            raise InputError(f"it is for {world}, but extends a preset of {base.world}.")
        base = base or Preset(world, "", "")
        bench = check_values(_BENCH_KEYS, table.get("bench", {}))
        return Preset(
            world=world,
            name=path.stem,
            title=table.get("title", label(path.stem)),
            description=" ".join(table.get("description", "").split()),
            params=overlaid(base.params, table.get("params", {})),
            mods=(*base.mods, *map(str, table.get("mods", ()))),
            view=read_view(base.view, table.get("view", {})),
            path=path,
            bench_ticks=int(bench["ticks"]) if bench else None,
            save=_beside(path, table["save"], "goes on from") if "save" in table else base.save,
        )


def overlaid(inherited: Mapping[str, Any], own: Mapping[str, Any]) -> dict[str, Any]:
    """Names stay as written, since a mod's parameter may have capitals."""
    replaced = fold_keys(own)
    return {k: v for k, v in inherited.items() if canonical(k) not in replaced} | dict(own)


def _check_keys(table: dict[str, Any]) -> None:
    """Not by `check_table`: every start reads a preset, and would wait for pydantic."""
    for key, value in table.items():
        if key not in _KEYS:
            raise InputError(f"{unknown('key', key, _KEYS)} Parameters go under [params].")
        if not isinstance(value, _KEYS[key]):
            form = {str: "text in quotes", list: "a list", dict: f"a table, [{key}]"}[_KEYS[key]]
            raise InputError(f"{key} must be {form}.")
    if "world" not in table and "extends" not in table:
        raise InputError('it names no world. Add a first line such as world = "physarum".')


def _beside(path: Path, name: str, verb: str) -> Path:
    if not os.path.isfile(found := path_from(path.parent, name)):
        advice = advice_on_path(name)
        raise InputError(f"it {verb} {name!r:.200}, and there is no such file beside it.{advice}")
    return found


def _parent_path(path: Path, table: dict[str, Any], worlds: Catalogue) -> Path:
    """`extends` is a file's path, `world/preset`, or the name of a preset of the same world."""
    name: str = table["extends"]
    if name.lower().endswith(".toml"):
        return _beside(path, name, "extends")
    world, _, preset = name.rpartition("/")
    if not world and "world" not in table:
        raise InputError(f'add world = "...", to say whose preset {name} is.')
    return find_preset(worlds[world or table["world"]], preset)


def read_view(base: Opening, table: dict[str, Any]) -> Opening:
    values = fold_keys(table)
    overlays = values.pop("overlays", base.overlays)
    if not isinstance(overlays, list | tuple):
        raise InputError("in [view], overlays must be a list of names.")
    checked: dict[str, Any] = check_values(_VIEW_KEYS, values)
    return replace(base, overlays=tuple(map(str, overlays)), **checked)


def write_preset(
    path: Path, world: World, title: str, params: Mapping[str, Value], overlays: list[str]
) -> None:
    """Every value is written, so the preset means the same if a default changes."""
    table: dict[str, Any] = {"world": world.name, "title": title}
    if world.mods:
        table["mods"] = list(world.mods)
    write_text(
        path, tomli_w.dumps(table | {"params": dict(params), "view": {"overlays": overlays}})
    )
