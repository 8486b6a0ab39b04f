"""Physarum: transport networks grown from traffic.

An agent is a position, a heading and a colony. Each tick it smells the trail at three points
ahead, turns towards the strongest, steps, and adds to the trail, which spreads and fades. From that
alone, corridors form, branch and compete. With several colonies each counts the
others' trails against a route, and seams appear between them.

The rest is in `rules/`, and idle until it is asked for: food, walls and light; sap that flows
between foods; and war.

The particle model is Jeff Jones's (Artificial Life 16, 2010); the rival colonies are from the
Physarum sphere of ecospheres.ai.
"""

from typing import Annotated

from animalcule import (
    STORY_PANEL,
    Heading,
    Param,
    Phase,
    Population,
    Position,
    Simulation,
    Space,
    World,
    system,
)
from animalcule.assets import asset_text
from animalcule.presets import PRESETS
from animalcule.systems.physics import walk
from animalcule.systems.trails import (
    Colony,
    follow_trails,
    lay_trails,
    spread_trails,
    sum_trail_rows,
    vary_step,
    weigh_trails,
)

from . import disasters, importers, look, map_view, maps, metrics, tools
from .experiments import EXPERIMENTS
from .layouts import MOST_AGENTS, place_agents
from .network_files import network_graphml, network_svg
from .news import tell_of_network, tell_of_veins
from .rules import sap, terrain, war
from .surprise import surprise_me


def torus(
    width: Annotated[int, Param(1, 16_384, "The world's width.", slider=(64, 2048))] = 512,
    height: Annotated[int, Param(1, 16_384, "The world's height.", slider=(64, 2048))] = 288,
) -> Space:
    return Space(width, height)


@system(Phase.PREPARE, every=32)
def sort_agents(sim: Simulation) -> None:
    """Keep neighbours together in memory, so that their sensors share the cache."""
    sim.sort_by_place("agents")


_DORMANT = """
    sensor_distance_gain sensor_angle_gain turn_angle_gain speed_gain
    sensor_distance_power sensor_angle_power turn_angle_power speed_power
    plan towns maze_rooms food_map wall_map light_map food_smell food_appeal light_aversion
    bleaching streaming ample_flow sap_mesh
    war_appetite war_starvation conquest food_fall food_supply war_standing supply_spent
"""

WORLD = World(
    name="physarum",
    description="Agents follow the trails that they lay, and a living network condenses.",
    credit="After Jeff Jones (2010), with rival colonies after ecospheres.ai.",
    space=torus,
    tables={"agents": Population([Position, Heading, Colony], limit=MOST_AGENTS, bin_size=32)},
    fields={war.WarStanding: None, war.SupplySpent: None},
    dormant=_DORMANT.split(),
    setup=[maps.lay_map, place_agents, maps.clear_walls],
    systems=[
        sort_agents,
        terrain.survey_terrain,
        terrain.spread_smell,
        weigh_trails,
        terrain.sense_terrain,
        follow_trails,
        terrain.note_positions,
        vary_step,
        walk,
        terrain.stop_at_walls,
        sum_trail_rows,
        spread_trails,
        lay_trails,
        terrain.wipe_trails,
        sap.follow_sap,
        war.wage_war,
        war.tell_of_war,
        tell_of_veins,
        tell_of_network,
    ],
    importers={".csv": importers.import_towns, ".tsv": importers.import_towns}
    | dict.fromkeys((".png", ".jpg", ".jpeg"), importers.import_picture),
    exporters={".svg": network_svg, ".graphml": network_graphml},
    metrics=metrics.METRICS,
    charts=["coverage", "overlap"],
    status=metrics.status,
    layers=[
        look.trails,
        look.starting_places,
        map_view.territories,
        map_view.terrain_map,
        map_view.scoreboard,
    ],
    overlays=[look.tubes, look.network, look.ink, look.tips, look.sensors, map_view.graph],
    background="#07080d",
    repeats=map_view.repeats,
    tools=[
        tools.seed,
        tools.trail,
        tools.dissolve,
        tools.place_food,
        tools.build_wall,
        tools.shine_light,
        disasters.meteor,
        disasters.whirlpool,
        disasters.rift,
    ],
    actions=[surprise_me, maps.new_maze, maps.keep_map, disasters.heat_wave, disasters.blight],
    panels=[STORY_PANEL],
    main_params=["agents", "speed", "sensor_distance", "deposit", "retention", "rival_weight"],
    notes=asset_text("physarum/notes.md"),
    experiments=EXPERIMENTS,
    presets=PRESETS / "physarum",
    default_preset="slime-wars",
).ready_for_disasters()
__getattr__, __dir__ = WORLD.exports(__name__)
