"""The world's size, its first machines and food, and the check on loaded state."""

import math
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, NamedTuple

import numpy as np

from animalcule import (
    Array,
    Clipboard,
    Creature,
    Id,
    Imported,
    InputError,
    Param,
    Read,
    Simulation,
    Space,
    kernel,
)
from animalcule.files import ShortfallError, read_json, read_toml, within
from animalcule.presets import PRESETS

from .blueprint import Blueprint, is_blueprint, parse_blueprint
from .rules.softbody.matter import CONTACT, MOST_BONDS, MOST_ENERGY, BondCount, Bonds, Energy
from .rules.softbody.squares import Home
from .scattering import scatter
from .stamping import Food, Model, blueprint_of, flake, place

_CLEARANCE = 2.0
_FAULTS = (
    "bonds: cell {} lists a bond past its bond_count",
    "bonds: a bond must join two cells, and be listed once at each; one of cell {} is not",
)

Founder = Annotated[
    Model,
    Param(help="the first machine; with none carried, a loop", default=Model.LOOP, restart=True),
]


class Start(NamedTuple):
    machines: Annotated[int, Param(0, 5000, "founders at the start", slider=(0, 100))] = 1
    companions: Annotated[int, Param(0, 5000, "machines of a second kind", slider=(0, 100))] = 0
    companion: Annotated[Model, Param(help="the second kind")] = Model.DART
    food: Annotated[
        int, Param(0, 2_000_000, "cells of food, rounded up to whole flakes", slider=(0, 100_000))
    ] = 2000
    patchiness: Annotated[float, Param(0, 1, "how much the food gathers in shoals")] = 0.0


def torus(
    width: Annotated[int, Param(16, 4000, "the world's width", slider=(32, 1000))] = 160,
    height: Annotated[int, Param(16, 4000, "the world's height", slider=(32, 1000))] = 90,
) -> Space:
    return Space(width, height)


def stock(
    sim: Simulation,
    clipboard: Clipboard,
    rng: np.random.Generator,
    founder: Founder,
    start: Start,
    food: Food,
) -> None:
    if sim.scene is not None:
        clipboard.hold(Creature.labelled(sim.world, *_unlabelled(sim.scene)))
    kinds = {
        "machines": (founder, start.machines),
        "companions": (start.companion, start.companions),
    }
    stand_ins = {} if clipboard.genome else {Model.CARRIED: Model.LOOP}
    wanted = [
        (name, blueprint_of(sim, stand_ins.get(model, model)), count)
        for name, (model, count) in kinds.items()
        if count
    ]
    clearing = max((blueprint.radius for _, blueprint, _ in wanted), default=0) + _CLEARANCE
    places = scatter(sim.space, rng, start.machines + start.companions, clearing)
    if len(places) == 1:
        places[0] = sim.space.width / 2, sim.space.height / 2
    free = places
    for name, blueprint, count in wanted:
        spots, free = free[:count], free[count:]
        _place_all(sim, rng, blueprint, spots, name, count)

    piece = flake(food)
    count, radius = math.ceil(start.food / len(piece)), piece.radius + CONTACT / 2
    spots = scatter(sim.space, rng, count, radius, start.patchiness, places, clearing)
    _place_all(sim, rng, piece, spots, "food", start.food, each=len(piece))


def _unlabelled(table: Any) -> tuple[Any, Any]:
    """A blueprint's table, and the label that it has if it was kept in the bestiary."""
    genome = dict(table) if isinstance(table, dict) else {}
    return genome, genome.pop("animalcule", None)


def _place_all(
    sim: Simulation,
    rng: np.random.Generator,
    blueprint: Blueprint,
    spots: Array,
    parameter: str,
    asked: int,
    each: int = 1,
) -> None:
    """A copy gives `each` of the number `asked` for."""
    placed = len(place(sim, blueprint, spots, rng.uniform(0, math.tau, len(spots))))
    if placed * each >= asked:
        return
    if placed < len(spots):
        limit, way_out = f"under max_cells = {sim['cells'].limit}", "Raise max_cells"
    else:
        limit = f"in a world of {sim.space.width:g} by {sim.space.height:g}"
        way_out = "Raise width and height"
    raise ShortfallError(
        parameter,
        each * (placed - placed // 10),  # other dice may find fewer places
        f"{parameter} = {asked} is too many: there was room for {placed * each} {limit}. "
        f"{way_out}, or ask for fewer.",
    )


def refuse_alien_file(path: Path, _: Mapping[str, Any]) -> None:
    """The model is ALIEN's, so its users bring its files. Any other JSON is another world's."""
    if path.suffix.lower() == ".sim":
        what = "ALIEN's simulations and patterns (.sim)"
    elif path.name.lower().endswith((".settings.json", ".symbols.json")) or (
        isinstance(data := read_json(path), dict) and "simulation parameters" in data
    ):
        what = "ALIEN's settings and symbols"
    else:
        return
    raise InputError(
        f"{path}: {what} cannot be opened here. The machines world follows ALIEN 3's model: "
        "build a machine in machines/workbench or as a blueprint, and set numbers in a preset."
    )


def import_blueprint(path: Path, _: Mapping[str, Any]) -> Imported | None:
    """Open a blueprint in the default preset's world. Any other TOML file is a preset."""
    if not is_blueprint(table := read_toml(path)):
        return None
    with within(f"{path}:"):
        radius = parse_blueprint(_unlabelled(table)[0]).radius
    params = read_toml(PRESETS / "machines" / "loop.toml")["params"]
    span = math.ceil(2 * (radius + _CLEARANCE))
    sides = {side: min(max(params[side], span), 4000) for side in ("width", "height")}
    return Imported(table, params | sides | {"founder": "carried"})


def check(
    bonds: Read[Bonds],
    counts: Read[BondCount],
    homes: Read[Home],
    ids: Read[Id],
    space: Space,
    sim: Simulation,
) -> None:
    """A bond may be -1 at both ends, which cuts it."""
    row, fault = _first_fault(bonds, counts)
    if row >= 0:
        raise ValueError(_FAULTS[fault].format(ids[row]))
    if len(homes) and (homes[:, 0].max() >= space.width or homes[:, 1].max() >= space.height):
        raise ValueError("home must be a square of the world")
    if sum(table[Energy].sum() for table in sim.tables.values() if Energy in table) > MOST_ENERGY:
        raise ValueError(f"energy must sum to at most {MOST_ENERGY:g}")


@kernel
def _first_fault(bonds: Array, counts: Array) -> tuple[int, int]:
    for row in range(len(counts)):
        for slot in range(MOST_BONDS):
            other = bonds[row, slot]
            if other < 0:
                continue
            if slot >= counts[row]:
                return row, 0
            ends = 0
            for far in range(MOST_BONDS if other < len(counts) else 0):
                ends += bonds[other, far] == row
            if other == row or ends != 1:
                return row, 1
    return -1, 0
