"""The world's size, its first agents, and the check on loaded state."""

import enum
import functools
import itertools
import math
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any

import numpy as np

from animalcule import (
    Array,
    Creature,
    Imported,
    InputError,
    Param,
    Phase,
    Read,
    ReadPool,
    Simulation,
    Space,
    World,
    kernel,
    system,
)
from animalcule.assets import ASSETS
from animalcule.files import ShortfallError, read_json, read_toml, within
from animalcule.presets import PRESETS

from .agent_files import SUFFIX, from_data, read_agents, to_data
from .rules.births import MaxAgents
from .rules.body import Body, State
from .rules.brain_state import (
    BOXES,
    MOST_CONNECTIONS,
    MOST_WEIGHT,
    SIGNALS,
    Boxes,
    BoxParam,
    Wiring,
)
from .rules.climate import Climate, temperatures
from .rules.deaths import SORTED_FROM
from .rules.founders import SITES_TRIED, Founders, Point, add_founders
from .rules.genes import HIGHEST, LOWEST, Diet, Ears, Eyes, Gene, Genes
from .rules.genome import Genome
from .rules.ground import CELL, Elevation
from .rules.newcomers import take_in_strays
from .rules.spare_slots import SlotNames


class Stock(enum.IntEnum):
    RANDOM = 0
    EVOLVED = 1
    PREDATORS = 2


def torus(
    width: Annotated[int, Param(16, 2000, "cells across", slider=(16, 400))] = 300,
    height: Annotated[int, Param(16, 2000, "cells down", slider=(16, 400))] = 240,
) -> Space:
    return Space(width * CELL, height * CELL)


def bin_size(space: Space) -> float:
    """Small maps are the crowded ones."""
    return min(400.0, math.sqrt(space.width * space.height) / 18)


@system(Phase.PREPARE, every=256)
def sort_agents(sim: Simulation) -> None:
    """Keep neighbours together in memory, once there are too many agents for the cache."""
    if len(sim["agents"]) >= SORTED_FROM:
        sim.sort_by_place("agents")


def most_agents(max_agents: MaxAgents) -> int:
    return max_agents


@functools.cache
def _read_stock(stock: Stock) -> list[Genome]:
    return read_agents(ASSETS / "agents" / f"{stock.name.lower()}{SUFFIX}")


def populate(
    sim: Simulation,
    rng: np.random.Generator,
    _founders: Founders,
    agents: Annotated[int, Param(0, 100_000, "at the start", slider=(0, 2000))] = 50,
    stock: Annotated[Stock, Param(help="random brains, or a bred population")] = Stock.RANDOM,
) -> None:
    if agents > (most := sim["agents"].limit):
        cause = f"agents = {agents} is over max_agents = {most}."
        raise ShortfallError("agents", most, f"{cause} Raise max_agents, or ask for fewer.")
    if sim.scene is None and stock is Stock.RANDOM:
        add_founders(sim, agents - agents // 2, Diet.HERBIVORE)
        add_founders(sim, agents // 2, Diet.FRUGIVORE)
        return
    genomes = _read_stock(stock) if sim.scene is None else _imported(sim.scene)
    for genome in itertools.islice(itertools.cycle(genomes), agents):
        # Like any spawn it is fitted to a latitude, since this map has a climate of its own.
        fitted = replace(genome, genes=genome.genes.copy())
        fitted.genes[Gene.WARMTH] = temperatures(sim[Climate], rng.random())
        fitted.spawn_in(sim, best_site(sim, fitted, rng), rng)
    sim.call(take_in_strays)


def best_site(sim: Simulation, genome: Genome, rng: np.random.Generator) -> Point:
    """The most comfortable of some random places."""
    cells = rng.random((SITES_TRIED, 2)) * sim[Elevation].shape[::-1]
    places, (x, y) = cells * (CELL * (1 - 1e-7)), cells.astype(np.int64).T
    chill = temperatures(sim[Climate], places[:, 1] / sim.space.height) - genome.genes[Gene.WARMTH]
    x, y = places[(abs(sim[Elevation][y, x] - genome.genes[Gene.LUNGS]) + abs(chill)).argmin()]
    return float(x), float(y)


def _imported(scene: Any) -> list[Genome]:
    if not isinstance(scene, list):
        raise InputError("the agents that this world began with are damaged.")
    return [from_data(agent) for agent in scene]


def import_agents(path: Path, world: World) -> Imported:
    """Open an agent file as a closed world of its clones: its home, or else `genesis`."""
    agents = [to_data(genome) for genome in read_agents(path)]
    genesis = read_toml(PRESETS / "agents" / "genesis.toml")["params"]
    with within(f"{path}:"):
        home = Creature.labelled(world, agents[0], read_json(path).get("animalcule")).home
    known = {name: value for name, value in home.items() if name in world.parameters}
    return Imported(agents, genesis | known | {"agents": genesis["agents"], "closed": True})


def check(
    genes: Read[Genes],
    eyes: Read[Eyes],
    ears: Read[Ears],
    boxes: Read[Boxes],
    body: Read[Body],
    wiring: ReadPool[Wiring],
    names: SlotNames,
) -> None:
    if (eyes[..., 1] > np.float32(np.pi / 2)).any():
        raise ValueError("eyes: a half-angle must be at most π/2")
    if (ears[..., 1:] > 1).any():
        raise ValueError("ears: tones must lie between 0 and 1")
    if (abs(boxes[:, BoxParam.DAMPING] - 0.5) > 0.5).any():
        raise ValueError("boxes: damping must lie between 0 and 1")
    if (body[:, State.EXHAUSTION] < 0).any():
        raise ValueError("body: exhaustion cannot be negative")
    for gene in np.flatnonzero(((genes < LOWEST) | (genes > HIGHEST)).any(axis=0)).tolist():
        name = Gene(gene).name.lower()
        raise ValueError(f"genes: {name} must lie between {LOWEST[gene]:g} and {HIGHEST[gene]:g}")
    signal, target, heavy = _greatest(wiring.data[: wiring.top[0]])
    if signal >= SIGNALS + len(names.senses) or target >= BOXES + len(names.actions):
        raise ValueError("wiring: a connection leads outside its brain")
    if heavy or (wiring.spans[:, 1] > MOST_CONNECTIONS).any():
        raise ValueError("wiring: a brain has too many connections, or too heavy a weight")


@kernel
def _greatest(wiring: Array) -> tuple[int, int, bool]:
    """The highest signal and target, and whether any weight is too heavy."""
    signal, target, heavy = np.uint8(0), np.uint8(0), False
    for k in range(len(wiring)):
        signal, target = max(signal, wiring[k]["signal"]), max(target, wiring[k]["target"])
        heavy |= abs(wiring[k]["weight"]) > np.float32(MOST_WEIGHT)
    return int(signal), int(target), heavy
