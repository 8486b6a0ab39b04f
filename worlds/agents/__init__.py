"""Wheeled agents with senses and brains, evolving on a map of land and sea.

Each tick an agent fills 36 inputs, passes signals one step through a brain of boxes, and acts on
20 outputs. Eating pays for its health and its young. Nothing scores it: brains that happen to find
food leave mutated copies, and the rest leave meat. The model is that of Julian Hershey's Evagents.
"""

from pathlib import Path

from animalcule import Heading, Imported, Panel, Population, Position, World
from animalcule.assets import asset_text
from animalcule.presets import PRESETS
from animalcule.systems.chronicle import (
    Lineage,
    found_stray_lineages,
    tell_of_generations,
    with_chronicle,
)
from animalcule.systems.life import Age, Generation

from . import disasters, look, map_view, metrics, narration, setup, terrain, tools
from .agent_files import SUFFIX, refuse_evagents_save
from .creatures import Agents
from .experiments import EXPERIMENTS
from .rules import body, brain_state, genes, newcomers
from .rules.births import conceive, find_mates, give_birth
from .rules.brain import obey_keys, stimulate, think
from .rules.climate import draw_climate, drift_climate
from .rules.contacts import touch
from .rules.deaths import butcher, die, lay_out_corpses, lay_out_massacre, rot, sink_dead_agents
from .rules.feeding import feed
from .rules.founders import count_vacancies, spawn_founders, spawn_the_rest
from .rules.growth import grow_and_decay, sow_and_strike
from .rules.senses import sense
from .rules.spare_slots import Action, Sense, assign_slots
from .rules.variation import mutate_living
from .rules.wear import forget_harm, wear
from .rules.wheels import act

__all__ = ["WORLD", "Action", "Sense"]

_GENES = [genes.Genes, genes.Eyes, genes.Ears]
_WIRING = [brain_state.Boxes, brain_state.BoxMatings, brain_state.Wiring]
_MIND = [brain_state.Inputs, brain_state.BoxValues, brain_state.BoxChanges, brain_state.Outputs]
_LIFE = [body.Health, body.Fertility, Age, body.Body, body.Catch, body.Intake, body.Harm]
_DESCENT = [Generation, body.Hybrid, Lineage, newcomers.LineageType, newcomers.Father]
_FOR_HUNTING = {"blood_value", "teeth", "mercy", "gnawing", "meat_eaters"}
_FOR_STEERING = {"agility", "reflexes", "eye_spread", "glare", "corpse_ticks"}
_BRAIN = Panel(
    "Brain",
    f"{__name__}.brain_panel:BrainPanel",
    "B",
    opens_on_select=True,
    size=(410, 600),
    anchor=(1, 0),
)


def _import_agents(path: Path, _settings: object) -> Imported:
    return setup.import_agents(path, WORLD)


WORLD: World = with_chronicle(
    World(
        name="agents",
        description="Creatures with eyes, ears and brains evolve to forage, fight and breed.",
        credit="After Evagents, by Julian Hershey, Andrej Karpathy, Casey Link and David Coleman.",
        space=setup.torus,
        tables={
            "agents": Population(
                [Position, Heading, *_LIFE, *_DESCENT, *_GENES, *_WIRING, *_MIND],
                setup.most_agents,
                setup.bin_size,
                causes=body.CAUSES,
            ),
            "corpses": Population(
                [body.Corpse, Position, body.Remains, body.TicksDead],
                setup.most_agents,
                setup.bin_size,
            ),
        },
        setup=[assign_slots, draw_climate, terrain.raise_land, terrain.stock_cells, setup.populate],
        systems=[
            # The map changes, and founders arrive.
            drift_climate,
            newcomers.find_latecomers,
            newcomers.take_in_latecomers,
            count_vacancies,
            spawn_founders,
            spawn_the_rest,
            setup.sort_agents,
            grow_and_decay,
            sow_and_strike,
            found_stray_lineages.using(on="agents", when=newcomers.Arrived),
            # Each agent senses, thinks and acts.
            sense,
            think,
            obey_keys,
            stimulate,
            act,
            touch,
            # It pays for living, eats, breeds and dies.
            wear,
            forget_harm,
            feed,
            mutate_living,
            conceive,
            find_mates,
            rot,
            newcomers.take_in_newborn,
            newcomers.take_in_strays,
            give_birth,
            die,
            sink_dead_agents,
            butcher,
            lay_out_corpses,
            lay_out_massacre,
            # The chronicle.
            narration.tell_of_evolution,
            tell_of_generations,
            narration.tell_of_weather,
        ],
        creatures=Agents(),
        dormant=_FOR_HUNTING | _FOR_STEERING,
        check=setup.check,
        importers={SUFFIX: _import_agents, ".sav": refuse_evagents_save},
        metrics=metrics.METRICS,
        charts=["diet", "max_generation", "appetite"],
        chart_every=200,
        status=metrics.status,
        layers=[map_view.terrain, look.corpses, look.agents],
        overlays=[*look.OVERLAYS, *map_view.OVERLAYS],
        tools=[*tools.TOOLS, disasters.meteor, disasters.flood],
        starts_on_select=True,
        actions=[*tools.ACTIONS, disasters.drought, disasters.plague],
        panels=[_BRAIN],
        notes=asset_text("agents/notes.md"),
        experiments=EXPERIMENTS,
        pace=120.0,
        main_params=["closed", "plant_regrowth", "fruiting", "upkeep", "bite_damage", "stamina"],
        presets=PRESETS / "agents",
        default_preset="evolved",
    ),
    every=400,
    ring=40.0,
)
__getattr__, __dir__ = WORLD.exports(__name__)
