"""Machines: programmable cells that copy themselves by inspection.

A machine is a soft body of bonded cells. Tokens hop along its bonds, each with some energy and
256 bytes of memory, and set off the cell that they land on: it may run a little program, bite,
flex, look around, describe one cell of its own body, or build the cell that the token describes.
Nothing here copies a machine. But put a scanner before a constructor, add a program that counts,
and a ring of eight cells reads itself out and builds its twin, mistakes included.

The model is that of ALIEN 3.3.1, by Christian Heinemann.
"""

from animalcule import Panel, Population, Position, World
from animalcule.assets import asset_text
from animalcule.presets import PRESETS
from animalcule.systems.chronicle import Lineage, tell_of_generations, with_chronicle
from animalcule.systems.life import Generation

from . import activity, disasters, editing, look, metrics, overlays, setup, tools, water
from .creatures import Machines
from .experiments import EXPERIMENTS
from .narration import tell_of_births
from .rules import census, mortality, storage
from .rules.softbody import bonds, collisions, contacts, matter, particles, springs, squares, strain
from .rules.tokens import chance, hopping, state
from .rules.tokens.constructor import construct
from .rules.tokens.digestion import digest
from .rules.tokens.interpreter import compute
from .rules.tokens.muscle import flex
from .rules.tokens.scanner import scan
from .rules.tokens.sensor import sense

_MOVING = [Position, matter.Velocity, matter.Energy, matter.Colour]
_CELLS = [
    *[matter.Cell, state.Function, state.Branch, *_MOVING, state.Blocked, matter.Barrier],
    *[matter.MaxBonds, matter.BondCount, matter.Bonds, matter.RestLengths, matter.RestAngles],
    *[state.Program, state.ProgramLength, state.CellMemory, state.MemoryLength, state.Visits],
    *[state.Body, matter.BondPull, strain.Joints, matter.Rebonded, matter.Snapped],
    *[squares.Home, contacts.Vantage, contacts.Touching, collisions.Partner, springs.Undamped],
]
_TOKENS = [state.Token, state.Host, state.Source, matter.Energy, state.Memory, census.Eaten]
_MACHINES = [
    *[census.Machine, Position, state.Body, census.Anchor],
    *[Lineage, Generation, census.Design, census.BirthSize],
]
_EDITOR = Panel(
    "Editor", f"{__name__}.editor_panel:EditorPanel", "M", size=(462, 590), anchor=(1, 0)
)
_TOKEN = Panel("Token", f"{__name__}.token_panel:TokenPanel", "I", size=(430, 600), anchor=(1, 1))

WORLD = with_chronicle(
    World(
        name="machines",
        description="Programmable cells that read their own bodies and build copies.",
        credit="After ALIEN 3.3.1, by Christian Heinemann.",
        space=setup.torus,
        tables={
            "cells": Population(_CELLS, matter.most_cells, storage.bin_size),
            "tokens": Population(_TOKENS),
            "particles": Population([matter.Particle, *_MOVING]),
            "machines": Population(_MACHINES, causes=census.CAUSES),
        },
        creatures=Machines(),
        setup=[setup.stock],
        systems=[
            # Collisions, and what strikes by chance.
            storage.sort_cells,
            squares.find_homes,
            squares.map_cells,
            particles.radiate,
            contacts.find_contacts,
            collisions.collide,
            chance.mutate_cells,
            chance.mutate_tokens,
            particles.fly,
            # Tokens hop, and bodies move.
            hopping.hop,
            bonds.mend_bonds,
            springs.refresh_forces,
            springs.advance,
            springs.strain_bonds,
            springs.accelerate,
            # Each token sets its new host working.
            scan,
            digest,
            sense,
            hopping.guide_energy,
            compute,
            flex,
            construct,
            # Motion dies down, and things join, break and dissolve.
            springs.damp_bonds,
            springs.damp_seams,
            springs.slow_down,
            particles.starve,
            chance.wear_out,
            bonds.break_bonds,
            chance.fuse,
            hopping.dissolve_tokens,
            particles.dissolve_cells,
            chance.condense,
            mortality.let_go,
            mortality.weigh_the_dead,
            mortality.dissolve_the_killed,
            # The observer's part.
            census.refuse_empty_machines,
            census.register_births,
            storage.note_dead_cells,
            storage.sink_dead_cells,
            tell_of_births,
            tell_of_generations,
            census.retire_machines,
            census.follow_anchors,
        ],
        check=setup.check,
        importers={".toml": setup.import_blueprint}
        | dict.fromkeys((".sim", ".json"), setup.refuse_alien_file),
        metrics=metrics.METRICS,
        charts=["machines", "food"],
        status=metrics.status,
        layers=[water.halos, activity.particles, look.cells, activity.sites, activity.tokens],
        overlays=[
            *[overlays.scan_order, overlays.functions, overlays.energy],
            *[overlays.branches, overlays.colours, overlays.lineages],
        ],
        background=look.GROUND,
        tools=[
            *[tools.scatter_food, tools.stamp, tools.push, tools.erase],
            *[editing.add_cell, editing.drag_cell, editing.bond_cells, disasters.meteor],
        ],
        actions=[
            *[editing.set_cell, editing.set_code, editing.delete_cell, editing.add_token],
            *[editing.set_token, editing.remove_tokens, editing.carry, editing.set_diet],
            *[disasters.solar_flare, disasters.ice_age, disasters.heat_wave],
        ],
        pick=tools.pick,
        main_params=[
            *["cell_mutation", "token_mutation", "friction", "radiation"],
            *["food", "machines"],
        ],
        panels=[_EDITOR, _TOKEN],
        notes=asset_text("machines/notes.md"),
        experiments=EXPERIMENTS,
        presets=PRESETS / "machines",
        default_preset="loop",
    ),
    table="machines",
    ring=2.5,
    found_strays=False,
)
__getattr__, __dir__ = WORLD.exports(__name__)
