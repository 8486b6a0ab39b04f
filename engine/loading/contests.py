"""Opens the rounds of a contest, for the window and the lab alike."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from ..chronicle.contest import Match, check_terms
from ..chronicle.creature import Creature, creatures_of
from ..ecs.params import check_values
from ..ecs.world import World
from ..errors import InputError
from ..mods.manifest import ModFile
from ..mods.merging import with_mods
from .targets import Opened, Target, catalogue_with, open_target


def world_named(name: str, mods: Sequence[ModFile]) -> World:
    """With those of the mods that are for it."""
    return with_mods(catalogue_with(mods)[name], [mod for mod in mods if mod.is_for(name)])


def every_world(mods: Sequence[ModFile]) -> Iterator[World]:
    """The mods' own come first. Each is imported only when its turn comes."""
    own = [world.name for mod in mods for world in mod.worlds]
    yield from (world_named(name, mods) for name in own)
    others = (world for world in catalogue_with(mods).working() if world.name not in own)
    yield from (world_named(world.name, mods) for world in others)


def new_match(
    entrants: Sequence[Creature], world: World, ticks: int | None = None, copies: int | None = None
) -> Match:
    creatures = creatures_of(world)
    ticks = creatures.contest_ticks if ticks is None else ticks
    copies = creatures.contest_copies if copies is None else copies
    check_terms(len(entrants), ticks, copies)
    if stranger := next((one for one in entrants if one.world != entrants[0].world), None):
        raise InputError(
            f"{entrants[0].name} is a creature of {entrants[0].world}, and {stranger.name} of "
            f"{stranger.world}. Creatures of different worlds cannot compete."
        )
    entries = [{"genome": one.genome, "label": one.label} for one in entrants]
    return Match(entries, ticks, copies, 0, [], [], [])


def open_round(
    match: Match,
    world: World,
    seed: int | None,
    mods: Sequence[ModFile],
    threads: int | None = None,
    target: Target | None = None,
    settings: Mapping[str, object] | None = None,
) -> Opened:
    """The first round that `match` has no result of. `target` is other ground than the usual."""
    creatures = creatures_of(world)
    usual = {k: v for k, v in creatures.contest_params.items() if k in world.parameters}
    values = usual | check_values(world.parameters, settings or {})
    target = target or f"{world.name}/{creatures.contest_preset}".rstrip("/")
    opened = open_target(target, seed, values, mods, threads)
    if opened.sim.world.name != world.name:
        raise InputError(f"creatures of {world.name} cannot compete in {opened.sim.world.name}.")
    if not opened.from_seed:
        raise InputError(f"a contest begins afresh, so it needs a preset, and {target} is a save.")
    match = match._replace(round=len(match.results), founders=[], history=[])
    opened.sim.apply("begin_contest", match=match)
    return replace(opened, title=" against ".join(match.names), from_seed=False)
