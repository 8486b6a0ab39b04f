"""Turns a TARGET into a simulation: the one way in for the window, the commands and Python."""

import contextlib
import logging
import os
import secrets
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Any

from ..ecs.creatures import Creatures
from ..ecs.params import Effect, check_values
from ..ecs.snapshot import Snapshot, fitting_params, origin_of, restore, take
from ..ecs.unclaimed import read_unclaimed
from ..ecs.validation import validate
from ..ecs.world import Imported, World
from ..errors import InputError, unknown, within
from ..files.catalogue import Catalogue
from ..files.creatures import read_creature
from ..files.disk import read_toml, user_path
from ..files.parsing import advice_on_path
from ..files.presets import (
    Opening,
    Preset,
    find_preset,
    is_preset,
    preset_paths,
    read_preset,
    read_view,
)
from ..files.replays import read_last, read_replay
from ..files.saves import blaming, read_save
from ..jit.staleness import forget_stale_kernels
from ..missions.files import FOLDER as MISSIONS
from ..missions.files import begin_mission, is_mission, mission_paths, read_mission
from ..mods.blame import blaming_any
from ..mods.discovery import (
    MissingModsError,
    example_mods,
    given_mods,
    named_mods,
    spoken,
    unknown_world,
)
from ..mods.inline import Mods, files_and_parts, inline_mods
from ..mods.manifest import ModFile
from ..mods.merging import preset_values, set_up_new_mods, with_files_of, with_mods
from ..naming import canonical, label
from .shortfalls import start_fitting
from .simulation import Simulation
from .titles import title_of

Target = str | os.PathLike[str] | World
_log = logging.getLogger("animalcule")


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
class AsLeft:
    """A TARGET: the last state of a replay."""

    replay: str | os.PathLike[str]

    def __fspath__(self) -> str:
        return os.fspath(self.replay)

    __str__ = __fspath__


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
    given = read_mods(mods)
    if as_left and not isinstance(target, World):
        target = AsLeft(target)
    return open_with_needed_mods(target, seed, set or {}, given, threads, require_mods).sim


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
) -> Opened:
    """A file that names installed mods is given them, and no others."""
    try:
        return open_target(target, seed, settings, mods, threads, require_mods)
    except MissingModsError as error:
        installed = named_mods() if require_mods else example_mods()
        if absent := [name for name in error.names if name not in installed]:
            raise MissingModsError(error.file, absent, error.dispensable) from None
        needed = [installed[name].read() for name in error.names]
        return open_target(target, seed, settings, [*needed, *mods], threads)


def checked_seed(seed: Any) -> int:
    """12, 12.0 and "12" are one seed. 0.25 is none."""
    with contextlib.suppress(ValueError, TypeError, OverflowError):
        whole = int(seed)
        if (isinstance(seed, str) or whole == seed) and 0 <= whole < 1 << 63:
            return whole
    raise InputError(f"a seed is a whole number from 0 to {(1 << 63) - 1}, not {seed!r:.40}.")


def catalogue_with(mods: Sequence[ModFile], *given: World) -> Catalogue:
    worlds = (*(world for mod in mods for world in mod.worlds), *given)
    return Catalogue({w.name: w for w in worlds}, unknown_world, partial(with_files_of, mods))


def open_target(
    target: Target,
    seed: int | None = None,
    settings: Mapping[str, object] | None = None,
    mods: Sequence[ModFile] = (),
    threads: int | None = None,
    require_mods: bool = True,
    branching: bool = False,
) -> Opened:
    """With `branching`, the caller will reseed a save itself."""
    seed = None if seed is None else checked_seed(seed)
    if threads is not None and not 1 <= threads <= 1024:
        raise InputError(f"threads must be from 1 to 1024, not {threads}.")
    forget_stale_kernels()
    own = inline_mods([target]) if isinstance(target, World) else []
    with blaming_any(mods):
        opener = _Opener(seed, settings or {}, mods, threads, require_mods)
        opener.branching = branching
        opened = opener.open(target)
    opened.sim._mods = [*mods, *own]
    return opened


