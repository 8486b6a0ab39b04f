"""The systems, commands and tool that a world gains with its creatures."""

import copy
from dataclasses import replace
from typing import Any

import numpy as np

from animalcule import (
    Brush,
    Chronicle,
    Clipboard,
    Clock,
    Creature,
    Creatures,
    Dead,
    Id,
    InputError,
    LifeStory,
    Phase,
    Player,
    Read,
    Simulation,
    World,
    Write,
    action,
    system,
    tool,
)
from animalcule.species import (
    Obituaries,
    ObituaryCounts,
    creatures_of,
    found_from_scene,
    introduce,
    note_deaths,
)

from .lineages import Lineage

_MOST_COPIES, _TRIES = 10_000, 500


@system(Phase.DEATH)
def write_obituaries(
    dead: Read[Dead],
    ids: Read[Id],
    lineage: Read[Lineage],
    story: Write[LifeStory],
    notes: Write[Obituaries],
    counts: Write[ObituaryCounts],
    player: Player,
    clock: Clock,
) -> None:
    """Note how each of the dead lived and died, for the next census."""
    note_deaths(dead, ids, lineage, story, notes, counts, player.selected, clock.tick)


@action()
def take_up(
    sim: Simulation, clipboard: Clipboard, *, genome: Any, label: Any = None, lineage: int = -1
) -> None:
    """Load the clipboard with a creature's genome and label. Copies will join `lineage`."""
    if type(lineage) is not int or not -1 <= lineage < sim.next_id[0]:
        raise InputError(f"there is no lineage {lineage!r:.40}.")
    clipboard.hold(Creature.labelled(sim.world, genome, label), lineage)
    creatures_of(sim.world).ready_tool(sim)


@action()
def release_creature(
    sim: Simulation,
    rng: np.random.Generator,
    *,
    genome: Any,
    label: Any = None,
    copies: int = 1,
    at: tuple[float, float] | None = None,
) -> None:
    """Put down copies of a creature as a new species: as near to `at` as they fit, or anywhere."""
    if type(copies) is not int or not 1 <= copies <= _MOST_COPIES:
        raise InputError(f"copies must be a whole number from 1 to {_MOST_COPIES:,}.")
    space, creature, lineage = sim.space, Creature.labelled(sim.world, genome, label), -1
    size = np.array([space.width, space.height], float)
    centre = np.add([space.left, space.top], size / 2) if at is None else np.array(at, float)
    if centre.shape != (2,) or not np.isfinite(centre).all():
        raise InputError("at must be a place, such as [10, 20].")
    reach = 1.0 if at is None else 0.0
    for done in range(copies):
        for _ in range(_TRIES):
            x, y = centre + reach * size * rng.uniform(-0.5, 0.5, 2)
            if (row := introduce(sim, rng, creature, x, y, lineage)) >= 0:
                lineage = int(sim[creatures_of(sim.world).table][Lineage][row])
                break
            reach = min(reach + 1 / _TRIES, 1)
        else:
            raise InputError(f"there is room for only {done:,} of the {copies:,} copies.")


@action()
def rename_species(chronicle: Chronicle, *, lineage: int, name: str) -> None:
    """Give a species of the family tree another name."""
    if type(lineage) is not int or lineage not in chronicle.lineages:
        raise InputError(f"there is no lineage {lineage!r:.40} in the family tree.")
    chronicle.lineages.rename(lineage, name)


@tool(drag=False)
def place(sim: Simulation, rng: np.random.Generator, clipboard: Clipboard, brush: Brush) -> None:
    """Put down a copy of the creature that was taken from a species card or the bestiary."""
    if clipboard.put(sim, rng, brush.x, brush.y) < 0:
        raise InputError("there is no room for it there.")


def with_creatures(world: World, table: str, first_census: object) -> World:
    """The same world, in which the rows of this table are creatures."""
    if take_up in world.actions:
        return world
    creatures = copy.copy(world.creatures) or Creatures()
    creatures.table = table
    tools, setup = [*world.tools], [*world.setup]
    setup.insert(setup.index(first_census), found_from_scene)  # type: ignore[arg-type]
    if creatures.tool not in (known.name for known in tools):
        tools.append(place.using(name=creatures.tool))
    return replace(
        world.giving(table, LifeStory).including(write_obituaries.using(on=table)),
        creatures=creatures,
        actions=[*world.actions, take_up, release_creature, rename_species],
        setup=setup,
        tools=tools,
        starts_on_select=world.starts_on_select or not world.tools,
    )
