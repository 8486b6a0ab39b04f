"""Turns a TARGET into a simulation: the one way in for the window, the commands and Python."""

import contextlib
import os
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from ..ecs.creatures import Creatures
from ..ecs.world import World
from ..errors import InputError, log, unknown, within
from ..files.disk import read_toml, target_from, user_path
from ..files.parsing import advice_on_path
from ..files.presets import find_preset, is_preset, preset_paths, read_preset, read_view
from ..files.saves import blaming
from ..jit.staleness import forget_stale_kernels
from ..missions.files import FOLDER as MISSIONS
from ..missions.files import begin_mission, is_mission, mission_paths, read_mission
from ..mods.blame import blaming_any
from ..mods.discovery import MissingModsError, example_mods, given_mods, named_mods, unknown_world
from ..mods.inline import Mods, files_and_parts, inline_mods
from ..mods.manifest import ModFile
from ..mods.merging import with_mods
from ..naming import label, spelt
from .fresh import open_creature, open_imported, open_preset
from .opening import Opened, Options, catalogue_with
from .simulation import Simulation
from .stored import open_as_left, open_replay, open_save

Target = str | os.PathLike[str] | World


def load(
    target: Target,
    seed: int | None = None,
    set: Mapping[str, object] | None = None,  # noqa: A002 - it mirrors --set
    mods: Mods = (),
    threads: int | None = None,
    require_mods: bool = True,
    as_left: bool = False,
) -> Simulation:
    """Open a world, a preset such as "arena/pac-man", or a preset, save or importable file.

    Without a `seed` one is drawn; a save keeps its own. Raises InputError for any mistake.
    `mods` are paths, names of installed mods, or objects: systems and other parts, components,
    a `Mod` and `World`s. No others load unless the file needs them.
    With `require_mods=False` it opens without the mods that it needs and was not given.
    With `as_left` a replay opens in its last state, as a save would.
    """
    return open_with_needed_mods(
        target, seed, set or {}, read_mods(mods), threads, require_mods, as_left
    ).sim


def read_mods(mods: Mods) -> list[ModFile]:
    files, parts = files_and_parts(mods)
    return [*(source.read() for source in given_mods(files).values()), *inline_mods(parts)]


def open_with_needed_mods(
    target: Target,
    seed: int | None,
    settings: Mapping[str, object],
    mods: Sequence[ModFile],
    threads: int | None,
    require_mods: bool,
    as_left: bool = False,
) -> Opened:
    """A file that names installed mods is given them, and no others."""
    try:
        return open_target(target, seed, settings, mods, threads, require_mods, as_left)
    except MissingModsError as error:
        installed = named_mods() if require_mods else example_mods()
        if absent := [name for name in error.names if name not in installed]:
            raise MissingModsError(error.file, absent, error.dispensable) from None
        needed = [installed[name].read() for name in error.names]
        return open_target(target, seed, settings, [*needed, *mods], threads, as_left=as_left)


def checked_seed(seed: Any) -> int:
    """12, 12.0 and "12" are one seed. 0.25 is none."""
    with contextlib.suppress(ValueError, TypeError, OverflowError):
        whole = int(seed)
        if (isinstance(seed, str) or whole == seed) and 0 <= whole < 1 << 63:
            return whole
    raise InputError(f"a seed is a whole number from 0 to {(1 << 63) - 1}, not {seed!r:.40}.")


def open_target(
    target: Target,
    seed: int | None = None,
    settings: Mapping[str, object] | None = None,
    mods: Sequence[ModFile] = (),
    threads: int | None = None,
    require_mods: bool = True,
    as_left: bool = False,
    branching: bool = False,
) -> Opened:
    """With `branching`, the caller will reseed a save itself."""
    seed = None if seed is None else checked_seed(seed)
    if threads is not None and not 1 <= threads <= 1024:
        raise InputError(f"threads must be from 1 to 1024, not {threads}.")
    forget_stale_kernels()
    own = inline_mods([target]) if isinstance(target, World) else []
    worlds = catalogue_with(mods, *[target] if isinstance(target, World) else ())
    options = Options(seed, settings or {}, mods, worlds, threads, require_mods, branching)
    with blaming_any(mods):
        if isinstance(target, World):
            opened = _named(options.worlds[target.name], "", options)
        elif as_left and os.fspath(target).lower().endswith(".replay"):
            opened = open_as_left(user_path(target), options)
        else:
            opened = _open(os.fspath(target), options)
    opened.sim._mods = [*mods, *own]
    return opened


