"""Physarum: transport networks grown from traffic.

An agent is a position, a heading and a colony. Each tick it smells the trail at three points
ahead, turns towards the strongest, steps, and adds to the trail, which spreads and fades. Nothing
else happens, yet corridors form, branch and compete. With several colonies each counts the
others' trails against a route, and seams appear between them.

The particle model is Jeff Jones's (Artificial Life 16, 2010); the rival colonies are from the
Physarum sphere of ecospheres.ai.
"""

from typing import Annotated

from animalcule import Heading, Param, Phase, Population, Position, Simulation, Space, World, system
from animalcule.assets import asset_text
from animalcule.presets import PRESETS
from animalcule.systems.physics import walk
from animalcule.systems.trails import (
    Colony,
    follow_trails,
    lay_trails,
    spread_trails,
    sum_trail_rows,
    weigh_trails,
)

from . import look, metrics, tools
from .experiments import EXPERIMENTS
from .layouts import MOST_AGENTS, place_agents


def torus(
    width: Annotated[int, Param(1, 16_384, "The world's width.", slider=(64, 2048))] = 512,
    height: Annotated[int, Param(1, 16_384, "The world's height.", slider=(64, 2048))] = 288,
) -> Space:
    return Space(width, height)


@system(Phase.PREPARE, every=32)
def sort_agents(sim: Simulation) -> None:
    """Keep neighbours together in memory, so that their sensors share the cache."""
    sim.sort_by_place("agents")


WORLD = World(
    name="physarum",
    description="Agents follow the trails that they lay, and a living network condenses.",
    credit="After Jeff Jones (2010), with rival colonies after ecospheres.ai.",
    space=torus,
    tables={"agents": Population([Position, Heading, Colony], limit=MOST_AGENTS, bin_size=32)},
    setup=[place_agents],
    systems=[
        sort_agents,
        weigh_trails,
        follow_trails,
        walk,
        sum_trail_rows,
        spread_trails,
        lay_trails,
    ],
    metrics=[metrics.agents, metrics.coverage, metrics.overlap, metrics.concentration],
    charts=["coverage", "overlap"],
    status=metrics.status,
    layers=[look.trails],
    overlays=[look.tubes, look.network, look.ink, look.tips, look.sensors],
    background="#07080d",
    tools=[tools.seed, tools.trail, tools.dissolve],
    main_params=["agents", "speed", "sensor_distance", "deposit", "retention", "rival_weight"],
    notes=asset_text("physarum/notes.md"),
    experiments=EXPERIMENTS,
    presets=PRESETS / "physarum",
    default_preset="slime-wars",
)
__getattr__, __dir__ = WORLD.exports(__name__)
