"""Machines: programmable cells that copy themselves by inspection.

A machine is a soft body of bonded cells. Tokens hop along its bonds, each with some energy and
256 bytes of memory, and set off the cell that they land on: it may run a little program, bite,
flex, look around, describe one cell of its own body, or build the cell that the token describes.
Nothing here copies a machine. But put a scanner before a constructor, add a program that counts,
and a ring of eight cells reads itself out and builds its twin, mistakes included.

The model is that of ALIEN 3.3.1, by Christian Heinemann.
"""

from ...engine.public import Phase, Population, Position, Simulation, World, system
from ...presets import PRESETS
from ...systems.chronicle import Lineage, with_chronicle
from ...systems.softbody import bonds, collisions, matter, particles, springs, squares
from ...systems.tokens import chance, hopping, state
from ...systems.tokens.constructor import construct
from ...systems.tokens.digestion import digest
from ...systems.tokens.interpreter import compute
from ...systems.tokens.muscle import flex
from ...systems.tokens.scanner import scan
from ...systems.tokens.sensor import sense
from . import census, metrics, setup


def _cell_limit(cell_limit: matter.CellLimit) -> int:
    return cell_limit


_MOVING = [Position, matter.Velocity, matter.Energy, matter.Colour]
_CELLS = [
    *[matter.Cell, state.Function, state.Branch, *_MOVING, state.Blocked, matter.Barrier],
    *[matter.MaxBonds, matter.BondCount, matter.Bonds, matter.RestLengths, matter.RestAngles],
    *[state.Program, state.ProgramLength, state.CellMemory, state.MemoryLength, state.Visits],
    *[state.Body, matter.Force, matter.Rebonded, matter.Snapped],
    *[collisions.Touching, collisions.Partner],
]
_TOKENS = [state.Token, state.Host, state.Source, matter.Energy, state.Memory]
_MACHINES = [
    *[census.Machine, Position, state.Body, census.Anchor],
    *[Lineage, census.Generation, census.Design, census.BirthSize],
]


@system(Phase.PREPARE, every=1000)
def sort_cells(sim: Simulation) -> None:
    """Keep neighbours together in memory."""
    sim.sort_by_place("cells")


WORLD = with_chronicle(
    World(
        name="machines",
        description="Programmable cells that read their own bodies and build copies.",
        credit="After ALIEN 3.3.1, by Christian Heinemann.",
        space=setup.torus,
        tables={
            "cells": Population(_CELLS, limit=_cell_limit, bin_size=16),
            "tokens": Population(_TOKENS),
            "particles": Population([matter.Particle, *_MOVING]),
            "machines": Population(_MACHINES),
        },
        setup=[setup.stock],
        systems=[
            # Collisions, and what strikes by chance.
            sort_cells,
            bonds.mend_bonds,
            squares.map_cells,
            particles.radiate,
            collisions.find_contacts,
            collisions.collide,
            chance.mutate_cells,
            chance.mutate_tokens,
            particles.fly,
            # Tokens hop, and bodies move.
            hopping.hop,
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
            springs.slow_down,
            particles.starve,
            chance.wear_out,
            bonds.break_bonds,
            chance.fuse,
            hopping.dissolve_tokens,
            particles.dissolve_cells,
            chance.condense,
            # The observer's part.
            census.register_births,
            census.tell_births,
            census.retire_machines,
            census.follow_anchors,
        ],
        importers={".toml": setup.import_blueprint},
        metrics=[
            *[metrics.machines, metrics.intact, metrics.births, metrics.closed_births],
            *[metrics.max_generation, metrics.lineages, metrics.cells, metrics.food],
            *[metrics.tokens, metrics.particles, metrics.energy],
        ],
        charts=["machines", "food"],
        status=metrics.status,
        presets=PRESETS / "machines",
        default_preset="loop",
    ),
    table="machines",
    ring=2.5,
    found_strays=False,
)
