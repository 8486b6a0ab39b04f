"""The names that worlds, mods and programs may rely on. `animalcule` offers these."""

from .chronicle.clipboard import Clipboard
from .chronicle.creature import Creature
from .chronicle.names import Epithet
from .chronicle.panels import STORY_PANEL, TREE_PANEL
from .chronicle.phylogeny import Branch
from .chronicle.record import Chronicle
from .ecs.births import Nursery
from .ecs.components import (
    Array,
    Births,
    Component,
    Dead,
    Field,
    Heading,
    Id,
    LifeStory,
    Mate,
    Parent,
    Pool,
    Position,
    Tag,
    Vital,
)
from .ecs.creatures import Creatures, Genome
from .ecs.declarations import (
    Action,
    Disaster,
    Overlay,
    Tool,
    Variation,
    action,
    layer,
    metric,
    overlay,
    tool,
    vary,
)
from .ecs.events import Emit, Event
from .ecs.life import Cause
from .ecs.params import Param
from .ecs.pool import Runs
from .ecs.random import Random
from .ecs.records import Record
from .ecs.services import Brush, Clock, Player, View
from .ecs.signature import Happened, Newborn, Read, ReadPool, Rows, RowsOf, Write, WritePool
from .ecs.system import Phase, System, system
from .ecs.table import Table
from .ecs.world import Experiment, Imported, Panel, Population, World
from .errors import InputError, SystemFailure
from .files.recorders import Recorder
from .jit.compile import kernel
from .lab.contest import contest
from .lab.sweep import sweep
from .loading.creatures import bestiary
from .loading.simulation import Simulation
from .loading.targets import load
from .mods.manifest import Mod
from .naming import counted, listed
from .player.panel import PanelHost, WorldPanel
from .render.colours import HEAT, PALETTE, categories, hues, ramp, rgba
from .render.drawables import Afterimage, Discs, Dots, Drawable, Labels, Lines, Picture, Sprites
from .space.extent import Boundary, Space
from .space.neighbours import Neighbours

__all__ = [
    "HEAT",
    "PALETTE",
    "STORY_PANEL",
    "TREE_PANEL",
    "Action",
    "Afterimage",
    "Array",
    "Births",
    "Boundary",
    "Branch",
    "Brush",
    "Cause",
    "Chronicle",
    "Clipboard",
    "Clock",
    "Component",
    "Creature",
    "Creatures",
    "Dead",
    "Disaster",
    "Discs",
    "Dots",
    "Drawable",
    "Emit",
    "Epithet",
    "Event",
    "Experiment",
    "Field",
    "Genome",
    "Happened",
    "Heading",
    "Id",
    "Imported",
    "InputError",
    "Labels",
    "LifeStory",
    "Lines",
    "Mate",
    "Mod",
    "Neighbours",
    "Newborn",
    "Nursery",
    "Overlay",
    "Panel",
    "PanelHost",
    "Param",
    "Parent",
    "Phase",
    "Picture",
    "Player",
    "Pool",
    "Population",
    "Position",
    "Random",
    "Read",
    "ReadPool",
    "Record",
    "Recorder",
    "Rows",
    "RowsOf",
    "Runs",
    "Simulation",
    "Space",
    "Sprites",
    "System",
    "SystemFailure",
    "Table",
    "Tag",
    "Tool",
    "Variation",
    "View",
    "Vital",
    "World",
    "WorldPanel",
    "Write",
    "WritePool",
    "action",
    "bestiary",
    "categories",
    "contest",
    "counted",
    "hues",
    "kernel",
    "layer",
    "listed",
    "load",
    "metric",
    "overlay",
    "ramp",
    "rgba",
    "sweep",
    "system",
    "tool",
    "vary",
]
