"""Breeds the stock of the `evolved` and `predators` presets.

    python experiments/agents/breed.py evolved --seed 11 --ticks 160000 -o evolved.agent

`evolved` is `genesis` left to run. One lineage tends to win, and lungs tie it to one habitat, so
for 24,000 ticks more some agents are carried to whichever of land and sea is empty, and given lungs
for it. Its brains are never touched.

`predators` starts from the evolved stock, which is peaceful and shuns company. Hunting is not left
to chance: for two thirds of the run, whenever carnivores are scarce, some agents are rebuilt as
hunters with five connections, which turn them towards blue and snap their jaws. From there on they
evolve like the rest.
"""

import argparse
import math
from pathlib import Path

import numpy as np

import animalcule
from animalcule.worlds.agents.agent_files import write_agents
from animalcule.worlds.agents.rules.brain_state import CONNECTION, HIDDEN, Input, Output
from animalcule.worlds.agents.rules.founders import best_site
from animalcule.worlds.agents.rules.genes import STOMACHS, Diet, Gene, Habitat, diet_of, habitat_of
from animalcule.worlds.agents.rules.genome import Genome

STRIDE, COLONISING_TICKS, KEPT, SCARCE = 2000, 24_000, 30, 20
SHOWN = ("diet", "habitat", "max_generation", "appetite", "kills")


def volunteers(sim, rng, converted):
    """Rows for a new way of life if it is scarce. They become a species of their own."""
    if converted.sum() >= SCARCE:
        return []
    rows = rng.permutation(np.flatnonzero(~converted))[:SCARCE]
    sim["agents"]["genes"][rows, Gene.SPECIES] += 3000
    return rows


def colonise(sim, rng):
    agents = sim["agents"]
    for habitat, lungs in ((Habitat.AQUATIC, 0.1), (Habitat.TERRESTRIAL, 0.68)):
        for row in volunteers(sim, rng, habitat_of(agents["genes"]) == habitat):
            agents["genes"][row, Gene.LUNGS] = lungs
            agents["position"][row] = best_site(sim, Genome.of(sim, row), rng)


def make_hunters(sim, rng):
    agents = sim["agents"]
    left, right, jaw = HIDDEN + np.array([Output.LEFT_FORWARD, Output.RIGHT_FORWARD, Output.JAW])
    wires = [(0.6, Input.EYE_1_BLUE, left), (-0.6, Input.EYE_2_BLUE, left), (4, Input.CLOCK_1, jaw)]
    wires += [(-0.6, Input.EYE_1_BLUE, right), (0.6, Input.EYE_2_BLUE, right)]
    build = {Gene.RED: 0.95, Gene.GREEN: 0.15, Gene.BLUE: 0, Gene.RADIUS: 20, Gene.CLOCK_1: 5}
    build |= {Gene.EYE_GAIN: 0.8, Gene.CELL_SIGHT_GAIN: 0.1, Gene.STRENGTH: 0.5, Gene.LUNGS: 0.31}
    for row in volunteers(sim, rng, diet_of(agents["genes"]) == Diet.CARNIVORE):
        hunter = Genome.of(sim, row)
        hunter.genes[STOMACHS], hunter.genes[list(build)] = (0, 0, 1), list(build.values())
        hunter.eyes[:2] = (0.5, 0.5), (math.tau - 0.5, 0.5)
        hunter.boxes[:, HIDDEN:] = [[-5], [2], [1]]
        hunter.boxes[:, [left, right, jaw]] = (-0.6, -0.6, -3), (1, 1, 2), (1, 1, 1)
        hunter.wiring = np.array([(*wire, 0) for wire in wires], CONNECTION)
        hunter.give_to(agents, row)


def run(sim, ticks, rng, meddle=None):
    for _ in range(ticks // STRIDE):
        if meddle:
            meddle(sim, rng)
        sim.step(STRIDE)
        measured = sim.metrics().items()
        print(sim.tick, *(f"{k}={v:.4g}" for k, v in measured if k.startswith(SHOWN)), flush=True)


def sample(sim, rng):
    """Adults from each way of life that has a following, rarer ways over-represented."""
    agents = sim["agents"]
    way = 3 * diet_of(agents["genes"]) + habitat_of(agents["genes"])
    members = np.bincount(way)[way]
    weight = (agents["age"] > 600) * (members >= 10) / np.sqrt(members)
    rows = rng.choice(len(agents), KEPT, replace=False, p=weight / weight.sum())
    return [Genome.of(sim, row) for row in rows]


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("stock", choices=["evolved", "predators"])
    parser.add_argument("--seed", type=int, required=True)
    parser.add_argument("--ticks", type=int, required=True)
    parser.add_argument("-o", "--output", type=Path, required=True)
    parser.add_argument("--save", type=Path, help="also keep the final world")
    args = parser.parse_args()

    rng = np.random.default_rng(args.seed)
    if args.stock == "evolved":
        sim = animalcule.load("agents/genesis", args.seed, threads=1)
        run(sim, args.ticks, rng)
        run(sim, COLONISING_TICKS, rng, colonise)
    else:
        sim = animalcule.load("agents/predators", args.seed, {"stock": "evolved"}, threads=1)
        run(sim, 2 * args.ticks // 3, rng, make_hunters)
        run(sim, args.ticks // 3, rng)

    command = f"breed.py {args.stock} --seed {args.seed} --ticks {args.ticks}"
    generation = sim.metrics()["mean_generation"]
    origin = f"python experiments/agents/{command} (mean generation {generation:.0f})"
    write_agents(args.output, sample(sim, rng), origin)
    if args.save:
        sim.save(args.save)


if __name__ == "__main__":
    main()
