"""Adds the chronicle's parts to a world's recipe."""

from dataclasses import replace

from animalcule import (
    STORY_PANEL,
    TREE_PANEL,
    InputError,
    Phase,
    Position,
    Simulation,
    World,
    system,
)
from animalcule.files import unknown

from ..life import Generation
from .contests import with_contests
from .creatures import with_creatures
from .lineages import Lineage, found_stray_lineages, name_lineages
from .look import highlight, highlight_lineage
from .narrator import CensusDue, Narrator, time_census


def with_chronicle(
    world: World,
    *,
    table: str | None = None,
    noun: str | None = None,
    every: int = 120,
    ring: float = 0.0,
    found_strays: bool = True,
    survey_every: int = 1,
) -> World:
    """The same world, with a story and, if its table has a `Lineage`, a family tree.

    - `table` is the population to follow, by default the first, and `noun` its plural in prose.
    - `every` is the number of ticks between censuses.
    - `ring` is the radius of a highlight in world units; on screen it is never very small.
    - `found_strays` makes an entity with no lineage found one. Without it, they go uncounted.
    - `survey_every` is the number of censuses between surveys of traits, ways of life and fossils.
    """
    table = table or (world.creatures and world.creatures.table) or next(iter(world.tables), "")
    if table not in world.tables:
        raise unknown("table", table, world.tables)
    if every < 1:
        raise InputError(f"with_chronicle: every must be at least 1 tick, not {every}.")
    noun = noun or table.replace("_", " ")
    narrator = Narrator(table, noun, every, found_strays, ring, max(survey_every, 1))
    # A world's own census may found lineages after the others have been named.
    last = name_lineages.using(name="name_late_lineages")
    timer = time_census.using(on=table, fixed={"every": every})
    keeper = system(Phase.RECORD, when=CensusDue)(narrator.keep_chronicle)
    told = replace(
        world,
        setup=[narrator.close_epoch, *world.setup, narrator.open_epoch],
        systems=[*world.systems, last, timer, keeper],
        actions=[*world.actions, highlight_lineage],
        panels=[*(panel for panel in world.panels if panel != STORY_PANEL), STORY_PANEL],
    )
    if Lineage in world.tables[table].components:
        told = with_lineages(told, table)
    elif world.creatures:
        told = told.giving(table, Lineage)
    if Generation in world.tables[table].components:
        told = Generation.equip(told, table)
    return told.ready_for_disasters()


def refound(sim: Simulation) -> None:
    """After a tool has replaced all life, have the story tell of a new start and not a crash."""
    if narrator := narrator_of(sim.world):
        sim.call(narrator.refound)


def narrator_of(world: World) -> Narrator | None:
    owners = (getattr(routine, "__self__", None) for routine in world.setup)
    return next((owner for owner in owners if isinstance(owner, Narrator)), None)


def with_lineages(world: World, table: str) -> World:
    """The same world, with this table's lineages in its family tree."""
    if (narrator := narrator_of(world)) is None:
        return with_chronicle(world, table=table)
    followed = table == narrator.table
    suffix = "" if followed else f"_in_{table}"
    if TREE_PANEL not in world.panels:
        world = world.including(name_lineages, first=True).including(TREE_PANEL)
    if followed:
        world = with_creatures(world, table, narrator.open_epoch)
        world = with_contests(world, narrator)
    if narrator.found_strays or not followed:
        name = found_stray_lineages.name + suffix
        world = world.including(found_stray_lineages.using(on=table, name=name))
    if Position in world.tables[table].components:
        ring = {"ring": narrator.ring if followed else 0.0}
        world = world.including(highlight.using(on=table, name=highlight.name + suffix, fixed=ring))
    return world
