"""A machine as a creature. Its genome is its body, in the form of a blueprint's table."""

import math
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from animalcule import (
    Array,
    Creatures,
    Drawable,
    Genome,
    Id,
    InputError,
    Position,
    Simulation,
    maths,
)
from animalcule.systems.chronicle import Lineage
from animalcule.systems.life import Generation
from animalcule.systems.places import offsets, wrapped

from .anatomy import cluster_of
from .blueprint import build_blueprint, checked_table, is_blueprint
from .capture import blueprint_text, capture
from .comparison import NOUNS, differences, summary
from .portrait import draw_machine
from .rules.census import (
    FOODS,
    Anchor,
    BirthSize,
    Design,
    Eaten,
    design_of,
    is_closed,
    machine_of,
    members_of,
)
from .rules.softbody.matter import Bonds, Energy, Velocity
from .rules.tokens.interpreter import INSTRUCTION_BYTES
from .rules.tokens.state import Blocked, Body, Function, Host, ProgramLength
from .stamping import place
from .tools import clear_ground

_MOST_CANDIDATES = 16


class Machines(Creatures):
    noun, suffix, tool = "machine", ".toml", "stamp"
    was_carried = "workshop", "carried"
    weapons, complexity = ("mouths",), "lines of code"
    film_zoom = 4.0
    contest_preset, contest_ticks = "evolution", 8000
    contest_copies = 20
    contest_params = {"machines": 0, "cell_mutation": 0, "token_mutation": 0}  # noqa: RUF012

    def row_of(self, sim: Simulation, entity: int) -> int:
        cell = sim["cells"].row_of(entity)
        return machine_of(sim, cell) if cell >= 0 else super().row_of(sim, entity)

    def entity_of(self, sim: Simulation, row: int) -> int:
        anchor = sim["machines"][Anchor][row]
        return int(sim["cells"][Id][anchor]) if anchor >= 0 else super().entity_of(sim, row)

    def centre(self, sim: Simulation, row: int) -> tuple[float, float] | None:
        """Of the cells that still hang together with its anchor."""
        cells, anchor = sim["cells"], int(sim["machines"][Anchor][row])
        if anchor < 0:
            return None
        places = cells[Position][list(cluster_of(cells, anchor, set(_members(sim, row).tolist())))]
        x, y = wrapped(sim, places[0] + offsets(sim, places, places[0]).mean(axis=0)).tolist()
        return x, y

    def capture(self, sim: Simulation, row: int) -> Genome:
        """With a newborn's energy, and without its unborn child or whatever has stuck to it."""
        if not len(members := _members(sim, row)):
            raise InputError("nothing is left of that machine.")
        own = set(members.tolist())
        pieces = (cluster_of(sim["cells"], cell, own) for cell in members[[0, -1]].tolist())
        genome = capture(sim, max(pieces, key=len))
        for part in (*genome["cells"], *genome["tokens"]):
            part.pop("energy", None)
        return genome

    def fossilise(self, sim: Simulation, row: int) -> bytes:
        """Of a member that is as it was born and, if possible, has no stray token or child."""
        cells, machines = sim["cells"], sim["machines"]

        def flaws(row: int) -> tuple[bool, bool, int, bool]:
            members = _members(sim, row)
            changed = design_of(cells, members) != machines[Design][row]
            tokens = int(np.isin(sim["tokens"][Host], members).sum())
            return (
                changed,
                not is_closed(cells, members),
                abs(tokens - 1),
                len(_child(sim, members)) > 0,
            )

        kin = np.flatnonzero(machines[Lineage] == machines[Lineage][row])
        return super().fossilise(sim, min(kin[-_MOST_CANDIDATES:].tolist(), key=flaws))

    def place(
        self, sim: Simulation, rng: np.random.Generator, genome: Genome, x: float, y: float
    ) -> int:
        """In place of whatever lies under it, as with the Stamp tool."""
        machine = build_blueprint(genome)
        if not len(machine.tokens[Host]):
            raise InputError("this machine has no token, so it cannot live. Add one to it.")
        clear_ground(sim, machine, x, y)
        placed = place(sim, machine, (x, y), rng.uniform(0, math.tau), named=False)
        return len(sim["machines"]) - 1 if len(placed) else -1

    def ready_tool(self, sim: Simulation) -> None:
        sim.set(blueprint="carried")

    def traits(self, sim: Simulation) -> Mapping[str, Array]:
        cells = sim["cells"]
        rows = np.flatnonzero(cells[Body] >= 0)
        jobs = cells[Function][rows]
        parts = {
            "cells": np.ones(len(rows)),
            **{f"{noun}s": jobs == job for job, noun in NOUNS.items()},
            "lines of code": cells[ProgramLength][rows] // INSTRUCTION_BYTES,
            **dict(zip("xy", cells[Velocity][rows].T, strict=True)),
        }
        totals = _by_machine(sim, cells[Body][rows], parts)
        totals["speed"] = maths.hypot(totals.pop("x"), totals.pop("y")) / totals["cells"].clip(1)
        return totals

    def meals(self, sim: Simulation) -> Mapping[str, Array]:
        hosts, eaten = sim["tokens"][Host], sim["tokens"][Eaten]
        bodies = sim["cells"][Body][hosts[hosts >= 0]]
        return _by_machine(sim, bodies, dict(zip(FOODS, eaten[hosts >= 0].T, strict=True)))

    def condition(self, sim: Simulation, row: int) -> Mapping[str, str]:
        cells, tokens, members = sim["cells"], sim["tokens"], _members(sim, row)
        purse = tokens[Energy][np.isin(tokens[Host], members)].sum()
        built = len(_child(sim, members))
        return {
            "Generation": f"{sim['machines'][Generation][row]:,}",
            "Cells": f"{len(members):,} of {sim['machines'][BirthSize][row]:,}",
            "Energy": f"{cells[Energy][members].sum():,.0f}, and {purse:,.0f} to build with",
            "Building": f"cell {built + 1:,} of a child" if built else "nothing",
            "Speed": f"{self.traits(sim)['speed'][row]:.2f}",
        }

    def check(self, genome: Any) -> Genome:
        build_blueprint(table := checked_table(genome))
        return table

    def portrait(self, genome: Genome, parent: Genome | None = None) -> Iterator[Drawable]:
        return draw_machine(build_blueprint(genome), build_blueprint(parent) if parent else None)

    def describe(self, genome: Genome) -> str:
        return summary(build_blueprint(genome))

    def changes(self, parent: Genome, child: Genome) -> list[str]:
        return list(differences(build_blueprint(parent), build_blueprint(child)))

    def pack(self, genome: Genome, name: str) -> dict[str, Any]:
        return genome | ({"machine": name} if name else {})

    def unpack(self, data: dict[str, Any]) -> tuple[Any, str] | None:
        return (data, checked_table(data).get("machine", "")) if is_blueprint(data) else None

    def text(self, data: dict[str, Any]) -> str:
        return blueprint_text(data)


def _members(sim: Simulation, row: int) -> Array:
    return members_of(sim, sim["machines"][Body][row])


def _child(sim: Simulation, members: Array) -> Array:
    """The cells that have been built so far at these cells' construction sites."""
    cells = sim["cells"]
    bonded = cells[Bonds][members]
    sites = bonded[(bonded >= 0) & cells[Blocked][bonded]]
    sites = sites[(cells[Body][sites] >= 0) & ~np.isin(sites, members)]
    return members_of(sim, cells[Body][sites[0]]) if len(sites) else sites


def _by_machine(sim: Simulation, bodies: Array, amounts: Mapping[str, Array]) -> dict[str, Array]:
    """Each machine's totals, of amounts that belong to these bodies."""
    own = sim["machines"][Body]
    known, index = np.unique(np.r_[own, bodies], return_inverse=True)
    return {
        name: np.bincount(index[len(own) :], amount, len(known))[index[: len(own)]]
        for name, amount in amounts.items()
    }