def _open(text: str, options: Options) -> Opened:
    if text in example_mods():
        return _example(text, options)
    (name, _, preset), path, worlds = text.partition("/"), user_path(text), options.worlds
    if name in worlds and not (path.suffix and os.path.isfile(path)):
        return _named(worlds[name], preset, options)
    if os.path.isfile(path):
        return _file(path, options)
    if path.suffix or path.is_absolute():
        raise InputError(f"there is no file {path}.{advice_on_path(path)}")
    presets = (f"{w.name}/{p}" for w in worlds.working() for p in preset_paths(w))
    choices = [*worlds, *presets, *example_mods()]
    owners = [choice for choice in choices if choice.endswith(f"/{text.lower()}")]
    raise unknown_world(name, unknown("world or preset", text, owners or choices))


def _example(name: str, options: Options) -> Opened:
    """In the preset beside it, or else in its own world or the first that it is for."""
    if (mod := next((mod for mod in options.mods if mod.name == name), None)) is None:
        raise MissingModsError(Path(name), [name], dispensable=False)
    worlds = [*(world.name for world in mod.worlds), *mod.manifest.worlds, *options.worlds]
    preset = mod.path.with_suffix(".toml")
    opened = _open(str(preset) if preset.exists() else worlds[0], options)
    return replace(opened, title=label(mod.path.stem))


def _named(world: World, preset: str, options: Options) -> Opened:
    if preset.startswith(f"{MISSIONS}/"):
        mission = spelt("mission", f"{world.name}/{preset}", paths := mission_paths(world))
        return _mission(mission, paths[mission], options)
    if name := preset or world.default_preset:
        return _preset(find_preset(world, name), options)
    return Opened(options.start(with_mods(world, options.mods), {}), world.heading)


def _file(path: Path, options: Options) -> Opened:
    suffix = path.suffix.lower()
    with blaming(path), path.open("rb") as file:
        zipped = file.read(4) == b"PK\x03\x04"
    if suffix == ".replay":
        return open_replay(path, options)
    if suffix == ".world" or zipped:
        return open_save(path, options)
    table = read_toml(path) if suffix == ".toml" else {}
    if is_mission(table):
        return _mission(str(path.resolve()), path, options)
    if not is_preset(table) and (opened := open_imported(path, options)):
        return opened
    if suffix == ".toml":
        return _preset(path, options)
    if suffix == Creatures.suffix:
        return open_creature(path, options)
    raise InputError(f"{path} is not a preset, a save, a replay or a file that a world imports.")


def _preset(path: Path, options: Options) -> Opened:
    preset = read_preset(path, options.worlds)
    return open_save(preset.save, options, preset) if preset.save else open_preset(preset, options)


def _mission(name: str, path: Path, options: Options) -> Opened:
    terms = read_mission(path)[1]
    if options.settings:
        raise InputError(f"{name} is a mission, whose parameters cannot be set.")
    if options.seed not in (None, terms.seed):
        log.warning("%s keeps its own seed, %d.", name, terms.seed)
    start = Path(target := target_from(path.parent, terms.target))
    with within(f"{path}:"):
        suffix = start.suffix.lower()
        table = read_toml(start) if suffix == ".toml" and start.is_file() else {}
        if f"/{MISSIONS}/" in terms.target or is_mission(table) or suffix == ".replay":
            raise InputError("its target must be a world, a preset or a save.")
        seed = None if suffix == ".world" else terms.seed
        opened = _open(target, replace(options, seed=seed, settings=terms.params))
        view = read_view(replace(opened.view, paused=True), terms.view)
    begin_mission(opened.sim, path, name)
    return Opened(opened.sim, terms.mission, view, from_seed=False)
