"""The hive: bodies on a grid, whose minds are half their own and half their neighbours'.

An organism is a few cells: mouths, producers, killers, armor and eyes. It eats, and when it has
eaten its own size it casts a mutated copy of itself nearby. There is no fitness function. A body
with an eye can move, and is steered by a recurrent network that only selection has shaped. Half
of that network's state is private. The other half is read from a field that lies over the land,
and written back to it, so that regions drift into cultures.

The bodies and the grid are those of Max Robinson's The Life Engine. The minds are those of its
fork, Alien Life Engine.
"""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from animalcule import Imported, Panel, Population, Position, World
from animalcule.assets import asset_text
from animalcule.presets import PRESETS
from animalcule.systems.chronicle import Lineage, with_chronicle
from animalcule.systems.life import Age, Generation

from . import disasters, look, tools
from .arrivals import notice_births, settle_births, settle_deaths, settle_orphans
from .creatures import Organisms
from .culture_story import follow_cultures
from .culture_view import culture
from .experiments import EXPERIMENTS
from .importer import import_file
from .metrics import METRICS, status
from .narration import CENSUS_EVERY, tell_of_bodies, tell_of_minds
from .rules import classic_brain
from .rules.births import Coupling, Mutability
from .rules.bodies import BirthRadius, Body, Course, Enrolled, Lifestyle, Origin, Rotation, Sketch
from .rules.cell import Cell
from .rules.collective import Heard, SpokeAt, listen, speak
from .rules.food import drop_food
from .rules.grid import Square
from .rules.organs import (
    CAUSES,
    Damage,
    Eaten,
    Stored,
    Turn,
    count_cells,
    harm,
    owner_at,
    roll,
    set_square,
)
from .rules.recurrent_brain import Choice, Gain, Senses, Thought, Weights
from .rules.steering import Steering, note_steering
from .rules.turns import take_turns
from .setup import begin_again, begin_life, grid, watch_for_extinction
from .validation import check

__all__ = [
    "Cell",
    "Square",
    "Stored",
    "Turn",
    "count_cells",
    "harm",
    "owner_at",
    "roll",
    "set_square",
]


def life_engine_file(path: Path, settings: Mapping[str, Any]) -> Imported | None:
    return import_file(path, settings, WORLD.parameters)


_BODY = (Position, Body, Origin, Rotation, Course, Lifestyle, Age, Stored, Eaten, Damage, Enrolled)
_HERITAGE = (Lineage, Generation, Mutability, Coupling, BirthRadius)
_NEURAL_MIND = (Weights, Gain, Thought, Heard, Senses, Choice, SpokeAt, Steering)
_COLUMNS = (*_BODY, *_HERITAGE, *_NEURAL_MIND, *classic_brain.COLUMNS, Sketch)
_ORGANISM_PANEL = Panel(
    "Organism",
    f"{__name__}.organism_panel:OrganismPanel",
    "O",
    opens_on_select=True,
    size=(320, 540),
)
_EDITOR_PANEL = Panel(
    "Body editor", f"{__name__}.editor_panel:EditorPanel", "U", size=(310, 570), anchor=(0, 0)
)

WORLD: World = with_chronicle(
    World(
        name="hive",
        description="Cell-built organisms evolve eyes and brains, and share half of each mind.",
        credit="After The Life Engine by Max Robinson, and its fork Alien Life Engine.",
        space=grid,
        tables={"organisms": Population(_COLUMNS, causes=CAUSES)},
        creatures=Organisms(),
        setup=[begin_life],
        systems=[
            *(listen, take_turns, speak, drop_food, note_steering),
            *(notice_births, settle_births, settle_deaths, settle_orphans),
            *(tell_of_bodies, tell_of_minds, follow_cultures, watch_for_extinction, begin_again),
        ],
        check=check,
        importers={".json": life_engine_file},
        metrics=METRICS,
        charts=["organisms", "thinkers", "named_cultures", "anatomy"],
        chart_every=100,
        status=status,
        layers=[look.ground, look.life],
        overlays=[culture, look.species, look.eye_rays, look.age, look.mutability, look.cells],
        background="#06080d",
        tools=[tools.food, tools.wall, tools.kill, tools.drop, *disasters.AIMED],
        actions=[
            *(tools.clear_walls, tools.grow_reefs, tools.carry, tools.found_world),
            *disasters.EVERYWHERE,
        ],
        panels=[_ORGANISM_PANEL, _EDITOR_PANEL],
        pick=tools.pick,
        main_params=[
            *("food_production", "sighted_production", "lifespan_per_cell", "food_drop"),
            *("one_touch_kill", "shared_fraction", "field_radius", "field_leak"),
        ],
        notes=asset_text("hive/notes.md"),
        experiments=EXPERIMENTS,
        presets=PRESETS / "hive",
        default_preset="diverse-crowd",
    ),
    every=CENSUS_EVERY,
    survey_every=4,
    ring=2.5,
)
__getattr__, __dir__ = WORLD.exports(__name__)
