"""Opens the bestiary and the rounds of a contest, for the window and the lab alike."""

import contextlib
from collections.abc import Mapping, Sequence

from ..chronicle.contest import Match, check_one_world, check_terms
from ..chronicle.creature import Creature, crate_of, creatures_of
from ..ecs.params import check_values
from ..ecs.snapshot import fitting_params
from ..ecs.world import World
from ..errors import InputError
from ..files.bestiary import Bestiary
from ..files.presets import Opening
from ..mods.inline import Mods
from ..mods.manifest import ModFile
from ..mods.merging import with_mods
from .opening import Opened, catalogue_with
from .targets import Target, open_target, read_mods

_LONGEST_ROUND_SECONDS = 25


def world_named(name: str, mods: Sequence[ModFile]) -> World:
    """With those of the mods that are for it."""
    return with_mods(catalogue_with(mods)[name], [mod for mod in mods if mod.is_for(name)])


def bestiary(mods: Mods = ()) -> Bestiary:
    """The creatures that were kept or are shipped. `mods`, as for `load`, may add worlds."""
    return bestiary_with(read_mods(mods))


def bestiary_with(mods: Sequence[ModFile]) -> Bestiary:
    """A mod's own worlds have the first claim on a file. A mod may also give a world creatures."""
    own, worlds = [world.name for mod in mods for world in mod.worlds], []
    for world in sorted(catalogue_with(mods).working(), key=lambda world: world.name not in own):
        with contextlib.suppress(InputError):  # the mod is for some other world
            world = world if world.creatures else world_named(world.name, mods)
        worlds.append(world)
    return Bestiary(worlds)


def new_match(
    entrants: Sequence[Creature], world: World, ticks: int | None = None, copies: int | None = None
) -> Match:
    creatures = creatures_of(world)
    ticks = creatures.contest_ticks if ticks is None else ticks
    copies = creatures.contest_copies if copies is None else copies
    check_terms(len(entrants), ticks, copies)
    check_one_world(entrants)
    return Match(list(map(crate_of, entrants)), ticks, copies, 0, [], [], [])


def open_round(
    match: Match,
    world_name: str,
    seed: int | None,
    mods: Sequence[ModFile],
    threads: int | None = None,
    target: Target | None = None,
    settings: Mapping[str, object] | None = None,
) -> Opened:
    """The first round that `match` has no result of. `target` is other ground than the usual."""
    creatures = creatures_of(world := world_named(world_name, mods))
    usual = {k: v for k, v in creatures.contest_params.items() if k in world.parameters}
    if creatures.contest_at_home and not target:
        first, *others = (entrant.home.items() for entrant in match.creatures(world))
        shared = dict(set(first).intersection(*others))
        usual = fitting_params(world, shared, lenient=True) | usual
    values = usual | check_values(world.parameters, settings or {})
    target = target or f"{world.name}/{creatures.contest_preset}".rstrip("/")
    opened = open_target(target, seed, values, mods, threads)
    if opened.sim.world.name != world.name:
        raise InputError(f"creatures of {world.name} cannot compete in {opened.sim.world.name}.")
    if not opened.from_seed:
        raise InputError(f"a contest begins afresh, so it needs a preset, and {target} is a save.")
    match = match._replace(round=len(match.results), founders=[], history=[])
    opened.sim.apply("begin_contest", match=match)
    pace = max(opened.view.pace or world.pace, match.ticks / _LONGEST_ROUND_SECONDS)
    return Opened(opened.sim, " against ".join(match.names), Opening(pace=pace), from_seed=False)