class _Opener:
    branching = False

    def __init__(
        self,
        seed: int | None,
        settings: Mapping[str, object],
        mods: Sequence[ModFile],
        threads: int | None,
        require_mods: bool,
    ) -> None:
        self.seed, self.settings, self.mods, self.threads = seed, settings, mods, threads
        self.worlds, self.require_mods = catalogue_with(mods), require_mods

    def open(self, target: Target) -> Opened:
        if isinstance(target, World):
            self.worlds = catalogue_with(self.mods, target)
            return self._named(self.worlds[target.name], "")
        text = os.fspath(target)
        if isinstance(target, AsLeft) and text.lower().endswith(".replay"):
            return self._as_left(user_path(text))
        if text in example_mods():
            return self._example(text)
        name, _, preset = text.partition("/")
        path = user_path(text)
        if name in self.worlds and not (path.suffix and os.path.isfile(path)):
            return self._named(self.worlds[name], preset)
        if os.path.isfile(path):
            return self._file(path)
        if path.suffix or path.is_absolute():
            raise InputError(f"there is no file {path}.{advice_on_path(path)}")
        presets = (f"{w.name}/{p}" for w in self.worlds.working() for p in preset_paths(w))
        choices = [*self.worlds, *presets, *example_mods()]
        owners = [choice for choice in choices if choice.endswith(f"/{text.lower()}")]
        raise unknown_world(name, unknown("world or preset", text, owners or choices))

    def _example(self, name: str) -> Opened:
        """In the preset beside it, or else in its own world or the first that it is for."""
        if (mod := next((mod for mod in self.mods if mod.name == name), None)) is None:
            raise MissingModsError(Path(name), [name], dispensable=False)
        worlds = [*(world.name for world in mod.worlds), *mod.manifest.worlds, *self.worlds]
        preset = mod.path.with_suffix(".toml")
        return replace(
            self.open(preset if preset.exists() else worlds[0]), title=label(mod.path.stem)
        )

    def _named(self, world: World, preset: str) -> Opened:
        if preset.startswith(f"{MISSIONS}/"):
            paths = {canonical(name): (name, path) for name, path in mission_paths(world).items()}
            if (found := paths.get(canonical(f"{world.name}/{preset}"))) is None:
                raise unknown("mission", f"{world.name}/{preset}", mission_paths(world))
            return self._mission(*found)
        if name := preset or world.default_preset:
            return self._preset(read_preset(find_preset(world, name), self.worlds))
        return Opened(self._start(with_mods(world, self.mods), {}, None), world.heading)

    def _file(self, path: Path) -> Opened:
        suffix = path.suffix.lower()
        with blaming(path), path.open("rb") as file:
            zipped = file.read(4) == b"PK\x03\x04"
        if suffix == ".replay":
            return self._replay(path)
        if suffix == ".world" or zipped:
            return self._save(path)
        if suffix == ".toml" and is_mission(read_toml(path)):
            return self._mission(str(path.resolve()), path)
        plainly_preset = suffix == ".toml" and is_preset(read_toml(path))
        if not plainly_preset and (opened := self._import(path)):
            return opened
        if suffix == ".toml":
            return self._preset(read_preset(path, self.worlds))
        if suffix == Creatures.suffix:
            return self._creature(path)
        raise InputError(
            f"{path} is not a preset, a save, a replay or a file that a world imports."
        )

    def _mission(self, name: str, path: Path) -> Opened:
        terms = read_mission(path)[1]
        if self.settings:
            raise InputError(f"{name} is a mission, whose parameters cannot be set.")
        if self.seed not in (None, terms.seed):
            _log.warning("%s keeps its own seed, %d.", name, terms.seed)
        start = path.parent / terms.target
        start = start if start.suffix and os.path.isfile(start) else Path(terms.target)
        with within(f"{path}:"):
            if (
                f"/{MISSIONS}/" in terms.target
                or (
                    start.suffix.lower() == ".toml"
                    and start.is_file()
                    and is_mission(read_toml(start))
                )
                or start.suffix.lower() == ".replay"
            ):
                raise InputError("its target must be a world, a preset or a save.")
            self.seed = None if start.suffix.lower() == ".world" else terms.seed
            self.settings = terms.params
            opened = self.open(start.as_posix())
            view = read_view(replace(opened.view, paused=True), terms.view)
        begin_mission(opened.sim, path, name)
        return Opened(opened.sim, terms.mission, view, from_seed=False)

    def _start(
        self, world: World, params: Mapping[str, Any], preset: str | None, scene: Any = None
    ) -> Simulation:
        asked = check_values(world.parameters, self.settings)
        seed = secrets.randbelow(1_000_000) if self.seed is None else self.seed
        start = partial(
            Simulation, world, seed=seed, preset=preset, scene=scene, threads=self.threads
        )
        return start_fitting(start, {**params, **asked}, asked)

    def _preset(self, preset: Preset) -> Opened:
        if preset.save:
            opened = replace(self._save(preset.save, preset), description=preset.description)
            return replace(opened, title=preset.title, view=preset.view)
        lacking = self._lacking(preset.mods, preset.world, preset.path)
        base = self.worlds[preset.world]
        world = with_mods(base, self.mods)
        owners = (
            mod.name for mod in self.mods if preset.path and preset.path.parent == mod.presets
        )
        values = preset_values(preset.params, [*preset.mods, *owners], base, world, self.mods)
        values = {k: v for k, v in values.items() if not lacking or k in world.parameters}
        sim = self._start(world, replace(preset, params=values).checked_params(world), preset.name)
        if lacking or world is not base:
            shown = {canonical(overlay.name) for overlay in world.overlays}
            kept = tuple(name for name in preset.view.overlays if canonical(name) in shown)
            return Opened(sim, preset.title, replace(preset.view, overlays=kept))
        return Opened(sim, preset.title, preset.view)

    def _import(self, path: Path) -> Opened | None:
        """Several worlds may share a suffix, so one's refusal counts only if none accepts."""
        suffix, refusals = path.suffix.lower(), []
        # What the user brought is the likelier owner.
        for world in sorted(self.worlds.working(), key=lambda world: not self._is_modded(world)):
            if suffix in world.importers:
                try:
                    imported = world.importers[suffix](path, self._settings_for(world))
                except InputError as error:
                    refusals.append(str(error))
                    continue
                if imported is not None:
                    return self._begin_with(imported, world, path)
        if refusals:
            raise InputError("\n".join(dict.fromkeys(refusals)))
        return None

    def _creature(self, path: Path) -> Opened:
        """Its home, founded by copies of it."""
        creature = read_creature(path, (with_mods(w, self.mods) for w in self.worlds.working()))
        world = with_mods(self.worlds[creature.world], self.mods)
        home = fitting_params(world, dict(creature.home), lenient=True)
        return Opened(self._start(world, home, None, creature.scene), creature.name)

    def _is_modded(self, world: World) -> bool:
        lenders = (mod for mod in self.mods if mod.manifest.importers)
        return bool(world.mods) or any(mod.is_for(world.name) for mod in lenders)

    def _settings_for(self, world: World) -> dict[str, Any]:
        """The file and the settings may be another world's, so `_start` is left to refuse them."""
        fitting: dict[str, Any] = {}
        routines = (r for mod in self.mods if mod.is_for(world.name) for r in mod.routines)
        known = {p.name: p for routine in routines for p in routine.parameters} | world.parameters
        for name, value in self.settings.items():
            with contextlib.suppress(InputError):
                fitting |= check_values(known, {name: value})
        return fitting

    def _begin_with(self, imported: Imported, base: World, path: Path) -> Opened:
        for warning in imported.warnings:
            _log.warning("%s: %s", path, warning)
        world = with_mods(base, self.mods)
        values = preset_values(imported.params, world.mods, base, world, self.mods)
        shown = tuple(
            overlay.name for overlay in world.overlays if overlay.name in imported.overlays
        )
        return Opened(self._start(world, values, None, imported.scene), path.stem, Opening(shown))

    def _save(self, path: Path, preset: Preset | None = None) -> Opened:
        sim = self.revive(read_save(path), path)
        self._adjust(sim, path, preset)
        return Opened(sim, path.stem, from_seed=False, save=path)

    def _as_left(self, path: Path) -> Opened:
        sim = self.revive(read_last(path), path)
        self._adjust(sim, path)
        return Opened(sim, title_of(sim), Opening(paused=True), from_seed=False)

    def _adjust(self, sim: Simulation, path: Path, preset: Preset | None = None) -> None:
        """Give a state from a file the settings that were asked for."""
        if preset and preset.world != sim.world.name:
            raise InputError(f"{preset.path} is for {preset.world}, and its save is not.")
        if self.seed not in (None, sim.seed) and not self.branching:
            _log.warning("%s keeps its own seed, %d.", path, sim.seed)
        own = preset.checked_params(sim.world) if preset else {}
        settings = {name: value for name, value in own.items() if value != sim.params[name]}
        settings |= check_values(sim.world.parameters, self.settings)
        for name, value in settings.items():
            if sim.world.parameters[name].effect is Effect.RESTART and value != sim.params[name]:
                raise InputError(
                    f"{name} takes effect only when a world starts, so it cannot change in the "
                    f"save {path}. Set it on a preset that starts afresh."
                )
        if settings:
            sim.set(**settings)

    def _replay(self, path: Path) -> Opened:
        if self.settings:
            raise InputError(f"{path} is a replay, whose parameters cannot be set.")
        replay = read_replay(path)
        self.mods = [
            m for m in self.mods if m.name in _mods_of(replay.start, path) or not m.installed
        ]
        with within(f"{path} starts from a save beside it:"):
            start = read_save(path.with_name(replay.save)) if replay.save else replay.start
        sim = self.revive(start, path, from_seed=not start.arrays)
        with blaming(path):
            sim.script = replay.script(sim.world.mods)
            sim.script.catch_up(sim)
        return Opened(sim, title_of(sim), from_seed=False)

    def revive(self, snapshot: Snapshot, path: Path, from_seed: bool = False) -> Simulation:
        with blaming(path):
            saved_with = _mods_of(snapshot, path)
            self._lacking(saved_with, snapshot.facts["world"], path)
            try:
                base = self.worlds[snapshot.facts["world"]]
            except InputError as error:
                advice = "If a notebook or script defined it, pass the World in load's mods=[...]."
                raise InputError(f"{error} {advice}") from None
            # Order decides which of two mods' systems runs first.
            places = {name: place for place, name in enumerate(saved_with)}
            world = with_mods(
                base, sorted(self.mods, key=lambda m: places.get(m.name, len(places)))
            )
            changed = {**base.mods, **saved_with} != world.mods
            if from_seed:
                seed, preset, scene = origin_of(snapshot)
                params = fitting_params(world, snapshot.facts["params"], lenient=changed)
                start = partial(
                    Simulation, world, seed=seed, preset=preset, scene=scene, threads=self.threads
                )
                sim = start_fitting(start, params, ())
                validate(sim)  # set-up need not have read all of the scene
                return sim
            sim = Simulation(world, threads=self.threads, empty=True)
            restore(sim, snapshot, lenient=changed)
            validate(sim)
            carried = read_unclaimed(snapshot.facts, snapshot.arrays).names()
            unused = set(sim.unclaimed.names()) - {*carried, *sim.unclaimed.records}
            if unused and not changed:
                _log.warning(
                    "%s holds %.300s, which this version of %s does not use. It is carried along.",
                    *(path, ", ".join(sorted(unused)), world.name),
                )
        set_up_new_mods(sim, self.mods, saved_with)
        sim.log = []
        sim.start = take(sim)
        return sim

    def _lacking(self, needed: Iterable[str], world: str, path: Path | None) -> bool:
        """Whether the file has to do without a mod, where that is allowed."""
        missing = [name for name in needed if not any(name in mod.stamps for mod in self.mods)]
        if missing and (self.require_mods or world not in self.worlds):
            raise MissingModsError(path, missing, dispensable=world in self.worlds)
        if missing:
            _log.warning(
                "%s was made with %s, and opens without.", path, " and ".join(spoken(missing))
            )
        return bool(missing)


def _mods_of(snapshot: Snapshot, path: Path) -> dict[str, str]:
    with blaming(path):
        return {str(name): str(source) for name, source in snapshot.facts["mods"].items()}
