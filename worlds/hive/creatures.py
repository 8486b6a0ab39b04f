"""The hive's organisms, as the engine knows creatures. A genome is the JSON of an organism file."""

import re
from collections.abc import Iterable, Mapping
from types import MappingProxyType
from typing import Any

import numpy as np

from animalcule import Array, Creatures, Drawable, Genome, Simulation
from animalcule.systems.life import Age

from . import fossils, portraits, wording
from .arrivals import embody
from .census import cells_by_kind
from .mod_cells import cell_names, mod_names
from .organism import Organism
from .organism_files import read_organism, write_organism
from .rules.births import Mutability
from .rules.bodies import Body, Habit, Lifestyle
from .rules.grid import Square, Squares
from .rules.organs import Damage, Eaten, Stored
from .rules.steering import Steering, steering_of

_SERIAL = re.compile(r"(?=.*\d[a-z])[a-z\d]{10}")
"""What The Life Engine calls a species that nobody has named. Its file's name says more."""


def _read(genome: Any) -> Organism:
    return read_organism(genome, "organism")


def gauges(sim: Simulation, row: int) -> dict[str, tuple[float, str]]:
    """Its age, food and health: each as a share of its limit, and in words."""
    table, rules = sim["organisms"], sim.params
    size, moves = int(table[Body][row, 1]), table[Lifestyle][row] != Habit.ROOTED
    levels = {
        "Age": (table[Age][row], size * float(rules["lifespan_per_cell"])),
        "Food": (table[Stored][row], size + moves * float(rules["sighted_food_cost"])),
        "Health": (size - table[Damage][row], size),
    }
    return {k: (now / max(top, 1), f"{now:,.7g} of {top:,.7g}") for k, (now, top) in levels.items()}


class Organisms(Creatures):
    noun = "organism"
    suffix = ".json"
    tool = "drop"
    was_carried = "clipboard", "organism"
    weapons, defences, complexity = ("killer cells",), ("armor cells",), "cells"
    contest_params = MappingProxyType(
        {"founders": "ancestor", "restart_when_extinct": False}
        | {"use_global_mutability": True, "global_mutability": 0}
    )
    score_name = "cells"

    def capture(self, sim: Simulation, row: int) -> Genome:
        return write_organism(Organism.of(sim[self.table], row, mod_names=mod_names(sim)))

    def place(
        self, sim: Simulation, rng: np.random.Generator, genome: Genome, x: float, y: float
    ) -> int:
        # A contest tries hundreds of spots, and a giant is slow to read in full.
        offsets = [(cell["loc_col"], cell["loc_row"]) for cell in genome["anatomy"]["cells"]]
        origin, squares = np.floor([x, y]).astype(np.int64), sim[Squares]
        places = np.array(offsets, np.int64) + origin
        inside = (places >= 0).all() and (places < squares.shape[::-1]).all()
        if inside and (squares[places[:, 1], places[:, 0]] <= Square.FOOD).all():
            return int(embody(sim, rng, [_read(genome)], origin=origin).start)
        return -1

    def ready_tool(self, sim: Simulation) -> None:
        sim.selected = -1  # Drop would copy that instead

    def traits(self, sim: Simulation) -> Mapping[str, Array]:
        table, names = sim[self.table], cell_names(sim)
        counts = sim.call(cells_by_kind)
        if sim.params["controller"] == "neural" and not counts[Square.MOVER].any():
            del counts[Square.MOVER]
        traits = {"cells": table[Body][:, 1]}
        traits |= {f"{names[kind]} cells": count for kind, count in counts.items()}
        traits |= {"mobility": table[Lifestyle] != Habit.ROOTED.value}
        if not sim.params["use_global_mutability"]:
            traits["mutability"] = table[Mutability]
        if sim.params["head_first"]:
            traits["steering to food"] = steering_of(table[Steering])
        return traits

    def meals(self, sim: Simulation) -> Mapping[str, Array]:
        return {"food": sim[self.table][Eaten]}

    def condition(self, sim: Simulation, row: int) -> Mapping[str, str]:
        return {name: text for name, (_, text) in gauges(sim, row).items()}

    def score(self, sim: Simulation) -> Array:
        return sim[self.table][Body][:, 1]

    def fossilise(self, sim: Simulation, row: int) -> bytes:
        return fossils.pack(sim, row)

    def revive(self, fossil: bytes) -> Genome:
        return write_organism(fossils.unpack(fossil))

    def check(self, genome: Any) -> Genome:
        return write_organism(_read(genome))

    def portrait(self, genome: Genome, parent: Genome | None = None) -> Iterable[Drawable]:
        return portraits.portrait(_read(genome), _read(parent) if parent else None)

    def describe(self, genome: Genome) -> str:
        return wording.describe(_read(genome))

    def changes(self, parent: Genome, child: Genome) -> list[str]:
        return list(wording.changes(_read(parent), _read(child)))

    def pack(self, genome: Genome, name: str) -> dict[str, Any]:
        return genome | {"species_name": name}

    def unpack(self, data: dict[str, Any]) -> tuple[Any, str] | None:
        name = data.get("species_name") or ""
        return (data, "" if _SERIAL.fullmatch(str(name)) else name) if "anatomy" in data else None
