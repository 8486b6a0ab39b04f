"""The replication arena: bots that build bots from loose cells.

A dish holds tens of thousands of sticky cells and a few rigid bots that swim about blindly. The
bots push cells into piles, and a pile that is big, round and left alone for a few seconds hatches
into a bot that joins in. No bot copies anything, yet generations follow one another, and more of
them when the parents have a mouth to scoop with.

Kinematic self-replication was found in xenobots by Kriegman, Blackiston, Levin and Bongard
(PNAS 118, 2021); this flat version follows a web experiment, the Replication Arena.
"""

from typing import Any

from animalcule import Heading, Panel, Population, Position, World
from animalcule.assets import asset_text
from animalcule.presets import PRESETS
from animalcule.systems.chronicle import Lineage, with_chronicle
from animalcule.systems.life import Generation
from animalcule.systems.physics import Force

from . import bot_look, disasters, dish, look, metrics, narration, overlays, tools
from .creatures import Bots, try_bot
from .dish import BOT_RADIUS, CELL_RADIUS, DISH, MOST_BOTS, MOST_CELLS, TICKS_A_SECOND
from .experiments import EXPERIMENTS
from .rules import brownian, crowding, hatching, swimming
from .rules.brownian import LastPosition, drift_and_jiggle
from .rules.components import Bot, LastToucher, Loose, Mouth, Outline, Sculpted, TouchedAt
from .rules.hatching import hatch_piles
from .rules.pair_forces import PushBySlot, feel_contacts, stick_and_repel
from .rules.piles import scan_piles
from .rules.sweeping import sweep_cells
from .rules.swimming import Arc, Rebound, Steered, Waypoint

_CONTACT_TICKS = 2
_FIXED = {
    "cell_radius": CELL_RADIUS,
    "bot_radius": BOT_RADIUS,
    "part_coincident": False,
    "top_push": 0.03,
    "contact_ticks": _CONTACT_TICKS,
}


def _fitted(part: Any) -> Any:
    """Given those of the dish's constants that it reads."""
    names = _FIXED.keys() & {parameter.name for parameter in part.parameters}
    return part.using(fixed={name: _FIXED[name] for name in sorted(names)})


# Those that other worlds borrow are imported by name, so that they get them before fitting.
_SYSTEMS = (
    # Cells cling and jiggle, and bots swim.
    hatching.take_in_latecomers,
    dish.carve_mouths,
    stick_and_repel.using(every=_CONTACT_TICKS),
    feel_contacts.using(every=_CONTACT_TICKS),
    brownian.part_still_cells.using(every=_CONTACT_TICKS),
    crowding.topple_heaps,
    crowding.make_room,
    swimming.turn_bots,
    drift_and_jiggle,
    swimming.swim,
    swimming.rebound_from_rim,
    # Bots push cells into piles, which ripen and hatch.
    sweep_cells,
    scan_piles,
    hatch_piles,
    # A hatchling takes its shape, and its place in the family.
    swimming.set_course,
    hatching.round_up,
    hatching.count_generations,
    hatching.join_family,
    narration.tell_of_hatches,
    narration.tell_of_lulls,
)

_ARENA = World(
    name="arena",
    title="Replication Arena",
    description="Bots sweep loose cells into piles, and the piles hatch into bots.",
    credit="After the xenobots of Kriegman, Blackiston, Levin and Bongard (2021).",
    space=DISH,
    time_step=1 / TICKS_A_SECOND,
    tables={
        "cells": Population(
            [Loose, Position, LastPosition, PushBySlot, Force, LastToucher, TouchedAt],
            limit=MOST_CELLS,
            bin_size=2 * CELL_RADIUS,
        ),
        "bots": Population(
            [
                *(Bot, Position, Heading, Mouth, Outline, Generation, Lineage),
                *(Arc, Rebound, Sculpted, Steered, Waypoint),
            ],
            limit=MOST_BOTS,
            causes=("the player",),
        ),
    },
    setup=[dish.fill_dish],
    check=dish.check,
    creatures=Bots(),
    systems=[_fitted(system) for system in _SYSTEMS],
    metrics=metrics.METRICS,
    charts=["generations", "largest_pile"],
    chart_every=15,
    status=metrics.status,
    layers=[look.dish, look.cells, bot_look.ripening, bot_look.bots],
    overlays=[_fitted(overlays.piles), overlays.density, overlays.last_toucher],
    background="#06090f",
    tools=[tools.drop_cells, tools.drop_bot, tools.steer, disasters.meteor],
    pick=tools.pick,
    actions=[try_bot, disasters.quake, disasters.downpour, disasters.plague],
    panels=[
        Panel(
            "Shape editor",
            f"{__name__}.editor_panel:EditorPanel",
            "M",
            size=(340, 540),
            anchor=(0, 1),
        )
    ],
    main_params=["cells", "parents", "mouth", "stickiness", "hatch_size", "offspring_are_spheres"],
    pace=TICKS_A_SECOND,
    step_ticks=TICKS_A_SECOND // 2,
    notes=asset_text("arena/notes.md"),
    experiments=EXPERIMENTS,
    presets=PRESETS / "arena",
    default_preset="pac-man",
)

WORLD = with_chronicle(_ARENA, table="bots", every=TICKS_A_SECOND, ring=1.3 * BOT_RADIUS)
__getattr__, __dir__ = WORLD.exports(__name__)
