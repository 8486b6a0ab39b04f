"""Opens saves and replays."""

from dataclasses import replace
from pathlib import Path

from ..ecs.params import Effect, check_values
from ..ecs.snapshot import Snapshot, fitting_params, origin_of, restore, take
from ..ecs.unclaimed import read_unclaimed
from ..ecs.validation import validate
from ..errors import InputError, log, within
from ..files.presets import Opening, Preset
from ..files.replays import read_last, read_replay
from ..files.saves import blaming, read_save
from ..mods.merging import set_up_new_mods, with_mods
from .opening import Opened, Options
from .simulation import Simulation
from .titles import title_of


def open_save(path: Path, options: Options, preset: Preset | None = None) -> Opened:
    """`preset` is one that goes on from it."""
    _adjust(sim := _revive(read_save(path), path, options), path, options, preset)
    opened = Opened(sim, path.stem, from_seed=False, save=path)
    if preset:
        return replace(opened, title=preset.title, view=preset.view, description=preset.description)
    return opened


def open_as_left(path: Path, options: Options) -> Opened:
    _adjust(sim := _revive(read_last(path), path, options), path, options)
    return Opened(sim, title_of(sim), Opening(paused=True), from_seed=False)


def open_replay(path: Path, options: Options) -> Opened:
    if options.settings:
        raise InputError(f"{path} is a replay, whose parameters cannot be set.")
    replay = read_replay(path)
    mods = [m for m in options.mods if m.name in _mods_of(replay.start, path) or not m.installed]
    with within(f"{path} starts from a save beside it:"):
        start = read_save(path.with_name(replay.save)) if replay.save else replay.start
    sim = _revive(start, path, replace(options, mods=mods), from_seed=not start.arrays)
    with blaming(path):
        sim.script = replay.script(sim.world.mods)
        sim.script.catch_up(sim)
    return Opened(sim, title_of(sim), from_seed=False)


def _adjust(sim: Simulation, path: Path, options: Options, preset: Preset | None = None) -> None:
    """Give a state from a file the settings that were asked for."""
    if preset and preset.world != sim.world.name:
        raise InputError(f"{preset.path} is for {preset.world}, and its save is not.")
    if options.seed not in (None, sim.seed) and not options.branching:
        log.warning("%s keeps its own seed, %d.", path, sim.seed)
    own = preset.checked_params(sim.world) if preset else {}
    settings = {name: value for name, value in own.items() if value != sim.params[name]}
    settings |= check_values(sim.world.parameters, options.settings)
    for name, value in settings.items():
        if sim.world.parameters[name].effect is Effect.RESTART and value != sim.params[name]:
            raise InputError(
                f"{name} takes effect only when a world starts, so it cannot change in the "
                f"save {path}. Set it on a preset that starts afresh."
            )
    if settings:
        sim.set(**settings)


def _revive(
    snapshot: Snapshot, path: Path, options: Options, from_seed: bool = False
) -> Simulation:
    with blaming(path):
        saved_with = _mods_of(snapshot, path)
        options.lacks(saved_with, snapshot.facts["world"], path)
        try:
            base = options.worlds[snapshot.facts["world"]]
        except InputError as error:
            advice = "If a notebook or script defined it, pass the World in load's mods=[...]."
            raise InputError(f"{error} {advice}") from None
        # Order decides which of two mods' systems runs first.
        places = {name: place for place, name in enumerate(saved_with)}
        world = with_mods(base, sorted(options.mods, key=lambda m: places.get(m.name, len(places))))
        changed = {**base.mods, **saved_with} != world.mods
        if from_seed:
            seed, preset, scene = origin_of(snapshot)
            params = fitting_params(world, snapshot.facts["params"], lenient=changed)
            sim = replace(options, seed=seed).start(world, params, preset, scene)
            validate(sim)  # set-up need not have read all of the scene
            return sim
        sim = Simulation(world, threads=options.threads, empty=True)
        restore(sim, snapshot, lenient=changed)
        validate(sim)
        carried = read_unclaimed(snapshot.facts, snapshot.arrays).names()
        unused = set(sim.unclaimed.names()) - {*carried, *sim.unclaimed.records}
        if unused and not changed:
            log.warning(
                "%s holds %.300s, which this version of %s does not use. It is carried along.",
                *(path, ", ".join(sorted(unused)), world.name),
            )
    set_up_new_mods(sim, options.mods, saved_with)
    sim.log = []
    sim.start = take(sim)
    return sim


def _mods_of(snapshot: Snapshot, path: Path) -> dict[str, str]:
    with blaming(path):
        return {str(name): str(source) for name, source in snapshot.facts["mods"].items()}
