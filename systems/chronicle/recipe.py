"""Adds the chronicle's parts to a world's recipe."""

from dataclasses import replace

from ...engine.chronicle.panels import STORY_PANEL, TREE_PANEL
from ...engine.errors import unknown
from ...engine.public import InputError, Phase, Position, World, system
from .highlight import highlight, highlight_lineage
from .lineages import Lineage, found_stray_lineages, name_lineages
from .narrator import Narrator


def with_chronicle(
    world: World,
    *,
    table: str | None = None,
    noun: str | None = None,
    every: int = 120,
    ring: float = 0.0,
    found_strays: bool = True,
) -> World:
    """The same world, with a story and, if its table has a `Lineage`, a family tree.

    - `table` is the population to follow, by default the first, and `noun` its plural in prose.
    - `every` is the number of ticks between censuses.
    - `ring` is the radius of a highlight in world units; on screen it is never very small.
    - `found_strays` makes an entity with no lineage found one. Without it, they go uncounted.
    """
    table = table or next(iter(world.tables))
    if table not in world.tables:
        raise unknown("table", table, world.tables)
    if every < 1:
        raise InputError(f"with_chronicle: every must be at least 1 tick, not {every}.")
    components = world.tables[table].components
    narrator = Narrator(table, noun or table.replace("_", " "), every, found_strays)
    systems, layers, panels = [*world.systems], [*world.layers], [*world.panels, STORY_PANEL]
    if Lineage in components:
        systems.insert(0, name_lineages)
        panels.append(TREE_PANEL)
        if found_strays:
            systems.append(found_stray_lineages.using(on=table))
        if Position in components:
            layers.append(highlight.using(on=table, fixed={"ring": ring}))
    return replace(
        world,
        setup=[narrator.close_epoch, *world.setup, narrator.open_epoch],
        systems=[*systems, system(Phase.RECORD)(narrator.keep_chronicle)],
        layers=layers,
        actions=[*world.actions, highlight_lineage],
        panels=panels,
    )
