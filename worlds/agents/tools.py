"""Tools and actions: paint the ground; spawn, place, heal, breed, mutate and kill agents."""

import enum
from typing import Annotated, Any

import numpy as np

from animalcule import (
    Array,
    Brush,
    Clipboard,
    Creature,
    Id,
    InputError,
    Param,
    Parent,
    Position,
    Random,
    Simulation,
    Write,
    action,
    tool,
)
from animalcule.systems.life import Age, Generation
from animalcule.systems.places import rows_under, squares_under

from .agent_files import from_data
from .rules.births import make_litters
from .rules.body import CAUSES, FULL_HEALTH, Cause, Food, Health, Mutated
from .rules.founders import Founders, add_founders
from .rules.genes import Diet, Gene, Genes
from .rules.ground import BEACH, DEEP, MOST_WASTE, PLAINS, SHALLOWS, Elevation, FoodLayers
from .rules.newcomers import take_in_strays
from .rules.spare_slots import list_spares
from .rules.variation import Genomes, Heredity, vary

Rng = np.random.Generator


class Terrain(enum.IntEnum):
    DEEP_WATER = 0
    SHALLOWS = 1
    BEACH = 2
    PLAINS = 3
    HILLS = 4
    MOUNTAINS = 5


_ELEVATIONS = (DEEP, SHALLOWS, BEACH, PLAINS, 0.8, 1.0)


def _paint(sim: Simulation, layer: Array, brush: Brush, value: float) -> None:
    layer[squares_under(sim, layer.shape, brush)] = 0 if brush.erase else value


def _under_brush(sim: Simulation, brush: Brush) -> list[int]:
    agents = sim["agents"]
    return list(rows_under(sim, agents, brush, agents[Genes][:, Gene.RADIUS]).tolist())


def _spawn_point(sim: Simulation, brush: Brush) -> tuple[float, float]:
    if len(sim["agents"]) >= sim["agents"].limit:
        raise InputError("the world is full. Raise max_agents and restart, or kill some agents.")
    return sim.space.confine(brush.x, brush.y)


@tool(radius=150.0)
def food(
    sim: Simulation,
    cells: FoodLayers,
    brush: Brush,
    brush_food: Annotated[Food, Param(help="the food to paint")] = Food.FRUIT,
) -> None:
    """Paint plants, fruit or meat. The right button clears it."""
    _paint(sim, cells[brush_food], brush, 1)


@tool(radius=100.0, icon="triangle-exclamation")
def hazard(sim: Simulation, cells: FoodLayers, brush: Brush) -> None:
    """Paint hazard, which harms whoever touches it. The right button clears it."""
    _paint(sim, cells.hazard, brush, MOST_WASTE)


@tool(radius=150.0)
def terrain(
    sim: Simulation,
    elevation: Write[Elevation],
    brush: Brush,
    brush_terrain: Annotated[Terrain, Param(help="the ground to paint")] = Terrain.PLAINS,
) -> None:
    """Paint land or water. The right button digs deep water."""
    _paint(sim, elevation, brush, _ELEVATIONS[brush_terrain])


@tool(drag=False)
def spawn(
    sim: Simulation,
    brush: Brush,
    _founders: Founders,
    spawn_diet: Annotated[Diet, Param(help="of the agent to spawn")] = Diet.HERBIVORE,
) -> None:
    """Add an agent with a random brain, suited to the spot."""
    add_founders(sim, 1, spawn_diet, _spawn_point(sim, brush))


@tool(drag=False)
def place(sim: Simulation, brush: Brush, rng: Rng, clipboard: Clipboard) -> None:
    """Put down a copy of the agent that is carried. A nameless one joins those of its kind."""
    point = _spawn_point(sim, brush)
    if clipboard.genome and not clipboard.label:
        from_data(clipboard.genome).spawn_in(sim, point, rng)
        sim.call(take_in_strays)
    else:
        clipboard.put(sim, rng, *point)


@tool(radius=40.0)
def heal(sim: Simulation, brush: Brush) -> None:
    """Restore agents to full health."""
    sim["agents"][Health][_under_brush(sim, brush)] = FULL_HEALTH


@tool(radius=20.0, drag=False)
def breed(sim: Simulation, brush: Brush, random: Random, rules: Heredity) -> None:
    """Make agents bud a litter now, at no cost to their health."""
    agents, mothers = sim["agents"], _under_brush(sim, brush)
    first, health = len(agents), agents[Health].copy()
    sim.call(list_spares)
    make_litters(sim, dict.fromkeys(mothers, -1), random, rules._replace(budding_cost=0))
    agents[Health][:] = np.concatenate([health, health[agents[Parent][first:]]])


@tool(radius=20.0, drag=False)
def mutate(
    sim: Simulation, brush: Brush, genomes: Genomes, random: Random, rules: Heredity
) -> None:
    """Change agents' brains and genes as much as a birth would."""
    agents, as_compiled = sim["agents"], Heredity(*np.array(rules, np.float32))
    sim.call(list_spares)
    for row in _under_brush(sim, brush):
        vary(genomes, row, -1, random, as_compiled)
        sim.emit(Mutated, agents[Id][row], *agents[Position][row])


@tool(radius=40.0)
def kill(sim: Simulation, brush: Brush) -> None:
    """Kill agents, which leave meat."""
    sim["agents"].kill(_under_brush(sim, brush), CAUSES[Cause.PLAYER])


def _select_highest(sim: Simulation, values: Array) -> None:
    if not len(values):
        raise InputError("there are no agents to select.")
    sim.selected = int(sim["agents"][Id][values.argmax()])


@action("O")
def select_oldest(sim: Simulation) -> None:
    """Select the oldest agent."""
    _select_highest(sim, sim["agents"][Age])


@action("U")
def select_top_generation(sim: Simulation) -> None:
    """Select an agent of the highest living generation."""
    _select_highest(sim, sim["agents"][Generation])


@action()
def carry(sim: Simulation, clipboard: Clipboard, *, agent: dict[str, Any]) -> None:
    """Hand the Place tool an agent, in the form that an agent file holds it."""
    clipboard.hold(Creature.labelled(sim.world, agent))


TOOLS = [food, hazard, terrain, spawn, place, heal, breed, mutate, kill]
ACTIONS = [select_oldest, select_top_generation, carry]
